#include "common/ops/filter/linear.h"

/* Smaller windows are as quick in floats. */
#define MIN_TAPS 20
#define MIN_WIDTH 4
/* Two signed bytes hold 127 * 256 + 127, and a carried error adds at most 1. */
#define MAX_TAP 32638
/* In steps of the output, for the worst frame that there could be. */
#define MAX_ERROR 0.25
#define MAX_SCALE 0x1p40

/* Carries the error along, so that a flat frame stays flat. Returns the sum of the errors. */
static double round_taps(double *whole, const double *taps, int count, double scale) {
  double carried = 0, error = 0;
  for (int i = 0; i < count; i++) {
    whole[i] = rint(taps[i] * scale + carried);
    carried += taps[i] * scale - whole[i];
    error += fabs(taps[i] - whole[i] / scale);
  }
  return error;
}

double gcv_window_use_fixed_point(GcvWindow *window, const GcvNode *input, GcvDepth output) {
  const int count = gcv_window_tap_count(&window->shape);
  if (input->depth != GCV_U8 || output >= GCV_S32 || count < MIN_TAPS ||
      window->shape.extent.width < MIN_WIDTH)
    return 1;
  double largest = 0, size = 0;
  for (int i = 0; i < count; i++) {
    largest = MAX(largest, fabs(window->taps[i]));
    size += fabs(window->taps[i]);
  }
  const int room = G_MAXINT32 / G_MAXUINT8 - count;
  const double limit = MIN(MIN(MAX_TAP / largest, room / size), MAX_SCALE);
  if (limit < 1)
    return 1;

  double *whole = gcv_graph_alloc(input->graph, count * sizeof *whole);
  double scale = 1, error = 0;
  while ((error = round_taps(whole, window->taps, count, scale)) > 0 && 2 * scale <= limit)
    scale *= 2;
  if (error * G_MAXUINT8 > MAX_ERROR)
    return 1;
  window->taps = whole;
  window->shape.total = GCV_TOTAL_S32;
  window->shape.tap_range = GCV_TAPS_S16;
  return 1 / scale;
}
