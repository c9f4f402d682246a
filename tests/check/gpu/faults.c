/* A machine that lacks something, or a driver call that fails, gives right frames or an error that
 * names the cause. */
#include "support/device.h"
#include "support/numbered.h"
#include "support/pipeline.h"
#include "support/stand-in.h"
#include "support/support.h"

#define WIDTH 64
#define HEIGHT 48
#define N_FRAMES 2
#define ONE_KERNEL "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8 ! cudablur ! fakesink"

/* Sources add an error of their own to any that stops the stream. */
static void expect_one_error_each(Pipeline *pipeline) {
  GstMessage **errors = (GstMessage **)pipeline->errors->pdata;
  for (guint i = 0; i < pipeline->errors->len; i++)
    for (guint j = 0; j < i; j++)
      test_expect(errors[i]->src != errors[j]->src, "%s posts '%s' after '%s'",
                  GST_MESSAGE_SRC_NAME(errors[i]), message_error(errors[i])->message,
                  message_error(errors[j])->message);
}

static const struct {
  Machine machine;
  const char *cause;
} lacking[] = {
    {{0, 13, 90}, "no NVIDIA driver"},     {{11080, 13, 90}, "driver is too old"},
    {{13000, 0, 90}, "no NVRTC"},          {{12040, 13, 90}, "older than NVRTC"},
    {{13000, 13, 0}, "looking for a GPU"}, {{13000, 13, 70}, "compute capability 7.5"},
};

static void expect_error(const char *description, const char *cause) {
  Pipeline *pipeline = pipeline_new(description);
  const GError *error = pipeline_run(pipeline);
  test_expect(error && strstr(error->message, cause), "%s", error ? error->message : "no error");
  expect_one_error_each(pipeline);
}

static void machine_lacks_something(int index) {
  stand_in_for(lacking[index].machine);
  const char *cause = lacking[index].cause;
  expect_error("videotestsrc ! cudablur backend=cuda ! fakesink", cause);

  Rig *rig = rig_new(BRIGHTEN " backend=auto ! " BRIGHTEN " backend=auto", NULL);
  const Frame *frame = frame_numbered("NV12", WIDTH, HEIGHT, 0);
  expect_frame_equal(rig_process(rig, frame), frame_brightened(frame_brightened(frame)));
  GstMessage *warning = rig_pop_warning(rig);
  test_expect(warning && strstr(message_error(warning)->message, cause) && !rig_pop_warning(rig),
              "expected one warning that says '%s'", cause);
}

static void older_nvrtc_serves(int variant) {
  stand_in_for((Machine){variant ? 13000 : 12040, 12, 90});
  pipeline_expect_end(pipeline_new(ONE_KERNEL));
  test_expect(spy_counts().kernels == 1, "%d kernels ran", spy_counts().kernels);
}

static void failed_compilation_is_not_repeated(int variant) {
  stand_in_for((Machine){13000, 13, 90, .refuses_to_compile = TRUE});
  for (int i = 0; i < 2; i++)
    expect_error(ONE_KERNEL, "cannot compile");
  test_expect(stand_in_count_compilations() == 1, "%d attempts", stand_in_count_compilations());
}

typedef struct {
  const char *description;
  GstContext *context;
  const Frame *frames[N_FRAMES]; /* NULL where kernels compute nothing */
} Trial;

static gboolean has_frame(const Trial *trial, const Frame *frame) {
  const Mat *got = frame->channels[0];
  FOR_EACH (right, trial->frames)
    if (!*right || memcmp(got->data, (*right)->channels[0]->data, mat_length(got)) == 0)
      return TRUE;
  return FALSE;
}

/* Returns FALSE if the pipeline makes fewer calls than that. */
static gboolean survives(const Trial *trial, int nth, gboolean lasts) {
  TEST_SCOPE;
  Pipeline *pipeline = pipeline_new(trial->description);
  gst_element_set_context(pipeline->element, trial->context);
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  spy_fail(nth, lasts ? CUDA_ERROR_LAUNCH_FAILED : CUDA_ERROR_OUT_OF_MEMORY, lasts);
  const GError *error = pipeline_run(pipeline);
  const char *function = spy_failed_function();
  spy_fail(0, CUDA_SUCCESS, FALSE);

  test_describe("call %d, %s, fails%s: %s", nth, function ? function : "which never comes",
                lasts ? " for good" : "", trial->description);
  const int n_frames = g_async_queue_length(recording);
  if (error)
    test_expect(lasts
                    ? !!strstr(error->message, "LAUNCH_FAILED")
                    : g_error_matches(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT),
                "the error is '%s'", error->message);
  else
    test_expect(n_frames == N_FRAMES &&
                    !(function && g_regex_match_simple("Launch|cpy|Wait", function, 0, 0)),
                "%d frames and no error", n_frames);
  expect_one_error_each(pipeline);
  for (const Frame *frame; (frame = recording_pop(recording));)
    test_expect(has_frame(trial, frame), "a wrong frame got out");
  return function != NULL;
}

static void fail_each_call(const char *source, const char *chain, gboolean is_real) {
  /* Small blocks are kept for reuse in our own context, which would hide their allocation. */
  g_autoptr(GstObject) context = GST_OBJECT(
      gst_cuda_context_new_wrapped(gst_cuda_context_get_handle(device_primary_context()), 0));
  g_autoptr(GstContext) offer = gst_context_new_cuda_context(GST_CUDA_CONTEXT(context));
  Trial trial = {test_format("%s ! %s ! fakesink name=sink", source, chain), offer};
  if (is_real) {
    Pipeline *pipeline = pipeline_new(trial.description);
    GAsyncQueue *recording = pipeline_record(pipeline, "sink");
    pipeline_expect_end(pipeline);
    FOR_EACH (frame, trial.frames)
      if (!(*frame = recording_pop(recording)))
        test_abort("too few frames with no fault");
  }
  const int held = spy_counts().held;
  for (int lasts = FALSE; lasts <= TRUE; lasts++) {
    int nth = 1;
    for (; survives(&trial, nth, lasts); nth++)
      if (spy_counts().held != held)
        test_abort("%d allocations, streams or events are left", spy_counts().held - held);
    test_expect(nth > 4 * N_FRAMES, "the spy sees only %d calls", nth - 1);
  }
}

static void any_call_may_fail(int variant) {
  const gboolean is_real = variant / 3;
  if (is_real)
    test_skip_without_gpu();
  else
    stand_in_for(WORKING_MACHINE);
  if (variant % 3 == 2)
    fail_each_call(numbered_source("GRAY8", WIDTH, HEIGHT, N_FRAMES),
                   "cudamotion ! cudablur regions=meta on-missing=blur-all", is_real);
  else if (variant % 3 == 1)
    fail_each_call(numbered_source("GRAY8", WIDTH, HEIGHT, N_FRAMES),
                   BRIGHTEN " ! identity ! cudaarith op=absdiff operand=previous ! queue", is_real);
  else
    fail_each_call(test_format("videotestsrc pattern=ball background-color=0xff808080 "
                               "num-buffers=%d ! video/x-raw,format=GRAY8,width=%d,height=%d",
                               N_FRAMES, WIDTH, HEIGHT),
                   "cudalut gamma=2 ! cudablur ! cudablur ! cudastats", is_real);
}

static const TestCase cases[] = {
    {"machine_lacks_something", machine_lacks_something, G_N_ELEMENTS(lacking)},
    {"older_nvrtc_serves", older_nvrtc_serves, 2},
    {"failed_compilation_is_not_repeated", failed_compilation_is_not_repeated},
    {"any_call_may_fail", any_call_may_fail, 6},
};
TEST_MAIN(cases)
