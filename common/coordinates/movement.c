#include "common/coordinates/movement.h"

/* Along each side of a box, which a lens bends. */
#define POINTS_PER_SIDE 16
/* In pixels: what rounding outwards ignores. */
#define NEGLIGIBLE 1e-6

typedef struct {
  GcvPoint low, high;
} Bounds;

static gboolean has_lens(const GcvMovement *movement) {
  return movement->map.kind >= GCV_MAP_PINHOLE;
}

/* The same projection, for coordinates that are larger by this much. */
static GcvProjection with_origin_moved(GcvProjection projection, double by) {
  return gcv_projection_product(gcv_projection_shift(by, by),
                                gcv_projection_product(projection, gcv_projection_shift(-by, -by)));
}

GcvMovement gcv_movement_of_map(GcvMap map, GcvRect source, GcvRect target) {
  GcvMovement movement = {map, map.after, .source = source, .target = target};
  movement.is_flat = !gcv_projection_invert(&movement.forward);
  movement.forward = with_origin_moved(movement.forward, 0.5);
  return movement;
}

GcvMovement gcv_movement_of_matrix(GcvProjection forward, GcvRect source, GcvRect target) {
  const double *divisor = forward.m[2];
  const gboolean is_affine = divisor[0] == 0 && divisor[1] == 0 && divisor[2] == 1;
  GcvMap map = {.after = with_origin_moved(forward, -0.5),
                .kind = is_affine ? GCV_MAP_AFFINE : GCV_MAP_PERSPECTIVE};
  gcv_projection_invert(&map.after);
  return (GcvMovement){map, forward, .source = source, .target = target};
}

gboolean gcv_movement_get_matrix(const GcvMovement *movement, GcvProjection *forward) {
  *forward = movement->forward;
  return !has_lens(movement) && !movement->is_flat && !movement->is_confined;
}

static gboolean is_affine(const GcvMovement *movement, GcvProjection *forward) {
  return gcv_movement_get_matrix(movement, forward) && movement->map.kind == GCV_MAP_AFFINE;
}

gboolean gcv_movement_is_upright(const GcvMovement *movement) {
  GcvProjection forward;
  return is_affine(movement, &forward) && forward.m[0][1] == 0 && forward.m[1][0] == 0 &&
         forward.m[0][0] > 0 && forward.m[1][1] > 0;
}

GcvPoint gcv_movement_trace(const GcvMovement *movement, GcvPoint point) {
  return gcv_map_point(&movement->map, movement->map.kind, (GcvPoint){point.x - 0.5, point.y - 0.5},
                       0.5);
}

static double divisor_at(const GcvMovement *movement, GcvPoint point) {
  return gcv_project_row(movement->forward.m[2], point, 0);
}

static GcvPoint move_point(const GcvMovement *movement, GcvPoint point) {
  if (has_lens(movement)) {
    point = gcv_map_find_through_lens(&movement->map, (GcvPoint){point.x - 0.5, point.y - 0.5});
    return (GcvPoint){point.x + 0.5, point.y + 0.5};
  }
  const double divisor = divisor_at(movement, point);
  return (GcvPoint){gcv_project_row(movement->forward.m[0], point, 0) / divisor,
                    gcv_project_row(movement->forward.m[1], point, 0) / divisor};
}

static GcvPoint turned(GcvPoint point, double angle) {
  if (angle == 0)
    return point;
  return (GcvPoint){point.x * cos(angle) - point.y * sin(angle),
                    point.x * sin(angle) + point.y * cos(angle)};
}

/* At shares of its width and height. */
static GcvPoint point_of_box(const double box[4], double angle, double across, double down) {
  const GcvPoint arm = turned((GcvPoint){box[2] * (across - 0.5), box[3] * (down - 0.5)}, angle);
  return (GcvPoint){box[0] + box[2] / 2 + arm.x, box[1] + box[3] / 2 + arm.y};
}

static GcvPoint point_on_outline(const double box[4], double angle, int index) {
  const int side = index / POINTS_PER_SIDE;
  const double along = (double)(index % POINTS_PER_SIDE) / POINTS_PER_SIDE;
  const double shares[] = {0, along, 1, 1 - along, 0};
  return point_of_box(box, angle, shares[side + 1], shares[side]);
}

/* Of the moved outline, along axes at new_angle. A box across the horizon has none. */
static gboolean find_bounds(const GcvMovement *movement, const double box[4], double angle,
                            double new_angle, Bounds *bounds) {
  const double first_divisor = divisor_at(movement, point_on_outline(box, angle, 0));
  *bounds = (Bounds){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (int i = 0; i < 4 * POINTS_PER_SIDE; i += has_lens(movement) ? 1 : POINTS_PER_SIDE) {
    const GcvPoint point = point_on_outline(box, angle, i);
    const GcvPoint moved = turned(move_point(movement, point), -new_angle);
    if (movement->is_flat || divisor_at(movement, point) * first_divisor <= 0 ||
        !isfinite(moved.x + moved.y))
      return FALSE;
    bounds->low = (GcvPoint){MIN(bounds->low.x, moved.x), MIN(bounds->low.y, moved.y)};
    bounds->high = (GcvPoint){MAX(bounds->high.x, moved.x), MAX(bounds->high.y, moved.y)};
  }
  return TRUE;
}

static Bounds bounds_of(const double box[4]) {
  return (Bounds){{box[0], box[1]}, {box[0] + box[2], box[1] + box[3]}};
}

static void round_span(double low, double high, int *start, int *length) {
  const int end = *start + *length;
  *start = (int)floor(CLAMP(low + NEGLIGIBLE, *start, end));
  *length = (int)ceil(CLAMP(high - NEGLIGIBLE, *start, end)) - *start;
}

static GcvRect round_outwards_within(Bounds bounds, GcvRect room) {
  round_span(bounds.low.x, bounds.high.x, &room.x, &room.width);
  round_span(bounds.low.y, bounds.high.y, &room.y, &room.height);
  return room;
}

static gboolean lies_within(Bounds bounds, GcvRect room) {
  return gcv_rect_holds(room, (GcvPoint){bounds.low.x + NEGLIGIBLE, bounds.low.y + NEGLIGIBLE}) &&
         gcv_rect_holds(room, (GcvPoint){bounds.high.x - NEGLIGIBLE, bounds.high.y - NEGLIGIBLE});
}

gboolean gcv_movement_keeps_box(const GcvMovement *movement, const double box[4]) {
  GcvProjection forward;
  Bounds moved;
  return is_affine(movement, &forward) &&
         ((forward.m[0][1] == 0 && forward.m[1][0] == 0) ||
          (forward.m[0][0] == 0 && forward.m[1][1] == 0)) &&
         lies_within(bounds_of(box), movement->source) &&
         find_bounds(movement, box, 0, 0, &moved) && lies_within(moved, movement->target);
}

static GcvRect around_both(GcvRect a, GcvRect b) {
  const int x = MIN(a.x, b.x), y = MIN(a.y, b.y);
  return (GcvRect){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                   MAX(a.y + a.height, b.y + b.height) - y};
}

GcvRect gcv_movement_move_box(const GcvMovement *movement, const double box[4]) {
  const GcvRect part = round_outwards_within(bounds_of(box), movement->source);
  const double clipped[] = {part.x, part.y, part.width, part.height};
  Bounds bounds;
  GcvRect moved = find_bounds(movement, clipped, 0, 0, &bounds)
                      ? round_outwards_within(bounds, movement->target)
                      : movement->target;
  /* Rounding outwards must not bring a box to life. */
  if (!gcv_rect_has_area(part) && gcv_rect_has_area(moved))
    moved.width = moved.height = 0;
  const gboolean stays =
      movement->is_masked ||
      (movement->is_confined && !lies_within(bounds_of(clipped), movement->target));
  return !stays ? moved : gcv_rect_has_area(moved) ? around_both(moved, part) : part;
}

static GcvRect move_upright_hull(const GcvMovement *movement, const double box[4], double angle) {
  const double across = fabs(cos(angle)), down = fabs(sin(angle));
  const double width = box[2] * across + box[3] * down, height = box[2] * down + box[3] * across;
  return gcv_movement_move_box(movement, (double[]){box[0] + (box[2] - width) / 2,
                                                    box[1] + (box[3] - height) / 2, width, height});
}

GcvOrientedBox gcv_movement_move_oriented_box(const GcvMovement *movement, const double box[4],
                                              float angle) {
  if (angle == 0 || !isfinite(angle))
    return (GcvOrientedBox){gcv_movement_move_box(movement, box), angle};
  const GcvOrientedBox hull = {move_upright_hull(movement, box, angle)};
  const GcvPoint from = move_point(movement, point_of_box(box, angle, 0, 0.5));
  const GcvPoint to = move_point(movement, point_of_box(box, angle, 1, 0.5));
  const double direction = atan2(to.y - from.y, to.x - from.x);
  const double new_angle = direction < 0 && angle > 0 ? direction + 2 * G_PI : direction;
  Bounds bounds;
  if (!gcv_rect_has_area(hull.rect) || movement->is_confined ||
      !find_bounds(movement, box, angle, new_angle, &bounds))
    return hull;

  const GcvPoint low = bounds.low, high = bounds.high;
  const GcvPoint centre = turned((GcvPoint){(low.x + high.x) / 2, (low.y + high.y) / 2}, new_angle);
  const double width = ceil(high.x - low.x - NEGLIGIBLE),
               height = ceil(high.y - low.y - NEGLIGIBLE);
  if (fabs(centre.x) + fabs(centre.y) + width + height > G_MAXINT / 2.)
    return hull;
  return (GcvOrientedBox){{(int)lround(centre.x - width / 2), (int)lround(centre.y - height / 2),
                           (int)width, (int)height},
                          (float)new_angle};
}
