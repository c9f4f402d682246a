/* Where the things in a picture end up when it is cropped, turned, scaled or warped. Coordinates
 * count from the corner of the first pixel, as those of metas do. */
#pragma once

#include "common/graph/build.h"
#include "kernels/shared/warp-map.h"

typedef struct {
  GcvMap map;             /* from the output's pixels to the input's */
  GcvProjection forward;  /* the inverse of its last part */
  gboolean is_flat;       /* there is no such inverse */
  GcvRect source, target; /* the part of the input that moves, and of the output that shows it */
  gboolean is_confined;   /* outside the target, the input stays as it is */
  gboolean is_masked;     /* and so it may inside */
} GcvMovement;

/* A box that is turned clockwise about its centre, by an angle in radians. */
typedef struct {
  GcvRect rect;
  float angle;
} GcvOrientedBox;

GcvMovement gcv_movement_of_map(GcvMap map, GcvRect source, GcvRect target);
/* Takes x, y to x, y by a matrix. */
GcvMovement gcv_movement_of_matrix(GcvProjection forward, GcvRect source, GcvRect target);
/* FALSE where no one matrix describes it. */
gboolean gcv_movement_get_matrix(const GcvMovement *movement, GcvProjection *forward);

/* Whether it only shifts and scales. */
gboolean gcv_movement_is_upright(const GcvMovement *movement);
/* Whether all of a box shows, and as a box again. */
gboolean gcv_movement_keeps_box(const GcvMovement *movement, const double box[4]);

/* The upright box around all that shows of x, y, width, height. It has no area if nothing does. */
GcvRect gcv_movement_move_box(const GcvMovement *movement, const double box[4]);
/* The box that follows its first side and holds its outline. Only an upright one is clipped. */
GcvOrientedBox gcv_movement_move_oriented_box(const GcvMovement *movement, const double box[4],
                                              float angle);
/* Where in the input a point of the target comes from. */
GcvPoint gcv_movement_trace(const GcvMovement *movement, GcvPoint point);

static inline GcvRect gcv_whole_frame(const GcvFormat *format) {
  return (GcvRect){0, 0, format->width, format->height};
}

static inline gboolean gcv_rect_holds(GcvRect rect, GcvPoint point) {
  return point.x >= rect.x && point.x <= rect.x + rect.width && point.y >= rect.y &&
         point.y <= rect.y + rect.height;
}

static inline gboolean gcv_rect_has_area(GcvRect rect) {
  return rect.width > 0 && rect.height > 0;
}

/* The algebra of a warp's map, which leads from the output to the input. */

static inline GcvProjection gcv_projection_shift(double x, double y) {
  return (GcvProjection){{{1, 0, x}, {0, 1, y}, {0, 0, 1}}};
}

/* The second applies first. */
GcvProjection gcv_projection_product(GcvProjection second, GcvProjection first);
/* FALSE if it has no inverse. */
gboolean gcv_projection_invert(GcvProjection *projection);

/* The same map between the samples of a subsampled channel. */
GcvMap gcv_map_for_channel(GcvMap map, const GcvSiting in[2], const GcvSiting out[2]);
/* The pixel of the output that a map with a lens takes from this one of the input. */
GcvPoint gcv_map_find_through_lens(const GcvMap *map, GcvPoint wanted);
