/* A window's taps, laid out as each walk reads them. */
#pragma once

#include "common/cuda/codegen/kernel.h"

void gcv_kernel_add_borders(GcvKernel *kernel);
void gcv_kernel_add_roundings(GcvKernel *kernel);
/* For the slide walk: in the arguments. */
void gcv_kernel_add_small_taps(GcvKernel *kernel);
/* For the area, doubling and matrix walks: in the launch's table. */
void gcv_kernel_add_area_taps(GcvKernel *kernel);
void gcv_kernel_add_commands(GcvKernel *kernel);
void gcv_kernel_add_bands(GcvKernel *kernel);
void gcv_kernel_add_digit_bands(GcvKernel *kernel);
