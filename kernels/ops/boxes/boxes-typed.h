/* Included by boxes.h once for each real type. */

#define GCV_T GCV_PASTE(gcv_, GCV_REAL)
#define GCV_TYPED(name) GCV_PASTE(name##_, GCV_REAL)

/* The quadratic B-spline, at a fraction of the way through the middle cell. */
GCV_INLINE GCV_T GCV_TYPED(gcv_between_cells)(const GCV_T means[3], GCV_T fraction) {
  const GCV_T before = (1 - fraction) * (1 - fraction) / 2, after = fraction * fraction / 2;
  return GCV_MATH(fma)(means[2] - means[1], after,
                       GCV_MATH(fma)(means[0] - means[1], before, means[1]));
}

/* Of the centre of the sample that starts this many pixels into its cell. */
GCV_INLINE GCV_T GCV_TYPED(gcv_fraction)(const GcvBoxes *boxes, const GcvBlurBox *box, int axis,
                                         int offset) {
  return (GCV_T)(2 * offset + (1 << boxes->shift[axis])) * (1 / (GCV_T)(2 * box->cell[axis]));
}

/* Moves on to a column of cells: keeps what it gives at row y, and what the two before it gave. */
GCV_INLINE void GCV_TYPED(gcv_read_cells)(const GcvBoxes *boxes, const GcvBlurBox *box,
                                          bool is_smooth, const GCV_T *means, int n_channels,
                                          int column, int y, GCV_T latest[][3]) {
  const int row = gcv_cell_of(boxes, box, 1, y), columns = box->n_cells[0];
  const int at = box->first_cell + row * columns + GCV_MIN(GCV_MAX(column, 0), columns - 1);
  const int above = (row > 0 ? at - columns : at) * n_channels, middle = at * n_channels;
  const int below = (row + 1 < box->n_cells[1] ? at + columns : at) * n_channels;
  const GCV_T fraction =
      GCV_TYPED(gcv_fraction)(boxes, box, 1, (y << boxes->shift[1]) - row * box->cell[1]);
  GCV_UNROLL
  for (int c = 0; c < n_channels; c++) {
    const GCV_T three[] = {means[above + c], means[middle + c], means[below + c]};
    latest[c][0] = latest[c][1];
    latest[c][1] = latest[c][2];
    latest[c][2] = is_smooth ? GCV_TYPED(gcv_between_cells)(three, fraction) : three[1];
  }
}

/* Makes `count` pixels from x, y. They are interleaved, as the means are. */
GCV_INLINE void GCV_TYPED(gcv_fill_from_cells)(const GcvBoxes *boxes, const GcvBlurBox *box,
                                               bool is_smooth, const GCV_T *means, int n_channels,
                                               int x, int y, int count, GCV_T *samples) {
  int column = gcv_cell_of(boxes, box, 0, x);
  int offset = (x << boxes->shift[0]) - column * box->cell[0];
  GCV_T latest[4][3] = {{0}};
  GCV_UNROLL
  for (int k = -is_smooth; k <= is_smooth; k++)
    GCV_TYPED(gcv_read_cells)(boxes, box, is_smooth, means, n_channels, column + k, y, latest);
  GCV_UNROLL
  for (int i = 0; i < count; i++, offset += 1 << boxes->shift[0]) {
    if (i > 0 && offset >= box->cell[0]) {
      /* A cell of one pixel may hold no chroma. */
      const int skipped = offset >= 2 * box->cell[0] ? 2 : 1;
      offset -= skipped * box->cell[0];
      column += skipped;
      GCV_TYPED(gcv_read_cells)
      (boxes, box, is_smooth, means, n_channels, column + is_smooth, y, latest);
    }
    const GCV_T fraction = GCV_TYPED(gcv_fraction)(boxes, box, 0, offset);
    GCV_UNROLL
    for (int c = 0; c < n_channels; c++)
      *samples++ = is_smooth ? GCV_TYPED(gcv_between_cells)(latest[c], fraction) : latest[c][2];
  }
}

#undef GCV_T
#undef GCV_TYPED
#undef GCV_REAL
#undef GCV_MATH
