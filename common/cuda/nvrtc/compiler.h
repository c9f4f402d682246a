/* NVRTC, loaded at run time. */
#pragma once

#include <glib.h>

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

/* Compiled kernels in the user's cache directory. Anything wrong with it only costs a compile. */

/* NULL if there is none, or it is damaged. */
GBytes *gcv_disk_cache_read(const char *key);
void gcv_disk_cache_write(const char *key, GBytes *binary);

/* The files of kernels/, which kernels/embed.py builds into the library. */

typedef struct {
  const char *name, *text;
} GcvEmbeddedFile;

/* Ends with zeros. */
extern const GcvEmbeddedFile gcv_embedded_files[];
