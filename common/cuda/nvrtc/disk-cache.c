#include "common/cuda/nvrtc/compiler.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>
#include <utime.h>

#define MAX_BYTES ((gint64)256 << 20)
#define DIGEST_LENGTH 64

/* These files run on the GPU, so nobody else may be able to write them. */
static char *open_directory(void) {
  g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "cudavision", NULL);
  GStatBuf status;
  if (g_mkdir_with_parents(path, 0700) != 0 || g_stat(path, &status) != 0 ||
      status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)))
    return NULL;
  return g_steal_pointer(&path);
}

static char *digest_of(const char *key, gconstpointer binary, gsize size) {
  return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), binary, size);
}

GBytes *gcv_disk_cache_read(const char *key) {
  g_autofree char *directory = open_directory();
  g_autofree char *path = directory ? g_build_filename(directory, key, NULL) : NULL;
  g_autofree char *contents = NULL;
  gsize size = 0;
  if (!path || !g_file_get_contents(path, &contents, &size, NULL) || size <= DIGEST_LENGTH)
    return NULL;
  size -= DIGEST_LENGTH;
  g_autofree char *digest = digest_of(key, contents, size);
  if (memcmp(contents + size, digest, DIGEST_LENGTH) != 0)
    return NULL;
  g_utime(path, NULL);
  return g_bytes_new_take(g_steal_pointer(&contents), size);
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

void gcv_disk_cache_write(const char *key, GBytes *binary) {
  g_autofree char *directory = open_directory();
  if (!directory)
    return;
  gsize size = 0;
  const char *data = g_bytes_get_data(binary, &size);
  g_autofree char *digest = digest_of(key, data, size);
  g_autoptr(GString) contents = g_string_append(g_string_new_len(data, (gssize)size), digest);
  g_autofree char *path = g_build_filename(directory, key, NULL);
  g_file_set_contents_full(path, contents->str, (gssize)contents->len,
                           G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
                           NULL);

  /* Listing thousands of files takes a while, so not at every write. */
  static int writes;
  if (g_atomic_int_add(&writes, 1) % 64 == 0)
    remove_least_used(directory);
}
