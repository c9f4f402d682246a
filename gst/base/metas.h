/* What travels with a frame besides its pixels. */
#pragma once

#include "gst/base/geometry.h"

#define GCV_RESULT_META_NAME "GcvResultMeta"

/* How a picture moves: it is cropped, and then its element may move it. */
typedef struct {
  GcvRect crop;
  const GcvGeometry *geometry; /* or NULL */
  const GcvView *view;
  gboolean is_masked; /* a mask confines the element */
} GcvMove;

void gcv_metas_register(void);
gboolean gcv_meta_describes_memory(GType api);
/* Copies timestamps, flags, and the metas that do not describe the old buffer's memory. */
void gcv_metas_copy(GstBuffer *to, GstBuffer *from);
/* Moves boxes, masks, overlays and other metas as the picture moves. The buffer is writable. */
void gcv_metas_move_boxes(GstBuffer *buffer, const GcvMove *move);
/* A buffer has one result meta. An earlier result becomes the field "previous" of the new one. */
void gcv_metas_attach_result(GstBuffer *buffer, const GstStructure *result);
/* As gst_buffer_make_writable(), but keeps detections with every GStreamer release. */
GstBuffer *gcv_metas_make_writable(GstBuffer *buffer);
