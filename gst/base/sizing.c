#include "gst/base/sizing.h"

#include "gst/base/filter.h"

void gcv_sizing_choose(const GcvSettings *settings, int *width, int *height) {
  *width = ((const GcvSizeSettings *)settings)->width;
  *height = ((const GcvSizeSettings *)settings)->height;
}

static GcvFit fit_of(const GcvSettings *settings) {
  return ((const GcvSizeSettings *)settings)->fit;
}

static GcvMovement find_fitting(const GcvFrameContext *context) {
  const GcvPlacement placement =
      gcv_place_frame(context->settings, fit_of(context->settings), context->in, context->out);
  return gcv_movement_of_placement(&placement);
}

const GcvGeometry gcv_fitting_geometry = {.choose_size = gcv_sizing_choose,
                                          .find_movement = find_fitting};

void gcv_fitting_annotate(const GcvFrameContext *context, GstBuffer *output) {
  gcv_result_set_transform(gcv_result_meta_add(output, GCV_FILTER(context->element)->element->name),
                           gcv_transform_of_projection(
                               &gcv_geometry_get_movement(&gcv_fitting_geometry, context)->forward),
                           context->in, context->out);
}

static void open_side(GstStructure *structure, const char *side, int chosen) {
  if (chosen)
    gst_structure_set(structure, side, G_TYPE_INT, chosen, NULL);
  else
    gst_structure_set(structure, side, GST_TYPE_INT_RANGE, 1, GCV_MAX_SIDE, NULL);
}

void gcv_sizing_open(const GcvNegotiation *self, GstStructure *structure) {
  int width = 0, height = 0;
  self->element->geometry->choose_size(self->settings, &width, &height);
  open_side(structure, "width", width ? width : self->map_width);
  open_side(structure, "height", height ? height : self->map_height);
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

/* The nearest that downstream takes, and a multiple if it takes any nearby. */
static int nearest_multiple(const GstStructure *structure, const char *side, double wanted,
                            int multiple) {
  const int side_length =
      nearest_side(structure, side, MAX(round(wanted / multiple), 1) * multiple);
  const int below = MIN(side_length, GCV_MAX_SIDE) / multiple * multiple;
  for (int whole = below; whole <= below + multiple; whole += multiple)
    if (nearest_side(structure, side, whole) == whole)
      return whole;
  return side_length;
}

/* Encoders take only whole chroma samples, and those in both fields. */
static void find_multiples(const GstStructure *structure, const GcvFormat *in, int multiples[2]) {
  const char *name = gst_structure_get_string(structure, "format");
  const GstVideoFormatInfo *info = gst_video_format_get_info(
      name ? gst_video_format_from_string(name) : GST_VIDEO_FORMAT_UNKNOWN);
  const gboolean has_fields = in->interlace_mode != GST_VIDEO_INTERLACE_MODE_PROGRESSIVE &&
                              in->interlace_mode != GST_VIDEO_INTERLACE_MODE_ALTERNATE;
  multiples[0] = 1 << info->w_sub[1];
  multiples[1] = 1 << (info->h_sub[1] + has_fields);
}

static double fixate_pixel_aspect(GstStructure *structure, double wanted) {
  int wide = 1, tall = 1;
  gst_util_double_to_fraction(wanted, &wide, &tall);
  gst_structure_fixate_field_nearest_fraction(structure, "pixel-aspect-ratio", wide, tall);
  gst_structure_get_fraction(structure, "pixel-aspect-ratio", &wide, &tall);
  return (double)wide / tall;
}

void gcv_sizing_fixate(const GcvNegotiation *self, const GcvFormat *in, GstStructure *structure) {
  const gboolean only_frames = self->element->geometry->moves_whole_frame;
  const GcvRect part = gcv_source_rect(in, only_frames ? NULL : self->settings->roi);
  const double shape = in->pixel_aspect * part.width / part.height;
  const gboolean has_width = gst_structure_has_field_typed(structure, "width", G_TYPE_INT);
  const gboolean has_height = gst_structure_has_field_typed(structure, "height", G_TYPE_INT);
  const gboolean is_given = has_width && has_height;
  const gboolean stretches = !only_frames && fit_of(self->settings) == GCV_FIT_STRETCH;
  /* A network knows only square pixels, and a frame to fit a picture into is meant in them. */
  const gboolean wants_squares = (self->element->gives & GCV_ONLY_TENSORS)
                                     ? has_width || has_height
                                     : is_given && !only_frames && !stretches;
  const double pixel_aspect = wants_squares ? 1 : in->pixel_aspect;
  g_autoptr(GstStructure) unstretched = gst_structure_copy(structure);
  const double ratio =
      shape / (only_frames ? pixel_aspect : fixate_pixel_aspect(unstretched, pixel_aspect));

  int height = nearest_side(structure, "height", part.height);
  int width = nearest_side(structure, "width", height * ratio), multiples[] = {1, 1};
  const gboolean width_leads = width != round(height * ratio) || has_width;
  if (width_leads)
    height = nearest_side(structure, "height", width / ratio);
  if (width != part.width || height != part.height) {
    find_multiples(structure, in, multiples);
    width =
        nearest_multiple(structure, "width", width_leads ? width : height * ratio, multiples[0]);
    height =
        nearest_multiple(structure, "height", width_leads ? width / ratio : height, multiples[1]);
  }
  gst_structure_set(structure, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);

  const gboolean is_rounded =
      !is_given && fabs(width - height * ratio) < MAX(ratio * multiples[1], multiples[0]);
  fixate_pixel_aspect(structure, stretches && !is_rounded ? shape * height / width : pixel_aspect);
}
