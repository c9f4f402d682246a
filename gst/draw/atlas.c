#include "gst/draw/atlas.h"

#include <string.h>

#define FIRST_CAPACITY (4 << 20)
#define MAX_CAPACITY (256 << 20)
/* So that the number of keys is bounded too. */
#define LEAST_SIZE 64

void gcv_atlas_clear(GcvAtlas *atlas) {
  g_clear_pointer(&atlas->memory, g_bytes_unref);
  g_clear_pointer(&atlas->sprites, g_hash_table_unref);
}

gboolean gcv_atlas_renew(GcvAtlas *atlas, gboolean grows) {
  const gsize capacity = MAX(atlas->view.capacity << (grows ? 1 : 0), FIRST_CAPACITY);
  if (capacity > MAX_CAPACITY)
    return FALSE;
  gcv_atlas_clear(atlas);
  guint8 *bytes = g_malloc0(capacity);
  *atlas = (GcvAtlas){g_bytes_new_take(bytes, capacity),
                      {bytes, gst_util_seqnum_next(), 0, capacity},
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  return TRUE;
}

const GcvSprite *gcv_atlas_find(const GcvAtlas *atlas, const char *key) {
  return g_hash_table_lookup(atlas->sprites, key);
}

GcvSprite gcv_atlas_add(GcvAtlas *atlas, const char *key, const guint8 *pixels, int stride,
                        int pixel_size, int width, int height) {
  if (MIN(width, height) < 1 || MAX(width, height) > G_MAXUINT16)
    return (GcvSprite){0};
  const gsize row_size = (gsize)width * pixel_size;
  const gsize size = GST_ROUND_UP_N(row_size * height, (gsize)LEAST_SIZE);
  if (size > atlas->view.capacity - atlas->view.size) {
    atlas->is_full |= size <= MAX_CAPACITY;
    return (GcvSprite){0};
  }
  const GcvSprite sprite = {atlas->view.size, width, height};
  for (gssize y = 0; y < height; y++)
    memcpy((guint8 *)atlas->view.bytes + sprite.offset + y * row_size, pixels + y * stride,
           row_size);
  atlas->view.size += size;
  if (key)
    g_hash_table_insert(atlas->sprites, g_strdup(key), g_memdup2(&sprite, sizeof sprite));
  return sprite;
}
