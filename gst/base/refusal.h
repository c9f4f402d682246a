/* What to tell the user when negotiation fails. */
#pragma once

#include "gst/base/negotiation.h"

/* Why there is no output for these input caps. */
GError *gcv_explain_caps(const GcvNegotiation *negotiation, GstPad *source_pad, const GstCaps *in);
