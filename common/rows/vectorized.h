/* What gets loops into vector instructions. */
#pragma once

#include "kernels/shared/portable.h"

/* Builds a loop twice on x86-64, and lets the loader pick the one with AVX2 and FMA. */
#if defined(__x86_64__) && !defined(__AVX2__) && !defined(__clang__) && __GNUC__ >= 12
#define GCV_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define GCV_VECTORIZED
#endif

/* Runs a statement with a value as a constant, which is what lets the compiler vectorise it. */
#define GCV_WITH_CONSTANT(NAME, value, a, b, c, d, statement)                                      \
  do {                                                                                             \
    if ((value) == (a)) {                                                                          \
      enum { NAME = (a) };                                                                         \
      statement;                                                                                   \
    } else if ((value) == (b)) {                                                                   \
      enum { NAME = (b) };                                                                         \
      statement;                                                                                   \
    } else if ((value) == (c)) {                                                                   \
      enum { NAME = (c) };                                                                         \
      statement;                                                                                   \
    } else {                                                                                       \
      enum { NAME = (d) };                                                                         \
      statement;                                                                                   \
    }                                                                                              \
  } while (0)
#define GCV_WITH_SIZE(size, statement) GCV_WITH_CONSTANT(SIZE, size, 1, 2, 4, 8, statement)
#define GCV_WITH_COUNT(count, statement) GCV_WITH_CONSTANT(COUNT, count, 1, 2, 3, 4, statement)

/* For moves that no compiler makes of a plain loop. */
#define GCV_VECTOR_SIZE 16
typedef gcv_u8 GcvVector __attribute__((vector_size(GCV_VECTOR_SIZE)));

/* Picks bytes by number, those of b following those of a. */
#ifdef __clang__
GCV_INLINE GcvVector gcv_pick_from_two(GcvVector a, GcvVector b, GcvVector picks) {
  GcvVector result = {0};
  for (int i = 0; i < GCV_VECTOR_SIZE; i++)
    result[i] = (picks[i] & GCV_VECTOR_SIZE ? b : a)[picks[i] % GCV_VECTOR_SIZE];
  return result;
}
#define gcv_pick(a, picks) gcv_pick_from_two(a, a, picks)
#else
#define gcv_pick_from_two __builtin_shuffle
#define gcv_pick __builtin_shuffle
#endif
