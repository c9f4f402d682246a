/* Tile statistics: a few numbers found from every sample of an area, or of each tile in a grid. */
#pragma once

#include "portable.h"

/* Up to this many bins, a GPU gives each lane of a warp its own counters. */
#define GCV_FEW_BINS 256
/* With more it counts this many at a time, so that six rounds cover 16 bits. */
#define GCV_ROUND_BINS 10923

/* A routine's kernels. The last two make the tables of 16 bits, and so run before the map. */
#define GCV_PASS_STATS 0
#define GCV_PASS_MAP 1
#define GCV_PASS_SEGMENTS 2
#define GCV_PASS_TABLES 3

typedef struct {
  int x, y, width, height;
} GcvArea;

/* For each tile and channel, a workspace holds a table, counters, the sums of their segments, and
 * how many blocks have finished. */
typedef struct {
  GcvArea area; /* the first tile */
  int tiles_x, tiles_y;
  int bins;           /* samples outside 0 to bins - 1 are not counted */
  gcv_u32 clip_limit; /* of one counter, when it goes into a table */
  gcv_f32 tiles_in_pixel[2];
  int counters_offset, segments_offset, finished_offset;
  int n_shares; /* of a routine with one pass: how many of its blocks count */
} GcvTileStats;

GCV_INLINE gcv_u32 *gcv_tile_stats_counters(const GcvTileStats *stats, void *workspace, int index) {
  return (gcv_u32 *)((gcv_u8 *)workspace + stats->counters_offset) + (gcv_s64)index * stats->bins;
}

GCV_INLINE gcv_u16 *gcv_tile_stats_table(const GcvTileStats *stats, void *workspace, int index) {
  return (gcv_u16 *)workspace + (gcv_s64)index * stats->bins;
}

/* Tiles may reach past the frame, into its mirror image. Takes the next stretch from `at` to `end`
 * that does not turn, and returns its length and where it lies in the frame. */
GCV_INLINE int gcv_next_stretch(int at, int end, int length, int *first) {
  const int period = GCV_MAX(2 * length - 2, 1), phase = at < period ? at : at % period;
  const int count = GCV_MIN((phase < length ? length : period) - phase, end - at);
  *first = phase < length ? phase : period - phase - count + 1;
  return count;
}

/* Goes through the areas of the frame that make up a tile. */
typedef struct {
  GcvArea area;
  int left, right, bottom, x, y;
} GcvTileWalk;

GCV_INLINE GcvTileWalk gcv_tile_walk(const GcvTileStats *stats, gcv_u32 tile) {
  const GcvArea first = stats->area;
  const int x = first.x + (int)(tile % stats->tiles_x) * first.width;
  const int y = first.y + (int)(tile / stats->tiles_x) * first.height;
  const GcvTileWalk walk = {first, x, x + first.width, y + first.height, x, y};
  return walk;
}

GCV_INLINE bool gcv_tile_walk_next(GcvTileWalk *walk, int frame_width, int frame_height) {
  if (walk->x == walk->right) {
    walk->x = walk->left;
    walk->y += walk->area.height;
  }
  if (walk->y >= walk->bottom)
    return false;
  walk->area.width = gcv_next_stretch(walk->x, walk->right, frame_width, &walk->area.x);
  walk->area.height = gcv_next_stretch(walk->y, walk->bottom, frame_height, &walk->area.y);
  walk->x += walk->area.width;
  return true;
}
