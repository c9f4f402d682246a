/* Where frames are, when they move, how they are laid out, and in whose context. */
#include "support/device.h"
#include "support/numbered.h"
#include "support/pipeline.h"
#include "support/support.h"

/* Odd, so that rows are padded and chroma is wider than half. */
#define WIDTH 37
#define HEIGHT 19
#define N_FRAMES 12

static void frames_move_only_when_needed(int variant) {
  test_skip_without_gpu();
  const struct {
    const char *description;
    int downloads;
  } chains[] = {
      {BRIGHTEN " ! fakesink", 0},
      {CAMERA_CHAIN " ! fakesink", 0},
      {BRIGHTEN " ! queue ! " BRIGHTEN " ! identity ! " BRIGHTEN " ! fakesink", 0},
      {BRIGHTEN " ! tee name=t ! queue ! fakesink t. ! queue ! " BRIGHTEN " ! fakesink", 0},
      {BRIGHTEN " ! queue ! " BRIGHTEN " ! filesink location=/dev/null", N_FRAMES},
  };
  const char *source = numbered_source("GRAY8", WIDTH, HEIGHT, N_FRAMES);
  FOR_EACH (chain, chains) {
    const SpyCounts before = spy_counts();
    pipeline_expect_end(pipeline_new(test_format("%s ! %s", source, chain->description)));
    const int uploads = spy_counts().uploads - before.uploads;
    const int downloads = spy_counts().downloads - before.downloads;
    test_expect(uploads == N_FRAMES && downloads == chain->downloads,
                "%d uploads and %d downloads for %d frames", uploads, downloads, N_FRAMES);
  }
}

static void steady_stream_allocates_nothing(int on_device) {
  test_skip_without_gpu();
  Rig *rig = rig_new(BRIGHTEN, &(Setup){.downstream = on_device ? CUDA_CAPS : NULL});
  const Frame *frame = frame_numbered("GRAY8", WIDTH, HEIGHT, 0);
  gst_harness_set_src_caps(rig->harness, gst_caps_ref(frame->caps));
  int n_allocations = 0;
  for (int n = 0; n < 2 * N_FRAMES; n++) {
    if (n == N_FRAMES)
      n_allocations = spy_counts().allocations;
    gst_harness_push_upstream_event(rig->harness, gst_event_new_reconfigure());
    g_autoptr(GstBuffer) output =
        gst_harness_push_and_pull(rig->harness, buffer_from_frame(frame, LAYOUT_DEFAULT));
    expect_frame_equal(buffer_to_frame(output, frame->caps, TRUE), frame_brightened(frame));
  }
  test_expect(spy_counts().allocations == n_allocations, "%d more allocations",
              spy_counts().allocations - n_allocations);
}

static void camera_elements_allocate_nothing(int variant) {
  test_skip_without_gpu();
  Rig *rig = rig_new(CAMERA_CHAIN, NULL);
  int n_allocations = 0;
  for (int n = 0; n < 2 * N_FRAMES; n++) {
    if (n == N_FRAMES)
      n_allocations = spy_counts().allocations;
    TEST_SCOPE;
    rig_process(rig, frame_random("NV12", WIDTH, HEIGHT));
  }
  ck_assert_int_eq(spy_counts().allocations, n_allocations);
}

static void files_get_clean_rows(int variant) {
  test_skip_without_gpu();
  const char *const routes[] = {
      BRIGHTEN, BRIGHTEN " ! tee name=t ! queue ! " BRIGHTEN " ! fakesink t. ! queue",
      /* A neutral element gets pitched CUDA memory, which it must not hand on. */
      BRIGHTEN " ! " CUDA_CAPS " ! cudaarith"};
  const char *source = numbered_source("NV12", WIDTH, HEIGHT, N_FRAMES);
  g_autoptr(GByteArray) nothing = g_byte_array_new();
  const char *path = temporary_file(nothing);
  FOR_EACH (route, routes) {
    pipeline_expect_end(
        pipeline_new(test_format("%s ! %s ! filesink location=%s", source, *route, path)));
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_file_get_contents(path, &bytes, &size, NULL);
    for (int n = 0; n < N_FRAMES; n++) {
      const Frame *expected = frame_brightened(frame_numbered("NV12", WIDTH, HEIGHT, n));
      g_autoptr(GstBuffer) buffer =
          gst_buffer_new_memdup(bytes + size / N_FRAMES * n, size / N_FRAMES);
      expect_frame_equal(buffer_to_frame(buffer, expected->caps, FALSE), expected);
      buffer_expect_padding(buffer, expected, FALSE, 0);
    }
  }
}

/* Leaves the output unread. */
static GstBuffer *pass(Rig *rig, GstCaps *caps, GstBuffer *buffer) {
  gst_harness_set_src_caps(rig->harness, gst_caps_ref(caps));
  gst_harness_push(rig->harness, buffer);
  GstMessage *error = rig_pop_error(rig);
  if (error)
    test_abort("%s", message_error(error)->message);
  return test_keep_as(gst_harness_pull(rig->harness), gst_buffer_unref);
}

static GstBuffer *brighten_into_device(const Frame *frame) {
  Rig *rig = rig_new(BRIGHTEN, &(Setup){.downstream = CUDA_CAPS});
  GstBuffer *output = pass(rig, frame->caps, buffer_from_frame(frame, LAYOUT_DEFAULT));
  if (!device_memory_of(output))
    test_abort("the output is in system memory");
  return output;
}

static void expect_holds(GstBuffer *buffer, const Frame *frame) {
  expect_frame_equal(buffer_to_frame(buffer, frame->caps, TRUE), frame);
}

static void deep_copies_stay_on_the_device(int variant) {
  test_skip_without_gpu();
  spy_delay(CALL_KERNEL | CALL_COPY);
  for (int n = 0; n < 4; n++) {
    const Frame *frame = frame_numbered("GRAY8", WIDTH, HEIGHT, n);
    GstBuffer *original = brighten_into_device(frame);
    g_autoptr(GstBuffer) copy = gst_buffer_copy_deep(original);
    if (!copy || !device_memory_of(copy))
      test_abort("there is no copy in CUDA memory");
    expect_holds(copy, frame_brightened(frame));
    gst_buffer_memset(copy, 0, 0, gst_buffer_get_size(copy));
    expect_holds(original, frame_brightened(frame));
  }
  spy_delay(0);
}

static void odd_chroma_survives_the_host(int variant) {
  test_skip_without_gpu();
  const Frame *frame = frame_numbered("NV12", WIDTH, HEIGHT, 0);
  GstBuffer *buffer = brighten_into_device(frame);
  expect_holds(buffer, frame_brightened(frame));

  /* A write by the host sends the whole frame back up. */
  gst_buffer_memset(buffer, 0, 77, gst_buffer_get_size(buffer));
  expect_holds(pass(rig_new(BRIGHTEN, NULL), device_caps(frame), gst_buffer_ref(buffer)),
               frame_brightened(frame_solid("NV12", WIDTH, HEIGHT, (double[]){77, 77, 77})));
}

/* nvh264enc hands NVENC only a pointer, and the size and first stride in the memory's own info. The
 * planes must follow from those, as they do in the stock allocator's memory. */
static void layout_suits_encoders(int variant) {
  test_skip_without_gpu();
  GstCudaContext *context = device_primary_context();
  const char *const formats[] = {"NV12", "P010_10LE", "Y444", "BGRA"};
  FOR_EACH (format, formats) {
    const Frame *frame = frame_new(*format, 322, 182);
    const GstVideoInfo *ours = &device_memory_of(brighten_into_device(frame))->info;
    g_autoptr(GstBuffer) stock_buffer = device_buffer_from_frame(context, frame);
    const GstVideoInfo *stock = &device_memory_of(stock_buffer)->info;
    test_expect(ours->finfo == stock->finfo && ours->width == stock->width &&
                    ours->height == stock->height &&
                    ours->stride[0] % gst_cuda_context_get_texture_alignment(context) == 0,
                "%s: the memory says %s %dx%d, stride %d", *format, ours->finfo->name, ours->width,
                ours->height, ours->stride[0]);
    for (guint p = 0; p < stock->finfo->n_planes; p++)
      test_expect(ours->stride[p] == ours->stride[0] &&
                      ours->offset[p] == stock->offset[p] / stock->stride[0] * ours->stride[0],
                  "%s: plane %u is at %zu, with stride %d", *format, p, ours->offset[p],
                  ours->stride[p]);
  }
}

static void input_changes_context(int variant) {
  test_skip_without_gpu();
  GstCudaContext *contexts[] = {device_primary_context(),
                                test_keep(gst_cuda_context_new(0), gst_object_unref)};
  Rig *rig = rig_new(BRIGHTEN " ! identity ! " BRIGHTEN, &(Setup){.downstream = CUDA_CAPS});
  for (int n = 0; n < 6; n++) {
    const Frame *frame = frame_numbered("NV12", 64, 48, n);
    GstCudaContext *context = contexts[n / 2 % 2];
    GstBuffer *output = pass(rig, device_caps(frame), device_buffer_from_frame(context, frame));
    test_expect(device_memory_of(output)->context == context, "frame %d left its context", n);
    expect_holds(output, frame_brightened(frame_brightened(frame)));
  }
}

static void operand_in_another_context(int variant) {
  test_skip_without_gpu();
  GstCudaContext *ours = device_primary_context();
  GstCudaContext *other = test_keep(gst_cuda_context_new(0), gst_object_unref);
  const Frame *frame = frame_numbered("NV12", 64, 48, 0);
  const Frame *operand = frame_solid("NV12", 64, 48, (double[]){BRIGHTENING, 0, 0});
  Rig *rig = rig_new("cudaarith op=add", &(Setup){.operand = operand});
  GstBuffer *buffers[] = {device_buffer_from_frame(other, operand),
                          device_buffer_from_frame(ours, frame)};
  FOR_EACH (buffer, buffers)
    GST_BUFFER_PTS(*buffer) = 0;
  gst_harness_set_src_caps(rig->operand_harness, gst_caps_ref(device_caps(operand)));
  gst_harness_push(rig->operand_harness, buffers[0]);
  expect_holds(pass(rig, device_caps(frame), buffers[1]), frame_brightened(frame));
}

/* The context lives in nothing but the pipelines that are given it. */
static void shared_context_outlives_its_maker(int variant) {
  test_skip_without_gpu();
  test_skip_without_element("cudaupload");
  const char *description =
      test_format("%s ! cudaupload ! " BRIGHTEN " name=ours ! fakesink name=sink",
                  numbered_source("NV12", 64, 48, N_FRAMES));
  Pipeline *heirs[] = {pipeline_new(description), pipeline_new(description)};
  GAsyncQueue *recordings[] = {pipeline_record(heirs[0], "sink"),
                               pipeline_record(heirs[1], "sink")};
  {
    TEST_SCOPE;
    Pipeline *maker = pipeline_new(description);
    pipeline_reach(maker, GST_STATE_PAUSED);
    g_autoptr(GstContext) context = gst_element_get_context(maker->element, GST_CUDA_CONTEXT_TYPE);
    if (!context)
      test_abort("no context was announced");
    FOR_EACH (heir, heirs)
      gst_element_set_context((*heir)->element, context);
    pipeline_reach(heirs[0], GST_STATE_PAUSED);
  }
  for (int i = 1; i >= 0; i--) {
    pipeline_expect_end(heirs[i]);
    expect_brightened(recordings[i], "NV12", 64, 48, 0, N_FRAMES);
  }
}

static void missing_device_is_an_error(int variant) {
  test_skip_without_gpu();
  const GError *error =
      pipeline_run(pipeline_new("videotestsrc ! cudablur cuda-device-id=999 ! fakesink"));
  test_expect(error && strstr(error->message, "cuda-device-id is 999"), "%s",
              error ? error->message : "no error");
}

static const TestCase cases[] = {
    {"frames_move_only_when_needed", frames_move_only_when_needed},
    {"steady_stream_allocates_nothing", steady_stream_allocates_nothing, 2},
    {"camera_elements_allocate_nothing", camera_elements_allocate_nothing},
    {"files_get_clean_rows", files_get_clean_rows},
    {"deep_copies_stay_on_the_device", deep_copies_stay_on_the_device},
    {"odd_chroma_survives_the_host", odd_chroma_survives_the_host},
    {"layout_suits_encoders", layout_suits_encoders},
    {"input_changes_context", input_changes_context},
    {"operand_in_another_context", operand_in_another_context},
    {"shared_context_outlives_its_maker", shared_context_outlives_its_maker},
    {"missing_device_is_an_error", missing_device_is_an_error},
};
TEST_MAIN(cases)
