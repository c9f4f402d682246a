#include "common/cpu/stage.h"

#include <string.h>

#include "common/cpu/measure.h"
#include "common/cpu/samples.h"
#include "common/cpu/step.h"
#include "common/cpu/window.h"

/* The latest row of a node. A node has one cursor for each pace at which it is read: that of the
 * stage itself, of its windows, and of each remap. */
typedef struct Cursor Cursor;
struct Cursor {
  GcvCpuStage *stage;
  const GcvNode *node;
  gconstpointer pace;
  Cursor *inputs[GCV_MAX_NODE_INPUTS];
  const GcvPlace *place;
  GcvPlane plane;
  GcvCpuWindow *window;
  int y;
  const void *row;
  guint8 *buffer;
};

struct GcvCpuStage {
  const GcvSchedule *schedule;
  const GcvStage *stage;
  GPtrArray *cursors;
  guint8 *spare;
  gboolean is_out_of_memory;
  Cursor *stored[GCV_MAX_CHANNELS][GCV_MAX_CHANNELS];
  struct {
    Cursor *samples, *subtracted, *where;
  } measured[GCV_MAX_CHANNELS];
};

static const void *read_row(gpointer cursor, int y);

static const void *load_row(const Cursor *cursor, int y) {
  const int size = gcv_depths[cursor->node->depth].size;
  const guint8 *row = cursor->plane.data + (gsize)y * cursor->plane.pitch + cursor->place->offset;
  if (cursor->place->step == size && GPOINTER_TO_SIZE(row) % size == 0)
    return row;
  gcv_samples_gather(cursor->buffer, row, size, cursor->place->step, cursor->node->width);
  return cursor->buffer;
}

static int map_row(GcvAxisMap map, int y, int height) {
  if (map == GCV_AXIS_MIRROR)
    return height - 1 - y;
  return map == GCV_AXIS_DOUBLE ? y / 2 : map == GCV_AXIS_HALVE ? y * 2 : y;
}

static const void *remap_row(const Cursor *cursor, int y) {
  const GcvNode *node = cursor->node;
  const int size = gcv_depths[node->depth].size;
  const guint8 *row = read_row(cursor->inputs[0], map_row(node->remap.y, y, node->height));
  switch (node->remap.x) {
  case GCV_AXIS_SAME:
    return row;
  case GCV_AXIS_DOUBLE:
    gcv_samples_double(cursor->buffer, row, size, node->width);
    break;
  case GCV_AXIS_HALVE:
    gcv_samples_gather(cursor->buffer, row, size, 2 * (gssize)size, node->width);
    break;
  case GCV_AXIS_MIRROR:
    gcv_samples_gather(cursor->buffer, row + (gsize)(node->width - 1) * size, size, -size,
                       node->width);
    break;
  }
  return cursor->buffer;
}

static const void *compute_row(const Cursor *cursor, int y) {
  const GcvNode *node = cursor->node;
  if (cursor->place)
    return load_row(cursor, y);
  if (node->kind == GCV_NODE_REMAP)
    return remap_row(cursor, y);

  if (node->kind == GCV_NODE_STEP) {
    const void *inputs[GCV_MAX_NODE_INPUTS] = {NULL};
    for (int i = 0; i < node->n_inputs; i++)
      inputs[i] = read_row(cursor->inputs[i], y);
    gcv_cpu_step(node, inputs, cursor->buffer, cursor->stage->spare);
  } else if (node->kind == GCV_NODE_WINDOW) {
    gcv_cpu_window_row(cursor->window, y, cursor->buffer);
  } else if (node->kind == GCV_NODE_REGION) {
    const gcv_s32 *edges = node->values.s32;
    memset(cursor->buffer, 0, node->width);
    if (y >= edges[1] && y < edges[3])
      memset(cursor->buffer + edges[0], 255, edges[2] - edges[0]);
  }
  return cursor->buffer;
}

static const void *read_row(gpointer data, int y) {
  Cursor *cursor = data;
  if (!cursor)
    return NULL;
  if (cursor->y != y)
    cursor->row = compute_row(cursor, y);
  cursor->y = y;
  return cursor->row;
}

static Cursor *get_cursor(GcvCpuStage *self, const GcvNode *node, gconstpointer pace) {
  if (!node)
    return NULL;
  for (guint i = 0; i < self->cursors->len; i++) {
    Cursor *known = self->cursors->pdata[i];
    if (known->node == node && known->pace == pace)
      return known;
  }

  const int size = gcv_depths[node->depth].size;
  Cursor *cursor = g_new(Cursor, 1);
  *cursor = (Cursor){.stage = self,
                     .node = node,
                     .pace = pace,
                     .place = gcv_schedule_find(self->schedule, self->stage->index, node),
                     .buffer = g_malloc_n(node->width, size)};
  g_ptr_array_add(self->cursors, cursor);
  if (cursor->place)
    return cursor;

  if (node->kind == GCV_NODE_WINDOW)
    pace = self;
  else if (node->kind == GCV_NODE_REMAP && node->remap.y != GCV_AXIS_SAME)
    pace = cursor;
  for (int i = 0; i < node->n_inputs; i++)
    cursor->inputs[i] = get_cursor(self, node->inputs[i], pace);
  if (node->kind == GCV_NODE_CONSTANT)
    gcv_samples_fill(cursor->buffer, &node->values, size, node->width);
  if (node->kind == GCV_NODE_WINDOW) {
    cursor->window = gcv_cpu_window_new(node, read_row, cursor->inputs[0]);
    self->is_out_of_memory |= !cursor->window;
  }
  return cursor;
}

static void free_cursor(gpointer data) {
  Cursor *cursor = data;
  g_clear_pointer(&cursor->window, gcv_cpu_window_free);
  g_free(cursor->buffer);
  g_free(cursor);
}

GcvCpuStage *gcv_cpu_stage_new(const GcvSchedule *schedule, const GcvStage *stage) {
  GcvCpuStage *self = g_new(GcvCpuStage, 1);
  *self = (GcvCpuStage){schedule, stage, g_ptr_array_new_with_free_func(free_cursor)};
  for (int s = 0; s < stage->n_stores; s++)
    for (int c = 0; c < stage->stores[s].n_channels; c++)
      self->stored[s][c] = get_cursor(self, stage->stores[s].nodes[c], NULL);
  for (int m = 0; m < stage->n_measures; m++) {
    self->measured[m].samples = get_cursor(self, stage->measures[m].samples, NULL);
    self->measured[m].subtracted = get_cursor(self, stage->measures[m].subtracted, NULL);
    self->measured[m].where = get_cursor(self, stage->measures[m].where, NULL);
  }

  int widest = 0;
  for (guint i = 0; i < self->cursors->len; i++)
    widest = MAX(widest, ((Cursor *)self->cursors->pdata[i])->node->width);
  self->spare = g_malloc(GCV_CPU_STEP_SPARE_SIZE(widest));
  if (self->is_out_of_memory)
    g_clear_pointer(&self, gcv_cpu_stage_free);
  return self;
}

void gcv_cpu_stage_free(GcvCpuStage *stage) {
  g_ptr_array_unref(stage->cursors);
  g_free(stage->spare);
  g_free(stage);
}

static void store_row(const GcvStore *store, Cursor *const *cursors, guint8 *out, int y) {
  const int size = gcv_depths[store->nodes[0]->depth].size;
  const gboolean fills_pixels = store->places[0].step == store->n_channels * size;
  const void *rows[GCV_MAX_CHANNELS] = {NULL};
  for (int c = 0; c < store->n_channels; c++) {
    const GcvPlace *place = &store->places[c];
    if (fills_pixels)
      rows[place->offset / size] = read_row(cursors[c], y);
    else
      gcv_samples_scatter(out + place->offset, read_row(cursors[c], y), size, place->step,
                          store->nodes[c]->width);
  }
  if (fills_pixels)
    gcv_samples_interleave(out, rows, store->n_channels, size, store->nodes[0]->width);
}

void gcv_cpu_stage_run(GcvCpuStage *self, const GcvBinding *binding, GcvTally *tallies) {
  const GcvStage *stage = self->stage;
  for (guint i = 0; i < self->cursors->len; i++) {
    Cursor *cursor = self->cursors->pdata[i];
    cursor->y = -1;
    if (cursor->place)
      cursor->plane = gcv_schedule_bind(self->schedule, binding, cursor->place->slot);
  }

  for (int y = 0; y < stage->height; y++) {
    for (int s = 0; s < stage->n_stores; s++) {
      const GcvStore *store = &stage->stores[s];
      const GcvPlane out = gcv_schedule_bind(self->schedule, binding, store->places[0].slot);
      store_row(store, self->stored[s], out.data + (gsize)y * out.pitch, y);
    }
    for (int m = 0; m < stage->n_measures; m++)
      gcv_cpu_measure(&tallies[stage->measures[m].channel], self->schedule->tally_wants,
                      stage->measures[m].samples->depth, read_row(self->measured[m].samples, y),
                      read_row(self->measured[m].subtracted, y),
                      read_row(self->measured[m].where, y), stage->width, y * stage->width);
  }
}
