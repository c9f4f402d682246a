#include "common/rows/rows.h"

#include <string.h>

#include "common/rows/samples.h"

void gcv_border_pixel(const GcvRoutine *routine, int input, void *to) {
  const GcvDepth depth = routine->inputs[0]->depth;
  for (gssize lane = 0; lane < gcv_cpu_lanes(routine); lane++)
    gcv_depth_store(depth, routine->border_values[input + lane],
                    (guint8 *)to + lane * gcv_depths[depth].size);
}

void gcv_read_padded(const GcvRoutine *routine, const GcvCpuRun *run, int input, int x, int y,
                     int count, void *to) {
  const GcvNode *node = routine->inputs[input];
  const gsize size = gcv_cpu_pixel_size(routine);
  const int source_y = gcv_border_index(routine->extent.border, y, node->height);
  const guint8 *row = source_y < 0 ? NULL : gcv_input_row(run, input, source_y);
  for (int i = 0, n = 0; i < count; i += n) {
    const int source_x = gcv_border_index(routine->extent.border, x + i, node->width);
    guint8 *pixel = (guint8 *)to + i * size;
    const gboolean is_constant = source_x < 0 || !row;
    n = !is_constant && source_x == x + i ? MIN(count - i, node->width - source_x) : 1;
    if (is_constant)
      gcv_border_pixel(routine, input, pixel);
    else
      memcpy(pixel, row + source_x * size, n * size);
  }
}

static int padded_width(const GcvRoutine *routine) {
  return routine->inputs[0]->width + routine->extent.width - 1;
}

static gsize ring_pitch(const GcvRoutine *routine) {
  return gcv_rows_pitch((gsize)padded_width(routine) * gcv_cpu_pixel_size(routine));
}

static int count_planes(const GcvRoutine *routine) {
  return routine->n_inputs / gcv_cpu_lanes(routine);
}

gsize gcv_ring_size(const GcvRoutine *routine) {
  return ring_pitch(routine) * (routine->extent.height + 1) * count_planes(routine);
}

void *gcv_ring_row(const GcvRoutine *routine, const GcvCpuRun *run, int input, int row) {
  const int length = routine->extent.height + 1;
  return (guint8 *)run->thread_workspace + (input * length + row % length) * ring_pitch(routine);
}

int gcv_ring_advance(const GcvRoutine *routine, const GcvCpuRun *run, int y, int count) {
  const GcvExtent *extent = &routine->extent;
  const int first = y == run->top && !run->continues ? y : y + extent->height - 1;
  for (int row = first; row < y + count + extent->height - 1; row++)
    for (int input = 0; input < count_planes(routine); input++)
      gcv_read_padded(routine, run, input, -extent->anchor_x, row - extent->anchor_y,
                      padded_width(routine), gcv_ring_row(routine, run, input, row));
  return first;
}
