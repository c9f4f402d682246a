#include "common/ops/geometry/pixels.h"

int gcv_group_channels(const GcvFormat *format, GcvChannelGroup groups[2]) {
  groups[0] = groups[1] = (GcvChannelGroup){0};
  for (int c = 0; c < format->type->channels; c++) {
    GcvChannelGroup *group = &groups[format->channels[c].x_shift > 0];
    int at = group->n_channels++;
    for (; at > 0 && format->channels[group->channels[at - 1]].offset > format->channels[c].offset;
         at--)
      group->channels[at] = group->channels[at - 1];
    group->channels[at] = c;
  }
  return groups[1].n_channels ? 2 : 1;
}

static int pixel_size_of(const GcvRoutine *routine) {
  return gcv_pixel_size(routine->depth, routine->n_inputs);
}

static int longest_run(const GcvRoutine *routine) {
  return MAX(16 / pixel_size_of(routine), 4);
}

int gcv_box_bytes(const GcvRoutine *routine, int columns, int rows) {
  /* Both ends grow to whole runs, and rows have gaps that spread them over the banks. */
  const gint64 row = (gint64)(columns + 2 * longest_run(routine)) * pixel_size_of(routine);
  return (int)MIN((row + row / 32 + 8) * rows, G_MAXINT);
}

void gcv_describe_pixels(const GcvRoutine *routine, const char *file, GcvBlockShape shape,
                         GcvRoutineKernel *kernel) {
  kernel->file = file;
  kernel->block[0] = shape.lanes;
  kernel->block[1] = shape.rows;
  kernel->min_blocks = shape.min_blocks;
  kernel->run = GCV_GEOMETRY_RUN;
  kernel->tile_run = MIN(kernel->tile_run, longest_run(routine));
  kernel->reads_pixels = TRUE;
  const char *work = gcv_depths[gcv_weighing_depth(routine->depth)].name;
  gcv_define(kernel->definitions, "BOX_LOADS %d", shape.box_loads);
  gcv_define(kernel->definitions, "PIXEL_SIZE %d", pixel_size_of(routine));
  gcv_define(kernel->definitions, "REAL %s", work);
  gcv_define(kernel->definitions, "FROM_REAL gcv_%s_from_%s", gcv_depths[routine->depth].name,
             work);
}
