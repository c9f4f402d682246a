/* What travels with a frame besides its pixels. */
#pragma once

#include "gst/geometry.h"

#define GCV_RESULT_META_NAME "GcvResultMeta"

/* How a picture moves: it is cropped, and then its element may move it. */
typedef struct {
  GcvRect crop;
  const GcvGeometry *geometry; /* or NULL */
  const GcvView *view;
} GcvMove;

void gcv_metas_register(void);
/* Copies timestamps, flags, and the metas that do not describe the old buffer's memory. */
void gcv_metas_copy(GstBuffer *to, GstBuffer *from);
/* Moves region and analytics boxes as the picture moves. */
void gcv_metas_move_boxes(GstBuffer *buffer, const GcvMove *move);
void gcv_metas_attach_result(GstBuffer *buffer, const GstStructure *result);
/* As gst_buffer_make_writable(), but keeps detections with every GStreamer release. */
GstBuffer *gcv_metas_make_writable(GstBuffer *buffer);
