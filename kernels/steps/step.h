/* A step makes one sample from up to three, all of one working type: s32, f32 or f64. */
#pragma once

#include "saturate.h"

/* A step's run-time arguments. Changing them never compiles a kernel. */
typedef union {
  gcv_s32 s32[6];
  gcv_f32 f32[6];
  gcv_f64 f64[3];
  const void *table;
} GcvValues;

#define GCV_MAYBE_UNUSED __attribute__((unused))

/* Opens the definition of gcv_NAME_WORK(v, a, b, c). */
#define GCV_STEP(name, work) GCV_STEP_EXPANDED(name, work)
#define GCV_STEP_EXPANDED(name, work)                                                              \
  GCV_INLINE gcv_##work gcv_##name##_##work(                                                       \
      GCV_MAYBE_UNUSED const GcvValues *v, GCV_MAYBE_UNUSED gcv_##work a,                          \
      GCV_MAYBE_UNUSED gcv_##work b, GCV_MAYBE_UNUSED gcv_##work c)
