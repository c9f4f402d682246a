/* Stands between this process and the CUDA driver, to count, delay and fail its calls. The plugin
 * and libgstcuda both find the driver through GModule, whose functions a program can replace. */
#pragma once

#include <gst/cuda/gstcuda.h>

typedef enum {
  CALL_OTHER = 0,
  CALL_KERNEL = 1 << 0,       /* ours */
  CALL_STOCK_KERNEL = 1 << 1, /* those of the stock elements */
  CALL_COPY = 1 << 2,
  CALL_FILL = 1 << 3,
} Calls;

/* From now on, about every other call of these kinds finds its stream held up. */
void spy_delay(Calls calls);
/* How many of those delays the GPU has yet to get past. */
int spy_count_pending_delays(void);

/* Keeps compilations from starting, or lets them. Returns FALSE if one has given up waiting. */
gboolean spy_hold_compiler(gboolean holds);
/* Until none that is not held has run for a moment. */
void spy_await_compiler(void);

/* Runs a function once, inside the next launch of a kernel of ours, as if on another thread. */
void spy_interrupt_next_kernel(GDestroyNotify function, gpointer data);

/* Fails the nth call from now that takes or starts something, or none for 0. A lasting failure
 * also fails all after it, as a fault in a kernel does. */
void spy_fail(int nth, CUresult result, gboolean lasts);
/* The first function that has failed since then, or NULL. */
const char *spy_failed_function(void);

typedef struct {
  int kernels, uploads, downloads, allocations;
  int held; /* allocations, streams and events that have not been freed */
} SpyCounts;

SpyCounts spy_counts(void);

/* A function of the driver, as in SPY_FUNCTION(cuMemAlloc)(&pointer, size). The plugin must have
 * loaded the driver. */
#define SPY_FUNCTION(name) ((__typeof__(name) *)spy_find_function(G_STRINGIFY(name)))
gpointer spy_find_function(const char *name);
