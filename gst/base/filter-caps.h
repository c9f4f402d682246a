/* GcvFilter's part in negotiation. gst/negotiation.c works out the caps themselves. */
#pragma once

#include "gst/base/filter.h"

/* In context.c. Answers the stock elements on other branches, whose queries never reach us. */
void gcv_filter_watch_for_askers(GcvFilter *self);

void gcv_filter_class_init_caps(GstBaseTransformClass *transform);
gboolean gcv_filter_answer_caps_query(GcvFilter *self, GstPadDirection direction, GstQuery *query);
/* Negotiation fails then too, but that is no error. In stopping, the sink pad is the last. */
gboolean gcv_filter_is_output_flushing(GcvFilter *self);
void gcv_filter_explain_negotiation(GcvFilter *self, GstCaps *in);
void gcv_filter_set_crop_size(GcvFilter *self, int width, int height);
void gcv_filter_follow_crop(GcvFilter *self, GstBuffer *buffer);
