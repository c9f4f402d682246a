/* Turns schedules into programs of kernels, and runs those. */
#pragma once

#include "common/cuda/codegen/kernel.h"
#include "common/cuda/device/allocation.h"
#include "common/cuda/device/device.h"
#include "common/cuda/stream.h"
#include "common/plan/runner.h"

typedef struct {
  int architecture; /* 90 for sm_90 */
  int target;       /* what its kernels are compiled for: less, if it is newer than NVRTC */
  int n_multiprocessors;
} GcvDeviceInfo;

typedef struct GcvProgram GcvProgram;

typedef struct {
  GcvAllocation memory;
  guint64 serial, size; /* of what has been uploaded */
} GcvDeviceAtlas;

/* The memory that a runner's programs need besides frames. It only grows, so changing a value frees
 * nothing, which could stall every stream. */
typedef struct {
  GcvDeviceInfo device;
  const GcvProgram *resident; /* whose tables and workspaces are in this memory */
  guint unaligned_frames;     /* of the last program, and so most likely of the next */
  GstCudaContext *context;
  GPtrArray *requests; /* for kernels; siblings share it, so only the last to end waits */
  GcvAllocation scratch, tables, frame_data, block_accumulators, state;
  GcvAllocation results; /* pinned: slots of accumulators and then the routines' results */
  int slot, n_slots;     /* the latest launch's, and how many it had to choose from */
  GcvDeviceAtlas atlases[GCV_MAX_OPERATIONS]; /* by the place in a plan */
} GcvExecutor;

void gcv_executor_init(GcvExecutor *executor, GstCudaContext *context, const GcvExecutor *sibling);
/* Gives the schedule a program for frames so aligned, unless it has one, and starts to compile. */
gboolean gcv_executor_prepare(GcvExecutor *executor, GcvSchedule *schedule, guint unaligned_frames,
                              gboolean is_urgent, GError **error);
gboolean gcv_program_is_ready(const GcvProgram *program);
void gcv_executor_free_program(GcvExecutor *executor, GcvProgram *program);
/* For the latest launch. */
void gcv_executor_issue_ticket(const GcvExecutor *executor, const GcvSchedule *schedule,
                               GcvTicket *ticket);
/* Without a stream it does not wait. */
gboolean gcv_ticket_redeem(const GcvTicket *ticket, GcvStream *stream, GcvResults *results,
                           GError **error);

/* These need the context to be current. */

gboolean gcv_executor_launch(GcvExecutor *executor, GcvStream *stream, const GcvSchedule *schedule,
                             GcvBinding *binding, int n_tickets, GError **error);
void gcv_executor_clear(GcvExecutor *executor);

/* Starts the kernels of a stage. */

/* A stage's first kernel, in an array that holds any others after it. */
typedef struct {
  GcvKernel *const *kernels;
  const CUfunction *functions;
  const GcvDeviceInfo *device;
  GstCudaStream *stream;
  const GcvBinding *binding;
  const void *frame_data, *atlas; /* on the device */
  gboolean is_new;                /* its memory holds nothing of an earlier frame */
} GcvStageLaunch;

/* Needs the context to be current. */
CUresult gcv_launch_stage(const GcvStageLaunch *stage);
