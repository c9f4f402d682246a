/* Which part of a frame is scaled to which part of the output. */
#pragma once

#include "common/format.h"

typedef enum { GCV_FIT_STRETCH, GCV_FIT_LETTERBOX, GCV_FIT_CROP } GcvFit;

/* For a property of the type "GcvFit". */
extern const GEnumValue gcv_fit_choices[];

typedef struct {
  GcvRect source, target; /* neither is empty */
  int width, height;      /* of the output, which is padding outside the target */
} GcvPlacement;

/* Centres whichever rectangle the fit cuts down. */
GcvPlacement gcv_place(GcvFit fit, GcvRect source, int width, int height);
/* Where the part of a box inside the source lands, rounded outwards. */
GcvRect gcv_placement_move_box(const GcvPlacement *placement, GcvRect box);
