#pragma once

/* Builds a loop twice on x86-64, and lets the loader pick the one with AVX2 and FMA. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define GCV_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define GCV_VECTORIZED
#endif
