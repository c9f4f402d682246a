#include "common/cuda/nvrtc/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "common/log/debug.h"

#define MAX_BYTES ((gint64)256 << 20)
#define DIGEST_LENGTH 64
#define SYSTEM_CACHE_VARIABLE "GST_CUDAVISION_SYSTEM_CACHE"

/* The first failure to write to the system's cache. */
static GError *precompiling_error;

static gpointer read_cards(gpointer unused) {
  const char *cards = g_getenv(GCV_PRECOMPILE_VARIABLE);
  return cards && *cards ? g_strdup(cards) : NULL;
}

const char *gcv_precompile_cards(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, read_cards, NULL);
}

static const char *system_directory(void) {
  const char *path = g_getenv(SYSTEM_CACHE_VARIABLE);
  return path && *path ? path : "/var/cache/cudavision";
}

static char *user_directory(void) {
  return g_build_filename(g_get_user_cache_dir(), "cudavision", NULL);
}

static gboolean owns_plugin(uid_t user) {
  Dl_info plugin;
  GStatBuf status;
  return dladdr(&precompiling_error, &plugin) && g_stat(plugin.dli_fname, &status) == 0 &&
         status.st_uid == user;
}

/* These files run on the GPU, so only those who could change the plugin may be able to write them.
 */
static gboolean is_trusted(const GStatBuf *status) {
  return (status->st_uid == geteuid() || status->st_uid == 0 || owns_plugin(status->st_uid)) &&
         !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static gboolean is_trusted_directory(const char *path) {
  GStatBuf status;
  if (g_stat(path, &status) != 0)
    return FALSE;
  if (!is_trusted(&status))
    GST_WARNING("not using the kernels in %s, which another user can change", path);
  return is_trusted(&status) && S_ISDIR(status.st_mode);
}

static char *digest_of(const char *key, gconstpointer binary, gsize size) {
  return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), binary, size);
}

/* It judges the file that it has opened, whatever has become of the path since. */
static GBytes *read_trusted_file(int file, const char *key) {
  GStatBuf status;
  if (fstat(file, &status) != 0 || !is_trusted(&status) || status.st_size <= DIGEST_LENGTH ||
      status.st_size > MAX_BYTES)
    return NULL;
  g_autofree char *contents = g_malloc(status.st_size);
  if (read(file, contents, status.st_size) != status.st_size)
    return NULL;
  const gsize size = status.st_size - DIGEST_LENGTH;
  g_autofree char *digest = digest_of(key, contents, size);
  return memcmp(contents + size, digest, DIGEST_LENGTH) == 0
             ? g_bytes_new_take(g_steal_pointer(&contents), size)
             : NULL;
}

static GBytes *read_from(const char *directory, const char *key, gboolean notes_use) {
  g_autofree char *path = g_build_filename(directory, key, NULL);
  const int file =
      is_trusted_directory(directory) ? g_open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0) : -1;
  if (file < 0)
    return NULL;
  GBytes *binary = read_trusted_file(file, key);
  if (binary && notes_use)
    futimens(file, NULL);
  g_close(file, NULL);
  return binary;
}

GBytes *gcv_disk_cache_read(const char *key) {
  g_autofree char *own = user_directory();
  GBytes *binary = read_from(system_directory(), key, FALSE);
  return binary || gcv_precompile_cards() ? binary : read_from(own, key, TRUE);
}

typedef struct {
  char *path;
  gint64 size, time;
} Entry;

static void clear_entry(gpointer entry) {
  g_free(((Entry *)entry)->path);
}

static int newest_first(gconstpointer a, gconstpointer b) {
  const gint64 first = ((const Entry *)a)->time, second = ((const Entry *)b)->time;
  return (first < second) - (first > second);
}

static void remove_least_used(const char *directory) {
  g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_array_set_clear_func(entries, clear_entry);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    char *path = g_build_filename(directory, name, NULL);
    GStatBuf status = {0};
    g_stat(path, &status);
    g_array_append_vals(entries, &(Entry){path, status.st_size, status.st_mtime}, 1);
  }
  g_array_sort(entries, newest_first);
  gint64 total = 0;
  for (guint i = 0; i < entries->len; i++) {
    total += g_array_index(entries, Entry, i).size;
    if (total > MAX_BYTES)
      g_unlink(g_array_index(entries, Entry, i).path);
  }
}

static gboolean write_to(const char *directory, const char *key, GBytes *binary, int mode,
                         GError **error) {
  gsize size = 0;
  const char *data = g_bytes_get_data(binary, &size);
  g_autofree char *digest = digest_of(key, data, size);
  g_autoptr(GString) contents = g_string_append(g_string_new_len(data, (gssize)size), digest);
  g_autofree char *path = g_build_filename(directory, key, NULL);
  if (!g_file_set_contents_full(path, contents->str, (gssize)contents->len,
                                G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                mode, error))
    return FALSE;
  /* Whatever the umask, and the mode of a file that it replaces. */
  g_chmod(path, mode);
  return TRUE;
}

static void write_for_all_users(const char *key, GBytes *binary) {
  const char *directory = system_directory();
  const gboolean is_new = !g_file_test(directory, G_FILE_TEST_EXISTS);
  g_autoptr(GError) error = NULL;
  const char *cause = NULL;
  if (g_mkdir_with_parents(directory, 0755) != 0 || (is_new && g_chmod(directory, 0755) != 0))
    cause = g_strerror(errno);
  else if (!is_trusted_directory(directory))
    cause = "another user can change it";
  else if (!write_to(directory, key, binary, 0644, &error))
    cause = error->message;
  if (!cause)
    return;
  GError *failure = g_error_new(GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_WRITE,
                                "Precompiled kernels cannot go in %s: %s. Run as root, or name "
                                "another folder in " SYSTEM_CACHE_VARIABLE ".",
                                directory, cause);
  if (!g_atomic_pointer_compare_and_exchange(&precompiling_error, NULL, failure))
    g_error_free(failure);
}

gboolean gcv_disk_cache_check_precompiled(GError **error) {
  const GError *failure = g_atomic_pointer_get(&precompiling_error);
  if (failure)
    g_propagate_error(error, g_error_copy(failure));
  return !failure;
}

void gcv_disk_cache_write(const char *key, GBytes *binary) {
  if (gcv_precompile_cards()) {
    write_for_all_users(key, binary);
    return;
  }
  g_autofree char *directory = user_directory();
  if (g_mkdir_with_parents(directory, 0700) != 0 || !is_trusted_directory(directory) ||
      !write_to(directory, key, binary, 0600, NULL))
    return;

  /* Listing thousands of files takes a while, so not at every write. */
  static int writes;
  if (g_atomic_int_add(&writes, 1) % 64 == 0)
    remove_least_used(directory);
}
