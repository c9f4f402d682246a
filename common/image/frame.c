#include "common/image/frame.h"

#include "kernels/shared/v210.h"

#ifdef GCV_HAVE_CUDA
#include <gst/cuda/gstcuda.h>
#endif

GcvRect gcv_frame_crop(GstBuffer *buffer, const GcvFormat *format) {
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  if (!crop)
    return (GcvRect){0, 0, format->width, format->height};
  /* Just past the limit is as wrong as far past it, and cannot overflow. */
  const guint limit = GCV_MAX_SIDE + 1;
  return (GcvRect){(int)MIN(crop->x, limit), (int)MIN(crop->y, limit), (int)MIN(crop->width, limit),
                   (int)MIN(crop->height, limit)};
}

static void take_layout(GcvLayout *layout, const gsize *offsets, const int *strides) {
  for (int plane = 0; plane < GST_VIDEO_MAX_PLANES; plane++) {
    layout->offset[plane] = offsets[plane];
    layout->stride[plane] = strides[plane];
  }
}

GcvScan gcv_frame_scan(const GcvFrame *frame) {
  if (!gcv_format_has_fields(
          frame->format, GST_BUFFER_FLAG_IS_SET(frame->buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)))
    return GCV_SCAN_PROGRESSIVE;
  return (frame->y ^ frame->y >> frame->format->channels[1].y_shift) % 2 ? GCV_SCAN_CROSSED
                                                                         : GCV_SCAN_INTERLACED;
}

GcvFormat gcv_frame_whole_format(const GcvFrame *frame) {
  GcvFormat whole = *frame->format;
  if (frame->whole_width != whole.width || frame->whole_height != whole.height)
    gcv_format_resize(&whole, frame->whole_width, frame->whole_height);
  return whole;
}

static gsize plane_size(const GcvFrame *frame, const GcvFormat *whole, int plane) {
  return (gsize)frame->layout.stride[plane] * (whole->rows[plane] - 1) + whole->row_bytes[plane];
}

static gboolean check_planes(const GcvFrame *frame, GError **error) {
  const GcvFormat whole = gcv_frame_whole_format(frame);
  const GcvLayout *layout = &frame->layout;
  for (int plane = 0; plane < whole.n_planes; plane++) {
    if (layout->stride[plane] >= whole.row_bytes[plane] && layout->offset[plane] <= layout->size &&
        plane_size(frame, &whole, plane) <= layout->size - layout->offset[plane])
      continue;
    g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                "A buffer of %zu bytes cannot hold plane %d of its frame: %d rows of %d bytes, "
                "at offset %zu and stride %d.",
                layout->size, plane, whole.rows[plane], whole.row_bytes[plane],
                layout->offset[plane], layout->stride[plane]);
    return FALSE;
  }
  return TRUE;
}

gboolean gcv_frame_init(GcvFrame *frame, GstBuffer *buffer, const GcvFormat *caps_format,
                        const GcvFormat *format, GError **error) {
  const GcvRect crop = gcv_frame_crop(buffer, caps_format);
  *frame = (GcvFrame){buffer, format, caps_format->layout, crop.x, crop.y};
  frame->layout.size = gst_buffer_get_size(buffer);
  frame->was_unshared = GST_MINI_OBJECT_REFCOUNT_VALUE(buffer) == 1;

  int width = caps_format->width, height = caps_format->height;
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  if (meta) {
    take_layout(&frame->layout, meta->offset, meta->stride);
    width = (int)MIN(meta->width, GCV_MAX_SIDE);
    height = (int)MIN(meta->height, GCV_MAX_SIDE);
  }
#ifdef GCV_HAVE_CUDA
  else if (gst_buffer_n_memory(buffer) && gst_is_cuda_memory(gst_buffer_peek_memory(buffer, 0))) {
    const GstVideoInfo *info = &GST_CUDA_MEMORY_CAST(gst_buffer_peek_memory(buffer, 0))->info;
    take_layout(&frame->layout, info->offset, info->stride);
  }
#endif

  if (crop.width != format->width || crop.height != format->height || crop.x + crop.width > width ||
      crop.y + crop.height > height) {
    g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                "A picture of %dx%d at %d,%d does not lie inside its buffer's %dx%d frame.",
                crop.width, crop.height, crop.x, crop.y, width, height);
    return FALSE;
  }
  if (gcv_type_is_mosaic(format->type) && (crop.x | crop.y) % 2) {
    g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                "A crop at %d,%d would change the order of a Bayer mosaic. Start it at an even "
                "column and row.",
                crop.x, crop.y);
    return FALSE;
  }
  if (format->type->packing == GCV_PACKING_V210 && crop.x % GCV_V210_PIXELS) {
    g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
                "A crop at %d,%d starts inside a group of v210. Start it at a multiple of %d "
                "columns, or crop with the roi of cudaresize.",
                crop.x, crop.y, GCV_V210_PIXELS);
    return FALSE;
  }
  const gboolean is_cropped = gst_buffer_get_video_crop_meta(buffer) != NULL;
  frame->whole_width = is_cropped ? width : crop.width;
  frame->whole_height = is_cropped ? height : crop.height;
  return check_planes(frame, error);
}

GcvPlanes gcv_planes_at(guint8 *base, const GcvLayout *layout, int n_planes) {
  GcvPlanes planes = {0};
  for (int plane = 0; plane < n_planes; plane++) {
    planes.data[plane] = base + layout->offset[plane];
    planes.stride[plane] = layout->stride[plane];
  }
  return planes;
}

GcvPlane gcv_frame_channel(const GcvFrame *frame, const GcvPlanes *planes, int channel) {
  const GcvChannel *layout = &frame->format->channels[channel];
  const int stride = planes->stride[layout->plane];
  const gsize skipped = (gsize)(frame->y >> layout->y_shift) * stride +
                        gcv_format_span(frame->format, channel, frame->x >> layout->x_shift);
  return (GcvPlane){planes->data[layout->plane] + skipped, stride,
                    gcv_format_span(frame->format, channel, layout->width)};
}

/* Each plane is mapped alone, so that planes in memories of their own are never merged. */
gboolean gcv_frame_map(const GcvFrame *frame, GstMapFlags flags, GcvHostMap *map, GError **error) {
  const GcvFormat whole = gcv_frame_whole_format(frame);
  for (map->n_maps = 0; map->n_maps < whole.n_planes; map->n_maps++) {
    const int plane = map->n_maps;
    guint first = 0, count = 0;
    gsize skip = 0;
    if (!gst_buffer_find_memory(frame->buffer, frame->layout.offset[plane],
                                plane_size(frame, &whole, plane), &first, &count, &skip) ||
        !gst_buffer_map_range(frame->buffer, first, (int)count, &map->maps[plane], flags)) {
      gcv_frame_unmap(frame, map);
      g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED,
                  "A frame's memory cannot be mapped.");
      return FALSE;
    }
    map->planes.data[plane] = map->maps[plane].data + skip;
    map->planes.stride[plane] = frame->layout.stride[plane];
  }
  return TRUE;
}

void gcv_frame_unmap(const GcvFrame *frame, GcvHostMap *map) {
  while (map->n_maps > 0)
    gst_buffer_unmap(frame->buffer, &map->maps[--map->n_maps]);
}
