#include "mat.h"

#include "case.h"

const DepthInfo depths[N_DEPTHS] = {
    {"u8", 1, 0, G_MAXUINT8, G_MAXUINT8},           {"s8", 1, G_MININT8, G_MAXINT8, G_MAXINT8},
    {"u16", 2, 0, G_MAXUINT16, G_MAXUINT16},        {"s16", 2, G_MININT16, G_MAXINT16, G_MAXINT16},
    {"s32", 4, G_MININT32, G_MAXINT32, G_MAXINT32}, {"f32", 4, -G_MAXFLOAT, G_MAXFLOAT, 1},
    {"f64", 8, -G_MAXDOUBLE, G_MAXDOUBLE, 1},
};

Depth depth_from_name(const char *name) {
  for (Depth depth = U8; depth < N_DEPTHS; depth++)
    if (g_strcmp0(depths[depth].name, name) == 0)
      return depth;
  test_abort("not a depth: %s", name);
}

#define SAMPLE_TYPES(X)                                                                            \
  X(U8, guint8) X(S8, gint8) X(U16, guint16) X(S16, gint16) X(S32, gint32) X(F32, float)

Mat *mat_new(Depth depth, int channels, int width, int height) {
  Mat *mat = test_keep(g_new(Mat, 1), g_free);
  *mat = (Mat){depth, channels, width, height, NULL};
  mat->data = test_keep(g_malloc0_n(mat_length(mat), depths[depth].size), g_free);
  return mat;
}

Mat *mat_copy(const Mat *mat) {
  Mat *copy = mat_new(mat->depth, mat->channels, mat->width, mat->height);
  memcpy(copy->data, mat->data, mat_length(mat) * depths[mat->depth].size);
  return copy;
}

double mat_get(const Mat *mat, gsize index) {
  switch (mat->depth) {
#define GET(depth, type)                                                                           \
  case depth:                                                                                      \
    return ((const type *)mat->data)[index];
    SAMPLE_TYPES(GET)
  default:
    return ((const double *)mat->data)[index];
  }
}

void mat_set(Mat *mat, gsize index, double value) {
  const DepthInfo *info = &depths[mat->depth];
  if (!depth_is_real(mat->depth))
    value = isnan(value) ? 0 : rint(CLAMP(value, info->min, info->max));
  switch (mat->depth) {
#define SET(depth, type)                                                                           \
  case depth:                                                                                      \
    ((type *)mat->data)[index] = (type)value;                                                      \
    break;
    SAMPLE_TYPES(SET)
  default:
    ((double *)mat->data)[index] = value;
  }
}

void mat_fill(Mat *mat, double value) {
  for (gsize i = 0; i < mat_length(mat); i++)
    mat_set(mat, i, value);
}

void mat_randomize(Mat *mat, double low, double high) {
  GRand *random = test_random();
  for (gsize i = 0; i < mat_length(mat); i++)
    mat_set(mat, i, g_rand_double_range(random, low, high));
}

Mat *mat_convert(const Mat *mat, Depth depth) {
  Mat *converted = mat_new(depth, mat->channels, mat->width, mat->height);
  for (gsize i = 0; i < mat_length(mat); i++)
    mat_set(converted, i, mat_get(mat, i));
  return converted;
}

double mat_largest(const Mat *mat) {
  double largest = 0;
  for (gsize i = 0; i < mat_length(mat); i++) {
    const double magnitude = fabs(mat_get(mat, i));
    if (isfinite(magnitude) && magnitude > largest)
      largest = magnitude;
  }
  return largest;
}

void samples_copy(Samples to, Samples from, int size, int width, int height) {
  for (int y = 0; y < height; y++, to.first += to.stride, from.first += from.stride)
    for (int byte = 0; byte < size; byte++)
      for (int x = 0; x < width; x++)
        to.first[x * to.step + byte] = from.first[x * from.step + byte];
}

Samples mat_samples(const Mat *mat, int channel, int x, int y) {
  const gsize size = depths[mat->depth].size, step = size * mat->channels;
  const gsize stride = step * mat->width;
  return (Samples){(guint8 *)mat->data + y * stride + x * step + channel * size, step, stride};
}
