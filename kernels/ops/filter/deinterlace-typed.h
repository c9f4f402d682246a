/* One missing sample, in the type GCV_WORK. Included once for each, and also for two bytes in the
 * halves of a word, where GCV_BIAS keeps whatever is compared above zero. */

#define GCV_T GCV_PASTE(gcv_, GCV_WORK)
#define GCV_TYPED(name) GCV_PASTE(name##_, GCV_WORK)

#ifndef GCV_SIXTEENTH
#define GCV_SIXTEENTH(x) (((x) + 8) >> 4)
#endif

#ifndef GCV_BIAS
#define GCV_BIAS 0
GCV_INLINE GCV_T GCV_TYPED(gcv_higher)(GCV_T a, GCV_T b) {
  return GCV_MAX(a, b);
}

GCV_INLINE GCV_T GCV_TYPED(gcv_lower)(GCV_T a, GCV_T b) {
  return GCV_MIN(a, b);
}

GCV_INLINE GCV_T GCV_TYPED(gcv_gap)(GCV_T a, GCV_T b) {
  return (GCV_T)(GCV_TYPED(gcv_higher)(a, b) - GCV_TYPED(gcv_lower)(a, b));
}
#endif

#define GCV_SMALL_BIAS (GCV_BIAS >> 3)
#define GCV_HIGHER(a, b) GCV_TYPED(gcv_higher)((GCV_T)(a), (GCV_T)(b))
#define GCV_LOWER(a, b) GCV_TYPED(gcv_lower)((GCV_T)(a), (GCV_T)(b))
#define GCV_GAP GCV_TYPED(gcv_gap)

/* 16 times the cubic through the field's four nearest rows. */
GCV_INLINE GCV_T GCV_TYPED(gcv_field_curve)(const GCV_T *own) {
  return (GCV_T)(9 * (own[2] + own[4]) - own[0] - own[6]);
}

/* `own` is a column of the frame, with the missing sample at 3. The result may need saturating. */
GCV_INLINE GCV_T GCV_TYPED(gcv_fill_alone)(const GCV_T *own) {
  return (GCV_T)GCV_SIXTEENTH((GCV_T)(GCV_TYPED(gcv_field_curve)(own) + GCV_BIAS));
}

/* `other` is the same column of the frame beside it, of which 1 to 5 are read. */
GCV_INLINE GCV_T GCV_TYPED(gcv_fill_adaptively)(const GCV_T *own, const GCV_T *other, GCV_T level) {
  const GCV_T still = (GCV_T)(own[3] + other[3]), beside = (GCV_T)(own[2] + own[4]);
  const GCV_T slope = GCV_GAP(own[2], own[4]);
  const GCV_T change =
      GCV_HIGHER(GCV_GAP(own[3], other[3]), GCV_GAP(own[2], other[2]) + GCV_GAP(own[4], other[4]));

  /* Twice the furthest that it may go. Change beyond noise counts fourfold. So does, up to eight
   * times the change, how far the mean sticks out of the rows beside it: that would be a comb. */
  const GCV_T outside =
      (GCV_T)(2 * GCV_HIGHER(still, beside) - still - beside - slope + GCV_SMALL_BIAS);
  const GCV_T freedom = (GCV_T)(GCV_HIGHER(GCV_HIGHER(change + GCV_SMALL_BIAS,
                                                      4 * change - 24 * level + GCV_SMALL_BIAS),
                                           GCV_LOWER(outside, 8 * change + GCV_SMALL_BIAS)) -
                                GCV_SMALL_BIAS);

  /* The fields before and after lend the detail that one field cannot hold. Where this one is flat,
   * most of that is a passing edge. */
  const GCV_T detail = (GCV_T)(2 * still - (own[1] + other[1]) - (own[5] + other[5]) + GCV_BIAS);
  const GCV_T most = (GCV_T)(4 * slope + 16 * level);
  const GCV_T estimate = (GCV_T)(GCV_TYPED(gcv_field_curve)(own) +
                                 GCV_HIGHER(GCV_LOWER(detail, GCV_BIAS + most), GCV_BIAS - most));
  const GCV_T mean = (GCV_T)(8 * still + GCV_BIAS);
  return (GCV_T)GCV_SIXTEENTH(
      GCV_HIGHER(GCV_LOWER(estimate, mean + 8 * freedom), mean - 8 * freedom));
}

#undef GCV_BIAS
#undef GCV_GAP
#undef GCV_HIGHER
#undef GCV_LOWER
#undef GCV_SIXTEENTH
#undef GCV_SMALL_BIAS
#undef GCV_T
#undef GCV_TYPED
#undef GCV_WORK
