/* What the elements after a pad do with its frames. */
#pragma once

#include <gst/gst.h>

gboolean gcv_pad_leads_to_cuda(GstPad *source_pad);
