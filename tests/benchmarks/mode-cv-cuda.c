/* One pipeline beside CV-CUDA's single call, and 16 in one process beside its batch of 16. */
#include <math.h>

#include "floor.h"
#include "gpu.h"
#include "modes.h"

#define PIPELINES 16
/* Of each pipeline, so that starting and ending a run does not show. */
#define MIN_FRAMES 64

#define DOWN "cudaresize width=<0.4w> height=<0.4h>"
#define AREA DOWN " interpolation=area"
#define AFFINE "cudawarp matrix=.985,.174,-18.4,-.174,.985,29.6"
#define PERSPECTIVE "cudawarp matrix=1,.05,10,.02,1,5,0.00002,0.00001,1"
#define TENSOR                                                                                     \
  "cudatensor width=640 height=640 fit=letterbox mean=0.485,0.456,0.406 std=0.229,0.224,0.225"

typedef struct {
  double cv_cuda[2], targets[2]; /* us a frame on an H200, at 1080p and 4K */
} Recorded;

/* CV-CUDA 0.19's times leave out Python, and a result's trip to the host. */
static const struct {
  const char *pipeline, *format;
  Recorded single, batch;
  gboolean has_result;
} table[] = {
    {DOWN, "RGB", {{5.2, 10.7}, {6.0, 10.2}}, {{1.9, 6.8}, {2.2, 6.5}}},
    {DOWN, "RGBA", {{5.7, 13.3}, {6.1, 12.3}}, {{2.6, 9.1}, {2.2, 8.7}}},
    {AREA, "RGB", {{7.2, 18.6}, {6.0, 11.5}}, {{3.8, 14.3}, {2.2, 7.9}}},
    {AREA, "RGBA", {{8.1, 20.6}, {6.5, 14.0}}, {{4.2, 15.9}, {2.6, 10.5}}},
    {AFFINE, "GRAY8", {{10.8, 27.2}, {6.0, 13.6}}, {{6.2, 23.4}, {3.1, 11.7}}},
    {AFFINE, "RGBA", {{16.2, 46.1}, {8.3, 23.1}}, {{10.9, 41.3}, {5.5, 20.6}}},
    {PERSPECTIVE, "GRAY8", {{18.3, 59.2}, {9.2, 29.6}}, {{14.4, 55.7}, {7.2, 27.9}}},
    {PERSPECTIVE, "RGBA", {{24.9, 81.0}, {12.4, 40.5}}, {{19.7, 76.1}, {9.8, 38.0}}},
    {"cudacvtcolor to=rgb", "NV12", {{7.8, 22.1}, {6.4, 13.7}}, {{4.7, 18.1}, {2.5, 10.2}}},
    {TENSOR, "NV12", {{15.1, 29.9}, {7.5, 14.9}}, {{8.6, 22.6}, {4.3, 11.3}}},
    {"cudahistogram packed=true",
     "GRAY8",
     {{6.4, 11.0}, {6.0, 6.2}},
     {{2.0, 6.4}, {2.2, 3.2}},
     .has_result = TRUE},
    {"cudastats stats=min-max+locations",
     "GRAY8",
     {{14.5, 19.7}, {7.2, 9.8}},
     {{3.0, 9.9}, {2.2, 5.0}},
     .has_result = TRUE},
    {"cudaequalize", "GRAY8", {{13.9, 21.9}, {7.0, 10.9}}, {{2.4, 7.2}, {2.2, 4.5}}},
    {"cudaequalize method=clahe",
     "GRAY8",
     {{29.4, 94.1}, {14.7, 47.0}},
     {{9.6, 36.0}, {4.8, 18.0}}},
};

gboolean rows_add_cv_cuda_table(GArray *rows, const char *sizes, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(table); i++)
    if (!rows_add(rows, &(Row){table[i].pipeline, table[i].format}, sizes, error))
      return FALSE;
  return TRUE;
}

/* Pipelines side by side, each with a thread. As work, a frame is one of each. */

typedef struct Crowd Crowd;

typedef struct {
  Crowd *crowd;
  Work work;
  GThread *thread; /* NULL for the first, which the caller's thread runs */
} Member;

struct Crowd {
  Member members[PIPELINES];
  int frames;        /* in the next run; -1 ends the threads */
  int runs, n_ended; /* atomic, and polled: waking a thread takes as long as many frames */
};

static void push_frames(const Member *member) {
  for (int i = 0; i < member->crowd->frames; i++)
    member->work.start_frame(member->work.data);
  g_atomic_int_inc(&member->crowd->n_ended);
}

static gpointer run_member(gpointer data) {
  const Member *member = data;
  gpu.cuCtxSetCurrent(gpu.context);
  for (int run = 0;; run++) {
    while (g_atomic_int_get(&member->crowd->runs) == run)
      g_thread_yield();
    if (member->crowd->frames < 0)
      return NULL;
    push_frames(member);
  }
}

static void count_frame(gpointer crowd) {
  ((Crowd *)crowd)->frames++;
}

static gboolean run_crowd(gpointer data) {
  Crowd *crowd = data;
  g_atomic_int_set(&crowd->n_ended, 0);
  g_atomic_int_inc(&crowd->runs);
  push_frames(&crowd->members[0]);
  while (g_atomic_int_get(&crowd->n_ended) < PIPELINES)
    g_thread_yield();
  crowd->frames = 0;
  return gpu.device.finish(NULL);
}

static double measure_side_by_side(const Work *works, Effort effort) {
  Crowd crowd = {0};
  for (int i = 0; i < PIPELINES; i++)
    crowd.members[i] = (Member){&crowd, works[i]};
  for (int i = 1; i < PIPELINES; i++)
    crowd.members[i].thread = g_thread_new("pipeline", run_member, &crowd.members[i]);
  const double time =
      stopwatch_measure(&(Work){count_frame, run_crowd, &crowd, MIN_FRAMES}, effort) / PIPELINES;
  crowd.frames = -1;
  g_atomic_int_inc(&crowd.runs);
  for (int i = 1; i < PIPELINES; i++)
    g_thread_join(crowd.members[i].thread);
  return time;
}

static double measure_crowd(const Row *row, Effort effort) {
  Feeder *feeders[PIPELINES];
  Work works[PIPELINES];
  for (int i = 0; i < PIPELINES; i++) {
    feeders[i] = feeder_new(row, &gpu.device);
    works[i] = feeder_work(feeders[i]);
    feeder_make_rings(feeders[i], gpu.ring_size / PIPELINES);
  }
  double time = measure_side_by_side(works, effort);
  for (int i = 0; i < PIPELINES; i++) {
    time = feeder_finish(feeders[i]) ? time : NAN;
    feeder_free(feeders[i]);
  }
  return time;
}

static void print_launches(Effort effort) {
  Work works[PIPELINES];
  for (int i = 0; i < PIPELINES; i++)
    works[i] = floor_empty_launches();
  g_print("An empty launch takes %.1f, and %.1f from %d threads at once.\n",
          stopwatch_measure(works, effort), measure_side_by_side(works, effort), PIPELINES);
}

typedef struct {
  int rows, lost, missed;
  double log_gain_sum;
} Totals;

static void print_times(const Row *row, double ours, const Recorded *recorded, Totals *totals) {
  const double theirs = recorded ? row_recorded(row, recorded->cv_cuda) : NAN;
  const double target = recorded ? row_recorded(row, recorded->targets) : NAN;
  print_number(ours, 1);
  print_number(theirs, 1);
  print_number(target, 1);
  g_print("%c", ours > target ? '!' : ' ');
  print_number(theirs / ours, 2);
  if (isnan(theirs / ours))
    return;
  totals->rows++;
  totals->lost += ours > theirs;
  totals->missed += ours > target;
  totals->log_gain_sum += log(theirs / ours);
}

static gboolean measure_row(const Row *row, Effort effort, Totals totals[2]) {
  const __typeof__(*table) *entry = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(table); i++)
    if (g_str_equal(row->pipeline, table[i].pipeline) && g_str_equal(row->format, table[i].format))
      entry = &table[i];
  g_autofree char *description = row_describe(row);
  g_autofree char *pipeline =
      g_strconcat(row->pipeline, entry && entry->has_result ? " wait=false" : NULL, NULL);
  Row single = *row;
  single.pipeline = pipeline;
  g_autoptr(Feeder) feeder = feeder_new(&single, &gpu.device);
  const Work work = feeder_work(feeder);
  feeder_make_rings(feeder, gpu.ring_size);
  const double one = stopwatch_measure(&work, effort), host = stopwatch_measure_host(&work);
  const double many = feeder_error(feeder) ? NAN : measure_crowd(row, effort);
  if (isnan(many)) {
    g_print("FAILED %s: %s\n", description,
            feeder_error(feeder) ? feeder_error(feeder) : "only beside other pipelines");
    return FALSE;
  }
  print_times(row, one, entry ? &entry->single : NULL, &totals[0]);
  print_times(row, many, entry ? &entry->batch : NULL, &totals[1]);
  print_number(host, 1);
  g_print("%.130s\n", description);
  return TRUE;
}

gboolean measure_cv_cuda(const Options *options) {
  compile_kernels(options);
  const double start = stopwatch_now();
  g_print("%s, beside CV-CUDA 0.19's times on an H200. Microseconds a frame. ! marks a miss.\n",
          gpu.name);
  print_launches(options->effort);
  g_print("   one theirs target    gain     %d  batch target    gain   host " ROW_HEADING "\n",
          PIPELINES);
  Totals totals[2] = {0};
  gboolean ok = TRUE;
  for (guint i = 0; i < options->rows->len; i++)
    ok &= measure_row(&g_array_index(options->rows, Row, i), options->effort, totals);
  for (int i = 0; i < 2 && totals[i].rows; i++)
    g_print("Geometric mean of CV-CUDA/ours %s: %.2f, and %d of %d rows are slower\n",
            i ? "with 16 pipelines" : "with one pipeline",
            exp(totals[i].log_gain_sum / totals[i].rows), totals[i].lost, totals[i].rows);
  g_print("%d targets missed. Measuring took %.1f s.\n", totals[0].missed + totals[1].missed,
          (stopwatch_now() - start) / G_USEC_PER_SEC);
  return ok;
}
