/* What a live stream runs while its kernels compile: the settings of the frame before, where nobody
 * is misled by them, or else the new ones, an operation at a time and on the CPU where need be. */
#include "common/log/debug.h"
#include "common/memory/pool.h"
#include "common/plan/runner.h"

struct GcvStandIns {
  GcvRunner *cpu, *gpu;
  GstBufferPool *pools[GCV_MAX_OPERATIONS]; /* of pinned frames, which both can use */
};

static GcvRunner *new_spare(const GcvRunner *runner) {
  GcvRunner *spare = runner->backend->new_runner(runner->device, runner);
  spare->owner = runner->owner;
  spare->hurries = spare->is_spare = TRUE;
  return spare;
}

static void free_stand_ins(GcvStandIns *stand_ins) {
  for (int i = 0; i < GCV_MAX_OPERATIONS; i++)
    g_clear_pointer(&stand_ins->pools[i], gcv_pool_stop);
  gcv_runner_free(stand_ins->cpu);
  gcv_runner_free(stand_ins->gpu);
  g_free(stand_ins);
}

static void forget_shown(GcvStopgap *stopgap) {
  while (stopgap->n_shown > 0)
    gcv_operation_unref(stopgap->shown[--stopgap->n_shown]);
}

void gcv_stopgap_clear(GcvStopgap *stopgap) {
  forget_shown(stopgap);
  g_clear_pointer(&stopgap->stand_ins, free_stand_ins);
}

static void remember_shown(GcvStopgap *stopgap, const GcvPlan *plan) {
  if (stopgap->n_shown == plan->n_operations &&
      memcmp(stopgap->shown, plan->operations, plan->n_operations * sizeof(gpointer)) == 0)
    return;
  forget_shown(stopgap);
  for (; stopgap->n_shown < plan->n_operations; stopgap->n_shown++)
    stopgap->shown[stopgap->n_shown] = gcv_operation_ref(plan->operations[stopgap->n_shown]);
}

/* One operation of a plan as a plan of its own. *next_frame is its operand's or its mask's. */
static void take_part(GcvPlan *part, const GcvPlan *plan, int index, const GcvFrame *input,
                      int *next_frame) {
  GcvOperation *operation = plan->operations[index];
  const GcvFrame *operand = operation->operand.type ? &plan->frames[(*next_frame)++] : NULL;
  const GcvFrame *mask = operation->mask.type ? &plan->frames[(*next_frame)++] : NULL;
  GBytes *data = plan->frame_data[index];
  gcv_plan_init(part, input);
  gcv_plan_append(part, operation, operand, mask, data ? g_bytes_ref(data) : NULL);
  memcpy(part->moments[0], plan->moments[index], sizeof *part->moments);
}

void gcv_stopgap_compile_ahead(const GcvRunner *runner, GcvOperation *operation, GcvGoals goals,
                               const GcvFrame *like) {
  GcvRunner *spare = new_spare(runner);
  GcvPlan part;
  gcv_plan_init(&part, like);
  gcv_plan_append(&part, operation, like, like, NULL);
  gcv_runner_prepare(spare, &part, goals, NULL, NULL);
  gcv_plan_clear(&part);
  gcv_runner_free(spare);
}

/* So that a change in one element of a chain leaves the others' heavy work on the GPU. */
static void compile_parts(const GcvRunner *runner, const GcvPlan *plan) {
  for (int i = 0; i < plan->n_operations; i++) {
    GcvOperation *operation = plan->operations[i];
    const gboolean measures = operation->can_measure && i == plan->n_operations - 1;
    if (operation->is_costly)
      gcv_stopgap_compile_ahead(
          runner, operation, GCV_GOAL_STORE | (measures ? GCV_GOAL_MEASURE : 0), &plan->frames[0]);
  }
}

void gcv_stopgap_note(GcvRunner *runner, const GcvPlan *plan) {
  GcvStopgap *stopgap = &runner->stopgap;
  remember_shown(stopgap, plan);
  g_clear_pointer(&stopgap->stand_ins, free_stand_ins);
  if (runner->hurries && runner->device && plan->n_operations > 1 && !stopgap->has_compiled_parts) {
    stopgap->has_compiled_parts = TRUE;
    compile_parts(runner, plan);
  }
}

static gboolean have_same_side(const GcvFormat *a, const GcvFormat *b) {
  return a->type && b->type ? gcv_format_equal(a, b) : a->type == b->type;
}

static gboolean can_stand_for(const GcvOperation *old, const GcvOperation *asked) {
  return old->may_lag && asked->may_lag && g_str_equal(old->name, asked->name) &&
         gcv_format_equal(&old->in, &asked->in) && gcv_format_equal(&old->out, &asked->out) &&
         have_same_side(&old->operand, &asked->operand) && have_same_side(&old->mask, &asked->mask);
}

/* The old plan borrows its references. */
static gboolean find_old_plan(const GcvStopgap *stopgap, const GcvPlan *plan, GcvPlan *old) {
  if (stopgap->n_shown != plan->n_operations)
    return FALSE;
  *old = *plan;
  gboolean differs = FALSE;
  for (int i = 0; i < plan->n_operations; i++) {
    old->operations[i] = stopgap->shown[i];
    if (old->operations[i] == plan->operations[i])
      continue;
    if (plan->frame_data[i] || !can_stand_for(old->operations[i], plan->operations[i]))
      return FALSE;
    differs = TRUE;
  }
  return differs;
}

static GcvOutcome run_on_cpu(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                             GcvResults *results, GError **error) {
  /* The host's copy of the output may still be on its way up, for an earlier frame. */
  if (!runner->backend->drain(runner, error))
    return GCV_FAILED;
  return gcv_runner_try(runner->stopgap.stand_ins->cpu, plan, output, results, NULL, error);
}

static GcvOutcome run_part(GcvRunner *runner, const GcvPlan *part, GstBuffer *output,
                           GcvResults *results, GError **error) {
  const GcvOperation *operation = part->operations[0];
  GcvOutcome outcome = GCV_NOT_READY;
  if (operation->has_state && (results || !operation->is_neutral)) {
    /* Only this runner has the state, unless that starts afresh. */
    runner->hurries = runner->age == 0;
    outcome = gcv_runner_try(runner, part, output, results, NULL, error);
    runner->hurries = TRUE;
  } else if (operation->is_costly) {
    outcome = gcv_runner_try(runner->stopgap.stand_ins->gpu, part, output, results, NULL, error);
  }
  return outcome == GCV_NOT_READY ? run_on_cpu(runner, part, output, results, error) : outcome;
}

static GstBuffer *acquire_between(GcvStandIns *stand_ins, int index, const GcvFormat *format,
                                  GError **error) {
  GstBufferPool *old = stand_ins->pools[index];
  stand_ins->pools[index] =
      stand_ins->gpu->backend->decide_pool(stand_ins->gpu, format, FALSE, NULL, old);
  if (old && old != stand_ins->pools[index])
    gcv_pool_stop(old);
  return gcv_runner_acquire(stand_ins->gpu, stand_ins->pools[index], format, error);
}

static gboolean run_in_parts(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                             GcvResults *results, GError **error) {
  GcvFrame input = plan->frames[0];
  g_autoptr(GstBuffer) between = NULL;
  gboolean ok = TRUE;
  for (int i = 0, next_frame = 1; ok && i < plan->n_operations; i++) {
    const GcvFormat *format = &plan->operations[i]->out;
    GcvPlan part;
    take_part(&part, plan, i, &input, &next_frame);
    gst_clear_buffer(&between);
    if (i == plan->n_operations - 1)
      ok = run_part(runner, &part, output, results, error) == GCV_DONE;
    else
      ok = (between = acquire_between(runner->stopgap.stand_ins, i, format, error)) &&
           run_part(runner, &part, between, NULL, error) == GCV_DONE &&
           gcv_frame_init(&input, between, format, format, error);
    gcv_plan_clear(&part);
  }
  return ok;
}

gboolean gcv_stopgap_run(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                         GcvResults *results, GError **error) {
  GcvStopgap *stopgap = &runner->stopgap;
  GcvPlan old;
  const gboolean has_old = find_old_plan(stopgap, plan, &old);
  const GcvOutcome outcome =
      has_old ? gcv_runner_try(runner, &old, output, results, NULL, error) : GCV_NOT_READY;
  /* Frames that were forwarded have had no kernel, and a copy costs the CPU least. */
  const gboolean copies =
      has_old && old.n_operations == 1 && old.operations[0]->is_neutral && !results;
  GST_DEBUG_OBJECT(runner->owner, "a kernel is not ready, so this frame runs %s",
                   outcome == GCV_NOT_READY && !copies ? "in parts" : "with the old settings");
  if (outcome != GCV_NOT_READY)
    return outcome == GCV_DONE;

  if (!stopgap->stand_ins) {
    stopgap->stand_ins = g_new(GcvStandIns, 1);
    *stopgap->stand_ins = (GcvStandIns){gcv_cpu_backend.new_runner(NULL, NULL), new_spare(runner)};
  }
  if (copies)
    return run_on_cpu(runner, &old, output, NULL, error) == GCV_DONE;
  remember_shown(stopgap, plan);
  return plan->n_operations > 0 ? run_in_parts(runner, plan, output, results, error)
                                : run_on_cpu(runner, plan, output, results, error) == GCV_DONE;
}
