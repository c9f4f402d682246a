#include "frame.h"

#include <math.h>

#include "case.h"

const char *const video_formats[N_VIDEO_FORMATS] = {
    "GRAY8", "GRAY16_LE", "RGB",  "BGR",  "RGBA", "BGRA",      "ARGB", "ABGR",
    "RGBx",  "BGRx",      "xRGB", "xBGR", "RGBP", "RGBA64_LE", "NV12", "NV21",
    "I420",  "YV12",      "Y42B", "Y444", "YUY2", "P010_10LE", "UYVY",
};

const char *matrix_type(Depth depth, int channels) {
  return test_format("%sc%d", depths[depth].name, channels);
}

GstCaps *caps_of_type(const char *type, int width, int height) {
  const char *media = test_format("video/x-raw,format=%s", type);
  if (strchr("usf", type[0]) && g_ascii_isdigit(type[1])) {
    const char *count = strchr(type, 'c');
    media =
        test_format("video/x-matrix,depth=%.*s,channels=%s", (int)(count - type), type, count + 1);
  }
  return test_keep_as(gst_caps_from_string(test_format("%s,width=%d,height=%d,framerate=30/1",
                                                       media, width, height)),
                      gst_caps_unref);
}

/* One channel is grey whether the caps say so or not. */
static const char *matrix_space(const Frame *frame) {
  if (frame->n_channels == 1)
    return NULL;
  return gst_structure_get_string(gst_caps_get_structure(frame->caps, 0), "space");
}

const char *frame_type(const Frame *frame) {
  if (frame->video)
    return frame->video->name;
  const char *type = matrix_type(frame->depth, frame->n_channels);
  return matrix_space(frame) ? test_format("%s,space=%s", type, matrix_space(frame)) : type;
}

/* GStreamer 1.22 does not flag that of AV12. */
static gboolean has_alpha(const GstVideoFormatInfo *video) {
  return GST_VIDEO_FORMAT_INFO_HAS_ALPHA(video) || video->format == GST_VIDEO_FORMAT_AV12;
}

static void read_video_type(Frame *frame, const char *format) {
  const GstVideoFormatInfo *video = gst_video_format_get_info(gst_video_format_from_string(format));
  const gboolean is_packed_rgb = video->depth[0] < 8;
  frame->video = video;
  frame->depth = video->bits > 8 || is_packed_rgb ? U16 : U8;
  const gboolean has_fourth =
      has_alpha(video) || video->pixel_stride[0] == 4 * depths[frame->depth].size;
  frame->n_channels = is_packed_rgb || video->n_components == 1 ? 1 : 3 + has_fourth;
}

static void read_matrix_type(Frame *frame, const GstStructure *structure) {
  const char *depth = gst_structure_get_string(structure, "depth");
  /* Halves are read as their bits. */
  frame->depth = g_strcmp0(depth, "f16") == 0 ? U16 : depth_from_name(depth);
  frame->is_planar = g_strcmp0(gst_structure_get_string(structure, "layout"), "planar") == 0;
  if (!gst_structure_get_int(structure, "channels", &frame->n_channels))
    test_abort("not a matrix: %s", gst_structure_to_string(structure));
}

Frame *frame_from_caps(const GstCaps *caps) {
  Frame *frame = test_keep(g_new0(Frame, 1), g_free);
  const GstStructure *structure = gst_caps_get_structure(caps, 0);
  frame->caps = test_keep_as(gst_caps_copy(caps), gst_caps_unref);
  gst_structure_get_int(structure, "width", &frame->width);
  gst_structure_get_int(structure, "height", &frame->height);
  if (gst_structure_has_name(structure, "video/x-raw"))
    read_video_type(frame, gst_structure_get_string(structure, "format"));
  else
    read_matrix_type(frame, structure);
  for (int c = 0; c < frame->n_channels; c++)
    frame->channels[c] =
        mat_new(frame->depth, 1, GST_VIDEO_SUB_SCALE(frame_x_shift(frame, c), frame->width),
                GST_VIDEO_SUB_SCALE(frame_y_shift(frame, c), frame->height));
  return frame;
}

Frame *frame_new(const char *type, int width, int height) {
  return frame_from_caps(caps_of_type(type, width, height));
}

Frame *frame_new_like(const Frame *frame, int width, int height) {
  g_autoptr(GstCaps) caps = gst_caps_copy(frame->caps);
  gst_caps_set_simple(caps, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  return frame_from_caps(caps);
}

Frame *frame_copy(const Frame *frame) {
  Frame *copy = test_keep(g_memdup2(frame, sizeof *frame), g_free);
  for (int c = 0; c < frame->n_channels; c++)
    copy->channels[c] = mat_copy(frame->channels[c]);
  return copy;
}

void frame_randomize(Frame *frame, double low, double high) {
  for (int c = 0; c < frame->n_channels; c++)
    mat_randomize(frame->channels[c], low, high);
  frame_quantize(frame);
}

Frame *frame_random(const char *type, int width, int height) {
  Frame *frame = frame_new(type, width, height);
  const DepthInfo *depth = &depths[frame->depth];
  const double limit = depth_is_real(frame->depth) ? 1e3 : 1e6;
  frame_randomize(frame, MAX(depth->min, -limit), MIN(depth->max, limit));
  return frame;
}

Frame *frame_solid(const char *type, int width, int height, const double *values) {
  Frame *frame = frame_new(type, width, height);
  for (int c = 0; c < frame->n_channels; c++)
    mat_fill(frame->channels[c], values[c]);
  return frame;
}

Frame *frame_of_values(const char *type, int width, int height, const double *values) {
  Frame *frame = frame_new(type, width, height);
  for (int i = 0; i < width * height; i++)
    mat_set(frame->channels[0], i, values[i]);
  return frame;
}

Mat *frame_to_mat(const Frame *frame) {
  Mat *mat = mat_new(frame->depth, frame->n_channels, frame->width, frame->height);
  for (int c = 0; c < frame->n_channels; c++)
    samples_copy(mat_samples(mat, c, 0, 0), mat_samples(frame->channels[c], 0, 0, 0),
                 depths[mat->depth].size, mat->width, mat->height);
  return mat;
}

Frame *frame_from_mat(const char *type, const Mat *mat) {
  Frame *frame = frame_new(type, mat->width, mat->height);
  if (frame->depth != mat->depth || frame->n_channels != mat->channels)
    test_abort("%s cannot hold %s", type, matrix_type(mat->depth, mat->channels));
  for (int c = 0; c < frame->n_channels; c++)
    samples_copy(mat_samples(frame->channels[c], 0, 0, 0), mat_samples(mat, c, 0, 0),
                 depths[mat->depth].size, mat->width, mat->height);
  return frame;
}

gboolean frame_is_yuv(const Frame *frame) {
  return frame->video && GST_VIDEO_FORMAT_INFO_IS_YUV(frame->video);
}

int frame_component(const Frame *frame, int channel) {
  if (!frame->video || !GST_VIDEO_FORMAT_INFO_IS_RGB(frame->video) ||
      frame->video->format == GST_VIDEO_FORMAT_r210)
    return channel;
  /* The name spells the order. Of RGB10A2, the fourth letter comes later. */
  static const char colors[] = "RGB";
  const char *color = strchr(colors, frame->video->name[channel]);
  return color ? (int)(color - colors) : 3;
}

int frame_alpha_channel(const Frame *frame) {
  if (frame->n_channels < 4)
    return -1;
  if (!frame->video)
    return matrix_space(frame) ? 3 : -1;
  return !frame_is_yuv(frame) && strchr("Ax", frame->video->name[0]) ? 0 : 3;
}

gboolean frame_has_padding(const Frame *frame) {
  return frame->video && frame->n_channels == 4 && !has_alpha(frame->video);
}

static Mat *change_range(const Frame *frame, const Mat *samples, gboolean expands) {
  const double step = samples->depth == U8 ? 1 : 256, black = 16 * step;
  const double gain =
      expands ? depths[samples->depth].max / (219 * step) : 219 * step / depths[samples->depth].max;
  Mat *result = mat_copy(samples);
  /* In single precision, so that the same halves round the same way. */
  for (gsize i = 0; frame_is_yuv(frame) && i < mat_length(result); i++)
    mat_set(
        result, i,
        fmaf((float)mat_get(samples, i), (float)gain, (float)(expands ? -black * gain : black)));
  return result;
}

Mat *luma_expanded(const Frame *frame, const Mat *samples) {
  return change_range(frame, samples, TRUE);
}

Mat *luma_limited(const Frame *frame, const Mat *samples) {
  return change_range(frame, samples, FALSE);
}

int frame_x_shift(const Frame *frame, int channel) {
  return frame_is_yuv(frame) ? (int)frame->video->w_sub[channel] : 0;
}

int frame_y_shift(const Frame *frame, int channel) {
  return frame_is_yuv(frame) ? (int)frame->video->h_sub[channel] : 0;
}

void frame_quantize(Frame *frame) {
  const int bits = frame->video ? (int)frame->video->depth[0] : 0;
  if (bits <= 8 || bits == 16)
    return;
  const int step = 1 << (16 - bits), white = 0x10000 - step;
  for (int c = 0; c < frame->n_channels; c++) {
    guint16 *samples = frame->channels[c]->data;
    for (gsize i = 0; i < mat_length(frame->channels[c]); i++)
      samples[i] = frame->video->depth[c] == 2 ? lrint(samples[i] * 3. / 0x10000) * white / 3
                                               : MIN(samples[i] + step / 2, white) / step * step;
  }
}
