#include "common/metas/results.h"

#include "common/image/frame.h"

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

static const GstStructure *previous_of(const GstStructure *result) {
  const GValue *previous = gst_structure_get_value(result, "previous");
  return previous && GST_VALUE_HOLDS_STRUCTURE(previous) ? gst_value_get_structure(previous) : NULL;
}

/* The second applies first. */
static GcvTransform product(GcvTransform second, GcvTransform first) {
  for (int axis = 0; axis < 2; axis++) {
    second.offset[axis] += second.scale[axis] * first.offset[axis];
    second.scale[axis] *= first.scale[axis];
  }
  return second;
}

static GcvTransform stretch(const int from[2], const int to[2]) {
  return (GcvTransform){{(double)to[0] / MAX(from[0], 1), (double)to[1] / MAX(from[1], 1)}};
}

/* Also gives the source's size. Where sizes do not meet, another element has scaled the picture. */
static GcvTransform trace(const GcvPicture *picture, int size[2]) {
  const GcvRect crop = gcv_frame_crop(
      picture->buffer, &(GcvFormat){.width = picture->width, .height = picture->height});
  GcvTransform total = {{1, 1}, {crop.x, crop.y}};
  size[0] = crop.width;
  size[1] = crop.height;
  for (const GstStructure *result = gcv_result_meta_get(picture->buffer); result;
       result = previous_of(result)) {
    GcvTransform step;
    int in[2], out[2];
    if (!gst_structure_get(result, "scale-x", G_TYPE_DOUBLE, &step.scale[0], "scale-y",
                           G_TYPE_DOUBLE, &step.scale[1], "offset-x", G_TYPE_DOUBLE,
                           &step.offset[0], "offset-y", G_TYPE_DOUBLE, &step.offset[1],
                           "input-width", G_TYPE_INT, &in[0], "input-height", G_TYPE_INT, &in[1],
                           "width", G_TYPE_INT, &out[0], "height", G_TYPE_INT, &out[1], NULL))
      continue;
    total = product(product(total, stretch(out, size)), step);
    size[0] = in[0];
    size[1] = in[1];
  }
  return total;
}

GcvTransform gcv_transform_from_source(const GcvPicture *picture) {
  int size[2];
  return trace(picture, size);
}

GcvTransform gcv_transform_between(const GcvPicture *from, const GcvPicture *to) {
  int from_size[2], to_size[2];
  GcvTransform back = trace(from, from_size);
  const GcvTransform forth = trace(to, to_size);
  for (int axis = 0; axis < 2; axis++) {
    back.scale[axis] = 1 / back.scale[axis];
    back.offset[axis] *= -back.scale[axis];
  }
  return product(product(forth, stretch(from_size, to_size)), back);
}
