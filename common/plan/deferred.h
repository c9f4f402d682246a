/* Memory that holds a plan in place of pixels, and runs it if anyone maps it. */
#pragma once

#include "common/plan/runner.h"

/* Takes over the plan. */
GstMemory *gcv_deferred_new(GcvPlan *plan, const GcvRunner *runner);
/* The plan of a deferred buffer that nobody else holds and that the runner can continue, or NULL.
 */
GcvPlan *gcv_deferred_peek_plan(GstBuffer *buffer, const GcvRunner *runner);
/* Call after appending to the plan. */
void gcv_deferred_update(GstBuffer *buffer);
