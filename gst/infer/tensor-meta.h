/* A model's outputs as GstTensorMeta, under the names that GStreamer's decoders look for. */
#pragma once

#include "common/onnx/model.h"

/* The value of the field "tensors" in caps. Names come from a .modelinfo file beside the model, or
 * else from its family or the model itself. Half precision counts as single, which decoders need.
 */
GstStructure *gcv_tensors_describe(const GcvModel *model, const GArray *trial, gboolean is_batch);
/* Leaves out the output `except`, which may be -1. */
void gcv_tensors_attach(GstBuffer *buffer, const GArray *outputs, const GstStructure *description,
                        int except);
