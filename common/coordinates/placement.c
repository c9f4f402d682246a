#include "common/coordinates/placement.h"

const GEnumValue gcv_fit_choices[] = {
    {GCV_FIT_STRETCH, "Fill the output with the whole picture", "stretch"},
    {GCV_FIT_LETTERBOX, "Keep the proportions, and pad two sides", "letterbox"},
    {GCV_FIT_CORNER, "Keep the proportions, and pad the right or the bottom", "corner"},
    {GCV_FIT_CROP, "Keep the proportions, and cut two sides off", "crop"},
    {0}};

gboolean gcv_read_roi(const GcvFormat *format, const char *roi, GcvRect *rect) {
  g_autofree GcvNumberList *list = gcv_number_list_parse(roi, NULL);
  if (!list || gcv_number_list_length(list) != 4)
    return FALSE;
  *rect = gcv_format_clip(format, list->numbers);
  return TRUE;
}

GcvRect gcv_source_rect(const GcvFormat *in, const char *roi) {
  GcvRect rect;
  return gcv_read_roi(in, roi, &rect) && gcv_rect_has_area(rect) ? rect : gcv_whole_frame(in);
}

/* Shortens a span about its middle, with both ends at multiples of a step. */
static void centre_span(double wanted, int step, int *start, int *length) {
  if (round(wanted) >= *length || *length <= step)
    return;
  const int shortened = step * (int)MAX(round(wanted / step), 1);
  *start += (*length - shortened) / 2 / step * step;
  *length = shortened;
}

/* The largest rectangle of some proportions in the middle of a room, in whole samples of a
 * channel. */
static GcvRect inscribe(double shape, GcvRect room, const GcvChannel *grid) {
  GcvRect rect = room;
  centre_span(room.height * shape, 1 << grid->x_shift, &rect.x, &rect.width);
  centre_span(room.width / shape, 1 << grid->y_shift, &rect.y, &rect.height);
  return rect;
}

GcvPlacement gcv_place_rect(GcvRect source, GcvFit fit, const GcvFormat *in, const GcvFormat *out) {
  GcvRect target = gcv_whole_frame(out);
  const double widening = in->pixel_aspect / out->pixel_aspect;
  if (fit == GCV_FIT_CROP)
    source = inscribe(target.width / (target.height * widening), source, &in->channels[0]);
  /* No chroma sample may serve both a bar and the picture. */
  const gboolean may_pad = fit == GCV_FIT_LETTERBOX || fit == GCV_FIT_CORNER;
  GcvChannel grid = out->channels[out->type->is_yuv ? 1 : 0];
  grid.y_shift += gcv_format_has_fields(out, FALSE);
  if (may_pad)
    target = inscribe(source.width * widening / source.height, target, &grid);
  if (fit == GCV_FIT_CORNER)
    target.x = target.y = 0;
  return (GcvPlacement){source, target, out->width, out->height, may_pad};
}

GcvPlacement gcv_place_frame(const GcvSettings *settings, GcvFit fit, const GcvFormat *in,
                             const GcvFormat *out) {
  return gcv_place_rect(gcv_source_rect(in, settings->roi), fit, in, out);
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

GcvProjection gcv_projection_of_placement(const GcvPlacement *placement) {
  const GcvRect from = placement->source, to = placement->target;
  const double x = (double)to.width / from.width, y = (double)to.height / from.height;
  return (GcvProjection){{{x, 0, to.x - from.x * x}, {0, y, to.y - from.y * y}, {0, 0, 1}}};
}

GcvMovement gcv_movement_of_placement(const GcvPlacement *placement) {
  return gcv_movement_of_matrix(gcv_projection_of_placement(placement), placement->source,
                                placement->target);
}
