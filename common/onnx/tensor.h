/* A model's inputs and outputs. */
#pragma once

#include "common/onnx/runtime.h"

#define GCV_MAX_RANK 8
#define GCV_ONNX(type) ONNX_TENSOR_ELEMENT_DATA_TYPE_##type

typedef struct {
  ONNXTensorElementDataType type;
  int rank;
  int64_t dims[GCV_MAX_RANK]; /* negative where the model leaves one open */
} GcvShape;

typedef struct {
  GcvShape shape;
  GBytes *data;
} GcvTensor;

/* Such as "f32", or NULL for a type that we do not know. */
const char *gcv_shape_depth(const GcvShape *shape);
/* In bytes. */
gsize gcv_shape_size(const GcvShape *shape);
gboolean gcv_shape_read(GcvShape *shape, const OrtTensorTypeAndShapeInfo *info, GError **error);
/* As in "f32 1x84x8400". */
void gcv_shape_print(const GcvShape *shape, GString *text);

/* An array of GcvTensor, which owns their data. */
GArray *gcv_tensors_new(void);
/* Of data on the host, counting samples from its start. */
float gcv_tensor_get(const GcvTensor *tensor, gsize index);
void gcv_tensor_convert_to_f32(GcvTensor *tensor);
