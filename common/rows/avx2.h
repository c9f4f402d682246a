/* For the few loops over bytes that no compiler finds. Each has a plain one to stand in for it. */
#pragma once

#include <glib.h>

#include "kernels/shared/portable.h"

#ifdef __x86_64__
#include <immintrin.h>

#define GCV_AVX2 __attribute__((target("avx2")))

static inline gboolean gcv_has_avx2(void) {
  return __builtin_cpu_supports("avx2") != 0;
}

GCV_AVX2 GCV_INLINE __m256i gcv_load_32(const void *from) {
  return _mm256_loadu_si256((const __m256i_u *)from);
}

/* A shuffle works within each half. */
GCV_AVX2 GCV_INLINE __m256i gcv_load_halves(const void *low, const void *high) {
  return _mm256_loadu2_m128i((const __m128i_u *)high, (const __m128i_u *)low);
}

GCV_AVX2 GCV_INLINE __m256i gcv_load_twice(const void *from) {
  return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i_u *)from));
}

GCV_AVX2 GCV_INLINE void gcv_store_halves(void *low, void *high, __m256i vector) {
  _mm256_storeu2_m128i((__m128i_u *)high, (__m128i_u *)low, vector);
}
#else
static inline gboolean gcv_has_avx2(void) {
  return FALSE;
}
#endif

/* In a shuffle's picks, for a byte of 0. */
#define GCV_PICK_ZERO 0x80

/* Processors read ahead only within a page, which a loop with work to do can improve on. */
#define GCV_PREFETCH_DISTANCE 2048

/* The bytes need not exist. */
GCV_INLINE void gcv_prefetch(const void *memory, gssize offset) {
  __builtin_prefetch(GSIZE_TO_POINTER(GPOINTER_TO_SIZE(memory) + offset));
}
