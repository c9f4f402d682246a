/* Starts the kernels of a stage. */
#pragma once

#include "common/cuda/codegen/kernel.h"
#include "common/cuda/device/device.h"
#include "common/plan/binding.h"

typedef struct {
  int architecture; /* 90 for sm_90 */
  int target;       /* what its kernels are compiled for: less, if it is newer than NVRTC */
  int n_multiprocessors;
} GcvDeviceInfo;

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
