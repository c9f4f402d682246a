/* What the tests of colour conversion share. */
#pragma once

#include "opencv.h"
#include "support.h"

/* With this many pixels a side, a frame holds each 8-bit colour once. */
#define ALL_COLORS_SIDE 4096

Mat *mat_of_all_colors(void);
/* Caps that ask for a type at any size. */
const char *caps_text_of_type(const char *type);
/* One frame through cudacvtcolor with some settings, to a sink that takes one type. */
Frame *convert_frame(const char *settings, const Frame *frame, const char *type, Layout layout);
