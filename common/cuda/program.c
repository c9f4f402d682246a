#include "common/cuda/program.h"

#include <string.h>

#include "common/cuda/nvrtc/compiler.h"
#include "common/cuda/nvrtc/kernel-cache.h"

#define MAX_ARGUMENT_BYTES 4096
#define TABLE_ALIGNMENT 16
#define MIN_TABLES_SIZE (64 << 10)

void gcv_program_init(GcvProgram *program, GstCudaContext *context) {
  const int device = gcv_device_number(context), architecture = gcv_device_architecture(device);
  *program = (GcvProgram){{architecture, gcv_compiler_target(architecture, NULL),
                           gcv_device_count_multiprocessors(device)},
                          g_ptr_array_new_with_free_func((GDestroyNotify)gcv_kernel_free)};
}

void gcv_program_unload(GcvProgram *program) {
  g_ptr_array_set_size(program->kernels, 0);
  g_clear_pointer(&program->functions, g_free);
}

void gcv_program_clear(GcvProgram *program) {
  gcv_program_unload(program);
  g_ptr_array_unref(program->kernels);
  gcv_allocation_clear(&program->scratch);
  gcv_allocation_clear(&program->tables);
  gcv_allocation_clear(&program->block_accumulators);
  gcv_allocation_clear(&program->state);
  gcv_allocation_clear(&program->accumulators);
  gcv_allocation_clear(&program->routine_results);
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

static gboolean upload_tables(GcvProgram *program, GcvStream *stream, GError **error) {
  g_autoptr(GPtrArray) pointers = g_ptr_array_new();
  g_autoptr(GByteArray) tables = gather_tables(program, pointers);
  if (tables->len == 0)
    return TRUE;
  /* With room to spare, so that a growing window seldom frees memory. */
  if (tables->len > program->tables.size &&
      !reserve(&program->tables, GCV_ALLOCATION_DEVICE, MAX(2 * tables->len, MIN_TABLES_SIZE),
               stream, error))
    return FALSE;
  for (guint i = 0; i < pointers->len; i++)
    *(gsize *)pointers->pdata[i] += GPOINTER_TO_SIZE(program->tables.pointer);
  /* The driver has copied pageable memory by the time this returns. */
  return gcv_driver_check(gcv_driver.cuMemcpyHtoDAsync((CUdeviceptr)program->tables.pointer,
                                                       tables->data, tables->len,
                                                       gst_cuda_stream_get_handle(stream->cuda)),
                          "uploading tables", error);
}

static gboolean reserve_for_schedule(GcvProgram *program, GcvStream *stream,
                                     const GcvSchedule *schedule, GError **error) {
  return reserve(&program->scratch, GCV_ALLOCATION_DEVICE,
                 schedule->scratch_size + schedule->workspace_size, stream, error) &&
         reserve(&program->state, GCV_ALLOCATION_DEVICE, schedule->state_size, stream, error) &&
         reserve(&program->routine_results, GCV_ALLOCATION_PINNED, schedule->results_size, stream,
                 error) &&
         (!schedule->workspace_size ||
          gcv_driver_check(gcv_driver.cuMemsetD8Async(
                               (CUdeviceptr)program->scratch.pointer + schedule->scratch_size, 0,
                               schedule->workspace_size, gst_cuda_stream_get_handle(stream->cuda)),
                           "clearing a workspace", error));
}

static void *results_of(const GcvKernel *kernel) {
  return ((const GcvLaunch *)kernel->arguments->data)->results;
}

static gboolean place_results(GcvProgram *program, GcvStream *stream, GError **error) {
  int used = 0;
  for (guint k = 0; k < program->kernels->len; k++) {
    GcvKernel *kernel = program->kernels->pdata[k];
    if (kernel->stage->routine && kernel->stage->routine->result_size)
      set_pointer(kernel, G_STRUCT_OFFSET(GcvLaunch, results),
                  program->routine_results.pointer + kernel->stage->result_offset);
    if (!kernel->stage->n_measures)
      continue;
    if (!reserve(&program->block_accumulators, GCV_ALLOCATION_DEVICE,
                 GCV_MAX_CHANNELS * sizeof(GcvBlockAccumulators), stream, error) ||
        !reserve(&program->accumulators, GCV_ALLOCATION_PINNED,
                 GCV_MAX_CHANNELS * sizeof(GcvAccumulator), stream, error))
      return FALSE;
    set_pointer(kernel, G_STRUCT_OFFSET(GcvLaunch, table), program->block_accumulators.pointer);
    set_pointer(kernel, G_STRUCT_OFFSET(GcvLaunch, results),
                (GcvAccumulator *)program->accumulators.pointer + used);
    used += kernel->stage->n_measures;
  }
  return TRUE;
}

static gboolean load_kernels(GcvProgram *program, const GcvSchedule *schedule, GError **error) {
  gcv_kernels_add(program->kernels, schedule, program->unaligned_frames,
                  program->device.n_multiprocessors);
  const int count = (int)program->kernels->len;
  g_autofree const char **sources = g_new(const char *, count);
  for (int i = 0; i < count; i++) {
    const GcvKernel *kernel = program->kernels->pdata[i];
    sources[i] = kernel->source->str;
    if (kernel->arguments->len > MAX_ARGUMENT_BYTES) {
      g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
                  "%s are too much for one kernel. Set fuse=false on one.", kernel->stage->covers);
      return FALSE;
    }
  }
  program->functions = g_new(CUfunction, count);
  if (!gcv_kernel_cache_get(sources, count, program->device.architecture, program->functions,
                            error))
    return FALSE;
  for (int i = 0; i < count; i++) {
    GcvKernel *kernel = program->kernels->pdata[i];
    int resident = 0;
    gcv_driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
        &resident, program->functions[i], (int)(kernel->block[0] * kernel->block[1]),
        kernel->shared_bytes);
    gcv_kernel_fit(kernel, MAX(resident, 1) * program->device.n_multiprocessors);
  }
  return TRUE;
}

gboolean gcv_program_load(GcvProgram *program, GcvStream *stream, const GcvSchedule *schedule,
                          guint unaligned_frames, GError **error) {
  if (program->functions && program->unaligned_frames == unaligned_frames)
    return TRUE;
  gcv_program_unload(program);
  program->unaligned_frames = unaligned_frames;
  if (load_kernels(program, schedule, error) &&
      reserve_for_schedule(program, stream, schedule, error) &&
      upload_tables(program, stream, error) && place_results(program, stream, error))
    return TRUE;
  gcv_program_unload(program);
  return FALSE;
}

/* At the start of its results. */
static int count_awaited_words(const GcvStage *stage) {
  return stage->routine ? (int)(stage->routine->awaited_size / sizeof(guint64))
                        : stage->n_measures * GCV_ACCUMULATOR_WORDS;
}

gboolean gcv_program_launch(GcvProgram *program, GcvStream *stream, GcvBinding *binding,
                            GError **error) {
  binding->scratch = program->scratch.pointer;
  binding->state = program->state.pointer;
  binding->routine_results = program->routine_results.pointer;
  GcvKernel *const *kernels = (GcvKernel *const *)program->kernels->pdata;
  for (guint k = 0; k < program->kernels->len; k += gcv_stage_count_kernels(kernels[k]->stage)) {
    for (int w = 0; w < count_awaited_words(kernels[k]->stage); w++)
      ((guint64 *)results_of(kernels[k]))[w] = GCV_PENDING;
    const GcvStageLaunch stage = {&kernels[k], &program->functions[k], &program->device,
                                  stream->cuda, binding};
    if (!gcv_driver_check(gcv_launch_stage(&stage), "launching a kernel", error)) {
      /* The workspace may be half used. */
      gcv_program_unload(program);
      return FALSE;
    }
  }
  return TRUE;
}

/* Watching the words arrive is microseconds quicker than asking the driver. */
static gboolean watch_arrive(const guint64 *words, int count, gint64 deadline) {
  for (int w = 0; w < count; w++)
    while (__atomic_load_n(&words[w], __ATOMIC_ACQUIRE) == GCV_PENDING)
      if (g_get_monotonic_time() > deadline)
        return FALSE;
  return TRUE;
}

gboolean gcv_program_collect(GcvProgram *program, GcvStream *stream, GcvResults *results,
                             GError **error) {
  const gint64 deadline = g_get_monotonic_time() + GCV_SPIN_MICROSECONDS;
  for (guint k = 0; k < program->kernels->len; k++) {
    const GcvKernel *kernel = program->kernels->pdata[k];
    const GcvStage *stage = kernel->stage;
    if (!watch_arrive(results_of(kernel), count_awaited_words(stage), deadline) &&
        !gcv_stream_finish(stream, error))
      return FALSE;
    for (int m = 0; m < stage->n_measures; m++)
      results->accumulators[stage->measures[m].channel] =
          ((const GcvAccumulator *)results_of(kernel))[m];
  }
  return TRUE;
}
