/* Loaded kernels, by their source. Each compiles once a process, and failures are kept too. */
#pragma once

#include "common/cuda/device/driver.h"

typedef struct GcvCachedKernel GcvCachedKernel;

/* It lasts as long as the process. */
GcvCachedKernel *gcv_kernel_cache_find(const char *source, int architecture);

/* Compiling may only find the binary on disk, and needs no context. */

/* On another thread, side by side with any others. */
void gcv_cached_kernel_compile_soon(GcvCachedKernel *entry);
gboolean gcv_cached_kernel_compile(GcvCachedKernel *entry, GError **error);
/* Waits for the compiler. The function is the current context's. */
gboolean gcv_cached_kernel_load(GcvCachedKernel *entry, CUfunction *function, GError **error);

/* Kernels that other threads compile and load. Dropping the list cancels those that have not
 * started, and waits for the rest: NVRTC does not survive an exit in the middle of its work. */
GPtrArray *gcv_kernel_requests_new(void);
/* The latest urgent request goes first, since a property may have moved past the earlier ones. */
void gcv_kernel_requests_add(GPtrArray *requests, GcvCachedKernel *entry, GstCudaContext *context,
                             gboolean is_urgent);
/* Whether loading would not wait for a compiler, the driver's included. Also once it has failed. */
gboolean gcv_cached_kernel_is_ready(GcvCachedKernel *entry);
