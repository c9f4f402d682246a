/* Included by doubles.h: IEEE 754 arithmetic in integers, to nearest with ties to even. */

/* A finite number: fraction * 2^(exponent - 63). The fraction's top bit is set unless it is 0.
 * Until it is rounded, its lowest bits are sticky: they say only whether anything follows. */
typedef struct {
  gcv_u64 fraction;
  int exponent;
  bool is_negative;
} GcvUnpacked;

/* Below that of any product. */
#define GCV_EXPONENT_OF_ZERO (-10000)

typedef struct {
  gcv_u64 high, low;
} GcvU128;

typedef union {
  gcv_f32 number;
  gcv_u32 bits;
} GcvF32Bits;

#ifdef __CUDA_ARCH__
#define gcv_leading_zeros __clzll
#define gcv_high_product __umul64hi
#else
#define gcv_leading_zeros __builtin_clzll
#define gcv_high_product(a, b) ((gcv_u64)((unsigned __int128)(a) * (b) >> 64))
#endif

GCV_INLINE gcv_u64 gcv_shift_sticky(gcv_u64 bits, int count) {
  const int shift = GCV_MIN(count, 63);
  return bits >> shift | (bits >> shift << shift != bits);
}

GCV_INLINE GcvU128 gcv_shift_128_sticky(GcvU128 bits, int count) {
  const GcvU128 near = {bits.high >> (count & 63),
                        bits.high << 1 << (~count & 63) | gcv_shift_sticky(bits.low, count)};
  const GcvU128 far = {0, gcv_shift_sticky(bits.high, GCV_MAX(count - 64, 0)) | (bits.low != 0)};
  return count < 64 ? near : far;
}

GCV_INLINE gcv_u64 gcv_round_off(gcv_u64 bits, int count) {
  const gcv_u64 kept = bits >> count, half = 1ULL << (count - 1);
  return kept + ((bits & (2 * half - 1)) + (kept & 1) > half);
}

GCV_INLINE GcvUnpacked gcv_normalize(gcv_u64 fraction, int exponent, bool is_negative) {
  const int shift = gcv_leading_zeros(fraction | 1);
  const GcvUnpacked x = {fraction << shift, fraction ? exponent - shift : GCV_EXPONENT_OF_ZERO,
                         is_negative};
  return x;
}

/* `fraction` has room at its top for the bit that is implied. */
GCV_INLINE GcvUnpacked gcv_unpack_fields(gcv_u64 fraction, int biased, int bias, bool is_negative) {
  const GcvUnpacked normal = {fraction | 1ULL << 63, biased - bias, is_negative};
  return __builtin_expect(biased != 0, 1) ? normal : gcv_normalize(fraction, 1 - bias, is_negative);
}

GCV_INLINE GcvUnpacked gcv_unpack_f64(gcv_f64 number) {
  const gcv_u64 bits = gcv_bits_of_f64(number);
  return gcv_unpack_fields(bits << 11, (int)(bits >> 52 & 0x7ff), 1023, bits >> 63);
}

/* All bits but the sign, for a type of this precision and bias. */
GCV_INLINE gcv_u64 gcv_pack_fields(GcvUnpacked x, int precision, int bias) {
  if (__builtin_expect(x.exponent > bias || x.exponent < 1 - bias, 0)) {
    x.fraction = x.exponent > 0 ? 1ULL << 63 : gcv_shift_sticky(x.fraction, 1 - bias - x.exponent);
    x.exponent = x.exponent > 0 ? bias + 1 : 1 - bias;
  }
  return ((gcv_u64)(x.exponent + bias - 1) << (precision - 1)) +
         gcv_round_off(x.fraction, 64 - precision);
}

GCV_INLINE gcv_f64 gcv_pack_f64(GcvUnpacked x) {
  return gcv_f64_of_bits(gcv_pack_fields(x, 53, 1023) | (gcv_u64)x.is_negative << 63);
}

/* As packing and unpacking would, for a number well within the range of f64. */
GCV_INLINE GcvUnpacked gcv_unpacked_round(GcvUnpacked x) {
  const gcv_u64 rounded = gcv_round_off(x.fraction, 11), carry = rounded >> 53;
  x.fraction = rounded << 11 | carry << 63;
  x.exponent += (int)carry;
  return x;
}

/* These take rounded numbers, and do not round. */

GCV_INLINE GcvUnpacked gcv_unpacked_add(GcvUnpacked a, GcvUnpacked b) {
  const GcvUnpacked large = a.exponent < b.exponent ? b : a,
                    small = a.exponent < b.exponent ? a : b;
  const gcv_s64 first = (gcv_s64)(large.fraction >> 2);
  const gcv_s64 second =
      (gcv_s64)gcv_shift_sticky(small.fraction >> 2, large.exponent - small.exponent);
  const gcv_s64 total = a.is_negative == b.is_negative ? first + second : first - second;
  return gcv_normalize(total < 0 ? -total : total, large.exponent + 2,
                       total ? large.is_negative != (total < 0) : a.is_negative && b.is_negative);
}

GCV_INLINE GcvUnpacked gcv_unpacked_multiply(GcvUnpacked a, GcvUnpacked b) {
  const gcv_u64 high = gcv_high_product(a.fraction, b.fraction);
  const bool is_full = high >> 63;
  const GcvUnpacked product = {(is_full ? high : 2 * high) | (a.fraction * b.fraction != 0),
                               a.exponent + b.exponent + is_full, a.is_negative != b.is_negative};
  return product;
}

GCV_INLINE GcvU128 gcv_add_128(GcvU128 a, GcvU128 b) {
  const GcvU128 total = {a.high + b.high + (a.low + b.low < a.low), a.low + b.low};
  return total;
}

GCV_INLINE GcvU128 gcv_negate_128_if(GcvU128 a, bool negates) {
  const GcvU128 negated = {~a.high + (a.low == 0), -a.low};
  return negates ? negated : a;
}

GCV_INLINE GcvUnpacked gcv_unpacked_fma(GcvUnpacked a, GcvUnpacked b, GcvUnpacked c) {
  const GcvU128 product = {gcv_high_product(a.fraction >> 1, b.fraction >> 1),
                           (a.fraction >> 1) * (b.fraction >> 1)};
  const GcvU128 addend = {c.fraction >> 3, 0};
  const bool is_negative = a.is_negative != b.is_negative;
  const int lead = a.exponent + b.exponent - c.exponent;
  const GcvU128 small = gcv_shift_128_sticky(lead < 0 ? product : addend, lead < 0 ? -lead : lead);
  const GcvU128 total = gcv_add_128(lead < 0 ? addend : product,
                                    gcv_negate_128_if(small, is_negative != c.is_negative));
  const bool turns = total.high >> 63;
  const GcvU128 size = gcv_negate_128_if(total, turns);
  const int exponent = c.exponent + GCV_MAX(lead, 0) + 3;
  const bool sign = size.high | size.low ? (lead < 0 ? c.is_negative : is_negative) != turns
                                         : is_negative && c.is_negative;
  if (!size.high)
    return gcv_normalize(size.low, exponent - 64, sign);
  const int shift = gcv_leading_zeros(size.high);
  const GcvUnpacked x = {size.high << shift | gcv_shift_sticky(size.low, 64 - shift),
                         exponent - shift, sign};
  return x;
}

/* Long division, with digits of 19 bits that f32 guesses to within 1. The rest is exact, since what
 * overflows cancels. */
GCV_INLINE GcvUnpacked gcv_unpacked_divide(GcvUnpacked a, GcvUnpacked b) {
  const gcv_u64 divisor = b.fraction >> 11;
  const gcv_f32 reciprocal = 0x1p19F / (gcv_f32)(gcv_s32)(divisor >> 24);
  gcv_u64 rest = a.fraction >> 11, quotient = 0;
  GCV_UNROLL
  for (int i = 0; i < 3; i++) {
    const gcv_s64 digit = (gcv_s32)rintf((gcv_f32)(gcv_s32)((gcv_s64)rest >> 24) * reciprocal);
    rest = (rest << 19) - digit * divisor;
    quotient = (quotient << 19) + digit;
  }
  return gcv_normalize((quotient - (rest >> 63)) | (rest != 0), a.exponent - b.exponent + 6,
                       a.is_negative != b.is_negative);
}

/* Of a positive number, in the same way: 27 bits, and two digits of 15. */
GCV_INLINE GcvUnpacked gcv_unpacked_sqrt(GcvUnpacked a) {
  const gcv_u64 square = a.fraction >> (11 - (a.exponent & 1));
  const gcv_f32 guess = sqrtf((gcv_f32)(gcv_s32)(square >> 24)) * 0x1p12F;
  gcv_u64 root = (gcv_s32)guess, rest = square - root * root;
  GCV_UNROLL
  for (int i = 0; i < 2; i++) {
    const gcv_f32 leading = (gcv_f32)(gcv_s32)((gcv_s64)rest >> (5 + 15 * i));
    const gcv_s64 digit = (gcv_s32)rintf(leading * (0x1p19F / guess));
    rest = (rest << 30) - digit * ((root << 16) + digit);
    root = (root << 15) + digit;
  }
  return gcv_normalize((root - (rest >> 63)) | (rest != 0), (a.exponent >> 1) + 7, false);
}

/* Conversions. */

GCV_INLINE bool gcv_f64_is_finite(gcv_f64 number) {
  return (~gcv_bits_of_f64(number) & GCV_F64_INFINITY_BITS) != 0;
}

GCV_INLINE bool gcv_f64_is_nan(gcv_f64 number) {
  return gcv_bits_of_f64(number) << 1 > (gcv_u64)GCV_F64_INFINITY_BITS << 1;
}

GCV_INLINE gcv_f64 gcv_f64_from_s64(gcv_s64 number) {
  const gcv_u64 size = number < 0 ? -(gcv_u64)number : (gcv_u64)number;
  return gcv_pack_f64(gcv_normalize(size, 63, number < 0));
}

GCV_INLINE gcv_f64 gcv_f64_from_s32(gcv_s32 number) {
  const gcv_u32 size = number < 0 ? -(gcv_u32)number : (gcv_u32)number;
  return gcv_pack_f64(gcv_normalize((gcv_u64)size << 32, 31, number < 0));
}

GCV_INLINE gcv_f64 gcv_f64_from_f32(gcv_f32 number) {
  const GcvF32Bits given = {number};
  const int biased = (int)(given.bits >> 23 & 0xff);
  const GcvUnpacked x = gcv_unpack_fields((gcv_u64)given.bits << 40, biased, 127, false);
  const gcv_u64 exponent = biased == 0xff ? 0x7fe : GCV_MAX(x.exponent + 1022, 0);
  return gcv_f64_of_bits(((exponent << 52) + (x.fraction >> 11)) | (gcv_u64)(given.bits >> 31)
                                                                       << 63);
}

GCV_INLINE gcv_f32 gcv_f32_from_f64(gcv_f64 number) {
  const GcvUnpacked x = gcv_unpack_f64(number);
  GcvF32Bits result;
  result.bits = (gcv_u32)gcv_pack_fields(x, 24, 127) | (gcv_u32)x.is_negative << 31 |
                (gcv_u32)gcv_f64_is_nan(number) << 22;
  return result.number;
}

GCV_INLINE gcv_s32 gcv_s32_from_f64(gcv_f64 number) {
  const gcv_u64 bits = gcv_bits_of_f64(number);
  /* Zero and the subnormals come out as 0 like other small numbers. */
  const int shift = 1023 + 31 - (int)(bits >> 52 & 0x7ff);
  const gcv_u32 limit = 0x7fffffff + (gcv_u32)(bits >> 63);
  const gcv_u32 rounded =
      (gcv_u32)gcv_round_off(gcv_shift_sticky(bits << 11 | 1ULL << 63, GCV_MAX(shift, 1)), 32);
  const gcv_u32 size = shift > 0 ? GCV_MIN(rounded, limit) : gcv_f64_is_nan(number) ? 0 : limit;
  return (gcv_s32)(bits >> 63 ? -size : size);
}

/* For a whole number of up to 53 bits. */
GCV_INLINE gcv_s64 gcv_s64_from_whole_f64(gcv_f64 number) {
  const gcv_u64 bits = gcv_bits_of_f64(number);
  const int shift = 1023 + 62 - (int)(bits >> 52 & 0x7ff);
  const gcv_s64 size = (gcv_s64)((bits << 11 | 1ULL << 63) >> 1 >> GCV_MIN(shift, 63));
  return bits >> 63 ? -size : size;
}

/* Arithmetic. */

GCV_INLINE bool gcv_f64_are_numbers(gcv_f64 a, gcv_f64 b) {
  return !gcv_f64_is_nan(a) && !gcv_f64_is_nan(b);
}

GCV_INLINE bool gcv_f64_is_less(gcv_f64 a, gcv_f64 b) {
  return gcv_f64_are_numbers(a, b) && gcv_rank_of_f64(a) < gcv_rank_of_f64(b);
}

GCV_INLINE bool gcv_f64_is_at_most(gcv_f64 a, gcv_f64 b) {
  return gcv_f64_are_numbers(a, b) && gcv_rank_of_f64(a) <= gcv_rank_of_f64(b);
}

GCV_INLINE bool gcv_f64_is_equal(gcv_f64 a, gcv_f64 b) {
  return gcv_f64_are_numbers(a, b) && gcv_rank_of_f64(a) == gcv_rank_of_f64(b);
}

/* Where an infinity, a NaN or a division by 0 decides the result, other numbers may as well be 1.
 */
GCV_INLINE gcv_f32 gcv_kind_of_f64(gcv_f64 number) {
  const gcv_u64 bits = gcv_bits_of_f64(number);
  GcvF32Bits kind;
  kind.bits = gcv_f64_is_nan(number)       ? 0x7fc00000
              : !gcv_f64_is_finite(number) ? 0x7f800000
              : bits << 1                  ? 0x3f800000
                                           : 0;
  kind.bits |= (gcv_u32)(bits >> 63) << 31;
  return kind.number;
}

#define GCV_ARE_FINITE(a, b) __builtin_expect(gcv_f64_is_finite(a) && gcv_f64_is_finite(b), 1)

GCV_INLINE gcv_f64 gcv_f64_add(gcv_f64 a, gcv_f64 b) {
  if (!GCV_ARE_FINITE(a, b))
    return gcv_f64_from_f32(gcv_kind_of_f64(a) + gcv_kind_of_f64(b));
  return gcv_pack_f64(gcv_unpacked_add(gcv_unpack_f64(a), gcv_unpack_f64(b)));
}

GCV_INLINE gcv_f64 gcv_f64_subtract(gcv_f64 a, gcv_f64 b) {
  return gcv_f64_add(a, gcv_f64_of_bits(gcv_bits_of_f64(b) ^ GCV_F64_SIGN));
}

GCV_INLINE gcv_f64 gcv_f64_multiply(gcv_f64 a, gcv_f64 b) {
  /* Most scales are. */
  if (gcv_bits_of_f64(a) == gcv_bits_of_f64(1))
    return b;
  if (!GCV_ARE_FINITE(a, b))
    return gcv_f64_from_f32(gcv_kind_of_f64(a) * gcv_kind_of_f64(b));
  return gcv_pack_f64(gcv_unpacked_multiply(gcv_unpack_f64(a), gcv_unpack_f64(b)));
}

GCV_INLINE gcv_f64 gcv_f64_fma(gcv_f64 a, gcv_f64 b, gcv_f64 c) {
  if (!GCV_ARE_FINITE(a, b) || !gcv_f64_is_finite(c))
    return gcv_f64_from_f32(gcv_kind_of_f64(a) * gcv_kind_of_f64(b) + gcv_kind_of_f64(c));
  return gcv_pack_f64(gcv_unpacked_fma(gcv_unpack_f64(a), gcv_unpack_f64(b), gcv_unpack_f64(c)));
}

GCV_INLINE gcv_f64 gcv_f64_divide(gcv_f64 a, gcv_f64 b) {
  if (!GCV_ARE_FINITE(a, b) || gcv_rank_of_f64(b) == 0)
    return gcv_f64_from_f32(gcv_kind_of_f64(a) / gcv_kind_of_f64(b));
  return gcv_pack_f64(gcv_unpacked_divide(gcv_unpack_f64(a), gcv_unpack_f64(b)));
}

GCV_INLINE gcv_f64 gcv_f64_sqrt(gcv_f64 a) {
  if (!gcv_f64_is_finite(a) || gcv_rank_of_f64(a) <= 0)
    return gcv_f64_from_f32(sqrtf(gcv_kind_of_f64(a)));
  return gcv_pack_f64(gcv_unpacked_sqrt(gcv_unpack_f64(a)));
}

GCV_INLINE gcv_f64 gcv_f64_floor(gcv_f64 a) {
  const gcv_u64 bits = gcv_bits_of_f64(a);
  const int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
  if (exponent < 0)
    return gcv_rank_of_f64(a) < 0 ? -1 : gcv_f64_of_bits(bits & GCV_F64_SIGN);
  const gcv_u64 fraction = ((1ULL << 52) - 1) >> GCV_MIN(exponent, 52);
  return gcv_f64_of_bits((bits >> 63 ? bits + fraction : bits) & ~fraction);
}
