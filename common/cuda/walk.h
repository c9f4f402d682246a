/* Picks the walk in kernels/cuda that suits a stage, with its constants and its launch. */
#pragma once

#include "common/cuda/kernel.h"

/* The most blocks that a measuring kernel has on each multiprocessor. */
#define GCV_MEASURING_BLOCKS 2

void gcv_kernel_choose_walk(GcvKernel *kernel, int n_multiprocessors);
