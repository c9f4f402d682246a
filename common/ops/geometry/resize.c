#include "common/ops/geometry/resize.h"

#include <float.h>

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
  routine->kind = &gcv_resize_routine;
  routine->n_outputs = routine->n_inputs;
  routine->depth = routine->inputs[0]->depth;
  routine->width = gcv_divide_up(resize->placement.width, out[0].spacing);
  routine->height = gcv_siting_count(out[1], resize->placement.height);

  const GcvResizeLayout layout = gcv_resize_lay_out(resize, in, out, routine->depth, has_pairs);
  GcvResizeTable table = layout.table;
  table.may_be_whole = routine->depth == GCV_U8 && !table.has_few_taps &&
                       resize->interpolation == GCV_INTERPOLATION_AREA;
  const int n_entries = gcv_resize_count_entries(&table);
  routine->table_size = (gsize)n_entries * (1 + table.may_be_whole) * sizeof(GcvResizeEntry);
  GcvResizeEntry *entries = gcv_graph_alloc(routine->inputs[0]->graph, routine->table_size);
  gcv_resize_fill(&layout, entries);
  if (table.may_be_whole)
    find_whole_weights(layout.filter, layout.scalings, entries, n_entries, &table);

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
