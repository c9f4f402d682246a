/* A thread has a run of places in one row. A block's y is a chunk of the template's rows in one
 * channel, whose products fit 32 bits. One more y sums each row of the frame over the template's
 * width. */

GCV_INLINE void gcv_store_run(gcv_u32 *plane, const GcvMatch *match, int x, int y,
                              const gcv_u32 run[GCV_MATCH_RUN]) {
  GCV_EACH (j, GCV_MATCH_RUN / 4)
    ((uint4 *)(plane + (gcv_u64)y * match->pitch + x))[j] =
        make_uint4(run[4 * j], run[4 * j + 1], run[4 * j + 2], run[4 * j + 3]);
}

/* A plane for each channel, and then one of all their squares. */
GCV_INLINE void gcv_sum_across(const GcvArguments *a, int x, int y) {
  const GcvMatch *match = &a->parameters;
  const int width = match->template_width;
  const gcv_u64 plane_size = (gcv_u64)match->pitch * match->height;
  gcv_u32 all_squares[GCV_MATCH_RUN] = {};
  _Pragma("unroll 1") for (int c = 0; c < GCV_CHANNELS; c++) {
    const gcv_u32 *words = (const gcv_u32 *)(GCV_MATCH_BYTES(c, y) + x);
    gcv_u32 sums[GCV_MATCH_RUN], sum = 0, squares = 0;
    for (int k = 0; 4 * k < width; k++) {
      const gcv_u32 word = words[k] & ~0U >> 8 * max(4 * k + 4 - width, 0);
      sum = gcv_dot_bytes(word, 0x1010101, sum);
      squares = gcv_dot_bytes(word, word, squares);
    }
    GCV_EACH (i, GCV_MATCH_RUN) {
      const gcv_u32 *ahead = words + width / 4 + i / 4;
      const gcv_u32 leaving = words[i / 4] >> i % 4 * 8 & 255;
      const gcv_u32 coming = __funnelshift_r(ahead[0], ahead[1], width % 4 * 8) >> i % 4 * 8 & 255;
      sums[i] = sum;
      all_squares[i] += squares;
      sum += coming - leaving;
      squares += coming * coming - leaving * leaving;
    }
    gcv_store_run(GCV_MATCH_AT(gcv_u32, row_sums_at) + c * plane_size, match, x, y, sums);
  }
  gcv_store_run(GCV_MATCH_AT(gcv_u32, row_sums_at) + GCV_CHANNELS * plane_size, match, x, y,
                all_squares);
}

GCV_INLINE void gcv_correlate_row(const uint4 *samples, const uint4 *pattern, int n_words,
                                  gcv_u32 totals[GCV_MATCH_RUN]) {
  uint4 near = __ldg(samples);
  _Pragma("unroll 1") for (int first = 0; first < n_words; first += 4) {
    const uint4 far = __ldg(samples + first / 4 + 1);
    const gcv_u32 words[] = {near.x, near.y, near.z, near.w, far.x, far.y, far.z};
    uint4 moved[4];
    GCV_EACH (k, 4)
      moved[k] = __ldg(pattern + first + k);
    GCV_EACH (k, 4) {
      if (first + k >= n_words)
        break;
      const gcv_u32 taps[] = {moved[k].x, moved[k].y, moved[k].z, moved[k].w};
      GCV_EACH (i, GCV_MATCH_RUN)
        totals[i] = gcv_dot_bytes(words[k + i / 4], taps[i % 4], totals[i]);
    }
    near = far;
  }
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvMatch *match = &a->parameters;
  const gcv_u32 runs = match->pitch / GCV_MATCH_RUN, run = blockIdx.x * GCV_THREADS + GCV_THREAD;
  const int x = run % runs * GCV_MATCH_RUN, y = run / runs, plane = blockIdx.y;
  if (plane == GCV_CHANNELS * match->n_chunks) {
    if (y < match->height)
      gcv_sum_across(a, x, y);
    return;
  }
  if (y >= match->rows)
    return;
  const int channel = plane / match->n_chunks, first = plane % match->n_chunks * match->chunk_rows;
  gcv_u32 totals[GCV_MATCH_RUN] = {};
  for (int row = first; row < min(first + match->chunk_rows, match->template_height); row++)
    gcv_correlate_row((const uint4 *)(GCV_MATCH_BYTES(channel, y + row) + x),
                      GCV_MATCH_AT(uint4, template_at) +
                          (channel * match->template_height + row) * match->template_words,
                      match->template_words, totals);
  gcv_store_run(GCV_MATCH_AT(gcv_u32, products_at) + (gcv_u64)plane * match->pitch * match->rows,
                match, x, y, totals);
}
