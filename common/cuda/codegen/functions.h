/* Writes the functions that join a stage's loads, steps and stores, which prelude.cuh lists. */
#pragma once

#include "common/cuda/codegen/kernel.h"

/* Adds the arguments and definitions that the functions need to the kernel. */
char *gcv_kernel_write_functions(GcvKernel *kernel);
