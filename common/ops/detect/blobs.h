/* Connected components and their statistics, as a routine. */
#pragma once

#include "common/graph/routine.h"
#include "kernels/ops/detect/blob.h"

/* Of the pixels of a u8 node that are not 0. Its result is GcvBlobCounts. */
const GcvRoutine *gcv_routine_blobs(const GcvNode *foreground, gboolean joins_diagonals,
                                    int min_area, int max_blobs);

static inline const GcvBlob *gcv_listed_blobs(const GcvBlobCounts *counts) {
  return (const GcvBlob *)(counts + 1);
}

/* For the routine's own parts. */

gsize gcv_blobs_cpu_workspace_size(int width, int max_blobs);
void gcv_blobs_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
