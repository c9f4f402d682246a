/* Which part of a frame is scaled to which part of the output. */
#pragma once

#include "common/coordinates/movement.h"

/* Numbered as cv::dnn::ImagePaddingMode, which lacks the last. */
typedef enum { GCV_FIT_STRETCH, GCV_FIT_CROP, GCV_FIT_LETTERBOX, GCV_FIT_CORNER } GcvFit;

/* For a property of the type "GcvFit". */
extern const GEnumValue gcv_fit_choices[];

typedef struct {
  GcvRect source, target; /* neither is empty */
  int width, height;      /* of the output, which is padding outside the target */
  gboolean may_pad;       /* at other sizes, if not at these */
} GcvPlacement;

/* Clips the roi into rect, unless it is unset or malformed. */
gboolean gcv_read_roi(const GcvFormat *format, const char *roi, GcvRect *rect);
/* The roi, clipped, or the whole frame if that is unset, malformed or empty. */
GcvRect gcv_source_rect(const GcvFormat *in, const char *roi);
GcvPlacement gcv_place_rect(GcvRect source, GcvFit fit, const GcvFormat *in, const GcvFormat *out);
/* Places the roi, or else the whole frame. */
GcvPlacement gcv_place_frame(const GcvSettings *settings, GcvFit fit, const GcvFormat *in,
                             const GcvFormat *out);
/* The same for a build, whose roi it uses up. It refuses an empty roi, and a mask. */
gboolean gcv_build_place_frame(GcvBuild *build, GcvFit fit, GcvPlacement *placement);
GcvProjection gcv_projection_of_placement(const GcvPlacement *placement);
GcvMovement gcv_movement_of_placement(const GcvPlacement *placement);
