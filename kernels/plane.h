/* Rows of bytes, in the memory of whichever processor runs the kernel. */
#pragma once

#include "portable.h"

typedef struct {
  gcv_u8 *data;
  int pitch;
  int row_bytes;
} GcvPlane;
