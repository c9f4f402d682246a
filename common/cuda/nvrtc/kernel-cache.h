/* Loaded kernels, by their source. Each compiles once a process, and failures are kept too. */
#pragma once

#include "common/cuda/device/driver.h"

/* Only compiles, or finds the binary on disk, which needs no context. */
gboolean gcv_kernel_cache_compile(const char *source, int architecture, GError **error);
/* Those that must be compiled are compiled side by side. The functions are the current
 * context's. */
gboolean gcv_kernel_cache_get(const char *const *sources, int count, int architecture,
                              CUfunction *functions, GError **error);
