#include "stand-in.h"

#include <cuda.h>
#include <dlfcn.h>
#include <ftw.h>
#include <nvrtc.h>
#include <stdio.h>

#include "case.h"
#include "kernels/cuda/launch.h"

static Machine machine;
static gboolean is_in_use;
static const char *cache_home;
static int n_compilations, n_compiling_threads, last_launch_overlaps;
static const char *last_target;
/* Only their addresses matter. */
static char library, handle;

/* The made-up binaries must stay out of the user's own cache. */
const char *g_get_user_cache_dir(void) {
  __typeof__(g_get_user_cache_dir) *usual = dlsym(RTLD_NEXT, "g_get_user_cache_dir");
  return cache_home ? cache_home : usual();
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  return remove(path);
}

static void remove_tree(gpointer path) {
  nftw(path, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

void stand_in_keep_kernels_apart(void) {
  test_take_process();
  cache_home = test_keep(g_dir_make_tmp("cudavision-XXXXXX", NULL), remove_tree);
  g_setenv("GST_CUDAVISION_SYSTEM_CACHE", test_format("%s/system", cache_home), TRUE);
}

void stand_in_for(Machine made_up) {
  stand_in_keep_kernels_apart();
  g_setenv("GST_CUDAVISION_BACKEND", "cuda", TRUE);
  machine = made_up;
  is_in_use = TRUE;
}

void stand_in_unplug(void) {
  machine.driver_version = 0;
}

int stand_in_count_compilations(void) {
  return g_atomic_int_get(&n_compilations);
}

int stand_in_count_compiling_threads(void) {
  return g_atomic_int_get(&n_compiling_threads);
}

const char *stand_in_last_target(void) {
  return g_atomic_pointer_get(&last_target);
}

gboolean stand_in_last_launch_overlaps(void) {
  return g_atomic_int_get(&last_launch_overlaps);
}

/* The driver */

static CUresult succeed(void) {
  return CUDA_SUCCESS;
}

static CUresult give_handle(gpointer *result) {
  *result = &handle;
  return CUDA_SUCCESS;
}

static CUresult start(unsigned flags) {
  return machine.architecture ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

static CUresult get_driver_version(int *version) {
  *version = machine.driver_version;
  return CUDA_SUCCESS;
}

static CUresult name_error(CUresult error, const char **name) {
  *name = error == CUDA_ERROR_OUT_OF_MEMORY   ? "CUDA_ERROR_OUT_OF_MEMORY"
          : error == CUDA_ERROR_LAUNCH_FAILED ? "CUDA_ERROR_LAUNCH_FAILED"
                                              : "CUDA_ERROR_UNKNOWN";
  return CUDA_SUCCESS;
}

static CUresult count_devices(int *count) {
  *count = 1;
  return CUDA_SUCCESS;
}

static CUresult get_attribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR   ? machine.architecture / 10
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? machine.architecture % 10
                                                                       : 32;
  return CUDA_SUCCESS;
}

static CUresult allocate(gpointer *pointer, size_t size) {
  *pointer = g_aligned_alloc(1, size, 256);
  return CUDA_SUCCESS;
}

static CUresult release(gpointer pointer) {
  g_aligned_free(pointer);
  return CUDA_SUCCESS;
}

static CUresult fill(gpointer pointer, unsigned char value, size_t size) {
  memset(pointer, value, size);
  return CUDA_SUCCESS;
}

static CUresult copy(gpointer to, gconstpointer from, size_t size) {
  memcpy(to, from, size);
  return CUDA_SUCCESS;
}

static CUresult copy_rows(const CUDA_MEMCPY2D *rows) {
  guint8 *to = rows->dstMemoryType == CU_MEMORYTYPE_HOST ? rows->dstHost : (void *)rows->dstDevice;
  const guint8 *from =
      rows->srcMemoryType == CU_MEMORYTYPE_HOST ? rows->srcHost : (void *)rows->srcDevice;
  for (gsize y = 0; y < rows->Height; y++)
    memcpy(to + y * rows->dstPitch, from + y * rows->srcPitch, rows->WidthInBytes);
  return CUDA_SUCCESS;
}

/* Results come out as those of no samples. */
static CUresult launch(const CUlaunchConfig *config, CUfunction function, void **arguments) {
  g_atomic_int_set(&last_launch_overlaps, config->numAttrs > 0);
  for (guint64 *word = ((GcvLaunch *)arguments[0])->results; word && *word == GCV_PENDING;)
    *word++ = 0;
  return CUDA_SUCCESS;
}

/* The one binary there is. A real driver might run a damaged one, so none may get this far. */
static const char binary[256] = "A kernel, as far as the stand-in driver is concerned";
static const char ptx[sizeof binary] = "The same, for the driver to finish";

static CUresult load_binary(gpointer *result, gconstpointer code) {
  if (memcmp(code, ptx, sizeof ptx) != 0)
    g_assert_cmpmem(code, sizeof binary, binary, sizeof binary);
  else if (1000 * machine.nvrtc_major + 10 * machine.nvrtc_minor > machine.driver_version)
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  return give_handle(result);
}

/* NVRTC */

static nvrtcResult get_nvrtc_version(int *major, int *minor) {
  *major = machine.nvrtc_major;
  *minor = machine.nvrtc_minor;
  return NVRTC_SUCCESS;
}

static const char *name_nvrtc_error(nvrtcResult error) {
  return "NVRTC_ERROR_INVALID_OPTION";
}

static const int architectures[] = {70, 75, 80, 86, 89, 90, 100, 120};

static nvrtcResult count_architectures(int *count) {
  *count = 0;
  FOR_EACH (architecture, architectures)
    *count += *architecture <= (machine.newest_known ? machine.newest_known : 90);
  return NVRTC_SUCCESS;
}

static nvrtcResult list_architectures(int *known) {
  int count = 0;
  count_architectures(&count);
  memcpy(known, architectures, count * sizeof *known);
  return NVRTC_SUCCESS;
}

static void end_thread(gpointer unused) {
  g_atomic_int_add(&n_compiling_threads, -1);
}

static nvrtcResult compile(nvrtcProgram program, int n_options, const char *const *options) {
  static GPrivate has_compiled = G_PRIVATE_INIT(end_thread);
  if (!g_private_get(&has_compiled))
    g_atomic_int_inc(&n_compiling_threads);
  g_private_set(&has_compiled, &library);
  const char *target = strchr(options[0], '=') + 1;
  int count = 0;
  count_architectures(&count);
  const gboolean is_known =
      g_ascii_strtoll(strchr(target, '_') + 1, NULL, 10) <= architectures[count - 1];
  g_atomic_pointer_set(&last_target, g_intern_string(target));
  g_atomic_int_inc(&n_compilations);
  return is_known && !machine.refuses_to_compile ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_OPTION;
}

static nvrtcResult get_binary_size(nvrtcProgram program, size_t *size) {
  *size = g_str_has_prefix(stand_in_last_target(), "sm_") ? sizeof binary : 0;
  return NVRTC_SUCCESS;
}

static nvrtcResult get_ptx_size(nvrtcProgram program, size_t *size) {
  *size = sizeof ptx;
  return NVRTC_SUCCESS;
}

static nvrtcResult get_ptx(nvrtcProgram program, char *text) {
  memcpy(text, ptx, sizeof ptx);
  return NVRTC_SUCCESS;
}

static nvrtcResult get_binary(nvrtcProgram program, char *bytes) {
  memcpy(bytes, binary, sizeof binary);
  return NVRTC_SUCCESS;
}

/* Each takes only the leading parameters that it needs. The functions not listed do nothing. */
static const struct {
  const char *name;
  gpointer function;
} functions[] = {
    {"cuInit", start},
    {"cuDriverGetVersion", get_driver_version},
    {"cuGetErrorName", name_error},
    {"cuGetErrorString", name_error},
    {"cuDeviceGetCount", count_devices},
    {"cuDeviceGetAttribute", get_attribute},
    {"cuDevicePrimaryCtxRetain", give_handle},
    {"cuStreamCreate", give_handle},
    {"cuEventCreate", give_handle},
    {"cuLibraryLoadData", load_binary},
    {"cuLibraryGetKernel", give_handle},
    {"cuKernelGetFunction", give_handle},
    {G_STRINGIFY(cuMemAlloc), allocate},
    {"cuMemHostAlloc", allocate},
    {G_STRINGIFY(cuMemAllocHost), allocate},
    {G_STRINGIFY(cuMemFree), release},
    {"cuMemFreeHost", release},
    {"cuLaunchKernelEx", launch},
    {"cuMemsetD8Async", fill},
    {"cuMemcpyAsync", copy},
    {G_STRINGIFY(cuMemcpyHtoDAsync), copy},
    {G_STRINGIFY(cuMemcpyDtoDAsync), copy},
    {G_STRINGIFY(cuMemcpy2DAsync), copy_rows},
    {"nvrtcVersion", get_nvrtc_version},
    {"nvrtcGetErrorString", name_nvrtc_error},
    {"nvrtcGetNumSupportedArchs", count_architectures},
    {"nvrtcGetSupportedArchs", list_architectures},
    {"nvrtcCompileProgram", compile},
    {"nvrtcGetPTXSize", get_ptx_size},
    {"nvrtcGetPTX", get_ptx},
    {"nvrtcGetCUBINSize", get_binary_size},
    {"nvrtcGetCUBIN", get_binary},
};

gboolean stand_in_open(const char *name, GModule **module) {
  const char *nvrtc = name ? strstr(name, "libnvrtc.so.") : NULL;
  if (!is_in_use || !(nvrtc || g_strcmp0(name, "libcuda.so.1") == 0))
    return FALSE;
  const gboolean exists =
      nvrtc ? g_ascii_strtoll(strrchr(nvrtc, '.') + 1, NULL, 10) == machine.nvrtc_major
            : machine.driver_version > 0;
  *module = exists ? (GModule *)&library : NULL;
  return TRUE;
}

gboolean stand_in_look_up(GModule *module, const char *name, gpointer *symbol) {
  if (module != (GModule *)&library)
    return FALSE;
  *symbol = succeed;
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++)
    if (strcmp(name, functions[i].name) == 0)
      *symbol = functions[i].function;
  return TRUE;
}
