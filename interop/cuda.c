/* Orders the streams of a pipeline and of an application, and holds memory while either reads. */
#include <gmodule.h>

#include "common/cuda/device/device-pool.h"
#include "common/cuda/device/device.h"
#include "interop/gpu.h"
#include "interop/tensor.h"

/* An owner that waits for the GPU. */
typedef struct {
  GstCudaContext *context;
  CUevent last_work;
  gpointer owner;
  GDestroyNotify release;
} Hold;

static struct {
  GThreadPool *waiter;
  CUresult (*record_all_work)(CUcontext, CUevent); /* NULL before CUDA 12.5 */
  CUresult (*finish_all_work)(void);
} shared;

/* It stays for the life of the process, so nothing here needs a reference. */
static GstCudaContext *get_primary(int device_id, GError **error) {
  if (!gcv_driver_load(error))
    return NULL;
  if (device_id < 0 || device_id >= gcv_driver.n_devices) {
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
                "The device is %d, but the GPUs are 0 to %d.", device_id, gcv_driver.n_devices - 1);
    return NULL;
  }
  GstCudaContext *context = gcv_device_ref_primary(device_id, error);
  if (context)
    gst_object_unref(context);
  return context;
}

gboolean gcv_dlpack_use_primary_context(GstElement *pipeline, int device_id, GError **error) {
  g_return_val_if_fail(GST_IS_ELEMENT(pipeline), FALSE);
  GstCudaContext *context = get_primary(device_id, error);
  if (!context)
    return FALSE;
  g_autoptr(GstContext) offer = gst_context_new_cuda_context(context);
  gst_element_set_context(pipeline, offer);
  return TRUE;
}

static GstCudaMemory *cuda_memory_of(GstBuffer *buffer) {
  GstMemory *memory =
      buffer && gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : NULL;
}

static int device_of(const GstCudaMemory *memory) {
  guint device_id = 0;
  g_object_get(memory->context, "cuda-device-id", &device_id, NULL);
  return (int)device_id;
}

DLDevice gcv_dlpack_device(GstSample *sample) {
  const GstCudaMemory *memory = cuda_memory_of(gst_sample_get_buffer(sample));
  return memory ? (DLDevice){kDLCUDA, device_of(memory)} : (DLDevice){kDLCPU, 0};
}

static gboolean order_streams(GstCudaContext *context, CUstream ahead, CUstream waiter,
                              GError **error) {
  GCV_MAKE_CURRENT(context);
  CUevent fence = NULL;
  CUresult result = gcv_event_record(&fence, ahead);
  if (result == CUDA_SUCCESS)
    result = gcv_driver.cuStreamWaitEvent(waiter, fence, 0);
  gcv_event_clear(&fence);
  return gcv_driver_check(result, "ordering streams", error);
}

gboolean gcv_interop_map_on_gpu(const GcvFrame *frame, void *stream, GcvHostMap *map,
                                GError **error) {
  GstCudaMemory *memory = cuda_memory_of(frame->buffer);
  GstCudaContext *primary = get_primary(device_of(memory), error);
  if (!primary)
    return FALSE;
  if (gst_cuda_context_get_handle(memory->context) != gst_cuda_context_get_handle(primary))
    return GCV_REFUSE(error, "The frame is in a CUDA context that an element made for itself, but "
                             "tensors live in the primary one. Put a cudavision element in the "
                             "pipeline, or call use_primary_context on it before it starts.");
  /* Mapping comes first, since it may queue an upload. */
  if (!gcv_frame_map(frame, GST_MAP_READ | GCV_MAP_ON_DEVICE, map, error))
    return FALSE;
  /* A device address outlasts its map, and a memory can have only 255 of those. */
  gcv_frame_unmap(frame, map);
  CUstream producer = gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(memory));
  return order_streams(primary, producer, stream, error);
}

static void end_hold(gpointer data, gpointer unused) {
  Hold *hold = data;
  gst_cuda_context_push(hold->context);
  gcv_event_wait(hold->last_work);
  gcv_event_clear(&hold->last_work);
  gst_cuda_context_pop(NULL);
  hold->release(hold->owner);
  g_free(hold);
}

static gpointer start_waiter(gpointer unused) {
  GModule *driver = g_module_open("libcuda.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  g_module_symbol(driver, "cuCtxRecordEvent", (gpointer *)&shared.record_all_work);
  g_module_symbol(driver, "cuCtxSynchronize", (gpointer *)&shared.finish_all_work);
  shared.waiter = g_thread_pool_new(end_hold, NULL, 1, TRUE, NULL);
  return NULL;
}

/* No one stream will do: a reader may have moved to another, or destroyed its own. */
void gcv_interop_release_after_work(int device_id, gpointer owner, GDestroyNotify release) {
  static GOnce once = G_ONCE_INIT;
  g_once(&once, start_waiter, NULL);
  Hold *hold = g_new(Hold, 1);
  *hold = (Hold){get_primary(device_id, NULL), NULL, owner, release};
  GCV_MAKE_CURRENT(hold->context);
  if (!shared.record_all_work ||
      gcv_driver.cuEventCreate(&hold->last_work, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS ||
      shared.record_all_work(gst_cuda_context_get_handle(hold->context), hold->last_work) !=
          CUDA_SUCCESS)
    shared.finish_all_work();
  g_thread_pool_push(shared.waiter, hold, NULL);
}

typedef struct {
  int device_id;
  gpointer owner;
  GDestroyNotify release;
} Loan;

/* Stock elements let go of an input while their kernel may still be reading it. */
static void end_loan(gpointer data) {
  g_autofree Loan *loan = data;
  gcv_interop_release_after_work(loan->device_id, loan->owner, loan->release);
}

/* Memory needs a GstCudaStream, and none can be made around the application's own. */
static GstCudaStream *get_import_stream(GstCudaContext *context) {
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  GstCudaStream *stream = g_object_get_data(G_OBJECT(context), "gcv-import-stream");
  if (!stream && (stream = gst_cuda_stream_new(context))) {
    GST_MINI_OBJECT_FLAG_SET(stream, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    g_object_set_data(G_OBJECT(context), "gcv-import-stream", stream);
  }
  return stream;
}

GstMemory *gcv_interop_wrap_on_gpu(const DLTensor *tensor, const GcvFormat *format,
                                   const GcvLayout *layout, void *stream, gpointer owner,
                                   GDestroyNotify release, GError **error) {
  GstCudaContext *context = get_primary(tensor->device.device_id, error);
  if (!context)
    return NULL;
  GstCudaStream *own_stream = get_import_stream(context);
  if (!own_stream) {
    GCV_MAKE_CURRENT(context);
    gcv_driver_fail_to_allocate("creating a stream", error);
    return NULL;
  }
  if (!order_streams(context, stream, gst_cuda_stream_get_handle(own_stream), error))
    return NULL;
  const Loan loan = {tensor->device.device_id, owner, release};
  const GstVideoInfo info = gcv_device_memory_info(format, layout);
  return gcv_device_memory_wrap(context, own_stream, &info, (CUdeviceptr)gcv_tensor_pixels(tensor),
                                g_memdup2(&loan, sizeof loan), end_loan);
}
