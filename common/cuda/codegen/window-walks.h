/* Picks the walk for a stage with windows. */
#pragma once

#include "common/cuda/codegen/kernel.h"

void gcv_kernel_choose_window_walk(GcvKernel *kernel);
