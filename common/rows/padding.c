#include "common/rows/rows.h"

#include <string.h>

void gcv_read_padded(const GcvRoutine *routine, const GcvCpuRun *run, int input, int x, int y,
                     int count, void *to) {
  const GcvNode *node = routine->inputs[input];
  const gsize size = gcv_depths[node->depth].size;
  const int source_y = gcv_border_index(routine->extent.border, y, node->height);
  const guint8 *row = gcv_plane_row(&run->in[input], MAX(source_y, 0));
  for (int i = 0, n = 0; i < count; i += n) {
    const int source_x = gcv_border_index(routine->extent.border, x + i, node->width);
    guint8 *sample = (guint8 *)to + i * size;
    const gboolean is_constant = source_x < 0 || source_y < 0;
    n = !is_constant && source_x == x + i ? MIN(count - i, node->width - source_x) : 1;
    if (is_constant)
      gcv_depth_store(node->depth, routine->border_values[input], sample);
    else
      memcpy(sample, row + source_x * size, n * size);
  }
}

static int padded_row_bytes(const GcvRoutine *routine) {
  const GcvNode *node = routine->inputs[0];
  return (node->width + routine->extent.width - 1) * gcv_depths[node->depth].size;
}

static int padded_height(const GcvRoutine *routine) {
  return routine->inputs[0]->height + routine->extent.height - 1;
}

gsize gcv_padded_size(const GcvRoutine *routine) {
  return gcv_rows_pitch(padded_row_bytes(routine)) * padded_height(routine);
}

GcvPlane gcv_pad_input(const GcvRoutine *routine, const GcvCpuRun *run, int input, void *room) {
  const GcvExtent *extent = &routine->extent;
  const int row_bytes = padded_row_bytes(routine);
  const GcvPlane padded = {room, (int)gcv_rows_pitch(row_bytes), row_bytes};
  for (int y = 0; y < padded_height(routine); y++)
    gcv_read_padded(routine, run, input, -extent->anchor_x, y - extent->anchor_y,
                    routine->inputs[0]->width + extent->width - 1, gcv_plane_row(&padded, y));
  return padded;
}
