#include "common/cpu/stage.h"

#include "common/cpu/row-makers.h"
#include "common/rows/samples.h"
#include "common/rows/threads.h"

/* Fewer pixels than this are not worth waking a thread for, with steps alone or with more. */
#define LIGHT_SHARE (1 << 17)
#define HEAVY_SHARE (1 << 15)

typedef struct {
  GcvRowCursor *pixels;        /* if the channels fill them */
  GcvRowCursor *luma, *chroma; /* of packed 4:2:2, with U and V in the order of memory */
} Store;

typedef struct Measure Measure;
struct Measure {
  GcvRowCursor *samples, *subtracted, *where;
  /* Plain bytes are measured a bundle at a time, by the first measure that is in it. */
  GcvBundle bundle;
  Measure *first;
  int lane;
  GcvByteAccumulator bytes;
  int first_band; /* that it holds */
};

/* One thread's. */
typedef struct {
  GcvRowCursors cursors;
  Store stores[GCV_MAX_CHANNELS];
  Measure measures[GCV_MAX_CHANNELS];
  guint64 frame; /* of its latest band */
  int bottom;
} Worker;

struct GcvCpuStage {
  const GcvStage *stage;
  GcvRowContext context;
  GcvCpuRoutine *routine;
  GcvPlane planes[GCV_MAX_CHANNELS]; /* of the stores */
  int band_height, n_bands;
  /* Of each measure in each band. They add up in order, so threads change no real sum. */
  GcvAccumulator *measured;
  int n_workers;
  Worker workers[];
};

/* Has no lanes if the channels leave gaps. */
static GcvBundle bundle_of_store(const GcvStore *store) {
  const int size = gcv_depths[store->nodes[0]->depth].size;
  GcvBundle bundle = {store->places[0].step == store->n_channels * size ? store->n_channels : 0};
  for (int c = 0; c < bundle.lanes; c++)
    bundle.nodes[store->places[c].offset / size] = store->nodes[c];
  return bundle;
}

/* The pixels in which a node's bytes are at hand anyway: those stored, or those in memory. */
static GcvBundle bundle_around(const GcvCpuStage *self, const GcvNode *node) {
  const GcvStage *stage = self->stage;
  for (int s = 0; s < stage->n_stores; s++) {
    const GcvBundle bundle = bundle_of_store(&stage->stores[s]);
    if (gcv_bundle_find_lane(&bundle, node) >= 0)
      return bundle;
  }
  const GcvPlace *own = gcv_schedule_find(self->context.schedule, stage->index, node);
  if (!own)
    return gcv_bundle_of(node);
  GcvBundle bundle = {own->step};
  for (int m = 0; m < stage->n_measures; m++) {
    const GcvNode *other = stage->measures[m].samples;
    const GcvPlace *place = gcv_schedule_find(self->context.schedule, stage->index, other);
    if (place && place->slot == own->slot)
      bundle.nodes[place->offset] = other;
  }
  return gcv_bundle_find_lane(&bundle, node) >= 0 ? bundle : gcv_bundle_of(node);
}

static GcvRowCursor *cursor_of(Worker *worker, const GcvNode *node) {
  return node ? gcv_cursors_get(&worker->cursors, gcv_bundle_of(node), NULL) : NULL;
}

static void start_measure(const GcvCpuStage *self, Worker *worker, int index) {
  const GcvMeasure *wanted = &self->stage->measures[index];
  Measure *measure = &worker->measures[index];
  if (wanted->samples->depth != GCV_U8 || wanted->subtracted || wanted->where) {
    measure->samples = cursor_of(worker, wanted->samples);
    measure->subtracted = cursor_of(worker, wanted->subtracted);
    measure->where = cursor_of(worker, wanted->where);
    return;
  }
  measure->bundle = bundle_around(self, wanted->samples);
  measure->lane = gcv_bundle_find_lane(&measure->bundle, wanted->samples);
  measure->first = worker->measures;
  while (!gcv_bundle_equal(&measure->first->bundle, &measure->bundle))
    measure->first++;
  if (measure->first == measure)
    measure->samples = gcv_cursors_get(&worker->cursors, measure->bundle, NULL);
}

static void start_pairs(Worker *worker, const GcvStore *wanted, Store *store) {
  const int first = wanted->places[1].offset < wanted->places[2].offset ? 1 : 2;
  const GcvBundle chroma = {2, {wanted->nodes[first], wanted->nodes[3 - first]}};
  store->luma = cursor_of(worker, wanted->nodes[0]);
  store->chroma = gcv_cursors_get(&worker->cursors, chroma, NULL);
}

static void start_worker(GcvCpuStage *self, int thread) {
  const GcvStage *stage = self->stage;
  Worker *worker = &self->workers[thread];
  gcv_cursors_init(&worker->cursors, &self->context);
  if (self->routine)
    gcv_cpu_routine_add_thread(self->routine, thread, &worker->cursors, self->band_height);
  for (int s = 0; s < stage->n_stores; s++) {
    const GcvBundle bundle = bundle_of_store(&stage->stores[s]);
    if (bundle.lanes)
      worker->stores[s].pixels = gcv_cursors_get(&worker->cursors, bundle, NULL);
    else
      start_pairs(worker, &stage->stores[s], &worker->stores[s]);
  }
  for (int m = 0; m < stage->n_measures; m++)
    start_measure(self, worker, m);
}

/* The pixels that it reads or writes, whichever are more. */
static int area_of(const GcvStage *stage) {
  const GcvNode *input = stage->routine ? stage->routine->inputs[0] : NULL;
  return MAX(stage->width * stage->height, input ? input->width * input->height : 0);
}

static int choose_band_height(const GcvStage *stage) {
  const int height = gcv_band_height(MAX(area_of(stage) / stage->height, 1));
  /* Starting and finishing an accumulator takes as long as a few rows. */
  if (stage->n_windows == 0)
    return stage->n_measures ? 4 * height : height;
  if (!stage->routine && stage->windows[0]->window->shape.form == GCV_WINDOW_TRANSPOSE)
    return GCV_TURNED_COLUMNS;
  return GST_ROUND_UP_2(MAX(height, gcv_stage_extent(stage)->height));
}

static void free_whole(gpointer whole) {
  free(((GcvWhole *)whole)->room.data);
  g_free(whole);
}

/* Subsampled chroma may be made from every pixel of the input. */
static int count_useful_threads(const GcvSchedule *schedule, const GcvStage *stage) {
  const GcvNode *input = schedule->graph->nodes->pdata[0];
  const int area = MAX(area_of(stage), MIN(4 * area_of(stage), input->width * input->height));
  return gcv_divide_up(area, stage->n_windows ? HEAVY_SHARE : LIGHT_SHARE);
}

GcvCpuStage *gcv_cpu_stage_new(const GcvSchedule *schedule, const GcvStage *stage, int n_threads) {
  const int n_workers = MIN(n_threads, count_useful_threads(schedule, stage));
  GcvCpuStage *self = g_malloc0(sizeof *self + n_workers * sizeof(Worker));
  self->stage = stage;
  self->context =
      (GcvRowContext){schedule, stage->index, g_ptr_array_new_with_free_func(free_whole)};
  self->band_height = choose_band_height(stage);
  self->n_bands = gcv_divide_up(stage->height, self->band_height);
  self->measured = g_new(GcvAccumulator, (gsize)self->n_bands * stage->n_measures);
  if (stage->routine)
    self->routine = gcv_cpu_routine_new(stage, &self->context, n_workers);
  while (self->n_workers < n_workers)
    start_worker(self, self->n_workers++);
  if (self->context.is_out_of_memory)
    g_clear_pointer(&self, gcv_cpu_stage_free);
  return self;
}

void gcv_cpu_stage_free(GcvCpuStage *stage) {
  g_clear_pointer(&stage->routine, gcv_cpu_routine_free);
  for (int i = 0; i < stage->n_workers; i++)
    gcv_cursors_clear(&stage->workers[i].cursors);
  g_ptr_array_unref(stage->context.wholes);
  g_free(stage->measured);
  g_free(stage);
}

static void store_pairs(const GcvStore *wanted, const Store *store, guint8 *out, int y) {
  const guint8 *luma = gcv_cursor_read(store->luma, y), *chroma = gcv_cursor_read(store->chroma, y);
  const int width = wanted->nodes[0]->width, size = gcv_depths[wanted->nodes[0]->depth].size;
  if (wanted->places[0].is_v210) {
    gcv_v210_interleave(out, luma, chroma, width);
    return;
  }
  const gboolean luma_leads = wanted->places[0].offset == 0;
  const void *rows[] = {luma_leads ? luma : chroma, luma_leads ? chroma : luma};
  gcv_samples_interleave(out, rows, 2, size, width);
  /* The last pair of an odd width has a luma to spare. */
  if (width % 2)
    memcpy(out + ((gsize)2 * width + luma_leads) * size, chroma + (gsize)width * size, size);
}

static void store_row(const GcvStore *wanted, const Store *store, guint8 *out, int y) {
  if (store->pixels)
    gcv_cursor_write(store->pixels, y, out);
  else
    store_pairs(wanted, store, out, y);
}

/* Bytes add up to the same in any order, and go quicker once their extremes have settled. */
static void start_measuring(const GcvCpuStage *self, Worker *worker, int index, int top) {
  Measure *measure = &worker->measures[index];
  const int band = top / self->band_height;
  gcv_accumulator_init(&self->measured[index * self->n_bands + band]);
  if (measure->first && worker->frame == self->context.frame && worker->bottom == top)
    return;
  measure->first_band = band;
  gcv_byte_accumulator_start(&measure->bytes, self->context.schedule->accumulator_wants,
                             MAX(measure->bundle.lanes, 1), top * self->stage->width);
}

static void measure_row(const GcvCpuStage *self, Measure *measure, const GcvNode *node, int y) {
  const void *row = gcv_cursor_read(measure->samples, y);
  if (!measure->first)
    gcv_cpu_measure(&measure->bytes.accumulators[0], self->context.schedule->accumulator_wants,
                    node->depth, row, gcv_cursor_read(measure->subtracted, y),
                    gcv_cursor_read(measure->where, y), node->width, y * node->width);
  else if (measure->first == measure)
    gcv_byte_accumulator_add_row(&measure->bytes, row, node->width);
}

static void finish_measuring(const GcvCpuStage *self, Measure *measure, int index) {
  if (measure->first == measure)
    gcv_byte_accumulator_finish(&measure->bytes);
  self->measured[index * self->n_bands + measure->first_band] =
      (measure->first ? measure->first : measure)->bytes.accumulators[measure->lane];
}

/* What the stage stores unchanged, the routine writes in place. */
static void run_routine(const GcvCpuStage *self, int thread, int top, int bottom) {
  const int size = gcv_depths[self->stage->routine->depth].size;
  GcvPlane destinations[GCV_MAX_CHANNELS] = {0};
  for (int s = 0; s < self->stage->n_stores; s++) {
    const GcvPlane *plane = &self->planes[s];
    const int output = gcv_cursor_routine_plane(self->workers[thread].stores[s].pixels);
    if (output >= 0 && (GPOINTER_TO_SIZE(plane->data) | plane->pitch) % size == 0)
      destinations[output] = (GcvPlane){gcv_plane_row(plane, top), plane->pitch, plane->row_bytes};
  }
  gcv_cpu_routine_make_band(self->routine, thread, top, bottom, destinations);
}

static void run_band(gpointer data, int thread, int top, int bottom) {
  GcvCpuStage *self = data;
  const GcvStage *stage = self->stage;
  Worker *worker = &self->workers[thread];
  gcv_cursors_bind(&worker->cursors);
  if (self->routine)
    run_routine(self, thread, top, bottom);
  for (int m = 0; m < stage->n_measures; m++)
    start_measuring(self, worker, m, top);
  for (int y = top; y < bottom; y++) {
    for (int s = 0; s < stage->n_stores; s++)
      store_row(&stage->stores[s], &worker->stores[s], gcv_plane_row(&self->planes[s], y), y);
    for (int m = 0; m < stage->n_measures; m++)
      measure_row(self, &worker->measures[m], stage->measures[m].samples, y);
  }
  for (int m = 0; m < stage->n_measures; m++)
    finish_measuring(self, &worker->measures[m], m);
  worker->frame = self->context.frame;
  worker->bottom = bottom;
}

static void gather_band(gpointer data, int thread, int top, int bottom) {
  GcvCpuStage *self = data;
  GcvRowCursors *cursors = &self->workers[thread].cursors;
  gcv_cursors_bind(cursors);
  for (int y = top; y < bottom; y++) {
    for (guint i = 0; i < self->context.wholes->len; i++) {
      const GcvWhole *whole = self->context.wholes->pdata[i];
      if (whole->plane.data == whole->room.data)
        gcv_cursor_write(cursors->of_wholes->pdata[i], y, gcv_plane_row(&whole->room, y));
    }
  }
}

/* Those of a stage are all of one size. */
static void gather_wholes(GcvCpuStage *self) {
  GcvRowCursors *cursors = &self->workers[0].cursors;
  const GcvWhole *missing = NULL;
  gcv_cursors_bind(cursors);
  for (guint i = 0; i < self->context.wholes->len; i++) {
    GcvWhole *whole = self->context.wholes->pdata[i];
    whole->plane = gcv_cursor_plane(cursors->of_wholes->pdata[i]);
    if (!whole->may_stay || !whole->plane.data) {
      whole->plane = whole->room;
      missing = whole;
    }
  }
  if (missing)
    gcv_share_bands(self->n_workers, missing->height, gcv_band_height(missing->room.row_bytes),
                    gather_band, self);
}

void gcv_cpu_stage_run(GcvCpuStage *self, const GcvBinding *binding, GcvAccumulator *accumulators) {
  const GcvStage *stage = self->stage;
  self->context.binding = binding;
  self->context.frame++;
  for (int s = 0; s < stage->n_stores; s++)
    self->planes[s] =
        gcv_schedule_bind(self->context.schedule, binding, stage->stores[s].places[0].slot);
  gather_wholes(self);
  if (self->routine)
    gcv_cpu_routine_start_frame(self->routine);
  if (stage->n_stores || stage->n_measures ||
      (self->routine && stage->routine->kind->cpu_rows.make))
    gcv_share_bands(self->n_workers, stage->height, self->band_height, run_band, self);

  for (int m = 0; m < stage->n_measures; m++)
    for (int band = 0; band < self->n_bands; band++)
      gcv_accumulator_merge(&accumulators[stage->measures[m].channel],
                            &self->measured[m * self->n_bands + band],
                            gcv_depth_is_real(stage->measures[m].samples->depth));
}
