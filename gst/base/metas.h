/* What travels with a frame besides its pixels. */
#pragma once

#include "common/coordinates/movement.h"
#include "common/metas/results.h"
#include "gst/base/geometry.h"

/* How a picture moves: it is cropped, and then its element may move it. */
typedef struct {
  GcvRect crop;
  const GcvGeometry *geometry; /* or NULL */
  const GcvFrameContext *context;
  gboolean is_masked; /* a mask confines the element */
  gboolean has_map;   /* its operand says where pixels go, and the host cannot see that */
} GcvMove;

gboolean gcv_meta_describes_memory(GType api);
/* Copies timestamps, flags, and the metas that do not describe the old buffer's memory. */
void gcv_metas_copy(GstBuffer *to, GstBuffer *from);
/* Moves boxes, masks, overlays and other metas as the picture moves. The buffer is writable. */
void gcv_metas_move_boxes(GstBuffer *buffer, const GcvMove *move);
/* The same by any movement, from the cropped input. */
void gcv_metas_move_by(GstBuffer *buffer, const GcvMove *move, const GcvMovement *movement);
void gcv_metas_attach_result(GstBuffer *buffer, const GstStructure *result);
/* As gst_buffer_make_writable(), but keeps detections with every GStreamer release. */
GstBuffer *gcv_metas_make_writable(GstBuffer *buffer);

/* A picture that a meta lays over a part of the frame: a segmentation mask or an overlay. */

/* Its samples once the frame has moved, and with it their place from `from` to `to`. They are the
 * same buffer where the new place says it all. Samples of 0 fill what the picture does not cover.
 */
GstBuffer *gcv_meta_picture_move(GstBuffer *samples, const GcvMovement *movement,
                                 const double from[4], GcvRect to);
