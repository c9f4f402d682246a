/* A routine's input on the CPU, with its border. */
#pragma once

#include "common/graph/routine.h"

/* Copies `count` samples of an input from x, y, any of which may lie outside the frame. */
void gcv_read_padded(const GcvRoutine *routine, const GcvCpuRun *run, int input, int x, int y,
                     int count, void *to);

/* The bytes that gcv_pad_input() needs. */
gsize gcv_padded_size(const GcvRoutine *routine);
/* A whole input, grown so that the window of the output at x, y starts at x, y. */
GcvPlane gcv_pad_input(const GcvRoutine *routine, const GcvCpuRun *run, int input, void *room);
