/* A window's fold, in the types that the generator chose. Included once for each part. */

#undef GCV_TOTAL_OF
#undef GCV_NUMBER_OF
#if GCV_SOFT_DOUBLES && GCV_HAS_WHOLE_DOUBLES
typedef gcv_s64 GcvTotal;
#define GCV_TOTAL_OF(number)                                                                       \
  (sizeof(number) == 8 ? gcv_s64_from_whole_f64(number) : (gcv_s64)(number))
#define GCV_NUMBER_OF gcv_f64_from_s64
#else
typedef GCV_PASTE(gcv_, GCV_TOTAL) GcvTotal;
#define GCV_TOTAL_OF(number) ((GcvTotal)(number))
#define GCV_NUMBER_OF(total) (total)
#endif

/* With GCV_PAIRS, a lane is two 8-bit pixels, i and i + 2, as gcv_pair_of_bytes() gives them.
 * Otherwise it is one pixel. */
#define GCV_LANES (GCV_RUN / (1 + GCV_PAIRS))
#define GCV_LANE_OF_PIXEL(i) (GCV_PAIRS ? (i) / 4 * 2 + (i) % 2 : (i))
#define GCV_PIXEL_OF_LANE(lane) (GCV_PAIRS ? (lane) / 2 * 4 + (lane) % 2 : (lane))

GCV_INLINE GcvTotal gcv_fold(GcvTotal total, GcvTotal sample, GcvTotal tap) {
#if GCV_SOFT_DOUBLES && GCV_HAS_WHOLE_DOUBLES
  return total + sample * (gcv_s32)tap;
#elif GCV_FOLD == 0
  return GCV_PASTE(gcv_fold_sum_, GCV_TOTAL)(total, sample, tap);
#elif GCV_PAIRS
  return gcv_pick_halves(total, sample, GCV_FOLD > 0);
#else
  return GCV_FOLD < 0 ? GCV_MIN(total, sample) : GCV_MAX(total, sample);
#endif
}

GCV_INLINE GcvTotal gcv_fold_start(void) {
#if GCV_FOLD == 0
  return 0;
#elif GCV_PAIRS
  return GCV_FOLD > 0 ? 0 : GCV_COMPARES_HALVES ? 0xffffffff : 0x00ff00ff;
#else
  return (GcvTotal)0.5 == 0 ? (GcvTotal)(GCV_FOLD < 0 ? 0x7fffffff : -0x7fffffff - 1)
                            : (GcvTotal)(GCV_FOLD < 0 ? GCV_INFINITY : -GCV_INFINITY);
#endif
}

/* The lane that starts at a pixel of a run from the tile. */
GCV_INLINE GcvTotal gcv_lane_at(const gcv_u32 *words, int pixel) {
#if GCV_PAIRS
  const int byte = pixel % 4;
  const gcv_u32 word = words[pixel / 4];
  if (byte < 2)
    return gcv_pair_of_bytes(word, byte);
  const gcv_u32 pair = __byte_perm(word, words[pixel / 4 + 1], 0x2200 + byte * 0x1111);
  return GCV_COMPARES_HALVES ? pair : pair & 0x00ff00ff;
#elif GCV_BYTES_TO_FLOAT
  return gcv_get_as_float(words, pixel, 1);
#else
  return GCV_TOTAL_OF(GCV_TILE_GET(words, pixel * GCV_SAMPLE_SIZE));
#endif
}

GCV_INLINE GCV_RESULT gcv_window_result(const GcvArguments *a, int window, GcvTotal total) {
#if GCV_ROUNDS_TO == 8
  return gcv_round_to_u8(total, a->roundings[window].multiplier, a->roundings[window].offset);
#elif GCV_ROUNDS_TO == 16
  return GCV_PASTE(gcv_round_to_u16_from_, GCV_TOTAL)(total);
#else
  return (GCV_RESULT)GCV_NUMBER_OF(total);
#endif
}

GCV_INLINE void gcv_set_results(const GcvArguments *a, int window, const GcvTotal *lanes,
                                GcvExchange *exchange) {
  GCV_EACH (i, GCV_RUN)
    exchange->results[window][i] = gcv_window_result(a, window, lanes[GCV_LANE_OF_PIXEL(i)]);
}
