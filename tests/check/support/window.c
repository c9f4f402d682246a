#include "window.h"

#include <math.h>

#include "opencv-filter.h"
#include "operation.h"

const Point *const anchors[N_ANCHORS] = {NULL, &(Point){0, 0}, &(Point){2, 2}};

const char *window_size_settings(const Window *window) {
  if (window->width == window->height)
    return test_format("ksize=%d", window->width);
  return test_format("ksize=%d ksize-y=%d", window->width, window->height);
}

const char *window_edge_settings(const Window *window, int n_channels) {
  static const char *const borders[N_BORDERS] = {"reflect-101", "replicate", "reflect", "constant"};
  const char *text = test_format("border=%s", borders[window->border]);
  if (window->anchor)
    text = test_format("%s anchor-x=%d anchor-y=%d", text, window->anchor->x, window->anchor->y);
  if (window->border_values)
    text = test_format("%s border-value=%s", text, list_text(window->border_values, n_channels));
  return text;
}

static int halved(int size) {
  return size % 2 ? (size / 2) | 1 : size / 2;
}

Window window_of_channel(Window window, const Frame *frame, int channel) {
  if (frame_x_shift(frame, channel))
    window.width = halved(window.width);
  if (frame_y_shift(frame, channel))
    window.height = halved(window.height);
  if (window.border_values)
    window.border_values += channel;
  return window;
}

Mat *morphology_of_channel(const Frame *frame, int channel, const Window *window, const char *op,
                           const Mat *kernel, int iterations) {
  if (!frame_is_yuv(frame) || channel == 0)
    return opencv_morphology(frame->channels[channel], window, op, kernel, iterations);
  /* Whole colours are filtered as single numbers. */
  Mat *chroma = mat_copy(frame->channels[channel]), *colors = mat_convert(chroma, F64);
  for (int i = 0; i < chroma->width * chroma->height; i++) {
    const int x = i % chroma->width << frame_x_shift(frame, 1),
              y = i / chroma->width << frame_y_shift(frame, 1);
    mat_set(colors, i,
            ldexp(mat_get(frame->channels[0], y * frame->width + x), 32) +
                ldexp(mat_get(frame->channels[1], i), 16) + mat_get(frame->channels[2], i));
  }
  colors = opencv_morphology(colors, window, op, kernel, iterations);
  for (gsize i = 0; i < mat_length(chroma); i++)
    mat_set(chroma, i, (guint16)((guint64)mat_get(colors, i) >> (channel == 1 ? 16 : 0)));
  return chroma;
}
