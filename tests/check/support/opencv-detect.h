/* OpenCV's edges, connected components, background models, template matching and flow. */
#pragma once

#include "mat.h"

G_BEGIN_DECLS

typedef struct {
  double threshold1, threshold2;
  int ksize;
  gboolean is_l2;
} OpencvCanny;

Mat *opencv_canny(const Mat *source, const OpencvCanny *canny);

enum {
  BLOB_X,
  BLOB_Y,
  BLOB_WIDTH,
  BLOB_HEIGHT,
  BLOB_AREA,
  BLOB_CENTROID_X,
  BLOB_CENTROID_Y,
  BLOB_MU20,
  BLOB_MU11,
  BLOB_MU02,
  BLOB_MEAN,
  N_BLOB_FIELDS
};

/* f64, with a row for each component: the largest first, and equal ones in the order in which their
 * pixels turn up. NULL if there are none. The moments and the mean need a picture. */
Mat *opencv_blobs(const Mat *binary, int connectivity, const Mat *picture);

typedef struct {
  gboolean is_mog2;
  double threshold, rate;
  double full_scale; /* of the samples */
} OpencvMotion;

/* The mask of each frame, of which the first is the background and so shows no motion. */
void opencv_motion(const Mat *const *frames, int n_frames, const OpencvMotion *motion, Mat **masks);

Mat *opencv_match(const Mat *source, const Mat *pattern, int method);

typedef struct {
  double scale;
  int levels, window, iterations, poly;
  double poly_sigma;
  gboolean is_gaussian;
} OpencvFarneback;

Mat *opencv_flow(const Mat *from, const Mat *to, const OpencvFarneback *settings);

/* A smooth random texture of u8, turned about its middle and moved. A seed gives one texture. */
Mat *opencv_texture(int seed, int width, int height, double degrees, double right, double down);

G_END_DECLS
