#include "older-card.h"

#include <cuda.h>
#include <gmodule.h>
#include <nvrtc.h>
#include <string.h>

#include "case.h"
#include "stand-in.h"

#define MAX_OPTIONS 8

static int posed, n_compilations;
static __typeof__(cuDeviceGetAttribute) *real_get_attribute;
static __typeof__(nvrtcCompileProgram) *real_compile;

void older_card_pose(int architecture) {
  stand_in_keep_kernels_apart();
  posed = architecture;
}

int older_card_count_compilations(void) {
  return g_atomic_int_get(&n_compilations);
}

static CUresult get_attribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  const CUresult result = real_get_attribute(value, attribute, device);
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
    *value = posed / 10;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
    *value = posed % 10;
  return result;
}

static nvrtcResult compile(nvrtcProgram program, int count, const char *const *options) {
  g_autofree char *real = g_strdup_printf("--gpu-architecture=sm_%d", posed);
  g_autofree char *virtual = g_strdup_printf("--gpu-architecture=compute_%d", posed);
  const char *changed[MAX_OPTIONS];
  g_assert_cmpint(count, <=, MAX_OPTIONS);
  for (int i = 0; i < count; i++) {
    const gboolean is_target = strcmp(options[i], real) == 0;
    changed[i] = is_target ? virtual : options[i];
    g_atomic_int_add(&n_compilations, is_target);
  }
  return real_compile(program, count, changed);
}

gpointer older_card_replace(const char *name, gpointer function, gpointer library) {
  if (!posed)
    return function;
  if (strcmp(name, "cuDeviceGetAttribute") == 0) {
    real_get_attribute = function;
    return get_attribute;
  }
  if (strcmp(name, "nvrtcCompileProgram") == 0) {
    real_compile = function;
    return compile;
  }
  if (g_str_has_prefix(name, "nvrtcGetCUBIN"))
    g_module_symbol(library, g_str_has_suffix(name, "Size") ? "nvrtcGetPTXSize" : "nvrtcGetPTX",
                    &function);
  return function;
}
