/* Adds a row to a tally. */
#pragma once

#include "common/image/depth.h"
#include "kernels/shared/tally.h"

/* subtracted and where may be NULL. position is that of the row's first sample. */
void gcv_cpu_measure(GcvTally *tally, int wants, GcvDepth depth, const void *samples,
                     const void *subtracted, const guint8 *where, int n, int position);
