/* Turns the columns of its input into rows. */
#pragma once

#include "common/rows/rows.h"

typedef struct GcvCpuTranspose GcvCpuTranspose;

/* For an input of width by height pixels of `size` bytes. Returns NULL if memory has run out. */
GcvCpuTranspose *gcv_cpu_transpose_new(int width, int height, int size, GcvRowSource source);
void gcv_cpu_transpose_free(GcvCpuTranspose *transpose);
/* Call for each row of a frame, from the top. The row lasts until the next call. */
const void *gcv_cpu_transpose_row(GcvCpuTranspose *transpose, int y);
