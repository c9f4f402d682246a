#include "common/cuda/nvrtc/kernel-cache.h"

#include "common/cuda/nvrtc/compiler.h"
#include "common/log/debug.h"

struct GcvCachedKernel {
  char *source; /* after a line that names the architecture */
  int architecture;
  gsize is_compiled;
  GBytes *binary;
  GError *error;
  GMutex lock;
  CUkernel kernel;
};

GcvCachedKernel *gcv_kernel_cache_find(const char *source, int architecture) {
  static GMutex lock;
  static GHashTable *entries;
  g_autofree char *key = g_strdup_printf("// sm_%d\n%s", architecture, source);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!entries)
    entries = g_hash_table_new(g_str_hash, g_str_equal);
  GcvCachedKernel *entry = g_hash_table_lookup(entries, key);
  if (!entry) {
    entry = g_new0(GcvCachedKernel, 1);
    entry->source = g_steal_pointer(&key);
    entry->architecture = architecture;
    g_hash_table_insert(entries, entry->source, entry);
  }
  return entry;
}

static void ensure_binary(gpointer data, gpointer unused) {
  GcvCachedKernel *entry = data;
  if (!g_once_init_enter(&entry->is_compiled))
    return;
  g_autofree char *text = g_strconcat(gcv_compiler_fingerprint(), entry->source, NULL);
  g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  entry->binary = gcv_disk_cache_read(key);
  if (!entry->binary) {
    GST_INFO("compiling kernel %s", key);
    GST_LOG("its source:\n%s", entry->source);
    entry->binary = gcv_compiler_compile(entry->source, entry->architecture, &entry->error);
    if (entry->binary)
      gcv_disk_cache_write(key, entry->binary);
  }
  g_once_init_leave(&entry->is_compiled, TRUE);
}

static gpointer new_compilers(gpointer unused) {
  return g_thread_pool_new(ensure_binary, NULL, (int)g_get_num_processors(), FALSE, NULL);
}

void gcv_cached_kernel_compile_soon(GcvCachedKernel *entry) {
  static GOnce compilers = G_ONCE_INIT;
  if (!gcv_cached_kernel_is_compiled(entry))
    g_thread_pool_push(g_once(&compilers, new_compilers, NULL), entry, NULL);
}

gboolean gcv_cached_kernel_is_compiled(GcvCachedKernel *entry) {
  return g_atomic_pointer_get(&entry->is_compiled) != 0;
}

gboolean gcv_cached_kernel_compile(GcvCachedKernel *entry, GError **error) {
  ensure_binary(entry, NULL);
  if (entry->error)
    g_propagate_error(error, g_error_copy(entry->error));
  return !entry->error;
}

/* Loading may fail for lack of memory, so it is tried again. */
static CUkernel load(GcvCachedKernel *entry, GError **error) {
  if (!gcv_cached_kernel_compile(entry, error))
    return NULL;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&entry->lock);
  CUlibrary library = NULL;
  if (!entry->kernel &&
      gcv_driver_check(gcv_driver.cuLibraryLoadData(&library, g_bytes_get_data(entry->binary, NULL),
                                                    NULL, NULL, 0, NULL, NULL, 0),
                       "loading a kernel", error))
    gcv_driver_check(gcv_driver.cuLibraryGetKernel(&entry->kernel, library, "gcv_kernel"),
                     "loading a kernel", error);
  return entry->kernel;
}

gboolean gcv_cached_kernel_load(GcvCachedKernel *entry, CUfunction *function, GError **error) {
  CUkernel kernel = load(entry, error);
  return kernel && gcv_driver_check(gcv_driver.cuKernelGetFunction(function, kernel),
                                    "loading a kernel", error);
}
