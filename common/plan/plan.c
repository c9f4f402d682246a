#include "common/plan/plan.h"

/* A unit of weight is at most 24 bytes of a kernel's arguments, of which CUDA allows 4096. The
 * rest is for one more operation and a window's taps, or a routine's parameters. */
#define MAX_WEIGHT 64

static void add_frame(GcvPlan *plan, const GcvFrame *frame, const GcvFormat *format) {
  GcvFrame *added = &plan->frames[plan->n_frames++];
  *added = *frame;
  added->format = format;
  gst_buffer_ref(added->buffer);
}

void gcv_plan_init(GcvPlan *plan, const GcvFrame *input) {
  plan->n_operations = plan->n_frames = plan->weight = 0;
  add_frame(plan, input, input->format);
}

void gcv_plan_clear(GcvPlan *plan) {
  while (plan->n_frames > 0)
    gst_buffer_unref(plan->frames[--plan->n_frames].buffer);
  while (plan->n_operations > 0) {
    gcv_operation_unref(plan->operations[--plan->n_operations]);
    g_clear_pointer(&plan->frame_data[plan->n_operations], g_bytes_unref);
  }
}

void gcv_plan_append(GcvPlan *plan, GcvOperation *operation, const GcvFrame *operand,
                     const GcvFrame *mask, GBytes *frame_data) {
  /* The plan may outlive the element, so its formats are those that its operations hold. */
  if (plan->n_operations == 0)
    plan->frames[0].format = &operation->in;
  plan->frame_data[plan->n_operations] = frame_data;
  memset(plan->moments[plan->n_operations], 0, sizeof *plan->moments);
  plan->operations[plan->n_operations++] = gcv_operation_ref(operation);
  plan->weight += operation->weight;
  if (operation->operand.type)
    add_frame(plan, operand, &operation->operand);
  if (operation->mask.type)
    add_frame(plan, mask, &operation->mask);
}

gboolean gcv_plan_has_room(const GcvPlan *plan) {
  return plan->n_operations < GCV_MAX_OPERATIONS && plan->n_frames + 2 <= GCV_MAX_FRAMES &&
         plan->weight <= MAX_WEIGHT;
}

const GcvFormat *gcv_plan_output_format(const GcvPlan *plan) {
  return plan->n_operations ? &plan->operations[plan->n_operations - 1]->out
                            : plan->frames[0].format;
}
