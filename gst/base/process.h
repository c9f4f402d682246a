/* The way of one frame through an element: deferred to the next, forwarded, or computed. */
#pragma once

#include "gst/base/lookahead.h"

/* Takes the input. There is no output if the frame is dropped or waits, or the flow is not OK. */
GstFlowReturn gcv_process(GcvFilter *self, GstBuffer *input, GstBuffer **output);
/* Takes the copy and the data out of a frame whose wait is over. */
GstFlowReturn gcv_process_waiting(GcvFilter *self, GcvWaitingFrame *frame, GstBuffer **output);
/* Forgets earlier frames. */
void gcv_process_reset(GcvFilter *self, gboolean ends_stream);
