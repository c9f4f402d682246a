#include "row.h"

static const GDebugKey feed_names[] = {
    {"host", FEED_HOST},
    {"pageable", FEED_PAGEABLE},
    {"operand", FEED_OPERAND},
    {"mask", FEED_MASK},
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

static gboolean parse_feed(const char *text, Feed *feed, GError **error) {
  g_auto(GStrv) names = g_strsplit(text, ",", -1);
  for (char **name = names; *name; name++) {
    const guint flag = g_parse_debug_string(*name, feed_names, G_N_ELEMENTS(feed_names));
    if (!flag) {
      g_set_error(error, BENCHMARK_ERROR, 0, "\"%s\" is not host, pageable, operand or mask",
                  *name);
      return FALSE;
    }
    *feed |= flag;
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
  if (n_fields > 3 && !parse_feed(fields[3], &row.feed, error))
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

float *row_make_taps(int side) {
  g_autoptr(GRand) random = g_rand_new_with_seed(side);
  const int n_taps = side * side;
  float *taps = g_new(float, n_taps);
  for (int i = 0; i < n_taps; i++)
    taps[i] = (float)(g_rand_double_range(random, 0.5, 1.5) / n_taps);
  return taps;
}

static gboolean write_kernel(const GMatchInfo *match, GString *result, gpointer unused) {
  g_autofree char *digits = g_match_info_fetch(match, 1);
  const int side = (int)g_ascii_strtoll(digits, NULL, 10);
  g_autofree float *taps = row_make_taps(side);
  for (int i = 0; i < side * side; i++)
    g_string_append_printf(result, "%c%.9g", i == 0 ? '"' : i % side ? ',' : ';', taps[i]);
  g_string_append_c(result, '"');
  return FALSE;
}

char *row_expand_pipeline(const Row *row) {
  g_autoptr(GRegex) kernel = g_regex_new("<([1-9]\\d?)>", 0, 0, NULL);
  return g_regex_replace_eval(kernel, row->pipeline, -1, 0, 0, write_kernel, NULL, NULL);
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
  return g_strdup_printf("%-9s %-5s %s", size->str, input->str, row->pipeline);
}

double row_target(const Row *row) {
  for (int scale = 1; scale <= 2; scale++)
    if (row->view.width == 1920 * scale && row->view.height == 1080 * scale)
      return row->targets[scale - 1];
  return 0;
}
