/* The size and pixel aspect ratio of a scaler's output. */
#pragma once

#include "gst/negotiation.h"

/* Leaves to downstream what the settings do not fix. */
void gcv_sizing_open(const GcvNegotiation *negotiation, GstStructure *structure);
/* Keeps the picture's shape on a screen: by the size if that is free, else by the pixels' shape. */
void gcv_sizing_fixate(const GcvNegotiation *negotiation, const GcvFormat *in,
                       GstStructure *structure);
