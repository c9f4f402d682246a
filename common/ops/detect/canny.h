/* Canny's edge detector, as a routine. */
#pragma once

#include "common/graph/routine.h"
#include "kernels/ops/detect/canny.h"

/* u8 that is 255 on the edges of some u8 channels. The thresholds come in either order. */
const GcvNode *gcv_node_canny(const GcvNode *const *channels, int n_channels, int ksize,
                              gboolean is_l2, double threshold1, double threshold2);

/* For the routine's own parts. */

gsize gcv_canny_cpu_workspace_size(int width, int height);
void gcv_canny_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
