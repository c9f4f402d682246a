#include "common/cpu/row-makers.h"

#include <string.h>

#include "common/rows/samples.h"

#define MAX_STEPS 32
/* Where looking bytes up is slow, it costs as much as this many steps on whole numbers. */
#define SLOW_LOOKUP_COST 4

static gboolean is_one_number(const GcvBundle *bundle) {
  const GcvNode *lead = gcv_bundle_lead(bundle);
  for (int lane = 0; lane < bundle->lanes; lane++) {
    const GcvNode *node = bundle->nodes[lane];
    if (node && (node->kind != GCV_NODE_CONSTANT ||
                 memcmp(&node->values, &lead->values, gcv_depths[lead->depth].size) != 0))
      return FALSE;
  }
  return TRUE;
}

/* Moves from a step to its input, if it has only one that varies. */
static gboolean step_back(GcvBundle *bundle, const GcvSchedule *schedule, int stage) {
  const GcvNode *lead = gcv_bundle_lead(bundle);
  if (lead->kind != GCV_NODE_STEP || !gcv_bundle_follows_lead(bundle, schedule, stage))
    return FALSE;
  GcvBundle varying = {0};
  for (int i = 0; i < lead->n_inputs; i++) {
    const GcvBundle input = gcv_bundle_inputs(bundle, i);
    if (is_one_number(&input))
      continue;
    if (gcv_bundle_lead(&input)->kind == GCV_NODE_CONSTANT ||
        (varying.lanes && !gcv_bundle_equal(&varying, &input)))
      return FALSE;
    varying = input;
  }
  *bundle = varying;
  return varying.lanes > 0;
}

static void run_step(const GcvNode *node, double samples[GCV_BYTE_VALUES]) {
  double rows[GCV_MAX_STEP_INPUTS][GCV_BYTE_VALUES];
  GcvStepInput inputs[GCV_MAX_STEP_INPUTS];
  for (int i = 0; i < node->n_inputs; i++) {
    const GcvNode *input = node->inputs[i];
    inputs[i] = (GcvStepInput){input->depth};
    if (input->kind == GCV_NODE_CONSTANT)
      gcv_samples_fill(rows[i], &input->values, gcv_depths[input->depth].size, GCV_BYTE_VALUES);
    else
      memcpy(rows[i], samples, sizeof rows[i]);
  }
  GcvCpuStep *step = gcv_cpu_step_new(node, inputs);
  gcv_cpu_step_run(step, (const void *[]){rows[0], rows[1], rows[2]}, samples, GCV_BYTE_VALUES);
  gcv_cpu_step_free(step);
}

guint8 *gcv_cpu_tabulate(GcvBundle bundle, const GcvSchedule *schedule, int stage,
                         GcvBundle *source) {
  const GcvNode *steps[MAX_STEPS];
  int n_steps = 0, cost = 0;
  if (gcv_bundle_lead(&bundle)->depth != GCV_U8)
    return NULL;
  for (int i = 0; i < MAX_STEPS; i++) {
    steps[i] = gcv_bundle_lead(&bundle);
    if (!step_back(&bundle, schedule, stage))
      break;
    if (gcv_bundle_lead(&bundle)->depth == GCV_U8) {
      *source = bundle;
      n_steps = i + 1;
    }
  }
  for (int i = 0; i < n_steps; i++)
    cost +=
        gcv_depth_is_real(steps[i]->step.work) || steps[i]->step.table_size ? SLOW_LOOKUP_COST : 1;
  if (cost < (gcv_lookups_are_quick() ? 2 : SLOW_LOOKUP_COST))
    return NULL;

  double samples[GCV_BYTE_VALUES] = {0};
  for (int value = 0; value < GCV_BYTE_VALUES; value++)
    ((guint8 *)samples)[value] = value;
  while (n_steps > 0)
    run_step(steps[--n_steps], samples);
  return g_memdup2(samples, GCV_BYTE_VALUES);
}
