/* Each row's time a frame, beside NPP's and the card's floor. */
#include <math.h>

#include "floor.h"
#include "gpu.h"
#include "modes.h"
#include "npp-peer.h"
#include "picture.h"

typedef struct {
  int failures, targets, missed_targets;
  int windows;
  double log_gain_sum, log_lead_sum; /* of window filters, over NPP and the fastest peer */
} Totals;

static void push_one_frame(gpointer row, gpointer unused) {
  g_autoptr(Feeder) feeder = feeder_new(row, &gpu.device);
  feeder_push(feeder);
  feeder_finish(feeder);
}

void compile_kernels(const Options *options) {
  if (options->jobs <= 0)
    return;
  GThreadPool *threads = g_thread_pool_new(push_one_frame, NULL, options->jobs, FALSE, NULL);
  for (guint i = 0; i < options->rows->len; i++)
    g_thread_pool_push(threads, &g_array_index(options->rows, Row, i), NULL);
  g_thread_pool_free(threads, FALSE, TRUE);
}

static void print_heading(const Options *options) {
  g_autofree char *npp = npp_version();
  const Work launches = floor_empty_launches();
  const double launch = stopwatch_measure(&launches, options->effort);
  g_print(
      "%s, NPP %s, on %s. Microseconds a frame. Fixed targets are for an H200; ! marks a miss.\n",
      gpu.name, npp, picture_name() ? picture_name() : "random pixels");
  g_print("An empty launch takes %.1f, and %.1f of host time.\n", launch,
          stopwatch_measure_host(&launches));
  g_print("  ours    NPP  floor target    host /floor   gain " ROW_HEADING " # NPP's fastest\n");
}

static double measure_floor(const Row *row, const Feeder *feeder, Effort effort) {
  const gsize in = feeder_bytes_in(feeder), out = feeder_bytes_out(feeder);
  if (row_is_on_host(row))
    return floor_of_bus(in, out, effort);
  const int rows = row->view.height;
  const int rows_read = row->rows_sampled ? row->rows_sampled * row_output(row).height : rows;
  return floor_of_copy(in * MIN(rows_read, rows) / rows + out, row->waits, effort);
}

static void measure_row(const Row *row, const Options *options, Totals *totals) {
  g_autofree char *description = row_describe(row);
  g_autoptr(Feeder) feeder = feeder_new(row, &gpu.device);
  const Work work = feeder_work(feeder);
  feeder_make_rings(feeder, gpu.ring_size);
  const double ours = stopwatch_measure(&work, options->effort);
  const double host = stopwatch_measure_host(&work);
  const char *way = NULL;
  const double npp = options->skip_peer ? NAN : npp_measure(row, options->effort, &way);
  if (feeder_error(feeder)) {
    g_print("FAILED %s (NPP %.1f %s): %s\n", description, npp, way ? way : "",
            feeder_error(feeder));
    totals->failures++;
    return;
  }

  const double least = measure_floor(row, feeder, options->effort);
  const double target = row_target(row, npp, least);
  print_number(ours, 1);
  print_number(npp, 1);
  print_number(least, 1);
  print_number(target, 1);
  g_print("%c", ours > target ? '!' : ' ');
  print_number(host, 1);
  print_number(ours / least, 2);
  print_number(npp / ours, 2);
  g_print("%.130s%s%s\n", description, way ? " # " : "", way ? way : "");

  totals->targets += !isnan(target);
  totals->missed_targets += ours > target;
  if (row->window && row->gain == 0 && !isnan(npp)) {
    totals->windows++;
    totals->log_gain_sum += log(npp / ours);
    totals->log_lead_sum += log(fmin(npp, row_recorded(row, row->other_peer)) / ours);
  }
}

gboolean measure_table(const Options *options) {
  const double start = stopwatch_now();
  compile_kernels(options);
  const double compiled = stopwatch_now();

  print_heading(options);
  Totals totals = {0};
  for (guint i = 0; i < options->rows->len; i++) {
    measure_row(&g_array_index(options->rows, Row, i), options, &totals);
    g_autoptr(GError) error = NULL;
    if (!gpu.device.finish(&error)) {
      g_print("A kernel has faulted, which ends the run: %s.%s\n", error->message,
              i == 0 && options->jobs > 0 ? " --jobs=0 shows whose it is." : "");
      return FALSE;
    }
  }
  if (totals.windows)
    g_print("Geometric mean of NPP/ours over %d window rows: %.2f, and against the fastest peer of "
            "each row %.2f\n",
            totals.windows, exp(totals.log_gain_sum / totals.windows),
            exp(totals.log_lead_sum / totals.windows));
  g_print("%d of %d targets met, %d rows failed. Compiling took %.1f s and measuring %.1f s.\n",
          totals.targets - totals.missed_targets, totals.targets, totals.failures,
          (compiled - start) / G_USEC_PER_SEC, (stopwatch_now() - compiled) / G_USEC_PER_SEC);
  return totals.failures == 0;
}
