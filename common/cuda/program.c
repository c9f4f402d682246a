#include "common/cuda/program.h"

#include <nvtx3/nvToolsExt.h>
#include <string.h>

#include "common/cuda/kernel-cache.h"

#define MAX_ARGUMENT_BYTES 4096
#define TABLE_ALIGNMENT 16
#define MIN_TABLES_SIZE (64 << 10)
/* The first that can start a kernel while the one before it ends. */
#define OVERLAPPING_ARCHITECTURE 90

void gcv_program_init(GcvProgram *program, GstCudaContext *context) {
  *program = (GcvProgram){gcv_device_describe(context),
                          g_ptr_array_new_with_free_func((GDestroyNotify)gcv_kernel_free)};
}

void gcv_program_unload(GcvProgram *program) {
  g_ptr_array_set_size(program->kernels, 0);
  g_clear_pointer(&program->functions, g_free);
}

void gcv_program_clear(GcvProgram *program) {
  gcv_program_unload(program);
  g_ptr_array_unref(program->kernels);
  gcv_block_clear(&program->scratch);
  gcv_block_clear(&program->tables);
  gcv_block_clear(&program->block_tallies);
  gcv_block_clear(&program->tallies);
}

static gboolean reserve(GcvBlock *block, gsize size, GcvQueue *queue, GError **error) {
  if (size <= block->size)
    return TRUE;
  if (block->pointer && !gcv_queue_finish(queue, error))
    return FALSE;
  gcv_block_clear(block);
  return gcv_driver_check(
      gcv_block_alloc(block, queue->context, GCV_BLOCK_DEVICE, size, queue->stream),
      "making room for intermediate results", error);
}

static void set_pointer(GcvKernel *kernel, gsize offset, gconstpointer pointer) {
  memcpy(kernel->arguments->data + offset, &pointer, sizeof pointer);
}

/* Lays the tables out one after another, each once, as if they started at `base`. */
static GByteArray *gather_tables(GcvProgram *program, const guint8 *base) {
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
      set_pointer(
          kernel, patch->offset,
          GSIZE_TO_POINTER((gsize)base + GPOINTER_TO_UINT(g_hash_table_lookup(offsets, data))));
    }
  }
  return all;
}

static gboolean upload_tables(GcvProgram *program, GcvQueue *queue, GError **error) {
  g_autoptr(GByteArray) tables = gather_tables(program, program->tables.pointer);
  if (tables->len == 0)
    return TRUE;
  if (tables->len > program->tables.size)
    return reserve(&program->tables, MAX(2 * tables->len, MIN_TABLES_SIZE), queue, error) &&
           upload_tables(program, queue, error);
  /* The driver has copied pageable memory by the time this returns. */
  return gcv_driver_check(gcv_driver.cuMemcpyHtoDAsync((CUdeviceptr)program->tables.pointer,
                                                       tables->data, tables->len,
                                                       gst_cuda_stream_get_handle(queue->stream)),
                          "uploading tables", error);
}

static GcvTally *tallies_of(const GcvKernel *kernel) {
  return ((const GcvLaunch *)kernel->arguments->data)->tallies;
}

static gboolean place_tallies(GcvProgram *program, GcvQueue *queue, GError **error) {
  int used = 0;
  for (guint k = 0; k < program->kernels->len; k++) {
    GcvKernel *kernel = program->kernels->pdata[k];
    if (!kernel->stage->n_measures)
      continue;
    if (!reserve(&program->block_tallies, GCV_MAX_CHANNELS * sizeof(GcvBlockTallies), queue,
                 error) ||
        (!program->tallies.pointer &&
         !gcv_driver_check(gcv_block_alloc(&program->tallies, queue->context, GCV_BLOCK_PINNED,
                                           GCV_MAX_CHANNELS * sizeof(GcvTally), NULL),
                           "pinning host memory for statistics", error)))
      return FALSE;
    set_pointer(kernel, G_STRUCT_OFFSET(GcvLaunch, table), program->block_tallies.pointer);
    set_pointer(kernel, G_STRUCT_OFFSET(GcvLaunch, tallies),
                (GcvTally *)program->tallies.pointer + used);
    used += kernel->stage->n_measures;
  }
  return TRUE;
}

static gboolean load_kernels(GcvProgram *program, const GcvSchedule *schedule, GError **error) {
  g_autofree const char **sources = g_new(const char *, schedule->stages->len);
  int count = 0;
  for (int index = 0; index < (int)schedule->stages->len; index++) {
    GcvKernel *kernel = gcv_kernel_new(schedule, index, program->unaligned_frames,
                                       program->device.n_multiprocessors);
    index = kernel->stage->index;
    g_ptr_array_add(program->kernels, kernel);
    sources[count++] = kernel->source->str;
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

gboolean gcv_program_load(GcvProgram *program, GcvQueue *queue, const GcvSchedule *schedule,
                          guint unaligned_frames, GError **error) {
  if (program->functions && program->unaligned_frames == unaligned_frames)
    return TRUE;
  gcv_program_unload(program);
  program->unaligned_frames = unaligned_frames;
  if (load_kernels(program, schedule, error) &&
      reserve(&program->scratch, schedule->scratch_size, queue, error) &&
      upload_tables(program, queue, error) && place_tallies(program, queue, error))
    return TRUE;
  gcv_program_unload(program);
  return FALSE;
}

static void bind_planes(GcvKernel *kernel, const GcvBinding *binding) {
  for (guint p = 0; p < kernel->patches->len; p++) {
    const GcvPatch *patch = &g_array_index(kernel->patches, GcvPatch, p);
    if (!patch->table)
      *(GcvPlane *)(kernel->arguments->data + patch->offset) =
          gcv_schedule_bind(kernel->schedule, binding, patch->slot);
  }
}

gboolean gcv_program_launch(GcvProgram *program, GcvQueue *queue, GcvBinding *binding,
                            GError **error) {
  binding->scratch = program->scratch.pointer;
  CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
  for (guint k = 0; k < program->kernels->len; k++) {
    GcvKernel *kernel = program->kernels->pdata[k];
    bind_planes(kernel, binding);
    for (int w = 0; w < kernel->stage->n_measures * GCV_TALLY_WORDS; w++)
      ((guint64 *)tallies_of(kernel))[w] = GCV_PENDING;

    const CUlaunchConfig config = {kernel->grid[0],
                                   kernel->grid[1],
                                   1,
                                   kernel->block[0],
                                   kernel->block[1],
                                   1,
                                   kernel->shared_bytes,
                                   gst_cuda_stream_get_handle(queue->stream),
                                   &overlap,
                                   program->device.architecture >= OVERLAPPING_ARCHITECTURE};
    nvtxRangePushA(kernel->stage->covers);
    const CUresult result = gcv_driver.cuLaunchKernelEx(&config, program->functions[k],
                                                        (void **)&kernel->arguments->data, NULL);
    nvtxRangePop();
    if (!gcv_driver_check(result, "launching a kernel", error))
      return FALSE;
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

gboolean gcv_program_collect(GcvProgram *program, GcvQueue *queue, GcvTally *tallies,
                             GError **error) {
  const gint64 deadline = g_get_monotonic_time() + GCV_SPIN_MICROSECONDS;
  for (guint k = 0; k < program->kernels->len; k++) {
    const GcvKernel *kernel = program->kernels->pdata[k];
    const GcvStage *stage = kernel->stage;
    if (!watch_arrive((const guint64 *)tallies_of(kernel), stage->n_measures * GCV_TALLY_WORDS,
                      deadline) &&
        !gcv_queue_finish(queue, error))
      return FALSE;
    for (int m = 0; m < stage->n_measures; m++)
      tallies[stage->measures[m].channel] = tallies_of(kernel)[m];
  }
  return TRUE;
}
