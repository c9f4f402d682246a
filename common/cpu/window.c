#include "common/cpu/row-makers.h"

#include <string.h>

#include "common/cpu/terms.h"
#include "common/rows/fold.h"
#include "common/rows/samples.h"

struct GcvCpuWindow {
  const GcvNode *input;
  const GcvExtent *extent;
  GcvRowSource source;
  GcvTerms terms;
  GcvDepth depth; /* of the result */
  gboolean is_separable;
  GcvFoldFunc fold, fold_down;

  int lanes, length;               /* samples in a pixel, and in a row */
  int size;                        /* of a pixel in the working type */
  double border[GCV_MAX_CHANNELS]; /* one such pixel */
  gsize pitch;                     /* between the levels of a row */
  gsize ring_pitch;
  guint8
      *ring; /* the window's rows: with their borders and levels or, if it is separable, folded */
  guint8 *padded, *totals;
  guint8 *newest; /* the fold of the rows taken since the last block */
  GcvTerm *listed;
  int start; /* the row that it began at, which is the first of the ring */
};

static guint8 *ring_row(const GcvCpuWindow *self, int row) {
  return self->ring + row % self->extent->height * self->ring_pitch;
}

static void read_inside(const GcvCpuWindow *self, int y, guint8 *inside) {
  const GcvNode *input = self->input;
  if (y < 0) {
    gcv_samples_fill(inside, self->border, self->size, input->width);
    return;
  }
  const void *row = self->source.fetch(self->source.data, y,
                                       input->depth == self->terms.work ? inside : self->totals);
  if (row != inside)
    gcv_samples_convert(inside, self->terms.work, row, input->depth, self->length);
}

static void pad_row(const GcvCpuWindow *self, int y, guint8 *padded) {
  const GcvExtent *extent = self->extent;
  const int width = self->input->width;
  const gssize size = self->size;
  guint8 *inside = padded + extent->anchor_x * size;
  read_inside(self, gcv_border_index(extent->border, y, self->input->height), inside);
  for (int i = 0; i < extent->width - 1; i++) {
    const int x = i - extent->anchor_x + (i < extent->anchor_x ? 0 : width);
    const int source_x = gcv_border_index(extent->border, x, width);
    memcpy(inside + x * size,
           source_x < 0 ? (const guint8 *)self->border : inside + source_x * size, size);
  }
}

static void add_levels(const GcvCpuWindow *self, guint8 *padded) {
  int span = 1;
  for (int level = 1; level < self->terms.n_levels; level++, padded += self->pitch) {
    GcvTerm terms[GCV_LEVEL_RADIX];
    for (int i = 0; i < GCV_LEVEL_RADIX; i++)
      terms[i] = (GcvTerm){padded + (gsize)i * span * self->size, 1};
    span *= GCV_LEVEL_RADIX;
    self->fold(padded + self->pitch, FALSE, terms, GCV_LEVEL_RADIX,
               self->length + (self->extent->width - span) * self->lanes);
  }
}

static GcvTerm term_of(const GcvCpuWindow *self, const GcvTap *tap, const guint8 *row) {
  return (GcvTerm){row + tap->level * self->pitch + (gsize)tap->column * self->size, tap->weight};
}

/* Row 0 is the first that the window covered at its start. */
static void take_row(const GcvCpuWindow *self, int row) {
  guint8 *padded = self->is_separable ? self->padded : ring_row(self, row);
  pad_row(self, self->start + row - self->extent->anchor_y, padded);
  add_levels(self, padded);
  if (!self->is_separable)
    return;
  const GArray *taps = self->terms.across;
  for (guint i = 0; i < taps->len; i++)
    self->listed[i] = term_of(self, &g_array_index(taps, GcvTap, i), padded);
  self->fold(ring_row(self, row), FALSE, self->listed, (int)taps->len, self->length);
}

static int list_taps(const GcvCpuWindow *self, int y) {
  const GArray *taps = self->terms.down;
  for (guint i = 0; i < taps->len; i++) {
    const GcvTap *tap = &g_array_index(taps, GcvTap, i);
    self->listed[i] = term_of(self, tap, ring_row(self, y + tap->row));
  }
  return (int)taps->len;
}

/* Van Herk's way: whenever the ring is a whole new block of rows, each takes in those below it. A
 * window is then the end of that block and the start of the next. */
static int list_blocks(const GcvCpuWindow *self, int y) {
  const int height = self->extent->height, phase = y % height;
  for (int row = height - 2; phase == 0 && row >= 0; row--)
    self->fold(ring_row(self, row), TRUE, &(GcvTerm){ring_row(self, row + 1), 1}, 1, self->length);
  if (phase > 0)
    self->fold(self->newest, phase > 1, &(GcvTerm){ring_row(self, phase - 1), 1}, 1, self->length);
  self->listed[0] = (GcvTerm){ring_row(self, phase), 1};
  self->listed[1] = (GcvTerm){self->newest, 1};
  return phase > 0 ? 2 : 1;
}

void gcv_cpu_window_row(GcvCpuWindow *self, int y, gboolean continues, void *out) {
  self->start = continues ? self->start : y;
  y -= self->start;
  const GcvTerms *terms = &self->terms;
  const int height = self->extent->height;
  for (int row = y == 0 ? 0 : y + height - 1; row < y + height; row++)
    take_row(self, row);

  const int count = terms->folds_blocks ? list_blocks(self, y) : list_taps(self, y);
  if (gcv_fold_into_bytes(terms->short_rounding, out, self->listed, count, self->length))
    return;
  const gboolean is_rounded = terms->window.shape.rounding != GCV_ROUND_NONE;
  const gboolean is_final = !is_rounded && self->depth == terms->total;
  self->fold_down(is_final ? out : self->totals, FALSE, self->listed, count, self->length);
  if (is_rounded)
    gcv_fold_round(&terms->window, out, self->totals, terms->total, self->length);
  else if (!is_final)
    gcv_samples_convert(out, self->depth, self->totals, terms->total, self->length);
}

GcvDepth gcv_cpu_window_least_depth(const GcvNode *node) {
  GcvTerms terms;
  gcv_terms_init(&terms, node);
  gcv_terms_clear(&terms);
  return MIN(node->depth, terms.total);
}

static void read_borders(GcvCpuWindow *self, const GcvBundle *bundle) {
  const GcvDepth input = self->input->depth, work = self->terms.work;
  for (int lane = 0; lane < bundle->lanes; lane++) {
    double sample = 0;
    if (bundle->nodes[lane])
      gcv_depth_store(input, bundle->nodes[lane]->window->border_value, &sample);
    gcv_samples_convert((guint8 *)self->border + (gsize)lane * gcv_depths[work].size, work, &sample,
                        input, 1);
  }
}

GcvCpuWindow *gcv_cpu_window_new(const GcvBundle *bundle, GcvDepth depth, GcvRowSource source) {
  const GcvNode *node = gcv_bundle_lead(bundle);
  const GcvWindowShape *shape = &node->window->shape;
  GcvCpuWindow *self = g_new(GcvCpuWindow, 1);
  *self = (GcvCpuWindow){node->inputs[0],
                         &shape->extent,
                         source,
                         .depth = depth,
                         .is_separable = shape->form == GCV_WINDOW_SEPARABLE,
                         .lanes = bundle->lanes,
                         .length = node->width * bundle->lanes};
  GcvTerms *terms = &self->terms;
  gcv_terms_init(terms, node);
  self->fold = gcv_fold_choose(shape->fold, terms->work, terms->work);
  self->fold_down = shape->total == GCV_TOTAL_U64
                        ? gcv_fold_into_u64()
                        : gcv_fold_choose(shape->fold, terms->work, terms->total);
  self->size = gcv_depths[terms->work].size * self->lanes;
  read_borders(self, bundle);

  self->pitch = gcv_rows_pitch((gsize)(node->width + shape->extent.width) * self->size);
  self->ring_pitch = self->pitch * (self->is_separable ? 1 : terms->n_levels);
  self->ring = gcv_rows_new(shape->extent.height, self->ring_pitch);
  self->padded = gcv_rows_new(terms->n_levels, self->pitch);
  self->newest = gcv_rows_new(1, self->pitch);
  self->totals = gcv_rows_new(1, self->length * sizeof(gcv_u64));
  self->listed = g_new(GcvTerm, MAX(terms->across->len, terms->down->len));
  if (!self->ring || !self->padded || !self->newest || !self->totals)
    g_clear_pointer(&self, gcv_cpu_window_free);
  return self;
}

void gcv_cpu_window_free(GcvCpuWindow *window) {
  gcv_terms_clear(&window->terms);
  free(window->ring);
  free(window->padded);
  free(window->newest);
  free(window->totals);
  g_free(window->listed);
  g_free(window);
}
