/* The CPU back end on one core, beside OpenCV on one thread. */
#include <math.h>

#include "feeder.h"
#include "modes.h"
#include "opencv-peer.h"

#define BYTES "GRAY8,RGB,RGBA"
#define COLORS "RGB,RGBA"

/* Each row stands for one a format. */
static const Row table[] = {
    {"cudaarith scale=1.5", BYTES, PEER_MULTIPLY},
    {"cudaarith op=multiply scalar=1.5", BYTES, PEER_MULTIPLY},
    {"cudaarith op=add scalar=20", BYTES, PEER_ADD_SCALAR},
    {"cudaarith op=not", BYTES, PEER_NOT},
    {"cudaarith op=gt scalar=40", BYTES, PEER_COMPARE},
    {"cudapair ! cudaarith op=add", BYTES, PEER_ADD, .feed = FEED_OPERAND},
    {"cudapair ! cudaarith op=add-weighted", BYTES, PEER_BLEND, .feed = FEED_OPERAND},
    {"cudalut gamma=2.2", BYTES, PEER_LUT},
    {"cudathreshold threshold=40", BYTES, PEER_THRESHOLD},
    {"cudachannels select=2,1,0", "RGB", PEER_SWAP_CHANNELS},
    {"cudachannels select=2,1,0,3", "RGBA", PEER_SWAP_CHANNELS},
    {"cudachannels select=1", COLORS, PEER_SPLIT},
    {"cudaflip video-direction=horiz", BYTES, PEER_MIRROR},
    {"cudaflip video-direction=ul-lr", BYTES, PEER_TRANSPOSE},
    {"cudaflip video-direction=90r", BYTES, PEER_ROTATE},
    {"cudacvtcolor to=gray", COLORS, PEER_GRAY},
    {"cudacvtcolor to=hsv", COLORS, PEER_HSV},
    {"cudacvtcolor to=rgb", "NV12", PEER_NV12_TO_RGB},
    {"cudacvtcolor to=rgba", "NV12", PEER_NV12_TO_RGBA},
    {"cudacvtcolor ! capsfilter caps=video/x-raw,format=NV12", COLORS, PEER_TO_I420},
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
    {"cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel dy=1 ! cudathreshold threshold=40",
     "RGBA", PEER_EDGES},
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

static gboolean measure_row(Row row, const Options *options) {
  g_autofree char *description = row_describe(&row);
  row.feed |= FEED_HOST;
  g_autoptr(Feeder) feeder = feeder_new(&row, NULL);
  const Work work = feeder_work(feeder);
  /* One frame goes in again and again, as it does for OpenCV. */
  feeder_fill(feeder, row.feed & FEED_OPERAND ? 4 : 1);
  const double ours = stopwatch_measure_processor(&work, options->effort);
  if (feeder_error(feeder)) {
    g_print("FAILED %s: %s\n", description, feeder_error(feeder));
    return FALSE;
  }
  const double opencv = options->skip_peer ? NAN : opencv_measure(&row, options->effort);
  print_number(ours, 0);
  print_number(opencv, 0);
  print_number(ours / opencv, 2);
  g_print("%s\n", description);
  return TRUE;
}

gboolean measure_cpu(const Options *options) {
  g_print("The CPU back end and OpenCV %s, each on one thread. Least processor time a frame, in "
          "microseconds.\n",
          opencv_version());
  g_print("  ours OpenCV  ratio " ROW_HEADING "\n");
  gboolean ok = TRUE;
  for (guint i = 0; i < options->rows->len; i++)
    ok &= measure_row(g_array_index(options->rows, Row, i), options);
  return ok;
}
