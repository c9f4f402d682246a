#include "common/cuda/device/driver.h"

#include <gmodule.h>

/* The first that loads a kernel once for all contexts. */
#define OLDEST_DRIVER 12000

GcvDriver gcv_driver;

static GError *unavailable(const char *message) {
  return g_error_new_literal(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT, message);
}

static gpointer load(gpointer unused) {
  GModule *module = g_module_open("libcuda.so.1", G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (!module)
    return unavailable("There is no NVIDIA driver (libcuda.so.1). Install one, or give the "
                       "container access to the GPU.");
  gboolean is_complete = TRUE;
#define LOAD(name)                                                                                 \
  is_complete &= g_module_symbol(module, G_STRINGIFY(name), (gpointer *)&gcv_driver.name);
  GCV_DRIVER_FUNCTIONS(LOAD)
  if (!is_complete || gcv_driver.cuDriverGetVersion(&gcv_driver.version) != CUDA_SUCCESS ||
      gcv_driver.version < OLDEST_DRIVER || !gst_cuda_load_library())
    return unavailable("The NVIDIA driver is too old. Install version 525 (CUDA 12) or later.");

  GError *error = NULL;
  if (!gcv_driver_check(gcv_driver.cuInit(0),
                        "looking for a GPU; check nvidia-smi and "
                        "CUDA_VISIBLE_DEVICES",
                        &error) ||
      !gcv_driver_check(gcv_driver.cuDeviceGetCount(&gcv_driver.n_devices), "counting GPUs",
                        &error))
    return error;
  gst_cuda_memory_init_once();
  return NULL;
}

gboolean gcv_driver_load(GError **error) {
  static GOnce once = G_ONCE_INIT;
  const GError *failure = g_once(&once, load, NULL);
  if (failure)
    g_propagate_error(error, g_error_copy(failure));
  return !failure;
}

gboolean gcv_driver_fail(CUresult result, const char *doing, GError **error) {
  const char *name = "unknown", *meaning = "an unknown error";
  gcv_driver.cuGetErrorName(result, &name);
  gcv_driver.cuGetErrorString(result, &meaning);
  if (error && !*error)
    g_set_error(error, GST_RESOURCE_ERROR,
                result == CUDA_ERROR_OUT_OF_MEMORY ? GST_RESOURCE_ERROR_NO_SPACE_LEFT
                                                   : GST_RESOURCE_ERROR_FAILED,
                "CUDA reports \"%s\" (%s) while %s.", meaning, name, doing);
  return FALSE;
}

CUresult gcv_event_record(CUevent *event, CUstream stream) {
  const CUresult result =
      *event ? CUDA_SUCCESS : gcv_driver.cuEventCreate(event, CU_EVENT_DISABLE_TIMING);
  return result == CUDA_SUCCESS ? gcv_driver.cuEventRecord(*event, stream) : result;
}

gboolean gcv_driver_fail_to_allocate(const char *doing, GError **error) {
  CUevent probe = NULL;
  const CUresult result = gcv_event_record(&probe, NULL);
  gcv_event_clear(&probe);
  return gcv_driver_fail(result == CUDA_SUCCESS ? CUDA_ERROR_OUT_OF_MEMORY : result, doing, error);
}

CUresult gcv_event_wait(CUevent event) {
  if (!event)
    return CUDA_SUCCESS;
  const gint64 start = g_get_monotonic_time();
  CUresult result = CUDA_SUCCESS;
  while ((result = gcv_driver.cuEventQuery(event)) == CUDA_ERROR_NOT_READY) {
    const gint64 waited = g_get_monotonic_time() - start;
    if (waited > GCV_SPIN_MICROSECONDS)
      g_usleep(MIN(waited / 32, G_TIME_SPAN_MILLISECOND));
  }
  return result;
}

void gcv_event_clear(CUevent *event) {
  if (*event)
    gcv_driver.cuEventDestroy(g_steal_pointer(event));
}
