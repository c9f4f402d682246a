#include "common/cuda/nvrtc/compiler.h"

#include <gmodule.h>
#include <gst/gst.h>
#include <nvrtc.h>

#define NEWEST_MAJOR 13
#define OLDEST_MAJOR 12

#define FUNCTIONS(X)                                                                               \
  X(nvrtcVersion)                                                                                  \
  X(nvrtcGetNumSupportedArchs)                                                                     \
  X(nvrtcGetSupportedArchs)                                                                        \
  X(nvrtcGetErrorString)                                                                           \
  X(nvrtcCreateProgram)                                                                            \
  X(nvrtcDestroyProgram)                                                                           \
  X(nvrtcCompileProgram)                                                                           \
  X(nvrtcGetProgramLogSize)                                                                        \
  X(nvrtcGetProgramLog)                                                                            \
  X(nvrtcGetPTXSize)                                                                               \
  X(nvrtcGetPTX)                                                                                   \
  X(nvrtcGetCUBINSize)                                                                             \
  X(nvrtcGetCUBIN)

static struct {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
  FUNCTIONS(DECLARE)
  int major, minor;
  int *architectures, n_architectures;
  gboolean is_newer_than_driver;
  GModule *builtins;
  char *name, *fingerprint;
} nvrtc;

/* A contracted multiply-add rounds once, so fusing two steps would change bytes. */
#define NO_CONTRACTION "--fmad=false"

/* From where the build found NVRTC, if the loader does not know it. */
static GModule *open_module(const char *name) {
  g_autofree char *path = g_build_filename(GCV_NVRTC_DIRECTORY, name, NULL);
  GModule *module = g_module_open(name, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  return module ? module : g_module_open(path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
}

static gboolean open_library(int major) {
  g_autofree char *name = g_strdup_printf("libnvrtc.so.%d", major);
  GModule *module = open_module(name);
#define LOAD(function) &&g_module_symbol(module, #function, (gpointer *)&nvrtc.function)
  return module FUNCTIONS(LOAD) && nvrtc.nvrtcVersion(&nvrtc.major, &nvrtc.minor) == NVRTC_SUCCESS;
}

static gpointer load(gpointer driver_version) {
  const int newest = MIN(*(int *)driver_version / 1000, NEWEST_MAJOR);
  int major = newest;
  while (major >= OLDEST_MAJOR && !open_library(major))
    major--;
  if (major < OLDEST_MAJOR && newest < NEWEST_MAJOR && open_library(NEWEST_MAJOR))
    return g_error_new(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
                       "The NVIDIA driver runs CUDA %d, which is older than NVRTC %d. Update the "
                       "driver, or install NVRTC %d.",
                       newest, NEWEST_MAJOR, newest);
  if (major < OLDEST_MAJOR)
    return g_error_new(
        GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
        "There is no NVRTC (libnvrtc.so.%d). Install cuda-nvrtc, or add its directory "
        "to LD_LIBRARY_PATH.",
        newest);

  /* NVRTC asks the loader for this by name, and does not look beside itself. */
  g_autofree char *builtins =
      g_strdup_printf("libnvrtc-builtins.so.%d.%d", nvrtc.major, nvrtc.minor);
  nvrtc.builtins = open_module(builtins);

  nvrtc.nvrtcGetNumSupportedArchs(&nvrtc.n_architectures);
  nvrtc.architectures = g_new0(int, nvrtc.n_architectures);
  nvrtc.nvrtcGetSupportedArchs(nvrtc.architectures);
  nvrtc.is_newer_than_driver = 1000 * nvrtc.major + 10 * nvrtc.minor > *(int *)driver_version;

  g_autoptr(GChecksum) headers = g_checksum_new(G_CHECKSUM_SHA256);
  for (const GcvEmbeddedFile *file = gcv_embedded_files; file->name; file++)
    g_checksum_update(headers, (const guchar *)file->text, -1);
  nvrtc.name = g_strdup_printf("NVRTC %d.%d", nvrtc.major, nvrtc.minor);
  /* What a whole NVRTC has left in the cache must not hide that this one lacks its built-ins. */
  nvrtc.fingerprint =
      g_strdup_printf("%s %s " NO_CONTRACTION " %s", nvrtc.name, nvrtc.builtins ? builtins : "",
                      g_checksum_get_string(headers));
  return NULL;
}

gboolean gcv_compiler_load(int driver_version, GError **error) {
  static GOnce once = G_ONCE_INIT;
  const GError *failure = g_once(&once, load, &driver_version);
  if (failure)
    g_propagate_error(error, g_error_copy(failure));
  return !failure;
}

const char *gcv_compiler_name(void) {
  return nvrtc.name;
}

const char *gcv_compiler_fingerprint(void) {
  return nvrtc.fingerprint;
}

int gcv_compiler_target(int architecture, GError **error) {
  int target = 0;
  for (int i = 0; i < nvrtc.n_architectures; i++)
    if (nvrtc.architectures[i] <= architecture)
      target = MAX(target, nvrtc.architectures[i]);
  /* A driver runs the binaries of any NVRTC of its major version, but no PTX newer than itself. */
  if (target == architecture || (target && !nvrtc.is_newer_than_driver))
    return target;
  g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
              "%s does not know this GPU (sm_%d), and the driver cannot run its PTX. Update the "
              "driver, or install the NVRTC of the driver's CUDA version.",
              nvrtc.name, architecture);
  return 0;
}

static nvrtcResult create_program(nvrtcProgram *program, const char *source) {
  g_autoptr(GPtrArray) names = g_ptr_array_new(), texts = g_ptr_array_new();
  for (const GcvEmbeddedFile *file = gcv_embedded_files; file->name; file++) {
    g_ptr_array_add(names, (gpointer)file->name);
    g_ptr_array_add(texts, (gpointer)file->text);
  }
  return nvrtc.nvrtcCreateProgram(program, source, "kernel.cu", (int)names->len,
                                  (const char *const *)texts->pdata,
                                  (const char *const *)names->pdata);
}

static GBytes *compile(const char *source, int architecture, GError **error) {
  const int target = gcv_compiler_target(architecture, error);
  if (!target)
    return NULL;
  const gboolean is_ptx = target != architecture;
  g_autofree char *target_option =
      g_strdup_printf("--gpu-architecture=%s_%d", is_ptx ? "compute" : "sm", target);
  /* The last, from NVRTC 12.4, skips headers that we do not need. */
  const char *options[] = {target_option, NO_CONTRACTION, "--minimal"};
  const int n_options = G_N_ELEMENTS(options) - (nvrtc.major == 12 && nvrtc.minor < 4);

  nvrtcProgram program = NULL;
  nvrtcResult result = create_program(&program, source);
  if (result == NVRTC_SUCCESS)
    result = nvrtc.nvrtcCompileProgram(program, n_options, options);

  GBytes *binary = NULL;
  size_t size = 0;
  if (result == NVRTC_SUCCESS &&
      (is_ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(program, &size) == NVRTC_SUCCESS) {
    char *bytes = g_malloc(size);
    (is_ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(program, bytes);
    binary = g_bytes_new_take(bytes, size);
  } else {
    nvrtc.nvrtcGetProgramLogSize(program, &size);
    g_autofree char *log = g_malloc0(size + 1);
    nvrtc.nvrtcGetProgramLog(program, log);
    g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
                "%s cannot compile a kernel for sm_%d (%s): %s", nvrtc.name, architecture,
                nvrtc.nvrtcGetErrorString(result), g_strchomp(log));
  }
  nvrtc.nvrtcDestroyProgram(&program);
  return binary;
}

typedef struct {
  const char *source;
  int architecture;
  GError **error;
} Job;

static gpointer do_job(gpointer data) {
  const Job *job = data;
  return compile(job->source, job->architecture, job->error);
}

/* NVRTC 12.0 crashes if a thread that has used it ends while the process exits, as a pool's may. */
GBytes *gcv_compiler_compile(const char *source, int architecture, GError **error) {
  return g_thread_join(g_thread_new("gcv-nvrtc", do_job, &(Job){source, architecture, error}));
}
