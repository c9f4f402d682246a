/* cudaflow against calcOpticalFlowFarneback. */
#include "support/detect.h"

static const OpencvFarneback defaults = {0.5, 3, 15, 3, 5, 1.2};

static const char *describe(const OpencvFarneback *flow) {
  return test_format(
      "cudaflow pyr-scale=%g levels=%d winsize=%d iterations=%d poly-n=%d poly-sigma=%g window=%s",
      flow->scale, flow->levels, flow->window, flow->iterations, flow->poly, flow->poly_sigma,
      flow->is_gaussian ? "gaussian" : "box");
}

/* A texture that turns and drifts. */
static Frame *scene(int width, int height, int step) {
  return frame_from_mat("GRAY8",
                        opencv_texture(7, width, height, 0.5 * step, 2.5 * step, -1.25 * step));
}

static void expect_flow(const Frame *got, const Mat *expected) {
  ck_assert_str_eq(frame_type(got), "f32c2");
  ck_assert(got->width == expected->width && got->height == expected->height);
  const int count = got->width * got->height;
  double total = 0;
  for (gsize i = 0; i < (gsize)count; i++)
    total += hypot(mat_get(got->channels[0], i) - mat_get(expected, 2 * i),
                   mat_get(got->channels[1], i) - mat_get(expected, 2 * i + 1));
  test_expect(total / count < 0.001, "The mean distance is %g pixels", total / count);
}

static void expect_still(const Frame *flow) {
  expect_frame_equal(flow, frame_new_like(flow, flow->width, flow->height));
}

/* Each frame's expansion serves twice, so three frames are needed. */
static void check(const char *description, const OpencvFarneback *settings, int width, int height) {
  TEST_SCOPE;
  Rig *rig = rig_new(description, NULL);
  expect_still(rig_process(rig, scene(width, height, 0)));
  for (int step = 1; step < 4; step++) {
    const Frame *from = scene(width, height, step - 1), *to = scene(width, height, step);
    expect_flow(rig_process(rig, to), opencv_flow(from->channels[0], to->channels[0], settings));
  }
}

static void sizes(int variant) {
  const int shapes[][2] = {{352, 288}, {611, 283}, {65, 70}, {33, 10}, {2050, 66}};
  check("cudaflow", &defaults, shapes[variant][0], shapes[variant][1]);
}

static void settings(int variant) {
  const OpencvFarneback rows[] = {{0.8, 5, 13, 10, 7, 1.5},
                                  {0.5, 0, 5, 1, 5, 1.1},
                                  {0.3, 2, 20, 2, 5, 1.2},
                                  {0.5, 3, 15, 3, 5, 1.2, TRUE},
                                  {0.6, 8, 31, 2, 7, 2, TRUE}};
  check(describe(&rows[variant]), &rows[variant], 301, 207);
}

static void backward(int variant) {
  Rig *rig = rig_new("cudaflow direction=backward", NULL);
  const Frame *before = scene(200, 150, 0), *now = scene(200, 150, 1);
  rig_process(rig, before);
  expect_flow(rig_process(rig, now), opencv_flow(now->channels[0], before->channels[0], &defaults));
}

/* Of YUV, that is the luma as it is stored. */
static void follows_the_grey_of_any_format(int variant) {
  const char *const formats[] = {"NV12", "BGRx", "GRAY16_LE"};
  Rig *rig = rig_new("cudaflow", NULL);
  const Frame *greys[2], *flow = NULL;
  for (int step = 0; step < 2; step++) {
    const Frame *frame =
        run_frame("cudacvtcolor", scene(200, 150, step),
                  &(Setup){.downstream = test_format("video/x-raw,format=%s", formats[variant])});
    greys[step] = variant ? scene(200, 150, step) : frame;
    flow = rig_process(rig, frame);
  }
  expect_flow(flow, opencv_flow(greys[0]->channels[0], greys[1]->channels[0], &defaults));
}

static void fields_move_in_the_frames_pixels(int variant) {
  Rig *rig = rig_new("cudaflow", NULL);
  const Frame *flow = NULL;
  for (int step = 0; step < 2; step++)
    flow = rig_process(rig, frame_from_mat("GRAY8,interlace-mode=interleaved",
                                           opencv_texture(7, 200, 160, 0, 3 * step, -4 * step)));
  for (gsize y = 80; y < 82; y++) {
    EXPECT_NEAR(mat_get(flow->channels[0], y * 200 + 100), 3, 0.1);
    EXPECT_NEAR(mat_get(flow->channels[1], y * 200 + 100), -4, 0.1);
  }
}

static void starts_again_after_a_flush_or_a_new_size(int variant) {
  Rig *rig = rig_new("cudaflow", NULL);
  rig_process(rig, scene(90, 70, 0));
  ck_assert(frame_largest(rig_process(rig, scene(90, 70, 1))) > 1);
  rig_flush(rig);
  expect_still(rig_process(rig, scene(90, 70, 2)));
  ck_assert(frame_largest(rig_process(rig, scene(90, 70, 3))) > 1);
  expect_still(rig_process(rig, scene(120, 70, 4)));
}

static void settings_change_while_playing(int variant) {
  Rig *rig = rig_new("cudaflow name=it", NULL);
  OpencvFarneback changed = defaults;
  changed.window = 9;
  changed.levels = 1;
  rig_process(rig, scene(200, 150, 0));
  g_object_set(rig_element(rig, "it"), "winsize", changed.window, "levels", changed.levels, NULL);
  const Frame *from = scene(200, 150, 1), *to = scene(200, 150, 2);
  rig_process(rig, from);
  expect_flow(rig_process(rig, to), opencv_flow(from->channels[0], to->channels[0], &changed));
}

static void flat_and_tiny_frames_are_still(int variant) {
  const int shapes[][2] = {{1, 1}, {1, 80}, {80, 1}, {100, 100}};
  FOR_EACH (shape, shapes) {
    Rig *rig = rig_new("cudaflow", NULL);
    const Frame *black = frame_new("GRAY8", (*shape)[0], (*shape)[1]);
    rig_process(rig, black);
    expect_still(rig_process(rig, black));
  }
}

static void back_ends_agree(int variant) {
  test_skip_without_gpu();
  Rig *gpu = rig_new("cudaflow", NULL), *cpu = rig_new("cudaflow backend=cpu", NULL);
  for (int step = 0; step < 3; step++) {
    const Frame *frame = scene(1283, 721, step);
    expect_frame_equal(rig_process(gpu, frame), rig_process(cpu, frame));
  }
}

static void bad_settings(int variant) {
  expect_refusal("cudaflow poly-n=6", "GRAY8", "poly-n takes 5 or 7");
  expect_refusal("cudaflow pyr-scale=1", "GRAY8", "pyr-scale");
  expect_refusal("cudaflow winsize=999", "GRAY8", "winsize");
}

static const TestCase cases[] = {
    {"sizes", sizes, 5},
    {"settings", settings, 5},
    {"backward", backward},
    {"follows_the_grey_of_any_format", follows_the_grey_of_any_format, 3},
    {"fields_move_in_the_frames_pixels", fields_move_in_the_frames_pixels},
    {"starts_again_after_a_flush_or_a_new_size", starts_again_after_a_flush_or_a_new_size},
    {"settings_change_while_playing", settings_change_while_playing},
    {"flat_and_tiny_frames_are_still", flat_and_tiny_frames_are_still},
    {"back_ends_agree", back_ends_agree},
    {"bad_settings", bad_settings},
};
TEST_MAIN(cases)
