/* What cudapair needs to know of the elements around it, and no query tells. */
#pragma once

#include <gst/gst.h>

/* Follows a source pad through bins, queues, tees and the like. TRUE if there is no telling. */
gboolean gcv_pad_leads_to_our_element(GstPad *src);
/* videotestsrc draws GRAY8 in limited range, and does not say so in its caps. */
gboolean gcv_pad_gets_grey_test_pattern(GstPad *sink);
/* Whether anyone waits for an element in this one's pipeline to add a pad. */
gboolean gcv_pipeline_links_late(GstElement *element);
