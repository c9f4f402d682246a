/* Lays out and fills the table of a resize. */
#include <string.h>

#include "common/ops/geometry/resize-private.h"

typedef struct {
  int start, length;
} Span;

/* The samples that some pixels touch. Returns how far into the first those begin. */
static double find_samples(Span pixels, GcvSiting siting, int *first, int *last) {
  const int skipped = siting.field && (pixels.start % 2 == 0) != (siting.field == GCV_TOP_FIELD);
  *last = MAX(gcv_siting_count(siting, pixels.start + pixels.length) - 1, 0);
  *first = MIN((pixels.start + skipped) / siting.spacing, *last);
  return (pixels.start - 0.5 - siting.site) / siting.spacing + 0.5 - *first;
}

static GcvScaling lay_out_axis(Span source, GcvSiting in, Span target, GcvSiting out, int length,
                               GcvResizeAxis *axis) {
  const double growth = (double)target.length / source.length;
  const double from = find_samples(source, in, &axis->first_source, &axis->last_source);
  const double to = find_samples(target, out, &axis->first_target, &axis->last_target);
  axis->length = GST_ROUND_UP_N(gcv_divide_up(length, out.spacing), GCV_GEOMETRY_RUN);
  return (GcvScaling){axis->last_source - axis->first_source + 1,
                      axis->last_target - axis->first_target + 1, growth, from - to / growth};
}

static void fill_axis(const GcvResizeTable *table, const GcvResizeAxis *axis,
                      GcvResizeFilter filter, const GcvScaling *scaling, GcvResizeEntry *entries) {
  g_autofree float *weights = g_new(float, axis->taps);
  const int shift = axis == &table->y && axis->taps == 2 ? GCV_RESIZE_DOWN_SHIFT : 0;
  /* Taps outside the source then give their weights to its ends. */
  const gboolean folds = !table->has_few_taps || (axis == &table->x && axis->taps == 2 &&
                                                  table->method == GCV_RESIZE_BYTES);
  for (int i = 0; i < axis->length; i++) {
    memset(weights, 0, axis->taps * sizeof *weights);
    const int position = CLAMP(i, axis->first_target, axis->last_target) - axis->first_target;
    const int first =
        axis->first_source + gcv_find_taps(filter, scaling, axis == &table->x, position, weights);
    entries[axis->offset + i].s32 = folds ? gcv_resize_clamp(axis, first) : first;
    for (int k = 0; k < axis->taps; k++) {
      const int tap = folds ? gcv_resize_clamp(axis, first + k) - gcv_resize_clamp(axis, first) : k;
      GcvResizeEntry *weight = &entries[gcv_resize_weights(axis, tap) + i];
      if (table->method == GCV_RESIZE_BYTES)
        weight->s32 += gcv_resize_fixed_weight(weights[k], shift);
      else
        weight->f32 += weights[k];
    }
  }
}

/* Returns the filter that does the job. OpenCV rounds the ties of 2x2 blocks up, unless a pixel has
 * two channels, and all other ties to even. */
static GcvResizeFilter choose_method(GcvResizeFilter filter, const GcvScaling scalings[2],
                                     GcvDepth depth, gboolean has_pairs, GcvResizeTable *table) {
  const int block = gcv_count_taps(filter, &scalings[0]) * gcv_count_taps(filter, &scalings[1]);
  const gboolean halves = filter == GCV_FILTER_BLOCKS && block == 4 && scalings[0].growth == 0.5;
  const gboolean rounds_up = halves && !has_pairs && depth != GCV_S8 && depth < GCV_S32;
  /* The same result, for less. */
  if (rounds_up && depth == GCV_U8)
    filter = GCV_FILTER_LINEAR;
  const gboolean copies = filter == GCV_FILTER_NEAREST || filter == GCV_FILTER_CENTRED_NEAREST;
  const gboolean averages =
      filter == GCV_FILTER_BLOCKS || filter == GCV_FILTER_AREA || filter == GCV_FILTER_TRIANGLE;
  table->has_few_taps = halves || (!averages && filter != GCV_FILTER_LANCZOS);
  table->method = copies                             ? GCV_RESIZE_COPY
                  : !averages && depth == GCV_U8     ? GCV_RESIZE_BYTES
                  : averages || !table->has_few_taps ? GCV_RESIZE_MEAN
                                                     : GCV_RESIZE_REALS;
  table->scale = filter == GCV_FILTER_BLOCKS ? 1.F / (float)block : 1;
  /* Only the negative zero changes nothing that it is added to. */
  table->bias = rounds_up ? 0.125F : -0.F;
  return filter;
}

GcvResizeLayout gcv_resize_lay_out(const GcvResize *resize, const GcvSiting in[2],
                                   const GcvSiting out[2], GcvDepth depth, gboolean has_pairs) {
  const GcvPlacement *placement = &resize->placement;
  const GcvRect source = placement->source, target = placement->target;
  GcvResizeLayout layout = {.table.may_pad = placement->may_pad};
  GcvResizeTable *table = &layout.table;
  layout.scalings[0] =
      lay_out_axis((Span){source.x, source.width}, in[0], (Span){target.x, target.width}, out[0],
                   placement->width, &table->x);
  layout.scalings[1] =
      lay_out_axis((Span){source.y, source.height}, in[1], (Span){target.y, target.height}, out[1],
                   placement->height, &table->y);
  layout.filter = choose_method(gcv_choose_filter(resize->interpolation, layout.scalings),
                                layout.scalings, depth, has_pairs, table);
  table->x.taps = gcv_count_taps(layout.filter, &layout.scalings[0]);
  table->y.taps = gcv_count_taps(layout.filter, &layout.scalings[1]);
  table->x.length = GST_ROUND_UP_N(table->x.length, GCV_RESIZE_COLUMNS);
  table->y.offset = gcv_resize_weights(&table->x, table->x.taps);
  return layout;
}

void gcv_resize_fill(const GcvResizeLayout *layout, GcvResizeEntry *entries) {
  fill_axis(&layout->table, &layout->table.x, layout->filter, &layout->scalings[0], entries);
  fill_axis(&layout->table, &layout->table.y, layout->filter, &layout->scalings[1], entries);
}
