/* The part of an element that moves pixels or changes the frame's size. */
#pragma once

#include "gst/element.h"

/* Takes x, y to x, y of the output: mirrors first, then swaps the axes. */
typedef struct {
  gboolean mirror_x, mirror_y, transpose;
} GcvOrientation;

struct GcvGeometry {
  /* For an element that turns or mirrors. */
  GcvOrientation (*orient)(const GcvSettings *settings);
  /* For one that scales: the output's size. A side that stays 0 comes from caps, or else follows
   * the shape of the roi. */
  void (*choose_size)(const GcvSettings *settings, int *width, int *height);
  /* Likewise: whether it pads or crops to fill the output, and so stretches nothing. */
  gboolean (*keeps_shapes)(const GcvSettings *settings);
  gboolean ignores_roi_size; /* its roi confines it, as usual, and does not crop */
  /* Where a box lands, rounded outwards. It is clipped before and after. */
  GcvRect (*move_box)(const GcvView *view, GcvRect box);
};

static inline gboolean gcv_element_turns(const GcvElement *element) {
  return element->geometry && element->geometry->orient;
}

static inline gboolean gcv_element_scales(const GcvElement *element) {
  return element->geometry && element->geometry->choose_size;
}
