#include "common/plan/runner.h"

#include "common/cpu/stage.h"
#include "common/memory/pool.h"

/* Only grows. */
typedef struct {
  guint8 *data;
  gsize size;
} Room;

typedef struct {
  GcvRunner runner;
  GPtrArray *stages;
  Room scratch, state, routine_results;
} CpuRunner;

static GcvRunner *new_runner(GstObject *device, const GcvRunner *sibling) {
  CpuRunner *self = g_new0(CpuRunner, 1);
  self->runner.backend = &gcv_cpu_backend;
  self->stages = g_ptr_array_new_with_free_func((GDestroyNotify)gcv_cpu_stage_free);
  return &self->runner;
}

static void free_runner(GcvRunner *runner) {
  CpuRunner *self = (CpuRunner *)runner;
  g_ptr_array_unref(self->stages);
  g_free(self->scratch.data);
  g_free(self->state.data);
  g_free(self->routine_results.data);
  g_free(self);
}

/* Zeroed, so that row padding carries nothing of the process into a file. */
static GstMemory *allocate_frame(const GcvFormat *format, gpointer data) {
  const gsize size = format->layout.size;
  gpointer pixels = g_try_malloc0(size);
  return pixels ? gst_memory_new_wrapped(0, pixels, size, 0, size, pixels, g_free) : NULL;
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

static void forget(GcvRunner *runner) {
  g_ptr_array_set_size(((CpuRunner *)runner)->stages, 0);
}

static gboolean reserve(Room *room, gsize size) {
  if (room->size < size) {
    g_free(room->data);
    room->data = g_try_malloc(size);
    room->size = room->data ? size : 0;
  }
  return room->size >= size;
}

static gboolean prepare(GcvRunner *runner, GError **error) {
  CpuRunner *self = (CpuRunner *)runner;
  const GcvSchedule *schedule = runner->schedule;
  gboolean fits = reserve(&self->scratch, schedule->scratch_size) &&
                  reserve(&self->state, schedule->state_size) &&
                  reserve(&self->routine_results, schedule->results_size);
  while (fits && self->stages->len < schedule->stages->len) {
    GcvCpuStage *stage = gcv_cpu_stage_new(schedule, schedule->stages->pdata[self->stages->len]);
    fits = stage != NULL;
    if (stage)
      g_ptr_array_add(self->stages, stage);
  }
  if (!fits)
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                "Out of memory for intermediate results.");
  return fits;
}

static gboolean run(GcvRunner *runner, const GcvPlan *plan, const GcvFrame *output,
                    GcvResults *results, GError **error) {
  CpuRunner *self = (CpuRunner *)runner;
  gboolean ok = prepare(runner, error);
  GcvBinding binding = {.frames[GCV_OUTPUT_FRAME] = output,
                        .scratch = self->scratch.data,
                        .state = self->state.data,
                        .routine_results = self->routine_results.data,
                        .plan = plan,
                        .age = runner->age};
  for (int i = 0; i < plan->n_frames; i++)
    binding.frames[i] = &plan->frames[i];

  GcvHostMap maps[GCV_OUTPUT_FRAME + 1] = {0};
  for (int i = 0; ok && i <= GCV_OUTPUT_FRAME; i++) {
    const GstMapFlags flags = i == GCV_OUTPUT_FRAME ? GST_MAP_WRITE : GST_MAP_READ;
    ok = !binding.frames[i] || gcv_frame_map(binding.frames[i], flags, &maps[i], error);
    binding.planes[i] = maps[i].planes;
  }
  for (guint i = 0; ok && i < self->stages->len; i++)
    gcv_cpu_stage_run(self->stages->pdata[i], &binding, results ? results->accumulators : NULL);
  if (ok && results)
    gcv_schedule_find_routine_results(runner->schedule, binding.routine_results, results);
  for (int i = 0; i <= GCV_OUTPUT_FRAME; i++)
    gcv_frame_unmap(binding.frames[i], &maps[i]);
  return ok;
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
    .forget = forget,
    .prepare = prepare,
    .run = run,
    .drain = drain,
};
