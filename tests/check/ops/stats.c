/* cudastats against sum, meanStdDev, minMaxLoc, norm and countNonZero. */
#include "support/support.h"

#define ALL_STATS                                                                                  \
  "cudastats stats=sum+abs-sum+sqr-sum+mean+stddev+count-nonzero+min-max+locations+norms"
#define N_TIME_FIELDS 4
#define LARGEST_EXACT_DOUBLE 0x1p53

typedef enum { EXACT, EXACT_FOR_INTEGERS, ROUNDED } Accuracy;

#define FIELD(name, member, flag, accuracy)                                                        \
  { name, flag, offsetof(OpencvStatistics, member), accuracy }

static const struct {
  const char *name, *flag;
  gsize offset;
  Accuracy accuracy;
} fields[] = {
    FIELD("count", count, NULL, EXACT),
    FIELD("sum", sum, "sum", EXACT_FOR_INTEGERS),
    FIELD("abs-sum", abs_sum, "abs-sum", EXACT_FOR_INTEGERS),
    FIELD("sqr-sum", sqr_sum, "sqr-sum", EXACT_FOR_INTEGERS),
    FIELD("mean", mean, "mean", ROUNDED),
    FIELD("stddev", stddev, "stddev", ROUNDED),
    FIELD("count-nonzero", count_nonzero, "count-nonzero", EXACT),
    FIELD("min", min, "min-max", EXACT),
    FIELD("max", max, "min-max", EXACT),
    FIELD("min-x", min_x, "locations", EXACT),
    FIELD("min-y", min_y, "locations", EXACT),
    FIELD("max-x", max_x, "locations", EXACT),
    FIELD("max-y", max_y, "locations", EXACT),
    FIELD("norm-inf", norm_inf, "norms", EXACT_FOR_INTEGERS),
    FIELD("norm-l1", norm_l1, "norms", EXACT_FOR_INTEGERS),
    FIELD("norm-l2", norm_l2, "norms", ROUNDED),
};

static void expect_field(const GstStructure *message, const char *name, int channel,
                         double expected, double tolerance) {
  const GValue *array = gst_structure_get_value(message, name);
  if (!array || channel >= (int)gst_value_array_get_size(array))
    test_abort("no %s for channel %d in %s", name, channel, gst_structure_to_string(message));
  const double got = g_value_get_double(gst_value_array_get_value(array, channel));
  test_expect(numbers_near(got, expected, tolerance), "%s of channel %d is %.17g, expected %.17g",
              name, channel, got, expected);
}

/* Checks the fields that the message has. */
static void expect_statistics(const GstStructure *message, const Frame *frame, const Setup *setup,
                              const Rect *roi) {
  const gboolean has_padding = frame->video && !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(frame->video);
  int listed = 0;
  for (int c = 0; c < frame->n_channels; c++) {
    if (has_padding && c == frame_alpha_channel(frame))
      continue;
    const OpencvStatistics all =
        opencv_statistics(frame->channels[c], setup->operand ? setup->operand->channels[c] : NULL,
                          region_of_channel(frame, c, roi, setup->mask));
    FOR_EACH (field, fields) {
      const double expected = G_STRUCT_MEMBER(double, &all, field->offset);
      const gboolean is_exact = field->accuracy == EXACT ||
                                (field->accuracy == EXACT_FOR_INTEGERS &&
                                 !depth_is_real(frame->depth) && expected < LARGEST_EXACT_DOUBLE);
      if (!field->flag || gst_structure_has_field(message, field->name))
        expect_field(message, field->name, listed, expected,
                     is_exact ? 0 : REAL_TOLERANCE * fmax(fabs(expected), all.norm_inf));
    }
    listed++;
  }
  test_expect((int)gst_value_array_get_size(gst_structure_get_value(message, "count")) == listed,
              "expected %d channels", listed);
}

static const GstStructure *measure_with(Rig *rig, const Frame *frame) {
  expect_frame_equal(rig_process(rig, frame), frame);
  const GstStructure *message = rig_pop_element_message(rig);
  if (!message || !gst_structure_has_name(message, "cudastats"))
    test_abort("no message named cudastats");
  return message;
}

static const GstStructure *measure(const char *description, const Frame *frame) {
  return measure_with(rig_new(description, NULL), frame);
}

static void check(const Frame *frame, Setup setup, const Rect *roi) {
  TEST_SCOPE;
  const GstStructure *message =
      measure_with(rig_new(test_format(ALL_STATS " %s", roi_settings(roi)), &setup), frame);
  test_expect(gst_structure_n_fields(message) == N_TIME_FIELDS + G_N_ELEMENTS(fields), "%d fields",
              gst_structure_n_fields(message));
  expect_statistics(message, frame, &setup, roi);
}

static void check_type(const char *type) {
  for (int i = 0; i < N_SHAPES; i++) {
    TEST_SCOPE;
    const Shape shape = random_shape(i);
    check(frame_random(type, shape.width, shape.height), (Setup){shape.layout}, NULL);
  }
}

static void check_regions_and_differences(const char *type) {
  TEST_SCOPE;
  const Frame *frame = frame_random(type, LARGE_WIDTH, LARGE_HEIGHT);
  const Frame *operand = frame_random(type, LARGE_WIDTH, LARGE_HEIGHT);
  const Frame *mask = random_mask(LARGE_WIDTH, LARGE_HEIGHT);
  check(frame, (Setup){.operand = operand}, NULL);
  check(frame, (Setup){LAYOUT_PADDED, .mask = mask}, NULL);
  check(frame, (Setup){0}, &(Rect){30, 8, 700, 100});
  check(frame, (Setup){LAYOUT_CROPPED, .operand = operand, .mask = mask}, &(Rect){2, 4, 500, 50});
}

static void every_depth(int depth) {
  for (int channels = 1; channels <= MAX_CHANNELS; channels++)
    check_type(matrix_type(depth, channels));
  check_regions_and_differences(matrix_type(depth, 1));

  /* Zeros to count, and ties for the extremes, of which the first must win. */
  Frame *few_values = frame_new(matrix_type(depth, 1), LARGE_WIDTH, LARGE_HEIGHT);
  Mat *values = mat_new(S32, 1, LARGE_WIDTH, LARGE_HEIGHT);
  mat_randomize(values, -0.501, 2.501);
  few_values->channels[0] = mat_convert(values, depth);
  check(few_values, (Setup){0}, NULL);
  check(frame_random(matrix_type(depth, 1), 3, 1), (Setup){0}, NULL);
}

static void every_format(int variant) {
  for (int i = variant; i < N_VIDEO_FORMATS; i += 2)
    check_type(video_formats[i]);
  check_regions_and_differences(variant ? "NV12" : "BGRA");
}

static void each_flag_alone(int variant) {
  const Frame *frame = frame_random(variant ? "f32c2" : "u8c1", 77, 31);
  const char *last_flag = NULL;
  FOR_EACH (chosen, fields) {
    if (g_strcmp0(chosen->flag, last_flag) == 0)
      continue;
    last_flag = chosen->flag;
    const GstStructure *message = measure(test_format("cudastats stats=%s", last_flag), frame);
    FOR_EACH (field, fields)
      test_expect(gst_structure_has_field(message, field->name) ==
                      (!field->flag || g_strcmp0(field->flag, last_flag) == 0),
                  "%s is missing or was not asked for", field->name);
    expect_statistics(message, frame, &(Setup){0}, NULL);
  }
}

static void default_fields(int variant) {
  const Frame *frame = frame_random("GRAY8", 77, 31);
  const GstStructure *message = measure("cudastats", frame);
  const char *const names[] = {"count", "mean", "stddev", "min", "max"};
  FOR_EACH (name, names)
    test_expect(gst_structure_has_field(message, *name), "no %s", *name);
  test_expect(gst_structure_n_fields(message) == N_TIME_FIELDS + G_N_ELEMENTS(names),
              "extra fields");
  expect_statistics(message, frame, &(Setup){0}, NULL);
}

static void previous_frame(int variant) {
  Rig *rig = rig_new(ALL_STATS " operand=previous", NULL);
  const Frame *previous = NULL;
  for (int i = 0; i < 3; i++) {
    const Frame *frame = frame_random("I420", 77, 31);
    expect_statistics(measure_with(rig, frame), frame,
                      &(Setup){.operand = previous ? previous : frame}, NULL);
    previous = frame;
  }
}

static void nothing_to_count(int variant) {
  const Frame *frame = frame_random("GRAY8", 9, 5);
  const GstStructure *messages[] = {
      measure(ALL_STATS " roi=2,2,0,0", frame),
      measure_with(rig_new(ALL_STATS, &(Setup){.mask = frame_new("GRAY8", 9, 5)}), frame),
      measure(ALL_STATS, frame_solid("f32c1", 9, 5, (double[]){NAN}))};
  FOR_EACH (message, messages)
    FOR_EACH (field, fields)
      expect_field(*message, field->name, 0, g_strcmp0(field->flag, "locations") ? 0 : -1, 0);
}

static void nan_is_not_counted(int variant) {
  const GstStructure *message =
      measure(ALL_STATS, frame_of_values("f32c1", 4, 1, (double[]){NAN, 2, 1, 1}));
  expect_field(message, "count", 0, 3, 0);
  expect_field(message, "count-nonzero", 0, 3, 0);
  expect_field(message, "sum", 0, 4, 0);
  expect_field(message, "min", 0, 1, 0);
  expect_field(message, "min-x", 0, 2, 0);
}

static void large_sums_do_not_overflow(int variant) {
  const GstStructure *message =
      measure(ALL_STATS, frame_solid("GRAY16_LE", 3840, 2160, (double[]){65535}));
  expect_field(message, "sum", 0, 543573504000, 0);
  expect_field(message, "stddev", 0, 0, 0);
  check(frame_solid("RGBA", 16384, 3, (double[]){255, 255, 254, 255}), (Setup){0}, NULL);
}

static void integer_sums_are_rounded_once(int is_paired) {
  Frame *frame = frame_new("s32c1", LARGE_WIDTH, LARGE_HEIGHT), *operand = frame_copy(frame);
  frame_randomize(frame, G_MININT32, G_MAXINT32);
  if (is_paired)
    frame_randomize(operand, G_MININT32, G_MAXINT32);
  __int128 sum = 0, squares = 0;
  for (gsize i = 0; i < mat_length(frame->channels[0]); i++) {
    const __int128 sample =
        (gint64)(mat_get(frame->channels[0], i) - mat_get(operand->channels[0], i));
    sum += sample;
    squares += sample * sample;
  }
  const GstStructure *message =
      measure_with(rig_new(ALL_STATS, &(Setup){.operand = is_paired ? operand : NULL}), frame);
  expect_field(message, "sum", 0, (double)sum, 0);
  expect_field(message, "sqr-sum", 0, (double)squares, 0);
}

static void real_sums_repeat(int variant) {
  const Frame *frame = frame_random("f32c1", 1921, 541);
  Rig *rig = rig_new(ALL_STATS, NULL);
  const GstStructure *first = measure_with(rig, frame);
  for (int i = 0; i < 5; i++) {
    const GstStructure *again = measure_with(rig, frame);
    FOR_EACH (field, fields) {
      const GValue *array = gst_structure_get_value(first, field->name);
      expect_field(again, field->name, 0, g_value_get_double(gst_value_array_get_value(array, 0)),
                   0);
    }
  }
}

static void coded_rows_are_not_counted(int variant) {
  const Frame *frame = frame_solid("GRAY8", 1920, 1088, (double[]){100});
  memset(mat_samples(frame->channels[0], 0, 0, 1080).first, 255, (gsize)1920 * 8);
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  crop->width = 1920;
  crop->height = 1080;
  Rig *rig = rig_new("cudastats", NULL);
  rig_push_buffer(rig, frame, buffer);
  expect_frame_equal(rig_pull(rig), frame_solid("GRAY8", 1920, 1080, (double[]){100}));
  expect_field(rig_pop_element_message(rig), "mean", 0, 100, 0);
}

static void expect_time(const GstStructure *message, const char *name, GstClockTime expected) {
  GstClockTime got = GST_CLOCK_TIME_NONE;
  gst_structure_get_uint64(message, name, &got);
  test_expect(got == expected, "%s is %" GST_TIME_FORMAT, name, GST_TIME_ARGS(got));
}

static void message_has_the_times_of_its_frame(int variant) {
  const Frame *frame = frame_random("GRAY8", 9, 5);
  Rig *rig = rig_new("cudastats", NULL);
  measure_with(rig, frame);
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.base = 5 * GST_SECOND;
  segment.time = 7 * GST_SECOND;
  gst_harness_push_event(rig->harness, gst_event_new_segment(&segment));
  const GstStructure *message = measure_with(rig, frame);
  const GstClockTime pts = GST_BUFFER_PTS(rig->input);
  expect_time(message, "timestamp", pts);
  expect_time(message, "running-time", pts + segment.base);
  expect_time(message, "stream-time", pts + segment.time);
  expect_time(message, "duration", GST_BUFFER_DURATION(rig->input));
}

static void interval_skips_frames(int variant) {
  const Frame *frame = frame_random("GRAY8", 9, 5);
  Rig *rig = rig_new("cudastats interval=100000000", NULL);
  for (int i = 0; i < 10; i++) {
    expect_frame_equal(rig_process(rig, frame), frame);
    test_expect((rig_pop_element_message(rig) != NULL) == (i % 3 == 0), "every third frame is due");
  }
}

static void meta_in_place_of_messages(int variant) {
  const Frame *frame = frame_random("RGB", 9, 5);
  Rig *rig = rig_new("cudastats post-messages=false attach-meta=true", NULL);
  expect_frame_equal(rig_process(rig, frame), frame);
  test_expect(!rig_pop_element_message(rig), "a message was posted");
  GstCustomMeta *meta = gst_buffer_get_custom_meta(rig->output, "GcvResultMeta");
  if (!meta)
    test_abort("no meta");
  test_expect(gst_structure_has_field(gst_custom_meta_get_structure(meta), "mean"), "no mean");
  expect_statistics(gst_custom_meta_get_structure(meta), frame, &(Setup){0}, NULL);
  test_expect(!gst_buffer_get_custom_meta(rig->input, "GcvResultMeta"), "the shared input got it");
}

static const TestCase cases[] = {
    {"every_depth", every_depth, N_DEPTHS},
    {"every_format", every_format, 2},
    {"each_flag_alone", each_flag_alone, 2},
    {"default_fields", default_fields},
    {"previous_frame", previous_frame},
    {"nothing_to_count", nothing_to_count},
    {"nan_is_not_counted", nan_is_not_counted},
    {"large_sums_do_not_overflow", large_sums_do_not_overflow},
    {"integer_sums_are_rounded_once", integer_sums_are_rounded_once, 2},
    {"real_sums_repeat", real_sums_repeat},
    {"coded_rows_are_not_counted", coded_rows_are_not_counted},
    {"message_has_the_times_of_its_frame", message_has_the_times_of_its_frame},
    {"interval_skips_frames", interval_skips_frames},
    {"meta_in_place_of_messages", meta_in_place_of_messages},
};
TEST_MAIN(cases)
