#include "picture.h"

#include <string.h>

#include "common/image/frame.h"

#define MAX_FRAMES 4
#define FRAMES_APART 10
#define FRAMES_DECODED 100
#define PATIENCE (10 * GST_SECOND)

static char *name;
static GstSample *samples[MAX_FRAMES];
static int n_samples;

/* Keeps the latest, since a video may start on an empty scene. */
static void pull_samples(GstElement *sink) {
  for (int i = 0; i < FRAMES_DECODED; i++) {
    g_autoptr(GstSample) sample = NULL;
    g_signal_emit_by_name(sink, "try-pull-sample", PATIENCE, &sample);
    if (!sample)
      return;
    if (i % FRAMES_APART == 0) {
      /* The decoder needs its own buffer back. */
      g_autoptr(GstBuffer) copy = gst_buffer_copy_deep(gst_sample_get_buffer(sample));
      GstSample **kept = &samples[i / FRAMES_APART % MAX_FRAMES];
      g_clear_pointer(kept, gst_sample_unref);
      n_samples = MIN(n_samples + 1, MAX_FRAMES);
      *kept = gst_sample_new(copy, gst_sample_get_caps(sample), NULL, NULL);
    }
  }
}

gboolean picture_load(const char *file, GError **error) {
  g_autoptr(GstElement) pipeline = gst_parse_launch_full(
      "filesrc name=file ! decodebin ! videoconvert ! video/x-raw,format=RGBA "
      "! appsink name=sink sync=false max-buffers=2",
      NULL, GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!pipeline)
    return FALSE;
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "file");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_object_set(source, "location", file, NULL);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  if (gst_element_get_state(pipeline, NULL, NULL, PATIENCE) == GST_STATE_CHANGE_SUCCESS)
    pull_samples(sink);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (n_samples == 0) {
    g_set_error(error, BENCHMARK_ERROR, 0, "no picture can be decoded from \"%s\"", file);
    return FALSE;
  }
  name = g_path_get_basename(file);
  return TRUE;
}

const char *picture_name(void) {
  return name;
}

static void draw_video(GstSample *sample, const GcvFormat *format, const GcvLayout *layout,
                       guint8 *bytes) {
  GstVideoInfo info;
  GstVideoFrame in, out = {0};
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
  gst_video_info_set_interlaced_format(&out.info, format->type->video, info.interlace_mode,
                                       format->width, format->height);
  out.info.fps_n = info.fps_n;
  out.info.fps_d = info.fps_d;
  for (int plane = 0; plane < format->n_planes; plane++) {
    out.data[plane] = bytes + layout->offset[plane];
    out.info.stride[plane] = layout->stride[plane];
  }
  GstVideoConverter *converter = gst_video_converter_new(
      &info, &out.info,
      gst_structure_new("all-cores", GST_VIDEO_CONVERTER_OPT_THREADS, G_TYPE_UINT, 0, NULL));
  gst_video_frame_map(&in, &info, gst_sample_get_buffer(sample), GST_MAP_READ);
  gst_video_converter_frame(converter, &in, &out);
  gst_video_frame_unmap(&in);
  gst_video_converter_free(converter);
}

/* Matrices and mosaics, which GStreamer cannot convert to, take their samples from RGBA. */
static void draw_samples(GstSample *sample, const Row *row, const GcvFormat *format,
                         const GcvLayout *layout, guint8 *bytes) {
  GcvFormat rgba;
  gcv_format_init(&rgba, gcv_type_of_video(GST_VIDEO_FORMAT_RGBA), FALSE, format->width,
                  format->height);
  g_autofree guint8 *pixels = g_malloc(rgba.layout.size);
  draw_video(sample, &rgba, &rgba.layout, pixels);

  const GcvDepthInfo *depth = &gcv_depths[format->type->depth];
  const int bits = row_bayer_bits(row), channels = format->type->channels;
  const double white = bits ? (1 << bits) - 1 : depth->full_scale;
  double levels[256]; /* each holds one sample of any depth */
  for (int level = 0; level < 256; level++)
    gcv_depth_store(format->type->depth, level * white / 255, &levels[level]);

  for (int y = 0; y < format->height; y++) {
    const guint8 *pixel = pixels + (gsize)y * rgba.layout.stride[0];
    guint8 *to = bytes + (gsize)y * layout->stride[0];
    for (int x = 0; x < format->width; x++, pixel += 4)
      for (int c = 0; c < channels; c++, to += depth->size) {
        const char *site = &row->format[y % 2 * 2 + x % 2];
        const int color = bits ? (*site == 'g') + 2 * (*site == 'b') : c;
        memcpy(to, &levels[pixel[color]], depth->size);
      }
  }
}

static guint8 *draw_scaled(GstSample *sample, const Row *row, const GcvFormat *format,
                           const GcvLayout *layout) {
  guint8 *bytes = g_malloc0(layout->size);
  if (format->is_matrix || row_bayer_bits(row))
    draw_samples(sample, row, format, layout, bytes);
  else
    draw_video(sample, format, layout, bytes);
  for (gsize i = 0; row->feed & FEED_BINARY && i < layout->size; i++)
    bytes[i] = bytes[i] > 127 ? 255 : 0;
  return bytes;
}

static guint8 *draw_tiled(GstSample *sample, const Row *row, const GcvFormat *format,
                          const GcvLayout *layout) {
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(sample));
  GcvFormat tile = *format;
  gcv_format_resize(&tile, GST_ROUND_UP_2(info.width), GST_ROUND_UP_2(info.height));
  g_autofree guint8 *pixels = draw_scaled(sample, row, &tile, &tile.layout);
  guint8 *bytes = g_malloc0(layout->size);
  const GcvPlanes from = gcv_planes_at(pixels, &tile.layout, tile.n_planes);
  const GcvPlanes to = gcv_planes_at(bytes, layout, tile.n_planes);
  for (int p = 0; p < format->n_planes; p++)
    for (int y = 0; y < format->rows[p]; y++)
      for (int x = 0; x < format->row_bytes[p]; x += tile.row_bytes[p])
        memcpy(to.data[p] + (gsize)y * to.stride[p] + x,
               from.data[p] + (gsize)(y % tile.rows[p]) * from.stride[p],
               MIN(tile.row_bytes[p], format->row_bytes[p] - x));
  return bytes;
}

const guint8 *picture_frame(const Row *row, const GcvFormat *format, const GcvLayout *layout,
                            int number) {
  static GData *drawn;
  number %= n_samples;
  g_autofree char *key =
      g_strdup_printf("%d %s %dx%d %d %d %zu", number, row->format, format->width, format->height,
                      row->feed & (FEED_TILED | FEED_BINARY), layout->stride[0], layout->size);
  if (!g_datalist_get_data(&drawn, key))
    g_datalist_set_data(
        &drawn, key,
        (row->feed & FEED_TILED ? draw_tiled : draw_scaled)(samples[number], row, format, layout));
  return g_datalist_get_data(&drawn, key);
}
