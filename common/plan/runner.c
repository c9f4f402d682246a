#include "common/plan/runner.h"

#include "common/log/debug.h"
#include <string.h>

static void forget_schedule(GcvRunner *runner) {
  runner->backend->forget(runner);
  g_clear_pointer(&runner->schedule, gcv_schedule_free);
  while (runner->n_operations > 0)
    gcv_operation_unref(runner->operations[--runner->n_operations]);
}

void gcv_runner_free(GcvRunner *runner) {
  forget_schedule(runner);
  runner->backend->free(runner);
}

static gboolean has_schedule(const GcvRunner *runner, const GcvPlan *plan, GcvGoals goals) {
  return runner->schedule && runner->goals == goals && runner->n_operations == plan->n_operations &&
         memcmp(runner->operations, plan->operations, plan->n_operations * sizeof(gpointer)) == 0 &&
         (plan->n_operations > 0 || gcv_format_equal(&runner->input, plan->frames[0].format));
}

void gcv_runner_schedule(GcvRunner *runner, const GcvPlan *plan, GcvGoals goals) {
  if (has_schedule(runner, plan, goals))
    return;
  forget_schedule(runner);
  for (; runner->n_operations < plan->n_operations; runner->n_operations++)
    runner->operations[runner->n_operations] =
        gcv_operation_ref(plan->operations[runner->n_operations]);
  runner->input = *plan->frames[0].format;
  runner->goals = goals;
  runner->schedule = gcv_schedule_new(plan, goals);

  const GPtrArray *stages = runner->schedule->stages;
  guint count = 0, number = 0;
  for (guint i = 0; i < stages->len; i++)
    count += gcv_stage_count_kernels(stages->pdata[i]);
  for (guint i = 0; i < stages->len; i++) {
    const GcvStage *stage = stages->pdata[i];
    for (int k = 0; k < gcv_stage_count_kernels(stage); k++)
      GST_DEBUG("kernel %u of %u, %dx%d, covers %s", number + k + 1, count, stage->width,
                stage->height, stage->covers);
    number += gcv_stage_count_kernels(stage);
  }
}

gboolean gcv_runner_run(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                        GcvResults *results, GError **error) {
  const GcvFormat *format = gcv_plan_output_format(plan);
  GcvFrame frame;
  if (output && !gcv_frame_init(&frame, output, format, format, error))
    return FALSE;
  /* A routine that makes the output leaves its result anyway, which must not arrive a frame late.
   */
  GcvResults unused;
  if (!results && plan->n_operations && plan->operations[plan->n_operations - 1]->always_measures)
    results = &unused;
  for (int c = 0; results && c < GCV_MAX_CHANNELS; c++)
    gcv_accumulator_init(&results->accumulators[c]);
  gcv_runner_schedule(runner, plan,
                      (output ? GCV_GOAL_STORE : 0) | (results ? GCV_GOAL_MEASURE : 0));
  const gsize state_size = runner->schedule->state_size;
  if (state_size && state_size != runner->state_size) {
    runner->state_size = state_size;
    runner->age = 0;
  }
  const gboolean ok = runner->backend->run(runner, plan, output ? &frame : NULL, results, error);
  runner->age = ok ? runner->age + (state_size > 0) : 0;
  return ok;
}

GstBuffer *gcv_runner_run_into_pool(GcvRunner *runner, const GcvPlan *plan, GstBufferPool *pool,
                                    GcvResults *results, GError **error) {
  GstBuffer *output = NULL;
  const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool, &output, NULL);
  /* A GPU that has failed gives no memory either. */
  if (flow != GST_FLOW_OK && flow != GST_FLOW_FLUSHING && runner->backend->drain(runner, error)) {
    const GcvFormat *format = gcv_plan_output_format(plan);
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                "Out of %smemory for a %dx%d frame of %s.", runner->device ? "GPU " : "",
                format->width, format->height, gcv_type_name(format->type));
  }
  if (output && !gcv_runner_run(runner, plan, output, results, error))
    gst_clear_buffer(&output);
  return output;
}
