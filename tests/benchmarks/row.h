/* One thing to time: elements, the frames they get, and what to compare them with. */
#pragma once

#include "common/image/format.h"

#define BENCHMARK_ERROR (g_quark_from_static_string("benchmark-error"))

/* What another library must do to match a row. */
typedef enum {
  PEER_NONE,
  PEER_GAUSSIAN,
  PEER_BOX,
  PEER_ERODE,
  PEER_SOBEL,
  PEER_LAPLACIAN,
  PEER_FILTER,
  PEER_MULTIPLY,
  PEER_ADD,
  PEER_LUT,
  PEER_THRESHOLD,
  PEER_SWAP_CHANNELS,
  PEER_MIRROR,
  PEER_TRANSPOSE,
  PEER_GRAY,
  PEER_HSV,
  PEER_NV12_TO_RGBA,
  PEER_MEAN_STDDEV,
  PEER_MIN_MAX,
  PEER_SUM,
  PEER_EDGES,
  PEER_ELLIPSE,
  PEER_ADD_SCALAR,
  PEER_BLEND,
  PEER_NOT,
  PEER_COMPARE,
  PEER_SPLIT,
  PEER_ROTATE,
  PEER_TO_I420,
  PEER_MEDIAN,
  PEER_BILATERAL,
  PEER_RESIZE,
  PEER_RESIZE_YUV,
  PEER_AFFINE,
  PEER_AFFINE_YUV,
  PEER_PERSPECTIVE,
  PEER_UNDISTORT,
  PEER_CANNY,
  PEER_HISTOGRAM,
  PEER_EQUALIZE,
  PEER_LABEL,
  PEER_MOTION,
  PEER_DEMOSAIC,
  PEER_DEMOSAIC_16,
  PEER_TENSOR,
  PEER_BOXES,
  PEER_IN_RANGE,
  PEER_OTSU,
  PEER_CLAHE,
  PEER_MIXTURE,
  PEER_TO_BGR,
  PEER_COLOR_MASK,
  PEER_THUMBNAIL,
  PEER_GRADE,
  PEER_MATCH,
  PEER_FLOW,
} Peer;

typedef enum {
  FEED_HOST = 1 << 0,     /* system memory on both sides, from the pool that is proposed */
  FEED_PAGEABLE = 1 << 1, /* system memory on both sides, from malloc */
  FEED_OPERAND = 1 << 2,  /* a second stream into cudapair */
  FEED_MASK = 1 << 3,     /* a still mask into cudapair */
  FEED_TILED = 1 << 4,    /* the picture repeats at its own size, and so keeps its detail */
  FEED_BINARY = 1 << 5,   /* the picture is thresholded at mid-grey */
  FEED_MAP = 1 << 8,      /* a still map into cudapair, which turns and ripples the picture */
  FEED_STOCK = 1 << 12,   /* a stock CUDA pool with a stream of its own, in place of the proposed */
  FEED_STREAMLESS = 1 << 13, /* the same with no stream */
  FEED_KEPT = 1 << 14,       /* the caller keeps its buffers, and pushes references to them */
  FEED_LIVE = 1 << 15,       /* as the latency query tells */
} Feed;

typedef struct {
  const char *pipeline; /* with the placeholders of row_expand_pipeline() */
  const char *format;   /* a video or Bayer format, or a matrix such as f32x3 or f32x3:rgb */
  Peer peer;
  int window;        /* its side, for window filters only */
  double targets[2]; /* us a frame on an H200, at 1080p and 4K */
  Feed feed;
  GcvRect view; /* the frames' size, and their offset in a larger buffer */
  struct {
    int count, side;
  } boxes;           /* region metas on every frame */
  int template_side; /* of a still operand of noise */
  double floors;     /* the target is this many times the floor, plus 2 */
  double gain;       /* over NPP in the same run, which sets the target if there are no targets */
  int rows_sampled;  /* of the input for each row of the output, if a resize may skip the rest */
  gboolean waits;    /* for a result to reach the host */
  double other_peer[2]; /* OpenCV CUDA's or CV-CUDA's time on an H200, if it beats NPP's */
} Row;

static inline gboolean row_is_on_host(const Row *row) {
  return (row->feed & (FEED_HOST | FEED_PAGEABLE)) != 0;
}

/* Appends a row once for each of the sizes, given as "1920x1080,640x480+3+1". */
gboolean rows_add(GArray *rows, const Row *row, const char *sizes, GError **error);
/* The same for "PIPELINE|FORMAT[|SIZES[|FEEDS]]". */
gboolean rows_add_text(GArray *rows, const char *text, const char *default_sizes, GError **error);
/* The same for the whole standard table. */
gboolean rows_add_table(GArray *rows, const char *sizes, GError **error);
gboolean rows_add_camera_table(GArray *rows, const char *sizes, GError **error);

/* The input's caps at some size, with no frame rate. */
GstCaps *row_caps(const Row *row, int width, int height);
/* The input's format, in which a Bayer mosaic counts as grey. */
gboolean row_format(const Row *row, GcvFormat *format, GError **error);
/* 0 unless the input is a Bayer mosaic. */
int row_bayer_bits(const Row *row);
/* The size that the pipeline's settings give the output. */
GcvRect row_output(const Row *row);
GcvRect row_box(const Row *row, int index);

/* Writes out <n>, an n by n kernel of unequal fractional taps, and <0.5w> and <0.5h>, which are
 * shares of the input's width and height. */
char *row_expand_pipeline(const Row *row);
/* Overwrites as many numbers as the pipeline gives a property, whose name is a regex. */
void row_read_numbers(const Row *row, const char *property, double *numbers, int max_numbers);
/* The side * side taps that <side> stands for. */
float *row_make_taps(int side);
/* "size input pipeline", in columns that line up under ROW_HEADING. */
char *row_describe(const Row *row);
#define ROW_HEADING "size      input pipeline"
/* From the times of NPP and of the floor, if the row has no fixed one. NAN if there is none. */
double row_target(const Row *row, double npp, double least);
/* The one for the row's size, of two times at 1080p and 4K. NAN if there is none. */
double row_recorded(const Row *row, const double times[2]);
