/* The DLPack library on the GPU, with an application's stream that keeps order with no other. */
#include <cudavision-dlpack.h>

#include "tests/check/support/device.h"
#include "tests/check/support/numbered.h"
#include "tests/check/support/support.h"

#define WIDTH 45
#define HEIGHT 7
#define PITCH 51
#define N_FRAMES 24

static CUstream new_stream(GstCudaContext *context) {
  CUstream stream = NULL;
  CALL_DRIVER(context, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

static const Frame *numbered(int number) {
  return frame_solid("GRAY8", WIDTH, HEIGHT, (double[]){number});
}

static void read_next_frame(Rig *rig, GstCudaContext *context, guint8 *into) {
  g_autoptr(GstBuffer) buffer = gst_harness_pull(rig->harness);
  g_autoptr(GstSample) sample = gst_sample_new(buffer, device_caps(numbered(0)), NULL, NULL);
  CUstream stream = new_stream(context);
  GError *error = NULL;
  DLManagedTensor *managed = gcv_dlpack_export(sample, GCV_DLPACK_ALL_PLANES, stream, &error);
  if (!managed)
    test_abort("%s", error->message);
  const CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                              .srcDevice = (CUdeviceptr)managed->dl_tensor.data,
                              .srcPitch = managed->dl_tensor.strides[0],
                              .dstMemoryType = CU_MEMORYTYPE_HOST,
                              .dstHost = into,
                              .dstPitch = WIDTH,
                              .WidthInBytes = WIDTH,
                              .Height = HEIGHT};
  CALL_DRIVER(context, cuMemcpy2DAsync, &copy, stream);
  CALL_DRIVER(context, cuStreamDestroy, stream);
  managed->deleter(managed);
}

/* A late kernel shows a missing fence, and a late reader a buffer that was reused too soon. */
static void readers_get_their_own_frames(int delays_readers) {
  test_skip_without_gpu();
  GstCudaContext *context = device_primary_context();
  Rig *rig = rig_new(BRIGHTEN, &(Setup){.downstream = CUDA_CAPS});
  guint8(*results)[HEIGHT * WIDTH] = NULL;
  CALL_DRIVER(context, cuMemAllocHost, (void **)&results, N_FRAMES * sizeof *results);
  gst_harness_set_src_caps(rig->harness, gst_caps_ref(numbered(0)->caps));
  spy_delay(delays_readers ? CALL_COPY : CALL_KERNEL);
  for (int number = 0; number < N_FRAMES; number++) {
    gst_harness_push(rig->harness, buffer_from_frame(numbered(number), LAYOUT_DEFAULT));
    read_next_frame(rig, context, results[number]);
  }
  spy_delay(0);
  gst_cuda_context_push(context);
  device_end_call("cuCtxSynchronize", SPY_FUNCTION(cuCtxSynchronize)());
  for (int number = 0; number < N_FRAMES; number++)
    expect_mat_near(&(Mat){U8, 1, WIDTH, HEIGHT, results[number]},
                    numbered(number + BRIGHTENING)->channels[0], 0, "frame");
  CALL_DRIVER(context, cuMemFreeHost, results);
}

/* More than the 255 maps that GStreamer can count, as pile up while the GPU is behind. An
 * overflow gives a critical, which fails the case. */
static void one_frame_has_many_tensors(int variant) {
  test_skip_without_gpu();
  const Frame *frame = frame_new("RGBA", WIDTH, HEIGHT);
  g_autoptr(GstBuffer) buffer = device_buffer_from_frame(device_primary_context(), frame);
  g_autoptr(GstSample) sample = gst_sample_new(buffer, device_caps(frame), NULL, NULL);
  DLManagedTensor *tensors[300];
  FOR_EACH (tensor, tensors)
    *tensor = gcv_dlpack_export(sample, 0, NULL, NULL);
  FOR_EACH (tensor, tensors)
    (*tensor)->deleter(*tensor);
  while (GST_MINI_OBJECT_REFCOUNT_VALUE(buffer) > 2)
    g_usleep(1000);
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_READ))
    test_abort("the frame can no longer be mapped");
  gst_buffer_unmap(buffer, &map);
}

static void give_back(gpointer returned) {
  g_async_queue_push(returned, returned);
}

/* One tensor with an odd pitch, whose last row ends its allocation, is refilled once it is free. */
static void writers_are_waited_for(int variant) {
  test_skip_without_gpu();
  GstCudaContext *context = device_primary_context();
  CUstream stream = new_stream(context);
  const gsize size = PITCH * (HEIGHT - 1) + WIDTH;
  CUdeviceptr pixels = 0;
  CALL_DRIVER(context, cuMemAlloc, &pixels, size);
  const DLTensor tensor = {
      (void *)pixels,       {kDLCUDA, 0}, 2, {kDLUInt, 8, 1}, (int64_t[]){HEIGHT, WIDTH},
      (int64_t[]){PITCH, 1}};
  g_autoptr(GAsyncQueue) returned = g_async_queue_new();
  Rig *rig = rig_new(BRIGHTEN, NULL);
  GstCaps *caps = numbered(0)->caps;
  gst_harness_set_src_caps(rig->harness, gst_caps_ref(device_caps(numbered(0))));

  spy_delay(CALL_FILL);
  for (int number = 0; number < N_FRAMES; number++) {
    CALL_DRIVER(context, cuMemsetD8Async, pixels, number, size, stream);
    GstSample *sample = gcv_dlpack_import(&tensor, caps, stream, returned, give_back, NULL);
    GstBuffer *buffer = gst_sample_get_buffer(sample);
    gst_harness_push(rig->harness,
                     number % 3 ? gst_buffer_ref(buffer) : gst_buffer_copy_deep(buffer));
    g_autoptr(GstBuffer) result = gst_harness_pull(rig->harness);
    expect_frame_equal(buffer_to_frame(result, caps, TRUE), numbered(number + BRIGHTENING));
    expect_frame_equal(buffer_to_frame(buffer, caps, TRUE), numbered(number));
    gst_sample_unref(sample);
    g_async_queue_pop(returned);
  }
  spy_delay(0);
  CALL_DRIVER(context, cuMemFree, pixels);
  CALL_DRIVER(context, cuStreamDestroy, stream);
}

static void other_contexts_are_explained(int variant) {
  test_skip_without_gpu();
  GstCudaContext *context = test_keep(gst_cuda_context_new(0), gst_object_unref);
  const Frame *frame = frame_new("RGBA", WIDTH, HEIGHT);
  g_autoptr(GstBuffer) buffer = device_buffer_from_frame(context, frame);
  g_autoptr(GstSample) sample = gst_sample_new(buffer, device_caps(frame), NULL, NULL);
  g_autoptr(GError) error = NULL;
  test_expect(!gcv_dlpack_export(sample, 0, NULL, &error) &&
                  strstr(error->message, "use_primary_context"),
              "the frame is exported");
  g_clear_error(&error);
  g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_pipeline_new(NULL));
  test_expect(!gcv_dlpack_use_primary_context(pipeline, 1000, &error) &&
                  strstr(error->message, "The device is 1000"),
              "a GPU that is not there is accepted");
}

static const TestCase cases[] = {
    {"readers_get_their_own_frames", readers_get_their_own_frames, 2},
    {"one_frame_has_many_tensors", one_frame_has_many_tensors},
    {"writers_are_waited_for", writers_are_waited_for},
    {"other_contexts_are_explained", other_contexts_are_explained},
};
TEST_MAIN(cases)
