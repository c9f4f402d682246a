#include "common/metas/results.h"

void gcv_result_meta_register(void) {
  static const char *no_tags[] = {NULL};
  if (!gst_meta_get_info(GCV_RESULT_META_NAME))
    gst_meta_register_custom(GCV_RESULT_META_NAME, no_tags, NULL, NULL, NULL);
}

GstStructure *gcv_result_meta_add(GstBuffer *buffer, const char *name) {
  GstCustomMeta *earlier = gst_buffer_get_custom_meta(buffer, GCV_RESULT_META_NAME);
  GstStructure *result =
      gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, GCV_RESULT_META_NAME));
  if (earlier) {
    gst_structure_set(result, "previous", GST_TYPE_STRUCTURE,
                      gst_custom_meta_get_structure(earlier), NULL);
    gst_buffer_remove_meta(buffer, &earlier->meta);
  }
  gst_structure_set_name(result, name);
  return result;
}

const GstStructure *gcv_result_meta_get(GstBuffer *buffer) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, GCV_RESULT_META_NAME);
  return meta ? gst_custom_meta_get_structure(meta) : NULL;
}

void gcv_result_set_transform(GstStructure *result, GcvTransform transform, const GcvFormat *in,
                              const GcvFormat *out) {
  gst_structure_set(result, "scale-x", G_TYPE_DOUBLE, transform.scale[0], "scale-y", G_TYPE_DOUBLE,
                    transform.scale[1], "offset-x", G_TYPE_DOUBLE, transform.offset[0], "offset-y",
                    G_TYPE_DOUBLE, transform.offset[1], "input-width", G_TYPE_INT, in->width,
                    "input-height", G_TYPE_INT, in->height, "width", G_TYPE_INT, out->width,
                    "height", G_TYPE_INT, out->height, NULL);
}
