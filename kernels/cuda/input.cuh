/* A window's input: up to four channels, called tiles, in runs of words. Included once for each
 * part. */

#define GCV_SAMPLE_SIZE ((int)sizeof(GCV_TILE_SAMPLE))
#define GCV_TILE_RUN_BYTES (GCV_TILE_RUN * GCV_SAMPLE_SIZE)

#ifdef GCV_WINDOW_TILES
GCV_INLINE int gcv_tile_of_window(int window) {
  const int tiles[] = GCV_WINDOW_TILES;
  return tiles[window];
}
#endif

/* The host repeats the sample through both words. */
GCV_INLINE GCV_TILE_SAMPLE gcv_border_sample(const GcvArguments *a, int channel) {
  return (GCV_TILE_SAMPLE)GCV_TILE_GET(a->border_samples[channel], 0);
}
