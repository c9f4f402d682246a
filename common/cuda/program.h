/* A schedule's kernels, and the memory that they need besides frames. That memory only grows, so
 * changing a value frees nothing, which could stall every stream. */
#pragma once

#include "common/cuda/codegen/kernel.h"
#include "common/cuda/device/block.h"
#include "common/cuda/device/device.h"
#include "common/cuda/launcher.h"
#include "common/cuda/queue.h"
#include "common/plan/binding.h"

typedef struct {
  GcvDeviceInfo device;
  GPtrArray *kernels; /* GcvKernel; empty until it is loaded */
  CUfunction *functions;
  guint unaligned_frames;
  GcvBlock scratch, tables, block_tallies, state;
  GcvBlock tallies, results; /* pinned */
} GcvProgram;

/* All but the first two need the context to be current. */

void gcv_program_init(GcvProgram *program, GstCudaContext *context);
void gcv_program_unload(GcvProgram *program);
void gcv_program_clear(GcvProgram *program);
gboolean gcv_program_load(GcvProgram *program, GcvQueue *queue, const GcvSchedule *schedule,
                          guint unaligned_frames, GError **error);
gboolean gcv_program_launch(GcvProgram *program, GcvQueue *queue, GcvBinding *binding,
                            GError **error);
/* Waits for the findings of the latest launch. */
gboolean gcv_program_collect(GcvProgram *program, GcvQueue *queue, GcvFindings *findings,
                             GError **error);
