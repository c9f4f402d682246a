#include "support/support.h"

#define TOP_FIRST ",interlace-mode=interleaved,field-order=top-field-first"
#define BOTTOM_FIRST ",interlace-mode=interleaved,field-order=bottom-field-first"
#define PERIOD (GST_SECOND / 30)

static double sample_at(const Mat *mat, int x, int y) {
  while (y < 0 || y >= mat->height)
    y += y < 0 ? 2 : -2;
  return mat_get(mat, (gsize)y * mat->width + x);
}

/* The formula on the element's page. */
static double fill(const Mat *own, const Mat *other, int x, int y, double level) {
  const double above = sample_at(own, x, y - 1), below = sample_at(own, x, y + 1);
  const double curve =
      (9 * (above + below) - sample_at(own, x, y - 3) - sample_at(own, x, y + 3)) / 16;
  if (!other)
    return curve;
  double means[3];
  for (int i = 0; i < 3; i++)
    means[i] = (sample_at(own, x, y + 2 * i - 2) + sample_at(other, x, y + 2 * i - 2)) / 2;
  const double change =
      fmax(fabs(sample_at(own, x, y) - sample_at(other, x, y)),
           fabs(above - sample_at(other, x, y - 1)) + fabs(below - sample_at(other, x, y + 1))) /
      2;
  const double comb = fmax(means[1] - fmax(above, below), fmin(above, below) - means[1]);
  const double freedom = fmax(fmax(change, 4 * (change - 3 * level)), fmin(comb, 8 * change));
  const double most = fabs(above - below) / 4 + level;
  const double detail = CLAMP((2 * means[1] - means[0] - means[2]) / 8, -most, most);
  return CLAMP(curve + detail, means[1] - freedom, means[1] + freedom);
}

static Frame *expected_from(const Frame *own, const Frame *other, int kept_parity) {
  Frame *frame = frame_copy(own);
  const gboolean is_real = depth_is_real(own->depth);
  const double level = depths[own->depth].full_scale / 255;
  for (int c = 0; c < own->n_channels; c++) {
    Mat *mat = frame->channels[c];
    for (int y = !kept_parity; mat->height > 1 && y < mat->height; y += 2) {
      for (int x = 0; x < mat->width; x++) {
        const double value = fill(own->channels[c], other ? other->channels[c] : NULL, x, y,
                                  is_real ? level : ceil(level));
        mat_set(mat, (gsize)y * mat->width + x, own->depth >= S32 ? value : floor(value + 0.5));
      }
    }
  }
  frame_quantize(frame);
  return frame;
}

/* From no change at the top to a complete one at the bottom. */
static Frame *disturbed(const Frame *frame) {
  Frame *next = frame_copy(frame);
  const double scale = depth_is_real(frame->depth) ? 1 : depths[frame->depth].full_scale;
  for (int c = 0; c < frame->n_channels; c++) {
    Mat *mat = next->channels[c];
    for (gsize i = 0; i < mat_length(mat); i++)
      mat_set(mat, i,
              mat_get(mat, i) + scale * pow((double)i / (double)mat_length(mat), 4) *
                                    g_rand_double_range(test_random(), -1, 1));
  }
  frame_quantize(next);
  return next;
}

static void expect_next(Rig *rig, const Frame *expected, GstClockTime pts, GstClockTime duration) {
  ck_assert(gst_harness_buffers_in_queue(rig->harness) > 0);
  const Frame *got = rig_pull(rig);
  expect_result(got, expected, 0, frame_largest(expected));
  test_expect(!strstr(caps_text(got), "interleaved") && !strstr(caps_text(got), "mixed") &&
                  !strstr(caps_text(got), "field-order") &&
                  !GST_BUFFER_FLAG_IS_SET(rig->output, GST_VIDEO_BUFFER_FLAG_INTERLACED),
              "still labelled: %s", caps_text(got));
  ck_assert_uint_eq(GST_BUFFER_PTS(rig->output), pts);
  ck_assert_uint_eq(GST_BUFFER_DURATION(rig->output), duration);
}

static void expect_nothing(Rig *rig) {
  ck_assert_int_eq(gst_harness_buffers_in_queue(rig->harness), 0);
}

static GstClockTime latency_of(Rig *rig) {
  gst_harness_set_live(rig->harness, TRUE);
  return gst_harness_query_latency(rig->harness);
}

static const char *const types[] = {"NV12",      "I420",      "YUY2",  "GRAY8", "RGB",
                                    "RGBA",      "P010_10LE", "A420",  "s8c2",  "s16c1",
                                    "I422_10LE", "s32c1",     "f32c3", "f64c1"};

static void field_rate(int index) {
  static const Shape shapes[] = {
      {37, 22}, {300, 41, LAYOUT_PADDED}, {6, 2}, {18, 12, LAYOUT_CODED}};
  FOR_EACH (shape, shapes) {
    TEST_SCOPE;
    if (shape->layout && index > 2)
      continue;
    const int first = (int)(index + (shape - shapes)) % 2;
    const Frame *a =
        frame_random(test_format("%s%s", types[index], first ? BOTTOM_FIRST : TOP_FIRST),
                     shape->width, shape->height);
    const Frame *b = disturbed(a);
    /* That layout's crop may start in either field, so its frames say nothing of the order. */
    Rig *rig = rig_new(test_format("cudadeinterlace rate=field field-order=%s",
                                   shape->layout != LAYOUT_CODED ? "auto"
                                   : first                       ? "bottom-field-first"
                                                                 : "top-field-first"),
                       &(Setup){shape->layout});
    if (shape->layout == LAYOUT_CODED && frame_y_shift(a, 1))
      continue;
    rig_push(rig, a);
    expect_next(rig, expected_from(a, NULL, first), 0, PERIOD / 2);
    expect_nothing(rig);
    rig_push(rig, b);
    expect_next(rig, expected_from(a, b, !first), PERIOD / 2, PERIOD - PERIOD / 2);
    expect_next(rig, expected_from(b, a, first), PERIOD, PERIOD / 2);
    gst_harness_push_event(rig->harness, gst_event_new_eos());
    expect_next(rig, expected_from(b, NULL, !first), PERIOD + PERIOD / 2, PERIOD - PERIOD / 2);
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
    ck_assert(strstr(caps_text(frame_from_caps(caps)), "60/1"));
    ck_assert_uint_eq(latency_of(rig), (PERIOD + 1) / 2);
  }
}

static void still_pictures_come_out_whole(int variant) {
  const Frame *frame = frame_random("NV12" TOP_FIRST, 38, 24);
  Rig *rig = rig_new(
      variant ? "cudaarith op=not ! cudadeinterlace ! cudaarith op=not" : "cudadeinterlace", NULL);
  rig_process(rig, frame);
  rig_push(rig, frame);
  expect_next(rig, frame, PERIOD, PERIOD);
  gst_harness_push_event(rig->harness, gst_event_new_eos());
  expect_nothing(rig);
  ck_assert_uint_eq(latency_of(rig), 0);
}

static void push_flagged(Rig *rig, const Frame *frame, guint flags) {
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  GST_BUFFER_FLAG_SET(buffer, flags);
  rig_push_buffer(rig, frame, buffer);
}

static void progressive_frames_pass(int variant) {
  const Frame *plain = frame_random("NV12", 38, 24);
  Rig *rig = rig_new("cudadeinterlace rate=field", NULL);
  const Frame *got = rig_process(rig, plain);
  ck_assert(rig->output == rig->input && strstr(caps_text(got), "30/1"));

  const Frame *a = frame_random("NV12,interlace-mode=mixed", 38, 24), *b = disturbed(a);
  rig = rig_new(variant ? "cudadeinterlace rate=field ! cudaarith op=not ! cudaarith op=not"
                        : "cudadeinterlace rate=field",
                NULL);
  push_flagged(rig, a, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  expect_next(rig, expected_from(a, NULL, 1), 0, PERIOD / 2);
  push_flagged(rig, b, 0);
  expect_next(rig, expected_from(a, b, 0), PERIOD / 2, PERIOD - PERIOD / 2);
  expect_next(rig, b, PERIOD, PERIOD);
  push_flagged(rig, a, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF);
  expect_next(rig, expected_from(a, b, 0), 2 * PERIOD, PERIOD / 2);
}

static void jumps_forget_the_last_frame(int variant) {
  const Frame *a = frame_random("GRAY8" TOP_FIRST, 38, 24), *b = disturbed(a);
  Rig *rig = rig_new("cudadeinterlace rate=field", NULL);
  rig_process(rig, a);
  if (variant == 0)
    rig_flush(rig);
  if (variant == 2)
    b = frame_random("GRAY8" TOP_FIRST, 20, 10);
  push_flagged(rig, b, variant == 1 ? GST_BUFFER_FLAG_DISCONT : 0);
  if (variant > 0) {
    g_autoptr(GstBuffer) last = gst_harness_pull(rig->harness);
    expect_frame_equal(buffer_to_frame(last, a->caps, FALSE), expected_from(a, NULL, 1));
    ck_assert(!GST_BUFFER_IS_DISCONT(last));
  }
  expect_next(rig, expected_from(b, NULL, 0), PERIOD, PERIOD / 2);
  expect_nothing(rig);
}

static void backwards_the_later_field_leads(int variant) {
  const Frame *frame = frame_random("GRAY8" TOP_FIRST, 38, 24);
  Rig *rig = rig_new("cudadeinterlace rate=field", NULL);
  gst_harness_set_src_caps(rig->harness, gst_caps_ref(frame->caps));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.rate = -1;
  segment.stop = PERIOD;
  gst_harness_push_event(rig->harness, gst_event_new_segment(&segment));
  rig_push(rig, frame);
  gst_harness_push_event(rig->harness, gst_event_new_eos());
  expect_next(rig, expected_from(frame, NULL, 1), PERIOD / 2, PERIOD - PERIOD / 2);
  expect_next(rig, expected_from(frame, NULL, 0), 0, PERIOD / 2);
}

/* Variant 0 has a pool of one buffer, and 1 a pool with no limit. */
static void pools_never_run_dry(int variant) {
  const Frame *a = frame_random("GRAY8", 36, 24), *frames[] = {a, disturbed(a), a};
  Rig *rig = rig_new("cudadeinterlace mode=interlaced", NULL);
  gst_harness_set_src_caps(rig->harness, gst_caps_ref(a->caps));
  GstBufferPool *pool = test_keep(gst_buffer_pool_new(), gst_object_unref);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, a->caps, mat_length(a->channels[0]), 1, !variant);
  ck_assert(gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE));
  for (int n = 0; n < 3; n++) {
    GstBuffer *buffer = NULL;
    GstBufferPoolAcquireParams at_once = {.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
    ck_assert_int_eq(gst_buffer_pool_acquire_buffer(pool, &buffer, &at_once), GST_FLOW_OK);
    gst_buffer_fill(buffer, 0, frames[n]->channels[0]->data, mat_length(a->channels[0]));
    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(rig->harness, buffer);
    expect_frame_equal(buffer_to_frame(output, a->caps, FALSE),
                       expected_from(frames[n], n ? frames[n - 1] : NULL, 0));
  }
  gst_buffer_pool_set_active(pool, FALSE);
}

static const TestCase cases[] = {
    {"field_rate", field_rate, G_N_ELEMENTS(types)},
    {"still_pictures_come_out_whole", still_pictures_come_out_whole, 2},
    {"progressive_frames_pass", progressive_frames_pass, 2},
    {"jumps_forget_the_last_frame", jumps_forget_the_last_frame, 3},
    {"backwards_the_later_field_leads", backwards_the_later_field_leads},
    {"pools_never_run_dry", pools_never_run_dry, 2},
};

TEST_MAIN(cases)
