/* What the back end needs to know of a device. */
#pragma once

#include "common/cuda/driver.h"

typedef struct {
  int architecture; /* 90 for sm_90 */
  int n_multiprocessors;
} GcvDeviceInfo;

GcvDeviceInfo gcv_device_describe(GstCudaContext *context);
/* Whether it is one of the primary contexts, which stay for the life of the process. */
gboolean gcv_device_is_permanent(GstCudaContext *context);
