#include "common/cpu/row-makers.h"

#include <string.h>

#include "common/rows/vectorized.h"

struct GcvCpuTranspose {
  int width, height, size;
  const GcvPlane *input;
  guint8 *band;
  gsize band_pitch;
};

static const GcvVector positions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* A square with a vector for a row. Pixels of three bytes pass through it as four, so that it
 * reads and writes a little past the square. */
GCV_INLINE void turn_square(guint8 *to, gsize pitch, const guint8 *from, gssize from_pitch,
                            guint8 size) {
  const guint8 cell = size == 3 ? 4 : size, pair = 2 * cell;
  const int side = GCV_VECTOR_SIZE / cell;
  const GcvVector spread = positions / cell * size + positions % cell;
  const GcvVector squeeze = positions / size * cell + positions % size;
  const GcvVector zip = positions / pair * cell + positions % cell + positions / cell % 2 * 16;
  GcvVector square[GCV_VECTOR_SIZE], zipped[GCV_VECTOR_SIZE];
#pragma GCC unroll 16
  for (int i = 0; i < side; i++) {
    memcpy(&square[i], from + i * from_pitch, sizeof(GcvVector));
    square[i] = gcv_pick(square[i], spread);
  }
#pragma GCC unroll 4
  for (int round = 0; round < __builtin_ctz(side); round++) {
#pragma GCC unroll 16
    for (int i = 0; i < side; i++)
      zipped[i] = gcv_pick_from_two(square[i / 2], square[(i + side) / 2], i % 2 ? zip + 8 : zip);
#pragma GCC unroll 16
    for (int i = 0; i < side; i++)
      square[i] = zipped[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < side; i++) {
    square[i] = gcv_pick(square[i], squeeze);
    memcpy(to + i * pitch, &square[i], sizeof(GcvVector));
  }
}

static void turn_pixels(const GcvCpuTranspose *self, int first, int x, int end_x) {
  const gsize size = self->size;
  for (int y = 0; y < self->height; y++)
    for (int i = x; i < end_x; i++)
      memcpy(self->band + i * self->band_pitch + y * size,
             (guint8 *)gcv_plane_row(self->input, y) + (first + i) * size, size);
}

GCV_INLINE void turn_squares(const GcvCpuTranspose *self, int first, int columns, guint8 size) {
  const int side = GCV_VECTOR_SIZE / (size == 3 ? 4 : size), height = self->height;
  const int readable = MIN(columns, self->width - first - (size == 3 ? 2 : 0));
  const int whole_columns = MAX(readable, 0) / side * side;
  const gsize pitch = self->band_pitch;
  const GcvPlane input = *self->input;
  guint8 *band = self->band;
  if (height < side) {
    turn_pixels(self, first, 0, columns);
    return;
  }
  for (int next = 0; next < height; next += side) {
    /* The last squares overlap those before. */
    const gsize y = MIN(next, height - side);
    const guint8 *row = gcv_plane_row(&input, (int)y);
    for (gsize x = 0; x < (gsize)whole_columns; x += side)
      turn_square(band + x * pitch + y * size, pitch, row + (first + x) * size, input.pitch, size);
  }
  turn_pixels(self, first, whole_columns, columns);
}

GCV_VECTORIZED static void turn_band(const GcvCpuTranspose *self, int first) {
  const int columns = MIN(GCV_TURNED_COLUMNS, self->width - first);
  if (self->size == 1)
    turn_squares(self, first, columns, 1);
  else if (self->size == 2)
    turn_squares(self, first, columns, 2);
  else if (self->size == 3)
    turn_squares(self, first, columns, 3);
  else if (self->size == 4)
    turn_squares(self, first, columns, 4);
  else if (self->size == 8)
    turn_squares(self, first, columns, 8);
  else
    turn_pixels(self, first, 0, columns);
}

const void *gcv_cpu_transpose_row(GcvCpuTranspose *self, int y, gboolean continues) {
  const int index = y % GCV_TURNED_COLUMNS;
  if (index == 0 || !continues)
    turn_band(self, y - index);
  return self->band + index * self->band_pitch;
}

GcvCpuTranspose *gcv_cpu_transpose_new(int width, int height, int size, const GcvPlane *input) {
  GcvCpuTranspose *self = g_new(GcvCpuTranspose, 1);
  *self = (GcvCpuTranspose){width, height, size, input};
  self->band_pitch = gcv_rows_pitch((gsize)height * size + GCV_VECTOR_SIZE);
  self->band = gcv_rows_new(GCV_TURNED_COLUMNS, self->band_pitch);
  if (!self->band)
    g_clear_pointer(&self, gcv_cpu_transpose_free);
  return self;
}

void gcv_cpu_transpose_free(GcvCpuTranspose *transpose) {
  free(transpose->band);
  g_free(transpose);
}
