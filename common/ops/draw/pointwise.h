/* What painting and overlaying share: a routine for each size of channel, that changes some samples
 * and copies the others. */
#pragma once

#include "common/ops/geometry/pixels.h"
#include "common/rows/rows.h"

/* A GcvRoutineKind for planes, and one for channels that lie side by side. */
#define GCV_POINTWISE_KINDS(header, type, describe, launch, make)                                  \
  {                                                                                                \
    {header, type, NULL, describe, launch, {make, FALSE, TRUE}, TRUE},                             \
        {header, type, NULL, describe, launch, {make, TRUE, TRUE}, TRUE},                          \
  }

/* Completes a routine with the group's channels, adds it, and sets those of the output. */
void gcv_add_pointwise(GcvBuild *build, const GcvChannelGroup *group, const GcvRoutineKind kinds[2],
                       GcvRoutine routine);
void gcv_pointwise_describe(const char *file, int x_shift, int y_shift, GcvRoutineKernel *kernel);
void gcv_pointwise_launch(const GcvRoutine *routine, GcvLauncher *launcher, const void *parameters);

/* Starts a band as the inputs are, unless it is the inputs. */
void gcv_pointwise_copy(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);

/* Which of the group a CPU's input is. The back end reorders border values along with inputs. */
static inline int gcv_pointwise_member(const GcvRoutine *routine, int input) {
  return (int)routine->border_values[input];
}

/* An output's first sample in a row. The next is gcv_cpu_lanes() samples on. */
static inline void *gcv_pointwise_row(const GcvRoutine *routine, const GcvCpuRun *run, int output,
                                      int y) {
  const int lanes = gcv_cpu_lanes(routine);
  return (guint8 *)gcv_output_row(run, output / lanes, y) +
         output % lanes * gcv_depths[routine->depth].size;
}
