#include "common/cpu/stage.h"

#include "common/cpu/cursor.h"
#include "common/rows/samples.h"

typedef struct {
  GcvRowCursor *pixels;                     /* if the channels fill them */
  GcvRowCursor *channels[GCV_MAX_CHANNELS]; /* otherwise */
} Store;

typedef struct Measure Measure;
struct Measure {
  GcvRowCursor *samples, *subtracted, *where;
  /* Plain bytes are measured a bundle at a time, by the first measure that is in it. */
  GcvBundle bundle;
  Measure *first;
  int lane;
  GcvByteAccumulator bytes;
};

struct GcvCpuStage {
  const GcvStage *stage;
  GcvRowCursors cursors;
  GcvCpuRoutine *routine;
  Store stores[GCV_MAX_CHANNELS];
  Measure measures[GCV_MAX_CHANNELS];
};

/* Has no lanes if the channels leave gaps. */
static GcvBundle bundle_of_store(const GcvStore *store) {
  const int size = gcv_depths[store->nodes[0]->depth].size;
  GcvBundle bundle = {store->places[0].step == store->n_channels * size ? store->n_channels : 0};
  for (int c = 0; c < bundle.lanes; c++)
    bundle.nodes[store->places[c].offset / size] = store->nodes[c];
  return bundle;
}

static int find_lane(const GcvBundle *bundle, const GcvNode *node) {
  int lane = bundle->lanes - 1;
  while (lane >= 0 && bundle->nodes[lane] != node)
    lane--;
  return lane;
}

/* The pixels in which a node's bytes are at hand anyway: those stored, or those in memory. */
static GcvBundle bundle_around(const GcvCpuStage *self, const GcvNode *node) {
  const GcvStage *stage = self->stage;
  for (int s = 0; s < stage->n_stores; s++) {
    const GcvBundle bundle = bundle_of_store(&stage->stores[s]);
    if (find_lane(&bundle, node) >= 0)
      return bundle;
  }
  const GcvPlace *own = gcv_schedule_find(self->cursors.schedule, stage->index, node);
  if (!own)
    return gcv_bundle_of(node);
  GcvBundle bundle = {own->step};
  for (int m = 0; m < stage->n_measures; m++) {
    const GcvNode *other = stage->measures[m].samples;
    const GcvPlace *place = gcv_schedule_find(self->cursors.schedule, stage->index, other);
    if (place && place->slot == own->slot)
      bundle.nodes[place->offset] = other;
  }
  return find_lane(&bundle, node) >= 0 ? bundle : gcv_bundle_of(node);
}

static GcvRowCursor *cursor_of(GcvCpuStage *self, const GcvNode *node) {
  return node ? gcv_cursors_get(&self->cursors, gcv_bundle_of(node)) : NULL;
}

static void start_measure(GcvCpuStage *self, const GcvMeasure *wanted, Measure *measure) {
  if (wanted->samples->depth != GCV_U8 || wanted->subtracted || wanted->where) {
    measure->samples = cursor_of(self, wanted->samples);
    measure->subtracted = cursor_of(self, wanted->subtracted);
    measure->where = cursor_of(self, wanted->where);
    return;
  }
  measure->bundle = bundle_around(self, wanted->samples);
  measure->lane = find_lane(&measure->bundle, wanted->samples);
  measure->first = self->measures;
  while (!gcv_bundle_equal(&measure->first->bundle, &measure->bundle))
    measure->first++;
  if (measure->first == measure)
    measure->samples = gcv_cursors_get(&self->cursors, measure->bundle);
}

GcvCpuStage *gcv_cpu_stage_new(const GcvSchedule *schedule, const GcvStage *stage) {
  GcvCpuStage *self = g_new0(GcvCpuStage, 1);
  self->stage = stage;
  gcv_cursors_init(&self->cursors, schedule, stage->index);
  if (stage->routine)
    self->routine = gcv_cpu_routine_new(stage, &self->cursors);
  for (int s = 0; s < stage->n_stores; s++) {
    const GcvBundle bundle = bundle_of_store(&stage->stores[s]);
    if (bundle.lanes)
      self->stores[s].pixels = gcv_cursors_get(&self->cursors, bundle);
    for (int c = 0; !bundle.lanes && c < stage->stores[s].n_channels; c++)
      self->stores[s].channels[c] = cursor_of(self, stage->stores[s].nodes[c]);
  }
  for (int m = 0; m < stage->n_measures; m++)
    start_measure(self, &stage->measures[m], &self->measures[m]);
  if (self->cursors.is_out_of_memory)
    g_clear_pointer(&self, gcv_cpu_stage_free);
  return self;
}

void gcv_cpu_stage_free(GcvCpuStage *stage) {
  g_clear_pointer(&stage->routine, gcv_cpu_routine_free);
  gcv_cursors_clear(&stage->cursors);
  g_free(stage);
}

static void store_row(const GcvStore *wanted, const Store *store, guint8 *out, int y) {
  if (wanted->places[0].is_v210) {
    const void *rows[3];
    for (int c = 0; c < 3; c++)
      rows[c] = gcv_cursor_read(store->channels[c], y);
    gcv_v210_interleave(out, rows, wanted->nodes[0]->width);
    return;
  }
  if (store->pixels)
    gcv_cursor_write(store->pixels, y, out);
  for (int c = 0; !store->pixels && c < wanted->n_channels; c++)
    gcv_samples_scatter(out + wanted->places[c].offset, gcv_cursor_read(store->channels[c], y),
                        gcv_depths[wanted->nodes[c]->depth].size, wanted->places[c].step,
                        wanted->nodes[c]->width);
}

static void measure_row(const GcvMeasure *wanted, Measure *measure, int wants,
                        GcvAccumulator *accumulators, int y) {
  const GcvNode *node = wanted->samples;
  const void *row = gcv_cursor_read(measure->samples, y);
  if (!measure->first) {
    gcv_cpu_measure(&accumulators[wanted->channel], wants, node->depth, row,
                    gcv_cursor_read(measure->subtracted, y), gcv_cursor_read(measure->where, y),
                    node->width, y * node->width);
    return;
  }
  if (measure->first == measure) {
    if (y == 0)
      gcv_byte_accumulator_start(&measure->bytes, wants, measure->bundle.lanes);
    gcv_byte_accumulator_add_row(&measure->bytes, row, node->width);
  }
  if (y == node->height - 1)
    accumulators[wanted->channel] =
        *gcv_byte_accumulator_of_lane(&measure->first->bytes, measure->lane);
}

void gcv_cpu_stage_run(GcvCpuStage *self, const GcvBinding *binding, GcvAccumulator *accumulators) {
  const GcvStage *stage = self->stage;
  const GcvSchedule *schedule = self->cursors.schedule;
  GcvPlane planes[GCV_MAX_CHANNELS] = {0};
  for (int s = 0; s < stage->n_stores; s++)
    planes[s] = gcv_schedule_bind(schedule, binding, stage->stores[s].places[0].slot);
  gcv_cursors_bind(&self->cursors, binding);
  if (self->routine)
    gcv_cpu_routine_run(self->routine, binding);

  for (int y = 0; y < stage->height; y++) {
    for (int s = 0; s < stage->n_stores; s++)
      store_row(&stage->stores[s], &self->stores[s], gcv_plane_row(&planes[s], y), y);
    for (int m = 0; m < stage->n_measures; m++)
      measure_row(&stage->measures[m], &self->measures[m], schedule->accumulator_wants,
                  accumulators, y);
  }
}
