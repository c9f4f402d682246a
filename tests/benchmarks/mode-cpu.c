/* The CPU back end on one core, beside OpenCV on one thread. */
#include <math.h>

#include "feeder.h"
#include "modes.h"
#include "opencv-peer.h"

#define MAX_WINDOW 7

static gboolean measure_row(Row row, const Options *options) {
  g_autofree char *description = row_describe(&row);
  row.feed |= FEED_HOST;
  g_autoptr(Feeder) feeder = feeder_new(&row, NULL);
  const Work work = feeder_work(feeder);
  /* One frame goes in again and again, as it does for OpenCV. */
  feeder_fill(feeder, row.feed & FEED_OPERAND ? 4 : 1);
  const double ours = stopwatch_measure(&work, options->effort);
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
  g_print("The CPU back end and OpenCV %s, each on one thread. Microseconds a frame.\n",
          opencv_version());
  g_print("  ours OpenCV  ratio " ROW_HEADING "\n");
  gboolean ok = TRUE;
  for (guint i = 0; i < options->rows->len; i++) {
    const Row *row = &g_array_index(options->rows, Row, i);
    /* Rows that ask for system memory are there to time the bus. */
    if (row->window <= MAX_WINDOW && !row_is_on_host(row))
      ok &= measure_row(*row, options);
  }
  return ok;
}
