/* What the elements after a pad do with its frames. */
#pragma once

#include <gst/gst.h>

/* Whether everything downstream asks for CUDA memory by name. Caps alone cannot tell: behind a tee,
 * one branch that asks hides another that takes anything and could not read it. */
gboolean gcv_pad_leads_to_cuda(GstPad *source_pad);
/* Whether a tee, or any other element that gains source pads, lies downstream. */
gboolean gcv_pad_fans_out(GstPad *source_pad);
