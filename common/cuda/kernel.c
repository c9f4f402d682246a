#include "common/cuda/kernel.h"

#include <string.h>

#include "common/cuda/expression.h"
#include "common/cuda/walk.h"

void gcv_kernel_define(GcvKernel *kernel, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append(kernel->source, "#define GCV_");
  g_string_append_vprintf(kernel->source, format, arguments);
  g_string_append_c(kernel->source, '\n');
  va_end(arguments);
}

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

GcvKernel *gcv_kernel_new(const GcvSchedule *schedule, const GcvStage *stage,
                          guint unaligned_frames, int n_multiprocessors) {
  GcvKernel *kernel = g_new(GcvKernel, 1);
  *kernel = (GcvKernel){.schedule = schedule,
                        .stage = stage,
                        .unaligned_frames = unaligned_frames,
                        .source = g_string_new(NULL),
                        .fields = g_string_new(NULL),
                        .arguments = g_byte_array_new(),
                        .patches = g_array_new(FALSE, FALSE, sizeof(GcvPatch)),
                        .launch = {.width = stage->width, .height = stage->height}};
  g_array_set_clear_func(kernel->patches, clear_patch);

  gcv_kernel_add_field(kernel, &kernel->launch, sizeof kernel->launch, "GcvLaunch launch");
  gcv_kernel_choose_walk(kernel, n_multiprocessors);
  memcpy(kernel->arguments->data, &kernel->launch, sizeof kernel->launch);
  g_autofree char *functions = gcv_kernel_write_functions(kernel);
  g_string_append_printf(kernel->source,
                         "#include \"prelude.cuh\"\ntypedef struct {\n%s} GcvArguments;\n%s"
                         "#include \"walk-%s.cuh\"\n",
                         kernel->fields->str, functions, kernel->walk);
  return kernel;
}

void gcv_kernel_free(GcvKernel *kernel) {
  g_string_free(kernel->source, TRUE);
  g_string_free(kernel->fields, TRUE);
  g_byte_array_unref(kernel->arguments);
  g_array_unref(kernel->patches);
  g_free(kernel);
}
