/* Makes a table for each tile and channel, and then mixes four entries for each sample. */
#if GCV_NUMBER != GCV_PASS_MAP
#define GCV_WANTS_SUM 0
#define GCV_WANTS_DARKEST 0
#include "table.cuh"

GCV_INLINE void gcv_make_entries(const GcvArguments *a, int table, const GcvBins *bins) {
  const GcvClaheCurve curve = gcv_clahe_curve(&a->parameters, bins->all.sums.count, GCV_BINS);
  gcv_u32 entries[GCV_LANE_BINS];
  GCV_EACH (k, GCV_LANE_BINS)
    entries[k] = gcv_clahe_entry(curve, bins->first + k, bins->sums[k].count);
  gcv_store_entries(a, table, bins->first, entries);
}
#else
/* Mostly a block of bytes is no larger than a tile, so it meets two by two of the cells between the
 * tiles' centres. One load then gives a value's four entries in a cell, as the top halves of
 * floats. */
typedef struct {
  const gcv_u16 *tables;
  int column, row; /* of the tile before the first cell */
} GcvMapper;

#define GCV_MAPS_SLOWLY(a)                                                                         \
  (!GCV_HAS_FEW_BINS || (a)->parameters.area.width < GCV_BLOCK_X * GCV_RUN ||                      \
   (a)->parameters.area.height < GCV_BLOCK_Y * GCV_ROWS)
#include "tone-map.cuh"

__shared__ uint2 gcv_cells[GCV_TILES][2][2][GCV_FEW_BINS];

GCV_INLINE void gcv_prepare_map(const GcvArguments *a, GcvMapper *mapper) {
  const GcvTileStats *stats = &a->parameters;
  mapper->tables = gcv_tile_stats_table(stats, a->routine.workspace, 0);
  if (GCV_MAPS_SLOWLY(a))
    return;
  mapper->column = gcv_between_tiles(stats, 0, blockIdx.x * GCV_BLOCK_X * GCV_RUN).before;
  mapper->row = gcv_between_tiles(stats, 1, blockIdx.y * GCV_BLOCK_Y * GCV_ROWS).before;
  GCV_EACH (c, GCV_TILES) {
    gcv_u32 entries[3][3], pairs[3];
    GCV_EACH (i, 9)
      entries[i / 3][i % 3] =
          __float_as_uint(gcv_tile_entry(stats, mapper->tables + c * GCV_BINS, GCV_TILES * GCV_BINS,
                                         mapper->column + i % 3, mapper->row + i / 3, GCV_THREAD));
    GCV_EACH (column, 2) {
      GCV_EACH (row, 3)
        pairs[row] = entries[row][column] >> 16 | entries[row][column + 1];
      GCV_EACH (row, 2)
        gcv_cells[c][row][column][GCV_THREAD] = make_uint2(pairs[row], pairs[row + 1]);
    }
  }
  __syncthreads();
}

GCV_INLINE GCV_RESULT gcv_map(const GcvArguments *a, const GcvMapper *mapper, int channel,
                              GCV_TILE_SAMPLE sample, int x, int y) {
  const GcvBetweenTiles across = gcv_between_tiles(&a->parameters, 0, x);
  const GcvBetweenTiles down = gcv_between_tiles(&a->parameters, 1, y);
  const uint2 pairs =
      gcv_cells[channel][down.before - mapper->row][across.before - mapper->column][sample];
  const gcv_f32 corners[] = {__uint_as_float(pairs.x << 16), __uint_as_float(pairs.x & 0xffff0000),
                             __uint_as_float(pairs.y << 16), __uint_as_float(pairs.y & 0xffff0000)};
  return gcv_mix_corners(corners, across.share, down.share);
}

GCV_INLINE GCV_RESULT gcv_map_slowly(const GcvArguments *a, const GcvMapper *mapper, int channel,
                                     GCV_TILE_SAMPLE sample, int x, int y) {
  return gcv_clahe_sample(&a->parameters, mapper->tables + channel * GCV_BINS, GCV_TILES * GCV_BINS,
                          sample, x, y);
}
#endif
