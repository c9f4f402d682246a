#include "gst/base/pair-meta.h"

#include <string.h>

const char *const gcv_side_names[GCV_N_PADS] = {"operand", "mask", "boxes"};

GType gcv_pair_meta_api_get_type(void) {
  static GType type;
  if (g_once_init_enter(&type)) {
    /* Converters drop a meta whose tag they do not know. */
    static const char *tags[] = {"cudavision-pair", NULL};
    g_once_init_leave(&type, gst_meta_api_type_register("GcvPairMetaAPI", tags));
  }
  return type;
}

static gboolean pair_meta_init(GstMeta *meta, gpointer params, GstBuffer *buffer) {
  memset(meta + 1, 0, sizeof(GcvPairMeta) - sizeof(GstMeta));
  return TRUE;
}

static void pair_meta_free(GstMeta *meta, GstBuffer *buffer) {
  for (int side = 0; side < GCV_N_SIDES; side++)
    gst_clear_buffer(&((GcvPairMeta *)meta)->sides[side].buffer);
}

static gboolean pair_meta_transform(GstBuffer *target, GstMeta *meta, GstBuffer *source,
                                    GQuark transform, gpointer data) {
  if (!GST_META_TRANSFORM_IS_COPY(transform))
    return FALSE;
  const GcvPairMeta *from = (GcvPairMeta *)meta;
  GcvPairMeta *to = gcv_buffer_add_pair_meta(target);
  to->mask_threshold = from->mask_threshold;
  for (int side = 0; side < GCV_N_SIDES; side++) {
    to->sides[side] = from->sides[side];
    if (to->sides[side].buffer)
      gst_buffer_ref(to->sides[side].buffer);
  }
  return TRUE;
}

GcvPairMeta *gcv_buffer_add_pair_meta(GstBuffer *buffer) {
  static const GstMetaInfo *info;
  if (g_once_init_enter(&info))
    g_once_init_leave(&info, gst_meta_register(gcv_pair_meta_api_get_type(), "GcvPairMeta",
                                               sizeof(GcvPairMeta), pair_meta_init, pair_meta_free,
                                               pair_meta_transform));
  return (GcvPairMeta *)gst_buffer_add_meta(buffer, info, NULL);
}
