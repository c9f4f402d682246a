#include "common/plan/runner.h"

#include "common/log/debug.h"
#include "common/plan/gpu.h"

static void free_schedule(GcvRunner *runner, GcvSchedule *schedule) {
  if (schedule->program)
    runner->backend->free_program(runner, schedule->program);
  gcv_schedule_free(schedule);
}

void gcv_runner_free(GcvRunner *runner) {
  gcv_stopgap_clear(&runner->stopgap);
  for (int i = 0; i < GCV_MAX_SCHEDULES && runner->schedules[i]; i++)
    free_schedule(runner, runner->schedules[i]);
  runner->backend->free(runner);
}

static void log_kernels(const GcvSchedule *schedule) {
  const GPtrArray *stages = schedule->stages;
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

static gboolean may_come_again(const GcvSchedule *schedule) {
  for (int i = 0; i < schedule->n_operations; i++)
    if (g_atomic_int_get(&schedule->operations[i]->is_retired))
      return FALSE;
  return TRUE;
}

/* Frees at least the last place, and returns the first that is free. */
static int make_room(GcvRunner *runner) {
  int n_kept = 0;
  for (int i = 0; i < GCV_MAX_SCHEDULES; i++) {
    GcvSchedule *schedule = g_steal_pointer(&runner->schedules[i]);
    if (schedule && n_kept < GCV_MAX_SCHEDULES - 1 && may_come_again(schedule))
      runner->schedules[n_kept++] = schedule;
    else if (schedule)
      free_schedule(runner, schedule);
  }
  return n_kept;
}

static GcvSchedule *find_schedule(GcvRunner *runner, const GcvPlan *plan, GcvGoals goals) {
  GcvSchedule **schedules = runner->schedules;
  int at = 0;
  while (at < GCV_MAX_SCHEDULES && schedules[at] &&
         !gcv_schedule_serves(schedules[at], plan, goals))
    at++;
  if (at == GCV_MAX_SCHEDULES || !schedules[at]) {
    at = make_room(runner);
    schedules[at] = gcv_schedule_new(plan, goals);
    log_kernels(schedules[at]);
  }
  GcvSchedule *found = schedules[at];
  for (; at > 0; at--)
    schedules[at] = schedules[at - 1];
  return schedules[0] = found;
}

gboolean gcv_runner_prepare(GcvRunner *runner, const GcvPlan *plan, GcvGoals goals,
                            gboolean *is_ready, GError **error) {
  GcvSchedule *schedule = find_schedule(runner, plan, goals);
  if (!schedule->program && !runner->backend->prepare(runner, schedule, error))
    return FALSE;
  if (is_ready)
    *is_ready = runner->backend->is_ready(runner, schedule);
  return TRUE;
}

static GcvOutcome submit(GcvRunner *runner, GcvSchedule *schedule, const GcvPlan *plan,
                         const GcvFrame *output, GError **error) {
  GError *failure = NULL;
  if (gcv_gpu_precompile(schedule, plan, &failure) &&
      runner->backend->submit(runner, schedule, plan, output, &failure))
    return GCV_DONE;
  if (!failure)
    return GCV_NOT_READY;
  g_propagate_error(error, failure);
  return GCV_FAILED;
}

GcvOutcome gcv_runner_try(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                          GcvResults *results, GcvTicket *ticket, GError **error) {
  const GcvFormat *format = gcv_plan_output_format(plan);
  GcvFrame frame;
  if (output && !gcv_frame_init(&frame, output, format, format, error))
    return GCV_FAILED;
  /* For the plans that start from it. */
  if (output && gcv_frame_scan(&plan->frames[0]))
    GST_BUFFER_FLAG_SET(output, GST_VIDEO_BUFFER_FLAG_INTERLACED);
  /* A routine that makes the output leaves its result anyway, which must not arrive a frame late.
   */
  GcvResults unused;
  if (!results && !ticket && plan->n_operations &&
      plan->operations[plan->n_operations - 1]->always_measures)
    results = &unused;
  GcvSchedule *schedule = find_schedule(
      runner, plan, (output ? GCV_GOAL_STORE : 0) | (results || ticket ? GCV_GOAL_MEASURE : 0));

  const gsize state_size = schedule->state_size;
  const gint64 age = runner->age;
  if (state_size && state_size != runner->state_size)
    runner->age = 0;
  runner->n_tickets = ticket ? ticket->capacity : 1;
  GcvOutcome outcome = submit(runner, schedule, plan, output ? &frame : NULL, error);
  if (outcome == GCV_NOT_READY) {
    runner->age = age;
    return outcome;
  }
  if (outcome == GCV_DONE && ticket)
    runner->backend->issue_ticket(runner, schedule, ticket);
  if (outcome == GCV_DONE && results && !runner->backend->collect(runner, schedule, results, error))
    outcome = GCV_FAILED;
  runner->state_size = state_size ? state_size : runner->state_size;
  runner->age = outcome == GCV_DONE ? runner->age + (state_size > 0) : 0;
  return outcome;
}

gboolean gcv_runner_run(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                        GcvResults *results, GError **error) {
  const GcvOutcome outcome = gcv_runner_try(runner, plan, output, results, NULL, error);
  if (outcome == GCV_DONE)
    gcv_stopgap_note(runner, plan);
  return outcome == GCV_NOT_READY ? gcv_stopgap_run(runner, plan, output, results, error)
                                  : outcome == GCV_DONE;
}

GstBuffer *gcv_runner_acquire(GcvRunner *runner, GstBufferPool *pool, const GcvFormat *format,
                              GError **error) {
  GstBuffer *buffer = NULL;
  const GstFlowReturn flow = gst_buffer_pool_acquire_buffer(pool, &buffer, NULL);
  /* A GPU that has failed gives no memory either. */
  if (flow != GST_FLOW_OK && flow != GST_FLOW_FLUSHING && runner->backend->drain(runner, error))
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
                "Out of %smemory for a %dx%d frame of %s.", runner->device ? "GPU " : "",
                format->width, format->height, gcv_type_name(format->type));
  return buffer;
}

GstBuffer *gcv_runner_run_into_pool(GcvRunner *runner, const GcvPlan *plan, GstBufferPool *pool,
                                    GcvResults *results, GError **error) {
  GstBuffer *output = gcv_runner_acquire(runner, pool, gcv_plan_output_format(plan), error);
  if (output && !gcv_runner_run(runner, plan, output, results, error))
    gst_clear_buffer(&output);
  return output;
}
