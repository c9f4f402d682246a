/* The latest row of a bundle, which pulls the rows that it needs from its inputs. */
#pragma once

#include "common/cpu/bundle.h"
#include "common/plan/binding.h"

typedef struct GcvRowCursor GcvRowCursor;

/* All those of one stage. */
typedef struct {
  const GcvSchedule *schedule;
  int stage;
  GPtrArray *all;
  const GcvPlane *routine_outputs;
  gboolean is_out_of_memory;
} GcvRowCursors;

void gcv_cursors_init(GcvRowCursors *cursors, const GcvSchedule *schedule, int stage);
void gcv_cursors_clear(GcvRowCursors *cursors);
/* Call once for each reader. */
GcvRowCursor *gcv_cursors_get(GcvRowCursors *cursors, GcvBundle bundle);
/* Starts a frame. */
void gcv_cursors_bind(GcvRowCursors *cursors, const GcvBinding *binding);

/* Each reader takes each row once, from the top, in either way. NULL reads as NULL. */
const void *gcv_cursor_read(GcvRowCursor *cursor, int y);
void gcv_cursor_write(GcvRowCursor *cursor, int y, void *out);
