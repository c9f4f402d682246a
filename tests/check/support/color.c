#include "color.h"

Mat *mat_of_all_colors(void) {
  Mat *mat = mat_new(U8, 3, ALL_COLORS_SIDE, ALL_COLORS_SIDE);
  guint8 *sample = mat->data;
  for (int color = 0; color < 1 << 24; color++)
    for (int c = 0; c < 3; c++)
      *sample++ = color >> 8 * c;
  return mat;
}

const char *caps_text_of_type(const char *type) {
  GstCaps *caps = caps_of_type(type, 1, 1);
  gst_structure_remove_fields(gst_caps_get_structure(caps, 0), "width", "height", NULL);
  return test_keep(gst_caps_to_string(caps), g_free);
}

Frame *convert_frame(const char *settings, const Frame *frame, const char *type, Layout layout) {
  const Setup setup = {layout, caps_text_of_type(type)};
  return run_frame(test_format("cudacvtcolor %s", settings), frame, &setup);
}
