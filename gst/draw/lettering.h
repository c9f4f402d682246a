/* Text as stencils, through Pango. */
#pragma once

#include <pango/pango.h>

#include "gst/draw/atlas.h"

#define GCV_MAX_FONT_SIZE 512

typedef struct {
  PangoLayout *layout;
  int line_height, space; /* in pixels */
} GcvLettering;

/* The font is a description for Pango, or NULL. Lines are cut short at the frame's width. */
void gcv_lettering_init(GcvLettering *self, const char *font, int frame_width, int frame_height);
void gcv_lettering_clear(GcvLettering *self);
/* Of any bytes, on one line. It renders only what the atlas lacks. */
GcvSprite gcv_lettering_get(GcvLettering *self, GcvAtlas *atlas, const char *text);
/* In pixels; 0 if the description has none. */
double gcv_font_size(const char *font);
