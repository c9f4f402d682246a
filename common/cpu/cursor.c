#include "common/cpu/cursor.h"

#include <string.h>

#include "common/cpu/row-makers.h"
#include "common/rows/samples.h"

#define NO_ROW (-2)

/* Writes the row into room, or returns where it already is. */
typedef const void *(*MakeRow)(const GcvRowCursor *self, int y, void *room);

/* A bundle has one cursor for each pace at which it is read: that of the stage itself, of its
 * windows, and of each remap. */
struct GcvRowCursor {
  GcvBundle bundle;
  GcvDepth depth; /* of the rows, which for a step to read may be narrower than the nodes' */
  gconstpointer pace;
  const GcvNode *lead;
  int size; /* of a pixel */
  int n_readers;
  gboolean is_uniform; /* it depends on no pixel, so one row serves the frame */
  MakeRow make;
  GcvRowCursor *inputs[GCV_MAX_CHANNELS];

  GcvPlace place;               /* the lead's, if it loads */
  const GcvCpuRun *routine_run; /* if that is where from */
  GcvPlane plane;
  guint8 offsets[GCV_MAX_PICKED_PIXEL];
  gboolean is_in_order;
  GcvCpuStep *step;
  guint8 *table;
  GcvCpuMixer *mixer;
  GcvAxisMap chroma_rows;
  GcvCpuWindow *window;
  GcvCpuTranspose *transpose;
  guint8 mask[GCV_MAX_PIXEL]; /* of a merge */
  float moment;

  int y;           /* of the row made last */
  const void *row; /* unless that went to a reader's room */
  guint8 *buffer;
};

static gsize row_size(const GcvRowCursor *self) {
  return (gsize)self->lead->width * self->size;
}

static gboolean is_aligned(const GcvRowCursor *self, const void *row) {
  return GPOINTER_TO_SIZE(row) % gcv_depths[self->depth].size == 0;
}

const void *gcv_cursor_read(GcvRowCursor *cursor, int y) {
  if (!cursor)
    return NULL;
  y = cursor->is_uniform ? 0 : y;
  if (cursor->y != y || !cursor->row)
    cursor->row = cursor->make(cursor, y, cursor->buffer);
  cursor->y = y;
  return cursor->row;
}

static const void *load_row(const GcvRowCursor *self, int y, void *room) {
  const guint8 *row = self->routine_run
                          ? gcv_output_row(self->routine_run, -1 - self->place.slot, y)
                          : gcv_plane_row(&self->plane, y);
  const int step = self->place.step, width = self->lead->width;
  if (self->is_in_order && is_aligned(self, row))
    return row;
  if (self->place.is_v210)
    gcv_v210_gather(room, row, self->place.offset, step, width);
  else if (self->bundle.lanes == 1)
    gcv_samples_gather(room, row + self->place.offset, self->size, step, width);
  else
    gcv_pixels_pick(room, self->size, row, step, self->offsets, width);
  return room;
}

/* As a GcvRowSource. */
static const void *fetch_row(gpointer data, int y, void *room) {
  GcvRowCursor *self = data;
  if (self->is_uniform || (self->n_readers > 1 && self->make != load_row))
    return gcv_cursor_read(self, y);
  const void *row = self->make(self, y, room);
  self->y = y;
  self->row = NULL;
  return row;
}

void gcv_cursor_write(GcvRowCursor *cursor, int y, void *out) {
  const void *row =
      is_aligned(cursor, out) ? fetch_row(cursor, y, out) : gcv_cursor_read(cursor, y);
  if (row != out)
    memcpy(out, row, row_size(cursor));
}

static const void *join_row(const GcvRowCursor *self, int y, void *room) {
  const void *rows[GCV_MAX_CHANNELS];
  for (int lane = 0; lane < self->bundle.lanes; lane++)
    rows[lane] = gcv_cursor_read(self->inputs[lane], y);
  gcv_samples_interleave(room, rows, self->bundle.lanes, gcv_depths[self->depth].size,
                         self->lead->width);
  return room;
}

static const void *merge_row(const GcvRowCursor *self, int y, void *room) {
  gcv_cursor_write(self->inputs[0], y, room);
  gcv_pixels_merge(room, gcv_cursor_read(self->inputs[1], y), self->mask, (int)row_size(self));
  return room;
}

static const void *constant_row(const GcvRowCursor *self, int y, void *room) {
  return self->buffer;
}

static const void *region_row(const GcvRowCursor *self, int y, void *room) {
  const gcv_s32 *edges = self->lead->values.s32;
  memset(room, 0, self->lead->width);
  if (y >= edges[1] && y < edges[3])
    memset((guint8 *)room + edges[0], 255, edges[2] - edges[0]);
  return room;
}

static const void *position_row(const GcvRowCursor *self, int y, void *room) {
  const gcv_s32 *weights = self->lead->values.s32;
  for (int x = 0, first = weights[1] * y + weights[2], step = weights[0]; x < self->lead->width;
       x++)
    ((gcv_s32 *)room)[x] = first + step * x;
  return room;
}

static const void *moment_row(const GcvRowCursor *self, int y, void *room) {
  gcv_samples_fill(room, &self->moment, sizeof self->moment, self->lead->width);
  return room;
}

static const void *step_row(const GcvRowCursor *self, int y, void *room) {
  const void *rows[GCV_MAX_STEP_INPUTS];
  for (int i = 0; i < GCV_MAX_STEP_INPUTS; i++)
    rows[i] = gcv_cursor_read(self->inputs[i], y);
  gcv_cpu_step_run(self->step, rows, room, self->lead->width * self->bundle.lanes);
  return room;
}

static int map_row(GcvAxisMap map, int y, int height) {
  if (map == GCV_AXIS_CLAMP)
    return MIN(y, height - 1);
  if (map == GCV_AXIS_ODD || map == GCV_AXIS_PARITY)
    return map == GCV_AXIS_ODD ? y * 2 + 1 : y % 2;
  if (map == GCV_AXIS_MIRROR)
    return height - 1 - y;
  return map == GCV_AXIS_DOUBLE ? y / 2 : map == GCV_AXIS_HALVE ? y * 2 : y;
}

static const void *table_row(const GcvRowCursor *self, int y, void *room) {
  gcv_bytes_look_up(room, gcv_cursor_read(self->inputs[0], y), self->table, (int)row_size(self));
  return room;
}

static const void *mixed_row(const GcvRowCursor *self, int y, void *room) {
  GcvRowCursor *chroma = self->inputs[1];
  gcv_cpu_mixer_run(
      self->mixer, gcv_cursor_read(self->inputs[0], y),
      chroma ? gcv_cursor_read(chroma, map_row(self->chroma_rows, y, chroma->lead->height)) : NULL,
      room, self->lead->width);
  return room;
}

static const void *remap_row(const GcvRowCursor *self, int y, void *room) {
  const GcvNode *node = self->lead;
  const guint8 *row =
      gcv_cursor_read(self->inputs[0], map_row(node->remap.y, y, node->inputs[0]->height));
  if (node->remap.x == GCV_AXIS_SAME)
    return row;
  if (node->remap.x == GCV_AXIS_DOUBLE)
    gcv_samples_double(room, row, self->size, node->width);
  else if (node->remap.x == GCV_AXIS_HALVE)
    gcv_samples_gather(room, row, self->size, 2 * self->size, node->width);
  else
    gcv_pixels_mirror(room, row, self->size, node->width);
  return room;
}

static const void *window_row(const GcvRowCursor *self, int y, void *room) {
  gcv_cpu_window_row(self->window, y, y == self->y + 1, room);
  return room;
}

static const void *transposed_row(const GcvRowCursor *self, int y, void *room) {
  return gcv_cpu_transpose_row(self->transpose, y, y == self->y + 1);
}

GcvPlane gcv_cursor_plane(const GcvRowCursor *cursor) {
  GcvPlane plane = {0};
  if (cursor->make == load_row && cursor->is_in_order && is_aligned(cursor, cursor->plane.data) &&
      cursor->plane.pitch % gcv_depths[cursor->depth].size == 0)
    plane = cursor->plane;
  if (cursor->make == remap_row && cursor->lead->remap.x == GCV_AXIS_SAME &&
      cursor->lead->remap.y == GCV_AXIS_MIRROR) {
    const GcvPlane upright = gcv_cursor_plane(cursor->inputs[0]);
    if (upright.data)
      plane = (GcvPlane){gcv_plane_row(&upright, cursor->lead->height - 1), -upright.pitch};
  }
  plane.row_bytes = (int)row_size(cursor);
  return plane;
}

int gcv_cursor_routine_plane(const GcvRowCursor *cursor) {
  return cursor && cursor->routine_run && cursor->is_in_order ? -1 - cursor->place.slot : -1;
}

static GcvRowCursor *get_cursor(GcvRowCursors *cursors, GcvBundle bundle, GcvDepth depth,
                                gconstpointer pace);

/* A lane that may hold anything repeats the lead. */
static const GcvNode *node_in(const GcvRowCursor *self, int lane) {
  return self->bundle.nodes[lane] ? self->bundle.nodes[lane] : self->lead;
}

static void start_load(GcvRowCursors *cursors, GcvRowCursor *self) {
  const int size = gcv_depths[self->depth].size;
  self->make = load_row;
  const GcvRowContext *context = cursors->context;
  gcv_find_place(context->schedule, context->stage, self->lead, &self->place);
  self->routine_run = self->place.slot < 0 ? cursors->routine_run : NULL;
  self->is_in_order = self->place.step == self->size && !self->place.is_v210;
  for (int lane = 0; lane < self->bundle.lanes; lane++) {
    GcvPlace place;
    gcv_find_place(context->schedule, context->stage, node_in(self, lane), &place);
    const int offset = place.offset;
    self->is_in_order &= !self->bundle.nodes[lane] || offset == lane * size;
    for (int byte = 0; byte < size; byte++)
      self->offsets[lane * size + byte] = offset + byte;
  }
}

static void start_join(GcvRowCursors *cursors, GcvRowCursor *self) {
  self->make = join_row;
  for (int lane = 0; lane < self->bundle.lanes; lane++)
    self->inputs[lane] = gcv_cursors_get(cursors, gcv_bundle_of(node_in(self, lane)), self->pace);
}

static void start_merge(GcvRowCursors *cursors, GcvRowCursor *self, int odd_lane) {
  for (int i = 0; i < GCV_MAX_PIXEL; i++)
    self->mask[i] = i % self->size / gcv_depths[self->depth].size == odd_lane ? 0xff : 0;
  self->make = merge_row;
  for (int i = 0; i < 2; i++)
    self->inputs[i] =
        gcv_cursors_get(cursors, gcv_bundle_select(&self->bundle, odd_lane, i), self->pace);
}

static void start_constant(GcvRowCursor *self) {
  double pixel[GCV_MAX_CHANNELS];
  for (int lane = 0; lane < self->bundle.lanes; lane++)
    gcv_samples_convert((guint8 *)pixel + (gsize)lane * gcv_depths[self->depth].size, self->depth,
                        &node_in(self, lane)->values, self->lead->depth, 1);
  gcv_samples_fill(self->buffer, pixel, self->size, self->lead->width);
  self->make = constant_row;
}

static gboolean is_byte(const GcvNode *node) {
  if (node->kind != GCV_NODE_CONSTANT)
    return node->depth == GCV_U8;
  guint8 byte = 0;
  guint64 restored = 0;
  gcv_samples_convert(&byte, GCV_U8, &node->values, node->depth, 1);
  gcv_samples_convert(&restored, node->depth, &byte, GCV_U8, 1);
  return memcmp(&restored, &node->values, gcv_depths[node->depth].size) == 0;
}

/* Whether a step gives bytes, and every number that it reads fits one. */
static gboolean takes_bytes(const GcvRowCursor *self) {
  gboolean takes = self->depth == GCV_U8;
  for (int lane = 0; lane < self->bundle.lanes; lane++)
    for (int i = 0; i < self->lead->n_inputs; i++)
      takes &= is_byte(node_in(self, lane)->inputs[i]);
  return takes;
}

static GcvDepth narrowest_depth(GcvRowCursors *cursors, const GcvRowCursor *reader,
                                const GcvBundle *bundle) {
  const GcvNode *lead = gcv_bundle_lead(bundle);
  if (!gcv_bundle_follows_lead(bundle, cursors->context->schedule, cursors->context->stage))
    return lead->depth;
  if (lead->kind == GCV_NODE_WINDOW && lead->window->shape.form != GCV_WINDOW_TRANSPOSE)
    return gcv_cpu_window_least_depth(lead);
  return takes_bytes(reader) ? GCV_U8 : lead->depth;
}

static const void *repeated_sample(const GcvRowCursor *self) {
  const int size = gcv_depths[self->depth].size;
  return self->make == constant_row &&
                 memcmp(self->buffer, self->buffer + size, self->size - size) == 0
             ? self->buffer
             : NULL;
}

static gboolean start_mixer(GcvRowCursors *cursors, GcvRowCursor *self) {
  GcvMixerInputs inputs;
  self->mixer = gcv_cpu_mixer_new(&self->bundle, cursors->context->schedule,
                                  cursors->context->stage, &inputs);
  if (!self->mixer)
    return FALSE;
  self->make = mixed_row;
  self->chroma_rows = inputs.second_rows;
  self->inputs[0] = gcv_cursors_get(cursors, inputs.first, self->pace);
  if (inputs.second.lanes)
    self->inputs[1] = gcv_cursors_get(cursors, inputs.second, self);
  return TRUE;
}

/* A mixer takes a constant for the fourth lane, but not a plane of alpha. */
static gboolean start_mixer_under_alpha(GcvRowCursors *cursors, GcvRowCursor *self) {
  for (int lane = 0; self->bundle.lanes == GCV_MAX_CHANNELS && lane < GCV_MAX_CHANNELS; lane++) {
    if (!self->bundle.nodes[lane] || self->bundle.nodes[lane]->kind != GCV_NODE_INPUT ||
        self->lead->depth != GCV_U8)
      continue;
    const GcvBundle colors = gcv_bundle_select(&self->bundle, lane, FALSE);
    GcvMixerInputs inputs;
    g_autofree GcvCpuMixer *mixer = colors.nodes[1] && colors.nodes[2]
                                        ? gcv_cpu_mixer_new(&colors, cursors->context->schedule,
                                                            cursors->context->stage, &inputs)
                                        : NULL;
    if (mixer) {
      start_merge(cursors, self, lane);
      return TRUE;
    }
  }
  return FALSE;
}

static void start_step(GcvRowCursors *cursors, GcvRowCursor *self) {
  GcvBundle source;
  self->table =
      gcv_cpu_tabulate(self->bundle, cursors->context->schedule, cursors->context->stage, &source);
  if (self->table) {
    self->make = table_row;
    self->inputs[0] = gcv_cursors_get(cursors, source, self->pace);
    return;
  }
  GcvStepInput inputs[GCV_MAX_STEP_INPUTS];
  for (int i = 0; i < self->lead->n_inputs; i++) {
    const GcvBundle bundle = gcv_bundle_inputs(&self->bundle, i);
    self->inputs[i] =
        get_cursor(cursors, bundle, narrowest_depth(cursors, self, &bundle), self->pace);
    inputs[i] = (GcvStepInput){self->inputs[i]->depth, repeated_sample(self->inputs[i])};
  }
  self->make = step_row;
  self->step = gcv_cpu_step_new(self->lead, inputs);
}

static void start_window(GcvRowCursors *cursors, GcvRowCursor *self) {
  const GcvBundle input = gcv_bundle_inputs(&self->bundle, 0);
  const gboolean transposes = self->lead->window->shape.form == GCV_WINDOW_TRANSPOSE;
  self->make = transposes ? transposed_row : window_row;
  if (transposes)
    self->transpose = gcv_cpu_transpose_new(self->lead->height, self->lead->width, self->size,
                                            gcv_cursors_get_whole(cursors, input, TRUE));
  else
    self->window =
        gcv_cpu_window_new(&self->bundle, self->depth,
                           (GcvRowSource){fetch_row, gcv_cursors_get(cursors, input, cursors)});
  cursors->context->is_out_of_memory |= !self->window && !self->transpose;
}

static void start_remap(GcvRowCursors *cursors, GcvRowCursor *self) {
  self->make = remap_row;
  self->inputs[0] = gcv_cursors_get(cursors, gcv_bundle_inputs(&self->bundle, 0),
                                    self->lead->remap.y == GCV_AXIS_SAME ? self->pace : self);
}

static void start(GcvRowCursors *cursors, GcvRowCursor *self) {
  if (start_mixer(cursors, self) || start_mixer_under_alpha(cursors, self))
    return;
  int odd_lane = 0;
  const GcvMaking making = gcv_bundle_choose_making(&self->bundle, cursors->context->schedule,
                                                    cursors->context->stage, &odd_lane);
  if (making == GCV_BY_LOADING)
    start_load(cursors, self);
  else if (making == GCV_BY_JOINING)
    start_join(cursors, self);
  else if (making == GCV_BY_MERGING)
    start_merge(cursors, self, odd_lane);
  else if (self->lead->kind == GCV_NODE_CONSTANT)
    start_constant(self);
  else if (self->lead->kind == GCV_NODE_STEP)
    start_step(cursors, self);
  else if (self->lead->kind == GCV_NODE_WINDOW)
    start_window(cursors, self);
  else if (self->lead->kind == GCV_NODE_REMAP)
    start_remap(cursors, self);
  else if (self->lead->kind == GCV_NODE_MOMENT)
    self->make = moment_row;
  else
    self->make = self->lead->kind == GCV_NODE_REGION ? region_row : position_row;
}

static gboolean is_uniform(const GcvRowCursor *self) {
  for (int i = 0; i < GCV_MAX_CHANNELS; i++)
    if (self->inputs[i] && !self->inputs[i]->is_uniform)
      return FALSE;
  return self->inputs[0] || self->make == constant_row || self->make == moment_row;
}

static GcvRowCursor *get_cursor(GcvRowCursors *cursors, GcvBundle bundle, GcvDepth depth,
                                gconstpointer pace) {
  for (guint i = 0; i < cursors->all->len; i++) {
    GcvRowCursor *known = cursors->all->pdata[i];
    if (gcv_bundle_equal(&known->bundle, &bundle) && known->depth == depth && known->pace == pace) {
      known->n_readers++;
      return known;
    }
  }
  GcvRowCursor *self = g_new(GcvRowCursor, 1);
  *self = (GcvRowCursor){bundle,
                         depth,
                         pace,
                         gcv_bundle_lead(&bundle),
                         .size = bundle.lanes * gcv_depths[depth].size,
                         .n_readers = 1};
  self->buffer = gcv_rows_new(1, row_size(self));
  g_ptr_array_add(cursors->all, self);
  cursors->context->is_out_of_memory |= !self->buffer;
  if (self->buffer)
    start(cursors, self);
  self->is_uniform = is_uniform(self);
  return self;
}

static void free_cursor(gpointer data) {
  GcvRowCursor *self = data;
  g_clear_pointer(&self->step, gcv_cpu_step_free);
  g_clear_pointer(&self->window, gcv_cpu_window_free);
  g_clear_pointer(&self->transpose, gcv_cpu_transpose_free);
  g_free(self->table);
  g_free(self->mixer);
  free(self->buffer);
  g_free(self);
}

GcvPlane gcv_row_context_new_plane(GcvRowContext *context, int row_bytes, int height) {
  const GcvPlane plane = {gcv_rows_new(height, row_bytes), (int)gcv_rows_pitch(row_bytes),
                          row_bytes};
  context->is_out_of_memory |= !plane.data;
  return plane;
}

void gcv_cursors_init(GcvRowCursors *cursors, GcvRowContext *context) {
  *cursors =
      (GcvRowCursors){context, g_ptr_array_new_with_free_func(free_cursor), g_ptr_array_new()};
}

void gcv_cursors_clear(GcvRowCursors *cursors) {
  g_ptr_array_unref(cursors->all);
  g_ptr_array_unref(cursors->of_wholes);
}

GcvRowCursor *gcv_cursors_get(GcvRowCursors *cursors, GcvBundle bundle, gconstpointer pace) {
  return get_cursor(cursors, bundle, gcv_bundle_lead(&bundle)->depth, pace);
}

const GcvPlane *gcv_cursors_get_whole(GcvRowCursors *cursors, GcvBundle bundle, gboolean may_stay) {
  GPtrArray *wholes = cursors->context->wholes;
  GcvRowCursor *cursor = gcv_cursors_get(cursors, bundle, wholes);
  const guint index = cursors->of_wholes->len;
  g_ptr_array_add(cursors->of_wholes, cursor);
  if (index == wholes->len) {
    const int height = cursor->lead->height;
    const GcvWhole whole = {
        .room = gcv_row_context_new_plane(cursors->context, (int)row_size(cursor), height),
        height,
        may_stay};
    g_ptr_array_add(wholes, g_memdup2(&whole, sizeof whole));
  }
  return &((GcvWhole *)wholes->pdata[index])->plane;
}

void gcv_cursors_bind(GcvRowCursors *cursors) {
  const GcvRowContext *context = cursors->context;
  for (guint i = 0; cursors->frame != context->frame && i < cursors->all->len; i++) {
    GcvRowCursor *cursor = cursors->all->pdata[i];
    cursor->y = NO_ROW;
    if (cursor->make == load_row && !cursor->routine_run)
      cursor->plane = gcv_schedule_bind(context->schedule, context->binding, cursor->place.slot);
    if (cursor->make == moment_row)
      cursor->moment = gcv_binding_moment(context->binding, cursor->lead);
  }
  cursors->frame = context->frame;
}
