/* Bitmaps that frames draw, each under a key. A full atlas is replaced, and frames that are still
 * on their way keep the old one. */
#pragma once

#include "common/ops/draw/draw.h"

typedef struct {
  GBytes *memory;
  GcvAtlasView view;
  GHashTable *sprites;
  gboolean is_full; /* something has found no room */
} GcvAtlas;

/* Empties it. If it was too small for one frame, it grows. Returns FALSE if it can grow no more. */
gboolean gcv_atlas_renew(GcvAtlas *atlas, gboolean grows);
void gcv_atlas_clear(GcvAtlas *atlas);
const GcvSprite *gcv_atlas_find(const GcvAtlas *atlas, const char *key);
/* Copies the rows. The key may be NULL. The sprite is empty if there is no room. */
GcvSprite gcv_atlas_add(GcvAtlas *atlas, const char *key, const guint8 *pixels, int stride,
                        int pixel_size, int width, int height);
