#include "common/graph/routine.h"

#include <string.h>

const GcvRoutine *gcv_routine_add(const GcvRoutine *description) {
  g_assert(description->parameters_size <= GCV_MAX_PARAMETER_BYTES);
  g_assert(description->n_kernels <= GCV_MAX_ROUTINE_KERNELS);
  const GcvNode *first = description->inputs[0];
  GcvRoutine *routine = gcv_graph_alloc(first->graph, sizeof *routine);
  *routine = *description;
  routine->width = routine->width ? routine->width : first->width;
  routine->height = routine->height ? routine->height : first->height;
  if (routine->parameters)
    routine->parameters =
        memcpy(gcv_graph_alloc(first->graph, GST_ROUND_UP_8(routine->parameters_size)),
               description->parameters, routine->parameters_size);

  for (int i = 1; i < routine->n_inputs; i++)
    g_assert(routine->inputs[i]->depth == first->depth &&
             routine->inputs[i]->width == first->width &&
             routine->inputs[i]->height == first->height);

  /* With no outputs, one node still stands for it in the schedule. */
  for (int i = 0; i < MAX(routine->n_outputs, 1); i++) {
    GcvNode *node = gcv_graph_add(first->graph, GCV_NODE_ROUTINE, routine->depth, routine->width,
                                  routine->height);
    node->routine = routine;
    node->n_inputs = routine->n_inputs + routine->n_lookups;
    memcpy(node->inputs, routine->inputs, sizeof routine->inputs);
    memcpy(node->inputs + routine->n_inputs, routine->lookups, sizeof routine->lookups);
    routine->outputs[i] = node;
  }
  return routine;
}

int gcv_routine_output_index(const GcvNode *node) {
  return node->id - node->routine->outputs[0]->id;
}

void gcv_define(GString *definitions, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_string_append(definitions, "#define GCV_");
  g_string_append_vprintf(definitions, format, arguments);
  g_string_append_c(definitions, '\n');
  va_end(arguments);
}
