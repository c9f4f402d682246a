/* The latest row of a bundle, which pulls the rows that it needs from its inputs. */
#pragma once

#include "common/cpu/bundle.h"
#include "common/plan/binding.h"

typedef struct GcvRowCursor GcvRowCursor;

/* A bundle that is read in any order, and so must be in memory before the stage begins. */
typedef struct {
  GcvPlane plane; /* in this frame: its room, or where it lies anyway */
  GcvPlane room;
  int height;
  gboolean may_stay;
} GcvWhole;

/* What the threads of a stage share. */
typedef struct {
  const GcvSchedule *schedule;
  int stage;
  GPtrArray *wholes;
  gboolean is_out_of_memory;
  const GcvBinding *binding;
  guint64 frame; /* from 1 */
} GcvRowContext;

/* Its data is for free(). */
GcvPlane gcv_row_context_new_plane(GcvRowContext *context, int row_bytes, int height);

/* All those of one thread. Every thread asks for the same ones in the same order. */
typedef struct {
  GcvRowContext *context;
  GPtrArray *all, *of_wholes;
  const GcvCpuRun *routine_run;
  guint64 frame;
} GcvRowCursors;

void gcv_cursors_init(GcvRowCursors *cursors, GcvRowContext *context);
void gcv_cursors_clear(GcvRowCursors *cursors);
/* Call once for each reader. Those with the same pace read the same row at the same time. */
GcvRowCursor *gcv_cursors_get(GcvRowCursors *cursors, GcvBundle bundle, gconstpointer pace);
/* Adds to the context's wholes. One that may not stay where it lies is always copied. */
const GcvPlane *gcv_cursors_get_whole(GcvRowCursors *cursors, GcvBundle bundle, gboolean may_stay);
/* Moves on to the context's frame, unless it has. */
void gcv_cursors_bind(GcvRowCursors *cursors);

/* Rows may come in any order, but windows are quick only from the top down. NULL reads as NULL. */
const void *gcv_cursor_read(GcvRowCursor *cursor, int y);
void gcv_cursor_write(GcvRowCursor *cursor, int y, void *out);
/* Where its rows lie in this frame; with no data if they have to be made. */
GcvPlane gcv_cursor_plane(const GcvRowCursor *cursor);
/* Which plane of the routine's output its rows are, unchanged; or -1. */
int gcv_cursor_routine_plane(const GcvRowCursor *cursor);
