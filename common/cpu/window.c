#include "common/cpu/window.h"

#include <string.h>

#include "common/cpu/samples.h"
#include "common/cpu/vectorized.h"

/* One tap, and the row of samples under it. */
typedef struct {
  const void *samples;
  double weight;
} Term;

typedef void (*FoldFunc)(void *totals, const Term *terms, int count, int n);

/* Folds a few terms in each pass over the row, with their number a constant. */
#define DEFINE_FOLD(name, Sample, Total, start, fold)                                              \
  GCV_INLINE void pass_##name(Total *restrict totals, const Term *terms, int count,                \
                              gboolean is_first, int n) {                                          \
    const Sample *rows[7];                                                                         \
    Total taps[7];                                                                                 \
    for (int t = 0; t < count; t++) {                                                              \
      rows[t] = terms[t].samples;                                                                  \
      taps[t] = (Total)terms[t].weight;                                                            \
    }                                                                                              \
    for (int x = 0; x < n; x++) {                                                                  \
      Total total = is_first ? (start) : totals[x];                                                \
      for (int t = 0; t < count; t++)                                                              \
        total = fold(total, rows[t][x], taps[t]);                                                  \
      totals[x] = total;                                                                           \
    }                                                                                              \
  }                                                                                                \
                                                                                                   \
  GCV_VECTORIZED static void fold_##name(void *totals, const Term *terms, int count, int n) {      \
    int done = count >= 7 ? 7 : count >= 5 ? 5 : count >= 3 ? 3 : MIN(count, 1);                   \
    if (done == 7)                                                                                 \
      pass_##name(totals, terms, 7, TRUE, n);                                                      \
    else if (done == 5)                                                                            \
      pass_##name(totals, terms, 5, TRUE, n);                                                      \
    else if (done == 3)                                                                            \
      pass_##name(totals, terms, 3, TRUE, n);                                                      \
    else if (done == 1)                                                                            \
      pass_##name(totals, terms, 1, TRUE, n);                                                      \
    else                                                                                           \
      pass_##name(totals, terms, 0, TRUE, n);                                                      \
    for (; done + 6 <= count; done += 6)                                                           \
      pass_##name(totals, terms + done, 6, FALSE, n);                                              \
    for (; done + 2 <= count; done += 2)                                                           \
      pass_##name(totals, terms + done, 2, FALSE, n);                                              \
    if (done < count)                                                                              \
      pass_##name(totals, terms + done, 1, FALSE, n);                                              \
  }

#define FOLD_MIN(total, sample, tap) ((void)(tap), GCV_MIN(total, sample))
#define FOLD_MAX(total, sample, tap) ((void)(tap), GCV_MAX(total, sample))
#define DEFINE_EXTREMES(type, lowest, highest)                                                     \
  DEFINE_FOLD(min_##type, gcv_##type, gcv_##type, highest, FOLD_MIN)                               \
  DEFINE_FOLD(max_##type, gcv_##type, gcv_##type, lowest, FOLD_MAX)

DEFINE_FOLD(sum_s32, gcv_s32, gcv_s32, 0, gcv_fold_sum_s32)
DEFINE_FOLD(sum_u64, gcv_u32, gcv_u64, 0, gcv_fold_sum_u64)
DEFINE_FOLD(sum_f32, gcv_f32, gcv_f32, 0, gcv_fold_sum_f32)
DEFINE_FOLD(sum_f64, gcv_f64, gcv_f64, 0, gcv_fold_sum_f64)
DEFINE_EXTREMES(u8, 0, G_MAXUINT8)
DEFINE_EXTREMES(s32, G_MININT32, G_MAXINT32)
DEFINE_EXTREMES(f32, -INFINITY, INFINITY)
DEFINE_EXTREMES(f64, -INFINITY, INFINITY)

static const FoldFunc folds[][GCV_N_DEPTHS] = {
    [GCV_FOLD_SUM] = {[GCV_S32] = fold_sum_s32, fold_sum_f32, fold_sum_f64},
    [GCV_FOLD_MIN] = {fold_min_u8, [GCV_S32] = fold_min_s32, fold_min_f32, fold_min_f64},
    [GCV_FOLD_MAX] = {fold_max_u8, [GCV_S32] = fold_max_s32, fold_max_f32, fold_max_f64},
};

struct GcvCpuWindow {
  const GcvNode *node;
  const GcvWindowShape *shape;
  GcvRowFunc read_row;
  gpointer source;

  GcvDepth work;
  int size;      /* of a sample in the working type */
  double border; /* one such sample */
  gsize pitch;
  guint8 *ring; /* the window's rows: with their borders or, if it is separable, folded */
  guint8 *padded, *totals;
  Term *terms;
};

static guint8 *ring_row(const GcvCpuWindow *self, int row) {
  return self->ring + row % self->shape->extent.height * self->pitch;
}

static void pad_row(const GcvCpuWindow *self, int y, guint8 *padded) {
  const GcvExtent *extent = &self->shape->extent;
  const GcvNode *input = self->node->inputs[0];
  const int source_y = gcv_border_index(extent->border, y, input->height);
  const gssize size = self->size;
  guint8 *inside = padded + extent->anchor_x * size;
  if (source_y < 0)
    gcv_samples_fill(inside, &self->border, self->size, input->width);
  else
    gcv_samples_convert(inside, self->work, self->read_row(self->source, source_y), input->depth,
                        input->width);

  for (int i = 0; i < extent->width - 1; i++) {
    const int x = i - extent->anchor_x + (i < extent->anchor_x ? 0 : input->width);
    const int source_x = gcv_border_index(extent->border, x, input->width);
    memcpy(inside + x * size,
           source_x < 0 ? (const guint8 *)&self->border : inside + source_x * size, size);
  }
}

/* Lists a row of taps after `count` others, and returns the new count. */
static int list_terms(const GcvCpuWindow *self, int count, const guint8 *samples, int first_tap,
                      int n_taps) {
  for (int i = 0; i < n_taps; i++) {
    const double weight = gcv_window_tap(self->node->window, first_tap + i);
    if (weight != 0)
      self->terms[count++] = (Term){samples + (gsize)i * self->size, weight};
  }
  return count;
}

/* Row 0 is the first that the window covers, above the frame's. */
static void take_row(const GcvCpuWindow *self, int row) {
  const GcvExtent *extent = &self->shape->extent;
  if (self->shape->form == GCV_WINDOW_AREA) {
    pad_row(self, row - extent->anchor_y, ring_row(self, row));
    return;
  }
  pad_row(self, row - extent->anchor_y, self->padded);
  const int count = list_terms(self, 0, self->padded, 0, extent->width);
  folds[self->shape->fold][self->work](ring_row(self, row), self->terms, count, self->node->width);
}

GCV_VECTORIZED static void round_totals(const GcvWindow *window, void *restrict out,
                                        const void *restrict totals, int n) {
  const gcv_u32 multiplier = window->multiplier, offset = window->offset;
  if (window->shape.rounding == GCV_ROUND_TO_U8)
    for (int x = 0; x < n; x++)
      ((gcv_u8 *)out)[x] = gcv_round_to_u8(((const gcv_s32 *)totals)[x], multiplier, offset) >> 24;
  else
    for (int x = 0; x < n; x++)
      ((gcv_u16 *)out)[x] = gcv_round_to_u16(((const gcv_u64 *)totals)[x]);
}

static void fold_window(const GcvCpuWindow *self, int y, void *out) {
  const GcvWindowShape *shape = self->shape;
  const GcvExtent *extent = &shape->extent;
  for (int row = y == 0 ? 0 : y + extent->height - 1; row < y + extent->height; row++)
    take_row(self, row);

  int count = 0;
  for (int j = 0; j < extent->height; j++)
    count = shape->form == GCV_WINDOW_AREA
                ? list_terms(self, count, ring_row(self, y + j), j * extent->width, extent->width)
                : list_terms(self, count, ring_row(self, y + j), extent->width + j, 1);

  const int n = self->node->width;
  const FoldFunc fold =
      shape->total == GCV_TOTAL_U64 ? fold_sum_u64 : folds[shape->fold][self->work];
  const gboolean is_final = shape->rounding == GCV_ROUND_NONE && self->node->depth == self->work;
  fold(is_final ? out : self->totals, self->terms, count, n);
  if (shape->rounding != GCV_ROUND_NONE)
    round_totals(self->node->window, out, self->totals, n);
  else if (!is_final)
    gcv_samples_convert(out, self->node->depth, self->totals, self->work, n);
}

/* Here the ring holds the whole input. */
static void transpose(const GcvCpuWindow *self, int y, void *out) {
  const GcvNode *input = self->node->inputs[0];
  for (int row = 0; y == 0 && row < input->height; row++)
    memcpy(self->ring + row * self->pitch, self->read_row(self->source, row),
           (gsize)input->width * self->size);
  gcv_samples_gather(out, self->ring + (gsize)y * self->size, self->size, (gssize)self->pitch,
                     input->height);
}

void gcv_cpu_window_row(GcvCpuWindow *window, int y, void *out) {
  if (window->shape->form == GCV_WINDOW_TRANSPOSE)
    transpose(window, y, out);
  else
    fold_window(window, y, out);
}

GcvCpuWindow *gcv_cpu_window_new(const GcvNode *node, GcvRowFunc read_row, gpointer source) {
  const GcvWindowShape *shape = &node->window->shape;
  const GcvNode *input = node->inputs[0];
  const gboolean transposes = shape->form == GCV_WINDOW_TRANSPOSE;
  const gboolean keeps_depth =
      transposes || (shape->fold != GCV_FOLD_SUM && input->depth == GCV_U8);

  GcvCpuWindow *self = g_new(GcvCpuWindow, 1);
  *self = (GcvCpuWindow){node, shape, read_row, source};
  self->work = keeps_depth ? input->depth : gcv_window_work_depth(shape, input->depth);
  self->size = gcv_depths[self->work].size;
  double border = 0;
  gcv_depth_store(input->depth, node->window->border_value, &border);
  gcv_samples_convert(&self->border, self->work, &border, input->depth, 1);

  /* An odd number of cache lines keeps a column from falling into one set of the cache. */
  self->pitch = GST_ROUND_UP_64((gsize)(input->width + shape->extent.width) * self->size) | 64;
  self->ring = g_try_malloc_n(transposes ? input->height : shape->extent.height, self->pitch);
  self->padded = g_malloc(self->pitch);
  self->totals = g_malloc_n(input->width, sizeof(gcv_u64));
  self->terms = g_new(Term, gcv_window_tap_count(shape));
  if (!self->ring)
    g_clear_pointer(&self, gcv_cpu_window_free);
  return self;
}

void gcv_cpu_window_free(GcvCpuWindow *window) {
  g_free(window->ring);
  g_free(window->padded);
  g_free(window->totals);
  g_free(window->terms);
  g_free(window);
}
