/* The standard rows. A target is half the time of the fastest of NPP, OpenCV CUDA and CV-CUDA, or
 * just above the card's floor where that is higher. */
#include "row.h"

#define EIGHT_STEPS                                                                                \
  "cudaarith op=multiply scalar=1.5 ! cudaarith op=subtract scalar=20 ! "                          \
  "cudachannels select=2,1,0,3 ! cudaarith op=absdiff scalar=90 ! cudalut gamma=2.2 ! "            \
  "cudaarith op=not ! cudaarith op=max scalar=16 ! cudathreshold type=trunc threshold=235"
#define TO_NV12 "cudacvtcolor ! capsfilter caps=\"video/x-raw(ANY),format=NV12\""
#define STOCK_CONVERSION                                                                           \
  "cudaupload ! queue ! cudaconvert ! video/x-raw(memory:CUDAMemory),format=BGRA ! "               \
  "cudadownload ! queue"

static const Row table[] = {
    {"cudablur ksize=3", "GRAY8", PEER_GAUSSIAN, 3, {6.5, 9.7}},
    {"cudablur ksize=3", "RGBA", PEER_GAUSSIAN, 3, {9.7, 22.7}},
    {"cudablur ksize=5", "GRAY8", PEER_GAUSSIAN, 5, {6.5, 12.3}},
    {"cudablur ksize=5", "RGBA", PEER_GAUSSIAN, 5, {12.9, 46.6}},
    {"cudablur ksize=7", "GRAY8", PEER_GAUSSIAN, 7, {7.2, 15.8}},
    {"cudablur ksize=7", "RGBA", PEER_GAUSSIAN, 7, {16.0, 58.5}},
    {"cudablur ksize=15", "GRAY8", PEER_GAUSSIAN, 15, {13.1, 43.8}, .other_peer = {26.2, 87.5}},
    {"cudablur ksize=15", "RGBA", PEER_GAUSSIAN, 15, {27.8, 99.5}, .other_peer = {55.5, 199}},
    {"cudablur ksize=31", "GRAY8", PEER_GAUSSIAN, 31, {21.8, 77.5}, .other_peer = {43.6, 155}},
    {"cudablur ksize=31", "RGBA", PEER_GAUSSIAN, 31, {49.1, 180.5}, .other_peer = {98.3, 361}},
    {"cudablur type=box ksize=3", "GRAY8", PEER_BOX, 3, {6.5, 9.7}},
    {"cudablur type=box ksize=3", "RGBA", PEER_BOX, 3, {12.4, 42.4}, .other_peer = {24.8, 84.8}},
    {"cudablur type=box ksize=7", "GRAY8", PEER_BOX, 7, {21.1, 72.5}, .other_peer = {42.3, 145}},
    {"cudablur type=box ksize=7", "RGBA", PEER_BOX, 7, {41.2, 157.5}},
    {"cudablur type=box ksize=15", "GRAY8", PEER_BOX, 15, {64.0, 224.5}, .other_peer = {128, 449}},
    {"cudablur type=box ksize=15", "RGBA", PEER_BOX, 15, {150.0, 587.5}},
    {"cudamorphology ksize=3", "GRAY8", PEER_ERODE, 3, {6.5, 9.7}},
    {"cudamorphology ksize=3", "RGBA", PEER_ERODE, 3, {9.7, 22.7}},
    {"cudamorphology ksize=7", "GRAY8", PEER_ERODE, 7, {19.4, 68.5}},
    {"cudamorphology ksize=7", "RGBA", PEER_ERODE, 7, {38.4, 147.5}},
    {"cudamorphology ksize=15", "GRAY8", PEER_ERODE, 15, {45.7, 176.0}},
    {"cudamorphology ksize=15", "RGBA", PEER_ERODE, 15, {137.5, 539.0}},
    {"cudasobel dy=1", "GRAY8", PEER_SOBEL, 3, {6.5, 9.7}},
    {"cudasobel dy=1", "RGBA", PEER_SOBEL, 3, {9.7, 22.7}},
    {"cudalaplacian ksize=3", "GRAY8", PEER_LAPLACIAN, 3, {6.5, 15.8}, .other_peer = {10, 31.7}},
    {"cudalaplacian ksize=3", "RGBA", PEER_LAPLACIAN, 3, {9.7, 25.8}, .other_peer = {14.8, 51.5}},
    {"cudafilter2d kernel=<3>", "GRAY8", PEER_FILTER, 3, {6.5, 9.7}},
    {"cudafilter2d kernel=<3>", "RGBA", PEER_FILTER, 3, {10.2, 35.5}},
    {"cudafilter2d kernel=<7>", "GRAY8", PEER_FILTER, 7, {25.1, 95.0}},
    {"cudafilter2d kernel=<7>", "RGBA", PEER_FILTER, 7, {29.1, 110.5}},
    {"cudafilter2d kernel=<15>", "GRAY8", PEER_FILTER, 15, {67.0, 259.0}},
    {"cudafilter2d kernel=<15>", "RGBA", PEER_FILTER, 15, {107.5, 421.5}},
    {"cudaarith op=multiply scalar=1.5", "GRAY8", PEER_MULTIPLY, 0, {5.7, 9.7}},
    {"cudaflip video-direction=horiz", "RGBA", PEER_MIRROR, 0, {9.7, 22.7}},
    {"cudaflip video-direction=ul-lr", "GRAY8", PEER_TRANSPOSE, 0, {6.5, 18.3}},
    {"cudacvtcolor to=gray", "RGBA", PEER_GRAY, 0, {8.1, 16.2}},
    {"cudacvtcolor to=hsv", "RGB", PEER_HSV, 0, {8.7, 18.4}},
    {"cudacvtcolor to=rgba", "NV12", PEER_NV12_TO_RGBA, 0, {8.1, 17.3}},
    {"cudastats stats=mean+stddev", "GRAY8", PEER_MEAN_STDDEV, 0, {12.0, 14.0}},
    {"cudastats stats=min-max+locations", "GRAY8", PEER_MIN_MAX, 0, {12.0, 14.0}},
    {"cudastats stats=sum", "RGBA", PEER_SUM, 0, {14.0, 20.0}},
    {"cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel dy=1 ! cudathreshold threshold=40",
     "RGBA",
     PEER_EDGES,
     0,
     {13.0, 25.0}},
    {"cudalut gamma=2.2", "GRAY8", PEER_LUT},
    {"cudathreshold threshold=40", "GRAY8", PEER_THRESHOLD},
    {"cudachannels select=2,1,0,3", "RGBA", PEER_SWAP_CHANNELS},
    {"cudapair ! cudaarith op=add", "RGBA", PEER_ADD, .feed = FEED_OPERAND},
    {"cudaarith op=multiply scalar=1.5", "RGBA", PEER_MULTIPLY},
    {TO_NV12, "P010_10LE:bt2100-pq", .targets = {11.6, 25.8}},
    {TO_NV12, "P010_10LE:bt2100-hlg"},
    {TO_NV12, "RGBA"},
    {"cudalut gamma=2.2", "P010_10LE"},
    {EIGHT_STEPS, "RGBA"},
    {"cudacvtcolor to=bgra ! queue", "RGBA", .targets = {280, 1100}, .feed = FEED_HOST},
    {"cudacvtcolor to=bgra ! queue", "RGBA", .feed = FEED_PAGEABLE},
    {STOCK_CONVERSION, "RGBA", .feed = FEED_HOST},
};

#define DOWN "cudaresize width=<0.4w> height=<0.4h>"
#define UP "cudaresize width=<1.5w> height=<1.5h>"
#define ROTATION "cudawarp matrix=0.985,0.174,<-0.04w>;-0.174,0.985,<0.16h>"
#define STEEP_ROTATION "cudawarp matrix=0.707,0.707,<-0.05w>;-0.707,0.707,<0.77h>"
#define KEYSTONE "cudawarp matrix=<1w>,<0.1w>,0;0,<1.1w>,0;0.02,0.2,<1w>"
#define LENS                                                                                       \
  "cudawarp camera-matrix=<0.8w>,0,<0.5w>;0,<0.8w>,<0.5h>;0,0,1 distortion=-0.3,0.1,0.001,0.001"
#define BILATERAL "cudablur type=bilateral sigma=3 sigma-color=30"
#define CANNY "cudacanny threshold1=30 threshold2=90"
#define TENSOR                                                                                     \
  "cudatensor width=640 height=640 fit=letterbox mean=0.485,0.456,0.406 std=0.229,0.224,0.225"
#define BOXES "cudablur regions=meta"
#define OUTLINES "cudadraw caption=\"\""
#define CROP "regions=meta width=224 height=224 mean=0.485,0.456,0.406 std=0.229,0.224,0.225"
#define CROPS "cudatensor " CROP
#define MANY_CROPS "cudatensor max-batch=100 " CROP

static const Row camera_table[] = {
    {"cudablur type=median ksize=3",
     "GRAY8",
     PEER_MEDIAN,
     3,
     {7.6, 26.6},
     .other_peer = {15.2, 53.1},
     .gain = 2},
    {"cudablur type=median ksize=5", "GRAY8", PEER_MEDIAN, 5, {30.4, 117.0}, .gain = 2},
    {BILATERAL " ksize=5", "GRAY8", PEER_BILATERAL, 5, .gain = 2},
    {BILATERAL " ksize=9", "GRAY8", PEER_BILATERAL, 9, .gain = 2},
    {BILATERAL " ksize=5", "RGB", PEER_BILATERAL, 5, .gain = 2},
    {DOWN, "GRAY8", PEER_RESIZE, .gain = 2, .rows_sampled = 2},
    {DOWN, "NV12", PEER_RESIZE_YUV, .gain = 2, .rows_sampled = 2},
    {DOWN, "RGB", PEER_RESIZE, .gain = 2, .rows_sampled = 2},
    {DOWN, "RGBA", PEER_RESIZE, .gain = 2, .rows_sampled = 2},
    {DOWN " interpolation=nearest", "RGBA", PEER_RESIZE, .gain = 2, .rows_sampled = 1},
    {DOWN " interpolation=area", "RGBA", PEER_RESIZE, .gain = 2},
    {DOWN " interpolation=cubic", "RGBA", PEER_RESIZE, .gain = 2},
    {UP, "GRAY8", PEER_RESIZE, .gain = 2},
    {UP, "NV12", PEER_RESIZE_YUV, .gain = 2},
    {UP, "RGB", PEER_RESIZE, .gain = 2},
    {UP, "RGBA", PEER_RESIZE, .gain = 2},
    {UP " interpolation=nearest", "RGBA", PEER_RESIZE, .gain = 2},
    {UP " interpolation=cubic", "RGBA", PEER_RESIZE, .gain = 2},
    {ROTATION, "GRAY8", PEER_AFFINE, .gain = 2},
    {ROTATION, "NV12", PEER_AFFINE_YUV, .gain = 2},
    {ROTATION, "RGB", PEER_AFFINE, .gain = 2},
    {ROTATION, "RGBA", PEER_AFFINE, .gain = 2},
    {STEEP_ROTATION, "RGBA", PEER_AFFINE, .gain = 2},
    {KEYSTONE, "GRAY8", PEER_PERSPECTIVE, .gain = 2},
    {KEYSTONE, "RGBA", PEER_PERSPECTIVE, .gain = 2},
    {LENS, "GRAY8", PEER_UNDISTORT, .gain = 2},
    {LENS, "NV12"},
    {LENS, "RGBA", PEER_UNDISTORT, .gain = 2},
    {"cudapair ! cudawarp", "RGBA", .targets = {13, 42}, .feed = FEED_MAP},
    {"cudadeinterlace", "NV12:interleaved", .targets = {10.6, 19.6}},
    {DOWN, "NV12:interleaved", .rows_sampled = 2},
    {"cudablur ksize=5", "NV12:interleaved"},
    {"cudacvtcolor to=rgb", "rggb", PEER_DEMOSAIC, .gain = 2},
    {"cudacvtcolor to=rgb", "rggb16le", PEER_DEMOSAIC_16, .gain = 2},
    {TENSOR, "NV12", PEER_TENSOR, .gain = 3, .rows_sampled = 2},
    {"cudahistogram", "GRAY8", PEER_HISTOGRAM, .gain = 2, .waits = TRUE},
    {"cudahistogram", "RGBA", PEER_HISTOGRAM, .gain = 2, .waits = TRUE},
    {"cudahistogram packed=true", "GRAY8", PEER_HISTOGRAM, .gain = 2, .waits = TRUE},
    {"cudahistogram packed=true", "RGBA", PEER_HISTOGRAM, .gain = 2, .waits = TRUE},
    {"cudalut file=<33cube>", "NV12"},
    {"cudalut file=<33cube>", "RGBA"},
    {"cudaequalize", "GRAY8", PEER_EQUALIZE, .gain = 2},
    {CANNY, "GRAY8", PEER_CANNY, .gain = 2},
    {CANNY, "GRAY8", PEER_CANNY, .gain = 2, .feed = FEED_TILED},
    {"cudamotion method=average", "GRAY8", PEER_MOTION, .gain = 2, .waits = TRUE},
    {"cudamotion method=mog2", "GRAY8", .waits = TRUE},
    {BOXES " ksize=31", "RGBA", PEER_BOXES, 31, .gain = 2, .boxes = {0, 128}},
    {BOXES " ksize=31", "RGBA", PEER_BOXES, 31, .gain = 2, .boxes = {5, 128}},
    {BOXES " ksize=31", "RGBA", PEER_BOXES, 31, .gain = 2, .boxes = {20, 128}},
    {BOXES " ksize=31", "RGBA", PEER_BOXES, 31, .gain = 2, .boxes = {20, 256}},
    {BOXES, "NV12", .boxes = {20, 128}},
    {BOXES " type=pixelate", "NV12", .boxes = {20, 128}},
    {OUTLINES, "RGBA", .targets = {15, 30}, .boxes = {50, 128}},
    {OUTLINES, "NV12", .targets = {15, 30}, .boxes = {50, 128}},
    {"cudadraw", "RGBA", .targets = {30, 45}, .boxes = {50, 128}},
    {"cudadraw", "NV12", .boxes = {0, 128}},
    {"cudadraw", "NV12", .boxes = {5, 128}},
    {"cudadraw", "NV12", .targets = {30, 45}, .boxes = {50, 128}},
    {"cudadraw", "NV12", .boxes = {1000, 32}},
    {"cudapair ! cudablend mode=overlay", "RGBA", .feed = FEED_OPERAND},
    {CROPS, "NV12", .boxes = {0, 128}},
    {CROPS, "NV12", .boxes = {5, 128}},
    {CROPS, "NV12", .targets = {15, 15}, .boxes = {32, 128}},
    {MANY_CROPS, "NV12", .boxes = {50, 128}},
    {MANY_CROPS, "NV12", .targets = {37, 37}, .boxes = {100, 128}},
    {CROPS, "NV12", .boxes = {1000, 32}},
    {"cudablobs", "GRAY8", PEER_LABEL, .gain = 2, .waits = TRUE, .feed = FEED_BINARY},
    {"cudablobs", "GRAY8", PEER_LABEL, .gain = 2, .waits = TRUE, .feed = FEED_BINARY | FEED_TILED},
    {"cudablobs measure=true", "GRAY8", .waits = TRUE, .feed = FEED_BINARY},
    {"cudaexpr expr=(r-g)/(r+g+1) depth=f32", "NV12"},
    {"cudaexpr expr=(r-g)/(r+g+N) depth=f32", "NV12"},
    {"cudaexpr expr=k=clamp((g-max(r,b))*0.02,0,1);r;mix(g,min(g,b),k);b;(1-k)*a*p0+4", "RGBA",
     .floors = 1.2},
    {"cudapair ! cudamatch", "GRAY8", PEER_MATCH, .template_side = 32, .gain = 2, .waits = TRUE},
    {"cudapair ! cudamatch", "GRAY8", PEER_MATCH, .template_side = 128, .gain = 2, .waits = TRUE},
    {"cudapair ! cudamatch", "RGBA", .template_side = 32, .waits = TRUE},
    {"cudaflow", "NV12", .targets = {500}},
};

static gboolean add_each(GArray *rows, const Row *list, gsize length, const char *sizes,
                         GError **error) {
  for (gsize i = 0; i < length; i++)
    if (!rows_add(rows, &list[i], sizes, error))
      return FALSE;
  return TRUE;
}

gboolean rows_add_table(GArray *rows, const char *sizes, GError **error) {
  return add_each(rows, table, G_N_ELEMENTS(table), sizes, error);
}

gboolean rows_add_camera_table(GArray *rows, const char *sizes, GError **error) {
  return add_each(rows, camera_table, G_N_ELEMENTS(camera_table), sizes, error);
}
