#include "row.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/image/number-list.h"

#define BOXES_PREFIX "boxes="
#define TEMPLATE_PREFIX "template="

static const GDebugKey feed_names[] = {
    {"host", FEED_HOST},     {"pageable", FEED_PAGEABLE}, {"operand", FEED_OPERAND},
    {"mask", FEED_MASK},     {"map", FEED_MAP},           {"tiled", FEED_TILED},
    {"binary", FEED_BINARY}, {"stock", FEED_STOCK},       {"streamless", FEED_STREAMLESS},
    {"kept", FEED_KEPT},     {"live", FEED_LIVE},
};

static gboolean parse_view(const char *text, GcvRect *view, GError **error) {
  if (!g_regex_match_simple("^[1-9]\\d{0,4}x[1-9]\\d{0,4}(\\+\\d{1,4}\\+\\d{1,4})?$", text, 0, 0)) {
    g_set_error(error, BENCHMARK_ERROR, 0, "\"%s\" is neither WxH nor WxH+X+Y", text);
    return FALSE;
  }
  g_auto(GStrv) parts = g_strsplit_set(text, "x+", -1);
  int numbers[4] = {0};
  for (int i = 0; parts[i]; i++)
    numbers[i] = (int)g_ascii_strtoll(parts[i], NULL, 10);
  *view = (GcvRect){.width = numbers[0], .height = numbers[1], .x = numbers[2], .y = numbers[3]};
  return TRUE;
}

static gboolean parse_feed(const char *text, Row *row, GError **error) {
  g_auto(GStrv) names = g_strsplit(text, ",", -1);
  for (char **name = names; *name; name++) {
    if (g_regex_match_simple("^" BOXES_PREFIX "\\d{1,4}x\\d{1,4}$", *name, 0, 0)) {
      char *cross = NULL;
      row->boxes.count = (int)g_ascii_strtoll(*name + strlen(BOXES_PREFIX), &cross, 10);
      row->boxes.side = (int)g_ascii_strtoll(cross + 1, NULL, 10);
      continue;
    }
    if (g_regex_match_simple("^" TEMPLATE_PREFIX "\\d{1,4}$", *name, 0, 0)) {
      row->template_side = (int)g_ascii_strtoll(*name + strlen(TEMPLATE_PREFIX), NULL, 10);
      continue;
    }
    const guint flag = g_parse_debug_string(*name, feed_names, G_N_ELEMENTS(feed_names));
    if (!flag) {
      g_set_error(error, BENCHMARK_ERROR, 0, "\"%s\" is not a feed; --help lists them", *name);
      return FALSE;
    }
    row->feed |= flag;
  }
  return TRUE;
}

gboolean rows_add(GArray *rows, const Row *row, const char *sizes, GError **error) {
  g_auto(GStrv) views = g_strsplit(sizes, ",", -1);
  for (char **view = views; *view; view++) {
    Row sized = *row;
    if (!parse_view(g_strstrip(*view), &sized.view, error))
      return FALSE;
    g_array_append_val(rows, sized);
  }
  return TRUE;
}

gboolean rows_add_text(GArray *rows, const char *text, const char *default_sizes, GError **error) {
  g_auto(GStrv) fields = g_strsplit(text, "|", 4);
  const guint n_fields = g_strv_length(fields);
  if (n_fields < 2) {
    g_set_error(error, BENCHMARK_ERROR, 0, "\"%s\" is not PIPELINE|FORMAT[|SIZES[|FEEDS]]", text);
    return FALSE;
  }
  Row row = {.pipeline = g_intern_string(g_strstrip(fields[0]))};
  if (n_fields > 3 && !parse_feed(fields[3], &row, error))
    return FALSE;
  const char *sizes = n_fields > 2 && *g_strstrip(fields[2]) ? fields[2] : default_sizes;

  g_auto(GStrv) formats = g_strsplit(fields[1], ",", -1);
  for (char **format = formats; *format; format++) {
    row.format = g_intern_string(g_strstrip(*format));
    if (!rows_add(rows, &row, sizes, error))
      return FALSE;
  }
  return TRUE;
}

int row_bayer_bits(const Row *row) {
  if (!g_regex_match_simple("^[rgb]{4}(1[0246]le)?$", row->format, 0, 0))
    return 0;
  return row->format[4] ? (int)g_ascii_strtoll(row->format + 4, NULL, 10) : 8;
}

GstCaps *row_caps(const Row *row, int width, int height) {
  GstCaps *caps =
      gst_caps_new_simple(row_bayer_bits(row) ? "video/x-bayer" : "video/x-raw", "width",
                          G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  GstStructure *structure = gst_caps_get_structure(caps, 0);
  if (g_regex_match_simple("^[usf]\\d+x\\d(:|$)", row->format, 0, 0)) {
    g_auto(GStrv) parts = g_strsplit_set(row->format, "x:", 3);
    gst_structure_set_name(structure, GCV_MATRIX_MEDIA_TYPE);
    gst_structure_set(structure, "depth", G_TYPE_STRING, parts[0], "channels", G_TYPE_INT,
                      g_ascii_digit_value(parts[1][0]), NULL);
    if (parts[2])
      gst_structure_set(structure, "space", G_TYPE_STRING, parts[2], NULL);
  } else {
    g_auto(GStrv) parts = g_strsplit(row->format, ":", 2);
    gst_structure_set(structure, "format", G_TYPE_STRING, parts[0], NULL);
    if (parts[0] && parts[1])
      gst_structure_set(structure,
                        g_str_equal(parts[1], "interleaved") ? "interlace-mode" : "colorimetry",
                        G_TYPE_STRING, parts[1], NULL);
  }
  return caps;
}

gboolean row_format(const Row *row, GcvFormat *format, GError **error) {
  const int bits = row_bayer_bits(row);
  const Row plain = {.format = bits == 0 ? row->format : bits == 8 ? "GRAY8" : "GRAY16_LE"};
  g_autoptr(GstCaps) caps = row_caps(&plain, row->view.width, row->view.height);
  return gcv_format_from_caps(format, caps, error);
}

GcvRect row_output(const Row *row) {
  double width = row->view.width, height = row->view.height;
  row_read_numbers(row, "width", &width, 1);
  row_read_numbers(row, "height", &height, 1);
  return row->peer == PEER_TRANSPOSE ? (GcvRect){0, 0, (int)height, (int)width}
                                     : (GcvRect){0, 0, (int)width, (int)height};
}

/* On a grid that spans the frame. */
GcvRect row_box(const Row *row, int index) {
  const int side = row->boxes.side, columns = (int)ceil(sqrt(row->boxes.count));
  const int lines = (row->boxes.count + columns - 1) / columns;
  return (GcvRect){MAX(row->view.width - side, 0) * (2 * (index % columns) + 1) / (2 * columns),
                   MAX(row->view.height - side, 0) * (2 * (index / columns) + 1) / (2 * lines),
                   MIN(side, row->view.width), MIN(side, row->view.height)};
}

float *row_make_taps(int side) {
  g_autoptr(GRand) random = g_rand_new_with_seed(side);
  const int n_taps = side * side;
  float *taps = g_new(float, n_taps);
  for (int i = 0; i < n_taps; i++)
    taps[i] = (float)(g_rand_double_range(random, 0.5, 1.5) / n_taps);
  return taps;
}

static void write_kernel(GString *result, int side) {
  g_autofree float *taps = row_make_taps(side);
  for (int i = 0; i < side * side; i++)
    g_string_append_printf(result, "%c%.9g", i == 0 ? '"' : i % side ? ',' : ';', taps[i]);
  g_string_append_c(result, '"');
}

static GPtrArray *cube_files;

static void remove_cube_files(void) {
  for (guint i = 0; i < cube_files->len; i++)
    g_unlink(cube_files->pdata[i]);
  g_ptr_array_unref(cube_files);
}

/* The path of a 3D .cube file that adds saturation, and lasts until the program ends. */
static void write_cube(GString *result, int side) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "LUT_3D_SIZE %d\n", side);
  for (int i = 0; i < side * side * side; i++) {
    const int rgb[] = {i % side, i / side % side, i / side / side};
    for (int c = 0; c < 3; c++)
      g_string_append_printf(text, "%de-4%c",
                             1000 * (13 * rgb[c] - rgb[0] - rgb[1] - rgb[2]) / MAX(side - 1, 1),
                             c < 2 ? ' ' : '\n');
  }
  if (!cube_files) {
    cube_files = g_ptr_array_new_with_free_func(g_free);
    atexit(remove_cube_files);
  }
  char *path = NULL;
  g_close(g_file_open_tmp("benchmark-XXXXXX.cube", &path, NULL), NULL);
  g_file_set_contents(path, text->str, (gssize)text->len, NULL);
  g_ptr_array_add(cube_files, path);
  g_string_append(result, path);
}

static gboolean write_placeholder(const GMatchInfo *match, GString *result, gpointer data) {
  const GcvRect *view = data;
  g_autofree char *text = g_match_info_fetch(match, 1);
  char *unit = NULL;
  const double number = g_ascii_strtod(text, &unit);
  if (*unit == 'c')
    write_cube(result, (int)number);
  else if (*unit)
    g_string_append_printf(result, "%ld",
                           lround(number * (*unit == 'w' ? view->width : view->height)));
  else
    write_kernel(result, (int)number);
  return FALSE;
}

char *row_expand_pipeline(const Row *row) {
  g_autoptr(GRegex) placeholder = g_regex_new("<([1-9]\\d?(?:cube)?|-?[\\d.]+[wh])>", 0, 0, NULL);
  return g_regex_replace_eval(placeholder, row->pipeline, -1, 0, 0, write_placeholder,
                              (gpointer)&row->view, NULL);
}

void row_read_numbers(const Row *row, const char *property, double *numbers, int max_numbers) {
  g_autofree char *pipeline = row_expand_pipeline(row);
  g_autofree char *pattern = g_strdup_printf(" %s=(?<list>\\S+)", property);
  g_autoptr(GRegex) setting = g_regex_new(pattern, 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(setting, pipeline, 0, &match))
    return;
  g_autofree char *text = g_match_info_fetch_named(match, "list");
  g_autofree GcvNumberList *list = gcv_number_list_parse(text, NULL);
  for (int i = 0; list && i < MIN(gcv_number_list_length(list), max_numbers); i++)
    numbers[i] = list->numbers[i];
}

char *row_describe(const Row *row) {
  g_autoptr(GString) size = g_string_new(NULL);
  g_string_printf(size, "%dx%d", row->view.width, row->view.height);
  if (row->view.x || row->view.y)
    g_string_append_printf(size, "+%d+%d", row->view.x, row->view.y);

  g_autoptr(GString) input = g_string_new(row->format);
  for (gsize i = 0; i < G_N_ELEMENTS(feed_names); i++)
    if (row->feed & feed_names[i].value)
      g_string_append_printf(input, ",%s", feed_names[i].key);
  if (row->boxes.side)
    g_string_append_printf(input, "," BOXES_PREFIX "%dx%d", row->boxes.count, row->boxes.side);
  if (row->template_side)
    g_string_append_printf(input, "," TEMPLATE_PREFIX "%d", row->template_side);
  return g_strdup_printf("%-9s %-5s %s", size->str, input->str, row->pipeline);
}

double row_recorded(const Row *row, const double times[2]) {
  for (int scale = 1; scale <= 2; scale++)
    if (row->view.width == 1920 * scale && row->view.height == 1080 * scale && times[scale - 1] > 0)
      return times[scale - 1];
  return NAN;
}

double row_target(const Row *row, double npp, double least) {
  if (!isnan(row_recorded(row, row->targets)))
    return row_recorded(row, row->targets);
  if (row->floors > 0)
    return row->floors * least + 2;
  if (row->gain == 0 || isnan(npp))
    return NAN;
  return fmax(npp / row->gain, fmin(1.1 * least + 2, npp + 1));
}
