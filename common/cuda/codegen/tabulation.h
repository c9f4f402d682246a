/* Finds the steps that a kernel had better look up. However many steps lead from one 8-bit sample
 * to another, a block can work out all 256 results once. */
#pragma once

#include "common/plan/schedule.h"

#define GCV_MAX_TABLES 12

typedef struct GcvTabulation GcvTabulation;

/* Free with g_free(). */
GcvTabulation *gcv_tabulation_new(const GcvSchedule *schedule, const GcvStage *stage);
/* The node by which to look a step up, or NULL if computing it is cheaper or the only way. */
const GcvNode *gcv_tabulation_index(const GcvTabulation *tabulation, const GcvNode *node);
