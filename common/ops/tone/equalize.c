#include "common/ops/tone/chunks.h"

typedef struct {
  gcv_u16 *entries;
  int bins;
} Table;

static void fill_table(Table table, const gcv_u32 *counters) {
  gcv_u32 darkest = 0, total = 0, rank = 0;
  for (int bin = 0; bin < table.bins; bin++) {
    darkest = darkest ? darkest : counters[bin];
    total += counters[bin];
  }
  const GcvEqualization equalization = gcv_equalization(darkest, total, table.bins);
  for (int bin = 0; bin < table.bins; bin++) {
    rank += counters[bin];
    table.entries[bin] = gcv_equalized(equalization, bin, rank);
  }
}

static void look_up(const GcvChunk *chunk, void *data) {
  const Table table = *(const Table *)data;
  gcv_s32 *samples = chunk->samples;
  for (int i = 0, length = chunk->length; i < length; i++)
    samples[i] = table.entries[samples[i] & (table.bins - 1)];
}

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvSurvey *survey = routine->parameters;
  Table table = {gcv_survey_table(survey, run->memory.workspace, 0), survey->bins};
  for (int c = 0; c < routine->n_inputs; c++) {
    const GcvCpuChannel channel = {routine, run, c};
    fill_table(table, gcv_chunks_count(channel, 0));
    gcv_chunks_map(channel, GCV_S32, look_up, &table);
  }
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  gcv_survey_describe(routine, number, "equalize.cuh", kernel);
}

static const GcvRoutineKind kind = GCV_SURVEY_KIND(run_on_cpu, describe);

const GcvRoutine *gcv_add_equalize(GcvChannels channels) {
  GcvSurveyDraft draft = gcv_survey_draft_counting(&kind, channels, 0);
  return gcv_survey_add(&draft, draft.survey.bins * sizeof(gcv_u16));
}
