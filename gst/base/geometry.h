/* The part of an element that moves pixels or changes the frame's size. */
#pragma once

#include "common/coordinates/movement.h"
#include "gst/base/element.h"

/* Takes x, y to x, y of the output: mirrors first, then swaps the axes. */
typedef struct {
  gboolean mirror_x, mirror_y, transpose;
} GcvOrientation;

struct GcvGeometry {
  /* For an element that turns or mirrors. */
  GcvOrientation (*orient)(const GcvSettings *settings);
  /* Likewise: whether it turns as the image-orientation tag says. */
  gboolean (*follows_tag)(const GcvSettings *settings);
  /* For one that scales: the output's size. A side that stays 0 comes from caps, or else follows
   * the shape of the roi. */
  void (*choose_size)(const GcvSettings *settings, int *width, int *height);
  /* It works on the whole frame: its roi confines it, and the output's size scales nothing. */
  gboolean moves_whole_frame;
  /* Leaves out a roi that confines. */
  GcvMovement (*find_movement)(const GcvFrameContext *context);
};

/* The last movement, and what it came from. */
typedef struct {
  GcvSettings *settings;
  int width, height;
  double widening;
  GcvMovement movement;
} GcvMovementCache;

void gcv_movement_cache_clear(gpointer cache);

/* The fields of a GcvElement that has a geometry. */
#define GCV_WITH_GEOMETRY(pointer)                                                                 \
  .geometry = (pointer), .stream_state = {sizeof(GcvMovementCache), gcv_movement_cache_clear}

/* It is worked out again only when the settings or the formats change. */
const GcvMovement *gcv_geometry_get_movement(const GcvGeometry *geometry,
                                             const GcvFrameContext *context);

static inline gboolean gcv_element_turns(const GcvElement *element) {
  return element->geometry && element->geometry->orient;
}

static inline gboolean gcv_element_scales(const GcvElement *element) {
  return element->geometry && element->geometry->choose_size;
}
