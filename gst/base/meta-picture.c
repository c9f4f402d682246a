#include "gst/base/metas.h"

#include <string.h>

/* New samples for each old one along an axis, where their grids do not line up. */
#define OVERSAMPLING 2

typedef struct {
  const guint8 *first;
  gsize stride, sample_size;
  int width, height;
  const double *place;
} Picture;

/* GStreamer's tensor decoders shrink the video meta of a pooled mask and pack its rows, but leave
 * the stride as it was. */
static gboolean describe(Picture *picture, const GstBuffer *samples, const GstVideoMeta *meta,
                         const GstMapInfo *map) {
  if (meta->n_planes != 1 || MIN(meta->width, meta->height) == 0 ||
      MAX(meta->width, meta->height) > GCV_MAX_SIDE || meta->offset[0] > map->size)
    return FALSE;
  picture->first = map->data + meta->offset[0];
  picture->width = (int)meta->width;
  picture->height = (int)meta->height;
  picture->sample_size = gst_video_format_get_info(meta->format)->pixel_stride[0];
  const gsize row = meta->width * picture->sample_size, room = map->size - meta->offset[0];
  const gsize stride = MAX(meta->stride[0], 0);
  const gboolean is_packed = (samples->pool && picture->sample_size <= 2) || stride < row ||
                             stride * (meta->height - 1) + row > room;
  picture->stride = is_packed ? row : stride;
  return row > 0 && row * meta->height <= room;
}

static GcvPoint in_samples(const Picture *picture, GcvPoint point) {
  return (GcvPoint){(point.x - picture->place[0]) * picture->width / picture->place[2],
                    (point.y - picture->place[1]) * picture->height / picture->place[3]};
}

/* NULL outside the picture. */
static const guint8 *sample_at(const Picture *picture, GcvPoint point) {
  const GcvPoint at = in_samples(picture, point);
  return at.x >= 0 && at.x < picture->width && at.y >= 0 && at.y < picture->height
             ? picture->first + (gsize)at.y * picture->stride + (gsize)at.x * picture->sample_size
             : NULL;
}

static const guint8 *sample_shown_at(const Picture *picture, const GcvMovement *movement,
                                     GcvPoint point) {
  if (!gcv_rect_holds(movement->target, point))
    return sample_at(picture, point);
  const GcvPoint source = gcv_movement_trace(movement, point);
  const guint8 *moved =
      gcv_rect_holds(movement->source, source) ? sample_at(picture, source) : NULL;
  return !moved && movement->is_masked ? sample_at(picture, point) : moved;
}

/* For a line of the output that is this many pixels long. */
static int count_samples(const Picture *picture, const GcvMovement *movement, GcvPoint start,
                         GcvPoint end, int pixels) {
  const GcvPoint a = in_samples(picture, gcv_movement_trace(movement, start));
  const GcvPoint b = in_samples(picture, gcv_movement_trace(movement, end));
  const double crossed = fmin(hypot(b.x - a.x, b.y - a.y), picture->width + picture->height);
  return (int)fmax(round(fmax(crossed, fmin(OVERSAMPLING * crossed, pixels))), 1);
}

static GstBuffer *resample(const Picture *picture, GstVideoFormat format,
                           const GcvMovement *movement, GcvRect to) {
  int width = picture->width, height = picture->height;
  if (!gcv_movement_keeps_box(movement, picture->place)) {
    const GcvPoint centre = {to.x + to.width / 2., to.y + to.height / 2.};
    width = count_samples(picture, movement, (GcvPoint){to.x, centre.y},
                          (GcvPoint){to.x + to.width, centre.y}, to.width);
    height = count_samples(picture, movement, (GcvPoint){centre.x, to.y},
                           (GcvPoint){centre.x, to.y + to.height}, to.height);
  } else if (movement->forward.m[0][0] == 0) {
    width = picture->height;
    height = picture->width;
  }

  const gsize stride = width * picture->sample_size;
  guint8 *data = g_malloc0(stride * height);
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      const GcvPoint point = {to.x + (x + 0.5) * to.width / width,
                              to.y + (y + 0.5) * to.height / height};
      const guint8 *sample = sample_shown_at(picture, movement, point);
      if (sample)
        memcpy(data + y * stride + x * picture->sample_size, sample, picture->sample_size);
    }
  }
  GstBuffer *samples = gst_buffer_new_wrapped(data, stride * height);
  gst_buffer_add_video_meta_full(samples, GST_VIDEO_FRAME_FLAG_NONE, format, width, height, 1,
                                 (gsize[GST_VIDEO_MAX_PLANES]){0},
                                 (int[GST_VIDEO_MAX_PLANES]){(int)stride});
  return samples;
}

GstBuffer *gcv_meta_picture_move(GstBuffer *samples, const GcvMovement *movement,
                                 const double from[4], GcvRect to) {
  const GstVideoMeta *meta = gst_buffer_get_video_meta(samples);
  GstMapInfo map;
  if (!meta || !gcv_rect_has_area(to) ||
      (gcv_movement_is_upright(movement) && gcv_movement_keeps_box(movement, from)) ||
      !gst_buffer_map(samples, &map, GST_MAP_READ))
    return gst_buffer_ref(samples);
  Picture picture = {.place = from};
  GstBuffer *moved = describe(&picture, samples, meta, &map)
                         ? resample(&picture, meta->format, movement, to)
                         : gst_buffer_ref(samples);
  gst_buffer_unmap(samples, &map);
  return moved;
}
