#include <string.h>

#include "common/ops/geometry/resize-private.h"
#include "common/rows/rows.h"
#include "common/rows/samples.h"
#include "common/rows/vectorized.h"

/* Rows that have been filtered across are kept for the next output row. */
#define MAX_KEPT 64

/* What is worked out at the first frame. Its shuffles follow it in the workspace. */
typedef struct {
  gboolean is_ready;
  gboolean halves; /* each byte is the mean of four */
  const GcvResizeShuffles *shuffles;
} Method;

typedef struct {
  const GcvRoutine *routine;
  const GcvCpuRun *run;
  const Method *method;
  const GcvResizeTable *table;
  const GcvResizeEntry *entries;
  GcvDepth work;
  int lanes, length; /* samples in a pixel, and up to the target's end */
  /* The thread's workspace: which rows are kept, then those, the totals and a source row. */
  int *kept, n_kept;
  GcvPlane rows;
} Scaler;

static Scaler scaler_of(const GcvRoutine *routine) {
  const GcvResizeTable *table = routine->parameters;
  Scaler self = {routine,
                 .table = table,
                 routine->table,
                 .work = table->method == GCV_RESIZE_COPY    ? routine->depth
                         : table->method == GCV_RESIZE_BYTES ? GCV_S32
                                                             : gcv_weighing_depth(routine->depth),
                 .lanes = routine->n_inputs,
                 .n_kept = MIN(table->y.taps, MAX_KEPT)};
  self.length = (table->x.last_target + 1) * self.lanes;
  self.rows.pitch =
      (int)gcv_rows_pitch(self.length * gcv_depths[self.work].size + GCV_SHUFFLE_OVERRUN);
  return self;
}

void gcv_resize_size_cpu_workspaces(GcvRoutine *routine) {
  const Scaler self = scaler_of(routine);
  routine->cpu_workspace_size = GCV_CACHE_LINE + gcv_resize_shuffles_size(routine);
  routine->cpu_thread_workspace_size = MAX_KEPT * sizeof(int) +
                                       (gsize)(self.n_kept + 1) * self.rows.pitch +
                                       sizeof(double) * routine->inputs[0]->width * self.lanes;
}

static gboolean halves_axis(const GcvResizeEntry *entries, const GcvResizeAxis *axis, int shift) {
  gboolean halves = axis->taps == 2 && axis->first_target == 0 &&
                    axis->last_source - axis->first_source == 2 * axis->last_target + 1;
  for (int i = 0; halves && i <= axis->last_target; i++)
    halves = entries[axis->offset + i].s32 == axis->first_source + 2 * i &&
             entries[gcv_resize_weights(axis, 0) + i].s32 == GCV_RESIZE_ONE / 2 << shift &&
             entries[gcv_resize_weights(axis, 1) + i].s32 == GCV_RESIZE_ONE / 2 << shift;
  return halves;
}

void gcv_resize_prepare_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvResizeTable *table = routine->parameters;
  Method *method = run->memory.workspace;
  if (method->is_ready)
    return;
  const gboolean has_room =
      GCV_CACHE_LINE + gcv_resize_shuffles_size(routine) <= routine->cpu_workspace_size;
  *method = (Method){
      TRUE,
      table->method == GCV_RESIZE_BYTES && halves_axis(routine->table, &table->x, 0) &&
          halves_axis(routine->table, &table->y, GCV_RESIZE_DOWN_SHIFT),
      has_room ? gcv_resize_shuffles_init(routine, (guint8 *)method + GCV_CACHE_LINE) : NULL};
}

#define ADD_BYTES(method, tap, total, sample, weight) ((total) + (sample) * (weight).s32)
#define ADD_F32(method, tap, total, sample, weight)                                                \
  gcv_resize_add_f32(method, tap, total, sample, (weight).f32)
#define ADD_F64(method, tap, total, sample, weight)                                                \
  gcv_resize_add_f64(method, tap, total, sample, (weight).f32)

#define DEFINE_ACROSS(type, add)                                                                   \
  GCV_INLINE void weigh_across_##type(const Scaler *self, int lanes, const gcv_##type *source,     \
                                      gcv_##type *restrict out) {                                  \
    const GcvResizeTable table = *self->table;                                                     \
    for (int x = 0; x <= table.x.last_target; x++) {                                               \
      gcv_##type totals[GCV_MAX_CHANNELS] = {0};                                                   \
      for (int k = 0; k < table.x.taps; k++) {                                                     \
        const int at = gcv_resize_clamp(&table.x, self->entries[x].s32 + k) * lanes;               \
        const GcvResizeEntry weight = self->entries[gcv_resize_weights(&table.x, k) + x];          \
        for (int c = 0; c < lanes; c++)                                                            \
          totals[c] = add(table.method, k, totals[c], source[at + c], weight);                     \
      }                                                                                            \
      for (int c = 0; c < lanes; c++)                                                              \
        *out++ = totals[c];                                                                        \
    }                                                                                              \
  }

DEFINE_ACROSS(s32, ADD_BYTES)
DEFINE_ACROSS(f32, ADD_F32)
DEFINE_ACROSS(f64, ADD_F64)

static void filter_across(const Scaler *self, const guint8 *source, guint8 *out) {
  const GcvRoutine *routine = self->routine;
  if (self->table->method == GCV_RESIZE_COPY) {
    const gsize size = gcv_cpu_pixel_size(routine);
    for (int x = 0; x <= self->table->x.last_target; x++)
      memcpy(out + x * size, source + self->entries[x].s32 * size, size);
    return;
  }
  void *samples = gcv_plane_row(&self->rows, self->n_kept + 1), *totals = out;
  gcv_samples_convert(samples, self->work, source, routine->depth,
                      routine->inputs[0]->width * self->lanes);
  if (self->work == GCV_F32)
    GCV_WITH_COUNT(self->lanes, weigh_across_f32(self, COUNT, samples, totals));
  else if (self->work == GCV_S32)
    GCV_WITH_COUNT(self->lanes, weigh_across_s32(self, COUNT, samples, totals));
  else
    weigh_across_f64(self, self->lanes, samples, totals);
}

static int source_row(const Scaler *self, int y, int tap) {
  return gcv_resize_clamp(&self->table->y, self->entries[self->table->y.offset + y].s32 + tap);
}

static GcvResizeEntry weight_down(const Scaler *self, int y, int tap) {
  return self->entries[gcv_resize_weights(&self->table->y, tap) + y];
}

static const void *filtered_row(const Scaler *self, int y, int tap) {
  const int row = source_row(self, y, tap), slot = row % self->n_kept;
  void *totals = gcv_plane_row(&self->rows, slot);
  if (self->kept[slot] == row)
    return totals;
  self->kept[slot] = row;
  if (self->method->shuffles)
    gcv_resize_shuffles_run(self->method->shuffles, gcv_input_row(self->run, 0, row), totals);
  else
    filter_across(self, gcv_input_row(self->run, 0, row), totals);
  return totals;
}

GCV_INLINE void weigh_bytes_down(const Scaler *self, int taps, int y, guint8 *restrict out) {
  const int *rows[GCV_RESIZE_MAX_BYTE_TAPS];
  int weights[GCV_RESIZE_MAX_BYTE_TAPS];
  for (int k = 0; k < taps; k++) {
    weights[k] = weight_down(self, y, k).s32;
    /* A row that weighs nothing is not even made: any will do. */
    rows[k] = weights[k] ? filtered_row(self, y, k) : gcv_plane_row(&self->rows, 0);
  }
  for (int x = 0, length = self->length; x < length; x++) {
    int column[GCV_RESIZE_MAX_BYTE_TAPS];
    for (int k = 0; k < taps; k++)
      column[k] = gcv_resize_bytes_across(taps, rows[k][x]);
    out[x] = gcv_resize_bytes_down(taps, column, weights) >> (taps == 2 ? 24 : 0);
  }
}

GCV_VECTORIZED static void scale_bytes(const Scaler *self, int y, guint8 *out) {
  if (self->table->y.taps == 2)
    weigh_bytes_down(self, 2, y, out);
  else if (self->table->y.taps == 4)
    weigh_bytes_down(self, 4, y, out);
  else
    weigh_bytes_down(self, 8, y, out);
}

GCV_VECTORIZED static void halve_bytes(const Scaler *self, int y, guint8 *restrict out) {
  const gssize lanes = self->lanes, length = self->length;
  const guint8 *upper = (guint8 *)gcv_plane_row(&self->run->in[0], source_row(self, y, 0)) +
                        self->table->x.first_source * lanes;
  const guint8 *lower = upper + self->run->in[0].pitch;
  if (lanes == 1) {
    for (gssize x = 0; x < length; x++) {
      gcv_u16 a = 0, b = 0;
      memcpy(&a, upper + 2 * x, 2);
      memcpy(&b, lower + 2 * x, 2);
      out[x] = (gcv_u16)((a & 0xff) + (a >> 8) + (b & 0xff) + (b >> 8) + 2) >> 2;
    }
    return;
  }
  /* Making the means between blocks too costs less than taking the pixels apart. */
  guint8 *restrict means = gcv_plane_row(&self->rows, self->n_kept + 1);
  for (gssize x = 0; x < 2 * length - lanes; x++)
    means[x] = (upper[x] + upper[x + lanes] + lower[x] + lower[x + lanes] + 2) >> 2;
  gcv_pixels_pick(out, (int)lanes, means, 2 * (int)lanes, (const guint8[]){0, 1, 2, 3},
                  (int)(length / lanes));
}

#define DEFINE_DOWN(type)                                                                          \
  GCV_VECTORIZED static void weigh_down_##type(const Scaler *self, int y,                          \
                                               gcv_##type *restrict totals) {                      \
    const GcvResizeTable table = *self->table;                                                     \
    const int length = self->length;                                                               \
    for (int k = 0; k < table.y.taps; k++) {                                                       \
      const float weight = weight_down(self, y, k).f32;                                            \
      const gcv_##type *row = filtered_row(self, y, k);                                            \
      for (int x = 0; x < length; x++)                                                             \
        totals[x] = gcv_resize_add_##type(table.method, k, totals[x], row[x], weight);             \
    }                                                                                              \
    for (int x = 0; table.method == GCV_RESIZE_MEAN && x < length; x++)                            \
      totals[x] = gcv_resize_finish_##type(&table, table.method, totals[x]);                       \
  }

DEFINE_DOWN(f32)
DEFINE_DOWN(f64)

static void scale_reals(const Scaler *self, int y, guint8 *out) {
  void *totals = gcv_plane_row(&self->rows, self->n_kept);
  if (self->work == GCV_F64)
    weigh_down_f64(self, y, totals);
  else
    weigh_down_f32(self, y, totals);
  gcv_samples_convert(out, self->routine->depth, totals, self->work, self->length);
}

static void pad(guint8 *row, const void *pixel, int size, int first, int end) {
  if (first < end)
    gcv_samples_fill(row + (gsize)first * size, pixel, size, end - first);
}

void gcv_resize_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  Scaler self = scaler_of(routine);
  self.run = run;
  self.method = run->memory.workspace;
  self.kept = run->thread_workspace;
  self.rows.data = (guint8 *)(self.kept + MAX_KEPT);
  if (!run->continues)
    memset(self.kept, -1, MAX_KEPT * sizeof(int));

  const GcvResizeTable *table = self.table;
  const int size = gcv_cpu_pixel_size(routine);
  double padding[GCV_MAX_CHANNELS];
  gcv_border_pixel(routine, 0, padding);
  for (int y = top; y < bottom; y++) {
    guint8 *out = gcv_output_row(run, 0, y);
    if (!gcv_resize_reaches(&table->y, y))
      pad(out, padding, size, 0, routine->width);
    else if (table->method == GCV_RESIZE_COPY)
      memcpy(out, filtered_row(&self, y, 0), (gsize)(table->x.last_target + 1) * size);
    else if (self.method->halves && run->in[0].data)
      halve_bytes(&self, y, out);
    else if (table->method == GCV_RESIZE_BYTES)
      scale_bytes(&self, y, out);
    else
      scale_reals(&self, y, out);
    pad(out, padding, size, 0, table->x.first_target);
    pad(out, padding, size, table->x.last_target + 1, routine->width);
  }
}
