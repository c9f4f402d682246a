#include "common/cuda/codegen/kernel.h"

#include <string.h>

#include "common/cuda/codegen/codegen-private.h"

gsize gcv_kernel_add_field(GcvKernel *kernel, gconstpointer value, gsize size,
                           const char *declaration, ...) {
  g_assert(size % 8 == 0);
  va_list arguments;
  va_start(arguments, declaration);
  g_string_append(kernel->fields, "  ");
  g_string_append_vprintf(kernel->fields, declaration, arguments);
  g_string_append(kernel->fields, ";\n");
  va_end(arguments);
  g_byte_array_append(kernel->arguments, value, size);
  return kernel->arguments->len - size;
}

void gcv_kernel_add_table(GcvKernel *kernel, gsize offset, GBytes *table) {
  g_array_append_vals(kernel->patches, &(GcvPatch){.offset = offset, .table = table}, 1);
}

static void clear_patch(gpointer patch) {
  g_bytes_unref(((GcvPatch *)patch)->table);
}

static void append_undefinitions(GString *text, const char *definitions) {
  for (const char *at = definitions; (at = strstr(at, "#define ")); at++) {
    const char *name = at + strlen("#define ");
    g_string_append_printf(text, "#undef %.*s\n", (int)strcspn(name, " (\n"), name);
  }
}

static void write_part(GcvKernel *kernel, int number, int n_multiprocessors, GString *text) {
  append_undefinitions(text, kernel->definitions->str);
  g_string_truncate(kernel->definitions, 0);
  gcv_kernel_define(kernel, "PART %d", kernel->part);
  gcv_kernel_define(kernel, "IS_LAST_PART %d", !kernel->stage->joins_next);
  if (kernel->stage->routine)
    gcv_kernel_describe_routine(kernel, number);
  else
    gcv_kernel_choose_walk(kernel, n_multiprocessors);
  gcv_kernel_define(kernel, "MIN_BLOCKS %d", kernel->min_blocks);
  g_autofree char *functions = gcv_kernel_write_functions(kernel);
  g_string_append_printf(text, "%s#include \"exchange.cuh\"\n%s#include \"%s\"\n",
                         kernel->definitions->str, functions, kernel->file);
}

/* Returns the line that declares the parameters' type. */
static char *add_routine_fields(GcvKernel *kernel, const GcvRoutine *routine) {
  gcv_kernel_add_field(kernel, &(GcvRoutineMemory){0}, sizeof(GcvRoutineMemory),
                       "GcvRoutineMemory routine");
  if (routine->parameters)
    gcv_kernel_add_field(kernel, routine->parameters, GST_ROUND_UP_8(routine->parameters_size),
                         "union { %s parameters; gcv_u64 words[%d]; }",
                         routine->kind->parameters_type,
                         gcv_divide_up((int)routine->parameters_size, 8));
  if (routine->n_lookups)
    kernel->lookups_offset = gcv_kernel_add_field(kernel, (GcvLookup[GCV_MAX_LOOKUPS]){0},
                                                  routine->n_lookups * sizeof(GcvLookup),
                                                  "GcvLookup lookups[%d]", routine->n_lookups);
  if (routine->table)
    gcv_kernel_add_table(kernel, G_STRUCT_OFFSET(GcvRoutineArguments, routine.table),
                         g_bytes_new_static(routine->table, routine->table_size));
  return routine->kind->header ? g_strdup_printf("#include \"%s\"\n", routine->kind->header) : NULL;
}

/* Such a kernel is bound by memory, and may meet any double, so it uses the card's own. */
static gboolean has_f64_data(const GcvSchedule *schedule) {
  for (int i = 0; i < schedule->n_operations; i++) {
    const GcvOperation *operation = schedule->operations[i];
    if (operation->in.type->depth == GCV_F64 || operation->out.type->depth == GCV_F64)
      return TRUE;
  }
  return FALSE;
}

/* For a stage, and the next if it joins that. A routine's kernels are numbered. */
static GcvKernel *new_kernel(const GcvSchedule *schedule, int index, int number,
                             guint unaligned_frames, int n_multiprocessors) {
  const GcvStage *stage = schedule->stages->pdata[index];
  const GcvStage *next = stage->joins_next ? schedule->stages->pdata[index + 1] : NULL;
  GcvKernel *kernel = g_new(GcvKernel, 1);
  *kernel = (GcvKernel){.schedule = schedule,
                        .stage = stage,
                        .other_stage = next,
                        .unaligned_frames = unaligned_frames,
                        .source = g_string_new(NULL),
                        .definitions = g_string_new(NULL),
                        .fields = g_string_new(NULL),
                        .tables = g_string_new(NULL),
                        .tabulate = g_string_new(NULL),
                        .arguments = g_byte_array_new(),
                        .patches = g_array_new(FALSE, FALSE, sizeof(GcvPatch)),
                        .launch = {.width = stage->width, .height = stage->height}};
  g_array_set_clear_func(kernel->patches, clear_patch);
  gcv_kernel_add_field(kernel, &kernel->launch, sizeof kernel->launch, "GcvLaunch launch");
  g_autofree char *header = stage->routine ? add_routine_fields(kernel, stage->routine) : NULL;

  g_autoptr(GString) parts = g_string_new(NULL);
  write_part(kernel, number, n_multiprocessors, parts);
  if (next) {
    kernel->stage = next;
    kernel->other_stage = stage;
    kernel->part++;
    write_part(kernel, number, n_multiprocessors, parts);
  }
  g_string_printf(kernel->source,
                  "%s#include \"prelude.cuh\"\n%stypedef struct {\n%s} GcvArguments;\n"
                  "static_assert(sizeof(GcvArguments) == %u, \"The host has another "
                  "layout.\");\n#define GCV_TABLES %d\n%s"
                  "GCV_INLINE void gcv_tabulate(const GcvArguments *a, int value) {\n%s}\n%s",
                  has_f64_data(schedule) ? "#define GCV_HAS_F64_DATA\n" : "", header ? header : "",
                  kernel->fields->str, kernel->arguments->len, kernel->n_tables,
                  kernel->tables->str, kernel->tabulate->str, parts->str);
  memcpy(kernel->arguments->data, &kernel->launch, sizeof kernel->launch);
  return kernel;
}

void gcv_kernels_add(GPtrArray *kernels, const GcvSchedule *schedule, guint unaligned_frames,
                     int n_multiprocessors) {
  for (int index = 0; index < (int)schedule->stages->len; index++) {
    const GcvStage *stage = schedule->stages->pdata[index];
    for (int number = 0; number < MAX(gcv_stage_count_kernels(stage), 1); number++)
      g_ptr_array_add(kernels,
                      new_kernel(schedule, index, number, unaligned_frames, n_multiprocessors));
    index += stage->joins_next || stage->carries_next;
  }
}

void gcv_kernel_fit(GcvKernel *kernel, int resident_blocks) {
  kernel->resident_blocks = resident_blocks;
  const int height = kernel->launch.height, multiple = kernel->free_rows.multiple;
  if (!multiple)
    return;
  int rows = G_MAXINT;
  for (int waves = 1; rows > kernel->free_rows.max; waves++) {
    const int stretches =
        MAX(waves * resident_blocks / (int)kernel->grid[0], 1) * kernel->free_rows.at_once;
    rows =
        GST_ROUND_UP_N(MAX((height + stretches - 1) / stretches, kernel->free_rows.min), multiple);
  }
  ((GcvLaunch *)kernel->arguments->data)->rows = kernel->launch.rows = rows;
  const int block_rows = rows * kernel->free_rows.at_once;
  kernel->grid[1] = (height + block_rows - 1) / block_rows;
}

void gcv_kernel_free(GcvKernel *kernel) {
  g_string_free(kernel->definitions, TRUE);
  g_string_free(kernel->tables, TRUE);
  g_string_free(kernel->tabulate, TRUE);
  g_string_free(kernel->source, TRUE);
  g_string_free(kernel->fields, TRUE);
  g_byte_array_unref(kernel->arguments);
  g_array_unref(kernel->patches);
  g_free(kernel);
}
