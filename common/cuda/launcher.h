/* Starts the kernels of a stage. */
#pragma once

#include "common/binding.h"
#include "common/cuda/device.h"
#include "common/cuda/kernel.h"

/* A stage's first kernel, in an array that holds any others after it. */
typedef struct {
  GcvKernel *const *kernels;
  const CUfunction *functions;
  const GcvDeviceInfo *device;
  GstCudaStream *stream;
  const GcvBinding *binding;
} GcvStageLaunch;

/* Needs the context to be current. */
CUresult gcv_launch_stage(const GcvStageLaunch *stage);
