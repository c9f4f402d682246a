#include "buffer.h"

#include "case.h"

const char *const layout_names[N_LAYOUTS] = {"default", "padded", "cropped", "coded"};

typedef struct {
  int n_planes;
  gsize offset[GST_VIDEO_MAX_PLANES], size;
  int stride[GST_VIDEO_MAX_PLANES];
  int row_bytes[GST_VIDEO_MAX_PLANES], rows[GST_VIDEO_MAX_PLANES];
} Planes;

static gboolean is_interleaved(const Frame *frame) {
  return !frame_is_yuv(frame) && (frame->video ? frame->video->n_planes == 1 : !frame->is_planar);
}

static int plane_of(const Frame *frame, int channel) {
  if (frame->is_planar)
    return channel;
  return is_interleaved(frame) ? 0 : (int)frame->video->plane[frame_component(frame, channel)];
}

static int step_of(const Frame *frame, int channel) {
  if (frame->is_planar)
    return depths[frame->depth].size;
  if (!frame->video)
    return frame->n_channels * depths[frame->depth].size;
  return frame->video->pixel_stride[is_interleaved(frame) ? 0 : channel];
}

static Samples samples_of(const Frame *frame, int channel, const Planes *planes, guint8 *data) {
  const int plane = plane_of(frame, channel);
  const int size = depths[frame->depth].size;
  /* GStreamer puts the V of P010 at byte 1, which is half a sample early. */
  const int first = is_interleaved(frame) ? channel * size
                    : frame->is_planar    ? 0
                                       : GST_ROUND_UP_N((int)frame->video->poffset[channel], size);
  return (Samples){data + planes->offset[plane] + first, step_of(frame, channel),
                   planes->stride[plane]};
}

/* The rarer formats go through GStreamer's own packing, which knows more than their descriptions.
 */
static gboolean needs_packing(const Frame *frame) {
  /* GStreamer 1.22 crashes in packing unaligned rows of VUYA. */
  if (!frame->video || frame->video->depth[0] < 8 || frame->video->format == GST_VIDEO_FORMAT_VUYA)
    return FALSE;
  FOR_EACH (name, video_formats)
    if (strcmp(*name, frame->video->name) == 0)
      return FALSE;
  return TRUE;
}

static void pack_or_unpack(const Frame *frame, const Planes *planes, guint8 *bytes,
                           gboolean packs) {
  TEST_SCOPE;
  const GstVideoFormatInfo *video = frame->video;
  gpointer data[GST_VIDEO_MAX_PLANES] = {NULL};
  for (int p = 0; p < planes->n_planes; p++)
    data[p] = bytes + planes->offset[p];
  /* GStreamer swaps U and V in the last pixel of their odd rows. */
  const gboolean needs_pairs =
      video->format == GST_VIDEO_FORMAT_VYUY || video->format == GST_VIDEO_FORMAT_NV61;
  const int width = needs_pairs ? GST_ROUND_UP_2(frame->width) : frame->width;
  Mat *line = mat_new(frame->depth, MAX_CHANNELS, frame->width + 1, 1);
  mat_fill(line, depths[frame->depth].max);
  for (int y = 0; y < frame->height; y++) {
    if (!packs)
      video->unpack_func(video, GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE, line->data, data,
                         planes->stride, 0, y, width);
    for (int c = 0; c < frame->n_channels; c++) {
      Mat *channel = frame->channels[c];
      const int place = (frame_component(frame, c) + 1) % MAX_CHANNELS;
      const int first = (y >> frame_y_shift(frame, c)) * channel->width,
                shift = frame_x_shift(frame, c);
      for (int x = 0; packs && x < frame->width; x++)
        mat_set(line, MAX_CHANNELS * x + place, mat_get(channel, first + (x >> shift)));
      /* Two bits of alpha come at the top, and opaque must be white. */
      const double gain = video->depth[c] == 2 ? 0xffc0 / (double)0xc000 : 1;
      for (int x = 0; !packs && x < channel->width; x++)
        mat_set(channel, first + x, gain * mat_get(line, MAX_CHANNELS * (x << shift) + place));
    }
    if (packs)
      video->pack_func(video, 0, line->data, 0, data, planes->stride, 0, y, width);
  }
}

static int row_bytes_of(const Frame *frame, int channel) {
  if (frame->video && frame->video->format == GST_VIDEO_FORMAT_v210)
    return (frame->width + 5) / 6 * 16;
  return frame->channels[channel]->width * step_of(frame, channel);
}

static Planes default_planes(const Frame *frame) {
  Planes planes = {0};
  for (int c = 0; c < frame->n_channels; c++) {
    const int plane = plane_of(frame, c);
    planes.row_bytes[plane] = MAX(planes.row_bytes[plane], row_bytes_of(frame, c));
    planes.rows[plane] = frame->channels[c]->height;
    planes.n_planes = MAX(planes.n_planes, plane + 1);
  }
  for (int p = 0; p < planes.n_planes; p++) {
    planes.offset[p] = planes.size;
    planes.stride[p] = planes.row_bytes[p];
    planes.size += (gsize)planes.stride[p] * frame->height;
  }
  if (frame->video) {
    GstVideoInfo info;
    const char *mode =
        gst_structure_get_string(gst_caps_get_structure(frame->caps, 0), "interlace-mode");
    gst_video_info_set_interlaced_format(&info, frame->video->format,
                                         mode ? gst_video_interlace_mode_from_string(mode) : 0,
                                         frame->width, frame->height);
    memcpy(planes.offset, info.offset, sizeof planes.offset);
    memcpy(planes.stride, info.stride, sizeof planes.stride);
    planes.size = info.size;
  }
  return planes;
}

/* Samples stay aligned to their own size, and to nothing larger. */
static Planes padded_planes(const Frame *frame) {
  const int size = depths[frame->depth].size;
  Planes planes = default_planes(frame);
  planes.size = 0;
  for (int p = 0; p < planes.n_planes; p++) {
    planes.stride[p] = ((planes.row_bytes[p] / size + 6 + 2 * p) | 1) * size;
    planes.offset[p] = (((planes.size + planes.stride[p]) / size) | 1) * size;
    planes.size = planes.offset[p] + (gsize)planes.stride[p] * (planes.rows[p] + 1);
  }
  return planes;
}

static Planes planes_of_buffer(GstBuffer *buffer, const Frame *frame, gboolean follow_meta) {
  Planes planes = default_planes(frame);
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  const gsize size = gst_buffer_get_size(buffer);
  if (meta && follow_meta) {
    memcpy(planes.offset, meta->offset, sizeof planes.offset);
    memcpy(planes.stride, meta->stride, sizeof planes.stride);
  } else if (size != planes.size) {
    test_abort("got %zu bytes, but the default layout has %zu", size, planes.size);
  }
  return planes;
}

static GstBuffer *new_poisoned_buffer(const Frame *frame, Planes *planes, gboolean with_meta) {
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, planes->size, NULL);
  gst_buffer_memset(buffer, 0, POISON, planes->size);
  if (with_meta)
    gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE,
                                   frame->video ? frame->video->format : GST_VIDEO_FORMAT_GRAY8,
                                   frame->width, frame->height, planes->n_planes, planes->offset,
                                   planes->stride);
  return buffer;
}

#define CROP_MARGIN 9

static GstBuffer *cropped_buffer(const Frame *frame) {
  const int x = frame_x_shift(frame, 1) > 1 ? 4 : 3 << frame_x_shift(frame, 1),
            y = 1 << frame_y_shift(frame, 1);
  Frame *picture = frame_new_like(frame, frame->width + CROP_MARGIN, frame->height + CROP_MARGIN);
  for (int c = 0; c < frame->n_channels; c++) {
    const Mat *channel = frame->channels[c];
    mat_fill(picture->channels[c], MIN(depths[frame->depth].max, 1e9));
    samples_copy(mat_samples(picture->channels[c], 0, x >> frame_x_shift(frame, c),
                             y >> frame_y_shift(frame, c)),
                 mat_samples(channel, 0, 0, 0), depths[frame->depth].size, channel->width,
                 channel->height);
  }
  GstBuffer *buffer = buffer_from_frame(picture, LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  crop->x = x;
  crop->y = y;
  crop->width = frame->width;
  crop->height = frame->height;
  return buffer;
}

GstBuffer *buffer_from_frame(const Frame *frame, Layout layout) {
  if (layout >= LAYOUT_CROPPED)
    return cropped_buffer(frame);
  Planes planes = layout == LAYOUT_PADDED ? padded_planes(frame) : default_planes(frame);
  GstBuffer *buffer = new_poisoned_buffer(frame, &planes, layout == LAYOUT_PADDED);
  GstMapInfo map;
  gst_buffer_map(buffer, &map, GST_MAP_WRITE);
  if (needs_packing(frame))
    pack_or_unpack(frame, &planes, map.data, TRUE);
  for (int c = 0; !needs_packing(frame) && c < frame->n_channels; c++) {
    const Mat *channel = frame->channels[c];
    samples_copy(samples_of(frame, c, &planes, map.data), mat_samples(channel, 0, 0, 0),
                 depths[frame->depth].size, channel->width, channel->height);
  }
  gst_buffer_unmap(buffer, &map);
  return buffer;
}

GstCaps *buffer_caps(const Frame *frame, Layout layout) {
  if (layout != LAYOUT_CODED)
    return frame->caps;
  return frame_new_like(frame, frame->width + CROP_MARGIN, frame->height + CROP_MARGIN)->caps;
}

Frame *buffer_to_frame(GstBuffer *buffer, const GstCaps *caps, gboolean follow_meta) {
  Frame *frame = frame_from_caps(caps);
  const Planes planes = planes_of_buffer(buffer, frame, follow_meta);
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_READ))
    test_abort("cannot map the output");
  if (needs_packing(frame))
    pack_or_unpack(frame, &planes, map.data, FALSE);
  for (int c = 0; !needs_packing(frame) && c < frame->n_channels; c++) {
    const Mat *channel = frame->channels[c];
    samples_copy(mat_samples(channel, 0, 0, 0), samples_of(frame, c, &planes, map.data),
                 depths[frame->depth].size, channel->width, channel->height);
  }
  gst_buffer_unmap(buffer, &map);
  return frame;
}

void buffer_expect_padding(GstBuffer *buffer, const Frame *frame, gboolean follow_meta,
                           guint8 value) {
  const Planes planes = planes_of_buffer(buffer, frame, follow_meta);
  const gsize size = gst_buffer_get_size(buffer);
  g_autofree guint8 *bytes = g_malloc(size);
  gst_buffer_extract(buffer, 0, bytes, size);
  /* Interlaced chroma may have a row more, so that both fields have as many. */
  const gboolean is_interlaced =
      gst_structure_has_field(gst_caps_get_structure(frame->caps, 0), "interlace-mode");
  for (int p = 0; p < planes.n_planes; p++) {
    const int rows = planes.rows[p] + (is_interlaced && p > 0 && planes.rows[p] % 2);
    for (gsize y = 0, at = planes.offset[p]; (int)y < rows && at + planes.row_bytes[p] <= size;
         y++, at += planes.stride[p])
      memset(bytes + at, value, planes.row_bytes[p]);
  }
  for (gsize i = 0; i < size; i++) {
    if (bytes[i] != value) {
      test_fail("padding byte %zu of %zu is %d, not %d (stride %d, offset %zu)", i, size, bytes[i],
                value, planes.stride[0], planes.offset[0]);
      return;
    }
  }
}

G_DECLARE_FINAL_TYPE(PaddedPool, padded_pool, TEST, PADDED_POOL, GstBufferPool)

struct _PaddedPool {
  GstBufferPool parent;
  Frame shape; /* only its type and size */
  Planes planes;
};

G_DEFINE_TYPE(PaddedPool, padded_pool, GST_TYPE_BUFFER_POOL)

static const char **padded_pool_get_options(GstBufferPool *pool) {
  static const char *options[] = {GST_BUFFER_POOL_OPTION_VIDEO_META, NULL};
  return options;
}

static gboolean padded_pool_set_config(GstBufferPool *pool, GstStructure *config) {
  PaddedPool *self = TEST_PADDED_POOL(pool);
  GstCaps *caps = NULL;
  guint min_buffers = 0, max_buffers = 0;
  if (!gst_buffer_pool_config_get_params(config, &caps, NULL, &min_buffers, &max_buffers) || !caps)
    return FALSE;
  TEST_SCOPE;
  self->shape = *frame_from_caps(caps);
  self->planes = padded_planes(&self->shape);
  gst_buffer_pool_config_set_params(config, caps, self->planes.size, min_buffers, max_buffers);
  return GST_BUFFER_POOL_CLASS(padded_pool_parent_class)->set_config(pool, config);
}

static GstFlowReturn padded_pool_alloc_buffer(GstBufferPool *pool, GstBuffer **buffer,
                                              GstBufferPoolAcquireParams *params) {
  PaddedPool *self = TEST_PADDED_POOL(pool);
  *buffer = new_poisoned_buffer(&self->shape, &self->planes, TRUE);
  return GST_FLOW_OK;
}

static void padded_pool_class_init(PaddedPoolClass *klass) {
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS(klass);
  pool_class->get_options = padded_pool_get_options;
  pool_class->set_config = padded_pool_set_config;
  pool_class->alloc_buffer = padded_pool_alloc_buffer;
}

static void padded_pool_init(PaddedPool *self) {}

GstBufferPool *padded_pool_new(void) {
  return gst_object_ref_sink(g_object_new(padded_pool_get_type(), NULL));
}
