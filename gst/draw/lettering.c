#include "gst/draw/lettering.h"

#include <pango/pangocairo.h>

#define SMALLEST_SIZE 11
/* Of a frame's width plus height. */
#define USUAL_SIZE (1 / 140.)
/* So that a point is a pixel. */
#define RESOLUTION 72

double gcv_font_size(const char *font) {
  PangoFontDescription *description = pango_font_description_from_string(font ? font : "");
  const double size = pango_units_to_double(pango_font_description_get_size(description));
  pango_font_description_free(description);
  return size;
}

void gcv_lettering_init(GcvLettering *self, const char *font, int frame_width, int frame_height) {
  /* The default map belongs to one thread, and frames may come on several. */
  g_autoptr(PangoFontMap) fonts = pango_cairo_font_map_new();
  PangoContext *context = pango_font_map_create_context(fonts);
  pango_cairo_context_set_resolution(context, RESOLUTION);
  self->layout = pango_layout_new(context);
  g_object_unref(context);

  PangoFontDescription *description = pango_font_description_from_string(font ? font : "");
  if (!pango_font_description_get_family(description))
    pango_font_description_set_family_static(description, "Sans");
  const double given = gcv_font_size(font);
  const double usual = MAX(round((frame_width + frame_height) * USUAL_SIZE), SMALLEST_SIZE);
  pango_font_description_set_absolute_size(
      description, PANGO_SCALE * (given > 0 ? MIN(given, GCV_MAX_FONT_SIZE) : usual));
  pango_layout_set_font_description(self->layout, description);
  pango_font_description_free(description);

  pango_layout_set_single_paragraph_mode(self->layout, TRUE);
  pango_layout_set_width(self->layout, frame_width * PANGO_SCALE);
  pango_layout_set_ellipsize(self->layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_text(self->layout, " ", -1);
  pango_layout_get_pixel_size(self->layout, &self->space, &self->line_height);
}

void gcv_lettering_clear(GcvLettering *self) {
  g_clear_object(&self->layout);
}

GcvSprite gcv_lettering_get(GcvLettering *self, GcvAtlas *atlas, const char *text) {
  g_autofree char *mended = g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
  text = mended ? mended : text;
  const GcvSprite *known = gcv_atlas_find(atlas, text);
  if (known)
    return *known;
  g_autofree char *one_line = g_strdelimit(g_strdup(text), "\t\r\n", ' ');
  pango_layout_set_text(self->layout, one_line, -1);
  PangoRectangle ink, line;
  pango_layout_get_pixel_extents(self->layout, &ink, &line);
  const int left = ink.width ? MIN(ink.x, line.x) : line.x;
  const int width = MAX(ink.x + ink.width, line.x + line.width) - left;

  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, width, line.height);
  cairo_t *cairo = cairo_create(surface);
  cairo_move_to(cairo, -left, -line.y);
  pango_cairo_show_layout(cairo, self->layout);
  cairo_destroy(cairo);
  cairo_surface_flush(surface);
  const GcvSprite sprite = gcv_atlas_add(
      atlas, text, cairo_image_surface_get_data(surface), cairo_image_surface_get_stride(surface),
      1, cairo_image_surface_get_width(surface), cairo_image_surface_get_height(surface));
  cairo_surface_destroy(surface);
  return sprite;
}
