/* What a routine has besides its inputs and outputs, in the memory of whichever processor runs it.
 */
#pragma once

#include "plane.h"

typedef struct {
  int input_width, input_height;
  const void *table;
  const void *frame_data; /* of a routine that takes it, unless the frame has none */
  void *workspace;        /* zeroed before the first frame, and then as the last frame left it */
  void *state;            /* outlives changes of settings; holds anything while age is 0 */
  void *result;           /* on the host */
  gcv_s64 age;            /* how many frames the state has seen */
} GcvRoutineMemory;

/* A whole channel of any size, which a routine reads wherever it likes. */
typedef struct {
  GcvPlane plane;
  int offset, step; /* in bytes: of a row's first sample, and to the next */
  int width, height;
} GcvLookup;

GCV_INLINE const void *gcv_lookup_sample(const GcvLookup *lookup, int x, int y) {
  return (const gcv_u8 *)gcv_plane_row(&lookup->plane, y) + lookup->offset + x * lookup->step;
}
