/* What lets one header serve both the host's C compiler and NVRTC. */
#pragma once

#ifdef __CUDACC__
#define GCV_INLINE static __device__ __forceinline__
#define GCV_UNROLL _Pragma("unroll")
#define GCV_UNROLL_ALWAYS GCV_UNROLL
#define GCV_INFINITY __longlong_as_double(0x7ff0000000000000LL)
#else
#include <math.h>
#include <stdbool.h>
#define GCV_INLINE static inline __attribute__((always_inline))
#define GCV_UNROLL
/* For a short loop inside one that must vectorise. */
#define GCV_UNROLL_ALWAYS _Pragma("GCC unroll 16")
#define GCV_INFINITY HUGE_VAL
#endif

typedef unsigned char gcv_u8;
typedef signed char gcv_s8;
typedef unsigned short gcv_u16;
typedef short gcv_s16;
typedef unsigned gcv_u32;
typedef int gcv_s32;
typedef unsigned long long gcv_u64;
typedef long long gcv_s64;
typedef float gcv_f32;
typedef double gcv_f64;

/* Elsewhere, double precision runs at 1/32 or 1/64 of single. 90 is sm_90. */
#define GCV_HAS_FAST_DOUBLES(architecture)                                                         \
  ((architecture) == 80 || (architecture) == 90 || (architecture) == 100)

#define GCV_PASTE_EXPANDED(a, b) a##b
#define GCV_PASTE(a, b) GCV_PASTE_EXPANDED(a, b)

#define GCV_MIN(a, b) ((b) < (a) ? (b) : (a))
#define GCV_MAX(a, b) ((b) > (a) ? (b) : (a))
