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

  /* Under requests_lock. */
  int n_requests;
  gboolean is_queued, is_running;
  GstCudaContext *context; /* to load it in, until that starts */
  gboolean is_ready;       /* also atomic */
};

static GMutex requests_lock;
static GCond request_ended;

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
  if (!g_atomic_pointer_get(&entry->is_compiled))
    g_thread_pool_push(g_once(&compilers, new_compilers, NULL), entry, NULL);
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
  const gboolean ok = kernel && gcv_driver_check(gcv_driver.cuKernelGetFunction(function, kernel),
                                                 "loading a kernel", error);
  g_atomic_int_set(&entry->is_ready, TRUE);
  return ok;
}

gboolean gcv_cached_kernel_is_ready(GcvCachedKernel *entry) {
  return g_atomic_int_get(&entry->is_ready);
}

/* Whoever then launches the kernel meets any failure again. */
static void serve_request(gpointer data, gpointer unused) {
  GcvCachedKernel *entry = data;
  g_mutex_lock(&requests_lock);
  GstCudaContext *context = g_steal_pointer(&entry->context);
  entry->is_queued = FALSE;
  entry->is_running = context != NULL;
  g_mutex_unlock(&requests_lock);
  if (!context)
    return;
  {
    GCV_MAKE_CURRENT(context);
    gcv_cached_kernel_load(entry, &(CUfunction){NULL}, NULL);
  }
  gst_object_unref(context);
  g_mutex_lock(&requests_lock);
  entry->is_running = FALSE;
  g_cond_broadcast(&request_ended);
  g_mutex_unlock(&requests_lock);
}

/* Half of the cores are left for the frames that the CPU makes meanwhile. */
static gpointer new_servers(gpointer unused) {
  return g_thread_pool_new(serve_request, NULL, ((int)g_get_num_processors() + 1) / 2, FALSE, NULL);
}

static void withdraw_request(gpointer data) {
  GcvCachedKernel *entry = data;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&requests_lock);
  if (--entry->n_requests == 0)
    gst_clear_object(&entry->context);
  while (entry->n_requests == 0 && entry->is_running)
    g_cond_wait(&request_ended, &requests_lock);
}

GPtrArray *gcv_kernel_requests_new(void) {
  return g_ptr_array_new_with_free_func(withdraw_request);
}

void gcv_kernel_requests_add(GPtrArray *requests, GcvCachedKernel *entry, GstCudaContext *context,
                             gboolean is_urgent) {
  static GOnce once = G_ONCE_INIT;
  if (gcv_cached_kernel_is_ready(entry))
    return;
  GThreadPool *servers = g_once(&once, new_servers, NULL);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&requests_lock);
  if (!g_ptr_array_find(requests, entry, NULL)) {
    g_ptr_array_add(requests, entry);
    entry->n_requests++;
  }
  if (entry->is_running)
    return;
  gst_object_replace((GstObject **)&entry->context, GST_OBJECT_CAST(context));
  if (!entry->is_queued)
    g_thread_pool_push(servers, entry, NULL);
  entry->is_queued = TRUE;
  if (is_urgent)
    g_thread_pool_move_to_front(servers, entry);
}
