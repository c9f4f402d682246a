/* Fills the system's kernel cache for cards that need not be there, as in a container's build. */
#include "common/plan/gpu.h"

#include "common/cuda/codegen/kernel.h"
#include "common/cuda/device/driver.h"
#include "common/cuda/nvrtc/compiler.h"
#include "common/cuda/nvrtc/kernel-cache.h"

/* It shapes launches, and no source. */
#define ANY_MULTIPROCESSORS 1

/* 8.6, 86 and sm_86 all give 86, and anything else 0. */
static int read_architecture(const char *name) {
  g_autoptr(GRegex) form = g_regex_new("^(?:sm_?)?(\\d\\d?)\\.?(\\d)(?:\\+ptx)?$",
                                       G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(form, name, 0, &match))
    return 0;
  g_autofree char *digits = g_match_info_expand_references(match, "\\1\\2", NULL);
  return (int)g_ascii_strtoll(digits, NULL, 10);
}

static gboolean read_architectures(GArray *architectures, GError **error) {
  g_auto(GStrv) names = g_strsplit_set(gcv_precompile_cards(), ",; \t\r\n\"'", -1);
  for (char **name = names; *name; name++) {
    const int architecture = read_architecture(*name);
    if (architecture >= GCV_OLDEST_ARCHITECTURE &&
        gcv_compiler_target(architecture, NULL) == architecture) {
      g_array_append_val(architectures, architecture);
    } else if (**name) {
      g_autofree char *shown = g_utf8_make_valid(*name, -1);
      g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                  GCV_PRECOMPILE_VARIABLE " has \"%s\", but takes compute capabilities from 7.5 on "
                                          "that %s knows, such as \"7.5 8.9\".",
                  shown, gcv_compiler_name());
      return FALSE;
    }
  }
  return TRUE;
}

/* On a device only a crop or a contiguous tensor has rows that do not start on 16 bytes. */
static gboolean is_unaligned(const GcvFormat *format, int x) {
  int bits = format->is_contiguous ? format->row_bytes[0] : 0;
  for (int c = 0; c < format->type->channels; c++)
    bits |= (x >> format->channels[c].x_shift) * format->channels[c].step;
  return bits % 16 != 0;
}

static guint find_unaligned_frames(const GcvSchedule *schedule, const GcvPlan *plan) {
  guint unaligned = 0;
  for (int i = 0; i < plan->n_frames; i++)
    unaligned |= (guint)is_unaligned(plan->frames[i].format, plan->frames[i].x) << i;
  if (schedule->goals & GCV_GOAL_STORE)
    unaligned |= (guint)is_unaligned(gcv_plan_output_format(plan), 0) << GCV_OUTPUT_FRAME;
  return unaligned;
}

static gboolean compile_all(const GPtrArray *kernels, const GArray *architectures, GError **error) {
  g_autoptr(GPtrArray) entries = g_ptr_array_new();
  for (guint a = 0; a < architectures->len; a++) {
    const int architecture = g_array_index(architectures, int, a);
    for (guint k = 0; k < kernels->len; k++)
      g_ptr_array_add(entries, gcv_kernel_cache_find(((GcvKernel *)kernels->pdata[k])->source->str,
                                                     architecture));
    g_ptr_array_add(entries, gcv_kernel_cache_find(GCV_TRIAL_KERNEL, architecture));
  }
  for (guint i = 0; i < entries->len; i++)
    gcv_cached_kernel_compile_soon(entries->pdata[i]);
  /* All of them, since NVRTC does not survive an exit in the middle of its work. */
  gboolean ok = TRUE;
  for (guint i = 0; i < entries->len; i++)
    ok &= gcv_cached_kernel_compile(entries->pdata[i], ok ? error : NULL);
  return ok;
}

gboolean gcv_gpu_precompile(const GcvSchedule *schedule, const GcvPlan *plan, GError **error) {
  if (!gcv_precompile_cards())
    return TRUE;
  g_autoptr(GArray) architectures = g_array_new(FALSE, FALSE, sizeof(int));
  if (!gcv_compiler_load(gcv_driver_load(NULL) ? gcv_driver.version : GCV_ANY_DRIVER, error) ||
      !read_architectures(architectures, error))
    return FALSE;

  g_autoptr(GPtrArray) kernels = g_ptr_array_new_with_free_func((GDestroyNotify)gcv_kernel_free);
  gcv_kernels_add(kernels, schedule, 0, ANY_MULTIPROCESSORS);
  const guint unaligned = find_unaligned_frames(schedule, plan);
  if (unaligned)
    gcv_kernels_add(kernels, schedule, unaligned, ANY_MULTIPROCESSORS);
  return compile_all(kernels, architectures, error) && gcv_disk_cache_check_precompiled(error);
}
