#include "gst/sizing.h"

#include "common/geometry/placement.h"

static void open_side(GstStructure *structure, const char *side, int chosen) {
  if (chosen)
    gst_structure_set(structure, side, G_TYPE_INT, chosen, NULL);
  else
    gst_structure_set(structure, side, GST_TYPE_INT_RANGE, 1, GCV_MAX_SIDE, NULL);
}

void gcv_sizing_open(const GcvNegotiation *self, GstStructure *structure) {
  int width = 0, height = 0;
  self->element->geometry->choose_size(self->settings, &width, &height);
  open_side(structure, "width", width);
  open_side(structure, "height", height);
  gst_structure_set(structure, "pixel-aspect-ratio", GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT,
                    1, NULL);
}

static int nearest_side(const GstStructure *structure, const char *side, double wanted) {
  g_autoptr(GstStructure) copy = gst_structure_copy(structure);
  int nearest = 0;
  gst_structure_fixate_field_nearest_int(copy, side, (int)CLAMP(round(wanted), 1, GCV_MAX_SIDE));
  gst_structure_get_int(copy, side, &nearest);
  return nearest;
}

static double fixate_pixel_aspect(GstStructure *structure, double wanted) {
  int wide = 1, tall = 1;
  gst_util_double_to_fraction(wanted, &wide, &tall);
  gst_structure_fixate_field_nearest_fraction(structure, "pixel-aspect-ratio", wide, tall);
  gst_structure_get_fraction(structure, "pixel-aspect-ratio", &wide, &tall);
  return (double)wide / tall;
}

void gcv_sizing_fixate(const GcvNegotiation *self, const GcvFormat *in, GstStructure *structure) {
  const GcvRect part =
      gcv_source_rect(in, self->element->geometry->ignores_roi_size ? NULL : self->settings->roi);
  const double shape = in->pixel_aspect * part.width / part.height;
  const gboolean is_given = gst_structure_has_field_typed(structure, "width", G_TYPE_INT) &&
                            gst_structure_has_field_typed(structure, "height", G_TYPE_INT);
  g_autoptr(GstStructure) unstretched = gst_structure_copy(structure);
  const double ratio = shape / fixate_pixel_aspect(unstretched, in->pixel_aspect);

  int height = nearest_side(structure, "height", part.height);
  const int width = nearest_side(structure, "width", height * ratio);
  if (width != round(height * ratio) ||
      gst_structure_has_field_typed(structure, "width", G_TYPE_INT))
    height = nearest_side(structure, "height", width / ratio);
  gst_structure_set(structure, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);

  const gboolean is_rounded = !is_given && fabs(width - height * ratio) < MAX(ratio, 1);
  const gboolean keeps_pixels = is_rounded || self->element->geometry->keeps_shapes(self->settings);
  fixate_pixel_aspect(structure, keeps_pixels ? in->pixel_aspect : shape * height / width);
}
