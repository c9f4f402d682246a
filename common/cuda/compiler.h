/* NVRTC, loaded at run time. */
#pragma once

#include <glib.h>

/* Loads the newest NVRTC whose kernels a driver of this CUDA version runs, such as 12040. */
gboolean gcv_compiler_load(int driver_version, GError **error);
/* As "NVRTC 12.9". */
const char *gcv_compiler_name(void);
/* Everything besides a kernel's own source that its binary depends on. */
const char *gcv_compiler_fingerprint(void);
/* architecture is 90 for sm_90. */
GBytes *gcv_compiler_compile(const char *source, int architecture, GError **error);
