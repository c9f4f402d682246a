/* Rows of bytes, in the memory of whichever processor runs the kernel. */
#pragma once

#include "portable.h"

typedef struct {
  gcv_u8 *data;
  int pitch;
  int row_bytes;
} GcvPlane;

GCV_INLINE void *gcv_plane_row(const GcvPlane *plane, int y) {
  return plane->data + (gcv_s64)y * plane->pitch;
}
