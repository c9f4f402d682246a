/* A schedule's kernels, and the memory that they need besides frames. That memory only grows, so
 * changing a value frees nothing, which could stall every stream. */
#pragma once

#include "common/cuda/codegen/kernel.h"
#include "common/cuda/device/allocation.h"
#include "common/cuda/device/device.h"
#include "common/cuda/stream.h"
#include "common/plan/binding.h"

typedef struct {
  int architecture; /* 90 for sm_90 */
  int target;       /* what its kernels are compiled for: less, if it is newer than NVRTC */
  int n_multiprocessors;
} GcvDeviceInfo;

typedef struct {
  GcvDeviceInfo device;
  GPtrArray *kernels; /* GcvKernel; empty until it is loaded */
  CUfunction *functions;
  guint unaligned_frames;
  GcvAllocation scratch, tables, block_accumulators, state;
  GcvAllocation accumulators, routine_results; /* pinned */
} GcvProgram;

/* All but the first two need the context to be current. */

void gcv_program_init(GcvProgram *program, GstCudaContext *context);
void gcv_program_unload(GcvProgram *program);
void gcv_program_clear(GcvProgram *program);
gboolean gcv_program_load(GcvProgram *program, GcvStream *stream, const GcvSchedule *schedule,
                          guint unaligned_frames, GError **error);
gboolean gcv_program_launch(GcvProgram *program, GcvStream *stream, GcvBinding *binding,
                            GError **error);
/* Waits for the results of the latest launch. */
gboolean gcv_program_collect(GcvProgram *program, GcvStream *stream, GcvResults *results,
                             GError **error);

/* Starts the kernels of a stage. */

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
