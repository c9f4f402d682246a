/* What moving a property costs a live stream while the kernel cache is empty. Each ramp has a
 * process and a cache of its own. */
#include <math.h>

#include "gpu.h"
#include "modes.h"

#define FRAME_RATE 60
#define PERIOD ((double)G_USEC_PER_SEC / FRAME_RATE)
#define STALL 50e3
#define CORES_FOR_A_RAMP 4

/* <FROM..TO> with an optional :STEP, or <FIRST/SECOND/...>. */
#define RAMP "<(?:(-?[\\d.]*\\d)\\.\\.(-?[\\d.]+)(?::([\\d.]+))?|([^<>/]+/[^<>]+))>"

static const Row ramps[] = {
    {"cudablur sigma=<0.5..20:0.1>", "NV12"},
    {"cudablur sigma=<20..0.5:0.1>", "RGBA"},
    {"cudablur ksize=<1..63:2>", "RGBA"},
    {"cudablur type=box ksize=<1..64>", "NV12"},
    {"cudablur type=median ksize=<3..31:2>", "GRAY8"},
    {"cudablur type=median ksize=<3..15:2>", "NV12"},
    {"cudablur type=bilateral ksize=<3..15:2>", "RGB"},
    {"cudablur ksize=5 type=<gaussian/box/median/pixelate>", "NV12"},
    {"cudablur roi=100,100,400,300 sigma=<1..20:0.1>", "NV12"},
    {"cudablur sigma=8 roi=100,100,<50..800>,300", "NV12"},
    {"cudablur zones=100,100,400,300 ksize=<3..63:2>", "NV12"},
    {"cudamorphology ksize=<1..31>", "GRAY8"},
    {"cudamorphology iterations=<1..12>", "GRAY8"},
    {"cudamorphology shape=ellipse iterations=<1..12>", "GRAY8"},
    {"cudasobel ksize=<1..7:2>", "GRAY8"},
    {"cudacanny ksize=<3..7:2>", "GRAY8"},
    {"cudacanny threshold1=<10..90>", "GRAY8"},
    {"cudathreshold method=adaptive-mean ksize=<3..51:2>", "GRAY8"},
    {"cudaresize height=360 width=<1600..160:2>", "NV12"},
    {"cudaresize interpolation=area height=360 width=<1280..64:2>", "RGBA"},
    {"cudaresize width=640 height=360 roi=0,0,<1280..160:2>,<720..90:2>", "NV12"},
    {"cudawarp matrix=1,<0..0.9:0.01>,0,<0..-0.9:0.01>,1,0", "NV12"},
    {"cudaflip video-direction=<identity/horiz/90r/180>", "NV12"},
    {"cudaequalize method=clahe tiles=<1..32>", "NV12"},
    {"cudaarith op=multiply scalar=<0.5..2:0.01>", "RGBA"},
    {"cudalut gamma=<0.5..3:0.01>", "NV12"},
    {"cudamotion method=<average/mog2>", "NV12"},
    {"cudahistogram bins=<16..1024>", "GRAY16_LE"},
    {"cudacvtcolor to=gray ! cudablur sigma=<0.5..8:0.1> ! cudasobel ! cudathreshold", "NV12"},
    {"cudaresize height=360 width=<1600..160:2> ! cudablur ! cudastats", "NV12"},
};

gboolean rows_add_ramps(GArray *rows, const char *sizes, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(ramps); i++)
    if (!rows_add(rows, &ramps[i], sizes, error))
      return FALSE;
  return TRUE;
}

static gboolean write_value(const GMatchInfo *match, GString *result, gpointer data) {
  const double progress = *(const double *)data;
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  const guint n_parts = g_strv_length(parts);
  if (n_parts > 4) {
    g_auto(GStrv) choices = g_strsplit(parts[4], "/", -1);
    g_string_append(result, choices[lround(progress * (g_strv_length(choices) - 1))]);
    return FALSE;
  }
  const double from = g_ascii_strtod(parts[1], NULL), to = g_ascii_strtod(parts[2], NULL);
  const double step = n_parts > 3 ? g_ascii_strtod(parts[3], NULL) : 1;
  g_string_append_printf(result, "%g", from + round((to - from) * progress / step) * step);
  return FALSE;
}

static char *value_at(const char *text, double progress) {
  g_autoptr(GRegex) ramp = g_regex_new(RAMP, 0, 0, NULL);
  return g_regex_replace_eval(ramp, text, -1, 0, 0, write_value, &progress, NULL);
}

/* Prints the first frame's time, the slowest of the others, and how many of those stalled. */
static gboolean run_ramp(const Row *ramp, int n_frames) {
  g_auto(GStrv) parts = g_regex_split_simple(" ([\\w-]+)=(\\S*<\\S*>\\S*)", ramp->pipeline, 0, 0);
  if (g_strv_length(parts) != 4) {
    g_print("FAILED: one property must have a ramp, as in sigma=<1..9:0.1>");
    return FALSE;
  }
  g_autofree char *initial = value_at(parts[2], 0);
  g_autofree char *pipeline =
      g_strdup_printf("%s name=ramped %s=%s%s", parts[0], parts[1], initial, parts[3]);
  Row row = *ramp;
  row.pipeline = pipeline;
  row.feed |= FEED_LIVE;
  g_autoptr(Feeder) feeder = feeder_new(&row, &gpu.device);
  const Work work = feeder_work(feeder);
  feeder_fill(feeder, 2);
  const double first = stopwatch_run(&work, 1);
  g_autoptr(GstElement) element =
      isnan(first) ? NULL : gst_bin_get_by_name(feeder_bin(feeder), "ramped");
  double slowest = 0;
  char slowest_at[11] = "";
  int n_stalls = 0;
  for (int frame = 1; frame <= n_frames && !feeder_error(feeder); frame++) {
    g_autofree char *value = value_at(parts[2], (double)frame / n_frames);
    gst_util_set_object_arg(G_OBJECT(element), parts[1], value);
    const double time = stopwatch_run(&work, 1);
    if (time > slowest)
      g_strlcpy(slowest_at, value, sizeof slowest_at);
    slowest = fmax(slowest, time);
    n_stalls += time > STALL;
    g_usleep((gulong)fmax(PERIOD - time, 0));
  }
  if (feeder_error(feeder))
    g_print("FAILED: %s", feeder_error(feeder));
  else
    g_print("%6.0f %7.1f %10s %6d", first / 1e3, slowest / 1e3, slowest_at, n_stalls);
  return !feeder_error(feeder) && n_stalls == 0;
}

static int n_passed; /* atomic */

static void run_in_child(gpointer data, gpointer options) {
  const Row *row = data;
  g_autofree char *description = row_describe(row);
  g_autofree char *text =
      g_strdup_printf("%s|%s|%dx%d", row->pipeline, row->format, row->view.width, row->view.height);
  g_autofree char *cache = make_empty_cache();
  g_autofree char *output = NULL;
  if (cache && run_child(options, "--mode=ramp", text, cache, &output))
    g_atomic_int_inc(&n_passed);
  g_print("%s %s\n", output ? output : "FAILED", description);
  remove_cache(cache);
}

gboolean measure_ramp(const Options *options) {
  Row *rows = (Row *)options->rows->data;
  if (options->is_child)
    return run_ramp(rows, FRAME_RATE * (options->quick ? 1 : 3));
  g_print("%s, live at %d fps, with an empty cache. Milliseconds; a stall is over %g.\n", gpu.name,
          FRAME_RATE, STALL / 1e3);
  g_print(" first slowest         at stalls " ROW_HEADING "\n");
  GThreadPool *children = g_thread_pool_new(run_in_child, (gpointer)options,
                                            MAX(options->jobs / CORES_FOR_A_RAMP, 1), FALSE, NULL);
  for (guint i = 0; i < options->rows->len; i++)
    g_thread_pool_push(children, &rows[i], NULL);
  g_thread_pool_free(children, FALSE, TRUE);
  g_print("%d of %u ramps never stalled.\n", n_passed, options->rows->len);
  return n_passed == (int)options->rows->len;
}
