#include "common/image/number-list.h"

#include <gst/gst.h>
#include <math.h>
#include <string.h>

/* The largest kernel. */
#define MAX_NUMBERS (255 * 255)
#define BLANKS " \t\r\n"

typedef struct {
  const char *blanks, *row_ends;
} Syntax;

static const Syntax wrapped = {BLANKS, ";"}, row_a_line = {" \t", ";\r\n"};

static gboolean refuse(GError **error, const char *reason, const char *where) {
  g_autofree char *excerpt = g_utf8_make_valid(where, (gssize)strnlen(where, 16));
  g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, "%s at \"%s\"", reason,
              excerpt);
  return FALSE;
}

static gboolean read_row(const Syntax *syntax, const char **text, GArray *numbers, GError **error) {
  const char *at = *text + strspn(*text, syntax->blanks);
  while (*at && !strchr(syntax->row_ends, *at)) {
    char *end = NULL;
    const double number = g_ascii_strtod(at, &end);
    if (end == at || !isfinite(number) || !strchr(BLANKS ",;", *end))
      return refuse(error, "expected a finite number", at);
    if (numbers->len == MAX_NUMBERS)
      return refuse(error, "too many numbers", at);
    g_array_append_val(numbers, number);
    at = end + strspn(end, syntax->blanks);
    if (*at == ',')
      at += 1 + strspn(at + 1, syntax->blanks);
  }
  *text = at + (*at != '\0');
  return TRUE;
}

static GcvNumberList *parse(const Syntax *syntax, const char *text, GError **error) {
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(double));
  int rows = 0, columns = 0;
  while (text && *text) {
    const char *row = text;
    if (!read_row(syntax, &text, numbers, error))
      return NULL;
    const int length = (int)numbers->len - rows * columns;
    if (length == 0)
      continue;
    if (rows > 0 && length != columns) {
      refuse(error, "rows differ in length", row);
      return NULL;
    }
    columns = length;
    rows++;
  }

  GcvNumberList *list = g_malloc(sizeof *list + numbers->len * sizeof(double));
  list->rows = rows;
  list->columns = columns;
  for (guint i = 0; i < numbers->len; i++)
    list->numbers[i] = g_array_index(numbers, double, i);
  return list;
}

GcvNumberList *gcv_number_list_parse(const char *text, GError **error) {
  return parse(&wrapped, text, error);
}

GcvNumberList *gcv_number_list_parse_rows(const char *text, GError **error) {
  g_autofree GcvNumberList *list = parse(&wrapped, text, NULL);
  return list && list->rows > 1 ? g_steal_pointer(&list) : parse(&row_a_line, text, error);
}
