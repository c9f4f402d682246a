#include "window.h"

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
