/* What the routines of tone.h share. Their parameters are a GcvSurvey. */
#pragma once

#include "common/ops/tone/tone.h"
#include "kernels/ops/tone/tone.h"

#define GCV_SURVEY_KIND(cpu, kernels)                                                              \
  { "tone.h", "GcvSurvey", cpu, kernels, gcv_survey_launch }

typedef struct {
  GcvRoutine routine;
  GcvSurvey survey;
} GcvSurveyDraft;

/* One tile, and an output for each channel. Where a mask decides what is inside, samples outside
 * become `outside` in the depth `masked`. */
GcvSurveyDraft gcv_survey_draft(const GcvRoutineKind *kind, GcvChannels channels, GcvDepth masked,
                                double outside);
/* The same with a counter for each value of the channels' depth, or for each of `bins`. */
GcvSurveyDraft gcv_survey_draft_counting(const GcvRoutineKind *kind, GcvChannels channels,
                                         int bins);
/* Lays out the workspace, with tables of this size for each tile and channel. */
const GcvRoutine *gcv_survey_add(GcvSurveyDraft *draft, gsize table_size);

/* That a thread maps. */
int gcv_survey_count_rows(const GcvRoutine *routine, int run);
void gcv_survey_describe(const GcvRoutine *routine, int number, const char *file,
                         GcvRoutineKernel *kernel);
void gcv_survey_launch(const GcvRoutine *routine, GcvLauncher *launcher);
