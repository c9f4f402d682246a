/* The double-precision instructions that an ordinary card would run for each pixel. Whatever the
 * GPU, the plugin gets to see an NVRTC that knows only sm_75, and whose code counts them as it
 * runs. An instruction costs the same however few of a warp's lanes need it, so it always counts
 * as 32. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <dlfcn.h>
#include <gmodule.h>
#include <nvrtc.h>
#include <string.h>

#include "gpu.h"
#include "modes.h"

#define LIMIT 2.0
#define FRAMES 2

#define LENS "camera-matrix=<0.8w>,0,<0.5w>;0,<0.8w>,<0.5h>;0,0,1"

static const char *const suspects[] = {
    "cudaarith op=multiply scalar=1.5|RGBA,GRAY16_LE,P010_10LE,RGBA64_LE,s32x1",
    "cudaarith op=divide scalar=3|RGBA,RGBA64_LE",
    "cudaarith op=divide scalar=255 depth=f32|RGB,RGBA64_LE",
    "cudaarith op=multiply scalar=255 depth=u8|f32x3",
    "cudaarith scale=0.3 delta=1|s32x3",
    "cudaarith op=gt scalar=7|s32x3",
    "cudaarith op=sqrt|s32x1",
    "cudastats stats=stddev|f32x1,f32x3",
    "cudastats stats=norms operand=previous|f32x3",
    "cudastats stats=min-max+locations|RGBA,GRAY16_LE,f32x4",
    "cudahistogram bins=100 range=1,99|RGB,GRAY16_LE,f32x3",
    "cudaequalize method=min-max|RGB,f32x1,s32x1",
    "cudathreshold method=otsu|GRAY16_LE",
    "cudasobel dx=1 depth=s32|RGB",
    "cudasobel ksize=9|GRAY8",
    "cudasobel dx=1 ksize=15 depth=f32|GRAY8",
    "cudablur type=box ksize=5|s32x1",
    "cudablur type=box ksize=199|GRAY16_LE",
    "cudablur zones=0,0,<1w>,<1h> ksize=15|RGBA,P010_10LE",
    "cudablur zones=0,0,<1w>,<1h> type=pixelate|NV12,f32x3",
    "cudamotion method=mog2|GRAY8",
    "cudawarp matrix=1,.05,10;.02,1,5;0.00002,0.00001,1|RGBA",
    ("cudawarp " LENS " distortion=-0.3,0.1,0.001,0.001|NV12"),
    ("cudawarp " LENS " model=fisheye distortion=0.1,0,0,0|NV12"),
};

gboolean rows_add_doubles(GArray *rows, const char *sizes, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(suspects); i++)
    if (!rows_add_text(rows, suspects[i], sizes, error))
      return FALSE;
  return TRUE;
}

/* 0 in the other modes. */
static CUdeviceptr counter;

/* The machine instructions on the double-precision units that a line of PTX becomes. */
static int weigh(const char *operation) {
  static const struct {
    const char *prefix;
    int instructions;
  } costs[] = {{"div.", 9}, {"sqrt.", 9}, {"rsqrt.", 5}, {"rcp.approx", 0}, {"rcp.", 5},
               {"add.", 1}, {"sub.", 1},  {"mul.", 1},   {"fma.", 1},       {"mad.", 1},
               {"min.", 1}, {"max.", 1},  {"setp.", 1},  {"cvt.", 1},       {"testp.", 1}};
  for (gsize i = 0; i < G_N_ELEMENTS(costs); i++)
    if (g_str_has_prefix(operation, costs[i].prefix))
      return costs[i].instructions;
  return 0;
}

/* The first active lane adds for the warp. */
static gboolean add_counting(const GMatchInfo *match, GString *ptx, gpointer unused) {
  g_autofree char *whole = g_match_info_fetch(match, 0), *operation = g_match_info_fetch(match, 1);
  if (weigh(operation) > 0)
    g_string_append_printf(ptx,
                           "{ .reg .b32 active, earlier; .reg .b64 at; .reg .pred leads;\n"
                           "activemask.b32 active; mov.u32 earlier, %%lanemask_lt;\n"
                           "and.b32 earlier, earlier, active; setp.eq.u32 leads, earlier, 0;\n"
                           "mov.u64 at, %llu; @leads red.global.add.u64 [at], %d; }\n",
                           (unsigned long long)counter, 32 * weigh(operation));
  g_string_append(ptx, whole);
  return FALSE;
}

static __typeof__(g_module_symbol) *real_look_up;
static GModule *nvrtc;

#define REAL(function)                                                                             \
  __typeof__(function) *real_##function = NULL;                                                    \
  real_look_up(nvrtc, #function, (gpointer *)&real_##function)

static char *counting_ptx(nvrtcProgram program) {
  REAL(nvrtcGetPTXSize);
  REAL(nvrtcGetPTX);
  size_t size = 0;
  real_nvrtcGetPTXSize(program, &size);
  g_autofree char *ptx = g_malloc0(size + 1);
  real_nvrtcGetPTX(program, ptx);
  g_autoptr(GRegex) doubles =
      g_regex_new("^\\s*(?:@\\S+\\s+)?([a-z][\\w.]*\\.f64[\\w.]*)\\s", G_REGEX_MULTILINE, 0, NULL);
  return g_regex_replace_eval(doubles, ptx, -1, 0, 0, add_counting, NULL, NULL);
}

static nvrtcResult get_code_size(nvrtcProgram program, size_t *size) {
  g_autofree char *ptx = counting_ptx(program);
  *size = strlen(ptx) + 1;
  return NVRTC_SUCCESS;
}

static nvrtcResult get_code(nvrtcProgram program, char *code) {
  g_autofree char *ptx = counting_ptx(program);
  g_stpcpy(code, ptx);
  return NVRTC_SUCCESS;
}

static nvrtcResult count_architectures(int *count) {
  *count = 1;
  return NVRTC_SUCCESS;
}

static nvrtcResult list_architectures(int *architectures) {
  architectures[0] = 75;
  return NVRTC_SUCCESS;
}

gboolean g_module_symbol(GModule *module, const char *name, gpointer *symbol) {
  static const struct {
    const char *name;
    gpointer function;
  } replaced[] = {{"nvrtcGetNumSupportedArchs", count_architectures},
                  {"nvrtcGetSupportedArchs", list_architectures},
                  {"nvrtcGetPTXSize", get_code_size},
                  {"nvrtcGetPTX", get_code},
                  {"nvrtcGetCUBINSize", get_code_size},
                  {"nvrtcGetCUBIN", get_code}};
  __typeof__(g_module_symbol) *look_up = dlsym(RTLD_NEXT, "g_module_symbol");
  for (gsize i = 0; counter && i < G_N_ELEMENTS(replaced); i++) {
    if (strcmp(name, replaced[i].name) == 0) {
      real_look_up = look_up;
      nvrtc = module;
      *symbol = replaced[i].function;
      return TRUE;
    }
  }
  return look_up(module, name, symbol);
}

static const char *cache_home;

/* GLib has settled on a folder by the time that the mode starts. */
const char *g_get_user_cache_dir(void) {
  __typeof__(g_get_user_cache_dir) *usual = dlsym(RTLD_NEXT, "g_get_user_cache_dir");
  return cache_home ? cache_home : usual();
}

static gboolean measure_row(const Row *row) {
  g_autofree char *description = row_describe(row);
  g_autoptr(Feeder) feeder = feeder_new(row, &gpu.device);
  feeder_fill(feeder, 2 * FRAMES);
  /* The first round computes what is computed only once. */
  for (int round = 0; round < 2; round++) {
    gpu.cuMemsetD8(counter, 0, sizeof(guint64));
    gpu.device.finish(NULL);
    for (int frame = 0; frame < FRAMES; frame++)
      feeder_push(feeder);
    feeder_finish(feeder);
  }
  guint64 count = 0;
  gpu.cuMemcpyDtoHAsync(&count, counter, sizeof count, gpu.stream);
  gpu.cuStreamSynchronize(gpu.stream);
  const double share = (double)count / FRAMES / row->view.width / row->view.height;
  if (feeder_error(feeder))
    g_print("FAILED %s: %s\n", description, feeder_error(feeder));
  else
    g_print("%7.2f%c %.130s\n", share, share > LIMIT ? '!' : ' ', description);
  return !feeder_error(feeder);
}

gboolean measure_doubles(const Options *options) {
  /* Code that counts must stay out of the user's cache. */
  g_autofree char *cache = make_empty_cache();
  if (!cache || gpu.cuMemAlloc(&counter, sizeof(guint64)) != CUDA_SUCCESS)
    return FALSE;
  cache_home = cache;
  g_setenv("GST_CUDAVISION_SYSTEM_CACHE", cache, TRUE);
  compile_kernels(options);
  g_print("Double-precision instructions a pixel in the code for sm_75; ! marks more than %g.\n"
          "doubles  " ROW_HEADING "\n",
          LIMIT);
  gboolean ok = TRUE;
  for (guint i = 0; i < options->rows->len; i++)
    ok &= measure_row(&g_array_index(options->rows, Row, i));
  cache_home = NULL;
  remove_cache(cache);
  return ok;
}
