/* What words.cuh does, for runs of v210. They read and write as two bytes a sample. */
#pragma once

#include "v210.h"
#include "words.cuh"

/* That hold a run's samples, wherever in a word it starts. */
#define GCV_V210_WORDS(bytes) (((bytes) / 2 + 4) / 3)

/* From any pixel, inside the row or not. After the words comes the first sample's bit. */
GCV_INLINE void gcv_load_v210(const GcvPlane *plane, int offset, int y, int bytes, gcv_u32 *words) {
  const int lead = 1 << 16; /* in words, so that the division rounds down */
  const gcv_u32 sample = offset / 2 + 3 * lead;
  const int first = (int)(sample / 3) - lead;
  const gcv_u32 *from = (const gcv_u32 *)gcv_plane_at(plane, 0, y) + first;
  GCV_EACH (w, GCV_V210_WORDS(bytes))
    words[w] = (gcv_u32)(4 * (first + w)) < (gcv_u32)plane->row_bytes ? from[w] : 0;
  words[GCV_V210_WORDS(bytes)] = sample % 3 * GCV_V210_BITS;
}

GCV_INLINE gcv_u32 gcv_v210_sample(const gcv_u32 *loaded, int bytes, int sample) {
  const int count = GCV_V210_WORDS(bytes), w = sample / 3;
  const gcv_u32 three =
      __funnelshift_r(loaded[w] << 2, loaded[min(w + 1, count - 1)], 2 + loaded[count]);
  return three >> sample % 3 * GCV_V210_BITS;
}

/* Two samples, each with anything above its bits. */
GCV_INLINE gcv_u32 gcv_unskew_v210(const gcv_u32 *loaded, int bytes, int word) {
  return __byte_perm(gcv_v210_sample(loaded, bytes, 2 * word),
                     gcv_v210_sample(loaded, bytes, 2 * word + 1), 0x5410);
}

/* The run is whole groups. Pixels from `width` on are 0. */
GCV_INLINE void gcv_store_v210(const GcvPlane *plane, int x, int y, int width,
                               const GcvPiece *pieces) {
  GCV_EACH (group, GCV_V210_RUN / GCV_V210_PIXELS) {
    const int left = x + group * GCV_V210_PIXELS;
    gcv_u32 samples[GCV_V210_SAMPLES], words[GCV_V210_BYTES / 4];
    GCV_EACH (i, GCV_V210_SAMPLES) {
      const GcvPiece piece = pieces[group * GCV_V210_SAMPLES + i];
      samples[i] = left + (i % 2 ? i / 2 : i / 4 * 2) < width ? piece.word >> 8 * piece.at : 0;
    }
    GCV_EACH (w, GCV_V210_BYTES / 4)
      words[w] = gcv_v210_word(samples[3 * w], samples[3 * w + 1], samples[3 * w + 2]);
    if (left < width)
      gcv_write_run(gcv_plane_at(plane, (gcv_u32)left / GCV_V210_PIXELS * GCV_V210_BYTES, y),
                    GCV_V210_BYTES, words);
  }
}
