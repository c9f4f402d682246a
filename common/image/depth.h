/* The types that a sample can have. */
#pragma once

#include <glib.h>

#define GCV_DEPTHS(X)                                                                              \
  X(U8, u8) X(S8, s8) X(U16, u16) X(S16, s16) X(S32, s32) X(F32, f32) X(F64, f64)

typedef enum {
#define GCV_ENUMERATE(ID, name) GCV_##ID,
  GCV_DEPTHS(GCV_ENUMERATE)
#undef GCV_ENUMERATE
      GCV_N_DEPTHS
} GcvDepth;

typedef struct {
  const char *name;
  int size;
  double min, max;
  double full_scale; /* white, or opaque */
} GcvDepthInfo;

extern const GcvDepthInfo gcv_depths[GCV_N_DEPTHS];

static inline gboolean gcv_depth_is_real(GcvDepth depth) {
  return depth >= GCV_F32;
}

/* The cheapest working type that holds every value of a depth. */
static inline GcvDepth gcv_depth_widened(GcvDepth depth) {
  return MAX(depth, GCV_S32);
}

/* The real type in which to take one depth to another without losing digits. */
static inline GcvDepth gcv_depth_real_between(GcvDepth from, GcvDepth to) {
  return from == GCV_S32 || from == GCV_F64 || to == GCV_F64 ? GCV_F64 : GCV_F32;
}

/* Writes a number as one sample, rounded and saturated. */
void gcv_depth_store(GcvDepth depth, double number, void *sample);
