#include "gst/infer/tensor-meta.h"

#include <gst/analytics/analytics.h>

#include "common/onnx/decode.h"

#define YOLO_MASKS "yolo-v8-segmentation-out"

static GstTensorDataType type_of(const GcvShape *shape) {
  static const GstTensorDataType types[] = {[GCV_ONNX(FLOAT)] = GST_TENSOR_DATA_TYPE_FLOAT32,
                                            [GCV_ONNX(UINT8)] = GST_TENSOR_DATA_TYPE_UINT8,
                                            [GCV_ONNX(INT8)] = GST_TENSOR_DATA_TYPE_INT8,
                                            [GCV_ONNX(UINT16)] = GST_TENSOR_DATA_TYPE_UINT16,
                                            [GCV_ONNX(INT16)] = GST_TENSOR_DATA_TYPE_INT16,
                                            [GCV_ONNX(INT32)] = GST_TENSOR_DATA_TYPE_INT32,
                                            [GCV_ONNX(INT64)] = GST_TENSOR_DATA_TYPE_INT64,
                                            [GCV_ONNX(BOOL)] = GST_TENSOR_DATA_TYPE_BOOL,
                                            [GCV_ONNX(FLOAT16)] = GST_TENSOR_DATA_TYPE_FLOAT32,
                                            [GCV_ONNX(DOUBLE)] = GST_TENSOR_DATA_TYPE_FLOAT64};
  return types[shape->type];
}

/* What a .modelinfo file would say of a family that GStreamer has a decoder for. */
static void name_family(GKeyFile *names, const GcvModel *model, const GArray *trial) {
  const GcvHeadKind kind = gcv_head_recognize(model, trial).kind;
  const char *const with_masks[] = {YOLO_MASKS "-detections", YOLO_MASKS "-protos"};
  for (guint i = 0; i < trial->len; i++) {
    const char *output = g_array_index(model->outputs, GcvPort, i).name;
    const char *group = kind == GCV_HEAD_YOLO ? (trial->len > 1 ? YOLO_MASKS : "yolo-v8-out")
                        : kind == GCV_HEAD_CLASSIFIER && trial->len == 1
                            ? "classification-generic-out"
                            : NULL;
    if (!group || strpbrk(output, "[]"))
      continue;
    g_key_file_set_string(names, output, "group-id", group);
    g_key_file_set_string(names, output, "id", trial->len > 1 ? with_masks[i > 0] : group);
    g_key_file_set_string(names, output, "dims-order",
                          kind == GCV_HEAD_YOLO ? "col-major" : "row-major");
  }
}

static char *get_name(GKeyFile *names, const char *output, const char *key, const char *unset) {
  char *name = g_key_file_get_string(names, output, key, NULL);
  return name ? name : g_utf8_make_valid(unset, -1);
}

static GstCaps *describe_output(GKeyFile *names, const char *output, const GcvShape *shape,
                                gboolean is_batch) {
  g_autofree char *id = get_name(names, output, "id", output);
  g_autofree char *order = get_name(names, output, "dims-order", "row-major");
  GstCaps *caps = gst_caps_new_simple("tensor/strided", "tensor-id", G_TYPE_STRING, id,
                                      "dims-order", G_TYPE_STRING, order, "type", G_TYPE_STRING,
                                      gst_tensor_data_type_get_name(type_of(shape)), NULL);
  g_auto(GValue) dims = G_VALUE_INIT;
  gst_value_array_init(&dims, shape->rank);
  for (int axis = 0; axis < shape->rank; axis++) {
    GValue length = G_VALUE_INIT;
    /* 0 stands for any. */
    g_value_set_int(g_value_init(&length, G_TYPE_INT),
                    is_batch && axis == 0 ? 0 : (int)shape->dims[axis]);
    gst_value_array_append_and_take_value(&dims, &length);
  }
  gst_caps_set_value(caps, "dims", &dims);
  return caps;
}

GstStructure *gcv_tensors_describe(const GcvModel *model, const GArray *trial, gboolean is_batch) {
  g_autoptr(GKeyFile) names = g_key_file_new();
  g_autofree char *path = g_strconcat(model->path, ".modelinfo", NULL), *group = NULL;
  if (!g_key_file_load_from_file(names, path, G_KEY_FILE_NONE, NULL))
    name_family(names, model, trial);

  GValue list = G_VALUE_INIT;
  g_value_init(&list, GST_TYPE_UNIQUE_LIST);
  for (guint i = 0; i < trial->len; i++) {
    const char *output = g_array_index(model->outputs, GcvPort, i).name;
    GValue entry = G_VALUE_INIT;
    g_value_take_boxed(
        g_value_init(&entry, GST_TYPE_CAPS),
        describe_output(names, output, &g_array_index(trial, GcvTensor, i).shape, is_batch));
    gst_value_unique_list_append_and_take_value(&list, &entry);
    group = group ? group : g_key_file_get_string(names, output, "group-id", NULL);
  }
  group = group ? group : get_name(names, "modelinfo", "group-id", "outputs");
  GstStructure *description = gst_structure_new_empty("tensorgroups");
  gst_structure_take_value(description, group, &list);
  return description;
}

static GstTensor *new_tensor(const GcvTensor *output, const GstStructure *description) {
  const gboolean is_by_column =
      g_str_equal(gst_structure_get_string(description, "dims-order"), "col-major");
  GstTensor *tensor = gst_tensor_alloc(output->shape.rank);
  tensor->id = g_quark_from_string(gst_structure_get_string(description, "tensor-id"));
  tensor->layout = GST_TENSOR_LAYOUT_CONTIGUOUS;
  tensor->data_type = type_of(&output->shape);
  tensor->dims_order =
      is_by_column ? GST_TENSOR_DIM_ORDER_COL_MAJOR : GST_TENSOR_DIM_ORDER_ROW_MAJOR;
  tensor->data = g_bytes_get_size(output->data) ? gst_buffer_new_wrapped_bytes(output->data)
                                                : gst_buffer_new();
  for (int axis = 0; axis < output->shape.rank; axis++)
    tensor->dims[axis] = output->shape.dims[axis];
  return tensor;
}

void gcv_tensors_attach(GstBuffer *buffer, const GArray *outputs, const GstStructure *description,
                        int except) {
  const GValue *list =
      gst_structure_get_value(description, gst_structure_nth_field_name(description, 0));
  GstTensor **tensors = g_new(GstTensor *, outputs->len);
  guint count = 0;
  for (guint i = 0; i < MIN(outputs->len, gst_value_unique_list_get_size(list)); i++) {
    GcvTensor *output = &g_array_index(outputs, GcvTensor, i);
    if ((int)i == except)
      continue;
    if (output->shape.type == GCV_ONNX(FLOAT16))
      gcv_tensor_convert_to_f32(output);
    const GstCaps *caps = gst_value_get_caps(gst_value_unique_list_get_value(list, i));
    tensors[count++] = new_tensor(output, gst_caps_get_structure(caps, 0));
  }
  gst_tensor_meta_set(gst_buffer_add_tensor_meta(buffer), count, tensors);
}
