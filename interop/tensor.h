/* How frames and tensors correspond. */
#pragma once

#include "common/format.h"
#include "interop/cudavision-dlpack.h"

/* Sets an error and gives FALSE. */
#define GCV_REFUSE(error, ...)                                                                     \
  (g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, __VA_ARGS__), FALSE)

static inline DLDataType gcv_tensor_type_of(GcvDepth depth) {
  const GcvDepthInfo *info = &gcv_depths[depth];
  const DLDataTypeCode code = info->name[0] == 'f' ? kDLFloat : info->min < 0 ? kDLInt : kDLUInt;
  return (DLDataType){.code = code, .bits = 8 * info->size, .lanes = 1};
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

/* Rows, columns, and samples in a pixel. */
static inline void gcv_plane_shape(const GcvFormat *format, int plane, int64_t shape[3]) {
  const GcvChannel *channel = &format->channels[gcv_plane_first_channel(format, plane)];
  shape[0] = channel->height;
  shape[1] = channel->width;
  shape[2] = channel->step / gcv_depths[format->type->depth].size;
}

static inline gboolean gcv_planes_have_one_shape(const GcvFormat *format) {
  const GcvChannel *first = format->channels, *last = &format->channels[format->type->channels - 1];
  return format->n_planes == 1 || (!last->x_shift && !last->y_shift && last->step == first->step);
}
