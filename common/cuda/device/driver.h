/* The CUDA driver, loaded at run time so that the plugin also loads without it. */
#pragma once

#include <gst/cuda/gstcuda.h>

/* cuda.h turns these names into the versioned ones. */
#define GCV_DRIVER_FUNCTIONS(X)                                                                    \
  X(cuInit)                                                                                        \
  X(cuDriverGetVersion)                                                                            \
  X(cuGetErrorName)                                                                                \
  X(cuGetErrorString)                                                                              \
  X(cuDeviceGetCount)                                                                              \
  X(cuDeviceGetName)                                                                               \
  X(cuDeviceGetAttribute)                                                                          \
  X(cuDevicePrimaryCtxRetain)                                                                      \
  X(cuMemAlloc)                                                                                    \
  X(cuMemFree)                                                                                     \
  X(cuMemHostAlloc)                                                                                \
  X(cuMemFreeHost)                                                                                 \
  X(cuMemsetD8Async)                                                                               \
  X(cuMemcpyAsync)                                                                                 \
  X(cuMemcpyHtoDAsync)                                                                             \
  X(cuMemcpyDtoDAsync)                                                                             \
  X(cuMemcpy2DAsync)                                                                               \
  X(cuEventCreate)                                                                                 \
  X(cuEventDestroy)                                                                                \
  X(cuEventRecord)                                                                                 \
  X(cuEventQuery)                                                                                  \
  X(cuStreamWaitEvent)                                                                             \
  X(cuLibraryLoadData)                                                                             \
  X(cuLibraryGetKernel)                                                                            \
  X(cuKernelGetFunction)                                                                           \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                   \
  X(cuLaunchKernelEx)

typedef struct {
#define GCV_DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
  GCV_DRIVER_FUNCTIONS(GCV_DECLARE)
#undef GCV_DECLARE
  int version, n_devices;
} GcvDriver;

extern GcvDriver gcv_driver;

/* Call before anything else here. */
gboolean gcv_driver_load(GError **error);
/* Turns a failure into an error, unless there is one already. `doing` follows "while". */
gboolean gcv_driver_fail(CUresult result, const char *doing, GError **error);

static inline gboolean gcv_driver_check(CUresult result, const char *doing, GError **error) {
  return result == CUDA_SUCCESS || gcv_driver_fail(result, doing, error);
}

/* For g_auto(GcvCurrent): keeps a context current until the end of the scope. */
typedef gboolean GcvCurrent;

static inline void gcv_current_end(const GcvCurrent *pushed) {
  if (*pushed)
    gst_cuda_context_pop(NULL);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcvCurrent, gcv_current_end)
#define GCV_MAKE_CURRENT(context)                                                                  \
  G_GNUC_UNUSED g_auto(GcvCurrent) current = gst_cuda_context_push(context)

/* These need a current context. */

/* For a call that hides its result. It has run out of memory, unless all calls now fail. */
gboolean gcv_driver_fail_to_allocate(const char *doing, GError **error);
/* Records an event, which it creates if it is NULL. */
CUresult gcv_event_record(CUevent *event, CUstream stream);
/* Spins at first, since waking up costs more than most kernels, and then sleeps. */
CUresult gcv_event_wait(CUevent event);
void gcv_event_clear(CUevent *event);

#define GCV_SPIN_MICROSECONDS 250

static inline guint8 *gcv_device_pointer(CUdeviceptr pointer) {
  return (guint8 *)pointer; /* NOLINT(performance-no-int-to-ptr) */
}
