#include "common/geometry/placement.h"

const GEnumValue gcv_fit_choices[] = {
    {GCV_FIT_STRETCH, "Fill the output with the whole picture", "stretch"},
    {GCV_FIT_LETTERBOX, "Keep the proportions, and pad two sides", "letterbox"},
    {GCV_FIT_CROP, "Keep the proportions, and cut two sides off", "crop"},
    {0}};

GcvRect gcv_source_rect(const GcvFormat *in, const char *roi) {
  g_autofree GcvNumberList *list = gcv_number_list_parse(roi, NULL);
  const GcvRect rect =
      list && gcv_number_list_length(list) == 4 ? gcv_format_clip(in, list->numbers) : (GcvRect){0};
  return rect.width > 0 && rect.height > 0 ? rect : (GcvRect){0, 0, in->width, in->height};
}

/* The largest rectangle of some proportions, in the middle of a room. */
static GcvRect inscribe(double shape_width, double shape_height, GcvRect room) {
  const double width = round(room.height * shape_width / shape_height);
  const double height = round(room.width * shape_height / shape_width);
  GcvRect rect = {.width = (int)CLAMP(width, 1, room.width),
                  .height = (int)CLAMP(height, 1, room.height)};
  rect.x = room.x + (room.width - rect.width) / 2;
  rect.y = room.y + (room.height - rect.height) / 2;
  return rect;
}

GcvPlacement gcv_place_frame(const GcvSettings *settings, GcvFit fit, const GcvFormat *in,
                             const GcvFormat *out) {
  const GcvRect source = gcv_source_rect(in, settings->roi),
                whole = {0, 0, out->width, out->height};
  const double widening = in->pixel_aspect / out->pixel_aspect;
  return (GcvPlacement){
      fit == GCV_FIT_CROP ? inscribe(whole.width, whole.height * widening, source) : source,
      fit == GCV_FIT_LETTERBOX ? inscribe(source.width * widening, source.height, whole) : whole,
      out->width, out->height};
}

gboolean gcv_build_place_frame(GcvBuild *build, GcvFit fit, GcvPlacement *placement) {
  const GcvFormat *in = build->in.format;
  if (build->mask)
    return gcv_build_refuse(build, "Scaling has no use for a mask. To crop, set roi.");
  if (build->has_roi && (build->roi.width == 0 || build->roi.height == 0))
    return gcv_build_refuse(build, "roi must hold at least one pixel of the %dx%d frame.",
                            in->width, in->height);
  build->is_confined = TRUE;
  *placement = gcv_place_frame(build->settings, fit, in, build->out.format);
  return TRUE;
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
