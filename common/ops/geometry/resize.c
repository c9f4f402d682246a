#include "common/ops/geometry/resize.h"

#include <float.h>
#include <string.h>

#include "common/graph/fields.h"
#include "common/ops/geometry/resize-private.h"

/* Along an axis, so that a sum of bytes along both fits 16 bits. */
#define MAX_WHOLE_SUM 16

const GEnumValue gcv_resize_interpolations[] = {
    {GCV_INTERPOLATION_LINEAR, "From 2x2 pixels", "linear"},
    {GCV_INTERPOLATION_NEAREST, "Copy one pixel", "nearest"},
    {GCV_INTERPOLATION_AREA, "The mean of the pixels covered; best for shrinking", "area"},
    {GCV_INTERPOLATION_CUBIC, "From 4x4 pixels; best for enlarging", "cubic"},
    {GCV_INTERPOLATION_LANCZOS, "From 8x8 pixels; the sharpest", "lanczos"},
    {GCV_INTERPOLATION_NEAREST_EXACT, "Copy the pixel under the centre", "nearest-exact"},
    {GCV_INTERPOLATION_ANTIALIAS, "Linear over all the pixels covered, as in Pillow", "antialias"},
    {0}};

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
        weight->s32 += (int)lrintf(weights[k] * GCV_RESIZE_ONE) * (1 << shift);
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

/* What a position's weights add up to as whole numbers, which it writes; 0 if they are not such. */
static int make_whole(const GcvResizeAxis *axis, const GcvScaling *scaling, GcvResizeFilter filter,
                      const GcvResizeEntry *entries, GcvResizeEntry *whole) {
  int sum = 1;
  while (sum * scaling->target_length % scaling->source_length && sum <= MAX_WHOLE_SUM)
    sum++;
  if (sum > MAX_WHOLE_SUM)
    return 0;
  for (int i = 0; i < axis->length; i++) {
    int total = 0;
    for (int k = 0; k < axis->taps; k++) {
      const int at = gcv_resize_weights(axis, k) + i;
      const double weight = entries[at].f32 * (filter == GCV_FILTER_BLOCKS ? 1. : sum);
      total += whole[at].s32 = (int)rint(weight);
      if (fabs(weight - rint(weight)) > FLT_EPSILON * sum)
        return 0;
    }
    if (total != sum)
      return 0;
  }
  return sum;
}

/* Real sums are exact for blocks and for a divisor that is a power of two. An odd divisor leaves
 * every mean further from a tie than their error. */
static void find_whole_weights(GcvResizeFilter filter, const GcvScaling scalings[2],
                               GcvResizeEntry *entries, int n_entries, GcvResizeTable *table) {
  const int divisor = make_whole(&table->x, &scalings[0], filter, entries, entries + n_entries) *
                      make_whole(&table->y, &scalings[1], filter, entries, entries + n_entries);
  if (divisor && (filter == GCV_FILTER_BLOCKS || divisor % 2 || !(divisor & (divisor - 1))))
    table->whole = (GcvWholeWeights){n_entries, 1.F / (float)divisor};
}

/* The description has the inputs and their padding. */
static const GcvRoutine *add_routine(const GcvResize *resize, const GcvSiting in[2],
                                     const GcvSiting out[2], gboolean has_pairs,
                                     GcvRoutine *routine) {
  const GcvPlacement *placement = &resize->placement;
  const GcvRect source = placement->source, target = placement->target;
  GcvResizeTable table = {.may_pad = placement->may_pad};
  const GcvScaling scalings[] = {
      lay_out_axis((Span){source.x, source.width}, in[0], (Span){target.x, target.width}, out[0],
                   placement->width, &table.x),
      lay_out_axis((Span){source.y, source.height}, in[1], (Span){target.y, target.height}, out[1],
                   placement->height, &table.y)};
  routine->kind = &gcv_resize_routine;
  routine->n_outputs = routine->n_inputs;
  routine->depth = routine->inputs[0]->depth;
  routine->width = gcv_divide_up(placement->width, out[0].spacing);
  routine->height = gcv_siting_count(out[1], placement->height);

  const GcvResizeFilter filter = choose_method(gcv_choose_filter(resize->interpolation, scalings),
                                               scalings, routine->depth, has_pairs, &table);
  table.x.taps = gcv_count_taps(filter, &scalings[0]);
  table.y.taps = gcv_count_taps(filter, &scalings[1]);
  table.x.length = GST_ROUND_UP_N(table.x.length, GCV_RESIZE_COLUMNS);
  table.y.offset = gcv_resize_weights(&table.x, table.x.taps);
  table.may_be_whole = routine->depth == GCV_U8 && !table.has_few_taps &&
                       resize->interpolation == GCV_INTERPOLATION_AREA;
  const int n_entries = GST_ROUND_UP_4(gcv_resize_weights(&table.y, table.y.taps));
  routine->table_size = (gsize)n_entries * (1 + table.may_be_whole) * sizeof(GcvResizeEntry);
  GcvResizeEntry *entries = gcv_graph_alloc(routine->inputs[0]->graph, routine->table_size);
  fill_axis(&table, &table.x, filter, &scalings[0], entries);
  fill_axis(&table, &table.y, filter, &scalings[1], entries);
  if (table.may_be_whole)
    find_whole_weights(filter, scalings, entries, n_entries, &table);

  routine->table = entries;
  routine->parameters = &table;
  routine->parameters_size = sizeof table;
  gcv_resize_size_cpu_workspaces(routine);
  gcv_resize_plan_kernels(routine, &table);
  return gcv_routine_add(routine);
}

static void resize_group(const GcvResize *resize, const GcvChannelGroup *group,
                         const GcvNode *const *in, const GcvSiting in_siting[2],
                         const GcvNode **out, const GcvSiting out_siting[2]) {
  g_assert(group->n_channels > 0);
  GcvRoutine description = {.n_inputs = group->n_channels};
  for (int i = 0; i < group->n_channels; i++) {
    description.inputs[i] = in[group->channels[i]];
    description.border_values[i] = resize->padding[group->channels[i]];
  }
  /* Two planes of YUV are not one matrix. */
  const gboolean has_pairs =
      group->n_channels == 2 && group->channels[0] == 0 && group->channels[1] == 1;
  const GcvRoutine *routine = add_routine(resize, in_siting, out_siting, has_pairs, &description);
  for (int i = 0; i < group->n_channels; i++)
    out[group->channels[i]] = routine->outputs[i];
}

void gcv_resize_nodes(const GcvResize *resize, int n_channels, const GcvNode *const *in,
                      const GcvNode **out) {
  const GcvSiting siting[] = {{1}, {1}};
  resize_group(resize, &(GcvChannelGroup){n_channels, {0, 1, 2, 3}}, in, siting, out, siting);
}

static void resize_picture(const GcvImage *in, GcvImage *out, gconstpointer resize) {
  GcvChannelGroup groups[2];
  const int n_groups = gcv_group_channels(in->format, groups);
  for (int g = 0; g < n_groups; g++) {
    GcvSiting in_siting[2], out_siting[2];
    gcv_find_siting(in->format, groups[g].channels[0], in_siting);
    gcv_find_siting(out->format, groups[g].channels[0], out_siting);
    resize_group(resize, &groups[g], in->channels, in_siting, out->channels, out_siting);
  }
}

void gcv_resize_image(const GcvResize *resize, const GcvImage *in, GcvImage *out) {
  gcv_image_by_fields(in, out, resize_picture, resize);
}
