/* Motion-adaptive deinterlacing. Its frame data is a GcvDeinterlace, whose level does not count;
 * with none, the frame is copied. */
#pragma once

#include "common/graph/build.h"
#include "kernels/ops/filter/deinterlace.h"

/* `other` is the frame beside it, in the same format. */
void gcv_deinterlace(const GcvImage *in, const GcvImage *other, GcvImage *out);

/* For the routine. */
GcvDeinterlace gcv_deinterlace_parameters(const GcvRoutine *routine, GBytes *frame_data);
void gcv_deinterlace_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);
