/* Bayer mosaics to colours, with the results of OpenCV's bilinear cvtColor(). */
#pragma once

#include "common/graph/build.h"
#include "common/graph/mix.h"

/* Both take u8, u16 or f32, and keep the depth and the units. */
GcvColor gcv_demosaic(const GcvImage *mosaic);
const GcvNode *gcv_demosaic_to_gray(const GcvImage *mosaic);

/* For the routine. */
void gcv_demosaic_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
