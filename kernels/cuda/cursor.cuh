/* Strides through the cells of a grid in row order, without dividing at each step. */
#pragma once

#include "portable.h"

typedef struct {
  int column, row;
  int columns, column_step, row_step;
} GcvRunCursor;

GCV_INLINE GcvRunCursor gcv_cursor_start(gcv_u32 first, gcv_u32 step, gcv_u32 columns) {
  const GcvRunCursor cursor = {(int)(first % columns), (int)(first / columns), (int)columns,
                               (int)(step % columns), (int)(step / columns)};
  return cursor;
}

GCV_INLINE void gcv_cursor_advance(GcvRunCursor *cursor) {
  cursor->column += cursor->column_step;
  cursor->row += cursor->row_step;
  if (cursor->column >= cursor->columns) {
    cursor->column -= cursor->columns;
    cursor->row++;
  }
}
