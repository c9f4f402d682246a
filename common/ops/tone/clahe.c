#include "common/ops/tone/chunks.h"
#include "common/rows/vectorized.h"

static void fill_table(const GcvSurvey *survey, const gcv_u32 *counters, gcv_u16 *table) {
  gcv_u32 kept = 0, rank = 0;
  for (int bin = 0; bin < survey->bins; bin++)
    kept += MIN(counters[bin], survey->clip_limit);
  const GcvClaheCurve curve = gcv_clahe_curve(survey, kept, survey->bins);
  for (int bin = 0; bin < survey->bins; bin++) {
    rank += MIN(counters[bin], survey->clip_limit);
    table[bin] = gcv_clahe_entry(curve, bin, rank);
  }
}

GCV_VECTORIZED static void mix_tables(const GcvChunk *chunk, void *data) {
  const GcvCpuChannel *channel = data;
  const GcvSurvey survey = *(const GcvSurvey *)channel->routine->parameters;
  const gcv_u16 *tables = gcv_survey_table(&survey, channel->run->memory.workspace, 0);
  const GcvChunk at = *chunk;
  gcv_s32 *samples = at.samples;
  for (int i = 0; i < at.length; i++)
    samples[i] = gcv_clahe_sample(&survey, tables, survey.bins, samples[i], at.x + i, at.y);
}

static void run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvSurvey *survey = routine->parameters;
  for (int c = 0; c < routine->n_inputs; c++) {
    GcvCpuChannel channel = {routine, run, c};
    for (int tile = 0; tile < survey->tiles_x * survey->tiles_y; tile++)
      fill_table(survey, gcv_chunks_count(channel, tile),
                 gcv_survey_table(survey, run->memory.workspace, tile));
    gcv_chunks_map(channel, GCV_S32, mix_tables, &channel);
  }
}

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  /* A thread works out its columns' shares once for all its rows. */
  kernel->run = 4;
  gcv_survey_describe(routine, number, "clahe.cuh", kernel);
  const GcvArea tile = ((const GcvSurvey *)routine->parameters)->area;
  gcv_define(kernel->definitions, "HAS_LARGE_TILES %d",
             number == GCV_PASS_MAP && routine->depth == GCV_U8 &&
                 tile.width >= kernel->block[0] * kernel->run &&
                 tile.height >= kernel->block[1] * gcv_survey_count_rows(routine, kernel->run));
}

static const GcvRoutineKind kind = GCV_SURVEY_KIND(run_on_cpu, describe);

const GcvRoutine *gcv_add_clahe(GcvChannels channels, double clip_limit, int tiles_x, int tiles_y) {
  channels.inside = NULL;
  GcvSurveyDraft draft = gcv_survey_draft_counting(&kind, channels, 0);
  GcvSurvey *survey = &draft.survey;
  GcvArea *tile = &survey->area;
  /* If either side does not divide, OpenCV pads both. */
  const gboolean pads = tile->width % tiles_x || tile->height % tiles_y;
  tile->width = tile->width / tiles_x + pads;
  tile->height = tile->height / tiles_y + pads;
  survey->tiles_x = tiles_x;
  survey->tiles_y = tiles_y;
  survey->tiles_in_pixel[0] = 1 / (float)tile->width;
  survey->tiles_in_pixel[1] = 1 / (float)tile->height;

  const double area = tile->width * tile->height, limit = clip_limit * area / survey->bins;
  survey->clip_limit = (gcv_u32)(clip_limit > 0 ? CLAMP(limit, 1, area) : area);
  return gcv_survey_add(&draft, survey->bins * sizeof(gcv_u16));
}
