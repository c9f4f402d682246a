/* cudaequalize against equalizeHist, CLAHE and normalize. */
#include "support/opencv-tone.h"
#include "support/support.h"

typedef struct {
  const char *method;
  double clip_limit;
  int tiles_x, tiles_y;
  const Mat *inside;
} Equalize;

static const Equalize methods[] = {{"histogram"}, {"clahe", 3, 4, 3}, {"min-max"}};

/* normalize takes the range of all the channels that it changes. */
static Mat *normalized(const Equalize *equalize, const Channel *channel) {
  const Frame *frame = channel->frame;
  const int alpha = frame_alpha_channel(frame), first = alpha == 0;
  const int count = frame_is_yuv(frame) ? 1 : frame->n_channels - (alpha >= 0);
  const gsize length = mat_length(channel->samples);
  Mat *stacked = mat_new(frame->depth, 1, (int)length, count), *mask = mat_convert(stacked, U8);
  for (gsize i = 0; i < count * length; i++) {
    mat_set(stacked, i, mat_get(frame->channels[first + i / length], i % length));
    mat_set(mask, i, equalize->inside ? mat_get(equalize->inside, i % length) : 1);
  }
  const Mat *all = opencv_normalize(stacked, mask, channel->depth);
  Mat *result = mat_convert(channel->samples, channel->depth);
  for (gsize i = 0; i < length; i++)
    mat_set(result, i, mat_get(all, (channel->index - first) * length + i));
  return result;
}

static Mat *in_full_range(const Equalize *equalize, const Channel *channel) {
  if (g_str_equal(equalize->method, "min-max"))
    return normalized(equalize, channel);
  const Frame *frame = channel->frame;
  const Mat *samples = luma_expanded(frame, channel->samples);
  /* P010 has a 64th of the bins that OpenCV counts. */
  const double clip_limit =
      equalize->clip_limit * (frame_is_yuv(frame) && frame->depth == U16 ? 64 : 1);
  const Mat *result = equalize->tiles_x
                          ? opencv_clahe(samples, clip_limit, equalize->tiles_x, equalize->tiles_y)
                          : opencv_equalize(samples, equalize->inside);
  const double scale = depths[channel->depth].full_scale / depths[result->depth].full_scale;
  return opencv_arithmetic(result, &(OpencvArithmetic){"convert", .scale = scale}, channel->depth);
}

static Mat *reference(const void *parameters, const Channel *channel) {
  Mat *result = in_full_range(parameters, channel);
  return channel->depth == channel->frame->depth ? luma_limited(channel->frame, result) : result;
}

static Operation operation_of(const Equalize *equalize, const char *depth) {
  const char *tiles = equalize->tiles_x
                          ? test_format("clip-limit=%g tiles=%d,%d", equalize->clip_limit,
                                        equalize->tiles_x, equalize->tiles_y)
                          : "";
  return (Operation){
      test_format("cudaequalize method=%s %s %s", equalize->method, tiles, depth_settings(depth)),
      SCOPE_LUMA, reference, equalize, .depth = depth};
}

/* Values in the middle of the range, and more of them at its bottom. */
static Frame *dull_frame(const char *type, int width, int height) {
  Frame *frame = frame_new(type, width, height);
  const double unit = depths[frame->depth].size > 1 ? 100 : 1;
  frame_randomize(frame, 0, 9 * unit);
  for (int c = 0; c < frame->n_channels; c++)
    for (gsize i = 0; i < mat_length(frame->channels[c]); i++)
      mat_set(frame->channels[c], i,
              (30 + c) * unit + pow(mat_get(frame->channels[c], i), 2) / unit);
  frame_quantize(frame);
  return frame;
}

static void check(const Equalize *equalize, const char *depth, const Frame *frame, Layout layout) {
  TEST_SCOPE;
  const Operation operation = operation_of(equalize, depth);
  expect_operation(&operation, frame, &(Setup){layout});
}

static void every_format(int variant) {
  for (int i = variant; i < N_VIDEO_FORMATS; i += N_RULE_VARIANTS) {
    const Shape shape = random_shape(i / N_RULE_VARIANTS % N_SHAPES);
    check(&methods[i % G_N_ELEMENTS(methods)], NULL,
          dull_frame(video_formats[i], shape.width, MIN(shape.height, 50)), shape.layout);
  }
}

static void keeps_the_declared_range(int variant) {
  const char *const types[] = {"NV12", "P010_10LE"};
  FOR_EACH (type, types)
    check(&methods[variant], NULL, dull_frame(*type, 64, 48), LAYOUT_DEFAULT);
  const Frame *black = frame_solid("NV12", 64, 48, (double[]){16, 128, 128});
  if (!methods[variant].tiles_x)
    expect_frame_equal(run_frame(operation_of(&methods[variant], NULL).description, black, NULL),
                       black);
}

static void frames_start_afresh(int variant) {
  const char *type = variant % 2 ? "GRAY16_LE" : "GRAY8";
  const Operation operation = operation_of(&methods[variant / 2], NULL);
  const Frame *frames[] = {frame_random(type, LARGE_WIDTH, LARGE_HEIGHT),
                           dull_frame(type, LARGE_WIDTH, LARGE_HEIGHT),
                           frame_solid(type, LARGE_WIDTH, LARGE_HEIGHT, (double[]){77}),
                           frame_random(type, 1, 1), frame_random(type, 3, 2)};
  Rig *rig = rig_new(operation.description, NULL);
  FOR_EACH (frame, frames)
    expect_frame_equal(rig_process(rig, *frame),
                       operation_expected(&operation, *frame, &(Setup){0}));
}

static void clahe_settings(int variant) {
  const Equalize settings[] = {{"clahe", 40, 8, 8}, {"clahe", 0, 5, 2},  {"clahe", 0.01, 1, 1},
                               {"clahe", 2, 8, 7},  {"clahe", 2, 3, 20}, {"clahe", 65536, 2, 2}};
  const Frame *frame = dull_frame(variant ? "GRAY16_LE" : "GRAY8", 200, 16);
  FOR_EACH (setting, settings)
    check(setting, NULL, frame, LAYOUT_DEFAULT);
  const Operation defaults = {"cudaequalize method=clahe", SCOPE_LUMA, reference, settings};
  expect_operation(&defaults, frame, NULL);
}

static void clahe_large_tiles(int variant) {
  check(&(Equalize){"clahe", 4, 4, 2}, NULL,
        dull_frame(variant ? "RGB" : "GRAY8", variant ? LARGE_WIDTH : 512, variant ? 75 : 128),
        LAYOUT_DEFAULT);
}

/* With many blocks to a tile, and two frames in flight. */
static void large_frames(int variant) {
  test_skip_without_gpu();
  const char *type = variant % 2 ? "GRAY16_LE" : "GRAY8";
  const Frame *frames[] = {frame_random(type, 1920, 1080), dull_frame(type, 1920, 1080)};
  const Operation operation = operation_of(&methods[variant / 2], NULL);
  Rig *rig = rig_new(operation.description, NULL);
  FOR_EACH (frame, frames)
    rig_push(rig, *frame);
  FOR_EACH (frame, frames)
    expect_frame_equal(rig_pull(rig), operation_expected(&operation, *frame, &(Setup){0}));
}

static void changes_of_depth(int variant) {
  const char *const others[][2] = {{"NV12", "u16"}, {"GRAY8", "f32"}, {"RGB", "f32"}};
  check(&methods[variant], "u8", dull_frame("GRAY16_LE", 67, 33), LAYOUT_DEFAULT);
  check(&methods[variant], others[variant][1], dull_frame(others[variant][0], 67, 33),
        LAYOUT_DEFAULT);
}

static void min_max_of_every_depth(int depth) {
  const char *const outputs[N_DEPTHS] = {"f64", NULL, "u8", "u16", "u8", NULL, NULL};
  check(&methods[2], outputs[depth],
        frame_random(matrix_type(depth, 1 + depth % MAX_CHANNELS), 67, 33), LAYOUT_PADDED);
}

static void min_max_skips_nan(int variant) {
  expect_frame_equal(run_frame("cudaequalize method=min-max depth=u8",
                               frame_of_values("f32c1", 4, 1, (double[]){NAN, -3, -1, 7}), NULL),
                     frame_of_values("u8c1", 4, 1, (double[]){0, 0, 51, 255}));
}

static void regions(int variant) {
  const char *const types[] = {"NV12", "BGRA", "GRAY16_LE"};
  const Rect rects[] = {{6, 4, 70, 20}, {4, 0, 0, 10}};
  Equalize equalize = methods[variant];
  Operation operation = operation_of(&equalize, NULL);
  const Frame *frame = dull_frame(types[variant], 101, 35);
  mat_set(frame->channels[0], 0, 0);
  for (int i = 0; i < 3; i++) {
    const Setup setup = {.mask = i == 2 ? random_mask(101, 35) : NULL};
    operation.roi = &rects[i % 2];
    equalize.inside = region_of_channel(frame, 0, operation.roi, setup.mask);
    expect_operation(&operation, frame, &setup);
  }
}

static void only_lightness_changes(int variant) {
  const char *const types[] = {"u8c3,space=lab", "u8c3,space=hls", "u8c3,space=hsv"};
  for (int c = 0; c < 3; c++) {
    const Frame *frame = dull_frame(types[c], 40, 20);
    Frame *expected = frame_copy(frame);
    expected->channels[c] = opencv_equalize(frame->channels[c], NULL);
    expect_frame_equal(run_frame("cudaequalize", frame, NULL), expected);
  }
}

static void fused_equals_unfused(int variant) {
  const char *const chains[][3] = {
      {"NV12", "cudacvtcolor to=rgba", "! cudablur ! cudaequalize"},
      {"YUY2", "cudablur", "! cudacvtcolor to=rgb"},
      {"GRAY16_LE", "cudaflip video-direction=horiz", "depth=u8 ! cudalut colormap=inferno"}};
  const char *const *chain = chains[variant];
  const Frame *frame = dull_frame(chain[0], 91, 37), *results[2];
  for (int fuses = 0; fuses < 2; fuses++)
    results[fuses] = run_frame(test_format("%s ! cudaequalize fuse=%d method=%s %s", chain[1],
                                           fuses, methods[variant].method, chain[2]),
                               frame, NULL);
  expect_frame_equal(results[1], results[0]);
}

static void refusals(int variant) {
  const char *const cases[][3] = {{"tiles=4", "GRAY8", "method=clahe"},
                                  {"method=min-max clip-limit=2", "GRAY8", "method=clahe"},
                                  {"method=clahe clip-limit=-1", "GRAY8", "clip-limit"},
                                  {"method=clahe tiles=0", "GRAY8", "1 to 128"},
                                  {"method=clahe tiles=2.5", "GRAY8", "tiles"},
                                  {"method=clahe tiles=2,2,2", "GRAY8", "tiles"},
                                  {"method=clahe tiles=8,33", "GRAY16_LE", "1 to 32"},
                                  {"", "f32c1", "cannot take"}};
  FOR_EACH (bad, cases)
    expect_error_with((*bad)[2], test_format("cudaequalize %s", (*bad)[0]),
                      frame_new((*bad)[1], 4, 4), NULL);
}

#define N_METHODS G_N_ELEMENTS(methods)
static const TestCase cases[] = {
    {"every_format", every_format, N_RULE_VARIANTS},
    {"keeps_the_declared_range", keeps_the_declared_range, N_METHODS},
    {"frames_start_afresh", frames_start_afresh, 2 * N_METHODS},
    {"clahe_settings", clahe_settings, 2},
    {"clahe_large_tiles", clahe_large_tiles, 2},
    {"large_frames", large_frames, 2 * N_METHODS},
    {"changes_of_depth", changes_of_depth, N_METHODS},
    {"min_max_of_every_depth", min_max_of_every_depth, N_DEPTHS},
    {"min_max_skips_nan", min_max_skips_nan},
    {"regions", regions, N_METHODS},
    {"only_lightness_changes", only_lightness_changes},
    {"fused_equals_unfused", fused_equals_unfused, N_METHODS},
    {"refusals", refusals},
};
TEST_MAIN(cases)
