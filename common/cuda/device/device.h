/* What the back end needs to know of a device. */
#pragma once

#include "common/cuda/device/driver.h"

int gcv_device_number(GstCudaContext *context);
/* 90 for sm_90. */
int gcv_device_architecture(int device);
int gcv_device_count_multiprocessors(int device);
/* The context that PyTorch and CuPy use. It stays for the life of the process, as it does for them:
 * making it takes hundreds of milliseconds. */
GstCudaContext *gcv_device_ref_primary(int device, GError **error);
/* Whether it is one of the primary contexts, which stay for the life of the process. */
gboolean gcv_device_is_permanent(GstCudaContext *context);
