/* cudadraw's settings, and what its texts say once they are read. */
#pragma once

#include "common/graph/build.h"

typedef struct {
  GcvSettings shared;
  char *labels, *color, *font, *caption, *shapes, *text;
  double min_score;
  int thickness;
  guint64 hold;
} GcvDrawSettings;

#define GCV_DEFAULT_CAPTION "{label} {score} #{id} {class}"

typedef enum {
  GCV_FIELD_LABEL,
  GCV_FIELD_SCORE,
  GCV_FIELD_ID,
  GCV_FIELD_CLASS,
  GCV_FIELD_CLASS_SCORE
} GcvCaptionField;
typedef enum { GCV_FIELD_DATE, GCV_FIELD_CLOCK, GCV_FIELD_TIME } GcvTextField;
extern const char *const gcv_caption_fields[], *const gcv_text_fields[];

typedef struct {
  gboolean is_rectangle;
  double numbers[4]; /* x, y, width and height, or the two ends of a line */
} GcvStroke;

typedef struct {
  gboolean has_color;
  guint32 color;
  int n_strokes;
  GcvStroke strokes[];
} GcvStyle;

/* Checks all the texts. Free with g_free(). */
GcvStyle *gcv_style_new(const GcvDrawSettings *settings, GError **error);
