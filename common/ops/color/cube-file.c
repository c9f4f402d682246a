/* Reads .cube files: keywords, then three numbers a line. */
#include "common/ops/color/cube.h"

#include <glib/gstdio.h>
#include <string.h>

#include "common/ops/color/curves.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"
#define LINE_ENDS "\r\n"
/* With these, no table or sum of tables overflows single precision. */
#define MAX_NUMBER 1e9
#define MIN_DOMAIN 1e-9

gsize gcv_cube_curve_offset(const GcvCube *cube, int channel) {
  return channel * gcv_curve_table_size(cube->curves.size) / sizeof(float);
}

gsize gcv_cube_lattice_offset(const GcvCube *cube) {
  return gcv_cube_curve_offset(cube, 3);
}

static int count_points(const GcvCube *cube) {
  return cube->lattice.size * cube->lattice.size * cube->lattice.size;
}

gsize gcv_cube_lattice_length(const GcvCube *cube) {
  return 4 * (1 + (gsize)count_points(cube));
}

typedef struct {
  const char *at, *end;
  int line;
  GError **error;
} Reader;

G_GNUC_PRINTF(2, 3) static gboolean refuse(const Reader *reader, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_set_error(reader->error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, "line %d: %s",
              reader->line, reason);
  return FALSE;
}

static gsize measure_word(const Reader *reader) {
  return strcspn(reader->at, BLANKS LINE_ENDS "#");
}

static gboolean refuse_word(const Reader *reader, const char *expected) {
  const gsize length = MIN(measure_word(reader), 24);
  g_autofree char *word = g_strndup(reader->at, length);
  g_autofree char *printable = g_strescape(word, NULL);
  if (length == 0 && reader->at < reader->end && *reader->at == '\0')
    return refuse(reader, "expected %s, not a zero byte; the file must be ASCII or UTF-8",
                  expected);
  return length ? refuse(reader, "expected %s, not \"%s\"", expected, printable)
                : refuse(reader, "expected %s, but the line ends", expected);
}

static void skip_blanks(Reader *reader) {
  while (*reader->at == ' ' || *reader->at == '\t')
    reader->at++;
}

static void skip_text(Reader *reader) {
  reader->at += strcspn(reader->at, LINE_ENDS);
}

static gboolean is_at_line_end(Reader *reader) {
  skip_blanks(reader);
  if (*reader->at == '#')
    skip_text(reader);
  return reader->at == reader->end || *reader->at == '\r' || *reader->at == '\n';
}

/* Passes comments and empty lines. Returns FALSE at the end, where `line` is the last one. */
static gboolean find_content(Reader *reader) {
  while (is_at_line_end(reader)) {
    if (reader->at == reader->end)
      return FALSE;
    reader->at += reader->at[0] == '\r' && reader->at[1] == '\n' ? 2 : 1;
    reader->line += reader->at < reader->end;
  }
  return TRUE;
}

static gboolean end_line(Reader *reader) {
  return is_at_line_end(reader) || refuse_word(reader, "the end of the line");
}

static gboolean read_numbers(Reader *reader, int count, double *numbers) {
  for (int i = 0; i < count; i++) {
    skip_blanks(reader);
    const gsize length = measure_word(reader);
    char *end = NULL;
    numbers[i] = length ? g_ascii_strtod(reader->at, &end) : 0;
    if (end != reader->at + length || g_ascii_isspace(*reader->at) || isnan(numbers[i]))
      return refuse_word(reader, "a number such as 0.5");
    if (fabs(numbers[i]) > MAX_NUMBER)
      return refuse_word(reader, "a number within " G_STRINGIFY(MAX_NUMBER) " of 0");
    reader->at = end;
  }
  return end_line(reader);
}

static gboolean take_keyword(Reader *reader, const char *keyword) {
  const gsize length = strlen(keyword);
  if (measure_word(reader) != length || g_ascii_strncasecmp(reader->at, keyword, length) != 0)
    return FALSE;
  reader->at += length;
  return TRUE;
}

static gboolean read_size(Reader *reader, GcvCubeAxes *axes, int most) {
  double size = 0;
  if (!read_numbers(reader, 1, &size))
    return FALSE;
  if (axes->size)
    return refuse(reader, "the size is given twice");
  if (size < 2 || size > most || size != floor(size))
    return refuse(reader, "the size must be a whole number from 2 to %d", most);
  axes->size = (int)size;
  return TRUE;
}

static gboolean check_domain(const Reader *reader, const GcvCubeAxes *axes) {
  for (int i = 0; i < 3; i++)
    if (axes->high[i] - axes->low[i] < MIN_DOMAIN)
      return refuse(reader, "the highest input must lie above the lowest");
  return TRUE;
}

static gboolean read_range(Reader *reader, GcvCubeAxes *axes) {
  double ends[2] = {0};
  if (!read_numbers(reader, 2, ends))
    return FALSE;
  for (int i = 0; i < 3; i++) {
    axes->low[i] = ends[0];
    axes->high[i] = ends[1];
  }
  return check_domain(reader, axes);
}

typedef struct {
  GcvCube *cube;
  GcvCubeAxes domain; /* Adobe's form, which is that of the first table */
  int domain_line;
} Header;

static gboolean read_keyword(Reader *reader, Header *header) {
  GcvCube *cube = header->cube;
  if (take_keyword(reader, "TITLE") || take_keyword(reader, "BMD_TITLE")) {
    skip_text(reader);
    return TRUE;
  }
  if (take_keyword(reader, "LUT_1D_SIZE"))
    return read_size(reader, &cube->curves, GCV_CUBE_MAX_1D_SIZE);
  if (take_keyword(reader, "LUT_3D_SIZE"))
    return read_size(reader, &cube->lattice, GCV_CUBE_MAX_3D_SIZE);
  if (take_keyword(reader, "LUT_1D_INPUT_RANGE"))
    return read_range(reader, &cube->curves);
  if (take_keyword(reader, "LUT_3D_INPUT_RANGE"))
    return read_range(reader, &cube->lattice);
  double *end = take_keyword(reader, "DOMAIN_MIN")   ? header->domain.low
                : take_keyword(reader, "DOMAIN_MAX") ? header->domain.high
                                                     : NULL;
  if (end) {
    header->domain_line = reader->line;
    return read_numbers(reader, 3, end);
  }
  gboolean *flag = take_keyword(reader, "LUT_IN_VIDEO_RANGE")    ? &cube->takes_video_range
                   : take_keyword(reader, "LUT_OUT_VIDEO_RANGE") ? &cube->gives_video_range
                                                                 : NULL;
  if (!flag)
    return refuse_word(reader, "a keyword of .cube files, such as LUT_3D_SIZE");
  *flag = TRUE;
  return end_line(reader);
}

static gboolean read_header(Reader *reader, GcvCube *cube) {
  const GcvCubeAxes unit = {.high = {1, 1, 1}};
  Header header = {cube, unit};
  cube->curves = cube->lattice = unit;
  while (find_content(reader) && !g_ascii_isdigit(*reader->at) &&
         !(*reader->at && strchr("+-.", *reader->at)))
    if (!read_keyword(reader, &header))
      return FALSE;
  if (!cube->curves.size && !cube->lattice.size)
    return refuse(reader, "LUT_1D_SIZE or LUT_3D_SIZE must come before the table");
  if (!header.domain_line)
    return TRUE;
  GcvCubeAxes *first = cube->curves.size ? &cube->curves : &cube->lattice;
  header.domain.size = first->size;
  *first = header.domain;
  return check_domain(&(Reader){.line = header.domain_line, .error = reader->error}, first);
}

static gboolean read_rows(Reader *reader, GcvCube *cube) {
  const int n_samples = cube->curves.size, n_rows = n_samples + count_points(cube);
  float *lattice = cube->tables + gcv_cube_lattice_offset(cube);
  for (int row = 0; row < n_rows; row++) {
    double rgb[3] = {0};
    if (!find_content(reader))
      return refuse(reader, "the file ends after %d of its %d rows", row, n_rows);
    if (!read_numbers(reader, 3, rgb))
      return FALSE;
    for (int i = 0; i < 3; i++)
      *(row < n_samples ? &cube->tables[gcv_cube_curve_offset(cube, i) + 1 + row]
                        : &lattice[4 * (1 + row - n_samples) + i]) = (float)rgb[i];
  }
  for (int i = 0; i < 3; i++)
    gcv_curve_table_finish(cube->tables + gcv_cube_curve_offset(cube, i), n_samples);
  lattice[0] = (float)(cube->lattice.size - 1);
  return !find_content(reader) ||
         refuse(reader, "the file goes on after the %d rows that its size calls for", n_rows);
}

GBytes *gcv_cube_parse(const char *text, gsize length, GError **error) {
  Reader reader = {text, text + length, 1, error};
  if (g_str_has_prefix(text, BYTE_ORDER_MARK))
    reader.at += strlen(BYTE_ORDER_MARK);
  GcvCube header = {0};
  if (!read_header(&reader, &header))
    return NULL;
  const gsize size = sizeof header + sizeof(float) * (gcv_cube_lattice_offset(&header) +
                                                      gcv_cube_lattice_length(&header));
  g_autofree GcvCube *cube = g_malloc0(size);
  *cube = header;
  return read_rows(&reader, cube) ? g_bytes_new_take(g_steal_pointer(&cube), size) : NULL;
}

GBytes *gcv_cube_load(const char *path, GError **error) {
  g_autofree char *name = g_filename_display_name(path), *text = NULL;
  gsize length = 0;
  GStatBuf status;
  g_autoptr(GError) cause = NULL;
  /* A pipe or a device could block or never end. */
  if (g_stat(path, &status) == 0 &&
      (!S_ISREG(status.st_mode) || status.st_size > GCV_CUBE_MAX_MEGABYTES << 20)) {
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ,
                "%s must be a regular file of at most %d MB.", name, GCV_CUBE_MAX_MEGABYTES);
    return NULL;
  }
  if (!g_file_get_contents(path, &text, &length, &cause)) {
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ, "%s.", cause->message);
    return NULL;
  }
  GBytes *cube = gcv_cube_parse(text, length, &cause);
  if (!cube)
    g_set_error(error, cause->domain, cause->code, "%s, %s.", name, cause->message);
  return cube;
}
