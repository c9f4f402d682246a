/* For small windows, whose size is a constant. A warp slides down a strip of the frame, with its
 * loads a few rows ahead, and needs no barrier. Lanes pass their pixels to their neighbours; the
 * outermost lanes do nothing else. Included once for each part.
 *
 * The includer then defines struct GcvSlider, which is what a lane keeps from row to row, and the
 * two functions declared below. */
#include "input.cuh"

#define GCV_RIGHT (GCV_WINDOW_WIDTH - 1 - GCV_ANCHOR_X)
#define GCV_REACH GCV_MAX(GCV_ANCHOR_X, GCV_RIGHT)
#define GCV_RUN_WORDS (GCV_TILE_RUN_BYTES / 4)
#define GCV_WORDS_BEFORE GCV_WORDS(GCV_ANCHOR_X *GCV_SAMPLE_SIZE)
#define GCV_SPAN_WORDS (GCV_WORDS_BEFORE + GCV_RUN_WORDS + GCV_WORDS(GCV_RIGHT * GCV_SAMPLE_SIZE))

#if !GCV_RUN
/* A routine's kernel may keep its results to itself. */
typedef struct {
} GcvFetched;
GCV_INLINE void gcv_fetch(const GcvArguments *a, int x, int y, GcvFetched *fetched) {}
GCV_INLINE void gcv_finish(const GcvArguments *a, int x, int y, const GcvFetched *fetched,
                           GcvExchange *exchange) {}
#endif

struct GcvSlider;
/* Takes the next row, borders applied. The lane's own run starts at word GCV_WORDS_BEFORE. */
GCV_INLINE void gcv_take_spans(const GcvArguments *a, struct GcvSlider *slider,
                               const gcv_u32 spans[GCV_TILES][GCV_SPAN_WORDS]);
/* Gives the results at x, y, whose window ends in the row just taken. Every lane calls it. */
GCV_INLINE void gcv_give_results(const GcvArguments *a, struct GcvSlider *slider, int x, int y,
                                 bool has_output, GcvExchange *exchange);

typedef struct {
  int x, top, rows;
  int input_y; /* of the strip's row whose number is the lane's; -1 for the constant border */
  bool is_at_edge;
  int border_column,
      mirrored_column; /* in the strip: the one that this lane fills, and from where */
} GcvStrip;

/* A row of the strip, on its way from memory. */
typedef struct {
  int y;
  GcvFetchedTile fetched;
} GcvComingRow;

GCV_INLINE void gcv_fetch_row(const GcvArguments *a, const GcvStrip *strip, int row,
                              GcvComingRow *coming) {
  coming->y = __shfl_sync(GCV_ALL_LANES, strip->input_y, min(row, 31));
  gcv_fetch_tile(a, strip->x, max(coming->y, 0), &coming->fetched);
}

/* What the next few output rows need. */
GCV_INLINE void gcv_fetch_batch(const GcvArguments *a, const GcvStrip *strip, int first,
                                GcvComingRow *coming, GcvFetched *fetched) {
  GCV_EACH (k, GCV_TILE_LOADS) {
    gcv_fetch_row(a, strip, first + k + GCV_WINDOW_HEIGHT - 1, &coming[k]);
    gcv_fetch(a, strip->x, strip->top + min(first + k, strip->rows - 1), &fetched[k]);
  }
}

GCV_INLINE void gcv_apply_border(const GcvArguments *a, const GcvStrip *strip, int y,
                                 gcv_u32 words[GCV_TILES][GCV_RUN_WORDS]) {
  __shared__ uint4 rows[GCV_BLOCK_Y][GCV_TILES][2 * GCV_TILE_RUN_BYTES];
  GCV_EACH (c, GCV_TILES)
    gcv_write_run((gcv_u32 *)rows[threadIdx.y][c] + threadIdx.x * GCV_RUN_WORDS, GCV_TILE_RUN_BYTES,
                  words[c]);
  __syncwarp();
  if (strip->border_column >= 0) {
    GCV_EACH (c, GCV_TILES) {
      GCV_TILE_SAMPLE *row = (GCV_TILE_SAMPLE *)rows[threadIdx.y][c];
      row[strip->border_column] =
          strip->mirrored_column < 0 ? gcv_border_sample(a, c) : row[strip->mirrored_column];
    }
  }
  __syncwarp();
  GCV_EACH (c, GCV_TILES) {
    gcv_read_run((gcv_u32 *)rows[threadIdx.y][c] + threadIdx.x * GCV_RUN_WORDS, GCV_TILE_RUN_BYTES,
                 words[c]);
    GCV_EACH (k, GCV_RUN_WORDS)
      words[c][k] = y < 0 ? a->border_samples[c][k % 2] : words[c][k];
  }
}

GCV_INLINE void gcv_take_row(const GcvArguments *a, const GcvStrip *strip, struct GcvSlider *slider,
                             int y, gcv_u32 own[GCV_TILES][GCV_RUN_WORDS]) {
  gcv_u32 spans[GCV_TILES][GCV_SPAN_WORDS];
  if (strip->is_at_edge || y < 0)
    gcv_apply_border(a, strip, y, own);

  GCV_EACH (c, GCV_TILES) {
    GCV_EACH (k, GCV_SPAN_WORDS) {
      const int word = k - GCV_WORDS_BEFORE + GCV_HALO_LANES * GCV_RUN_WORDS;
      const int away = word / GCV_RUN_WORDS - GCV_HALO_LANES;
      const gcv_u32 mine = own[c][word % GCV_RUN_WORDS];
      spans[c][k] = away < 0   ? __shfl_up_sync(GCV_ALL_LANES, mine, -away)
                    : away > 0 ? __shfl_down_sync(GCV_ALL_LANES, mine, away)
                               : mine;
    }
  }
  gcv_take_spans(a, slider, spans);
}

GCV_INLINE int gcv_strip_left(void) {
  return ((int)blockIdx.x * (32 - 2 * GCV_HALO_LANES) - GCV_HALO_LANES) * GCV_TILE_RUN;
}

/* The halo holds the mirror image of every column that the window reaches past the edge. */
GCV_INLINE void gcv_find_borders(const GcvArguments *a, GcvStrip *strip) {
  const GcvLaunch *launch = &a->launch;
  const int lane = threadIdx.x, left = gcv_strip_left();
  const int last_row = strip->rows + GCV_WINDOW_HEIGHT - 2;
  strip->input_y = gcv_border_index(
      a->border_rule[0], strip->top - GCV_ANCHOR_Y + min(lane, last_row), launch->height);
  strip->is_at_edge = left < 0 || left + 32 * GCV_TILE_RUN > launch->width;
  strip->border_column = -1;
  strip->mirrored_column = -1;
  const int x = lane - GCV_REACH + (lane < GCV_REACH ? 0 : launch->width);
  if (lane < 2 * GCV_REACH && x >= left && x < left + 32 * GCV_TILE_RUN) {
    const int from = gcv_border_index(a->border_rule[0], x, launch->width);
    strip->border_column = x - left;
    strip->mirrored_column = from < 0 ? -1 : from - left;
  }
}

/* All rows of a short strip, while the kernel before this one ends. */
GCV_INLINE void gcv_prefetch_strip(const GcvArguments *a, int top, int rows) {
  const int x = gcv_strip_left() + threadIdx.x * GCV_TILE_RUN;
#pragma unroll 1
  for (int y = top; GCV_STARTS_EARLY && rows <= 12 && y < top + rows; y++)
    gcv_prefetch_tile(a, x, y);
}

GCV_INLINE void gcv_slide(const GcvArguments *a, struct GcvSlider *slider, int top, int rows) {
  const int lane = threadIdx.x;
  GcvStrip strip = {gcv_strip_left() + lane * GCV_TILE_RUN, top, rows};
  gcv_find_borders(a, &strip);
  const bool has_output =
      !GCV_IS_LAST_PART ||
      (lane >= GCV_HALO_LANES && lane < 32 - GCV_HALO_LANES && strip.x < a->launch.width);

#if GCV_IS_ROLLED
  /* A row is so much work that one in flight is enough, and so much code that one copy is. */
  GcvComingRow coming;
  gcv_fetch_row(a, &strip, 0, &coming);
#pragma unroll 1
  for (int row = 1 - GCV_WINDOW_HEIGHT; row < rows; row++) {
    const int y = coming.y;
    gcv_u32 words[GCV_TILES][GCV_RUN_WORDS];
    gcv_finish_tile(a, strip.x, y, &coming.fetched, words);
    gcv_fetch_row(a, &strip, row + GCV_WINDOW_HEIGHT, &coming);
    GcvFetched later;
    gcv_fetch(a, strip.x, top + max(row, 0), &later);
    gcv_take_row(a, &strip, slider, y, words);
    if (row < 0)
      continue;
    GcvExchange exchange;
    gcv_give_results(a, slider, strip.x, top + row, has_output, &exchange);
    if (has_output)
      gcv_finish(a, strip.x, top + row, &later, &exchange);
  }
#else
  GcvComingRow leading[GCV_WINDOW_HEIGHT], coming[GCV_TILE_LOADS];
  GcvFetched coming_later[GCV_TILE_LOADS];
  GCV_EACH (row, GCV_WINDOW_HEIGHT - 1)
    gcv_fetch_row(a, &strip, row, &leading[row]);
  gcv_fetch_batch(a, &strip, 0, coming, coming_later);
  gcv_u32 words[GCV_TILE_LOADS][GCV_TILES][GCV_RUN_WORDS];
  GCV_EACH (row, GCV_WINDOW_HEIGHT - 1) {
    gcv_finish_tile(a, strip.x, leading[row].y, &leading[row].fetched, words[0]);
    gcv_take_row(a, &strip, slider, leading[row].y, words[0]);
  }

#pragma unroll 1
  for (int first = 0;; first += GCV_TILE_LOADS) {
    /* A warp that waits for one load waits for all, so it takes a whole batch before the next. */
    int ys[GCV_TILE_LOADS];
    GcvFetched later[GCV_TILE_LOADS];
    GCV_EACH (k, GCV_TILE_LOADS) {
      ys[k] = coming[k].y;
      later[k] = coming_later[k];
      gcv_finish_tile(a, strip.x, ys[k], &coming[k].fetched, words[k]);
    }
    gcv_fetch_batch(a, &strip, first + GCV_TILE_LOADS, coming, coming_later);

    GCV_EACH (k, GCV_TILE_LOADS) {
      gcv_take_row(a, &strip, slider, ys[k], words[k]);
      GcvExchange exchange;
      gcv_give_results(a, slider, strip.x, top + first + k, has_output, &exchange);
      if (has_output)
        gcv_finish(a, strip.x, top + first + k, &later[k], &exchange);
      if (first + k + 1 == rows)
        return;
    }
  }
#endif
}

/* The warp's output rows. There may be none. */
GCV_INLINE int gcv_strip_rows(const GcvArguments *a, int *top) {
  /* The shuffle shows the compiler that the warp takes every branch together. */
  const int warp = __shfl_sync(GCV_ALL_LANES, threadIdx.y, 0);
  *top = (blockIdx.y * GCV_BLOCK_Y + warp) * a->launch.rows;
  return min(a->launch.rows, a->launch.height - *top);
}
