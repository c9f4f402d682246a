#include "common/cuda/program.h"

#include <nvtx3/nvToolsExt.h>
#include <string.h>

/* The first that can start a kernel while the one before it ends. A kernel compiled for an older
 * one would not wait for its frames. */
#define OVERLAPPING_ARCHITECTURE 90

typedef struct {
  GcvLauncher parent;
  const GcvStageLaunch *stage;
  CUresult result;
} Launcher;

static CUresult start(const GcvStageLaunch *stage, int number, unsigned grid_x, unsigned grid_y) {
  GcvKernel *kernel = stage->kernels[number];
  for (guint p = 0; p < kernel->patches->len; p++) {
    const GcvPatch *patch = &g_array_index(kernel->patches, GcvPatch, p);
    if (patch->moment)
      *(float *)(kernel->arguments->data + patch->offset) =
          gcv_binding_moment(stage->binding, patch->moment);
    else if (!patch->table)
      *(GcvPlane *)(kernel->arguments->data + patch->offset) =
          gcv_schedule_bind(kernel->schedule, stage->binding, patch->slot);
  }
  CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
  const CUlaunchConfig config = {grid_x ? grid_x : kernel->grid[0],
                                 grid_x ? grid_y : kernel->grid[1],
                                 1,
                                 kernel->block[0],
                                 kernel->block[1],
                                 1,
                                 kernel->shared_bytes,
                                 gst_cuda_stream_get_handle(stage->stream),
                                 &overlap,
                                 stage->device->target >= OVERLAPPING_ARCHITECTURE};
  nvtxRangePushA(kernel->stage->covers);
  const CUresult result = gcv_driver.cuLaunchKernelEx(&config, stage->functions[number],
                                                      (void **)&kernel->arguments->data, NULL);
  nvtxRangePop();
  return result;
}

static void launch_for_routine(GcvLauncher *launcher, int number, int grid_x, int grid_y,
                               const void *parameters) {
  Launcher *self = (Launcher *)launcher;
  if (self->result != CUDA_SUCCESS)
    return;
  const GcvKernel *kernel = self->stage->kernels[number];
  const GcvRoutine *routine = kernel->stage->routine;
  GcvRoutineArguments *arguments = (GcvRoutineArguments *)kernel->arguments->data;
  gcv_schedule_bind_routine(kernel->stage, self->stage->binding, &arguments->routine);
  arguments->routine.workspace = self->stage->binding->scratch + kernel->stage->workspace_offset;
  arguments->routine.frame_data = self->stage->frame_data;
  arguments->routine.atlas = self->stage->atlas;
  gcv_schedule_bind_lookups(kernel->schedule, kernel->stage, self->stage->binding,
                            (GcvLookup *)(kernel->arguments->data + kernel->lookups_offset));
  if (routine->parameters)
    memcpy(arguments + 1, parameters ? parameters : routine->parameters, routine->parameters_size);
  self->result = start(self->stage, number, grid_x, grid_y);
}

static gboolean stores_into_input(const GcvStageLaunch *launch) {
  const GcvKernel *kernel = launch->kernels[0];
  const int slot = kernel->stage->stores[0].places[0].slot;
  return gcv_plan_is_in_place(launch->binding->plan, launch->binding->frames[GCV_OUTPUT_FRAME]) &&
         g_array_index(kernel->schedule->slots, GcvSlot, slot).frame == GCV_OUTPUT_FRAME;
}

static CUresult launch_routine(const GcvStageLaunch *stage, const GcvRoutine *routine) {
  GcvRoutineKernel descriptions[GCV_MAX_ROUTINE_KERNELS];
  int resident_blocks[GCV_MAX_ROUTINE_KERNELS];
  for (int k = 0; k < routine->n_kernels; k++) {
    descriptions[k] = stage->kernels[k]->description;
    resident_blocks[k] = stage->kernels[k]->resident_blocks;
  }
  Launcher self = {{launch_for_routine, descriptions, resident_blocks,
                    stage->device->n_multiprocessors, stage->binding->age,
                    gcv_binding_frame_data(stage->binding, routine)},
                   stage};
  self.parent.must_fill_cache = stage->is_new && !GCV_HAS_FAST_DOUBLES(stage->device->target);
  self.parent.is_in_place = stores_into_input(stage);
  routine->kind->launch(routine, &self.parent);
  return self.result;
}

CUresult gcv_launch_stage(const GcvStageLaunch *stage) {
  const GcvKernel *first = stage->kernels[0];
  return first->stage->routine ? launch_routine(stage, first->stage->routine)
                               : start(stage, 0, 0, 0);
}
