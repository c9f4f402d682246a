/* What the back end needs to know of a device. */
#pragma once

#include "common/cuda/driver.h"

typedef struct {
  int architecture; /* 90 for sm_90 */
  int target;       /* what its kernels are compiled for, which may be older */
  int n_multiprocessors;
} GcvDeviceInfo;

GcvDeviceInfo gcv_device_describe(GstCudaContext *context);
/* The context that PyTorch and CuPy use. It stays for the life of the process, as it does for them:
 * making it takes hundreds of milliseconds. */
GstCudaContext *gcv_device_ref_primary(int device, GError **error);
/* Whether it is one of the primary contexts, which stay for the life of the process. */
gboolean gcv_device_is_permanent(GstCudaContext *context);
