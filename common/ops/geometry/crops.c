#include "common/ops/geometry/crops.h"

#include <string.h>

#include "common/ops/geometry/resize-private.h"
#include "common/rows/rows.h"
#include "kernels/ops/geometry/crop.h"

/* The CPU keeps rows for any number of taps, but shuffles for no more than these. */
#define MOST_SHUFFLED_TAPS 8

static const GcvSiting pixels[] = {{1}, {1}};

GBytes *gcv_crops_lay_out(GcvBatch batch, const GcvCropRequest *requests,
                          GcvInterpolation interpolation, GcvDepth depth) {
  const guint size = GST_ROUND_UP_16(sizeof batch + batch.count * sizeof(GcvCrop));
  GArray *data = g_array_set_size(g_array_sized_new(FALSE, TRUE, 1, size), size);
  memcpy(data->data, &batch, sizeof batch);
  for (int i = 0; i < batch.count; i++) {
    const GcvResizeLayout layout = gcv_resize_lay_out(
        &(GcvResize){requests[i].placement, interpolation}, pixels, pixels, depth, FALSE);
    const guint offset = layout.filter == GCV_FILTER_LINEAR ? 0 : data->len;
    if (offset) {
      g_array_set_size(data,
                       offset + gcv_resize_count_entries(&layout.table) * sizeof(GcvResizeEntry));
      gcv_resize_fill(&layout, (GcvResizeEntry *)(data->data + offset));
    }
    *(GcvCrop *)gcv_crop_at(data->data, i) =
        (GcvCrop){{1 / layout.scalings[0].growth, 1 / layout.scalings[1].growth},
                  layout.table,
                  (int)offset,
                  requests[i].index};
  }
  const gsize length = data->len;
  return g_bytes_new_take(g_array_free(data, FALSE), length);
}

GcvCropRequest gcv_crops_get(GBytes *frame_data, int item) {
  const GcvCrop *crop = gcv_crop_at(g_bytes_get_data(frame_data, NULL), item);
  const GcvResizeAxis *x = &crop->table.x, *y = &crop->table.y;
  return (GcvCropRequest){{{x->first_source, y->first_source, x->last_source + 1 - x->first_source,
                            y->last_source + 1 - y->first_source},
                           {x->first_target, y->first_target, x->last_target + 1 - x->first_target,
                            y->last_target + 1 - y->first_target}},
                          crop->index};
}

/* On the CPU, each crop in turn becomes a resize. Linear entries and its workspace follow this. */
typedef struct {
  GcvRoutine routine;
  void *workspace;
} Resize;

static gsize linear_entries_size(const GcvRoutine *routine) {
  return gcv_rows_pitch(3 * sizeof(GcvResizeEntry) *
                        (routine->width + routine->height + 2 * GCV_RESIZE_COLUMNS));
}

static gsize own_workspace_size(const GcvRoutine *routine) {
  return gcv_rows_pitch(sizeof(Resize)) + linear_entries_size(routine);
}

static void prepare_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvCrop *crop = gcv_crop_at(run->memory.frame_data, run->item);
  Resize *resize = run->memory.workspace;
  *resize = (Resize){*routine, (guint8 *)resize + own_workspace_size(routine)};
  resize->routine.cpu_workspace_size -= own_workspace_size(routine);
  resize->routine.parameters = &crop->table;
  resize->routine.table = gcv_crop_entries(run->memory.frame_data, crop);
  if (!crop->entries_offset) {
    GcvResize linear = {gcv_crops_get(run->frame_data, run->item).placement,
                        GCV_INTERPOLATION_LINEAR};
    linear.placement.width = routine->width;
    linear.placement.height = routine->height;
    const GcvResizeLayout layout =
        gcv_resize_lay_out(&linear, pixels, pixels, routine->depth, FALSE);
    void *entries =
        memset((guint8 *)resize + gcv_rows_pitch(sizeof *resize), 0, linear_entries_size(routine));
    gcv_resize_fill(&layout, entries);
    resize->routine.table = entries;
  }
  memset(resize->workspace, 0, GCV_CACHE_LINE);
  gcv_resize_prepare_on_cpu(&resize->routine, &(GcvCpuRun){.memory.workspace = resize->workspace});
}

static void make_rows(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  const Resize *resize = run->memory.workspace;
  GcvCpuRun inner = *run;
  inner.memory.workspace = resize->workspace;
  gcv_resize_on_cpu(&resize->routine, &inner, top, bottom);
}

static void size_cpu_workspaces(GcvRoutine *routine) {
  GcvRoutine largest = *routine;
  largest.parameters =
      &(GcvResizeTable){{.taps = MOST_SHUFFLED_TAPS, .last_target = routine->width - 1},
                        {.taps = G_MAXINT},
                        GCV_RESIZE_MEAN};
  gcv_resize_size_cpu_workspaces(&largest);
  routine->cpu_workspace_size = own_workspace_size(routine) + largest.cpu_workspace_size;
  routine->cpu_thread_workspace_size = largest.cpu_thread_workspace_size;
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_describe_pixels(routine, "crops.cuh",
                      (GcvBlockShape){GCV_CROP_TILE / GCV_GEOMETRY_RUN, GCV_CROP_TILE}, kernel);
  gcv_define(kernel->definitions, "HAS_PADDING %d",
             ((const GcvCrops *)routine->parameters)->may_pad);
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvBatch *batch = g_bytes_get_data(launcher->frame_data, NULL);
  const int tiles =
      gcv_divide_up(routine->width, GCV_CROP_TILE) * gcv_divide_up(routine->height, GCV_CROP_TILE);
  if (batch->count > 0)
    launcher->launch(launcher, 0, tiles, batch->count, NULL);
}

static const GcvRoutineKind kind = {
    "crop.h", "GcvCrops", prepare_on_cpu,
    describe, launch,     {make_rows, .interleaves = TRUE, .pulls = TRUE}};

void gcv_crop_nodes(const GcvResize *resize, const GcvFormat *output, const GcvNode *const *in,
                    const GcvNode **out) {
  const int n_channels = output->type->channels;
  const GcvCrops crops = {output->n_planes * output->height, resize->placement.may_pad};
  GcvRoutine routine = {.kind = &kind,
                        .n_kernels = 1,
                        .n_inputs = n_channels,
                        .takes_frame_data = TRUE,
                        .makes_batch = TRUE,
                        .n_outputs = n_channels,
                        .depth = in[0]->depth,
                        .width = output->width,
                        .height = output->height,
                        .parameters = &crops,
                        .parameters_size = sizeof crops};
  memcpy(routine.inputs, in, n_channels * sizeof *in);
  memcpy(routine.border_values, resize->padding, sizeof resize->padding);
  size_cpu_workspaces(&routine);
  memcpy(out, gcv_routine_add(&routine)->outputs, n_channels * sizeof *out);
}
