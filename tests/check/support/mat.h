/* Matrices of samples, with tightly packed rows. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* Numbered as in OpenCV. */
typedef enum { U8, S8, U16, S16, S32, F32, F64, N_DEPTHS } Depth;

typedef struct {
  const char *name;
  int size;
  double min, max, full_scale;
} DepthInfo;

extern const DepthInfo depths[N_DEPTHS];

Depth depth_from_name(const char *name);

static inline gboolean depth_is_real(Depth depth) {
  return depth >= F32;
}

typedef struct {
  Depth depth;
  int channels, width, height;
  void *data;
} Mat;

/* Filled with zeros. */
Mat *mat_new(Depth depth, int channels, int width, int height);
Mat *mat_copy(const Mat *mat);

static inline gsize mat_length(const Mat *mat) {
  return (gsize)mat->width * mat->height * mat->channels;
}

/* Samples count along rows: (y * width + x) * channels + channel. */
double mat_get(const Mat *mat, gsize index);
/* Rounds ties to even, and saturates. */
void mat_set(Mat *mat, gsize index, double value);
void mat_fill(Mat *mat, double value);
void mat_randomize(Mat *mat, double low, double high);
Mat *mat_convert(const Mat *mat, Depth depth);
/* The greatest finite magnitude. */
double mat_largest(const Mat *mat);

/* Copies a block of samples of one size, given each side's bytes between samples and rows. */
typedef struct {
  guint8 *first;
  gsize step, stride;
} Samples;
void samples_copy(Samples to, Samples from, int size, int width, int height);
Samples mat_samples(const Mat *mat, int channel, int x, int y);

G_END_DECLS
