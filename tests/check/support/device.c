#include "device.h"

#include "case.h"

void device_end_call(const char *name, CUresult result) {
  gst_cuda_context_pop(NULL);
  if (result != CUDA_SUCCESS)
    test_abort("%s gives %d", name, result);
}

GstCudaContext *device_primary_context(void) {
  Rig *rig = rig_new("cudablur", NULL);
  g_autoptr(GstQuery) query = gst_query_new_context(GST_CUDA_CONTEXT_TYPE);
  GstContext *answer = NULL;
  GstCudaContext *context = NULL;
  if (gst_pad_peer_query(rig->harness->srcpad, query))
    gst_query_parse_context(query, &answer);
  if (!gst_cuda_handle_set_context(rig->bin, answer, -1, &context))
    test_abort("the element shares no context");
  return test_keep(context, gst_object_unref);
}

GstCudaStream *device_new_stream(GstCudaContext *context) {
  return test_keep_as(gst_cuda_stream_new(context), gst_cuda_stream_unref);
}

GstCaps *device_caps(const Frame *frame) {
  GstCaps *caps = gst_caps_copy(frame->caps);
  gst_caps_set_features(caps, 0, gst_caps_features_from_string("memory:CUDAMemory"));
  return test_keep_as(caps, gst_caps_unref);
}

static void stop_pool(gpointer pool) {
  gst_buffer_pool_set_active(pool, FALSE);
  gst_object_unref(pool);
}

GstBufferPool *device_start_pool(GstBufferPool *pool, GstCaps *caps, GstCudaStream *stream,
                                 int n_buffers) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, caps);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, info.size, n_buffers, n_buffers);
  if (stream)
    gst_buffer_pool_config_set_cuda_stream(config, stream);
  if (!gst_buffer_pool_set_config(pool, config) || !gst_buffer_pool_set_active(pool, TRUE))
    test_abort("cannot start %s", GST_OBJECT_NAME(pool));
  return test_keep(pool, stop_pool);
}

GstBuffer *device_buffer_from_frame(GstCudaContext *context, const Frame *frame) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, frame->caps);
  GstBuffer *buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, gst_cuda_allocator_alloc(NULL, context, NULL, &info));
  g_autoptr(GstBuffer) source = buffer_from_frame(frame, LAYOUT_DEFAULT);
  GstVideoFrame from, to;
  if (!gst_video_frame_map(&from, &info, source, GST_MAP_READ) ||
      !gst_video_frame_map(&to, &device_memory_of(buffer)->info, buffer, GST_MAP_WRITE))
    test_abort("cannot map a frame");
  gst_video_frame_copy(&to, &from);
  gst_video_frame_unmap(&to);
  gst_video_frame_unmap(&from);
  return buffer;
}

GstCudaMemory *device_memory_of(GstBuffer *buffer) {
  GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : NULL;
}
