/* What a frame costs the streaming thread. A shared host's speed drifts by more than these
 * differences, so all rows are timed in turns. */
#include <math.h>

#include "feeder.h"
#include "floor.h"
#include "gpu.h"
#include "modes.h"

#define TURNS 21
#define FRAMES_A_TURN 256
#define STEP "cudaarith op=not"
#define AND_STEP " ! " STEP

static const Row table[] = {
    {STEP, "RGBA"},
    {STEP, "RGBA", .feed = FEED_KEPT},
    {STEP, "RGBA", .feed = FEED_STOCK},
    {STEP, "RGBA", .feed = FEED_STOCK | FEED_KEPT},
    {STEP, "RGBA", .feed = FEED_STREAMLESS},
    {STEP, "RGBA", .feed = FEED_STREAMLESS | FEED_KEPT},
    {STEP AND_STEP AND_STEP AND_STEP AND_STEP AND_STEP AND_STEP AND_STEP, "RGBA"},
    {"cudablur", "GRAY8"},
    {"cudaresize width=<0.4w> height=<0.4h>", "RGB"},
    {"cudastats stats=mean+stddev", "GRAY8"},
    {"cudastats stats=mean+stddev wait=false", "GRAY8"},
    {"cudahistogram packed=true", "GRAY8"},
    {"cudahistogram packed=true wait=false", "GRAY8"},
};

gboolean rows_add_host_table(GArray *rows, const char *sizes, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(table); i++)
    if (!rows_add(rows, &table[i], sizes, error))
      return FALSE;
  return TRUE;
}

typedef struct {
  Feeder *feeder; /* NULL for the bare launch */
  Work work;
  double times[TURNS];
} Entrant;

gboolean measure_host(const Options *options) {
  compile_kernels(options);
  const Row *rows = (const Row *)options->rows->data;
  const guint n_rows = options->rows->len;
  g_autofree Entrant *entrants = g_new0(Entrant, n_rows + 1);
  for (guint i = 0; i < n_rows; i++) {
    entrants[i].feeder = feeder_new(&rows[i], &gpu.device);
    entrants[i].work = feeder_work(entrants[i].feeder);
    feeder_make_rings(entrants[i].feeder, 0);
  }
  entrants[n_rows].work = floor_empty_launches();
  for (int turn = 0; turn < TURNS; turn++)
    for (guint i = 0; i <= n_rows; i++)
      entrants[i].times[turn] = stopwatch_run(&entrants[i].work, FRAMES_A_TURN);

  const double launch = stopwatch_median(entrants[n_rows].times, TURNS);
  g_print("%s. Microseconds a frame, with the source's pool and the sink. A bare launch takes "
          "%.2f.\n  ours   more " ROW_HEADING "\n",
          gpu.name, launch);
  gboolean ok = TRUE;
  for (guint i = 0; i < n_rows; i++) {
    g_autofree char *description = row_describe(&rows[i]);
    const char *error = feeder_error(entrants[i].feeder);
    const double time = stopwatch_median(entrants[i].times, TURNS);
    if (error)
      g_print("FAILED %s: %s\n", description, error);
    else
      g_print("%6.2f %6.2f %.130s\n", time, time - launch, description);
    ok &= !error;
    feeder_free(entrants[i].feeder);
  }
  return ok;
}
