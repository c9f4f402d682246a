#include "common/cuda/device/device-pool.h"
#include "common/cuda/program.h"
#include "common/memory/pool.h"
#include "common/plan/gpu.h"

/* So that upstream fills one while another uploads. */
#define PINNED_INPUTS 2
/* In a row on one other stream, before the runner moves there. */
#define FRAMES_TO_FOLLOW 8

typedef struct {
  GcvRunner runner;
  GcvStream stream;
  GcvExecutor executor;
  gboolean is_read_on_stream; /* downstream shares the stream */
  gboolean may_follow;        /* downstream has asked for no stream */
  GstCudaStream *foreign;     /* that the latest inputs were on, or NULL */
  int n_foreign;
} CudaRunner;

static const GcvBackend backend;

static GcvRunner *new_runner(GstObject *device, const GcvRunner *sibling) {
  CudaRunner *self = g_new0(CudaRunner, 1);
  self->runner.backend = &backend;
  self->runner.device = gst_object_ref(device);
  self->stream.context = GST_CUDA_CONTEXT(device);
  GstCudaStream *stream = sibling ? ((const CudaRunner *)sibling)->stream.cuda : NULL;
  self->stream.cuda = stream ? gst_cuda_stream_ref(stream) : NULL;
  gcv_executor_init(&self->executor, self->stream.context,
                    sibling ? &((const CudaRunner *)sibling)->executor : NULL);
  return &self->runner;
}

GcvRunner *gcv_gpu_runner_new(GstObject *device) {
  return new_runner(device, NULL);
}

static void free_runner(GcvRunner *runner) {
  CudaRunner *self = (CudaRunner *)runner;
  gst_cuda_context_push(self->stream.context);
  gcv_stream_clear(&self->stream);
  gst_clear_cuda_stream(&self->foreign);
  gcv_executor_clear(&self->executor);
  gst_cuda_context_pop(NULL);
  gst_object_unref(runner->device);
  g_free(self);
}

static gboolean drain(GcvRunner *runner, GError **error) {
  CudaRunner *self = (CudaRunner *)runner;
  GCV_MAKE_CURRENT(self->stream.context);
  return gcv_stream_finish(&self->stream, error);
}

static GstCudaStream *stream_of_pool(GstBufferPool *pool, GstCudaContext *context) {
  if (!GST_IS_CUDA_BUFFER_POOL(pool) || GST_CUDA_BUFFER_POOL_CAST(pool)->context != context)
    return NULL;
  g_autoptr(GstStructure) config = gst_buffer_pool_get_config(pool);
  return gst_buffer_pool_config_get_cuda_stream(config);
}

/* On one stream with downstream, neither has to wait for the other. Returns whether it changed. */
static gboolean choose_stream(CudaRunner *self, GstQuery *query) {
  g_autoptr(GstBufferPool) offered = NULL;
  if (query && gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &offered, NULL, NULL, NULL);
  GstCudaStream *stream = stream_of_pool(offered, self->stream.context);
  const gboolean was_read_on_stream = self->is_read_on_stream;
  self->is_read_on_stream =
      stream && !self->runner.fans_out && gcv_device_pool_is_read_on_stream(offered);
  self->may_follow = !stream;
  if (!stream && self->runner.wants_new_pool && self->foreign)
    stream = g_steal_pointer(&self->foreign);
  self->runner.wants_new_pool = FALSE;
  if (!stream && !self->stream.cuda)
    stream = gst_cuda_stream_new(self->stream.context);
  const gboolean changes = stream && stream != self->stream.cuda;
  if (changes && self->stream.cuda)
    drain(&self->runner, NULL);
  if (changes)
    gst_mini_object_replace((GstMiniObject **)&self->stream.cuda, GST_MINI_OBJECT_CAST(stream));
  gst_clear_cuda_stream(&stream);
  return changes || self->is_read_on_stream != was_read_on_stream;
}

static GstBufferPool *new_pool(CudaRunner *self, gboolean on_device) {
  return on_device
             ? gcv_device_pool_new(self->stream.context, self->stream.cuda, self->is_read_on_stream)
             : gcv_pinned_pool_new(self->stream.context, self->runner.owner);
}

/* Outputs are always ours, so kernels can count on their alignment, padding and stream. */
static GstBufferPool *decide_pool(GcvRunner *runner, const GcvFormat *format, gboolean on_device,
                                  GstQuery *query, GstBufferPool *current) {
  CudaRunner *self = (CudaRunner *)runner;
  if (!choose_stream(self, query) && gcv_pool_has_format(current, format) &&
      !GST_IS_CUDA_BUFFER_POOL(current) == !on_device)
    return current;
  return gcv_pool_start(new_pool(self, on_device), format, 0);
}

static void propose_pool(GcvRunner *runner, const GcvFormat *format, gboolean on_device,
                         GstQuery *query) {
  CudaRunner *self = (CudaRunner *)runner;
  GstCaps *caps = NULL;
  gboolean is_wanted = FALSE;
  gst_query_parse_allocation(query, &caps, &is_wanted);
  const guint min = on_device ? 0 : PINNED_INPUTS;
  guint size = format->layout.size;
  g_autoptr(GstBufferPool) pool = is_wanted ? new_pool(self, on_device) : NULL;
  if (pool) {
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, caps, size, min, 0);
    if (on_device && self->stream.cuda)
      gst_buffer_pool_config_set_cuda_stream(config, self->stream.cuda);
    gst_buffer_pool_set_config(pool, config);
    g_autoptr(GstStructure) taken = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_get_params(taken, NULL, &size, NULL, NULL);
  }
  gst_query_add_allocation_pool(query, pool, size, pool ? min : 0, 0);
}

static gboolean can_forward(GcvRunner *runner, GstBuffer *buffer, gboolean on_device) {
  GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
  if (!gst_is_cuda_memory(memory))
    return !on_device;
  return on_device && GST_OBJECT_CAST(GST_CUDA_MEMORY_CAST(memory)->context) == runner->device;
}

/* That rules out a decoder's surfaces, and an application's tensors. */
static gboolean can_overwrite(GcvRunner *runner, GstBuffer *buffer) {
  GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
  return GST_IS_CUDA_BUFFER_POOL(buffer->pool) && gst_buffer_n_memory(buffer) == 1 &&
         gst_is_cuda_memory(memory) && gcv_is_stream_ordered(memory);
}

static void free_program(GcvRunner *runner, gpointer program) {
  gcv_executor_free_program(&((CudaRunner *)runner)->executor, program);
}

static gboolean prepare(GcvRunner *runner, GcvSchedule *schedule, GError **error) {
  GcvExecutor *executor = &((CudaRunner *)runner)->executor;
  return gcv_executor_prepare(executor, schedule, executor->unaligned_frames, !runner->is_spare,
                              error);
}

static gboolean is_ready(GcvRunner *runner, const GcvSchedule *schedule) {
  return gcv_program_is_ready(schedule->program);
}

static gboolean is_unaligned(const GcvFrame *frame, const GcvPlanes *planes) {
  gsize bits = 0;
  for (int plane = 0; plane < frame->format->n_planes; plane++)
    bits |= GPOINTER_TO_SIZE(planes->data[plane]) | planes->stride[plane];
  if (frame->x == 0)
    return bits % 16 != 0;
  bits = 0;
  for (int c = 0; c < frame->format->type->channels; c++) {
    const GcvPlane plane = gcv_frame_channel(frame, planes, c);
    bits |= GPOINTER_TO_SIZE(plane.data) | plane.pitch;
  }
  return bits % 16 != 0;
}

/* Fences between two streams cost the host as much as a launch, and run nothing side by side. */
static void watch_input_stream(CudaRunner *self, GstCudaStream *foreign) {
  if (foreign != self->foreign) {
    gst_mini_object_replace((GstMiniObject **)&self->foreign, GST_MINI_OBJECT_CAST(foreign));
    self->n_foreign = 0;
  }
  self->runner.wants_new_pool =
      foreign && self->may_follow && ++self->n_foreign >= FRAMES_TO_FOLLOW;
}

static gboolean submit(GcvRunner *runner, GcvSchedule *schedule, const GcvPlan *plan,
                       const GcvFrame *output, GError **error) {
  CudaRunner *self = (CudaRunner *)runner;
  GcvStream *stream = &self->stream;
  GCV_MAKE_CURRENT(stream->context);
  if (!stream->cuda)
    return gcv_driver_fail_to_allocate("creating a stream", error);

  GcvBinding binding;
  binding.plan = plan;
  binding.age = runner->age;
  guint unaligned = 0;
  gboolean ok = TRUE;
  const gboolean is_in_place = gcv_plan_is_in_place(plan, output);
  for (int i = 0; ok && i < plan->n_frames; i++) {
    binding.frames[i] = &plan->frames[i];
    ok = gcv_stream_use(stream, i == 0 && is_in_place ? GCV_OUTPUT_FRAME : i, &plan->frames[i],
                        &binding.planes[i], error);
    unaligned |= (guint)(ok && is_unaligned(&plan->frames[i], &binding.planes[i])) << i;
  }
  watch_input_stream(self, stream->must_wait ? NULL : stream->uses[0].other_stream);
  binding.frames[GCV_OUTPUT_FRAME] = output;
  if (ok && output) {
    GcvPlanes *planes = &binding.planes[GCV_OUTPUT_FRAME];
    if (is_in_place)
      *planes = binding.planes[0];
    else
      ok = gcv_stream_use(stream, GCV_OUTPUT_FRAME, output, planes, error);
    unaligned |= (guint)(ok && is_unaligned(output, planes)) << GCV_OUTPUT_FRAME;
  }
  ok = ok && gcv_executor_prepare(&self->executor, schedule, unaligned, !runner->is_spare, error);
  const gboolean starts = ok && (!runner->hurries || is_ready(runner, schedule));
  ok = starts &&
       gcv_executor_launch(&self->executor, stream, schedule, &binding, runner->n_tickets, error);
  /* Kernels that did start must not outlast the frames, nor write into the next results. */
  stream->must_wait |= starts && !ok;
  return gcv_stream_release(stream, error) && ok;
}

static void issue_ticket(GcvRunner *runner, const GcvSchedule *schedule, GcvTicket *ticket) {
  gcv_executor_issue_ticket(&((CudaRunner *)runner)->executor, schedule, ticket);
}

static gboolean redeem(GcvRunner *runner, const GcvTicket *ticket, gboolean waits,
                       GcvResults *results, GError **error) {
  return gcv_ticket_redeem(ticket, waits ? &((CudaRunner *)runner)->stream : NULL, results, error);
}

static gboolean collect(GcvRunner *runner, const GcvSchedule *schedule, GcvResults *results,
                        GError **error) {
  GcvTicket ticket;
  issue_ticket(runner, schedule, &ticket);
  return redeem(runner, &ticket, TRUE, results, error);
}

static const GcvBackend backend = {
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
    .issue_ticket = issue_ticket,
    .redeem = redeem,
    .free_program = free_program,
    .drain = drain,
};
