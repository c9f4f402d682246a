/* Small medians. A lane keeps the window's rows, and GCV_NETWORK finds two neighbouring medians
 * from their columns. Samples of one or two bytes go in pairs, pixels i and i + 2 in the halves of
 * a word, where one instruction compares both. */
#include "strip.cuh"

#include "median-keys.cuh"

#define GCV_IN_PAIRS                                                                               \
  (GCV_COMPARES_HALVES ? GCV_SAMPLE_SIZE <= 2 : GCV_SAMPLE_SIZE == 1 && !GCV_IS_SIGNED)

struct GcvSlider {
  gcv_u32 rows[GCV_TILES][GCV_WINDOW_HEIGHT][GCV_SPAN_WORDS];
};

GCV_INLINE GCV_KEY gcv_lesser(GCV_KEY a, GCV_KEY b) {
  return !GCV_IN_PAIRS ? min(a, b) : GCV_IS_SIGNED ? __vmins2(a, b) : gcv_pick_halves(a, b, false);
}

GCV_INLINE GCV_KEY gcv_greater(GCV_KEY a, GCV_KEY b) {
  return !GCV_IN_PAIRS ? max(a, b) : GCV_IS_SIGNED ? __vmaxs2(a, b) : gcv_pick_halves(a, b, true);
}

/* A byte fills its half, so that it can be read from either end. */
GCV_INLINE GCV_KEY gcv_key_at(const gcv_u32 *words, int pixel) {
  const int at = pixel * GCV_SAMPLE_SIZE, other = at + 2 * GCV_SAMPLE_SIZE;
  if (!GCV_IN_PAIRS)
    return gcv_key_of(GCV_TILE_GET(words, at));
  const gcv_u32 pair =
      __byte_perm(words[at / 4], words[other / 4],
                  at % 4 * 0x11 + (4 + other % 4) * 0x1100 + (GCV_SAMPLE_SIZE - 1) * 0x1010);
  return GCV_COMPARES_HALVES ? pair : pair & 0x00ff00ff;
}

GCV_INLINE void gcv_set_median(GCV_RESULT *results, GCV_KEY key) {
  if (!GCV_IN_PAIRS) {
    results[0] = gcv_result_of_key(key);
    return;
  }
  /* The stores take u8 from the byte that GCV_RESULT_BYTE names. */
  const bool stays_packed = GCV_SAMPLE_SIZE == 1 && !GCV_IS_SIGNED;
  results[0] = stays_packed ? key : (GCV_TILE_SAMPLE)key;
  results[2] = stays_packed ? key : (GCV_TILE_SAMPLE)(key >> 16);
}

GCV_INLINE void gcv_take_spans(const GcvArguments *a, struct GcvSlider *slider,
                               const gcv_u32 spans[GCV_TILES][GCV_SPAN_WORDS]) {
  GCV_EACH (c, GCV_TILES)
    GCV_EACH (row, GCV_WINDOW_HEIGHT)
      GCV_EACH (k, GCV_SPAN_WORDS)
        slider->rows[c][row][k] =
            row + 1 < GCV_WINDOW_HEIGHT ? slider->rows[c][row + 1][k] : spans[c][k];
}

GCV_INLINE void gcv_give_results(const GcvArguments *a, struct GcvSlider *slider, int x, int y,
                                 bool has_output, GcvExchange *exchange) {
  const int stride = GCV_IN_PAIRS ? 4 : 2, medians[] = GCV_MEDIANS;
  const int first = GCV_WORDS_BEFORE * 4 / GCV_SAMPLE_SIZE - GCV_ANCHOR_X;
  GCV_EACH (c, GCV_TILES) {
    GCV_EACH (group, GCV_RUN / stride) {
      GCV_KEY slots[GCV_SLOTS];
      GCV_EACH (column, GCV_WINDOW_WIDTH + 1)
        GCV_EACH (row, GCV_WINDOW_HEIGHT)
          slots[column * GCV_WINDOW_HEIGHT + row] =
              gcv_key_at(slider->rows[c][row], first + group * stride + column);
#define GCV_COMPARE(to, choose, first, second)                                                     \
  slots[to] = gcv_##choose(slots[first], slots[second]);
      GCV_NETWORK
      GCV_EACH (i, 2)
        gcv_set_median(&exchange->results[c][group * stride + i], slots[medians[i]]);
    }
  }
}

GCV_KERNEL {
  GCV_BEGIN_EARLY(a);
  int top;
  const int rows = gcv_strip_rows(a, &top);
  gcv_prefetch_strip(a, top, rows);
  gcv_await_frames();
  struct GcvSlider slider = {};
  if (rows > 0)
    gcv_slide(a, &slider, top, rows);
}
