#include "common/image/pixel-type.h"

#include <string.h>

static const struct {
  const char *name;
  int channels;
} spaces[GCV_N_SPACES] = {{NULL, 0},
#define DESCRIBE(ID, name, channels, description) {name, channels},
                          GCV_SPACES(DESCRIBE){"rggb", 1},
                          {"grbg", 1},
                          {"gbrg", 1},
                          {"bggr", 1}};

/* What GStreamer's description of a format leaves out. */
typedef enum {
  USUAL = 1 << 0,
  MATRIX = 1 << 1 | USUAL,
  BIG_ENDIAN_BYTES = 1 << 2,
  HIGH_BITS = 1 << 3,
  WORDS = 1 << 4,
  V210 = 1 << 5,
} Traits;

typedef struct {
  const char *name; /* and not its constant, which an older GStreamer lacks */
  GcvSpace space;
  Traits traits;
  const char *order;
} VideoRow;

#define YUV GCV_SPACE_NONE

/* Among equals, a conversion gives the earlier. */
static const VideoRow video_formats[] = {
    {"NV12", YUV, USUAL},
    {"I420", YUV, USUAL},
    {"RGBA", GCV_SPACE_RGBA, MATRIX},
    {"BGRA", GCV_SPACE_BGRA, MATRIX},
    {"RGBx", GCV_SPACE_RGB, USUAL},
    {"BGRx", GCV_SPACE_BGR, USUAL},
    {"ARGB", GCV_SPACE_RGBA, USUAL},
    {"ABGR", GCV_SPACE_BGRA, USUAL},
    {"xRGB", GCV_SPACE_RGB, USUAL},
    {"xBGR", GCV_SPACE_BGR, USUAL},
    {"RGB", GCV_SPACE_RGB, MATRIX},
    {"BGR", GCV_SPACE_BGR, MATRIX},
    {"RGBP", GCV_SPACE_RGB, USUAL},
    {"RGBA64_LE", GCV_SPACE_RGBA, MATRIX},
    {"NV21", YUV, USUAL},
    {"YV12", YUV, USUAL},
    {"Y444", YUV, USUAL},
    {"Y42B", YUV, USUAL},
    {"YUY2", YUV, USUAL},
    {"UYVY", YUV, USUAL},
    {"P010_10LE", YUV, USUAL},
    {"GRAY8", GCV_SPACE_GRAY, MATRIX},
    {"GRAY16_LE", GCV_SPACE_GRAY, MATRIX},
    {"RGB16", GCV_SPACE_NONE, USUAL},
    {"BGR16", GCV_SPACE_NONE, USUAL},
    {"RGB15", GCV_SPACE_NONE, USUAL},
    {"BGR15", GCV_SPACE_NONE, USUAL},

    {"NV16"},
    {"NV61"},
    {"NV24"},
    {"YVYU"},
    {"VYUY", .order = "VYUY"},
    {"v308"},
    {"IYU2"},
    {"Y41B"},
    {"YUV9"},
    {"YVU9"},
    {"P012_LE"},
    {"P016_LE"},
    {"I420_10LE"},
    {"I420_12LE"},
    {"I422_10LE"},
    {"I422_12LE"},
    {"Y444_10LE"},
    {"Y444_12LE"},
    {"Y444_16LE"},
    {"Y210", YUV, HIGH_BITS, "YUYV"},
    {"Y212_LE", .order = "YUYV"},
    {"Y216_LE", .order = "YUYV"},
    {"v216"},
    {"v210", YUV, V210, "UYVY"},
    {"Y410", YUV, WORDS, "UYVA"},
    {"Y412_LE", .order = "UYVA"},
    {"Y416_LE", .order = "UYVA"},

    {"A420"},
    {"A422"},
    {"A444"},
    {"AV12"},
    {"VUYA"},
    {"AYUV"},
    {"A420_10LE"},
    {"A420_12LE"},
    {"A420_16LE"},
    {"A422_10LE"},
    {"A422_12LE"},
    {"A422_16LE"},
    {"A444_10LE"},
    {"A444_12LE"},
    {"A444_16LE"},
    {"AYUV64"},

    {"GBR", GCV_SPACE_RGB},
    {"BGRP", GCV_SPACE_BGR},
    {"GBRA", GCV_SPACE_RGBA},
    {"RBGA", GCV_SPACE_RGBA},
    {"GBR_10LE", GCV_SPACE_RGB},
    {"GBR_12LE", GCV_SPACE_RGB},
    {"GBR_16LE", GCV_SPACE_RGB},
    {"GBRA_10LE", GCV_SPACE_RGBA},
    {"GBRA_12LE", GCV_SPACE_RGBA},
    {"ARGB64", GCV_SPACE_RGBA},
    {"ARGB64_LE", GCV_SPACE_RGBA},
    {"BGRA64_LE", GCV_SPACE_BGRA},
    {"ABGR64_LE", GCV_SPACE_BGRA},
    {"RGBA64_BE", GCV_SPACE_RGBA, BIG_ENDIAN_BYTES},
    {"ARGB64_BE", GCV_SPACE_RGBA, BIG_ENDIAN_BYTES},
    {"RGB10A2_LE", GCV_SPACE_RGBA, WORDS, "RGBA"},
    {"BGR10A2_LE", GCV_SPACE_BGRA, WORDS, "BGRA"},
    {"r210", GCV_SPACE_RGB, WORDS | BIG_ENDIAN_BYTES, "BGR"},

    {"GRAY16_BE", GCV_SPACE_GRAY, BIG_ENDIAN_BYTES},
    {"GRAY10_LE16", GCV_SPACE_GRAY},
};

typedef struct {
  int count, n_videos;
  GcvType types[GCV_MAX_TYPES];
  char names[GCV_MAX_TYPES][56];
  const GcvType *matrices[GCV_N_DEPTHS][GCV_MAX_CHANNELS + 1][GCV_N_SPACES];
  const GcvType *tensors[GCV_SPACE_BGR + 1][GCV_N_DEPTHS][2]; /* lastly by is_planar */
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

/* Alpha or padding takes the place that the colours leave. */
static void list_in_memory_order(GcvType *type, const GstVideoFormatInfo *info) {
  for (int position = 0; position < GCV_MAX_CHANNELS; position++)
    type->listed[position] = 3;
  for (int channel = 0; channel < 3; channel++) {
    int position =
        (int)(info->plane[channel] + info->poffset[channel] / gcv_depths[type->depth].size);
    if (type->order)
      position = gcv_type_position(type, type->is_big_endian ? 2 - channel : channel);
    type->listed[position] = channel;
  }
}

static void add_video(Catalogue *catalogue, const VideoRow *row) {
  const GstVideoFormat format = gst_video_format_from_string(row->name);
  if (format == GST_VIDEO_FORMAT_UNKNOWN)
    return;
  const GstVideoFormatInfo *info = gst_video_format_get_info(format);
  const gboolean is_rgb = GST_VIDEO_FORMAT_INFO_IS_RGB(info);
  const gboolean is_packed = is_rgb && info->depth[0] < 8;
  const GcvDepth depth = is_packed || info->depth[0] > 8 ? GCV_U16 : GCV_U8;
  /* GStreamer 1.22 does not flag the alpha of AV12. */
  const gboolean has_alpha =
      GST_VIDEO_FORMAT_INFO_HAS_ALPHA(info) || format == GST_VIDEO_FORMAT_AV12;
  const gboolean has_padding = !has_alpha && info->pixel_stride[0] == 4 * gcv_depths[depth].size;
  const int channels = is_packed || info->n_components == 1 ? 1 : 3 + (has_alpha || has_padding);

  GcvType *type = add_type(catalogue, depth, channels, row->space);
  catalogue->n_videos++;
  type->video = format;
  type->is_usual = (row->traits & USUAL) != 0;
  type->has_matrix = (row->traits & MATRIX) == MATRIX;
  type->is_big_endian = (row->traits & BIG_ENDIAN_BYTES) != 0;
  type->packing = row->traits & WORDS  ? GCV_PACKING_WORDS
                  : row->traits & V210 ? GCV_PACKING_V210
                                       : GCV_PACKING_SAMPLES;
  type->order = row->order;
  type->is_yuv = GST_VIDEO_FORMAT_INFO_IS_YUV(info);
  type->is_packed_rgb = is_packed;
  type->has_alpha = has_alpha;
  type->has_padding = has_padding;
  if (!is_packed) {
    type->bits = (int)info->depth[0];
    type->shift = row->traits & HIGH_BITS ? gcv_type_spare_bits(type) : (int)info->shift[0];
  }
  if (is_rgb && !is_packed)
    list_in_memory_order(type, info);
  if (type->has_matrix)
    catalogue->matrices[depth][channels][row->space] = type;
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

/* One channel has only one layout. */
static void add_tensors(Catalogue *catalogue, GcvSpace space, GcvDepth depth) {
  const int channels = spaces[space].channels;
  const GcvType **layouts = catalogue->tensors[space][depth];
  layouts[FALSE] = depth == GCV_U16 ? NULL : catalogue->matrices[depth][channels][space];
  for (int is_planar = layouts[FALSE] != NULL; is_planar <= (channels > 1); is_planar++) {
    GcvType *type = add_type(catalogue, depth, channels, space);
    type->is_half = depth == GCV_U16;
    type->is_planar = is_planar;
    make_matrix(catalogue, type);
    layouts[is_planar] = type;
  }
  if (channels == 1)
    layouts[TRUE] = layouts[FALSE];
}

static gpointer fill_catalogue(gpointer catalogue) {
  for (gsize i = 0; i < G_N_ELEMENTS(video_formats); i++)
    add_video(catalogue, &video_formats[i]);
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
  for (GcvSpace space = GCV_SPACE_GRAY; space <= GCV_SPACE_BGR; space++) {
    add_tensors(catalogue, space, GCV_F32);
    add_tensors(catalogue, space, GCV_U16);
    add_tensors(catalogue, space, GCV_U8);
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
  for (int i = 0; i < get_catalogue()->n_videos; i++)
    if (gcv_type_nth(i)->video == video)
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

const GcvType *gcv_type_of_tensor(GcvSpace space, GcvDepth depth, gboolean is_planar) {
  return space <= GCV_SPACE_BGR ? get_catalogue()->tensors[space][depth][is_planar] : NULL;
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

int gcv_type_position(const GcvType *type, int channel) {
  const char *letter = strchr(type->order, (type->is_yuv ? "YUVA" : "RGBA")[channel]);
  return letter ? (int)(letter - type->order) : -1;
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
