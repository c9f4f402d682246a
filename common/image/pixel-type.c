#include "common/image/pixel-type.h"

static const struct {
  const char *name;
  int channels;
} spaces[GCV_N_SPACES] = {{NULL, 0},
#define DESCRIBE(ID, name, channels, description) {name, channels},
                          GCV_SPACES(DESCRIBE){"rggb", 1},
                          {"grbg", 1},
                          {"gbrg", 1},
                          {"bggr", 1}};

#define VIDEO(format, space, has_matrix)                                                           \
  { GST_VIDEO_FORMAT_##format, GCV_SPACE_##space, has_matrix }

static const struct {
  GstVideoFormat format;
  GcvSpace space;
  gboolean has_matrix;
} video_formats[] = {
    VIDEO(NV12, NONE, FALSE),      VIDEO(I420, NONE, FALSE),     VIDEO(RGBA, RGBA, TRUE),
    VIDEO(BGRA, BGRA, TRUE),       VIDEO(RGBx, RGB, FALSE),      VIDEO(BGRx, BGR, FALSE),
    VIDEO(ARGB, RGBA, FALSE),      VIDEO(ABGR, BGRA, FALSE),     VIDEO(xRGB, RGB, FALSE),
    VIDEO(xBGR, BGR, FALSE),       VIDEO(RGB, RGB, TRUE),        VIDEO(BGR, BGR, TRUE),
    VIDEO(RGBP, RGB, FALSE),       VIDEO(RGBA64_LE, RGBA, TRUE), VIDEO(NV21, NONE, FALSE),
    VIDEO(YV12, NONE, FALSE),      VIDEO(Y444, NONE, FALSE),     VIDEO(Y42B, NONE, FALSE),
    VIDEO(YUY2, NONE, FALSE),      VIDEO(UYVY, NONE, FALSE),     VIDEO(P010_10LE, NONE, FALSE),
    VIDEO(I420_10LE, NONE, FALSE), VIDEO(GRAY8, GRAY, TRUE),     VIDEO(GRAY16_LE, GRAY, TRUE),
    VIDEO(RGB16, NONE, FALSE),     VIDEO(BGR16, NONE, FALSE),    VIDEO(RGB15, NONE, FALSE),
    VIDEO(BGR15, NONE, FALSE),
};

typedef struct {
  int count;
  GcvType types[GCV_MAX_TYPES];
  char names[GCV_MAX_TYPES][56];
  const GcvType *matrices[GCV_N_DEPTHS][GCV_MAX_CHANNELS + 1][GCV_N_SPACES];
  const GcvType *tensors[GCV_SPACE_BGR + 1][2][2]; /* by is_half and is_planar */
} Catalogue;

static GcvType *add_type(Catalogue *catalogue, GcvDepth depth, int channels, GcvSpace space) {
  g_assert(catalogue->count < GCV_MAX_TYPES);
  GcvType *type = &catalogue->types[catalogue->count];
  const gboolean is_blue_first = space == GCV_SPACE_BGR || space == GCV_SPACE_BGRA;
  *type = (GcvType){.index = catalogue->count++,
                    .depth = depth,
                    .bits = 8 * gcv_depths[depth].size,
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
  if (!is_packed) {
    type->bits = (int)info->depth[0];
    type->shift = (int)info->shift[0];
  }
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

static void add_bayer(Catalogue *catalogue, GcvSpace space, int bits, gboolean is_big_endian) {
  GcvType *type = add_type(catalogue, bits > 8 ? GCV_U16 : GCV_U8, 1, space);
  type->bits = bits;
  type->is_bayer = TRUE;
  type->is_big_endian = is_big_endian;
  type->has_matrix = bits % 8 == 0 && !is_big_endian;
  if (type->has_matrix)
    catalogue->matrices[type->depth][1][space] = type;
  g_snprintf(catalogue->names[type->index], sizeof catalogue->names[0], bits > 8 ? "%s%d%s" : "%s",
             spaces[space].name, bits, is_big_endian ? "be" : "le");
}

static void make_matrix(Catalogue *catalogue, GcvType *type) {
  const gboolean names_space = type->space > GCV_SPACE_GRAY;
  type->has_matrix = TRUE;
  g_snprintf(catalogue->names[type->index], sizeof catalogue->names[0],
             "a %smatrix of %d %s channel%s%s%s", type->is_planar ? "planar " : "", type->channels,
             gcv_type_depth_name(type), type->channels > 1 ? "s" : "", names_space ? " in " : "",
             names_space ? spaces[type->space].name : "");
}

static void add_matrix(Catalogue *catalogue, GcvDepth depth, int channels, GcvSpace space) {
  if (catalogue->matrices[depth][channels][space])
    return;
  GcvType *type = add_type(catalogue, depth, channels, space);
  make_matrix(catalogue, type);
  catalogue->matrices[depth][channels][space] = type;
}

static const GcvType *add_tensor(Catalogue *catalogue, GcvSpace space, gboolean is_half,
                                 gboolean is_planar) {
  GcvType *type = add_type(catalogue, is_half ? GCV_U16 : GCV_F32, spaces[space].channels, space);
  type->is_half = is_half;
  type->is_planar = is_planar;
  make_matrix(catalogue, type);
  return type;
}

/* One channel has only one layout. */
static void add_tensors(Catalogue *catalogue, GcvSpace space) {
  const GcvType *(*tensors)[2] = catalogue->tensors[space];
  tensors[FALSE][FALSE] = catalogue->matrices[GCV_F32][spaces[space].channels][space];
  tensors[TRUE][FALSE] = add_tensor(catalogue, space, TRUE, FALSE);
  for (int is_half = 0; is_half < 2; is_half++)
    tensors[is_half][TRUE] = space == GCV_SPACE_GRAY ? tensors[is_half][FALSE]
                                                     : add_tensor(catalogue, space, is_half, TRUE);
}

static gpointer fill_catalogue(gpointer catalogue) {
  for (gsize i = 0; i < G_N_ELEMENTS(video_formats); i++)
    add_video(catalogue, video_formats[i].format, video_formats[i].space,
              video_formats[i].has_matrix);
  for (int bits = 8; bits <= 16; bits += 2)
    for (int is_big_endian = 0; is_big_endian <= (bits > 8); is_big_endian++)
      for (GcvSpace space = GCV_SPACE_RGGB; space <= GCV_SPACE_BGGR; space++)
        add_bayer(catalogue, space, bits, is_big_endian);
  for (GcvDepth depth = 0; depth < GCV_N_DEPTHS; depth++) {
    for (int channels = 2; channels <= GCV_MAX_CHANNELS; channels++)
      add_matrix(catalogue, depth, channels, GCV_SPACE_NONE);
    for (GcvSpace space = GCV_SPACE_GRAY; space < GCV_N_SPACES; space++)
      add_matrix(catalogue, depth, spaces[space].channels, space);
  }
  for (GcvSpace space = GCV_SPACE_GRAY; space <= GCV_SPACE_BGR; space++)
    add_tensors(catalogue, space);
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

const GcvType *gcv_type_of_tensor(GcvSpace space, gboolean is_half, gboolean is_planar) {
  return space <= GCV_SPACE_BGR ? get_catalogue()->tensors[space][is_half][is_planar] : NULL;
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

const char *gcv_type_depth_name(const GcvType *type) {
  return type->is_half ? "f16" : gcv_depths[type->depth].name;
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
