/* Every kind of blur, on each channel of a frame. */
#pragma once

#include "common/graph/build.h"
#include "common/graph/routine.h"
#include "kernels/ops/filter/bilateral.h"

typedef enum {
  GCV_BLUR_GAUSSIAN,
  GCV_BLUR_BOX,
  GCV_BLUR_MEDIAN,
  GCV_BLUR_BILATERAL,
  GCV_BLUR_PIXELATE,
} GcvBlurType;

/* Pairs are across and down, in pixels. */
typedef struct {
  GcvBlurType type;
  int size[2];
  double sigmas[2], sigma_color; /* 0 follows from the size, or from the depth */
  gboolean in_boxes;             /* those of the frame data */
  gboolean grows;                /* each box decides its strength, in place of the size */
} GcvBlur;

static inline gboolean gcv_blur_has_cells(const GcvBlur *blur) {
  return blur->grows || blur->type == GCV_BLUR_PIXELATE;
}

static inline gboolean gcv_blur_keeps_edges(const GcvBlur *blur) {
  return blur->type == GCV_BLUR_MEDIAN || blur->type == GCV_BLUR_BILATERAL;
}

/* Fills the output's channels. The anchor and the border come from the settings. */
gboolean gcv_build_blur(GcvBuild *build, const GcvBlur *blur);

/* A mean whose weights fall with distance and with the difference in colour. */

/* `placed` has the inputs, their border, and a centred extent of odd sizes. The difference in
 * colour is the sum of those of all the inputs. */
void gcv_add_bilateral(const GcvRoutine *placed, const double sigmas[2], double sigma_color,
                       const GcvNode **outputs);

void gcv_bilateral_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);
