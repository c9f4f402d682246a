#include "common/onnx/tensor.h"

#include <math.h>
#include <string.h>

static const struct {
  const char *depth;
  int size;
} types[] = {
    [GCV_ONNX(FLOAT)] = {"f32", 4},   [GCV_ONNX(UINT8)] = {"u8", 1},
    [GCV_ONNX(INT8)] = {"s8", 1},     [GCV_ONNX(UINT16)] = {"u16", 2},
    [GCV_ONNX(INT16)] = {"s16", 2},   [GCV_ONNX(INT32)] = {"s32", 4},
    [GCV_ONNX(INT64)] = {"s64", 8},   [GCV_ONNX(BOOL)] = {"u8", 1},
    [GCV_ONNX(FLOAT16)] = {"f16", 2}, [GCV_ONNX(DOUBLE)] = {"f64", 8},
};

const char *gcv_shape_depth(const GcvShape *shape) {
  return shape->type < G_N_ELEMENTS(types) ? types[shape->type].depth : NULL;
}

static gsize count_samples(const GcvShape *shape) {
  gsize count = 1;
  for (int axis = 0; axis < shape->rank; axis++)
    count *= shape->dims[axis];
  return count;
}

gsize gcv_shape_size(const GcvShape *shape) {
  return count_samples(shape) * types[shape->type].size;
}

gboolean gcv_shape_read(GcvShape *shape, const OrtTensorTypeAndShapeInfo *info, GError **error) {
  size_t rank = 0;
  *shape = (GcvShape){0};
  if (!GCV_ORT(GetTensorElementType(info, &shape->type)) ||
      !GCV_ORT(GetDimensionsCount(info, &rank)))
    return FALSE;
  if (rank > GCV_MAX_RANK)
    return GCV_MODEL_REFUSE(error, "A tensor has over %d dimensions.", GCV_MAX_RANK);
  shape->rank = (int)rank;
  return GCV_ORT(GetDimensions(info, shape->dims, rank));
}

void gcv_shape_print(const GcvShape *shape, GString *text) {
  g_string_append(text, gcv_shape_depth(shape) ? gcv_shape_depth(shape) : "unsupported");
  for (int axis = 0; axis < shape->rank; axis++)
    g_string_append_printf(text, shape->dims[axis] < 0 ? "%c?" : "%c%" G_GINT64_FORMAT,
                           axis ? 'x' : ' ', shape->dims[axis]);
}

static void clear_tensor(gpointer tensor) {
  g_bytes_unref(((GcvTensor *)tensor)->data);
}

GArray *gcv_tensors_new(void) {
  GArray *tensors = g_array_new(FALSE, TRUE, sizeof(GcvTensor));
  g_array_set_clear_func(tensors, clear_tensor);
  return tensors;
}

/* Scaling corrects the exponent's bias, of subnormal numbers too. */
static float from_half(guint16 half) {
  const guint32 magnitude = half & 0x7fff;
  const guint32 bits =
      (guint32)(half & 0x8000) << 16 | magnitude << 13 | (magnitude >= 0x7c00 ? 0x7f800000 : 0);
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value * 0x1p112F;
}

static float read_sample(ONNXTensorElementDataType type, const void *data, gsize index) {
  switch (type) {
  case GCV_ONNX(FLOAT):
    return ((const float *)data)[index];
  case GCV_ONNX(FLOAT16):
    return from_half(((const guint16 *)data)[index]);
  case GCV_ONNX(DOUBLE):
    return (float)((const double *)data)[index];
  case GCV_ONNX(INT64):
    return (float)((const gint64 *)data)[index];
  case GCV_ONNX(INT32):
    return (float)((const gint32 *)data)[index];
  case GCV_ONNX(INT16):
    return ((const gint16 *)data)[index];
  case GCV_ONNX(UINT16):
    return ((const guint16 *)data)[index];
  case GCV_ONNX(INT8):
    return ((const gint8 *)data)[index];
  default:
    return ((const guint8 *)data)[index];
  }
}

float gcv_tensor_get(const GcvTensor *tensor, gsize index) {
  return read_sample(tensor->shape.type, g_bytes_get_data(tensor->data, NULL), index);
}

void gcv_tensor_convert_to_f32(GcvTensor *tensor) {
  const gsize count = count_samples(&tensor->shape);
  g_autoptr(GBytes) before = tensor->data;
  const void *data = g_bytes_get_data(before, NULL);
  float *converted = g_new(float, count);
  for (gsize i = 0; i < count; i++)
    converted[i] = read_sample(tensor->shape.type, data, i);
  tensor->data = g_bytes_new_take(converted, count * sizeof *converted);
  tensor->shape.type = GCV_ONNX(FLOAT);
}
