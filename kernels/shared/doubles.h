/* Double precision for data that is not f64 itself. Ordinary cards take as long over one such
 * instruction as over 32 or 64 others, and half of those in a step only convert or compare. So
 * there gcv_f64_*() work in integers, and round exactly as the instructions do. */
#pragma once

#include "portable.h"

#ifndef GCV_SOFT_DOUBLES
#if defined(__CUDA_ARCH__) && !GCV_HAS_FAST_DOUBLES(__CUDA_ARCH__ / 10) &&                         \
    !defined(GCV_HAS_F64_DATA)
#define GCV_SOFT_DOUBLES 1
#else
#define GCV_SOFT_DOUBLES 0
#endif
#endif

/* For a function that is long only in integers, so that a kernel has one copy of it. */
#if GCV_SOFT_DOUBLES && defined(__CUDA_ARCH__)
#define GCV_IN_DOUBLES static __device__ __noinline__
#else
#define GCV_IN_DOUBLES GCV_INLINE
#endif

#define GCV_F64_SIGN (1ULL << 63)
#define GCV_F64_INFINITY_BITS 0x7ff0000000000000LL

typedef union {
  gcv_f64 number;
  gcv_u64 bits;
} GcvF64Bits;

GCV_INLINE gcv_u64 gcv_bits_of_f64(gcv_f64 number) {
  const GcvF64Bits both = {number};
  return both.bits;
}

GCV_INLINE gcv_f64 gcv_f64_of_bits(gcv_u64 bits) {
  GcvF64Bits both;
  both.bits = bits;
  return both.number;
}

/* Ranks are in the order of their numbers. Both zeros have the rank 0. */
GCV_INLINE gcv_s64 gcv_rank_of_f64(gcv_f64 number) {
  const gcv_u64 bits = gcv_bits_of_f64(number);
  return (gcv_s64)(bits & GCV_F64_SIGN ? GCV_F64_SIGN - bits : bits);
}

GCV_INLINE gcv_f64 gcv_f64_of_rank(gcv_s64 rank) {
  return gcv_f64_of_bits(rank < 0 ? GCV_F64_SIGN - (gcv_u64)rank : (gcv_u64)rank);
}

#if GCV_SOFT_DOUBLES
#include "soft-doubles.h"
#else
#define gcv_f64_is_less(a, b) ((a) < (b))
#define gcv_f64_is_at_most(a, b) ((a) <= (b))
#define gcv_f64_is_equal(a, b) ((a) == (b))
#define gcv_f64_add(a, b) ((a) + (b))
#define gcv_f64_subtract(a, b) ((a) - (b))
#define gcv_f64_multiply(a, b) ((a) * (b))
#define gcv_f64_divide(a, b) ((a) / (b))
#define gcv_f64_fma fma
#define gcv_f64_sqrt sqrt
#define gcv_f64_floor floor
#define gcv_f64_from_s64(number) ((gcv_f64)(number))
#endif
