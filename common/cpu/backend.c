#include "common/plan/runner.h"

#include "common/cpu/stage.h"
#include "common/memory/pool.h"
#include "common/rows/rows.h"
#include "common/rows/threads.h"

/* Only grows. */
typedef struct {
  guint8 *data;
  gsize size;
} Room;

typedef struct {
  GcvRunner runner;
  Room scratch, state, routine_results;
  GcvAccumulator accumulators[GCV_MAX_CHANNELS];
} CpuRunner;

static GcvRunner *new_runner(GstObject *device, const GcvRunner *sibling) {
  CpuRunner *self = g_new0(CpuRunner, 1);
  self->runner.backend = &gcv_cpu_backend;
  return &self->runner;
}

static void free_runner(GcvRunner *runner) {
  CpuRunner *self = (CpuRunner *)runner;
  free(self->scratch.data);
  free(self->state.data);
  free(self->routine_results.data);
  g_free(self);
}

/* Zeroed, so that row padding carries nothing of the process into a file. */
static GstMemory *allocate_frame(const GcvFormat *format, gpointer data) {
  const gsize size = format->layout.size;
  gpointer room = g_try_malloc0(size + GCV_CACHE_LINE);
  return room ? gst_memory_new_wrapped(0, gcv_align_to_line(room), size, 0, size, room, g_free)
              : NULL;
}

static gboolean configure_offered_pool(GstBufferPool *pool, const GcvFormat *format,
                                       GstQuery *query) {
  GstCaps *caps = NULL;
  guint size = 0, min = 0, max = 0;
  gst_query_parse_allocation(query, &caps, NULL);
  gst_query_parse_nth_allocation_pool(query, 0, NULL, &size, &min, &max);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, MAX(size, format->layout.size), min, max);
  if (gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL))
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE);
}

static GstBufferPool *decide_pool(GcvRunner *runner, const GcvFormat *format, gboolean on_device,
                                  GstQuery *query, GstBufferPool *current) {
  g_autoptr(GstBufferPool) offered = NULL;
  if (query && gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &offered, NULL, NULL, NULL);
  if (offered && !format->is_contiguous && configure_offered_pool(offered, format, query))
    return offered == current ? current : g_steal_pointer(&offered);
  if (gcv_pool_has_format(current, format))
    return current;
  return gcv_pool_start(gcv_pool_new(allocate_frame, NULL, NULL), format, 0);
}

static void propose_pool(GcvRunner *runner, const GcvFormat *format, gboolean on_device,
                         GstQuery *query) {}

static gboolean can_forward(GcvRunner *runner, GstBuffer *buffer, gboolean on_device) {
  return TRUE;
}

/* Other memory may be a device's, or a decoder's reference picture. */
static gboolean can_overwrite(GcvRunner *runner, GstBuffer *buffer) {
  return gst_buffer_n_memory(buffer) == 1 &&
         gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), GST_ALLOCATOR_SYSMEM);
}

/* A program is an array of GcvCpuStage. */
static void free_program(GcvRunner *runner, gpointer program) {
  g_ptr_array_unref(program);
}

static gboolean fail_to_allocate(GError **error) {
  g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
              "Out of memory for intermediate results.");
  return FALSE;
}

static gboolean reserve(Room *room, gsize size) {
  if (room->size < size) {
    free(room->data);
    room->data = gcv_rows_new(1, size);
    room->size = room->data ? size : 0;
  }
  return room->size >= size;
}

/* Fused elements keep to the lowest limit among them. */
static int count_threads(const GcvSchedule *schedule) {
  int count = gcv_count_threads(0);
  for (int i = 0; i < schedule->n_operations; i++)
    count = MIN(count, gcv_count_threads(schedule->operations[i]->settings->n_threads));
  return count;
}

static gboolean prepare(GcvRunner *runner, GcvSchedule *schedule, GError **error) {
  g_autoptr(GPtrArray) stages = g_ptr_array_new_with_free_func((GDestroyNotify)gcv_cpu_stage_free);
  while (stages->len < schedule->stages->len) {
    GcvCpuStage *stage =
        gcv_cpu_stage_new(schedule, schedule->stages->pdata[stages->len], count_threads(schedule));
    if (!stage)
      return fail_to_allocate(error);
    g_ptr_array_add(stages, stage);
  }
  schedule->program = g_steal_pointer(&stages);
  return TRUE;
}

static gboolean is_ready(GcvRunner *runner, const GcvSchedule *schedule) {
  return TRUE;
}

static void fill_spare_row(const GcvFrame *output) {
  const GcvFormat *format = output->format;
  GstMapInfo map;
  if (gcv_format_has_spare_row(format) && output->layout.size >= format->layout.size &&
      gcv_layout_equal(&output->layout, &format->layout, format->n_planes) &&
      gst_buffer_map(output->buffer, &map, GST_MAP_READWRITE)) {
    gcv_format_fill_spare_row(format, map.data);
    gst_buffer_unmap(output->buffer, &map);
  }
}

static void run_batch(GcvCpuStage *stage, const GcvRoutine *routine, GcvBinding binding) {
  const GcvBatch *batch = g_bytes_get_data(gcv_binding_frame_data(&binding, routine), NULL);
  const GcvFormat *format = binding.frames[GCV_OUTPUT_FRAME]->format;
  for (; binding.item < batch->count; binding.item++) {
    gcv_cpu_stage_run(stage, &binding, NULL);
    for (int plane = 0; plane < format->n_planes; plane++)
      binding.planes[GCV_OUTPUT_FRAME].data[plane] += gcv_format_item_size(format);
  }
}

static gboolean submit(GcvRunner *runner, GcvSchedule *schedule, const GcvPlan *plan,
                       const GcvFrame *output, GError **error) {
  CpuRunner *self = (CpuRunner *)runner;
  if (!reserve(&self->scratch, schedule->scratch_size) ||
      !reserve(&self->state, schedule->state_size) ||
      !reserve(&self->routine_results, schedule->results_size))
    return fail_to_allocate(error);
  if (!schedule->program && !prepare(runner, schedule, error))
    return FALSE;
  for (int c = 0; c < GCV_MAX_CHANNELS; c++)
    gcv_accumulator_init(&self->accumulators[c]);
  GcvBinding binding = {.frames[GCV_OUTPUT_FRAME] = output,
                        .scratch = self->scratch.data,
                        .state = self->state.data,
                        .routine_results = self->routine_results.data,
                        .plan = plan,
                        .age = runner->age};
  for (int i = 0; i < plan->n_frames; i++)
    binding.frames[i] = &plan->frames[i];

  gboolean ok = TRUE;
  GcvHostMap maps[GCV_OUTPUT_FRAME + 1] = {0};
  const gboolean is_in_place = gcv_plan_is_in_place(plan, output);
  for (int i = is_in_place; ok && i <= GCV_OUTPUT_FRAME; i++) {
    const GstMapFlags flags = i != GCV_OUTPUT_FRAME ? GST_MAP_READ
                              : is_in_place         ? GST_MAP_READWRITE
                                                    : GST_MAP_WRITE;
    ok = !binding.frames[i] || gcv_frame_map(binding.frames[i], flags, &maps[i], error);
    binding.planes[i] = maps[i].planes;
  }
  if (is_in_place)
    binding.planes[0] = binding.planes[GCV_OUTPUT_FRAME];
  const GPtrArray *stages = schedule->program;
  for (guint i = 0; ok && i < stages->len; i++) {
    const GcvRoutine *routine = ((const GcvStage *)schedule->stages->pdata[i])->routine;
    if (routine && routine->makes_batch)
      run_batch(stages->pdata[i], routine, binding);
    else
      gcv_cpu_stage_run(stages->pdata[i], &binding, self->accumulators);
  }
  for (int i = 0; i <= GCV_OUTPUT_FRAME; i++)
    gcv_frame_unmap(binding.frames[i], &maps[i]);
  if (ok && output)
    fill_spare_row(output);
  return ok;
}

static gboolean collect(GcvRunner *runner, const GcvSchedule *schedule, GcvResults *results,
                        GError **error) {
  const CpuRunner *self = (CpuRunner *)runner;
  memcpy(results->accumulators, self->accumulators, sizeof self->accumulators);
  gcv_schedule_find_routine_results(schedule, self->routine_results.data, results);
  return TRUE;
}

static gboolean drain(GcvRunner *runner, GError **error) {
  return TRUE;
}

const GcvBackend gcv_cpu_backend = {
    .new_runner = new_runner,
    .free = free_runner,
    .decide_pool = decide_pool,
    .propose_pool = propose_pool,
    .can_forward = can_forward,
    .can_overwrite = can_overwrite,
    .prepare = prepare,
    .is_ready = is_ready,
    .submit = submit,
    .collect = collect,
    .free_program = free_program,
    .drain = drain,
};
