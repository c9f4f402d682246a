/* OpenCV's edges, connected components and background models. */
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
  N_BLOB_FIELDS
};

/* f64, with a row for each component: the largest first, and equal ones in the order in which their
 * pixels turn up. NULL if there are none. */
Mat *opencv_blobs(const Mat *binary, int connectivity);

typedef struct {
  gboolean is_mog2;
  double threshold, rate;
  double full_scale; /* of the samples */
} OpencvMotion;

/* The mask of each frame, of which the first is the background and so shows no motion. */
void opencv_motion(const Mat *const *frames, int n_frames, const OpencvMotion *motion, Mat **masks);

G_END_DECLS
