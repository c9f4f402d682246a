#include "spy.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <nvrtc.h>

#include "older-card.h"
#include "stand-in.h"

#define DELAY_MICROSECONDS 3000
#define LONGEST_HOLD (20 * G_TIME_SPAN_SECOND)
#define MOMENT (20 * G_TIME_SPAN_MILLISECOND)

static GModule *driver;
static GMutex lock;
static SpyCounts counts;
static Calls delayed;
static guint n_delayable;
static int n_pending;
static struct {
  int countdown;
  CUresult result;
  gboolean lasts;
  const char *function;
} failure;
static _Thread_local struct {
  GDestroyNotify function;
  gpointer data;
} interruption;

#define LOCKED G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock)

void spy_delay(Calls calls) {
  LOCKED;
  delayed = calls;
}

int spy_count_pending_delays(void) {
  return g_atomic_int_get(&n_pending);
}

void spy_interrupt_next_kernel(GDestroyNotify function, gpointer data) {
  interruption = (__typeof__(interruption)){function, data};
}

void spy_fail(int nth, CUresult result, gboolean lasts) {
  LOCKED;
  failure = (__typeof__(failure)){nth, result, lasts};
}

const char *spy_failed_function(void) {
  LOCKED;
  return failure.function;
}

SpyCounts spy_counts(void) {
  LOCKED;
  return counts;
}

static struct {
  __typeof__(nvrtcCompileProgram) *compile;
  GCond changed;
  gboolean is_held, has_given_up;
  int n_running;
} compiler;

gboolean spy_hold_compiler(gboolean holds) {
  LOCKED;
  compiler.is_held = holds;
  g_cond_broadcast(&compiler.changed);
  return !compiler.has_given_up;
}

void spy_await_compiler(void) {
  LOCKED;
  while (g_cond_wait_until(&compiler.changed, &lock, g_get_monotonic_time() + MOMENT) ||
         compiler.n_running > 0)
    ;
}

static nvrtcResult spy_compile(nvrtcProgram program, int n_options, const char *const *options) {
  const gint64 deadline = g_get_monotonic_time() + LONGEST_HOLD;
  g_mutex_lock(&lock);
  while (compiler.is_held && !compiler.has_given_up)
    compiler.has_given_up |= !g_cond_wait_until(&compiler.changed, &lock, deadline);
  compiler.n_running++;
  g_mutex_unlock(&lock);
  const nvrtcResult result = compiler.compile(program, n_options, options);
  LOCKED;
  compiler.n_running--;
  g_cond_broadcast(&compiler.changed);
  return result;
}

static void hold_up(void *unused) {
  g_usleep(DELAY_MICROSECONDS);
  g_atomic_int_add(&n_pending, -1);
}

/* In an order with no period, so that each of two streams gets ahead of the other at times. */
static gboolean is_delayed(Calls kind) {
  LOCKED;
  return (delayed & kind) && __builtin_parity(n_delayable++);
}

static void delay(Calls kind, CUstream stream) {
  if (!is_delayed(kind))
    return;
  g_atomic_int_inc(&n_pending);
  g_assert_cmpint(SPY_FUNCTION(cuLaunchHostFunc)(stream, hold_up, NULL), ==, CUDA_SUCCESS);
}

static void before_kernel(CUstream stream) {
  const GDestroyNotify function = interruption.function;
  interruption.function = NULL;
  if (function)
    function(interruption.data);
  delay(CALL_KERNEL, stream);
}

static CUresult take_turn(const char *function) {
  LOCKED;
  if (failure.countdown > 0 && --failure.countdown == 0)
    failure.function = function;
  else if (!failure.function || !failure.lasts)
    return CUDA_SUCCESS;
  return failure.result;
}

static void count_allocation(void) {
  counts.allocations++;
  counts.held++;
}

static void count_copy(const CUDA_MEMCPY2D *copy) {
  counts.uploads += copy->srcMemoryType == CU_MEMORYTYPE_HOST;
  counts.downloads += copy->dstMemoryType == CU_MEMORYTYPE_HOST;
}

/* Name, parameters, arguments, what comes before the call, and what follows its success. */
#define FALLIBLE(X)                                                                                \
  X(cuMemAlloc, (CUdeviceptr * p, size_t n), (p, n), , count_allocation())                         \
  X(cuMemAllocPitch, (CUdeviceptr * p, size_t * pitch, size_t w, size_t h, unsigned size),         \
    (p, pitch, w, h, size), , count_allocation())                                                  \
  X(cuMemAllocHost, (void **p, size_t n), (p, n), , count_allocation())                            \
  X(cuMemHostAlloc, (void **p, size_t n, unsigned flags), (p, n, flags), , count_allocation())     \
  X(cuStreamCreate, (CUstream * s, unsigned flags), (s, flags), , counts.held++)                   \
  X(cuEventCreate, (CUevent * e, unsigned flags), (e, flags), , counts.held++)                     \
  X(cuEventRecord, (CUevent e, CUstream s), (e, s), , )                                            \
  X(cuStreamWaitEvent, (CUstream s, CUevent e, unsigned flags), (s, e, flags), , )                 \
  X(cuKernelGetFunction, (CUfunction * f, CUkernel k), (f, k), , )                                 \
  X(cuMemsetD8Async, (CUdeviceptr p, unsigned char value, size_t n, CUstream s), (p, value, n, s), \
    delay(CALL_FILL, s), )                                                                         \
  X(cuMemcpyHtoDAsync, (CUdeviceptr to, const void *from, size_t n, CUstream s), (to, from, n, s), \
    , )                                                                                            \
  X(cuMemcpyDtoDAsync, (CUdeviceptr to, CUdeviceptr from, size_t n, CUstream s), (to, from, n, s), \
    delay(CALL_COPY, s), )                                                                         \
  X(cuMemcpy2DAsync, (const CUDA_MEMCPY2D *copy, CUstream s), (copy, s), delay(CALL_COPY, s),      \
    count_copy(copy))                                                                              \
  X(cuLaunchKernelEx, (const CUlaunchConfig *c, CUfunction f, void **p, void **e), (c, f, p, e),   \
    before_kernel(c->hStream), counts.kernels++)                                                   \
  X(cuLaunchKernel,                                                                                \
    (CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,   \
     unsigned shared, CUstream s, void **p, void **e),                                             \
    (f, gx, gy, gz, bx, by, bz, shared, s, p, e), delay(CALL_STOCK_KERNEL, s), )

#define RELEASING(X)                                                                               \
  X(cuMemFree, CUdeviceptr)                                                                        \
  X(cuMemFreeHost, void *)                                                                         \
  X(cuStreamDestroy, CUstream)                                                                     \
  X(cuEventDestroy, CUevent)

#define DEFINE_FALLIBLE(name, parameters, arguments, before, after)                                \
  static __typeof__(name) *real_##name;                                                            \
  static CUresult spy_##name parameters {                                                          \
    CUresult result = take_turn(#name);                                                            \
    if (result != CUDA_SUCCESS)                                                                    \
      return result;                                                                               \
    before;                                                                                        \
    result = real_##name arguments;                                                                \
    if (result == CUDA_SUCCESS) {                                                                  \
      LOCKED;                                                                                      \
      after;                                                                                       \
    }                                                                                              \
    return result;                                                                                 \
  }
FALLIBLE(DEFINE_FALLIBLE)

#define DEFINE_RELEASING(name, Handle)                                                             \
  static __typeof__(name) *real_##name;                                                            \
  static CUresult spy_##name(Handle handle) {                                                      \
    const CUresult result = real_##name(handle);                                                   \
    LOCKED;                                                                                        \
    counts.held -= result == CUDA_SUCCESS;                                                         \
    return result;                                                                                 \
  }
RELEASING(DEFINE_RELEASING)

static const struct {
  const char *name;
  gpointer spy, *real;
} functions[] = {
#define LIST(name, ...) {G_STRINGIFY(name), spy_##name, (gpointer *)&real_##name},
    FALLIBLE(LIST) RELEASING(LIST)};

GModule *g_module_open(const char *name, GModuleFlags flags) {
  GModule *module = NULL;
  if (!stand_in_open(name, &module))
    module = g_module_open_full(name, flags, NULL);
  if (g_strcmp0(name, "libcuda.so.1") == 0)
    driver = module;
  return module;
}

gboolean g_module_symbol(GModule *module, const char *name, gpointer *symbol) {
  __typeof__(g_module_symbol) *look_up = dlsym(RTLD_NEXT, "g_module_symbol");
  if (!stand_in_look_up(module, name, symbol) && !look_up(module, name, symbol))
    return FALSE;
  *symbol = older_card_replace(name, *symbol);
  if (strcmp(name, "nvrtcCompileProgram") == 0) {
    compiler.compile = *symbol;
    *symbol = spy_compile;
  }
  for (gsize i = 0; module == driver && i < G_N_ELEMENTS(functions); i++) {
    if (strcmp(name, functions[i].name) == 0) {
      *functions[i].real = *symbol;
      *symbol = functions[i].spy;
    }
  }
  return TRUE;
}

gpointer spy_find_function(const char *name) {
  gpointer function = NULL;
  if (!driver || !g_module_symbol(driver, name, &function))
    g_error("no driver is loaded, or it lacks %s", name);
  return function;
}
