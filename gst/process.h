/* The way of one frame through an element: deferred to the next, forwarded, or computed. */
#pragma once

#include "gst/filter.h"

/* Takes the input. There is no output if the frame is dropped or the flow is not OK. */
GstFlowReturn gcv_process(GcvFilter *self, GstBuffer *input, GstBuffer **output);
/* Shows the element a frame that is dropped. */
void gcv_process_skip(GcvFilter *self, GstBuffer *input);
/* Forgets earlier frames. */
void gcv_process_reset(GcvFilter *self, gboolean ends_stream);
