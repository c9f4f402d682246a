/* What travels with a frame besides its pixels. */
#pragma once

#include "gst/element.h"

#define GCV_RESULT_META_NAME "GcvResultMeta"

void gcv_metas_register(void);
/* Copies timestamps, flags, and the metas that do not describe the old buffer's memory. */
void gcv_metas_copy(GstBuffer *to, GstBuffer *from);
/* Moves region and analytics boxes as the picture moves: it is cropped, then turned. */
void gcv_metas_move_boxes(GstBuffer *buffer, GcvRect crop, GcvOrientation orientation);
void gcv_metas_attach_result(GstBuffer *buffer, const GstStructure *result);
/* As gst_buffer_make_writable(), but keeps detections with every GStreamer release. */
GstBuffer *gcv_metas_make_writable(GstBuffer *buffer);
