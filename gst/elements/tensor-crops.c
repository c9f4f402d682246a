#include "gst/elements/tensor-crops.h"

#include "common/graph/levels.h"
#include "common/image/frame.h"
#include "common/metas/detections.h"
#include "common/ops/geometry/crops.h"

gboolean gcv_tensor_crops_check(GcvBuild *build) {
  const GcvCropSettings *settings = (const GcvCropSettings *)build->settings;
  const char *unused = !gcv_labels_are_blank(settings->labels)    ? "labels"
                       : settings->margin > 0                     ? "margin"
                       : settings->max_batch != GCV_DEFAULT_BATCH ? "max-batch"
                                                                  : NULL;
  if (!settings->takes_boxes)
    return !unused || gcv_build_refuse(build, "%s needs regions=meta.", unused);
  if (build->has_roi)
    return gcv_build_refuse(build, "regions=meta leaves no use for roi.");
  return (settings->size.width && settings->size.height) ||
         gcv_build_refuse(build, "regions=meta needs the width and height of a crop.");
}

int gcv_tensor_get_max_batch(const GcvSettings *shared) {
  const GcvCropSettings *settings = (const GcvCropSettings *)shared;
  return settings->takes_boxes ? CLAMP(settings->max_batch, 1, GCV_LARGEST_BATCH) : 0;
}

GBytes *gcv_tensor_find_crops(const GcvFrameContext *context, GstBuffer *input) {
  const GcvCropSettings *settings = (const GcvCropSettings *)context->settings;
  const int max_batch = context->out->max_batch;
  if (!max_batch)
    return NULL;
  g_autoptr(GArray) detections = g_array_sized_new(FALSE, FALSE, sizeof(GcvDetection), max_batch);
  if (gcv_detections_read(input, detections) == GCV_DETECTOR_GARBLED)
    gcv_frame_context_warn_of_lost_boxes(context);

  const GcvRect view = gcv_frame_crop(input, context->in);
  const gboolean takes_all = gcv_labels_are_blank(settings->labels);
  g_autofree GcvCropRequest *requests = g_new(GcvCropRequest, max_batch);
  GcvBatch batch = {.first = context->first_item};
  for (int i = 0; i < (int)detections->len; i++) {
    const GcvDetection *detection = &g_array_index(detections, GcvDetection, i);
    const GcvRect box = detection->box;
    double rect[] = {(double)box.x - view.x, (double)box.y - view.y, box.width, box.height};
    gcv_box_add_margin(box, settings->margin, rect);
    const GcvRect source = gcv_format_clip(context->in, rect);
    if (!gcv_rect_has_area(source) ||
        !(takes_all || gcv_labels_hold(settings->labels, detection->label)))
      continue;
    if (batch.total++ >= batch.first && batch.count < max_batch)
      requests[batch.count++] = (GcvCropRequest){
          gcv_place_rect(source, settings->size.fit, context->in, context->out), i};
  }
  return gcv_crops_lay_out(batch, requests, settings->interpolation,
                           gcv_levels_of(context->in, 0).depth);
}

void gcv_tensor_annotate(const GcvFrameContext *context, GstBuffer *output) {
  if (!context->frame_data) {
    gcv_fitting_annotate(context, output);
    return;
  }
  const GcvBatch *batch = g_bytes_get_data(context->frame_data, NULL);
  GcvCropRecord *records = g_new(GcvCropRecord, batch->count);
  for (int i = 0; i < batch->count; i++) {
    const GcvCropRequest crop = gcv_crops_get(context->frame_data, i);
    const GcvProjection forward = gcv_projection_of_placement(&crop.placement);
    records[i] = (GcvCropRecord){crop.index, gcv_transform_of_projection(&forward)};
  }
  g_autoptr(GBytes) crops = g_bytes_new_take(records, batch->count * sizeof *records);
  gst_structure_set(gcv_result_meta_add(output, "cudatensor"), "count", G_TYPE_INT, batch->count,
                    "first", G_TYPE_INT, batch->first, "total", G_TYPE_INT, batch->total, "crops",
                    G_TYPE_BYTES, crops, NULL);
}
