/* Compiled kernels in the user's cache directory. Anything wrong with it only costs a compile. */
#pragma once

#include <glib.h>

/* NULL if there is none, or it is damaged. */
GBytes *gcv_disk_cache_read(const char *key);
void gcv_disk_cache_write(const char *key, GBytes *binary);
