/* Included by boxes.h once for each real type. */

#define GCV_T GCV_PASTE(gcv_, GCV_REAL)
#define GCV_TYPED(name) GCV_PASTE(name##_, GCV_REAL)

/* What is left to do is to saturate it. */
GCV_INLINE GCV_T GCV_TYPED(gcv_scale_total)(const GcvBoxes *boxes, GCV_T total) {
  return boxes->bias > 0 ? (GCV_T)floor(fma((gcv_f64)total, boxes->scale, boxes->bias))
                         : total * (GCV_T)boxes->scale;
}

/* The quadratic B-spline, at a fraction of the way through the middle cell. */
GCV_INLINE GCV_T GCV_TYPED(gcv_between_cells)(const GCV_T means[3], GCV_T fraction) {
  const GCV_T before = (1 - fraction) * (1 - fraction) / 2, after = fraction * fraction / 2;
  return GCV_MATH(fma)(means[2] - means[1], after,
                       GCV_MATH(fma)(means[0] - means[1], before, means[1]));
}

/* Of the centre of the sample that starts this many pixels into its cell. */
GCV_INLINE GCV_T GCV_TYPED(gcv_fraction)(const GcvBoxes *boxes, const GcvBox *box, int axis,
                                         int offset) {
  return (GCV_T)(2 * offset + (1 << boxes->shift[axis])) * (1 / (GCV_T)(2 * box->cell[axis]));
}

/* What a column of cells gives at row y. */
GCV_INLINE GCV_T GCV_TYPED(gcv_read_cells)(const GcvBoxes *boxes, const GcvBox *box, bool is_smooth,
                                           const GCV_T *means, int step, int column, int y) {
  const int columns = gcv_count_cells(boxes, box, 0), rows = gcv_count_cells(boxes, box, 1);
  const int row = gcv_cell_of(boxes, box, 1, y);
  const int first = box->first_cell + GCV_MIN(GCV_MAX(column, 0), columns - 1);
  GCV_T three[3];
  GCV_UNROLL
  for (int k = !is_smooth; k <= 1 + is_smooth; k++) {
    const int index = (first + GCV_MIN(GCV_MAX(row + k - 1, 0), rows - 1) * columns) * step;
    three[k] = means[index];
  }
  const int offset = (y << boxes->shift[1]) - row * box->cell[1];
  return is_smooth
             ? GCV_TYPED(gcv_between_cells)(three, GCV_TYPED(gcv_fraction)(boxes, box, 1, offset))
             : three[1];
}

/* Makes `count` samples of a channel from x, y. Its means lie `step` apart. */
GCV_INLINE void GCV_TYPED(gcv_fill_from_cells)(const GcvBoxes *boxes, const GcvBox *box,
                                               bool is_smooth, const GCV_T *means, int step, int x,
                                               int y, int count, GCV_T *samples) {
  int column = gcv_cell_of(boxes, box, 0, x);
  int offset = (x << boxes->shift[0]) - column * box->cell[0];
  GCV_T three[3] = {0, 0, 0};
  GCV_UNROLL
  for (int k = !is_smooth; k <= 1 + is_smooth; k++)
    three[k] = GCV_TYPED(gcv_read_cells)(boxes, box, is_smooth, means, step, column + k - 1, y);
  GCV_UNROLL
  for (int i = 0; i < count; i++, offset += 1 << boxes->shift[0]) {
    if (offset >= box->cell[0]) {
      /* A cell of one pixel may hold no chroma. */
      const int skipped = offset >= 2 * box->cell[0] ? 2 : 1;
      offset -= skipped * box->cell[0];
      column += skipped;
      three[0] = three[1];
      three[1] = three[2];
      three[1 + is_smooth] =
          GCV_TYPED(gcv_read_cells)(boxes, box, is_smooth, means, step, column + is_smooth, y);
    }
    samples[i] =
        is_smooth
            ? GCV_TYPED(gcv_between_cells)(three, GCV_TYPED(gcv_fraction)(boxes, box, 0, offset))
            : three[1];
  }
}

#undef GCV_T
#undef GCV_TYPED
#undef GCV_REAL
#undef GCV_MATH
