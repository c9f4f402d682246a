/* Included by bilateral.h once for each real type. */

#define GCV_T GCV_PASTE(gcv_, GCV_REAL)
#define GCV_TYPED(name) GCV_PASTE(name##_, GCV_REAL)

GCV_INLINE GCV_T GCV_TYPED(gcv_space_weight)(const GcvBilateral *filter, int x, int y) {
  return filter->GCV_TYPED(weights)[0][x < 0 ? -x : x] *
         filter->GCV_TYPED(weights)[1][y < 0 ? -y : y];
}

/* By a series of our own, which vectorises and gives the same bits everywhere. NaN weighs 0. */
GCV_INLINE GCV_T GCV_TYPED(gcv_color_weight)(GCV_T sharpness, GCV_T distance) {
  const GCV_T square = distance * sharpness * (distance * sharpness);
  const bool counts = square < GCV_FAINTEST_WEIGHT;
  const GCV_T halvings = counts ? square : 0, whole = GCV_MATH(rint)(halvings);
  const GCV_T rest = (whole - halvings) * (GCV_T)0.6931471805599453;
  GCV_T series = 1;
  GCV_UNROLL
  for (int k = sizeof(GCV_T) == 4 ? 6 : 10; k > 0; k--)
    series = GCV_MATH(fma)(series, rest * ((GCV_T)1 / (GCV_T)k), 1);
  const union {
    gcv_s32 bits;
    gcv_f32 number;
  } power = {(127 - (gcv_s32)whole) << 23};
  return counts ? series * power.number : 0;
}

/* Sums are of differences from the centre. One that weighs 0 may be infinite. */
GCV_INLINE GCV_T GCV_TYPED(gcv_add_difference)(GCV_T sum, GCV_T difference, GCV_T weight,
                                               bool is_finite) {
  return GCV_MATH(fma)(is_finite || weight > 0 ? difference : 0, weight, sum);
}

GCV_INLINE GCV_T GCV_TYPED(gcv_bilateral_result)(GCV_T centre, GCV_T sum, GCV_T weight) {
  return GCV_MATH(fma)(sum, 1 / weight, centre);
}

#undef GCV_T
#undef GCV_TYPED
#undef GCV_REAL
#undef GCV_MATH
