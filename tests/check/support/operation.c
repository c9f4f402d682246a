#include "operation.h"

#include "compare.h"

const char *rows_text(const Mat *mat) {
  GString *text = g_string_new("\"");
  for (gsize i = 0; i < mat_length(mat); i++) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    if (i > 0)
      g_string_append_c(text, i % mat->width ? ',' : ';');
    g_string_append(text, g_ascii_dtostr(number, sizeof number, mat_get(mat, i)));
  }
  return test_keep(g_string_free(g_string_append_c(text, '"'), FALSE), g_free);
}

const char *list_text(const double *numbers, int length) {
  return rows_text(frame_of_values("f64c1", length, 1, numbers)->channels[0]);
}

const char *number_settings(const char *property, double value) {
  return value != 0 ? test_format(" %s=%s", property, list_text(&value, 1)) : "";
}

const char *depth_settings(const char *depth) {
  return depth ? test_format("depth=%s", depth) : "";
}

const char *roi_settings(const Rect *roi) {
  return roi ? test_format("roi=%d,%d,%d,%d", roi->x, roi->y, roi->width, roi->height) : "";
}

const char *caps_text(const Frame *frame) {
  return test_keep(gst_caps_to_string(frame->caps), g_free);
}

double neutral_chroma(Depth depth) {
  return (depths[depth].max + 1) / 2;
}

Frame *random_mask(int width, int height) {
  Frame *mask = frame_new("GRAY8", width, height);
  Mat *blocks = mat_new(U8, 1, width, height);
  mat_randomize(blocks, -255, 255);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      mat_set(mask->channels[0], y * width + x, mat_get(blocks, y / 2 * width + x / 2));
  return mask;
}

static gboolean contains(const Rect *rect, int x, int y) {
  return x >= rect->x && x < rect->x + rect->width && y >= rect->y && y < rect->y + rect->height;
}

Mat *region_of_channel(const Frame *frame, int channel, const Rect *roi, const Frame *mask) {
  Mat *region = mat_new(U8, 1, frame->channels[channel]->width, frame->channels[channel]->height);
  for (int i = 0; i < region->width * region->height; i++) {
    const int x = i % region->width << frame_x_shift(frame, channel);
    const int y = i / region->width << frame_y_shift(frame, channel);
    mat_set(region, i,
            (!roi || contains(roi, x, y)) &&
                (!mask || mat_get(mask->channels[0], y * frame->width + x) > 0));
  }
  return region;
}

static const char *grey_type(const Frame *frame, Depth depth) {
  if (frame->video && (depth == U8 || depth == U16))
    return depth == U8 ? "GRAY8" : "GRAY16_LE";
  return matrix_type(depth, 1);
}

/* RGB orders at another depth keep their colour order, move alpha last and lose padding. */
static const char *rgb_type(const Frame *frame, Depth depth) {
  const gboolean is_bgr = frame->video->poffset[0] > frame->video->poffset[2];
  if (!GST_VIDEO_FORMAT_INFO_HAS_ALPHA(frame->video))
    return test_format("%s,space=%s", matrix_type(depth, 3), is_bgr ? "bgr" : "rgb");
  if (!is_bgr && (depth == U8 || depth == U16))
    return depth == U8 ? "RGBA" : "RGBA64_LE";
  return test_format("%s,space=%s", matrix_type(depth, 4), is_bgr ? "bgra" : "rgba");
}

static const char *output_type(const Operation *operation, const Frame *frame, const Setup *setup) {
  const Depth depth = operation->depth ? depth_from_name(operation->depth) : frame->depth;
  const gboolean measures_luma = frame_is_yuv(frame) && operation->scope == SCOPE_MEASURE &&
                                 !setup->downstream && !operation->roi;
  if (depth == frame->depth && !measures_luma)
    return frame_type(frame);
  if (frame_is_yuv(frame) || frame->n_channels == 1)
    return grey_type(frame, depth);
  if (frame->video)
    return rgb_type(frame, depth);
  return test_format("%s%s", depths[depth].name, strchr(frame_type(frame), 'c'));
}

static Mat *expected_channel(const Operation *operation, const Channel *channel) {
  const gboolean is_chroma = frame_is_yuv(channel->frame) && channel->index > 0;
  const gboolean copies_alpha = channel->index == frame_alpha_channel(channel->frame) &&
                                operation->scope != SCOPE_ALL &&
                                (!operation->process_alpha || frame_has_padding(channel->frame));
  if (!copies_alpha && (!is_chroma || operation->scope <= SCOPE_COLOR))
    return operation->reference(operation->parameters, channel);
  Mat *copy = mat_convert(channel->samples, channel->depth);
  const double gain =
      depths[channel->depth].full_scale / depths[channel->samples->depth].full_scale;
  for (gsize i = 0; gain != 1 && i < mat_length(copy); i++)
    mat_set(copy, i, mat_get(channel->samples, i) * gain);
  if (is_chroma && operation->scope == SCOPE_MEASURE)
    mat_fill(copy, neutral_chroma(channel->depth));
  return copy;
}

static void restore_outside(Mat *result, const Mat *source, const Mat *region) {
  for (gsize i = 0; i < mat_length(result); i++)
    if (mat_get(region, i) == 0)
      mat_set(result, i, mat_get(source, i));
}

Frame *operation_expected(const Operation *operation, const Frame *frame, const Setup *setup) {
  Frame *expected = frame_new(output_type(operation, frame, setup), frame->width, frame->height);
  const gboolean moves_alpha = frame_alpha_channel(frame) == 0 && expected->video != frame->video;
  for (int c = 0; c < expected->n_channels; c++) {
    const int index = moves_alpha ? (c + 1) % MAX_CHANNELS : c;
    const Channel channel = {frame, index, frame->channels[index],
                             setup->operand ? setup->operand->channels[index] : NULL,
                             expected->depth};
    expected->channels[c] = expected_channel(operation, &channel);
    if (operation->roi || setup->mask)
      restore_outside(expected->channels[c], channel.samples,
                      region_of_channel(frame, index, operation->roi, setup->mask));
  }
  frame_quantize(expected);
  return expected;
}

void expect_operation(const Operation *operation, const Frame *frame, const Setup *setup) {
  TEST_SCOPE;
  const Setup plain = {0};
  setup = setup ? setup : &plain;
  const Frame *got =
      run_frame(test_format("%s %s%s", operation->description, roi_settings(operation->roi),
                            operation->process_alpha ? " process-alpha=true" : ""),
                frame, setup);
  const Frame *expected = operation_expected(operation, frame, setup);
  if (operation->steps == BIT_EXACT)
    expect_frame_equal(got, expected);
  else if (operation->real_tolerance > 0 && depth_is_real(expected->depth))
    expect_frame_near(got, expected, operation->real_tolerance);
  else
    expect_result(got, expected, operation->steps, frame_largest(frame));
}

Shape random_shape(int index) {
  GRand *random = test_random();
  const Layout layout = index ? g_rand_int_range(random, LAYOUT_PADDED, N_LAYOUTS) : LAYOUT_DEFAULT;
  if (index && g_rand_int_range(random, 0, 4) == 0)
    return (Shape){LARGE_WIDTH, LARGE_HEIGHT, layout};
  const int width = g_rand_int_range(random, 16, 140) | 1;
  return (Shape){width, g_rand_int_range(random, 8, 48) | 1, layout};
}

void expect_on_type(const Operation *operation, const char *type) {
  for (int i = 0; i < N_SHAPES; i++) {
    TEST_SCOPE;
    const Shape shape = random_shape(i);
    expect_operation(operation, frame_random(type, shape.width, shape.height),
                     &(Setup){.layout = shape.layout});
  }
}

void expect_regions(const Operation *operation, const char *type) {
  TEST_SCOPE;
  const Frame *frame = frame_random(type, 301, 75);
  const Rect inside = {6, 4, 270, 50}, over_the_edge = {200, 40, 500, 500};
  const Rect outside = {4, 0, 0, 10};
  const Rect *const regions[] = {&inside, &over_the_edge, &outside};
  Operation limited = *operation;
  Setup setup = {.downstream = caps_text(frame)};
  FOR_EACH (region, regions) {
    limited.roi = *region;
    expect_operation(&limited, frame, &setup);
  }
  setup.mask = random_mask(frame->width, frame->height);
  expect_operation(operation, frame, &setup);
  limited.roi = &inside;
  setup.layout = LAYOUT_CROPPED;
  expect_operation(&limited, frame, &setup);
}

static void expect_format(const Operation *operation, const char *type) {
  TEST_SCOPE;
  expect_on_type(operation, type);
  const Frame *frame = frame_random(type, 64, 18);
  if (frame_is_yuv(frame) && operation->scope == SCOPE_MEASURE)
    expect_operation(operation, frame, &(Setup){.downstream = caps_text(frame)});
  expect_operation(operation, frame_random(type, 1, 1), NULL);
  expect_operation(operation, frame_random(type, 3, 2), NULL);
}

void expect_rules(const Operation *operation, int variant) {
  for (int i = variant; i < N_VIDEO_FORMATS; i += N_RULE_VARIANTS)
    expect_format(operation, video_formats[i]);

  const char *const region_types[N_RULE_VARIANTS] = {"GRAY8", "BGRA", "NV12", "f32c3"};
  if (!operation->depth)
    expect_regions(operation, region_types[variant]);

  const char *const alpha_types[N_RULE_VARIANTS] = {"RGBA", "ARGB", "BGRx", "u8c4,space=bgra"};
  Operation with_alpha = *operation;
  with_alpha.process_alpha = operation->scope != SCOPE_ALL;
  expect_on_type(&with_alpha, alpha_types[variant]);
}
