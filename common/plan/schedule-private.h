/* What the parts of scheduling share. */
#pragma once

#include "common/plan/schedule.h"

/* What the next stage of a schedule can compute in its one pass, and what it cannot. */

/* Gives the stage the last window or routine that its results need at their own position, and its
 * kin. */
void gcv_stage_choose_windows(const GcvSchedule *schedule, GcvStage *stage);
/* The nodes that earlier stages must store. The cuts are as late as can be, so that steps run
 * once, after the window before them. */
GPtrArray *gcv_stage_find_cuts(const GcvSchedule *schedule, const GcvStage *stage);

/* Where the results between stages go. */

/* Joins the stages whose results need not leave a GPU's registers and shared memory, and gives
 * each scratch slot its offset. */
void gcv_schedule_lay_out_scratch(GcvSchedule *schedule);
