#include "common/ops/draw/draw.h"

#include <string.h>

#define USUAL_MARKS 256
/* A slanted line is cut into pieces, whose bounds hold little else. No chroma sample is cut. */
#define PIECE 64
#define WIDEST_CHROMA 4

void gcv_marks_init(GcvMarks *marks, int width, int height) {
  GByteArray *data = g_byte_array_sized_new(sizeof(GcvAtlasView) + USUAL_MARKS * sizeof(GcvMark));
  *marks = (GcvMarks){g_byte_array_set_size(data, sizeof(GcvAtlasView)), width, height};
}

/* What reaches the frame's edge also covers the rest of a chroma sample there. */
static gcv_s16 clip(double edge, int length) {
  return (gcv_s16)(edge >= length ? GST_ROUND_UP_N(length, WIDEST_CHROMA) : MAX(edge, 0));
}

static GcvBounds bounds_of(const GcvMarks *marks, double left, double top, double right,
                           double bottom) {
  return (GcvBounds){clip(left, marks->width), clip(top, marks->height), clip(right, marks->width),
                     clip(bottom, marks->height)};
}

static GcvBounds inset(const GcvMarks *marks, const double rect[4], int by) {
  return bounds_of(marks, rect[0] + by, rect[1] + by, rect[0] + rect[2] - by,
                   rect[1] + rect[3] - by);
}

static void add(GcvMarks *marks, const GcvMark *mark) {
  if (mark->bounds.left < mark->bounds.right && mark->bounds.top < mark->bounds.bottom)
    g_byte_array_append(marks->data, (const guint8 *)mark, sizeof *mark);
}

void gcv_marks_add_box(GcvMarks *marks, const double rect[4], int thickness, guint32 color) {
  add(marks, &(GcvMark){inset(marks, rect, 0), color, GCV_MARK_BOX,
                        .shape.hole = thickness ? inset(marks, rect, thickness) : (GcvBounds){0}});
}

void gcv_marks_add_line(GcvMarks *marks, const double from[2], const double to[2], int thickness,
                        guint32 color) {
  const double way[] = {to[0] - from[0], to[1] - from[1]}, reach = (thickness + 1) / 2.;
  const double square = way[0] * way[0] + way[1] * way[1];
  /* An even thickness lies between two pixels, so that a level line has sharp edges. */
  const double start[] = {from[0] - (thickness % 2 ? 0 : 0.5), from[1] - (thickness % 2 ? 0 : 0.5)};
  GcvMark mark = {.color = color,
                  GCV_MARK_LINE,
                  .shape.line = {(float)start[0], (float)start[1], (float)way[0], (float)way[1],
                                 square > 0 ? (float)(1 / square) : 0, (float)reach}};
  const int along = fabs(way[1]) > fabs(way[0]), across = !along;
  const double slope = square > 0 ? way[across] / way[along] : 0;
  const double first = MIN(start[along], start[along] + way[along]) - reach;
  const double last =
      MIN(first + fabs(way[along]) + 2 * reach, along ? marks->height : marks->width);
  for (int at = (int)MAX(first, 0) / PIECE * PIECE; at <= last; at += PIECE) {
    const double middle = start[across] + slope * (at + PIECE / 2. - start[along]);
    const double spread = fabs(slope) * PIECE / 2 + G_SQRT2 * reach + 1;
    double low[2], high[2];
    low[along] = at;
    high[along] = at + PIECE;
    low[across] = middle - spread;
    high[across] = middle + spread + 1;
    mark.bounds = bounds_of(marks, low[0], low[1], high[0], high[1]);
    add(marks, &mark);
  }
}

void gcv_marks_add_sprite(GcvMarks *marks, GcvMarkKind kind, GcvSprite sprite, const double rect[4],
                          guint32 color) {
  if (sprite.width > 0 && sprite.height > 0 && rect[2] >= 1 && rect[3] >= 1)
    add(marks,
        &(GcvMark){inset(marks, rect, 0), color, kind,
                   .shape.bitmap = {sprite.offset, sprite.width, sprite.height, (float)rect[0],
                                    (float)rect[1], (float)(sprite.width / rect[2]),
                                    (float)(sprite.height / rect[3])}});
}

typedef struct {
  GByteArray *data;
  GBytes *atlas;
} Holder;

static void free_holder(gpointer data) {
  g_autofree Holder *holder = data;
  g_byte_array_unref(holder->data);
  g_bytes_unref(holder->atlas);
}

GBytes *gcv_marks_finish(GcvMarks *marks, GcvAtlasView view, GBytes *atlas) {
  const Holder holder = {g_steal_pointer(&marks->data), g_bytes_ref(atlas)};
  memcpy(holder.data->data, &view, sizeof view);
  return g_bytes_new_with_free_func(holder.data->data,
                                    holder.data->len > sizeof view ? holder.data->len : 0,
                                    free_holder, g_memdup2(&holder, sizeof holder));
}
