#include <string.h>

#include "common/ops/tone/chunks.h"

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const gsize size = routine->result_size / routine->n_inputs;
  for (int c = 0; c < routine->n_inputs; c++)
    memcpy((guint8 *)run->memory.result + c * size,
           gcv_chunks_count((GcvCpuChannel){routine, run, c}, 0), size);
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_survey_describe(routine, number, "histogram.cuh", kernel);
}

static const GcvRoutineKind kind = GCV_SURVEY_KIND(run_on_cpu, describe);

const GcvRoutine *gcv_add_histogram(GcvChannels channels, int bins) {
  GcvSurveyDraft draft = gcv_survey_draft_counting(&kind, channels, bins);
  draft.routine.n_outputs = 0;
  draft.routine.result_size = sizeof(gcv_u32) * bins * channels.count;
  draft.routine.awaited_size = draft.routine.result_size;
  return gcv_survey_add(&draft, 0);
}
