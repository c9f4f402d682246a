#include "gst/pair/input.h"

#include "common/image/frame.h"
#include "common/metas/copy.h"
#include "common/metas/detections.h"
#include "gst/base/metas.h"

GstBuffer *gcv_boxes_keep(GstBuffer *buffer) {
  GstBuffer *kept = gst_buffer_new();
  gcv_metas_copy(kept, buffer);
  GstMeta *crop = (GstMeta *)gst_buffer_get_video_crop_meta(buffer);
  if (crop)
    crop->info->transform_func(kept, crop, buffer, _gst_meta_transform_copy,
                               &(GstMetaTransformCopy){.size = -1});
  gst_buffer_unref(buffer);
  return kept;
}

static void copy_detections(GstBuffer *to, GstBuffer *from) {
  gpointer state = NULL;
  for (GstMeta *region; (region = gst_buffer_iterate_meta_filtered(
                             from, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)
    region->info->transform_func(to, region, from, _gst_meta_transform_copy,
                                 &(GstMetaTransformCopy){.size = -1});
  if (gcv_analytics_copy(to, from))
    return;
  g_autoptr(GArray) detections = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
  gcv_detections_read(from, detections);
  for (guint i = 0; i < detections->len; i++)
    if (g_array_index(detections, GcvDetection, i).record >= 0)
      gcv_detections_add_region(to, &g_array_index(detections, GcvDetection, i));
}

gboolean gcv_boxes_attach(GstBuffer **main, const GstCaps *caps, const GcvSideStream *stream) {
  const GcvSideFrame *side = &stream->current.frame;
  GcvFormat format = {0};
  gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &format.width, "height",
                    G_TYPE_INT, &format.height, NULL);
  GcvProjection to_main;
  const gboolean has_way =
      gcv_trail_connect(&(GcvPicture){side->buffer, side->format.width, side->format.height},
                        &(GcvPicture){*main, format.width, format.height},
                        gcv_side_stream_shares_source(stream), &to_main);
  GcvMovement movement = gcv_movement_of_matrix(
      to_main, gcv_frame_crop(side->buffer, &side->format), gcv_frame_crop(*main, &format));
  movement.is_flat = !has_way;

  g_autoptr(GstBuffer) moved = gst_buffer_new();
  copy_detections(moved, side->buffer);
  gcv_metas_move_by(moved,
                    &(GcvMove){.context = &(GcvFrameContext){.in = &side->format, .out = &format}},
                    &movement);
  *main = gcv_metas_make_writable(*main);
  copy_detections(*main, moved);
  return has_way;
}
