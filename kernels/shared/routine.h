/* What a routine has besides its inputs and outputs, in the memory of whichever processor runs it.
 */
#pragma once

#include "plane.h"

typedef struct {
  int input_width, input_height;
  const void *table;
  const void *frame_data; /* of a routine that takes it, unless the frame has none */
  const void *atlas;      /* likewise */
  void *workspace;        /* zeroed before the first frame, and then as the last frame left it */
  void *state;            /* outlives changes of settings; holds anything while age is 0 */
  void *result;           /* on the host */
  gcv_s64 age;            /* how many frames the state has seen */
} GcvRoutineMemory;

/* Bitmaps that last for many frames. Bytes are only ever added, so a GPU uploads each once. */
typedef struct {
  const gcv_u8 *bytes; /* on the host */
  gcv_u64 serial;      /* differs between atlases */
  gcv_u64 size, capacity;
} GcvAtlasView;

/* Which of a frame's items go in one buffer, one after the other. */
typedef struct {
  int count, first, total;
  int padding; /* so that doubles may follow */
} GcvBatch;

/* A whole channel of any size, which a routine reads wherever it likes. */
typedef struct {
  GcvPlane plane;
  int offset, step; /* in bytes: of a row's first sample, and to the next */
  int width, height;
} GcvLookup;

GCV_INLINE const void *gcv_lookup_sample(const GcvLookup *lookup, int x, int y) {
  return (const gcv_u8 *)gcv_plane_row(&lookup->plane, y) + lookup->offset + x * lookup->step;
}
