/* Which transfer function and primaries an element's output has. */
#pragma once

#include "gst/base/negotiation.h"

/* Whether these caps are HDR or of a wide gamut, and lead only to 8-bit encoders and displays. */
gboolean gcv_colorimetry_needs_sdr(GstPad *source_pad, const GstCaps *caps);

/* Labels fixed output caps, which it takes over, as far as `allowed` leaves that open. */
GstCaps *gcv_colorimetry_choose(const GcvNegotiation *negotiation, GstPad *source_pad,
                                const GcvFormat *in, GstCaps *caps, const GstCaps *allowed);
