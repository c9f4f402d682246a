/* Marks the peaks row by row and floods from the strong ones: within bands, then across them. */
#include <string.h>

#include "common/ops/detect/detect.h"
#include "common/rows/rows.h"
#include "common/rows/threads.h"
#include "common/rows/vectorized.h"

/* On either side of a row of numbers. */
#define MARGIN (GCV_MAX_CANNY_WINDOW / 2)
#define BAND_HEIGHT 32

enum { WEAK = 1, STRONG = 2, EDGE = 255 };
/* Rows of numbers in a thread's workspace. Gradients take three each, and go round in a ring of
 * three. */
enum { SMOOTHED, DERIVED, GRADIENTS, N_ROWS = GRADIENTS + 9 };

typedef struct {
  gcv_s32 *dx, *dy, *magnitudes;
} Gradients;

typedef struct {
  const GcvCanny *canny;
  int width, height, sample_size;
  gcv_s32 *rows;
  gcv_s32 *stack;
  guint8 *marks; /* with a border of one pixel, which stays 0 */
} Detector;

void gcv_canny_size_cpu_workspaces(GcvRoutine *routine) {
  const gsize width = routine->inputs[0]->width, height = routine->inputs[0]->height;
  routine->cpu_workspace_size = width * height * sizeof(gcv_s32) + (width + 2) * (height + 2);
  routine->cpu_thread_workspace_size = (width + MARGIN + MARGIN) * N_ROWS * sizeof(gcv_s32);
}

static Detector detector_of(const GcvRoutine *routine, const GcvCpuRun *run) {
  gcv_s32 *stack = run->memory.workspace;
  return (Detector){routine->parameters,
                    routine->width,
                    routine->height,
                    gcv_depths[routine->inputs[0]->depth].size,
                    run->thread_workspace,
                    stack,
                    (guint8 *)(stack + (gsize)routine->width * routine->height)};
}

static gcv_s32 *row_at(const Detector *self, int index) {
  return self->rows + index * (self->width + 2 * MARGIN) + MARGIN;
}

static Gradients gradients_at(const Detector *self, int y) {
  const int first = GRADIENTS + (y + 3) % 3 * 3;
  return (Gradients){row_at(self, first), row_at(self, first + 1), row_at(self, first + 2)};
}

static guint8 *marks_at(const Detector *self, int y) {
  return self->marks + (y + 1) * (self->width + 2) + 1;
}

GCV_INLINE void sum_columns(const Detector *self, const GcvPlane *plane, int y, int ksize, int size,
                            int order, gcv_s32 *restrict sums) {
  const int width = self->width;
  const guint8 *rows[GCV_MAX_CANNY_WINDOW];
  for (int k = 0; k < ksize; k++)
    rows[k] = gcv_plane_row(plane, CLAMP(y + k - ksize / 2, 0, self->height - 1));
  for (int x = 0; size == 2 && x < width; x++) {
    gcv_s32 sum = 0;
    for (int k = 0; k < ksize; k++)
      sum += ((const gcv_u16 *)rows[k])[x] * gcv_canny_tap(ksize, order, k);
    sums[x] = sum;
  }
  for (int x = 0; size == 1 && x < width; x++) {
    gint16 sum = 0;
    for (int k = 0; k < ksize; k++)
      sum = (gint16)(sum + rows[k][x] * gcv_canny_tap(ksize, order, k));
    sums[x] = sum;
  }
  for (int k = 1; k <= ksize / 2; k++) {
    sums[-k] = sums[0];
    sums[width - 1 + k] = sums[width - 1];
  }
}

/* Keeps what is steeper than the gradients there already. */
GCV_INLINE void sum_rows(const Detector *self, int ksize, int size, gcv_s32 *restrict dx,
                         gcv_s32 *restrict dy, gcv_s32 *restrict magnitudes) {
  const gcv_s32 *smoothed = row_at(self, SMOOTHED), *derived = row_at(self, DERIVED);
  const bool is_l2 = self->canny->is_l2;
  for (int x = 0; x < self->width; x++) {
    gcv_s32 across = 0, down = 0;
    for (int k = 0; k < ksize; k++) {
      across += smoothed[x + k - ksize / 2] * gcv_canny_tap(ksize, 1, k);
      down += derived[x + k - ksize / 2] * gcv_canny_tap(ksize, 0, k);
    }
    const GcvGradient gradient =
        gcv_gradient(across, down, gcv_canny_dropped_bits(ksize, size), is_l2);
    const bool is_steeper = gradient.magnitude > magnitudes[x];
    dx[x] = is_steeper ? gradient.dx : dx[x];
    dy[x] = is_steeper ? gradient.dy : dy[x];
    magnitudes[x] = GCV_MAX(magnitudes[x], gradient.magnitude);
  }
}

GCV_INLINE void add_samples(const Detector *self, const GcvPlane *plane, int y, int ksize,
                            int size) {
  sum_columns(self, plane, y, ksize, size, 0, row_at(self, SMOOTHED));
  sum_columns(self, plane, y, ksize, size, 1, row_at(self, DERIVED));
  const Gradients row = gradients_at(self, y);
  sum_rows(self, ksize, size, row.dx, row.dy, row.magnitudes);
}

GCV_INLINE void add_channel_with(const Detector *self, const GcvPlane *plane, int y, int ksize) {
  if (self->sample_size == 1)
    add_samples(self, plane, y, ksize, 1);
  else
    add_samples(self, plane, y, ksize, 2);
}

GCV_VECTORIZED static void add_channel(const Detector *self, const GcvPlane *plane, int y) {
  if (self->canny->ksize == 3)
    add_channel_with(self, plane, y, 3);
  else if (self->canny->ksize == 5)
    add_channel_with(self, plane, y, 5);
  else
    add_channel_with(self, plane, y, 7);
}

GCV_VECTORIZED static void mark_peaks(const Detector *self, int y, guint8 *restrict marks) {
  const Gradients row = gradients_at(self, y);
  const gcv_s32 *above = gradients_at(self, y - 1).magnitudes;
  const gcv_s32 *below = gradients_at(self, y + 1).magnitudes;
  const int width = self->width, low = self->canny->low, high = self->canny->high;
  for (int x = 0; x < width; x++)
    marks[x] = gcv_is_peak(row.dx[x], row.dy[x], above + x, row.magnitudes + x, below + x, low) *
               (row.magnitudes[x] > high ? STRONG : WEAK);
}

/* Within some rows, and with their part of the stack. */
static void flood(const Detector *self, guint8 *seed, int top, int bottom) {
  const int pitch = self->width + 2;
  const int steps[] = {-pitch - 1, -pitch, -pitch + 1, -1, 1, pitch - 1, pitch, pitch + 1};
  const gssize first = marks_at(self, top) - seed, end = marks_at(self, bottom) - 1 - seed;
  gcv_s32 *base = self->stack + (gsize)top * self->width, *next = base;
  *seed = EDGE;
  *next++ = 0;
  while (next > base) {
    const int from = *--next;
    for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
      const int to = from + steps[i];
      if (to >= first && to < end && seed[to] == WEAK) {
        seed[to] = EDGE;
        *next++ = to;
      }
    }
  }
}

static void mark_band(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                      gpointer unused) {
  const Detector self = detector_of(routine, run);
  for (int y = top - 1; y <= bottom; y++) {
    memset(gradients_at(&self, y).magnitudes, 0, self.width * sizeof(gcv_s32));
    for (int c = 0; y >= 0 && y < self.height && c < routine->n_inputs; c++)
      add_channel(&self, &run->in[c], y);
    if (y > top)
      mark_peaks(&self, y - 1, marks_at(&self, y - 1));
  }
  const guint8 *end = marks_at(&self, bottom) - 1;
  for (guint8 *seed = marks_at(&self, top); (seed = memchr(seed, STRONG, end - seed));)
    flood(&self, seed, top, bottom);
}

/* From the weak pixels of a row that touch an edge in the row above or below. */
static void flood_across(const Detector *self, int y, int other_y) {
  guint8 *row = marks_at(self, y);
  for (guint8 *seed = row; (seed = memchr(seed, WEAK, row + self->width - seed)); seed++) {
    const guint8 *facing = marks_at(self, other_y) + (seed - row);
    if (facing[-1] == EDGE || facing[0] == EDGE || facing[1] == EDGE)
      flood(self, seed, 0, self->height);
  }
}

void gcv_canny_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const Detector self = detector_of(routine, run);
  gcv_split_rows(routine, run, self.height, BAND_HEIGHT, mark_band, NULL);
  for (int y = BAND_HEIGHT; y < self.height; y += BAND_HEIGHT) {
    flood_across(&self, y, y - 1);
    flood_across(&self, y - 1, y);
  }
}

GCV_VECTORIZED static void keep_edges(const guint8 *marks, int width, guint8 *restrict edges) {
  for (int x = 0; x < width; x++)
    edges[x] = marks[x] == EDGE ? EDGE : 0;
}

void gcv_canny_draw_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  const Detector self = detector_of(routine, run);
  for (int y = top; y < bottom; y++)
    keep_edges(marks_at(&self, y), self.width, gcv_output_row(run, 0, y));
}
