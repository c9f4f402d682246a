#include "common/plan/binding.h"

GcvPlane gcv_schedule_bind(const GcvSchedule *schedule, const GcvBinding *binding, int slot_index) {
  const GcvSlot *slot = &g_array_index(schedule->slots, GcvSlot, slot_index);
  if (slot->frame == GCV_SCRATCH_FRAME)
    return (GcvPlane){binding->scratch + slot->scratch_offset, slot->scratch_pitch,
                      slot->scratch_row_bytes};
  GcvPlane plane =
      gcv_frame_channel(binding->frames[slot->frame], &binding->planes[slot->frame], slot->channel);
  plane.data += slot->field == GCV_BOTTOM_FIELD ? plane.pitch : 0;
  plane.pitch *= slot->field ? 2 : 1;
  return plane;
}

void gcv_schedule_bind_routine(const GcvStage *stage, const GcvBinding *binding,
                               GcvRoutineMemory *memory) {
  const GcvRoutine *routine = stage->routine;
  memory->input_width = routine->inputs[0]->width;
  memory->input_height = routine->inputs[0]->height;
  memory->state = routine->state_size ? binding->state + stage->state_offset : NULL;
  memory->result = routine->result_size ? binding->routine_results + stage->result_offset : NULL;
  memory->age = binding->age;
}

void gcv_schedule_find_routine_results(const GcvSchedule *schedule, const guint8 *routine_results,
                                       GcvResults *results) {
  for (int i = 0; i < GCV_MAX_CHANNELS; i++)
    results->of_routines[i] =
        schedule->reporters[i] ? routine_results + schedule->reporters[i]->result_offset : NULL;
}

void gcv_schedule_bind_lookups(const GcvSchedule *schedule, const GcvStage *stage,
                               const GcvBinding *binding, GcvLookup *lookups) {
  for (int i = 0; i < stage->routine->n_lookups; i++) {
    const GcvNode *node = stage->routine->lookups[i];
    const GcvPlace *place = gcv_schedule_find(schedule, stage->index, node);
    lookups[i] = (GcvLookup){gcv_schedule_bind(schedule, binding, place->slot), place->offset,
                             place->step, node->width, node->height};
  }
}
