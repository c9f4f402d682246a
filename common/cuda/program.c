#include "common/cuda/program.h"

#include <string.h>

#include "common/cuda/nvrtc/compiler.h"
#include "common/cuda/nvrtc/kernel-cache.h"

#define MAX_ARGUMENT_BYTES 4096
#define TABLE_ALIGNMENT 16
#define MIN_ROOM (256 << 10)
#define SLOT_ALIGNMENT ((gsize)128)
#define ACCUMULATORS_SIZE GST_ROUND_UP_N(GCV_MAX_CHANNELS * sizeof(GcvAccumulator), SLOT_ALIGNMENT)
#define SIZE_FOR_TICKETS (2 << 20)

struct GcvProgram {
  guint unaligned_frames;
  GPtrArray *kernels; /* GcvKernel */
  GcvCachedKernel **cached;
  CUfunction *functions; /* NULL until all are loaded */
};

void gcv_executor_init(GcvExecutor *executor, GstCudaContext *context, const GcvExecutor *sibling) {
  const int device = gcv_device_number(context), architecture = gcv_device_architecture(device);
  *executor = (GcvExecutor){.device = {architecture, gcv_compiler_target(architecture, NULL),
                                       gcv_device_count_multiprocessors(device)},
                            .context = context,
                            .requests = sibling ? g_ptr_array_ref(sibling->requests)
                                                : gcv_kernel_requests_new()};
}

void gcv_executor_clear(GcvExecutor *executor) {
  g_ptr_array_unref(executor->requests);
  gcv_allocation_clear(&executor->scratch);
  gcv_allocation_clear(&executor->tables);
  gcv_allocation_clear(&executor->frame_data);
  gcv_allocation_clear(&executor->block_accumulators);
  gcv_allocation_clear(&executor->state);
  gcv_allocation_clear(&executor->results);
  for (int i = 0; i < GCV_MAX_OPERATIONS; i++)
    gcv_allocation_clear(&executor->atlases[i].memory);
}

void gcv_executor_free_program(GcvExecutor *executor, GcvProgram *program) {
  if (executor->resident == program)
    executor->resident = NULL;
  g_ptr_array_unref(program->kernels);
  g_free(program->cached);
  g_free(program->functions);
  g_free(program);
}

static void start_compiling(GcvExecutor *executor, GcvProgram *program, gboolean is_urgent) {
  program->cached = g_new(GcvCachedKernel *, program->kernels->len);
  for (guint i = 0; i < program->kernels->len; i++) {
    const GcvKernel *kernel = program->kernels->pdata[i];
    program->cached[i] = gcv_kernel_cache_find(kernel->source->str, executor->device.architecture);
    gcv_kernel_requests_add(executor->requests, program->cached[i], executor->context, is_urgent);
  }
}

gboolean gcv_executor_prepare(GcvExecutor *executor, GcvSchedule *schedule, guint unaligned_frames,
                              gboolean is_urgent, GError **error) {
  GcvProgram *program = schedule->program;
  if (program && program->unaligned_frames == unaligned_frames)
    return TRUE;
  if (program)
    gcv_executor_free_program(executor, g_steal_pointer(&schedule->program));

  program = g_new0(GcvProgram, 1);
  program->unaligned_frames = executor->unaligned_frames = unaligned_frames;
  program->kernels = g_ptr_array_new_with_free_func((GDestroyNotify)gcv_kernel_free);
  gcv_kernels_add(program->kernels, schedule, unaligned_frames, executor->device.n_multiprocessors);
  for (guint i = 0; i < program->kernels->len; i++) {
    const GcvKernel *kernel = program->kernels->pdata[i];
    if (kernel->arguments->len > MAX_ARGUMENT_BYTES) {
      g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
                  "%s are too much for one kernel. Set fuse=false on one.", kernel->stage->covers);
      gcv_executor_free_program(executor, program);
      return FALSE;
    }
  }
  start_compiling(executor, program, is_urgent);
  schedule->program = program;
  return TRUE;
}

gboolean gcv_program_is_ready(const GcvProgram *program) {
  for (guint i = 0; !program->functions && i < program->kernels->len; i++)
    if (!gcv_cached_kernel_is_ready(program->cached[i]))
      return FALSE;
  return TRUE;
}

static gboolean reserve(GcvAllocation *allocation, GcvAllocationKind kind, gsize size,
                        GcvStream *stream, GError **error) {
  if (size <= allocation->size)
    return TRUE;
  if (allocation->pointer && !gcv_stream_finish(stream, error))
    return FALSE;
  gcv_allocation_clear(allocation);
  return gcv_driver_check(
      gcv_allocation_init(allocation, stream->context, kind, size, stream->cuda),
      kind == GCV_ALLOCATION_DEVICE ? "making room for intermediate results"
                                    : "pinning host memory for statistics",
      error);
}

/* So that a growing window, or more boxes, seldom free memory. */
static gboolean reserve_with_room(GcvAllocation *allocation, gsize size, GcvStream *stream,
                                  GError **error) {
  return size <= allocation->size ||
         reserve(allocation, GCV_ALLOCATION_DEVICE, MAX(2 * size, MIN_ROOM), stream, error);
}

/* The driver has copied pageable memory by the time this returns. */
static gboolean upload(guint8 *to, gconstpointer from, gsize size, GcvStream *stream,
                       GError **error) {
  return gcv_driver_check(gcv_driver.cuMemcpyHtoDAsync((CUdeviceptr)to, from, size,
                                                       gst_cuda_stream_get_handle(stream->cuda)),
                          "uploading tables", error);
}

static void set_pointer(GcvKernel *kernel, gsize offset, gconstpointer pointer) {
  memcpy(kernel->arguments->data + offset, &pointer, sizeof pointer);
}

/* Lays the tables out one after another, each once, and gives each patch its table's offset. */
static GByteArray *gather_tables(GcvProgram *program, GPtrArray *pointers) {
  GByteArray *all = g_byte_array_new();
  g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
  for (guint k = 0; k < program->kernels->len; k++) {
    GcvKernel *kernel = program->kernels->pdata[k];
    for (guint p = 0; p < kernel->patches->len; p++) {
      const GcvPatch *patch = &g_array_index(kernel->patches, GcvPatch, p);
      if (!patch->table)
        continue;
      gsize size = 0;
      gconstpointer data = g_bytes_get_data(patch->table, &size);
      if (!g_hash_table_contains(offsets, data)) {
        g_hash_table_insert(offsets, (gpointer)data, GUINT_TO_POINTER(all->len));
        g_byte_array_append(all, data, size);
        g_byte_array_append(all, (guint8[TABLE_ALIGNMENT]){0}, -all->len % TABLE_ALIGNMENT);
      }
      set_pointer(kernel, patch->offset, g_hash_table_lookup(offsets, data));
      g_ptr_array_add(pointers, kernel->arguments->data + patch->offset);
    }
  }
  return all;
}

static gboolean upload_tables(GcvExecutor *executor, GcvProgram *program, GcvStream *stream,
                              GError **error) {
  g_autoptr(GPtrArray) pointers = g_ptr_array_new();
  g_autoptr(GByteArray) tables = gather_tables(program, pointers);
  if (tables->len == 0)
    return TRUE;
  if (!reserve_with_room(&executor->tables, tables->len, stream, error))
    return FALSE;
  for (guint i = 0; i < pointers->len; i++)
    *(gsize *)pointers->pdata[i] += GPOINTER_TO_SIZE(executor->tables.pointer);
  return upload(executor->tables.pointer, tables->data, tables->len, stream, error);
}

static gboolean reserve_for_schedule(GcvExecutor *executor, GcvStream *stream,
                                     const GcvSchedule *schedule, GError **error) {
  const gsize cache_size = GCV_HAS_FAST_DOUBLES(executor->device.target) ? 0 : schedule->cache_size;
  return reserve(&executor->scratch, GCV_ALLOCATION_DEVICE,
                 schedule->scratch_size + schedule->workspace_size + cache_size, stream, error) &&
         reserve(&executor->state, GCV_ALLOCATION_DEVICE, schedule->state_size, stream, error) &&
         reserve(&executor->block_accumulators, GCV_ALLOCATION_DEVICE,
                 schedule->accumulator_wants ? GCV_MAX_CHANNELS * sizeof(GcvBlockAccumulators) : 0,
                 stream, error) &&
         (!schedule->workspace_size ||
          gcv_driver_check(gcv_driver.cuMemsetD8Async(
                               (CUdeviceptr)executor->scratch.pointer + schedule->scratch_size, 0,
                               schedule->workspace_size, gst_cuda_stream_get_handle(stream->cuda)),
                           "clearing a workspace", error));
}

static gboolean load_kernels(const GcvExecutor *executor, GcvProgram *program, GError **error) {
  g_autofree CUfunction *functions = g_new(CUfunction, program->kernels->len);
  for (guint i = 0; i < program->kernels->len; i++) {
    GcvKernel *kernel = program->kernels->pdata[i];
    if (!gcv_cached_kernel_load(program->cached[i], &functions[i], error))
      return FALSE;
    int resident = 0;
    gcv_driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &resident, functions[i], (int)(kernel->block[0] * kernel->block[1]), kernel->shared_bytes);
    gcv_kernel_fit(kernel, MAX(resident, 1) * executor->device.n_multiprocessors);
  }
  program->functions = g_steal_pointer(&functions);
  return TRUE;
}

static gboolean make_resident(GcvExecutor *executor, GcvStream *stream, const GcvSchedule *schedule,
                              GError **error) {
  GcvProgram *program = schedule->program;
  const gboolean ok = (program->functions || load_kernels(executor, program, error)) &&
                      reserve_for_schedule(executor, stream, schedule, error) &&
                      upload_tables(executor, program, stream, error);
  executor->resident = ok ? program : NULL;
  return ok;
}

/* One allocation serves every stage, since the copy waits for the kernels before it. */
static gboolean upload_frame_data(GcvExecutor *executor, GcvStream *stream, GBytes *frame_data,
                                  GError **error) {
  gsize size = 0;
  gconstpointer data = g_bytes_get_data(frame_data, &size);
  return reserve_with_room(&executor->frame_data, size, stream, error) &&
         upload(executor->frame_data.pointer, data, size, stream, error);
}

static gboolean upload_atlas(GcvDeviceAtlas *atlas, GcvStream *stream, const GcvAtlasView *view,
                             GError **error) {
  const gsize known = atlas->serial == view->serial ? atlas->size : 0;
  if (view->size <= known)
    return TRUE;
  atlas->serial = 0;
  if (!reserve(&atlas->memory, GCV_ALLOCATION_DEVICE, view->capacity, stream, error) ||
      !upload(atlas->memory.pointer + known, view->bytes + known, view->size - known, stream,
              error))
    return FALSE;
  atlas->serial = view->serial;
  atlas->size = view->size;
  return TRUE;
}

static gsize slot_size(const GcvSchedule *schedule) {
  return ACCUMULATORS_SIZE + GST_ROUND_UP_N(schedule->results_size, SLOT_ALIGNMENT);
}

static guint8 *latest_slot(const GcvExecutor *executor, const GcvSchedule *schedule) {
  return executor->results.pointer + executor->slot * slot_size(schedule);
}

static void mark_pending(void *words, gsize size) {
  for (gsize w = 0; w < size / sizeof(guint64); w++)
    ((guint64 *)words)[w] = GCV_PENDING;
}

/* Gives the kernels the next slot for their results. */
static gboolean place_results(GcvExecutor *executor, GcvStream *stream, const GcvSchedule *schedule,
                              GcvBinding *binding, int n_tickets, GError **error) {
  const gsize size = slot_size(schedule);
  executor->n_slots = MIN((int)MAX(SIZE_FOR_TICKETS / size, 2), n_tickets);
  if (!reserve(&executor->results, GCV_ALLOCATION_PINNED, executor->n_slots * size, stream, error))
    return FALSE;
  executor->slot = (executor->slot + 1) % executor->n_slots;
  GcvAccumulator *accumulators = (GcvAccumulator *)latest_slot(executor, schedule);
  binding->routine_results = latest_slot(executor, schedule) + ACCUMULATORS_SIZE;
  const GPtrArray *kernels = ((const GcvProgram *)schedule->program)->kernels;
  for (guint k = 0; k < kernels->len; k++) {
    GcvKernel *kernel = kernels->pdata[k];
    const GcvStage *stage = kernel->stage;
    GcvLaunch *launch = (GcvLaunch *)kernel->arguments->data;
    if (stage->routine && stage->routine->result_size) {
      launch->results = binding->routine_results + stage->result_offset;
      mark_pending(launch->results, stage->routine->awaited_size);
    } else if (stage->n_measures) {
      launch->table = executor->block_accumulators.pointer;
      launch->results = accumulators;
      mark_pending(accumulators, stage->n_measures * sizeof *accumulators);
      accumulators += stage->n_measures;
    }
  }
  return TRUE;
}

gboolean gcv_executor_launch(GcvExecutor *executor, GcvStream *stream, const GcvSchedule *schedule,
                             GcvBinding *binding, int n_tickets, GError **error) {
  const GcvProgram *program = schedule->program;
  const gboolean is_new = executor->resident != program;
  if (is_new && !make_resident(executor, stream, schedule, error))
    return FALSE;
  const GBytes *uploaded = NULL;
  binding->scratch = executor->scratch.pointer;
  binding->state = executor->state.pointer;
  binding->routine_results = NULL;
  if ((schedule->results_size || (schedule->goals & GCV_GOAL_MEASURE)) &&
      !place_results(executor, stream, schedule, binding, n_tickets, error))
    return FALSE;
  GcvKernel *const *kernels = (GcvKernel *const *)program->kernels->pdata;
  for (guint k = 0; k < program->kernels->len; k += gcv_stage_count_kernels(kernels[k]->stage)) {
    const GcvRoutine *routine = kernels[k]->stage->routine;
    GBytes *data =
        routine && routine->takes_frame_data ? gcv_binding_frame_data(binding, routine) : NULL;
    const gboolean has_data = data && g_bytes_get_size(data) > 0;
    if (has_data && data != uploaded && !upload_frame_data(executor, stream, data, error))
      return FALSE;
    uploaded = has_data ? data : uploaded;
    GcvDeviceAtlas *atlas =
        has_data && routine->takes_atlas ? &executor->atlases[routine->outputs[0]->owner] : NULL;
    if (atlas && !upload_atlas(atlas, stream, g_bytes_get_data(data, NULL), error))
      return FALSE;
    const GcvStageLaunch stage = {&kernels[k],
                                  &program->functions[k],
                                  &executor->device,
                                  stream->cuda,
                                  binding,
                                  has_data ? executor->frame_data.pointer : NULL,
                                  atlas ? atlas->memory.pointer : NULL,
                                  is_new};
    if (!gcv_driver_check(gcv_launch_stage(&stage), "launching a kernel", error)) {
      /* The workspace may be half used. */
      executor->resident = NULL;
      return FALSE;
    }
  }
  return TRUE;
}

void gcv_executor_issue_ticket(const GcvExecutor *executor, const GcvSchedule *schedule,
                               GcvTicket *ticket) {
  const guint8 *slot = latest_slot(executor, schedule);
  *ticket = (GcvTicket){.capacity = executor->n_slots};
  const GcvAccumulator *next = (const GcvAccumulator *)slot;
  for (guint i = 0; i < schedule->stages->len; i++) {
    const GcvStage *stage = schedule->stages->pdata[i];
    for (int m = 0; m < stage->n_measures; m++)
      ticket->accumulators[stage->measures[m].channel] = next++;
  }
  for (int i = 0; i < GCV_MAX_CHANNELS && schedule->reporters[i]; i++) {
    ticket->of_routines[i] = slot + ACCUMULATORS_SIZE + schedule->reporters[i]->result_offset;
    ticket->awaited_sizes[i] = schedule->reporters[i]->routine->awaited_size;
  }
}

/* Watching the words arrive is microseconds quicker than asking the driver. */
static gboolean watch_arrive(const void *words, gsize size, gint64 deadline) {
  for (gsize w = 0; words && w < size / sizeof(guint64); w++)
    while (__atomic_load_n((const guint64 *)words + w, __ATOMIC_ACQUIRE) == GCV_PENDING)
      if (g_get_monotonic_time() > deadline)
        return FALSE;
  return TRUE;
}

static gboolean finish(GcvStream *stream, GError **error) {
  GCV_MAKE_CURRENT(stream->context);
  return gcv_stream_finish(stream, error);
}

gboolean gcv_ticket_redeem(const GcvTicket *ticket, GcvStream *stream, GcvResults *results,
                           GError **error) {
  const gint64 deadline = stream ? g_get_monotonic_time() + GCV_SPIN_MICROSECONDS : 0;
  for (int c = 0; c < GCV_MAX_CHANNELS; c++) {
    if (!(watch_arrive(ticket->accumulators[c], sizeof(GcvAccumulator), deadline) &&
          watch_arrive(ticket->of_routines[c], ticket->awaited_sizes[c], deadline)) &&
        !(stream && finish(stream, error)))
      return FALSE;
    if (ticket->accumulators[c])
      results->accumulators[c] = *ticket->accumulators[c];
    else
      gcv_accumulator_init(&results->accumulators[c]);
    results->of_routines[c] = ticket->of_routines[c];
  }
  return TRUE;
}
