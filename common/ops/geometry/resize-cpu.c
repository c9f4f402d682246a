#include <string.h>

#include "common/ops/geometry/resize-private.h"
#include "common/rows/rows.h"
#include "common/rows/samples.h"
#include "common/rows/vectorized.h"

/* The rows of a workspace. The last of those filtered across are kept for the next output row. */
enum { TOTALS = GCV_RESIZE_MAX_BYTE_TAPS, SOURCE };

/* One channel. */
typedef struct {
  const GcvResizeTable *table;
  const GcvResizeEntry *entries;
  const GcvPlane *in;
  GcvDepth depth, work;
  guint8 *workspace;
  int kept[GCV_RESIZE_MAX_BYTE_TAPS]; /* which input rows */
} Scaler;

static gsize pitch_of(const GcvResizeTable *table) {
  return gcv_rows_pitch(table->x.length * sizeof(double));
}

/* The copies of its ends that a source row gets, so that taps need no clamping. */
static int margin_of(const GcvResizeTable *table) {
  return table->x.taps + 1;
}

gsize gcv_resize_cpu_workspace_size(const GcvRoutine *routine) {
  const GcvResizeTable *table = routine->parameters;
  return SOURCE * pitch_of(table) +
         (routine->inputs[0]->width + 2 * margin_of(table)) * sizeof(double);
}

static void *row_of(const Scaler *scaler, int index) {
  return scaler->workspace + index * pitch_of(scaler->table);
}

static const void *widen_source_row(const Scaler *scaler, int y, GcvDepth depth) {
  const int size = gcv_depths[depth].size, margin = margin_of(scaler->table);
  const int first = scaler->table->x.first_source, last = scaler->table->x.last_source;
  guint8 *row = (guint8 *)row_of(scaler, SOURCE) + margin * size;
  gcv_samples_convert(row + first * size, depth,
                      (guint8 *)gcv_plane_row(scaler->in, y) +
                          first * gcv_depths[scaler->depth].size,
                      scaler->depth, last - first + 1);
  gcv_samples_fill(row + (first - margin) * size, row + first * size, size, margin);
  gcv_samples_fill(row + (last + 1) * size, row + last * size, size, margin);
  return row;
}

#define DEFINE_REALS(type)                                                                         \
  GCV_VECTORIZED static void weigh_across_##type(const Scaler *scaler, const gcv_##type *source,   \
                                                 gcv_##type *restrict totals) {                    \
    const GcvResizeAxis axis = scaler->table->x;                                                   \
    const int method = scaler->table->method;                                                      \
    for (int k = 0; k < axis.taps; k++) {                                                          \
      const GcvResizeEntry *firsts = scaler->entries,                                              \
                           *weights = firsts + gcv_resize_weights(&axis, k);                       \
      for (int x = 0; x <= axis.last_target; x++)                                                  \
        totals[x] = gcv_resize_add_##type(method, k, totals[x], source[firsts[x].s32 + k],         \
                                          weights[x].f32);                                         \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  GCV_VECTORIZED static void weigh_down_##type(const GcvResizeTable *shared, int k, float weight,  \
                                               const gcv_##type *row,                              \
                                               gcv_##type *restrict totals) {                      \
    const GcvResizeTable table = *shared;                                                          \
    for (int x = 0; x <= table.x.last_target; x++)                                                 \
      totals[x] = gcv_resize_add_##type(table.method, k, totals[x], row[x], weight);               \
    for (int x = 0; k == table.y.taps - 1 && x <= table.x.last_target; x++)                        \
      totals[x] = gcv_resize_finish_##type(&table, table.method, totals[x]);                       \
  }

DEFINE_REALS(f32)
DEFINE_REALS(f64)

GCV_INLINE void weigh_bytes_across(const Scaler *scaler, int taps, const guint8 *source,
                                   int *restrict totals) {
  const GcvResizeAxis axis = scaler->table->x;
  const GcvResizeEntry *entries = scaler->entries;
  for (int x = 0; x <= axis.last_target; x++) {
    int total = 0;
    for (int k = 0; k < taps; k++)
      total += source[entries[x].s32 + k] * entries[gcv_resize_weights(&axis, k) + x].s32;
    totals[x] = gcv_resize_bytes_across(taps, total);
  }
}

static const void *filter_row(Scaler *scaler, int y) {
  y = CLAMP(y, scaler->table->y.first_source, scaler->table->y.last_source);
  void *totals = row_of(scaler, y % GCV_RESIZE_MAX_BYTE_TAPS);
  if (scaler->kept[y % GCV_RESIZE_MAX_BYTE_TAPS] == y)
    return totals;
  scaler->kept[y % GCV_RESIZE_MAX_BYTE_TAPS] = y;
  const void *source = widen_source_row(scaler, y, scaler->work);
  if (scaler->work == GCV_F64)
    weigh_across_f64(scaler, source, totals);
  else if (scaler->work == GCV_F32)
    weigh_across_f32(scaler, source, totals);
  else if (scaler->table->x.taps == 2)
    weigh_bytes_across(scaler, 2, source, totals);
  else if (scaler->table->x.taps == 4)
    weigh_bytes_across(scaler, 4, source, totals);
  else
    weigh_bytes_across(scaler, 8, source, totals);
  return totals;
}

GCV_INLINE void weigh_bytes_down(Scaler *scaler, int taps, int y, guint8 *restrict out) {
  const GcvResizeTable table = *scaler->table;
  const int *rows[GCV_RESIZE_MAX_BYTE_TAPS];
  int weights[GCV_RESIZE_MAX_BYTE_TAPS];
  for (int k = 0; k < taps; k++) {
    rows[k] = filter_row(scaler, scaler->entries[table.y.offset + y].s32 + k);
    weights[k] = scaler->entries[gcv_resize_weights(&table.y, k) + y].s32;
  }
  for (int x = table.x.first_target; x <= table.x.last_target; x++) {
    int column[GCV_RESIZE_MAX_BYTE_TAPS];
    for (int k = 0; k < taps; k++)
      column[k] = rows[k][x];
    out[x] = gcv_resize_bytes_down(taps, column, weights) >> (taps == 2 ? 24 : 0);
  }
}

GCV_VECTORIZED static void scale_bytes(Scaler *scaler, int y, guint8 *out) {
  if (scaler->table->y.taps == 2)
    weigh_bytes_down(scaler, 2, y, out);
  else if (scaler->table->y.taps == 4)
    weigh_bytes_down(scaler, 4, y, out);
  else
    weigh_bytes_down(scaler, 8, y, out);
}

static void scale_reals(Scaler *scaler, int y, guint8 *out) {
  const GcvResizeTable *table = scaler->table;
  void *totals = row_of(scaler, TOTALS);
  for (int k = 0; k < table->y.taps; k++) {
    const void *row = filter_row(scaler, scaler->entries[table->y.offset + y].s32 + k);
    const float weight = scaler->entries[gcv_resize_weights(&table->y, k) + y].f32;
    if (scaler->work == GCV_F64)
      weigh_down_f64(table, k, weight, row, totals);
    else
      weigh_down_f32(table, k, weight, row, totals);
  }
  gcv_samples_convert(out, scaler->depth, totals, scaler->work, table->x.last_target + 1);
}

GCV_INLINE void pick(const Scaler *scaler, const guint8 *source, int size, guint8 *restrict out) {
  for (int x = 0; x <= scaler->table->x.last_target; x++)
    memcpy(out + x * size, source + scaler->entries[x].s32 * size, size);
}

static void copy_nearest(const Scaler *scaler, int y, guint8 *out) {
  const guint8 *source =
      gcv_plane_row(scaler->in, scaler->entries[scaler->table->y.offset + y].s32);
  const int size = gcv_depths[scaler->depth].size;
  if (size == 1)
    pick(scaler, source, 1, out);
  else
    pick(scaler, source, size, out);
}

static void pad(guint8 *row, const void *sample, int size, int first, int end) {
  if (first < end)
    gcv_samples_fill(row + first * size, sample, size, end - first);
}

void gcv_resize_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvResizeTable *table = routine->parameters;
  const int size = gcv_depths[routine->depth].size;
  const GcvDepth work =
      table->method == GCV_RESIZE_BYTES ? GCV_U8 : gcv_weighing_depth(routine->depth);
  for (int c = 0; c < routine->n_inputs; c++) {
    Scaler scaler = {table,
                     routine->table,
                     &run->in[c],
                     routine->depth,
                     work,
                     run->memory.workspace,
                     {-1, -1, -1, -1, -1, -1, -1, -1}};
    double padding = 0;
    gcv_depth_store(routine->depth, routine->border_values[c], &padding);
    for (int y = 0; y < routine->height; y++) {
      guint8 *out = gcv_plane_row(&run->out[c], y);
      if (!gcv_resize_reaches(&table->y, y))
        pad(out, &padding, size, 0, routine->width);
      else if (table->method == GCV_RESIZE_COPY)
        copy_nearest(&scaler, y, out);
      else if (table->method == GCV_RESIZE_BYTES)
        scale_bytes(&scaler, y, out);
      else
        scale_reals(&scaler, y, out);
      pad(out, &padding, size, 0, table->x.first_target);
      pad(out, &padding, size, table->x.last_target + 1, routine->width);
    }
  }
}
