/* What the next stage of a schedule can compute in its one pass, and what it cannot. */
#pragma once

#include "common/plan/schedule.h"

/* Gives the stage the last window or routine that its results need at their own position, and its
 * kin. */
void gcv_stage_choose_windows(const GcvSchedule *schedule, GcvStage *stage);
/* The nodes that earlier stages must store. The cuts are as late as can be, so that steps run
 * once, after the window before them. */
GPtrArray *gcv_stage_find_cuts(const GcvSchedule *schedule, const GcvStage *stage);
