/* Included by arithmetic.h once for each working type. */

#define GCV_T GCV_PASTE(gcv_, GCV_WORK)
#define GCV_VALUE(index) (v->GCV_WORK[index])

#ifdef GCV_IS_DOUBLE
#define GCV_IS_LESS gcv_f64_is_less
#define GCV_IS_AT_MOST gcv_f64_is_at_most
#define GCV_IS_EQUAL gcv_f64_is_equal
#define GCV_SUM gcv_f64_add
#define GCV_DIFFERENCE gcv_f64_subtract
#define GCV_PRODUCT gcv_f64_multiply
#define GCV_QUOTIENT gcv_f64_divide
#define GCV_EXACT(function) gcv_f64_##function
#else
#define GCV_IS_LESS(a, b) ((a) < (b))
#define GCV_IS_AT_MOST(a, b) ((a) <= (b))
#define GCV_IS_EQUAL(a, b) ((a) == (b))
/* 32-bit integers wrap, as they do in OpenCV. */
#define GCV_SUM(a, b) ((GCV_T)((GCV_WRAPPING)(a) + (GCV_WRAPPING)(b)))
#define GCV_DIFFERENCE(a, b) ((GCV_T)((GCV_WRAPPING)(a) - (GCV_WRAPPING)(b)))
#define GCV_PRODUCT(a, b) ((a) * (b))
#define GCV_QUOTIENT(a, b) ((a) / (b))
#define GCV_EXACT GCV_MATH
#endif

#define GCV_BITWISE(expression)                                                                    \
  union {                                                                                          \
    GCV_T number;                                                                                  \
    GCV_BITS bits;                                                                                 \
  } x = {a}, y = {b};                                                                              \
  y.bits = (expression);                                                                           \
  return y.number

GCV_STEP(copy, GCV_WORK) {
  return a;
}

GCV_STEP(add, GCV_WORK) {
  return GCV_SUM(a, b);
}

GCV_STEP(subtract, GCV_WORK) {
  return GCV_DIFFERENCE(a, b);
}

GCV_STEP(absdiff, GCV_WORK) {
  return GCV_IS_LESS(a, b) ? GCV_DIFFERENCE(b, a) : GCV_DIFFERENCE(a, b);
}

GCV_STEP(min, GCV_WORK) {
  return GCV_IS_LESS(b, a) ? b : a;
}

GCV_STEP(max, GCV_WORK) {
  return GCV_IS_LESS(a, b) ? b : a;
}

GCV_STEP(bit_and, GCV_WORK) {
  GCV_BITWISE(x.bits & y.bits);
}

GCV_STEP(bit_or, GCV_WORK) {
  GCV_BITWISE(x.bits | y.bits);
}

GCV_STEP(bit_xor, GCV_WORK) {
  GCV_BITWISE(x.bits ^ y.bits);
}

GCV_STEP(equal, GCV_WORK) {
  return GCV_IS_EQUAL(a, b) ? 255 : 0;
}

GCV_STEP(unequal, GCV_WORK) {
  return GCV_IS_EQUAL(a, b) ? 0 : 255;
}

GCV_STEP(less, GCV_WORK) {
  return GCV_IS_LESS(a, b) ? 255 : 0;
}

GCV_STEP(at_most, GCV_WORK) {
  return GCV_IS_AT_MOST(a, b) ? 255 : 0;
}

GCV_STEP(choose, GCV_WORK) {
  return GCV_IS_EQUAL(c, 0) ? b : a;
}

GCV_STEP(above_else_zero, GCV_WORK) {
  return GCV_IS_LESS(b, a) ? c : 0;
}

GCV_STEP(zero_if_above, GCV_WORK) {
  return GCV_IS_AT_MOST(a, b) ? c : 0;
}

/* b where a is in range, else 0. Values: the ends. In falling order they wrap, as hues do. */
GCV_STEP(in_range, GCV_WORK) {
  const bool wraps = GCV_IS_LESS(GCV_VALUE(1), GCV_VALUE(0));
  const bool from_lower = GCV_IS_AT_MOST(GCV_VALUE(0), a);
  const bool to_upper = GCV_IS_AT_MOST(a, GCV_VALUE(1));
  return (from_lower & to_upper) | (wraps & (from_lower | to_upper)) ? b : 0;
}

#ifdef GCV_MATH
GCV_STEP(bit_not, GCV_WORK) {
  GCV_BITWISE(~x.bits);
}

/* Values: scale, delta. */
GCV_STEP(scale, GCV_WORK) {
  return GCV_EXACT(fma)(a, GCV_VALUE(0), GCV_VALUE(1));
}

/* Values: scale. */
GCV_STEP(multiply, GCV_WORK) {
  return GCV_PRODUCT(GCV_PRODUCT(GCV_VALUE(0), a), b);
}

GCV_STEP(divide, GCV_WORK) {
  return GCV_QUOTIENT(GCV_PRODUCT(GCV_VALUE(0), a), b);
}

GCV_STEP(divide_or_zero, GCV_WORK) {
  return GCV_IS_EQUAL(b, 0) ? 0 : GCV_QUOTIENT(GCV_PRODUCT(GCV_VALUE(0), a), b);
}

/* Values: two weights, delta. */
GCV_STEP(weigh, GCV_WORK) {
  return GCV_EXACT(fma)(a, GCV_VALUE(0), GCV_EXACT(fma)(b, GCV_VALUE(1), GCV_VALUE(2)));
}

/* a over b, with an opacity c out of 255. */
GCV_STEP(blend, GCV_WORK) {
  const GCV_T share = GCV_PRODUCT(c, (GCV_T)1 / 255);
  return GCV_EXACT(fma)(a, share, GCV_PRODUCT(b, GCV_DIFFERENCE(1, share)));
}

/* The number of a histogram's bin, or -1. Values: the range's ends, and the bins in a unit. b is
 * the last bin. */
GCV_STEP(bin, GCV_WORK) {
  const GCV_T bin = GCV_EXACT(floor)(
      GCV_DIFFERENCE(GCV_PRODUCT(a, GCV_VALUE(2)), GCV_PRODUCT(GCV_VALUE(0), GCV_VALUE(2))));
  const bool counts = GCV_IS_AT_MOST(GCV_VALUE(0), a) & GCV_IS_LESS(a, GCV_VALUE(1));
  const GCV_T capped = GCV_IS_LESS(b, bin) ? b : bin;
  return counts ? capped : -1;
}

GCV_STEP(exp, GCV_WORK) {
  return GCV_MATH(exp)(a);
}

GCV_STEP(log, GCV_WORK) {
  return GCV_MATH(log)(a);
}

GCV_STEP(sqrt, GCV_WORK) {
  return GCV_EXACT(sqrt)(a);
}

GCV_STEP(pow, GCV_WORK) {
  return GCV_MATH(pow)(a, b);
}

GCV_STEP(magnitude, GCV_WORK) {
  return GCV_EXACT(sqrt)(GCV_EXACT(fma)(a, a, GCV_PRODUCT(b, b)));
}

/* Values: angle units in a radian. */
GCV_STEP(phase, GCV_WORK) {
  /* Adding zero drops the sign of -0, which would turn the angle by half a circle. */
  const GCV_T angle = GCV_MATH(atan2)(b + 0, a + 0);
  return (angle < 0 ? angle + (GCV_T)6.283185307179586 : angle) * GCV_VALUE(0);
}

/* Values: radians in an angle unit. */
GCV_STEP(polar_x, GCV_WORK) {
  return a * GCV_MATH(cos)(b * GCV_VALUE(0));
}

GCV_STEP(polar_y, GCV_WORK) {
  return a * GCV_MATH(sin)(b * GCV_VALUE(0));
}

/* Values: three weights, which leaves f64 no room for an offset. */
GCV_STEP(dot, GCV_WORK) {
  return GCV_EXACT(fma)(c, GCV_VALUE(2),
                        GCV_EXACT(fma)(b, GCV_VALUE(1), GCV_PRODUCT(a, GCV_VALUE(0))));
}
#endif

#undef GCV_T
#undef GCV_VALUE
#undef GCV_BITWISE
#undef GCV_IS_DOUBLE
#undef GCV_IS_LESS
#undef GCV_IS_AT_MOST
#undef GCV_IS_EQUAL
#undef GCV_SUM
#undef GCV_DIFFERENCE
#undef GCV_PRODUCT
#undef GCV_QUOTIENT
#undef GCV_EXACT
#undef GCV_WORK
#undef GCV_BITS
#undef GCV_WRAPPING
#undef GCV_MATH
