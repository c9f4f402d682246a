/* Where the results between stages go. */
#pragma once

#include "common/plan/schedule.h"

/* Joins the stages whose results need not leave a GPU's registers and shared memory, and gives
 * each scratch slot its offset. */
void gcv_schedule_lay_out_scratch(GcvSchedule *schedule);
