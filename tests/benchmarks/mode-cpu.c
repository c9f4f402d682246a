/* The CPU back end beside OpenCV, both on all the cores that the process may use. */
#include <math.h>

#include "feeder.h"
#include "modes.h"
#include "opencv-peer.h"

#define BYTES "GRAY8,BGR,RGBA"
#define COLORS "BGR,RGBA"
#define DOWN "cudaresize width=<0.4w> height=<0.4h>"
#define UP "cudaresize width=<1.5w> height=<1.5h>"
#define ROTATION "cudawarp matrix=0.985,0.174,<-0.04w>;-0.174,0.985,<0.16h>"

/* Each row stands for one a format. */
static const Row table[] = {
    {"cudaarith scale=1.5", BYTES, PEER_MULTIPLY},
    {"cudaarith op=multiply scalar=1.5", BYTES, PEER_MULTIPLY},
    {"cudaarith op=add scalar=20", BYTES, PEER_ADD_SCALAR},
    {"cudaarith op=not", BYTES, PEER_NOT},
    {"cudaarith op=gt scalar=40", BYTES, PEER_COMPARE},
    {"cudapair ! cudaarith op=add", BYTES, PEER_ADD, .feed = FEED_OPERAND},
    {"cudapair ! cudaarith op=add-weighted", BYTES, PEER_BLEND, .feed = FEED_OPERAND},
    {"cudapair ! cudablend weight=0.5", "BGR", PEER_BLEND, .feed = FEED_OPERAND},
    {"cudainrange lower=40,50,60 upper=200,210,220", "BGR", PEER_IN_RANGE},
    {"cudalut gamma=2.2", BYTES, PEER_LUT},
    {"cudathreshold threshold=40", BYTES, PEER_THRESHOLD},
    {"cudachannels select=2,1,0", "BGR", PEER_SWAP_CHANNELS},
    {"cudachannels select=2,1,0,3", "RGBA", PEER_SWAP_CHANNELS},
    {"cudachannels select=1", COLORS, PEER_SPLIT},
    {"cudaflip video-direction=horiz", BYTES, PEER_MIRROR},
    {"cudaflip video-direction=ul-lr", BYTES, PEER_TRANSPOSE},
    {"cudaflip video-direction=90r", BYTES, PEER_ROTATE},
    {"cudacvtcolor to=gray", COLORS, PEER_GRAY},
    {"cudacvtcolor to=hsv", COLORS, PEER_HSV},
    {"cudacvtcolor to=bgr", "NV12,I420,rggb", PEER_TO_BGR},
    {"cudacvtcolor to=rgba", "NV12", PEER_NV12_TO_RGBA},
    {"cudacvtcolor ! capsfilter caps=video/x-raw,format=I420", COLORS, PEER_TO_I420},
    {"cudablur ksize=3", BYTES, PEER_GAUSSIAN, 3},
    {"cudablur ksize=5", BYTES, PEER_GAUSSIAN, 5},
    {"cudablur ksize=7", BYTES, PEER_GAUSSIAN, 7},
    {"cudablur type=box ksize=3", BYTES, PEER_BOX, 3},
    {"cudablur type=box ksize=7", BYTES, PEER_BOX, 7},
    {"cudablur type=box ksize=15", "GRAY8", PEER_BOX, 15},
    {"cudablur type=box ksize=63", "GRAY8", PEER_BOX, 63},
    {"cudamorphology ksize=3", BYTES, PEER_ERODE, 3},
    {"cudamorphology ksize=7", BYTES, PEER_ERODE, 7},
    {"cudamorphology ksize=15", "GRAY8", PEER_ERODE, 15},
    {"cudamorphology ksize=63", "GRAY8", PEER_ERODE, 63},
    {"cudamorphology shape=ellipse ksize=7", BYTES, PEER_ELLIPSE, 7},
    {"cudamorphology shape=ellipse ksize=31", "GRAY8", PEER_ELLIPSE, 31},
    {"cudasobel dy=1", BYTES, PEER_SOBEL, 3},
    {"cudalaplacian ksize=3", BYTES, PEER_LAPLACIAN, 3},
    {"cudalaplacian ksize=7", BYTES, PEER_LAPLACIAN, 7},
    {"cudafilter2d kernel=<3>", BYTES, PEER_FILTER, 3},
    {"cudafilter2d kernel=<7>", BYTES, PEER_FILTER, 7},
    {"cudastats stats=sum", BYTES, PEER_SUM},
    {"cudastats stats=mean+stddev", BYTES, PEER_MEAN_STDDEV},
    {"cudastats stats=min-max+locations", "GRAY8", PEER_MIN_MAX},
    {"cudablur type=median ksize=3", "GRAY8,BGR", PEER_MEDIAN, 3},
    {"cudablur type=median ksize=5", "GRAY8,BGR", PEER_MEDIAN, 5},
    {"cudablur type=median ksize=9", "GRAY8", PEER_MEDIAN, 9},
    {"cudablur type=bilateral sigma=3 sigma-color=30 ksize=5", "GRAY8,BGR", PEER_BILATERAL, 5},
    {"cudablur regions=meta ksize=31", "BGR", PEER_BOXES, 31, .boxes = {5, 128}},
    {DOWN, BYTES, PEER_RESIZE},
    {"cudaresize width=<0.5w> height=<0.5h>", "GRAY8,BGR", PEER_RESIZE},
    {DOWN " interpolation=nearest", "BGR", PEER_RESIZE},
    {DOWN " interpolation=area", "GRAY8,BGR", PEER_RESIZE},
    {DOWN " interpolation=cubic", "BGR", PEER_RESIZE},
    {UP, "GRAY8,BGR", PEER_RESIZE},
    {UP " interpolation=cubic", "BGR", PEER_RESIZE},
    {ROTATION, BYTES, PEER_AFFINE},
    {ROTATION " interpolation=nearest", "BGR", PEER_AFFINE},
    {ROTATION " interpolation=cubic", "BGR", PEER_AFFINE},
    {"cudawarp matrix=<1w>,<0.1w>,0;0,<1.1w>,0;0.02,0.2,<1w>", "GRAY8,BGR", PEER_PERSPECTIVE},
    {"cudawarp camera-matrix=<0.8w>,0,<0.5w>;0,<0.8w>,<0.5h>;0,0,1 distortion=-0.3,0.1,0.001,0.001",
     "BGR", PEER_UNDISTORT},
    {"cudadeinterlace mode=interlaced", "NV12"},
    {"cudahistogram", "GRAY8,BGR", PEER_HISTOGRAM},
    {"cudathreshold method=otsu", "GRAY8", PEER_OTSU},
    {"cudaequalize", "GRAY8", PEER_EQUALIZE},
    {"cudaequalize method=clahe clip-limit=2", "GRAY8", PEER_CLAHE},
    {"cudacanny threshold1=30 threshold2=90", "GRAY8", PEER_CANNY, .feed = FEED_TILED},
    {"cudamotion method=average", "GRAY8", PEER_MOTION},
    {"cudamotion method=mog2", "GRAY8", PEER_MIXTURE},
    {"cudablobs", "GRAY8", PEER_LABEL, .feed = FEED_BINARY | FEED_TILED},
    {"cudapair ! cudamatch", "GRAY8,BGR", PEER_MATCH, .template_side = 32},
    {"cudapair ! cudamatch", "GRAY8", PEER_MATCH, .template_side = 128},
    {"cudaflow", "GRAY8", PEER_FLOW},
    {"cudaexpr expr=(r-g)/(r+g+1) depth=f32", "BGR"},
    {"cudatensor width=640 height=640 fit=letterbox mean=0.485,0.456,0.406 std=0.229,0.224,0.225",
     "NV12,BGR", PEER_TENSOR},
    {"cudacvtcolor ! capsfilter caps=video/x-raw,format=NV12",
     "P010_10LE:bt2100-pq,P010_10LE:bt2100-hlg"},
    {"cudadeinterlace", "NV12:interleaved"},
    {"cudalut file=<33cube>", "NV12,RGBA"},
    {"cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel dy=1 ! cudathreshold threshold=40",
     COLORS, PEER_EDGES},
    {"cudacvtcolor to=hsv ! cudainrange lower=40,50,60 upper=200,210,220 ! cudamorphology ksize=3",
     "BGR", PEER_COLOR_MASK},
    {"cudacvtcolor to=bgr ! " DOWN " ! cudablur ksize=3", "NV12", PEER_THUMBNAIL},
    {"cudaarith scale=1.5 ! cudalut gamma=2.2 ! cudaarith op=not ! cudaflip video-direction=horiz",
     "BGR", PEER_GRADE},
};

gboolean rows_add_cpu_table(GArray *rows, const char *sizes, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(table); i++) {
    g_auto(GStrv) formats = g_strsplit(table[i].format, ",", -1);
    for (char **format = formats; *format; format++) {
      Row row = table[i];
      row.format = g_intern_string(*format);
      if (!rows_add(rows, &row, sizes, error))
        return FALSE;
    }
  }
  return TRUE;
}

static double measure_ours(Row row, Effort effort) {
  row.feed |= FEED_HOST;
  g_autoptr(Feeder) feeder = feeder_new(&row, NULL);
  const Work work = feeder_work(feeder);
  /* One frame goes in again and again, as it does for OpenCV. */
  feeder_fill(feeder, row.feed & FEED_OPERAND ? 4 : 1);
  const double time = stopwatch_measure_frames(&work, effort);
  if (!feeder_error(feeder))
    return time;
  g_print("FAILED %s: %s\n", row.pipeline, feeder_error(feeder));
  return NAN;
}

/* Nobody who minds the time would call OpenCV in this way. */
static gboolean is_unfair(const Row *row) {
  return row->peer == PEER_ADD_SCALAR;
}

static gboolean is_chain(const Row *row) {
  return g_regex_match_simple("^cuda(?!pair).* ! cuda", row->pipeline, 0, 0);
}

typedef struct {
  int count;
  double log_sum, least;
} Speeds;

static void add_speed(Speeds *speeds, double speed) {
  speeds->least = speeds->count++ ? MIN(speeds->least, speed) : speed;
  speeds->log_sum += log(speed);
}

static void print_speeds(const Speeds *speeds, const char *what) {
  if (speeds->count)
    g_print("%d %s: geometric mean %.2f, least %.2f\n", speeds->count, what,
            exp(speeds->log_sum / speeds->count), speeds->least);
}

gboolean measure_cpu(const Options *options) {
  const Row *rows = (const Row *)options->rows->data;
  g_print("The CPU back end and OpenCV %s on %u cores, in microseconds a frame. Rows marked * are "
          "not in the means.\n",
          opencv_version(), g_get_num_processors());
  /* All of ours come first, since OpenCV's threads go on spinning after a call. */
  g_autofree double *ours = g_new(double, options->rows->len);
  gboolean ok = TRUE;
  for (guint i = 0; i < options->rows->len; i++) {
    ours[i] = measure_ours(rows[i], options->effort);
    ok &= !isnan(ours[i]);
  }

  g_print("  ours OpenCV  speed   " ROW_HEADING "\n");
  Speeds speeds[2] = {0};
  for (guint i = 0; i < options->rows->len; i++) {
    const double opencv = options->skip_peer ? NAN : opencv_measure(&rows[i], options->effort);
    const double speed = opencv / ours[i];
    g_autofree char *description = row_describe(&rows[i]);
    print_number(ours[i], 0);
    print_number(opencv, 0);
    print_number(speed, 2);
    g_print("%c %s\n", is_unfair(&rows[i]) ? '*' : ' ', description);
    if (!isnan(speed) && !is_unfair(&rows[i]))
      add_speed(&speeds[is_chain(&rows[i])], speed);
  }
  print_speeds(&speeds[FALSE], "single elements");
  print_speeds(&speeds[TRUE], "chains");
  return ok;
}
