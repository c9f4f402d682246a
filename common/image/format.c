#include "common/image/format.h"

#include <string.h>

#include "common/image/light.h"
#include "kernels/shared/v210.h"

static void describe_listed(GcvFormat *format) {
  const GcvType *type = format->type;
  const int size = gcv_depths[type->depth].size;
  for (int position = 0; position < type->channels; position++)
    format->channels[type->listed[position]] =
        type->is_planar ? (GcvChannel){.plane = position, .step = size}
                        : (GcvChannel){.offset = position * size, .step = type->channels * size};
}

static int offset_of(const GcvType *type, const GstVideoFormatInfo *info, int channel) {
  const int size = gcv_depths[type->depth].size;
  if (type->packing == GCV_PACKING_WORDS)
    return 0;
  /* GStreamer puts the V of P010 at an offset of one byte, where it means one sample. */
  return type->order ? gcv_type_position(type, channel) * size
                     : GST_ROUND_UP_N((int)info->poffset[channel], size);
}

static void describe_components(GcvFormat *format, const GstVideoFormatInfo *info) {
  const GcvType *type = format->type;
  for (int c = 0; c < type->channels; c++)
    format->channels[c] = (GcvChannel){
        .plane = (int)info->plane[c],
        .offset = offset_of(type, info, c),
        .step = type->packing == GCV_PACKING_V210 ? 4 << info->w_sub[c] : info->pixel_stride[c],
        .x_shift = (int)info->w_sub[c],
        .y_shift = (int)info->h_sub[c]};
}

int gcv_format_span(const GcvFormat *format, int channel, int n_samples) {
  const int bytes = n_samples * format->channels[channel].step, group = 2 * GCV_V210_SAMPLES;
  return format->type->packing == GCV_PACKING_V210 ? (bytes + group - 1) / group * GCV_V210_BYTES
                                                   : bytes;
}

static void measure_planes(GcvFormat *format) {
  for (int c = 0; c < format->type->channels; c++) {
    GcvChannel *channel = &format->channels[c];
    channel->width = GST_VIDEO_SUB_SCALE(channel->x_shift, format->width);
    channel->height = GST_VIDEO_SUB_SCALE(channel->y_shift, format->height);
    format->n_planes = MAX(format->n_planes, channel->plane + 1);
    format->rows[channel->plane] = channel->height;
    format->row_bytes[channel->plane] =
        MAX(format->row_bytes[channel->plane], gcv_format_span(format, c, channel->width));
  }
}

void gcv_format_init(GcvFormat *format, const GcvType *type, gboolean is_matrix, int width,
                     int height) {
  *format = (GcvFormat){
      .type = type, .is_matrix = is_matrix, .width = width, .height = height, .pixel_aspect = 1};

  GstVideoInfo info;
  const GstVideoFormat like = type->channels > 1 ? GST_VIDEO_FORMAT_RGB : GST_VIDEO_FORMAT_GRAY8;
  gst_video_info_set_format(&info, type->video ? type->video : like, width, height);
  format->colorimetry = info.colorimetry;
  format->chroma_site = info.chroma_site;

  if (type->is_yuv || type->order || info.finfo->n_planes > 1)
    describe_components(format, info.finfo);
  else
    describe_listed(format);
  measure_planes(format);

  if (is_matrix || type->is_bayer) {
    /* GStreamer's Bayer elements pad rows to four samples, whatever their size. */
    format->layout =
        gcv_format_pitched_layout(format, is_matrix ? 1 : 4 * gcv_depths[type->depth].size);
    return;
  }
  format->layout.size = info.size;
  for (int plane = 0; plane < format->n_planes; plane++) {
    format->layout.offset[plane] = info.offset[plane];
    format->layout.stride[plane] = info.stride[plane];
  }
}

static const GcvType *read_matrix_type(const GstStructure *structure) {
  const char *depth = gst_structure_get_string(structure, "depth");
  const char *space = gst_structure_get_string(structure, "space");
  const char *layout = gst_structure_get_string(structure, "layout");
  int channels = 0;
  gst_structure_get_int(structure, "channels", &channels);
  const gboolean is_planar = g_strcmp0(layout, "planar") == 0;
  if (layout && !is_planar && strcmp(layout, "interleaved") != 0)
    return NULL;
  if (channels == 1 && !space)
    space = gcv_space_name(GCV_SPACE_GRAY);
  for (int i = 0; i < gcv_type_count(); i++) {
    const GcvType *type = gcv_type_nth(i);
    if (type->has_matrix && type->channels == channels &&
        type->is_planar == (is_planar && channels > 1) &&
        g_strcmp0(depth, gcv_type_depth_name(type)) == 0 &&
        g_strcmp0(space, gcv_space_name(type->space)) == 0)
      return type;
  }
  return NULL;
}

static const GcvType *read_bayer_type(const GstStructure *structure) {
  const char *name = gst_structure_get_string(structure, "format");
  for (int i = 0; i < gcv_type_count(); i++)
    if (gcv_type_nth(i)->is_bayer && g_strcmp0(name, gcv_type_name(gcv_type_nth(i))) == 0)
      return gcv_type_nth(i);
  return NULL;
}

static gboolean refuse(const GstCaps *caps, const char *reason, GError **error) {
  g_autofree char *text = gst_caps_to_string(caps);
  g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT, "Cannot take %s: %s.", text,
              reason);
  return FALSE;
}

gboolean gcv_format_check_size(const GcvType *type, int width, int height, GError **error) {
  const gsize row = (gsize)width * type->channels * gcv_depths[type->depth].size;
  if (GST_ROUND_UP_N(row, GCV_WIDEST_ALIGNMENT) * height <= G_MAXUINT)
    return TRUE;
  g_set_error(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
              "A %dx%d frame of %s takes 4 GiB or more, which is past the limit. Use a smaller "
              "depth, or split the frame.",
              width, height, gcv_type_name(type));
  return FALSE;
}

static void read_pixel_aspect(GcvFormat *format, const GstStructure *structure) {
  int wide = 0, tall = 0;
  if (gst_structure_get_fraction(structure, "pixel-aspect-ratio", &wide, &tall) && wide > 0)
    format->pixel_aspect = (double)wide / tall;
}

static void read_interlacing(GcvFormat *format, const GstStructure *structure) {
  const char *mode = gst_structure_get_string(structure, "interlace-mode");
  const char *order = gst_structure_get_string(structure, "field-order");
  if (mode)
    format->interlace_mode = gst_video_interlace_mode_from_string(mode);
  if (format->interlace_mode && order)
    format->field_order = gst_video_field_order_from_string(order);
}

/* Full range with no matrix is JPEG's, at any size. */
static GstVideoColorMatrix guess_matrix(const GstVideoColorimetry *known,
                                        GstVideoColorMatrix by_size) {
  if (known->primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020)
    return GST_VIDEO_COLOR_MATRIX_BT2020;
  return known->range == GST_VIDEO_COLOR_RANGE_0_255 ? GST_VIDEO_COLOR_MATRIX_BT601 : by_size;
}

/* GstVideoInfo drops all of a YUV colorimetry that lacks a matrix, its range included. */
static void read_colorimetry(GcvFormat *format, const GstStructure *structure) {
  const GstVideoColorimetry usual = format->colorimetry;
  const char *name = gst_structure_get_string(structure, "colorimetry");
  GstVideoColorimetry given;
  if (!name || !gst_video_colorimetry_from_string(&given, name))
    return;
  if (given.range == GST_VIDEO_COLOR_RANGE_UNKNOWN)
    given.range = usual.range;
  if (!format->type->is_yuv) {
    given.matrix = usual.matrix;
  } else if (given.matrix <= GST_VIDEO_COLOR_MATRIX_RGB) {
    given.matrix = guess_matrix(&given, usual.matrix);
    given.transfer = given.transfer ? given.transfer : usual.transfer;
    given.primaries = given.primaries ? given.primaries : usual.primaries;
  }
  format->colorimetry = given;
}

static double read_peak_luminance(const GstCaps *caps) {
  GstVideoContentLightLevel content;
  GstVideoMasteringDisplayInfo display;
  if (gst_video_content_light_level_from_caps(&content, caps) && content.max_content_light_level)
    return content.max_content_light_level;
  return gst_video_mastering_display_info_from_caps(&display, caps)
             ? display.max_display_mastering_luminance / 1e4
             : 0;
}

/* A matrix has neither a range nor a YUV matrix. */
static void read_matrix_light(GcvFormat *format, const GstCaps *caps) {
  GcvFormat given = *format;
  read_colorimetry(&given, gst_caps_get_structure(caps, 0));
  given.peak_luminance = read_peak_luminance(caps);
  gcv_format_take_light(format, &given);
}

static gboolean read_batch(GcvFormat *format, const GstCaps *caps, GError **error) {
  if (!gst_structure_get_int(gst_caps_get_structure(caps, 0), GCV_BATCH_FIELD, &format->max_batch))
    return TRUE;
  if (format->max_batch < 1 || format->layout.size > G_MAXINT / (gsize)format->max_batch)
    return refuse(caps, "a batch must be under 2 GiB; lower max-batch, width or height", error);
  format->is_contiguous = TRUE;
  format->layout.size *= format->max_batch;
  return TRUE;
}

gboolean gcv_format_from_caps(GcvFormat *format, const GstCaps *caps, GError **error) {
  const GstStructure *structure = gst_caps_get_structure(caps, 0);
  int width = 0, height = 0;
  gst_structure_get_int(structure, "width", &width);
  gst_structure_get_int(structure, "height", &height);
  if (MIN(width, height) < 1 || MAX(width, height) > GCV_MAX_SIDE)
    return refuse(caps, "width and height must be 1 to " G_STRINGIFY(GCV_MAX_SIDE), error);

  const gboolean is_matrix = gst_structure_has_name(structure, GCV_MATRIX_MEDIA_TYPE);
  if (is_matrix || gst_structure_has_name(structure, GCV_BAYER_MEDIA_TYPE)) {
    const GcvType *type = is_matrix ? read_matrix_type(structure) : read_bayer_type(structure);
    if (!type)
      return refuse(caps,
                    is_matrix ? "a matrix needs a depth, 1 to 4 channels, and no space or one with "
                                "that many channels; only rgb and bgr tensors are planar"
                              : "a Bayer format is rggb, grbg, gbrg or bggr, alone or with 10, 12, "
                                "14 or 16 and le or be",
                    error);
    gcv_format_init(format, type, is_matrix, width, height);
    read_pixel_aspect(format, structure);
    if (is_matrix)
      read_matrix_light(format, caps);
    read_interlacing(format, structure);
    return gcv_format_check_size(type, width, height, error) &&
           (!is_matrix || read_batch(format, caps, error));
  }

  const char *interlacing = gst_structure_get_string(structure, "interlace-mode");
  if (g_strcmp0(interlacing, "fields") == 0 || g_strcmp0(interlacing, "alternate") == 0)
    return refuse(caps,
                  "separate fields must be alternate, with the caps feature format:Interlaced; or "
                  "add deinterlace",
                  error);
  GstVideoInfo info;
  const GcvType *type = gst_video_info_from_caps(&info, caps)
                            ? gcv_type_of_video(GST_VIDEO_INFO_FORMAT(&info))
                            : NULL;
  if (!type)
    return refuse(caps, "the format is not supported; add videoconvert", error);

  gcv_format_init(format, type, FALSE, width, height);
  read_pixel_aspect(format, structure);
  read_colorimetry(format, structure);
  /* GStreamer 1.24 drops the caps' site if they have no colorimetry. */
  const char *site = gst_structure_get_string(structure, "chroma-site");
  if (type->is_yuv && site && gst_video_chroma_site_from_string(site))
    format->chroma_site = gst_video_chroma_site_from_string(site);
  format->peak_luminance = read_peak_luminance(caps);
  read_interlacing(format, structure);
  /* Interlaced 4:2:0 pads its chroma planes to an even number of rows. */
  format->layout.size = info.size;
  for (int plane = 0; plane < format->n_planes; plane++)
    format->layout.offset[plane] = info.offset[plane];
  return TRUE;
}

void gcv_format_resize(GcvFormat *format, int width, int height) {
  const GcvFormat before = *format;
  gcv_format_init(format, before.type, before.is_matrix, width, height);
  format->colorimetry = before.colorimetry;
  format->chroma_site = before.chroma_site;
  format->pixel_aspect = before.pixel_aspect;
  format->peak_luminance = before.peak_luminance;
  format->interlace_mode = before.interlace_mode;
  format->field_order = before.field_order;
}

GcvRect gcv_format_clip(const GcvFormat *format, const double rect[4]) {
  const int x = (int)CLAMP(rect[0], 0, format->width), y = (int)CLAMP(rect[1], 0, format->height);
  return (GcvRect){x, y, (int)CLAMP(rect[0] + rect[2], x, format->width) - x,
                   (int)CLAMP(rect[1] + rect[3], y, format->height) - y};
}

gboolean gcv_format_has_fields(const GcvFormat *format, gboolean is_flagged) {
  return format->height > 1 &&
         (format->interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
          (format->interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED && is_flagged));
}

gboolean gcv_format_has_spare_row(const GcvFormat *format) {
  const GcvChannel *chroma = &format->channels[1];
  return format->interlace_mode && chroma->y_shift == 1 && chroma->height % 2;
}

void gcv_format_fill_spare_row(const GcvFormat *format, guint8 *frame) {
  const GcvLayout *layout = &format->layout;
  for (int c = 1; c <= 2 && gcv_format_has_spare_row(format); c++) {
    const int plane = format->channels[c].plane, rows = format->rows[plane];
    const gsize start = layout->offset[plane], stride = layout->stride[plane];
    const gsize end = plane + 1 < format->n_planes ? layout->offset[plane + 1] : layout->size;
    if (start + (rows + 1) * stride <= end)
      memcpy(frame + start + rows * stride, frame + start + MAX(rows - 2, 0) * stride,
             format->row_bytes[plane]);
  }
}

gboolean gcv_format_equal(const GcvFormat *a, const GcvFormat *b) {
  return a->type == b->type && a->is_matrix == b->is_matrix && a->width == b->width &&
         a->height == b->height && a->chroma_site == b->chroma_site &&
         a->peak_luminance == b->peak_luminance && a->interlace_mode == b->interlace_mode &&
         a->field_order == b->field_order && a->layout.size == b->layout.size &&
         a->is_contiguous == b->is_contiguous && a->max_batch == b->max_batch &&
         gst_video_colorimetry_is_equal(&a->colorimetry, &b->colorimetry);
}

GcvLayout gcv_format_pitched_layout(const GcvFormat *format, int alignment) {
  int pitch = 0;
  for (int plane = 0; plane < format->n_planes; plane++)
    pitch =
        MAX(pitch, GST_ROUND_UP_N(format->row_bytes[plane], format->is_contiguous ? 1 : alignment));

  GcvLayout layout = {0};
  for (int plane = 0; plane < format->n_planes; plane++) {
    layout.offset[plane] = layout.size;
    layout.stride[plane] = pitch;
    layout.size += (gsize)pitch * format->rows[plane];
  }
  layout.size *= MAX(format->max_batch, 1);
  return layout;
}

gboolean gcv_layout_equal(const GcvLayout *a, const GcvLayout *b, int n_planes) {
  for (int plane = 0; plane < n_planes; plane++)
    if (a->offset[plane] != b->offset[plane] || a->stride[plane] != b->stride[plane])
      return FALSE;
  return TRUE;
}

int gcv_format_first_interleaved(const GcvFormat *format, int channel) {
  int first = 0;
  while (format->channels[first].plane != format->channels[channel].plane ||
         format->channels[first].step != format->channels[channel].step)
    first++;
  return first;
}

static GcvSiting siting_of(int shift, gboolean is_cosited) {
  return (GcvSiting){1 << shift, is_cosited ? 0 : ((1 << shift) - 1) / 2.};
}

void gcv_find_siting(const GcvFormat *format, int channel, GcvSiting siting[2]) {
  const GcvChannel *layout = &format->channels[channel];
  siting[0] =
      siting_of(layout->x_shift, (format->chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0);
  siting[1] =
      siting_of(layout->y_shift, (format->chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0);
  if (!format->sited_field)
    return;
  siting[1].field = format->sited_field;
  siting[1].site += format->sited_field == GCV_BOTTOM_FIELD ? siting[1].spacing : 0;
  siting[1].spacing *= 2;
}
