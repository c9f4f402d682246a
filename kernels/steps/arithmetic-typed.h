/* Included by arithmetic.h once for each working type. */

#define GCV_T GCV_PASTE(gcv_, GCV_WORK)
#define GCV_VALUE(index) (v->GCV_WORK[index])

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

/* 32-bit integers wrap, as they do in OpenCV. */
GCV_STEP(add, GCV_WORK) {
  return (GCV_T)((GCV_WRAPPING)a + (GCV_WRAPPING)b);
}

GCV_STEP(subtract, GCV_WORK) {
  return (GCV_T)((GCV_WRAPPING)a - (GCV_WRAPPING)b);
}

GCV_STEP(absdiff, GCV_WORK) {
  return (GCV_T)(a < b ? (GCV_WRAPPING)b - (GCV_WRAPPING)a : (GCV_WRAPPING)a - (GCV_WRAPPING)b);
}

GCV_STEP(min, GCV_WORK) {
  return GCV_MIN(a, b);
}

GCV_STEP(max, GCV_WORK) {
  return GCV_MAX(a, b);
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
  return a == b ? 255 : 0;
}

GCV_STEP(unequal, GCV_WORK) {
  return a != b ? 255 : 0;
}

GCV_STEP(less, GCV_WORK) {
  return a < b ? 255 : 0;
}

GCV_STEP(at_most, GCV_WORK) {
  return a <= b ? 255 : 0;
}

GCV_STEP(choose, GCV_WORK) {
  return c != 0 ? a : b;
}

GCV_STEP(above_else_zero, GCV_WORK) {
  return a > b ? c : 0;
}

GCV_STEP(zero_if_above, GCV_WORK) {
  return a <= b ? c : 0;
}

/* b where a is in range, else 0. Values: the ends. In falling order they wrap, as hues do. */
GCV_STEP(in_range, GCV_WORK) {
  const bool wraps = GCV_VALUE(0) > GCV_VALUE(1);
  const bool from_lower = a >= GCV_VALUE(0), to_upper = a <= GCV_VALUE(1);
  return (from_lower & to_upper) | (wraps & (from_lower | to_upper)) ? b : 0;
}

#ifdef GCV_MATH
GCV_STEP(bit_not, GCV_WORK) {
  GCV_BITWISE(~x.bits);
}

/* Values: scale, delta. */
GCV_STEP(scale, GCV_WORK) {
  return GCV_MATH(fma)(a, GCV_VALUE(0), GCV_VALUE(1));
}

/* Values: scale. */
GCV_STEP(multiply, GCV_WORK) {
  return GCV_VALUE(0) * a * b;
}

GCV_STEP(divide, GCV_WORK) {
  return a * GCV_VALUE(0) / b;
}

GCV_STEP(divide_or_zero, GCV_WORK) {
  return b != 0 ? a * GCV_VALUE(0) / b : 0;
}

/* Values: two weights, delta. */
GCV_STEP(weigh, GCV_WORK) {
  return GCV_MATH(fma)(a, GCV_VALUE(0), GCV_MATH(fma)(b, GCV_VALUE(1), GCV_VALUE(2)));
}

/* a over b, with an opacity c out of 255. */
GCV_STEP(blend, GCV_WORK) {
  const GCV_T share = c * ((GCV_T)1 / 255);
  return GCV_MATH(fma)(a, share, b * (1 - share));
}

/* The number of a histogram's bin, or -1. Values: the range's ends, and the bins in a unit. b is
 * the last bin. */
GCV_STEP(bin, GCV_WORK) {
  const GCV_T bin = GCV_MATH(floor)(a * GCV_VALUE(2) - GCV_VALUE(0) * GCV_VALUE(2));
  return (a >= GCV_VALUE(0)) & (a < GCV_VALUE(1)) ? GCV_MIN(bin, b) : -1;
}

GCV_STEP(exp, GCV_WORK) {
  return GCV_MATH(exp)(a);
}

GCV_STEP(log, GCV_WORK) {
  return GCV_MATH(log)(a);
}

GCV_STEP(sqrt, GCV_WORK) {
  return GCV_MATH(sqrt)(a);
}

GCV_STEP(pow, GCV_WORK) {
  return GCV_MATH(pow)(a, b);
}

GCV_STEP(magnitude, GCV_WORK) {
  return GCV_MATH(sqrt)(GCV_MATH(fma)(a, a, b * b));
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
  return GCV_MATH(fma)(c, GCV_VALUE(2), GCV_MATH(fma)(b, GCV_VALUE(1), a * GCV_VALUE(0)));
}
#endif

#undef GCV_T
#undef GCV_VALUE
#undef GCV_BITWISE
#undef GCV_WORK
#undef GCV_BITS
#undef GCV_WRAPPING
#undef GCV_MATH
