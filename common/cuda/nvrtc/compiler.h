/* NVRTC, loaded at run time. */
#pragma once

#include <glib.h>

/* The first with integer matrix units. */
#define GCV_OLDEST_ARCHITECTURE 75
/* In place of a driver's version, where there is none. */
#define GCV_ANY_DRIVER G_MAXINT

/* Shows whether NVRTC works: it has what all kernels share, and next to nothing to translate. */
#define GCV_TRIAL_KERNEL                                                                           \
  "#include \"prelude.cuh\"\n__global__ void trial() { gcv_await_frames(); }\n"

/* Loads the newest NVRTC whose kernels a driver of this CUDA version runs, such as 12040. */
gboolean gcv_compiler_load(int driver_version, GError **error);
/* As "NVRTC 12.9". */
const char *gcv_compiler_name(void);
/* Everything besides a kernel's own source that its binary depends on. */
const char *gcv_compiler_fingerprint(void);
/* The architecture that kernels for a card are compiled for, as 90 for sm_90: the card's own, or
 * else the newest before it that NVRTC knows. 0 if nothing that NVRTC makes can run there. */
int gcv_compiler_target(int architecture, GError **error);
/* A binary for a card of this architecture, or PTX for the driver to finish. */
GBytes *gcv_compiler_compile(const char *source, int architecture, GError **error);

/* Compiled kernels in the user's cache, and in the system's, which only precompiling writes.
 * Anything wrong with either only costs a compile. */

#define GCV_PRECOMPILE_VARIABLE "GST_CUDAVISION_PRECOMPILE"

/* What the variable lists, or NULL if this process does not precompile. */
const char *gcv_precompile_cards(void);
/* Whether all that was precompiled has reached the system's cache. */
gboolean gcv_disk_cache_check_precompiled(GError **error);

/* NULL if there is none, or it is damaged. */
GBytes *gcv_disk_cache_read(const char *key);
void gcv_disk_cache_write(const char *key, GBytes *binary);

/* The files of kernels/, which kernels/embed.py builds into the library. */

typedef struct {
  const char *name, *text;
} GcvEmbeddedFile;

/* Ends with zeros. */
extern const GcvEmbeddedFile gcv_embedded_files[];
