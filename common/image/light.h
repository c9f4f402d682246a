/* What light a frame's colours stand for: their transfer function and primaries. */
#pragma once

#include "common/image/format.h"

typedef enum { GCV_TRANSFER_SDR, GCV_TRANSFER_PQ, GCV_TRANSFER_HLG } GcvTransfer;

/* As in OpenCV and videoconvert, all SDR curves count as one, and so do the primaries of BT.601,
 * BT.709 and sRGB. Those together are ordinary light. */
GcvTransfer gcv_transfer_of(const GcvFormat *format);
GstVideoColorPrimaries gcv_primaries_of(const GcvFormat *format);

gboolean gcv_format_has_ordinary_light(const GcvFormat *format);
gboolean gcv_format_has_same_light(const GcvFormat *a, const GcvFormat *b);
/* Keeps the format's range and matrix. */
void gcv_format_take_light(GcvFormat *format, const GcvFormat *from);
