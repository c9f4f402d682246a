/* Picks the walk in kernels/cuda that suits a stage, with its constants and its launch. */
#pragma once

#include "common/cuda/codegen/kernel.h"

void gcv_kernel_choose_walk(GcvKernel *kernel, int n_multiprocessors);
/* The same for one of a routine's kernels. */
void gcv_kernel_describe_routine(GcvKernel *kernel, int number);
