#include "common/cuda/program.h"

#include <nvtx3/nvToolsExt.h>
#include <string.h>

#include "common/cuda/kernel-cache.h"
#include "common/cuda/walk.h"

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

static void clear_arena(GcvArena *arena) {
  if (arena->pointer)
    gcv_driver.cuMemFree(arena->pointer);
  *arena = (GcvArena){0};
}

void gcv_program_clear(GcvProgram *program) {
  gcv_program_unload(program);
  g_ptr_array_unref(program->kernels);
  clear_arena(&program->scratch);
  clear_arena(&program->tables);
  if (program->tally_words)
    gcv_driver.cuMemFreeHost(program->tally_words);
}

static gboolean reserve(GcvArena *arena, gsize size, GcvQueue *queue, GError **error) {
  if (size <= arena->size)
    return TRUE;
  if (arena->pointer && !gcv_queue_finish(queue, error))
    return FALSE;
  clear_arena(arena);
  if (!gcv_driver_check(
          gcv_device_alloc(&arena->pointer, size, gst_cuda_stream_get_handle(queue->stream)),
          "making room for intermediate results", error))
    return FALSE;
  arena->size = size;
  return TRUE;
}

static void set_pointer(GcvKernel *kernel, gsize offset, gconstpointer pointer) {
  memcpy(kernel->arguments->data + offset, &pointer, sizeof pointer);
}

/* Lays the tables out one after another, each once, as if they started at `base`. */
static GByteArray *gather_tables(GcvProgram *program, CUdeviceptr base) {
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
      set_pointer(kernel, patch->offset,
                  gcv_device_pointer(base + GPOINTER_TO_UINT(g_hash_table_lookup(offsets, data))));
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
  return gcv_driver_check(gcv_driver.cuMemcpyHtoDAsync(program->tables.pointer, tables->data,
                                                       tables->len,
                                                       gst_cuda_stream_get_handle(queue->stream)),
                          "uploading tables", error);
}

static int count_tally_words(const GcvKernel *kernel) {
  int words = 0;
  for (int w = 0; w < GCV_TALLY_WORDS; w++)
    words += gcv_tally_uses_word(kernel->schedule->tally_wants, w);
  return words * kernel->stage->n_measures * (int)kernel->grid[0];
}

static guint64 *tally_words_of(const GcvKernel *kernel) {
  return ((const GcvLaunch *)kernel->arguments->data)->table;
}

static gboolean place_tallies(GcvProgram *program, GError **error) {
  const gsize size = sizeof(GcvTally) * GCV_MAX_CHANNELS * GCV_MEASURING_BLOCKS *
                     program->device.n_multiprocessors;
  int used = 0;
  for (guint k = 0; k < program->kernels->len; k++) {
    GcvKernel *kernel = program->kernels->pdata[k];
    if (!kernel->stage->n_measures)
      continue;
    if (!program->tally_words &&
        !gcv_driver_check(gcv_driver.cuMemHostAlloc((void **)&program->tally_words, size,
                                                    CU_MEMHOSTALLOC_DEVICEMAP),
                          "pinning host memory for statistics", error))
      return FALSE;
    set_pointer(kernel, G_STRUCT_OFFSET(GcvLaunch, table), program->tally_words + used);
    used += count_tally_words(kernel);
  }
  return TRUE;
}

static gboolean load_kernels(GcvProgram *program, const GcvSchedule *schedule, GError **error) {
  const int count = (int)schedule->stages->len;
  g_autofree const char **sources = g_new(const char *, count);
  for (int i = 0; i < count; i++) {
    GcvKernel *kernel =
        gcv_kernel_new(schedule, schedule->stages->pdata[i], program->unaligned_frames,
                       program->device.n_multiprocessors);
    g_ptr_array_add(program->kernels, kernel);
    sources[i] = kernel->source->str;
    if (kernel->arguments->len > MAX_ARGUMENT_BYTES) {
      g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
                  "%s are too much for one kernel. Set fuse=false on one.", kernel->stage->covers);
      return FALSE;
    }
  }
  program->functions = g_new(CUkernel, count);
  return gcv_kernel_cache_get(sources, count, program->device.architecture, program->functions,
                              error);
}

gboolean gcv_program_load(GcvProgram *program, GcvQueue *queue, const GcvSchedule *schedule,
                          guint unaligned_frames, GError **error) {
  if (program->functions && program->unaligned_frames == unaligned_frames)
    return TRUE;
  gcv_program_unload(program);
  program->unaligned_frames = unaligned_frames;
  if (load_kernels(program, schedule, error) &&
      reserve(&program->scratch, schedule->scratch_size, queue, error) &&
      upload_tables(program, queue, error) && place_tallies(program, error))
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
  binding->scratch = gcv_device_pointer(program->scratch.pointer);
  CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
  for (guint k = 0; k < program->kernels->len; k++) {
    GcvKernel *kernel = program->kernels->pdata[k];
    bind_planes(kernel, binding);
    for (int w = kernel->stage->n_measures ? count_tally_words(kernel) : 0; w > 0; w--)
      tally_words_of(kernel)[w - 1] = GCV_PENDING;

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
    const CUresult result = gcv_driver.cuLaunchKernelEx(&config, (CUfunction)program->functions[k],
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

static void merge_blocks(const GcvKernel *kernel, GcvTally *tallies) {
  const GcvStage *stage = kernel->stage;
  const gboolean is_real = gcv_depth_is_real(stage->measures[0].samples->depth);
  int used[GCV_TALLY_WORDS], n_used = 0;
  for (int w = 0; w < GCV_TALLY_WORDS; w++)
    if (gcv_tally_uses_word(kernel->schedule->tally_wants, w))
      used[n_used++] = w;

  const guint64 *word = tally_words_of(kernel);
  GcvTally part;
  gcv_tally_init(&part);
  for (guint block = 0; block < kernel->grid[0]; block++) {
    for (int m = 0; m < stage->n_measures; m++) {
      for (int i = 0; i < n_used; i++)
        part.words[used[i]] = *word++;
      gcv_tally_merge(&tallies[stage->measures[m].channel], &part, is_real);
    }
  }
}

gboolean gcv_program_collect(GcvProgram *program, GcvQueue *queue, GcvTally *tallies,
                             GError **error) {
  const gint64 deadline = g_get_monotonic_time() + GCV_SPIN_MICROSECONDS;
  for (guint k = 0; k < program->kernels->len; k++) {
    const GcvKernel *kernel = program->kernels->pdata[k];
    if (!kernel->stage->n_measures)
      continue;
    if (!watch_arrive(tally_words_of(kernel), count_tally_words(kernel), deadline) &&
        !gcv_queue_finish(queue, error))
      return FALSE;
    merge_blocks(kernel, tallies);
  }
  return TRUE;
}
