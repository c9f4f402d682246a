#include "common/geometry/placement.h"

const GEnumValue gcv_fit_choices[] = {
    {GCV_FIT_STRETCH, "Fill the output with the whole picture", "stretch"},
    {GCV_FIT_LETTERBOX, "Keep the proportions, and pad two sides", "letterbox"},
    {GCV_FIT_CROP, "Keep the proportions, and cut two sides off", "crop"},
    {0}};

/* The largest rectangle of another's proportions, in the middle of a room. */
static GcvRect inscribe(GcvRect shape, GcvRect room) {
  const int width = (room.height * shape.width + shape.height / 2) / shape.height;
  const int height = (room.width * shape.height + shape.width / 2) / shape.width;
  GcvRect rect = {.width = CLAMP(width, 1, room.width), .height = CLAMP(height, 1, room.height)};
  rect.x = room.x + (room.width - rect.width) / 2;
  rect.y = room.y + (room.height - rect.height) / 2;
  return rect;
}

GcvPlacement gcv_place(GcvFit fit, GcvRect source, int width, int height) {
  const GcvRect whole = {0, 0, width, height};
  return (GcvPlacement){fit == GCV_FIT_CROP ? inscribe(whole, source) : source,
                        fit == GCV_FIT_LETTERBOX ? inscribe(source, whole) : whole, width, height};
}

static void move_span(int *start, int *length, int from, int from_length, int to, int to_length) {
  const int first = (int)CLAMP((gint64)*start - from, 0, from_length);
  const int end = (int)CLAMP((gint64)*start + *length - from, first, from_length);
  *start = to + first * to_length / from_length;
  *length = end == first ? 0 : to + (end * to_length + from_length - 1) / from_length - *start;
}

GcvRect gcv_placement_move_box(const GcvPlacement *placement, GcvRect box) {
  const GcvRect from = placement->source, to = placement->target;
  move_span(&box.x, &box.width, from.x, from.width, to.x, to.width);
  move_span(&box.y, &box.height, from.y, from.height, to.y, to.height);
  return box;
}
