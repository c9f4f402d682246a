#include "common/cpu/stage.h"

#include "common/rows/rows.h"
#include "common/rows/threads.h"

/* One thread's. */
typedef struct {
  GcvRowCursors *cursors;
  GcvRowCursor *inputs[GCV_MAX_ROUTINE_INPUTS];
  GcvCpuRun run; /* of its latest band */
  GcvPlane band[GCV_MAX_CHANNELS];
  guint64 frame;
  int bottom;
} Part;

struct GcvCpuRoutine {
  const GcvRowContext *context;
  const GcvStage *stage;
  GcvRoutine routine;      /* with interleaved channels in the order of their lanes */
  int n_inputs, n_outputs; /* planes */
  const GcvPlane *wholes[GCV_MAX_ROUTINE_INPUTS];
  GcvCpuRun run;
  void *workspace, *thread_workspaces;
  Part parts[];
};

static GcvPlane new_output(const GcvCpuRoutine *self, int height, GcvRowContext *context) {
  const GcvRoutine *routine = &self->routine;
  return gcv_row_context_new_plane(
      context, routine->width * gcv_cpu_lanes(routine) * gcv_depths[routine->depth].size, height);
}

static const void *pull_row(const GcvCpuRun *run, int input, int y) {
  Part *part = &((GcvCpuRoutine *)run->puller)->parts[run->thread];
  gcv_cursors_bind(part->cursors);
  return gcv_cursor_read(part->inputs[input], y);
}

static void reserve_workspaces(GcvCpuRoutine *self, GcvRowContext *context) {
  const GcvRoutine *routine = &self->routine;
  GcvCpuRun *run = &self->run;
  self->workspace = g_try_malloc0(routine->cpu_workspace_size + GCV_CACHE_LINE);
  run->memory.workspace = gcv_align_to_line(self->workspace);
  run->thread_workspace_pitch = gcv_rows_pitch(routine->cpu_thread_workspace_size);
  self->thread_workspaces =
      g_try_malloc0(run->n_threads * run->thread_workspace_pitch + GCV_CACHE_LINE);
  run->thread_workspace = run->thread_workspaces = gcv_align_to_line(self->thread_workspaces);
  context->is_out_of_memory |= !self->workspace || !self->thread_workspaces;
}

GcvCpuRoutine *gcv_cpu_routine_new(const GcvStage *stage, GcvRowContext *context, int n_threads) {
  const GcvRoutine *routine = stage->routine;
  GcvCpuRoutine *self = g_malloc0(sizeof *self + n_threads * sizeof(Part));
  self->context = context;
  self->stage = stage;
  self->routine = *routine;
  self->n_inputs = routine->n_inputs / gcv_cpu_lanes(routine);
  self->n_outputs = routine->n_outputs / gcv_cpu_lanes(routine);
  for (int i = 0; routine->kind->cpu_rows.interleaves && i < routine->n_inputs; i++) {
    const int lane = gcv_routine_lane(routine, i, context->schedule, stage->index);
    self->routine.inputs[lane] = routine->inputs[i];
    self->routine.border_values[lane] = routine->border_values[i];
  }
  self->run = (GcvCpuRun){
      .memory.table = routine->table, .n_threads = n_threads, .pull_row = pull_row, .puller = self};
  for (int i = 0; !routine->kind->cpu_rows.make && i < self->n_outputs; i++)
    self->run.out[i] = new_output(self, routine->height, context);
  reserve_workspaces(self, context);
  return self;
}

void gcv_cpu_routine_add_thread(GcvCpuRoutine *self, int thread, GcvRowCursors *cursors,
                                int band_height) {
  const GcvRoutine *routine = &self->routine;
  const GcvCpuRows *rows = &routine->kind->cpu_rows;
  Part *part = &self->parts[thread];
  part->cursors = cursors;
  cursors->routine_run = rows->make ? &part->run : &self->run;
  for (int i = 0; i < self->n_inputs; i++) {
    GcvBundle bundle = {gcv_cpu_lanes(routine)};
    for (int lane = 0; lane < bundle.lanes; lane++)
      bundle.nodes[lane] = routine->inputs[i + lane];
    if (rows->pulls)
      part->inputs[i] = gcv_cursors_get(cursors, bundle, self);
    else
      self->wholes[i] = gcv_cursors_get_whole(cursors, bundle, rows->make != NULL);
  }
  for (int i = 0; rows->make && i < self->n_outputs; i++)
    part->band[i] = new_output(self, band_height, cursors->context);
}

void gcv_cpu_routine_free(GcvCpuRoutine *self) {
  for (int i = 0; i < self->n_outputs; i++) {
    free(self->run.out[i].data);
    for (int thread = 0; thread < self->run.n_threads; thread++)
      free(self->parts[thread].band[i].data);
  }
  g_free(self->workspace);
  g_free(self->thread_workspaces);
  g_free(self);
}

void gcv_cpu_routine_start_frame(GcvCpuRoutine *self) {
  const GcvRoutine *routine = self->stage->routine;
  const GcvBinding *binding = self->context->binding;
  GcvCpuRun *run = &self->run;
  for (int i = 0; i < self->n_inputs; i++)
    run->in[i] = self->wholes[i] ? *self->wholes[i] : gcv_cursor_plane(self->parts[0].inputs[i]);
  gcv_schedule_bind_routine(self->stage, binding, &run->memory);
  run->frame_data = gcv_binding_frame_data(binding, routine);
  run->memory.frame_data = run->frame_data ? g_bytes_get_data(run->frame_data, NULL) : NULL;
  if (routine->takes_atlas && run->memory.frame_data)
    run->memory.atlas = ((const GcvAtlasView *)run->memory.frame_data)->bytes;
  run->item = binding->item;
  gcv_schedule_bind_lookups(self->context->schedule, self->stage, binding, run->lookups);
  if (routine->kind->run_on_cpu)
    routine->kind->run_on_cpu(&self->routine, run);
}

void gcv_cpu_routine_make_band(GcvCpuRoutine *self, int thread, int top, int bottom,
                               const GcvPlane *destinations) {
  const GcvCpuRows *rows = &self->routine.kind->cpu_rows;
  Part *part = &self->parts[thread];
  if (!rows->make)
    return;
  part->run = gcv_run_of_thread(&self->run, thread);
  part->run.top = top;
  part->run.continues = part->frame == self->context->frame && part->bottom == top;
  part->frame = self->context->frame;
  part->bottom = bottom;
  for (int i = 0; i < self->n_outputs; i++)
    part->run.out[i] = destinations[i].data ? destinations[i] : part->band[i];
  rows->make(&self->routine, &part->run, top, bottom);
}
