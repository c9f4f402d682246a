#include "common/image/number-list.h"

#include <gst/gst.h>
#include <math.h>
#include <string.h>

/* The largest kernel. */
#define MAX_NUMBERS (255 * 255)
#define MAX_TEXT (64 * MAX_NUMBERS)
#define MAX_NESTING 8
/* NumPy and YAML writers wrap a flat list only past this many characters. */
#define SHORT_LINE 56
#define OPENERS "[({"
#define CLOSERS "])}"
#define BLANKS " \t'\""

/* What lies between a number and the one before it. */
enum { LINE_END = 1, SEMICOLON = 2, BRACKET = 4, BULLET = 8 };

typedef struct {
  double value;
  int after;
  int nesting; /* in brackets, but not casts */
  const char *text;
} Number;

typedef struct {
  char closer;
  gboolean is_cast; /* as in float32(1), which makes no row */
  guint first;      /* number */
} Bracket;

typedef struct {
  const char *text, *at;
  GArray *numbers;
  int after, commas; /* since the last number */
  Bracket open[MAX_NESTING];
  int depth;
  gboolean has_brackets;
  GError **error;
} Reader;

/* Patterns */

#define SCALAR_TYPE "(?:u?int|float|double|half|bool)[\\d_]*"
#define NAMESPACE "(?:\\w{1,16}(?:\\.|::)){0,3}"

typedef enum { CAST, CONSTRUCTOR, ARGUMENT, LABEL, STORED, RECTANGLE, SIZE, N_PATTERNS } Pattern;

/* Only calls that keep their numbers: ones((3, 3)) must not read as two threes. */
static const char *const patterns[N_PATTERNS] = {
    [CAST] = NAMESPACE SCALAR_TYPE "\\(",
    [CONSTRUCTOR] = NAMESPACE "(?:(?:as)?array|matrix|[tT]ensor|list|tuple|Scalar|Rect|Size|"
                              "Vec\\d[a-z]|Matx\\d\\d[fd])\\(",
    [ARGUMENT] =
        "(?:(?:dtype|device|shape|type) ?= ?(?:\\([\\d, ]*+\\)|[\\w.:'\"]++)|" NAMESPACE SCALAR_TYPE
        "(?= *\\)))",
    [LABEL] = "[\\s'\"]*+[A-Za-z_][\\w .-]*+['\"]?(?:=|:(?!:))",
    /* A matrix of OpenCV's FileStorage or ROS's calibration, in YAML, JSON or XML. */
    [STORED] = "(?s).{0,200}?\\brows\\W{1,8}(\\d{1,5})\\D{1,80}?\\bcols\\W{1,8}(\\d{1,5})"
               "\\D{1,120}?\\bdata\"?[:>]([^<}]*+)(?:[\\s},]|</\\w+>)*+$",
    [RECTANGLE] = "\\s*+\\[(\\d++) x (\\d++) from \\((-?\\d++), (-?\\d++)\\)]\\s*+$",
    [SIZE] = "[\\s[]*+([1-9]\\d*+) ?x ?(\\d++)[\\s\\]]*+$",
};

static gpointer compile_patterns(gpointer regexes) {
  for (int i = 0; i < N_PATTERNS; i++)
    ((GRegex **)regexes)[i] = g_regex_new(patterns[i], G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL);
  return regexes;
}

/* NULL unless the first `length` bytes of the text begin with the pattern. */
static GMatchInfo *match(Pattern pattern, const char *text, gsize length) {
  static GRegex *regexes[N_PATTERNS];
  static GOnce once = G_ONCE_INIT;
  g_once(&once, compile_patterns, regexes);
  g_autoptr(GMatchInfo) info = NULL;
  return g_regex_match_full(regexes[pattern], text, (gssize)strnlen(text, length), 0, 0, &info,
                            NULL)
             ? g_steal_pointer(&info)
             : NULL;
}

static gboolean skip(Reader *self, Pattern pattern) {
  g_autoptr(GMatchInfo) info = match(pattern, self->at, 128);
  int end = 0;
  if (info)
    g_match_info_fetch_pos(info, 0, NULL, &end);
  self->at += end;
  return info != NULL;
}

/* Reading numbers */

/* Undoes what web pages, word processors and Windows do to text. */
static char *to_plain_text(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *plain = g_string_new(NULL);
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar c = g_utf8_get_char(at);
    const GUnicodeType type = g_unichar_type(c);
    if (type == G_UNICODE_FORMAT || (c == '\r' && at[1] == '\n'))
      continue;
    if (c == '\r' || type == G_UNICODE_LINE_SEPARATOR)
      c = '\n';
    else if (c == 0x2212 || type == G_UNICODE_DASH_PUNCTUATION)
      c = '-';
    else if (type == G_UNICODE_SPACE_SEPARATOR || type == G_UNICODE_INITIAL_PUNCTUATION ||
             type == G_UNICODE_FINAL_PUNCTUATION)
      c = ' ';
    else if (c == 0xD7)
      c = 'x';
    else if (c >= 0xFF01 && c <= 0xFF5E) /* full-width forms */
      c -= 0xFEE0;
    g_string_append_unichar(plain, c);
  }
  return g_string_free(plain, FALSE);
}

static gboolean refuse(const Reader *self, const char *reason, const char *where) {
  int line = 1;
  for (const char *at = self->text; at < where; at++)
    line += *at == '\n';
  g_autofree char *excerpt = g_utf8_make_valid(where, (gssize)MIN(strcspn(where, "\n"), 16));
  g_autofree char *place = line > 1 ? g_strdup_printf(" in line %d", line) : g_strdup("");
  g_set_error(self->error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, "%s at \"%s\"%s", reason,
              excerpt, place);
  return FALSE;
}

static Number *nth(const Reader *self, guint index) {
  return &g_array_index(self->numbers, Number, index);
}

/* NaN if there is none. */
static double read_literal(const char **at) {
  const gboolean is_true = g_ascii_strncasecmp(*at, "true", 4) == 0;
  if (is_true || g_ascii_strncasecmp(*at, "false", 5) == 0) {
    *at += is_true ? 4 : 5;
    return is_true;
  }
  char *end = NULL;
  const double value = g_ascii_isspace(**at) ? NAN : g_ascii_strtod(*at, &end);
  if (!end || end == *at || !isfinite(value))
    return NAN;
  *at = end + (*end == 'f' || *end == 'F');
  return value;
}

/* Or Markdown's fence. A bare # may begin a colour, or a spreadsheet's error. */
static gboolean is_comment(const char *at) {
  return (at[0] == '#' && strchr(" \t\n#", at[1])) || !strncmp(at, "//", 2) ||
         !strncmp(at, "```", 3);
}

/* 1 if none follows. */
static double read_divisor(Reader *self) {
  const char *slash = self->at + strspn(self->at, " ");
  if (*slash != '/' || is_comment(slash))
    return 1;
  self->at = slash + 1 + strspn(slash + 1, " ");
  return read_literal(&self->at);
}

static gboolean read_number(Reader *self) {
  Number number = {.after = self->after, .text = self->at};
  number.value = read_literal(&self->at);
  number.value /= read_divisor(self);
  if (g_str_has_prefix(number.text, "..."))
    return refuse(self, "the print leaves numbers out; use tolist()", number.text);
  if (!isfinite(number.value) || !strchr(BLANKS CLOSERS ",;\n", *self->at))
    return refuse(self, "expected a finite number", number.text);
  if (self->commas > 1)
    return refuse(self, "a number is missing", number.text);
  for (int i = 0; i < self->depth; i++)
    number.nesting += !self->open[i].is_cast;
  if (self->numbers->len > 0 && number.nesting != nth(self, 0)->nesting)
    return refuse(self, "only some numbers are in brackets", number.text);
  if (self->numbers->len == MAX_NUMBERS)
    return refuse(self, "too many numbers", number.text);
  g_array_append_val(self->numbers, number);
  self->after = self->commas = 0;
  return TRUE;
}

/* The opener has just been read. */
static gboolean open_bracket(Reader *self, gboolean is_cast) {
  if (self->depth == MAX_NESTING)
    return refuse(self, "too many brackets", self->at - 1);
  self->open[self->depth++] =
      (Bracket){CLOSERS[strchr(OPENERS, self->at[-1]) - OPENERS], is_cast, self->numbers->len};
  self->after |= is_cast ? 0 : BRACKET;
  self->commas = 1;
  self->has_brackets = TRUE;
  return TRUE;
}

static gboolean close_bracket(Reader *self) {
  const char *closer = self->at++;
  if (self->depth == 0 || self->open[self->depth - 1].closer != *closer)
    return refuse(self, "brackets do not match", closer);
  const Bracket *bracket = &self->open[--self->depth];
  self->after |= bracket->is_cast ? 0 : BRACKET;
  self->commas = 0;
  const double divisor = read_divisor(self);
  for (guint i = bracket->first; i < self->numbers->len; i++) {
    nth(self, i)->value /= divisor;
    if (!isfinite(nth(self, i)->value))
      return refuse(self, "expected a divisor other than 0", closer);
  }
  return TRUE;
}

static gboolean read_token(Reader *self) {
  const char c = *self->at;
  if (is_comment(self->at)) {
    self->at += strcspn(self->at, "\n");
    return TRUE;
  }
  if (strchr(CLOSERS, c))
    return close_bracket(self);
  if (g_ascii_isalpha(c)) {
    const gboolean is_cast = skip(self, CAST);
    if (is_cast || skip(self, CONSTRUCTOR))
      return open_bracket(self, is_cast);
    return (self->depth > 0 && skip(self, ARGUMENT)) || read_number(self);
  }
  const gboolean is_bullet = c == '-' && self->at[1] == ' ' && !(self->after & BULLET) &&
                             (self->after & LINE_END || self->numbers->len == 0);
  if (!is_bullet && !strchr(BLANKS OPENERS ",;\n", c))
    return read_number(self);

  self->at++;
  self->after |= is_bullet ? BULLET : c == '\n' ? LINE_END : c == ';' ? SEMICOLON : 0;
  self->commas = c == '\n' ? 0 : c == ';' ? 1 : self->commas + (c == ',');
  return !strchr(OPENERS, c) || open_bracket(self, FALSE);
}

static gboolean read_numbers(Reader *self) {
  if (g_ascii_isalpha(self->at[strspn(self->at, BLANKS "\n")]))
    skip(self, LABEL);
  while (*self->at)
    if (!read_token(self))
      return FALSE;
  return self->depth == 0 || refuse(self, "a bracket is not closed", self->text);
}

/* Finding rows */

static guint count_after(const Reader *self, int separators) {
  guint count = 0;
  for (guint i = 1; i < self->numbers->len; i++)
    count += (nth(self, i)->after & separators) != 0;
  return count;
}

/* The length of the rows that the separators make. If they differ it is 0, and *odd the first such
 * row. */
static guint count_columns(const Reader *self, int separators, guint *odd) {
  guint columns = 0, start = 0;
  for (guint i = 1; i <= self->numbers->len; i++) {
    if (i < self->numbers->len && !(nth(self, i)->after & separators))
      continue;
    *odd = start;
    if (columns && i - start != columns)
      return 0;
    columns = i - start;
    start = i;
  }
  return columns;
}

/* 0 after refusing. */
static guint find_columns(const Reader *self, gboolean lines_are_rows) {
  const guint length = self->numbers->len;
  const char *first = nth(self, 0)->text;
  /* YAML's list of one number a line. Anywhere else the dash may be a stray minus. */
  const guint bullets = count_after(self, BULLET) + ((nth(self, 0)->after & BULLET) != 0);
  if (bullets == length && length > 1)
    return length;
  if (bullets > 0)
    return refuse(self, "a minus stands apart from its number", self->text);

  guint odd = 0;
  const guint in_line = count_columns(self, LINE_END, &odd), odd_line = odd;
  const guint in_row = count_columns(self, SEMICOLON | BRACKET, &odd);
  /* Spreadsheets in many locales put semicolons between cells. */
  if (in_line > 1 && in_line < length && count_after(self, SEMICOLON | LINE_END) == length - 1)
    return in_line;
  const gboolean is_laid_out = in_line > 1 && strcspn(first, "\n") < SHORT_LINE;
  const gboolean ends_lines =
      count_after(self, SEMICOLON | LINE_END) == count_after(self, LINE_END);
  const gboolean by_lines =
      lines_are_rows && (self->has_brackets ? in_row == length && is_laid_out
                                            : in_row == length || (!in_row && ends_lines));
  const guint columns = by_lines ? in_line : in_row;
  if (!columns)
    refuse(self, "rows differ in length", nth(self, by_lines ? odd_line : odd)->text);
  return columns;
}

static int fetch_int(const GMatchInfo *info, int group) {
  g_autofree char *digits = g_match_info_fetch(info, group);
  return (int)g_ascii_strtoll(digits, NULL, 10);
}

/* Rewrites what OpenCV prints in words. A stored matrix states its shape. */
static char *unwrap(char *text, gboolean lines_are_rows, int *rows, int *columns) {
  g_autofree char *whole = text;
  if (!strpbrk(text, "xw"))
    return g_steal_pointer(&whole);
  g_autoptr(GMatchInfo) stored = match(STORED, text, MAX_TEXT);
  if (stored) {
    *rows = fetch_int(stored, 1);
    *columns = fetch_int(stored, 2);
    return g_match_info_fetch(stored, 3);
  }
  g_autoptr(GMatchInfo) rectangle = match(RECTANGLE, text, MAX_TEXT);
  g_autoptr(GMatchInfo) size = match(SIZE, text, MAX_TEXT);
  /* A kernel of 3x3 is not two threes. */
  if (lines_are_rows || (!rectangle && !size))
    return g_steal_pointer(&whole);
  return g_match_info_expand_references(rectangle ? rectangle : size,
                                        rectangle ? "\\3,\\4,\\1,\\2" : "\\1,\\2", NULL);
}

static GcvNumberList *parse(const char *given, gboolean lines_are_rows, GError **error) {
  if (given && strnlen(given, MAX_TEXT + 1) > MAX_TEXT) {
    refuse(&(Reader){given, .error = error}, "the text is too long", given);
    return NULL;
  }
  int rows = -1, columns = 0;
  g_autofree char *text =
      unwrap(to_plain_text(given ? given : ""), lines_are_rows, &rows, &columns);
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(Number));
  Reader reader = {text, text, numbers, .commas = 1, .error = error};
  if (!read_numbers(&reader))
    return NULL;
  if (rows >= 0 && (gint64)rows * columns != numbers->len) {
    refuse(&reader, "rows and cols contradict the data", text);
    return NULL;
  }
  if (rows < 0 && numbers->len > 0 && !(columns = (int)find_columns(&reader, lines_are_rows)))
    return NULL;

  GcvNumberList *list = g_malloc(sizeof *list + numbers->len * sizeof(double));
  list->columns = numbers->len ? columns : 0;
  list->rows = numbers->len ? (int)numbers->len / columns : 0;
  for (guint i = 0; i < numbers->len; i++)
    list->numbers[i] = nth(&reader, i)->value;
  return list;
}

GcvNumberList *gcv_number_list_parse(const char *text, GError **error) {
  return parse(text, FALSE, error);
}

GcvNumberList *gcv_number_list_parse_rows(const char *text, GError **error) {
  return parse(text, TRUE, error);
}

void gcv_number_list_transpose(GcvNumberList *list) {
  const int rows = list->rows, columns = list->columns;
  g_autofree double *before = g_memdup2(list->numbers, sizeof(double) * rows * columns);
  for (int i = 0; i < rows * columns; i++)
    list->numbers[i % columns * rows + i / columns] = before[i];
  list->rows = columns;
  list->columns = rows;
}
