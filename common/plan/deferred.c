#include "common/plan/runner.h"

#include "common/log/debug.h"
#include "common/memory/pool.h"

typedef struct {
  GstMemory memory;
  const GcvBackend *backend;
  GstObject *device;
  GMutex lock;
  GstBuffer *result;
  GstMapInfo map;
  GcvPlan plan;
} Deferred;

static void compute(Deferred *self) {
  g_autoptr(GError) error = NULL;
  GcvRunner *runner = self->backend->new_runner(self->device, NULL);
  GstBufferPool *pool =
      self->backend->decide_pool(runner, gcv_plan_output_format(&self->plan), FALSE, NULL, NULL);
  self->result = gcv_runner_run_into_pool(runner, &self->plan, pool, NULL, &error);
  if (self->result && !gst_buffer_map(self->result, &self->map, GST_MAP_READWRITE))
    gst_clear_buffer(&self->result);
  if (error)
    GST_ERROR("%s", error->message);
  gcv_pool_stop(pool);
  gcv_runner_free(runner);
}

static gpointer map_deferred(GstMemory *memory, GstMapFlags flags) {
  Deferred *self = (Deferred *)memory;
  g_mutex_lock(&self->lock);
  if (!self->result)
    compute(self);
  gpointer data = self->result ? self->map.data : NULL;
  g_mutex_unlock(&self->lock);
  return data;
}

static void free_deferred(GstMemory *memory) {
  Deferred *self = (Deferred *)memory;
  if (self->result) {
    gst_buffer_unmap(self->result, &self->map);
    gst_buffer_unref(self->result);
  }
  gcv_plan_clear(&self->plan);
  gst_clear_object(&self->device);
  g_mutex_clear(&self->lock);
  g_free(self);
}

static GcvMemoryKind deferred_kind = {"GcvDeferred", map_deferred, free_deferred};

GstMemory *gcv_deferred_new(GcvPlan *plan, const GcvRunner *runner) {
  Deferred *self = g_new(Deferred, 1);
  gcv_memory_init(&self->memory, &deferred_kind, gcv_plan_output_format(plan)->layout.size);
  self->backend = runner->backend;
  self->device = runner->device ? gst_object_ref(runner->device) : NULL;
  g_mutex_init(&self->lock);
  self->result = NULL;
  self->plan = *plan;
  plan->n_operations = plan->n_frames = 0;
  return &self->memory;
}

GcvPlan *gcv_deferred_peek_plan(GstBuffer *buffer, const GcvRunner *runner) {
  Deferred *self = (Deferred *)gcv_buffer_peek_memory(buffer, &deferred_kind);
  const gboolean is_free = self && gst_buffer_is_writable(buffer) &&
                           GST_MINI_OBJECT_REFCOUNT_VALUE(self) == 1 && !self->result;
  return is_free && self->device == runner->device ? &self->plan : NULL;
}

void gcv_deferred_update(GstBuffer *buffer) {
  Deferred *self = (Deferred *)gst_buffer_peek_memory(buffer, 0);
  self->memory.size = self->memory.maxsize = gcv_plan_output_format(&self->plan)->layout.size;
}
