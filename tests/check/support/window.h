/* The neighbourhood of a filter, as properties and as OpenCV's arguments. */
#pragma once

#include "frame.h"

G_BEGIN_DECLS

typedef enum { REFLECT_101, REPLICATE, REFLECT, CONSTANT, N_BORDERS } Border;

typedef struct {
  int x, y;
} Point;

typedef struct {
  int width, height;
  const Point *anchor; /* NULL for the centre */
  Border border;
  const double *border_values; /* one a channel; NULL leaves the property unset */
} Window;

#define N_ANCHORS 3
/* The centre, and the two corners of a 3x3 window. */
extern const Point *const anchors[N_ANCHORS];

const char *window_size_settings(const Window *window);
/* The anchor and the border. */
const char *window_edge_settings(const Window *window, int n_channels);
/* Shrunk for subsampled chroma, with that channel's border value first. */
Window window_of_channel(Window window, const Frame *frame, int channel);

G_END_DECLS
/* OpenCV's, but chroma is that of the darkest or brightest pixel. The window is the channel's. */
Mat *morphology_of_channel(const Frame *frame, int channel, const Window *window, const char *op,
                           const Mat *kernel, int iterations);
