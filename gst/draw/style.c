#include "gst/draw/style.h"

#include <string.h>

#include "gst/draw/lettering.h"
#include "gst/draw/template.h"

#define MAX_STROKES 4096
#define MAX_COORDINATE (4 * GCV_MAX_SIDE)
#define BLANKS " \t\r\n\"'"

#define REFUSE(error, ...)                                                                         \
  (g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, __VA_ARGS__), FALSE)

const char *const gcv_caption_fields[] = {"label", "score", "id", "class", "class-score", NULL};
const char *const gcv_text_fields[] = {"date", "clock", "time", NULL};

static gboolean read_color(const char *text, GcvStyle *style, GError **error) {
  g_autofree char *name = g_strstrip(g_strdup(text ? text : ""));
  style->has_color = *name != '\0';
  if (!style->has_color)
    return TRUE;
  PangoColor named;
  guint16 alpha = 0;
  if (pango_color_parse_with_alpha(&named, &alpha, name)) {
    style->color =
        GCV_RGB(named.red >> 8, named.green >> 8, named.blue >> 8) | (guint32)alpha >> 8 << 24;
    return TRUE;
  }
  g_autofree GcvNumberList *list = gcv_number_list_parse(name, NULL);
  const int length = list ? gcv_number_list_length(list) : 0;
  gboolean is_valid = length == 3 || length == 4;
  for (int i = 0; is_valid && i < 4; i++) {
    const double level = i < length ? list->numbers[i] : 255;
    is_valid = level >= 0 && level <= 255 && level == floor(level);
    style->color |= is_valid ? (guint32)level << 8 * i : 0;
  }
  return is_valid || REFUSE(error, "color takes a name such as red, #RRGGBB or #RRGGBBAA, or R,G,B "
                                   "or R,G,B,A as whole numbers from 0 to 255.");
}

static gboolean is_named(const char *word, gsize length, const char *name) {
  return length >= strlen("line") && g_ascii_strncasecmp(word, name, length) == 0;
}

static gboolean read_shape(const char *text, int number, GArray *strokes, GError **error) {
  const gsize length = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z);
  const gboolean is_rectangle = is_named(text, length, "rectangle");
  const gboolean is_closed = is_named(text, length, "polygon");
  g_autofree GcvNumberList *list =
      gcv_number_list_parse(text + length + strspn(text + length, ":="), NULL);
  const int count = list ? gcv_number_list_length(list) : 0;
  gboolean is_valid = is_rectangle ? count == 4 && list->numbers[2] > 0 && list->numbers[3] > 0
                      : is_closed  ? count >= 6
                                   : is_named(text, length, "line") && count >= 4;
  for (int i = 0; i < count; i++)
    is_valid &= fabs(list->numbers[i]) <= MAX_COORDINATE;
  if (!is_valid || count % 2)
    return REFUSE(error,
                  "Shape %d of shapes is not \"rectangle x,y,width,height\", \"line x,y,x,y...\" "
                  "or \"polygon x,y,x,y,x,y...\", in pixels up to %d. Split shapes by semicolons.",
                  number, MAX_COORDINATE);
  const double *n = list->numbers;
  for (int i = 0; i < (is_closed ? count : is_rectangle ? 1 : count - 2); i += 2)
    g_array_append_vals(
        strokes,
        &(GcvStroke){is_rectangle, {n[i], n[i + 1], n[(i + 2) % count], n[(i + 3) % count]}}, 1);
  return strokes->len <= MAX_STROKES ||
         REFUSE(error, "shapes has more than %d rectangles and lines.", MAX_STROKES);
}

static gboolean read_shapes(const char *text, GArray *strokes, GError **error) {
  /* A line ends a shape only before the name of the next, so that points can be pasted in rows. */
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
  g_auto(GStrv) shapes =
      g_regex_split_simple(";|\\n(?=\\s*(?:rect|line|poly))", valid, G_REGEX_CASELESS, 0);
  for (int i = 0, number = 0; shapes[i]; i++) {
    const char *shape = shapes[i] + strspn(shapes[i], BLANKS);
    if (*shape && !read_shape(shape, ++number, strokes, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean check_template(const char *property, const char *text, const char *const *names,
                               GError **error) {
  if (!text || gcv_template_check(text, names, error))
    return TRUE;
  g_prefix_error(error, "%s ", property);
  return FALSE;
}

static gboolean check_font(const char *font, GError **error) {
  if (font && (strlen(font) > GCV_MAX_TEMPLATE || !g_utf8_validate(font, -1, NULL)))
    return REFUSE(error, "font takes a description in UTF-8, such as \"Sans Bold 18\".");
  return gcv_font_size(font) <= GCV_MAX_FONT_SIZE ||
         REFUSE(error, "font takes sizes up to %d.", GCV_MAX_FONT_SIZE);
}

GcvStyle *gcv_style_new(const GcvDrawSettings *settings, GError **error) {
  g_autoptr(GArray) strokes = g_array_new(FALSE, FALSE, sizeof(GcvStroke));
  GcvStyle style = {0};
  if (!read_color(settings->color, &style, error) ||
      !read_shapes(settings->shapes, strokes, error) || !check_font(settings->font, error) ||
      !check_template("caption", settings->caption, gcv_caption_fields, error) ||
      !check_template("text", settings->text, gcv_text_fields, error))
    return NULL;
  GcvStyle *whole = g_malloc(sizeof style + strokes->len * sizeof(GcvStroke));
  *whole = style;
  for (; whole->n_strokes < (int)strokes->len; whole->n_strokes++)
    whole->strokes[whole->n_strokes] = g_array_index(strokes, GcvStroke, whole->n_strokes);
  return whole;
}
