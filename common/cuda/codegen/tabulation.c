#include "common/cuda/codegen/codegen-private.h"

/* In integer steps. */
#define COST_OF_LOOKUP 3

/* One for each node. */
struct GcvTabulation {
  const GcvNode *source; /* all that the node depends on; NULL for a constant */
  int cost;
};

static GcvTabulation trace_step(const GcvTabulation *known, const GcvNode *node) {
  const gboolean is_dear = node->step.work != GCV_S32 || node->step.table_size;
  GcvTabulation trace = {NULL, is_dear ? COST_OF_LOOKUP : 1};
  for (int i = 0; i < node->n_inputs; i++) {
    const GcvTabulation *input = &known[node->inputs[i]->id];
    if (!input->source)
      continue;
    if (input->source->depth != GCV_U8 || (trace.source && trace.source != input->source))
      return (GcvTabulation){node};
    trace.source = input->source;
    trace.cost = MIN(trace.cost + input->cost, COST_OF_LOOKUP);
  }
  return trace;
}

GcvTabulation *gcv_tabulation_new(const GcvSchedule *schedule, const GcvStage *stage) {
  const GPtrArray *nodes = schedule->graph->nodes;
  GcvTabulation *traces = g_new0(GcvTabulation, nodes->len);
  for (guint id = 0; id < nodes->len; id++) {
    const GcvNode *node = nodes->pdata[id];
    if (node->kind == GCV_NODE_STEP && !gcv_schedule_find(schedule, stage->index, node))
      traces[id] = trace_step(traces, node);
    else if (node->kind != GCV_NODE_CONSTANT && node->kind != GCV_NODE_MOMENT)
      traces[id].source = node;
  }
  return traces;
}

const GcvNode *gcv_tabulation_index(const GcvTabulation *tabulation, const GcvNode *node) {
  const GcvTabulation *trace = &tabulation[node->id];
  /* The entries of a wider table meet in banks, which only doubles are worth. */
  const gboolean pays = node->depth == GCV_U8
                            ? trace->cost >= COST_OF_LOOKUP
                            : node->step.work == GCV_F64 && node->depth != GCV_F64;
  return pays && trace->cost > 0 ? trace->source : NULL;
}
