/* Laying marks and pictures over a frame, in its own format. */
#pragma once

#include "common/graph/build.h"
#include "kernels/ops/draw/paint.h"

/* Grey, RGB or YUV, of 8 or 16 bits. */
gboolean gcv_paint_takes(const GcvType *type);
/* Paints the marks in the frame data. */
void gcv_build_paint(GcvBuild *build);

/* Lays the operand, of any size and colours, over the frame. */
gboolean gcv_build_overlay(GcvBuild *build, int x, int y, double opacity);

/* One frame's marks. Coordinates may lie anywhere, and what misses the frame is left out. */

typedef struct {
  GByteArray *data;
  int width, height;
} GcvMarks;

/* In an atlas. Its offset is a multiple of 4. */
typedef struct {
  guint32 offset;
  int width, height;
} GcvSprite;

void gcv_marks_init(GcvMarks *marks, int width, int height);
/* The outline lies inside x, y, width, height. A thickness of 0 fills it. */
void gcv_marks_add_box(GcvMarks *marks, const double rect[4], int thickness, guint32 color);
/* Between the centres of two pixels. */
void gcv_marks_add_line(GcvMarks *marks, const double from[2], const double to[2], int thickness,
                        guint32 color);
/* Stretched to x, y, width, height. */
void gcv_marks_add_sprite(GcvMarks *marks, GcvMarkKind kind, GcvSprite sprite, const double rect[4],
                          guint32 color);
/* Ends the list, and gives the frame data, which keeps the atlas's bytes. With no marks it is
 * empty. */
GBytes *gcv_marks_finish(GcvMarks *marks, GcvAtlasView view, GBytes *atlas);
