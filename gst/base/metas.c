#include "gst/base/metas.h"

#include "common/metas/copy.h"
#include "gst/base/pair-meta.h"

gboolean gcv_meta_describes_memory(GType api) {
  if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    return FALSE;
  /* The first has the tag too, but looking that up takes a lock that all threads share. */
  return api == GST_VIDEO_META_API_TYPE || api == GST_VIDEO_CROP_META_API_TYPE ||
         api == GST_PARENT_BUFFER_META_API_TYPE || api == gcv_pair_meta_api_get_type() ||
         gst_meta_api_type_has_tag(api, _gst_meta_tag_memory);
}

GstBuffer *gcv_metas_make_writable(GstBuffer *buffer) {
  if (gst_buffer_is_writable(buffer))
    return buffer;
  GstBuffer *copy = gcv_buffer_share(buffer);
  gst_buffer_unref(buffer);
  return copy;
}

void gcv_metas_copy(GstBuffer *to, GstBuffer *from) {
  gst_buffer_copy_into(to, from, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GST_BUFFER_FLAG_UNSET(to, GST_BUFFER_FLAG_GAP);
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta(from, &state));) {
    GstMetaTransformCopy copy = {.size = -1};
    if (meta->info->transform_func && !gcv_meta_describes_memory(meta->info->api) &&
        !gcv_meta_is_analytics(meta))
      meta->info->transform_func(to, meta, from, _gst_meta_transform_copy, &copy);
  }
  gcv_analytics_copy(to, from);
}

void gcv_metas_attach_result(GstBuffer *buffer, const GstStructure *result) {
  GstStructure *structure = gcv_result_meta_add(buffer, gst_structure_get_name(result));
  for (int i = 0; i < gst_structure_n_fields(result); i++) {
    const char *field = gst_structure_nth_field_name(result, i);
    gst_structure_set_value(structure, field, gst_structure_get_value(result, field));
  }
}
