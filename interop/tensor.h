/* How frames and tensors correspond. */
#pragma once

#include "common/image/format.h"
#include "interop/cudavision-dlpack.h"

/* Sets an error and gives FALSE. */
#define GCV_REFUSE(error, ...)                                                                     \
  (g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__), FALSE)

/* From a name such as "u8" or "f16". */
static inline DLDataType gcv_tensor_type_of(const char *depth) {
  const DLDataTypeCode code = *depth == 'f' ? kDLFloat : *depth == 's' ? kDLInt : kDLUInt;
  return (DLDataType){.code = code, .bits = g_ascii_strtoull(depth + 1, NULL, 10), .lanes = 1};
}

static inline gboolean gcv_tensor_check_byte_order(const GcvType *type, GError **error) {
  return !type->is_big_endian ||
         GCV_REFUSE(error,
                    "%s is big-endian, and a tensor cannot be. Convert it with cudacvtcolor.",
                    gcv_type_name(type));
}

static inline guint8 *gcv_tensor_pixels(const DLTensor *tensor) {
  return (guint8 *)tensor->data + tensor->byte_offset;
}

static inline int gcv_plane_first_channel(const GcvFormat *format, int plane) {
  int channel = 0;
  while (format->channels[channel].plane != plane)
    channel++;
  return channel;
}

/* Of what a tensor holds: samples, or else the 32-bit words that they are packed in. */
static inline int gcv_tensor_sample_size(const GcvType *type) {
  return type->packing == GCV_PACKING_SAMPLES ? gcv_depths[type->depth].size : 4;
}

static inline const char *gcv_tensor_depth_name(const GcvType *type) {
  return type->packing == GCV_PACKING_SAMPLES ? gcv_type_depth_name(type) : "s32";
}

/* Rows, columns, and samples in a pixel. */
static inline void gcv_plane_shape(const GcvFormat *format, int plane, int64_t shape[3]) {
  const GcvChannel *channel = &format->channels[gcv_plane_first_channel(format, plane)];
  const int size = gcv_tensor_sample_size(format->type);
  shape[0] = channel->height;
  shape[1] =
      format->type->packing == GCV_PACKING_V210 ? format->row_bytes[plane] / size : channel->width;
  shape[2] = channel->step / size;
}

static inline gboolean gcv_planes_have_one_shape(const GcvFormat *format) {
  const GcvChannel *first = format->channels, *second = &format->channels[1];
  return format->n_planes == 1 || (!second->x_shift && second->step == first->step);
}
