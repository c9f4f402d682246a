/* Times cudavision's elements through GStreamer, beside other libraries and the card's floor. */
#include <stdlib.h>

#include "modes.h"
#include "picture.h"

#ifdef BENCHMARK_CUDA
#include "gpu.h"
#endif

typedef gboolean (*AddRowsFunc)(GArray *rows, const char *sizes, GError **error);

static const struct {
  const char *name, *backend, *sizes;
  gboolean (*measure)(const Options *options);
  AddRowsFunc add_rows; /* NULL for the standard tables */
} modes[] = {
#ifdef BENCHMARK_CUDA
    {"table", "cuda", "1920x1080,3840x2160", measure_table},
    {"cv-cuda", "cuda", "1920x1080,3840x2160", measure_cv_cuda, rows_add_cv_cuda_table},
    {"streams", "cuda", "", measure_streams},
    {"startup", "cuda", "", measure_startup},
    {"host", "cuda", "320x240", measure_host, rows_add_host_table},
    {"ramp", "cuda", "1280x720", measure_ramp, rows_add_ramps},
    {"compile", "cpu", "256x128", measure_first_frames, rows_add_heavy_kernels},
    {"doubles", "cuda", "1920x1080", measure_doubles, rows_add_doubles},
#endif
    {"cpu", "cpu", "1920x1080", measure_cpu, rows_add_cpu_table},
};

static const char usage[] =
    "Modes:\n"
    "  table    each row beside NPP and a copy kernel (the default with CUDA built in)\n"
    "  cv-cuda  one pipeline and 16 in a process, beside CV-CUDA's recorded times\n"
    "  streams  many live 1080p pipelines: late frames, CPU load and GPU memory\n"
    "  startup  time to the first frame, with a cold and a warm kernel cache\n"
    "  compile  how long each row's kernels take to compile, for GST_CUDAVISION_PRECOMPILE's\n"
    "           card or else a T4; needs no GPU\n"
    "  doubles  the double-precision instructions a pixel that a T4's code runs\n"
    "  host     what an element costs the streaming thread, over a bare launch\n"
    "  ramp     the slowest live frame while a property moves, as in sigma=<1..9:0.1> or\n"
    "           type=<box/median>, with an empty kernel cache\n"
    "  cpu      the CPU back end beside OpenCV, on the cores that taskset leaves them\n"
    "\n"
    "Rows given as PIPELINE|FORMATS[|SIZES[|FEEDS]] replace the standard ones. Commas split "
    "lists.\n"
    "  PIPELINE  as for gst-launch-1.0; <7> stands for a 7 by 7 kernel, and <0.5w> and\n"
    "            <0.5h> for shares of the input's width and height, and <33cube> for a\n"
    "            .cube file of that size\n"
    "  FORMATS   video formats, Bayer ones such as rggb and bggr12le, or matrices such as f32x3 "
    "and f32x3:rgb\n"
    "            A colorimetry may follow a video format, as in P010_10LE:bt2100-pq,\n"
    "            and so may :interleaved\n"
    "  SIZES     WxH, or WxH+X+Y for a view cropped out of a larger frame\n"
    "  FEEDS     host (the proposed pool) or pageable (malloc), in place of CUDA memory;\n"
    "            stock or streamless: a stock CUDA pool, with a stream of its own or none;\n"
    "            kept: the caller keeps its buffers, and pushes references; live;\n"
    "            operand, mask: those pads of the pipeline's cudapair; map: a still operand;\n"
    "            tiled: the picture is repeated, not scaled; binary: it is thresholded;\n"
    "            template=SIDE: a small still operand;\n"
    "            boxes=NxSIDE: N square region metas on each frame\n"
    "For example: 'cudablur ksize=5|NV12,f32x3|1918x1079,1920x1080+3+1'";

static struct {
  char *mode, *filter, *sizes, *file, *picture;
  gboolean camera;
  char **rows;
} arguments;
static Options options = {.stream_counts = "64"};

static const GOptionEntry entries[] = {
    {"mode", 'm', 0, G_OPTION_ARG_STRING, &arguments.mode, "What to measure", "MODE"},
    {"filter", 'f', 0, G_OPTION_ARG_STRING, &arguments.filter,
     "Only rows whose \"size input pipeline\" matches", "REGEX"},
    {"sizes", 's', 0, G_OPTION_ARG_STRING, &arguments.sizes, "In place of 1080p and 4K", "SIZES"},
    {"file", 0, 0, G_OPTION_ARG_FILENAME, &arguments.file, "Rows, one a line", "FILE"},
    {"camera", 'c', 0, G_OPTION_ARG_NONE, &arguments.camera, "The camera elements' rows"},
    {"picture", 'p', 0, G_OPTION_ARG_FILENAME, &arguments.picture,
     "A video or a still, in place of random pixels", "FILE"},
    {"quick", 'q', 0, G_OPTION_ARG_NONE, &options.quick, "Fewer and shorter runs"},
    {"no-peer", 'n', 0, G_OPTION_ARG_NONE, &options.skip_peer, "Leave out NPP or OpenCV"},
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &options.jobs,
     "Threads that compile all kernels first (default: one a core; 0: none)", "N"},
    {"streams", 0, 0, G_OPTION_ARG_STRING, &options.stream_counts,
     "Counts of pipelines for the streams mode, until one is late (default: 64)", "N,N,..."},
    {"child", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options.is_child},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &arguments.rows, NULL, "[ROW...]"},
    {NULL},
};

static gboolean add_lines(GArray *rows, char **lines, const char *sizes, GError **error) {
  for (char **line = lines; line && *line; line++)
    if (*g_strstrip(*line) && **line != '#' && !rows_add_text(rows, *line, sizes, error))
      return FALSE;
  return TRUE;
}

/* The camera rows' times depend on what the frames show. A filter searches both tables. */
static gboolean add_tables(GArray *rows, const char *sizes, GError **error) {
  if (arguments.camera && !arguments.picture) {
    g_set_error(error, BENCHMARK_ERROR, 0, "--camera needs --picture");
    return FALSE;
  }
  const gboolean with_camera = arguments.camera || arguments.filter;
  return (arguments.camera || rows_add_table(rows, sizes, error)) &&
         (!with_camera || rows_add_camera_table(rows, sizes, error));
}

static gboolean add_rows(GArray *rows, AddRowsFunc add_standard, const char *sizes,
                         GError **error) {
  if (!arguments.rows && !arguments.file)
    return (add_standard ? add_standard : add_tables)(rows, sizes, error);
  g_autofree char *text = NULL;
  if (arguments.file && !g_file_get_contents(arguments.file, &text, NULL, error))
    return FALSE;
  g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;
  return add_lines(rows, lines, sizes, error) && add_lines(rows, arguments.rows, sizes, error);
}

static gboolean filter_rows(GArray *rows, GError **error) {
  g_autoptr(GRegex) filter = g_regex_new(arguments.filter, 0, 0, error);
  if (!filter)
    return FALSE;
  for (guint i = rows->len; i-- > 0;) {
    g_autofree char *description = row_describe(&g_array_index(rows, Row, i));
    if (!g_regex_match(filter, description, 0, NULL))
      g_array_remove_index(rows, i);
  }
  if (rows->len == 0)
    g_set_error(error, BENCHMARK_ERROR, 0, "no row matches \"%s\"", arguments.filter);
  return rows->len > 0;
}

static gboolean run(GError **error) {
  gsize mode = 0;
  while (arguments.mode && !g_str_equal(arguments.mode, modes[mode].name))
    if (++mode == G_N_ELEMENTS(modes)) {
      g_set_error(error, BENCHMARK_ERROR, 0, "this build has no mode \"%s\"", arguments.mode);
      return FALSE;
    }
  options.effort = options.quick ? (Effort){3, 2000} : (Effort){5, 6000};
  GArray *rows = options.rows = g_array_new(FALSE, FALSE, sizeof(Row));
  if (!add_rows(rows, modes[mode].add_rows, arguments.sizes ? arguments.sizes : modes[mode].sizes,
                error) ||
      (arguments.filter && !filter_rows(rows, error)))
    return FALSE;

  g_setenv("GST_CUDAVISION_BACKEND", modes[mode].backend, TRUE);
  gst_init(NULL, NULL);
#ifdef BENCHMARK_CUDA
  if (g_str_equal(modes[mode].backend, "cuda") && !gpu_open(error))
    return FALSE;
#endif
  if (arguments.picture && !picture_load(arguments.picture, error))
    return FALSE;
  return modes[mode].measure(&options);
}

int main(int argc, char **argv) {
  options.program = argv[0];
  options.jobs = (int)g_get_num_processors();
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_add_main_entries(context, entries, NULL);
  g_option_context_set_description(context, usage);

  g_autoptr(GError) error = NULL;
  if (g_option_context_parse(context, &argc, &argv, &error) && run(&error))
    return EXIT_SUCCESS;
  if (error)
    g_printerr("%s: %s\n", g_get_prgname(), error->message);
  return EXIT_FAILURE;
}
