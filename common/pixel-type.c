#include "common/pixel-type.h"

static const struct {
  const char *name;
  int channels;
} spaces[GCV_N_SPACES] = {{NULL, 0},
#define DESCRIBE(ID, name, channels, description) {name, channels},
                          GCV_SPACES(DESCRIBE)};

#define VIDEO(format, space, has_matrix)                                                           \
  { GST_VIDEO_FORMAT_##format, GCV_SPACE_##space, has_matrix }

static const struct {
  GstVideoFormat format;
  GcvSpace space;
  gboolean has_matrix;
} video_formats[] = {
    VIDEO(NV12, NONE, FALSE),  VIDEO(I420, NONE, FALSE),     VIDEO(RGBA, RGBA, TRUE),
    VIDEO(BGRA, BGRA, TRUE),   VIDEO(RGBx, RGB, FALSE),      VIDEO(BGRx, BGR, FALSE),
    VIDEO(ARGB, RGBA, FALSE),  VIDEO(ABGR, BGRA, FALSE),     VIDEO(xRGB, RGB, FALSE),
    VIDEO(xBGR, BGR, FALSE),   VIDEO(RGB, RGB, TRUE),        VIDEO(BGR, BGR, TRUE),
    VIDEO(RGBP, RGB, FALSE),   VIDEO(RGBA64_LE, RGBA, TRUE), VIDEO(NV21, NONE, FALSE),
    VIDEO(YV12, NONE, FALSE),  VIDEO(Y444, NONE, FALSE),     VIDEO(Y42B, NONE, FALSE),
    VIDEO(YUY2, NONE, FALSE),  VIDEO(UYVY, NONE, FALSE),     VIDEO(P010_10LE, NONE, FALSE),
    VIDEO(GRAY8, GRAY, TRUE),  VIDEO(GRAY16_LE, GRAY, TRUE), VIDEO(RGB16, NONE, FALSE),
    VIDEO(BGR16, NONE, FALSE), VIDEO(RGB15, NONE, FALSE),    VIDEO(BGR15, NONE, FALSE),
};

typedef struct {
  int count;
  GcvType types[GCV_MAX_TYPES];
  char names[GCV_MAX_TYPES][48];
  const GcvType *matrices[GCV_N_DEPTHS][GCV_MAX_CHANNELS + 1][GCV_N_SPACES];
} Catalogue;

static GcvType *add_type(Catalogue *catalogue, GcvDepth depth, int channels, GcvSpace space) {
  g_assert(catalogue->count < GCV_MAX_TYPES);
  GcvType *type = &catalogue->types[catalogue->count];
  const gboolean is_blue_first = space == GCV_SPACE_BGR || space == GCV_SPACE_BGRA;
  *type = (GcvType){.index = catalogue->count++,
                    .depth = depth,
                    .channels = channels,
                    .space = space,
                    .has_alpha = space == GCV_SPACE_RGBA || space == GCV_SPACE_BGRA,
                    .listed = {is_blue_first ? 2 : 0, 1, is_blue_first ? 0 : 2, 3}};
  return type;
}

static void add_video(Catalogue *catalogue, GstVideoFormat format, GcvSpace space,
                      gboolean has_matrix) {
  const GstVideoFormatInfo *info = gst_video_format_get_info(format);
  const gboolean is_rgb = GST_VIDEO_FORMAT_INFO_IS_RGB(info);
  const gboolean is_packed = is_rgb && info->depth[0] < 8;
  const GcvDepth depth = is_packed || info->depth[0] > 8 ? GCV_U16 : GCV_U8;
  const gboolean has_padding = is_rgb && info->n_components == 3 && info->pixel_stride[0] == 4;
  const int channels = is_packed ? 1 : (int)info->n_components + has_padding;

  GcvType *type = add_type(catalogue, depth, channels, space);
  type->video = format;
  type->has_matrix = has_matrix;
  type->is_yuv = GST_VIDEO_FORMAT_INFO_IS_YUV(info);
  type->is_packed_rgb = is_packed;
  type->has_padding = has_padding;
  if (is_rgb && channels == 4) {
    for (int position = 0; position < 4; position++)
      type->listed[position] = 3;
    for (int channel = 0; channel < 3; channel++)
      type->listed[(int)info->poffset[channel] / gcv_depths[depth].size] = channel;
  }
  if (has_matrix)
    catalogue->matrices[depth][channels][space] = type;
  g_strlcpy(catalogue->names[type->index], info->name, sizeof catalogue->names[0]);
}

static void add_matrix(Catalogue *catalogue, GcvDepth depth, int channels, GcvSpace space) {
  if (catalogue->matrices[depth][channels][space])
    return;
  GcvType *type = add_type(catalogue, depth, channels, space);
  type->has_matrix = TRUE;
  catalogue->matrices[depth][channels][space] = type;
  const gboolean names_space = space > GCV_SPACE_GRAY;
  g_snprintf(catalogue->names[type->index], sizeof catalogue->names[0],
             "a matrix of %d %s channel%s%s%s", channels, gcv_depths[depth].name,
             channels > 1 ? "s" : "", names_space ? " in " : "",
             names_space ? spaces[space].name : "");
}

static gpointer fill_catalogue(gpointer catalogue) {
  for (gsize i = 0; i < G_N_ELEMENTS(video_formats); i++)
    add_video(catalogue, video_formats[i].format, video_formats[i].space,
              video_formats[i].has_matrix);
  for (GcvDepth depth = 0; depth < GCV_N_DEPTHS; depth++) {
    for (int channels = 2; channels <= GCV_MAX_CHANNELS; channels++)
      add_matrix(catalogue, depth, channels, GCV_SPACE_NONE);
    for (GcvSpace space = GCV_SPACE_GRAY; space < GCV_N_SPACES; space++)
      add_matrix(catalogue, depth, spaces[space].channels, space);
  }
  return catalogue;
}

static const Catalogue *get_catalogue(void) {
  static Catalogue catalogue;
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, fill_catalogue, &catalogue);
}

int gcv_type_count(void) {
  return get_catalogue()->count;
}

const GcvType *gcv_type_nth(int index) {
  return &get_catalogue()->types[index];
}

const GcvType *gcv_type_of_video(GstVideoFormat video) {
  for (int i = 0; i < (int)G_N_ELEMENTS(video_formats); i++)
    if (video_formats[i].format == video)
      return gcv_type_nth(i);
  return NULL;
}

const GcvType *gcv_type_of_matrix(GcvDepth depth, int channels, GcvSpace space) {
  if (channels < 1 || channels > GCV_MAX_CHANNELS)
    return NULL;
  if (channels == 1 && space == GCV_SPACE_NONE)
    space = GCV_SPACE_GRAY;
  return get_catalogue()->matrices[depth][channels][space];
}

const GcvType *gcv_type_at_depth(const GcvType *type, GcvDepth depth) {
  if (type->is_yuv)
    return gcv_type_of_matrix(depth, 1, GCV_SPACE_GRAY);
  if (depth == type->depth)
    return type;
  return gcv_type_of_matrix(depth, type->channels - type->has_padding, type->space);
}

const char *gcv_type_name(const GcvType *type) {
  return get_catalogue()->names[type->index];
}

const char *gcv_space_name(GcvSpace space) {
  return spaces[space].name;
}

int gcv_space_channels(GcvSpace space) {
  return spaces[space].channels;
}

void gcv_type_list_add(GcvTypeList *list, const GcvType *type) {
  for (int i = 0; i < list->length; i++)
    if (list->types[i] == type)
      return;
  if (type)
    list->types[list->length++] = type;
}
