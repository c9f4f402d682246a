#include "common/tone/survey.h"

static int knob(const char *name, int initial) {
  return g_getenv(name) ? atoi(g_getenv(name)) : initial;
}
#define SURVEY_THREADS knob("TONE_THREADS", 1024)
#define MAP_WARPS 8

GcvSurveyDraft gcv_survey_draft(const GcvRoutineKind *kind, GcvChannels channels, GcvDepth masked,
                                double outside) {
  const GcvNode *first = channels.nodes[0], *inside = channels.inside;
  GcvSurveyDraft draft = {{.kind = kind,
                           .n_kernels = 2,
                           .n_inputs = channels.count,
                           .n_outputs = channels.count,
                           .depth = first->depth},
                          {{0, 0, first->width, first->height}, 1, 1}};
  /* A rectangle is all that needs reading, unless it is empty. */
  if (inside && inside->kind == GCV_NODE_REGION) {
    const gcv_s32 *edges = inside->values.s32;
    draft.survey.area = (GcvArea){edges[0], edges[1], edges[2] - edges[0], edges[3] - edges[1]};
    if (draft.survey.area.width == 0)
      draft.survey.area = (GcvArea){.width = 1};
    inside = NULL;
  }
  for (int c = 0; c < channels.count; c++)
    draft.routine.inputs[c] =
        inside ? gcv_node_step(GCV_STEP_CHOOSE, masked, masked, NULL, channels.nodes[c],
                               gcv_node_constant(first, masked, outside), inside)
               : channels.nodes[c];
  return draft;
}

GcvSurveyDraft gcv_survey_draft_counting(const GcvRoutineKind *kind, GcvChannels channels,
                                         int bins) {
  GcvSurveyDraft draft = gcv_survey_draft(kind, channels, GCV_S32, -1);
  draft.survey.bins = bins ? bins : (int)gcv_depths[draft.routine.depth].max + 1;
  return draft;
}

const GcvRoutine *gcv_survey_add(GcvSurveyDraft *draft, gsize table_size) {
  GcvSurvey *survey = &draft->survey;
  GcvRoutine *routine = &draft->routine;
  const gsize tiles = (gsize)survey->tiles_x * survey->tiles_y, tables = tiles * routine->n_inputs;
  survey->counters_offset = (int)(tables * table_size);
  survey->finished_offset =
      survey->counters_offset + (int)(tables * survey->bins * sizeof(gcv_u32));
  routine->gpu_workspace_size = survey->finished_offset + tiles * sizeof(gcv_u32);
  /* The CPU counts one channel of one tile at a time. */
  routine->cpu_workspace_size = survey->counters_offset + survey->bins * sizeof(gcv_u32);
  routine->parameters = survey;
  routine->parameters_size = sizeof *survey;
  return gcv_routine_add(routine);
}

int gcv_survey_count_rows(const GcvRoutine *routine, int run) {
  const gboolean is_tiled = ((const GcvSurvey *)routine->parameters)->tiles_in_pixel[0] > 0;
  return is_tiled && routine->n_inputs == 1 ? knob("TONE_ROWS", 8)
         : run == 4                         ? 4
                                            : knob("TONE_MROWS", 2);
}

void gcv_survey_describe(const GcvRoutine *routine, int number, const char *file,
                         GcvRoutineKernel *kernel) {
  const GcvSurvey *survey = routine->parameters;
  const gboolean has_few_bins = survey->bins <= GCV_FEW_BINS;
  kernel->file = file;
  gcv_define(kernel->definitions, "HAS_FEW_BINS %d", has_few_bins);
  if (routine->n_outputs)
    gcv_define(kernel->definitions, "BINS %d", survey->bins);

  if (number == 1) {
    kernel->run = kernel->tile_run = MIN(kernel->run, kernel->tile_run);
    kernel->block[0] = 32;
    kernel->block[1] = MAP_WARPS;
    gcv_define(kernel->definitions, "ROWS %d", gcv_survey_count_rows(routine, kernel->run));
    return;
  }
  kernel->run = 0;
  kernel->block[0] = SURVEY_THREADS;
  kernel->block[1] = 1;
  /* Bins in s32 mostly come from narrower samples. */
  if (routine->n_inputs == 1 && routine->inputs[0]->depth == GCV_S32)
    kernel->tile_run = 8;
  if (survey->bins)
    kernel->shared_bytes = GST_ROUND_UP_16(
        4 * (has_few_bins ? 32 * (GCV_FEW_BINS + 1) : GCV_ROUND_BINS + GCV_ROUND_BINS / 33 + 1));
  gcv_define(kernel->definitions, "SHARED_BYTES %d", kernel->shared_bytes);
  gcv_define(kernel->definitions, "IS_TILED %d", survey->tiles_in_pixel[0] > 0);
  gcv_define(kernel->definitions, "KNOB_LOADS %d", knob("TONE_LOADS", 4));
  gcv_define(kernel->definitions, "KNOB_ONE %s",
             knob("TONE_ADD", 0) ? "min(a->parameters.tiles_x, 1)" : "1");
}

void gcv_survey_launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvSurvey *survey = routine->parameters;
  const int tiles = survey->tiles_x * survey->tiles_y;
  const int runs =
      gcv_divide_up(survey->area.width, launcher->kernels[0].tile_run) * survey->area.height;
  static int per;
  if (!per)
    per = knob("TONE_PER", 2);
  const int blocks = MIN(launcher->n_multiprocessors * per / 2 / tiles,
                         gcv_divide_up(runs, launcher->kernels[0].block[0]));
  launcher->launch(launcher, 0, MAX(blocks, 1), tiles, NULL);
  if (routine->n_outputs) {
    const int run = launcher->kernels[1].run;
    launcher->launch(
        launcher, 1, gcv_divide_up(routine->width, 32 * run),
        gcv_divide_up(routine->height, MAP_WARPS * gcv_survey_count_rows(routine, run)), NULL);
  }
}
