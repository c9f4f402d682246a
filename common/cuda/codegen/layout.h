/* How a kernel shares a frame out among its threads, and takes a window's input. */
#pragma once

#include "common/cuda/codegen/kernel.h"

int gcv_kernel_widest_output(const GcvKernel *kernel, const GcvStage *stage);
int gcv_kernel_widest_input(const GcvKernel *kernel);
/* 16 bytes, the widest access. Four pixels is the least that keeps subsampled runs whole. */
int gcv_run_for(int pixel_bytes);
void gcv_kernel_set_blocks(GcvKernel *kernel, const char *file, int run, int block_x, int block_y);
void gcv_kernel_set_grid(GcvKernel *kernel, int columns, int rows);
/* A run of 0 takes the one that suits the input. */
void gcv_kernel_define_tiles(GcvKernel *kernel, GcvDepth depth, int run);
/* An 8-bit result lies in some byte of its word. */
void gcv_kernel_define_results(GcvKernel *kernel, const char *byte);
int gcv_stage_reach_across(const GcvStage *stage);
/* For strip.cuh, once the tiles are defined. */
void gcv_kernel_lay_out_strips(GcvKernel *kernel, const char *file, int run);
