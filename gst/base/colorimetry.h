/* Which transfer function and primaries an element's output has. */
#pragma once

#include "gst/base/negotiation.h"

/* Labels fixed output caps, which it takes over, as far as `allowed` leaves that open. */
GstCaps *gcv_colorimetry_choose(const GcvNegotiation *negotiation, GstPad *source_pad,
                                const GcvFormat *in, GstCaps *caps, const GstCaps *allowed);
