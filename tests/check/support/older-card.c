#include "older-card.h"

#include <nvrtc.h>
#include <string.h>

#include "case.h"
#include "stand-in.h"

static int posed, n_compilations;
static __typeof__(nvrtcCompileProgram) *real_compile;

void older_card_pose(int architecture) {
  stand_in_keep_kernels_apart();
  posed = architecture;
}

int older_card_count_compilations(void) {
  return g_atomic_int_get(&n_compilations);
}

static nvrtcResult count_architectures(int *count) {
  *count = 2;
  return NVRTC_SUCCESS;
}

/* With the oldest, for a real card that is older than the posed one. */
static nvrtcResult list_architectures(int *architectures) {
  architectures[0] = 75;
  architectures[1] = posed;
  return NVRTC_SUCCESS;
}

static nvrtcResult compile(nvrtcProgram program, int count, const char *const *options) {
  g_atomic_int_add(&n_compilations,
                   g_ascii_strtoll(strchr(options[0], '_') + 1, NULL, 10) <= posed);
  return real_compile(program, count, options);
}

gpointer older_card_replace(const char *name, gpointer function) {
  if (!posed)
    return function;
  if (strcmp(name, "nvrtcGetNumSupportedArchs") == 0)
    return count_architectures;
  if (strcmp(name, "nvrtcGetSupportedArchs") == 0)
    return list_architectures;
  if (strcmp(name, "nvrtcCompileProgram") == 0) {
    real_compile = function;
    return compile;
  }
  return function;
}
