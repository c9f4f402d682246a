#include "common/cpu/stage.h"

#include "common/rows/rows.h"
#include "common/rows/threads.h"

struct GcvCpuRoutine {
  const GcvSchedule *schedule;
  const GcvStage *stage;
  GcvRowCursor *inputs[GCV_MAX_ROUTINE_INPUTS];
  GcvCpuRun run;
  void *workspace;
};

static GcvPlane new_plane(const GcvNode *node, GcvRowCursors *cursors) {
  const int row_bytes = node->width * gcv_depths[node->depth].size;
  const GcvPlane plane = {gcv_rows_new(node->height, row_bytes), (int)gcv_rows_pitch(row_bytes),
                          row_bytes};
  cursors->is_out_of_memory |= !plane.data;
  return plane;
}

GcvCpuRoutine *gcv_cpu_routine_new(const GcvStage *stage, GcvRowCursors *cursors) {
  const GcvRoutine *routine = stage->routine;
  GcvCpuRoutine *self = g_new0(GcvCpuRoutine, 1);
  self->schedule = cursors->schedule;
  self->stage = stage;
  for (int i = 0; i < routine->n_inputs; i++) {
    self->inputs[i] = gcv_cursors_get(cursors, gcv_bundle_of(routine->inputs[i]));
    self->run.in[i] = new_plane(routine->inputs[i], cursors);
  }
  for (int i = 0; i < routine->n_outputs; i++)
    self->run.out[i] = new_plane(routine->outputs[i], cursors);
  self->run.n_threads = gcv_count_threads(0);
  self->run.thread_workspace_pitch = gcv_rows_pitch(routine->cpu_thread_workspace_size);
  self->run.thread_workspace = self->run.thread_workspaces =
      g_try_malloc0_n(self->run.n_threads, self->run.thread_workspace_pitch);
  cursors->is_out_of_memory |= !self->run.thread_workspaces;
  cursors->routine_outputs = self->run.out;
  self->workspace = g_try_malloc0(routine->cpu_workspace_size);
  cursors->is_out_of_memory |= routine->cpu_workspace_size && !self->workspace;
  return self;
}

void gcv_cpu_routine_free(GcvCpuRoutine *self) {
  for (int i = 0; i < GCV_MAX_ROUTINE_INPUTS; i++)
    free(self->run.in[i].data);
  for (int i = 0; i < GCV_MAX_CHANNELS; i++)
    free(self->run.out[i].data);
  g_free(self->workspace);
  g_free(self->run.thread_workspaces);
  g_free(self);
}

void gcv_cpu_routine_run(GcvCpuRoutine *self, const GcvBinding *binding) {
  const GcvRoutine *routine = self->stage->routine;
  GcvCpuRun *run = &self->run;
  for (int y = 0; y < routine->inputs[0]->height; y++)
    for (int i = 0; i < routine->n_inputs; i++)
      gcv_cursor_write(self->inputs[i], y, gcv_plane_row(&run->in[i], y));
  gcv_schedule_bind_routine(self->stage, binding, &run->memory);
  run->memory.table = routine->table;
  run->memory.workspace = self->workspace;
  run->frame_data = gcv_binding_frame_data(binding, routine);
  run->memory.frame_data = run->frame_data ? g_bytes_get_data(run->frame_data, NULL) : NULL;
  gcv_schedule_bind_lookups(self->schedule, self->stage, binding, run->lookups);
  routine->kind->run_on_cpu(routine, run);
}
