/* What a pixel is: one of the video formats, or a depth, a channel count and a colour space. */
#pragma once

#include <gst/video/video.h>

#include "common/image/depth.h"

#define GCV_MAX_CHANNELS 4

/* X(ID, name in caps, channels, description) */
#define GCV_SPACES(X)                                                                              \
  X(GRAY, "gray", 1, "Grey")                                                                       \
  X(RGB, "rgb", 3, "Red, green, blue")                                                             \
  X(BGR, "bgr", 3, "Blue, green, red")                                                             \
  X(RGBA, "rgba", 4, "Red, green, blue, alpha")                                                    \
  X(BGRA, "bgra", 4, "Blue, green, red, alpha")                                                    \
  X(HSV, "hsv", 3, "Hue (0 to 180 in u8), saturation, value")                                      \
  X(HSV_FULL, "hsv-full", 3, "Hue (0 to 255 in u8), saturation, value")                            \
  X(HLS, "hls", 3, "Hue (0 to 180 in u8), lightness, saturation")                                  \
  X(HLS_FULL, "hls-full", 3, "Hue (0 to 255 in u8), lightness, saturation")                        \
  X(XYZ, "xyz", 3, "CIE XYZ")                                                                      \
  X(YCRCB, "ycrcb", 3, "Full-range Y, Cr, Cb")                                                     \
  X(YUV, "yuv", 3, "Full-range Y, U, V")                                                           \
  X(LAB, "lab", 3, "CIE L*a*b*")                                                                   \
  X(LUV, "luv", 3, "CIE L*u*v*")

typedef enum {
  GCV_SPACE_NONE, /* plain data, and the YUV video formats, whose colours the caps describe */
#define GCV_ENUMERATE(ID, name, channels, description) GCV_SPACE_##ID,
  GCV_SPACES(GCV_ENUMERATE)
#undef GCV_ENUMERATE
  /* Bayer mosaics, named for their first two rows. Red lies at 0,0, 1,0, 0,1 and 1,1. */
  GCV_SPACE_RGGB,
  GCV_SPACE_GRBG,
  GCV_SPACE_GBRG,
  GCV_SPACE_BGGR,
  GCV_N_SPACES
} GcvSpace;

typedef enum {
  GCV_PACKING_SAMPLES, /* each in bytes of its own */
  GCV_PACKING_WORDS,   /* a pixel in 32 bits: three fields of ten, and two bits above them */
  GCV_PACKING_V210,
} GcvPacking;

/* Types are interned, so they compare by address. A matrix that equals a video format is the same
 * type as that format, and every type of one channel is grey or a mosaic. */
typedef struct {
  int index;            /* in gcv_type_nth() */
  GstVideoFormat video; /* GST_VIDEO_FORMAT_UNKNOWN if video/x-raw cannot carry it */
  GcvDepth depth;
  int bits, shift; /* a sample in memory holds this many, this far above its lowest */
  GcvPacking packing;
  const char *order; /* of the channels' letters in memory, where GStreamer has it wrong; or NULL */
  int channels;      /* with alpha or padding; 1 for packed RGB */
  /* For a video format that no matrix equals, the space that its colours keep in a matrix. */
  GcvSpace space;
  gboolean has_matrix;             /* video/x-matrix can carry it */
  gboolean is_usual;               /* a video format to ask for first, if a source can choose */
  gboolean is_yuv;                 /* a YUV video format */
  gboolean is_packed_rgb;          /* RGB16 and its kin: one u16 channel of bit fields */
  gboolean has_alpha, has_padding; /* what channel 3 is, if it is not data */
  gboolean is_bayer;               /* video/x-bayer carries it, and the type's name is its format */
  gboolean is_big_endian;
  gboolean is_planar; /* a matrix with one channel after another, in the listed order */
  gboolean is_half;   /* f16, whose bits travel as u16 */
  /* Channels are numbered R, G, B, A or Y, U, V, A whatever their order in memory. Users count in
   * memory order (Y, U, V for YUV): their nth channel is listed[n]. */
  int listed[GCV_MAX_CHANNELS];
} GcvType;

#define GCV_MAX_TYPES 320

int gcv_type_count(void);
/* The video formats come first, the most useful ones leading. */
const GcvType *gcv_type_nth(int index);
/* NULL for a format that is not supported. */
const GcvType *gcv_type_of_video(GstVideoFormat video);
/* NULL if the space does not have that many channels. */
const GcvType *gcv_type_of_matrix(GcvDepth depth, int channels, GcvSpace space);
/* Of f32, of f16 in place of u16, or of u8, in grey, RGB or BGR; NULL for any other. */
const GcvType *gcv_type_of_tensor(GcvSpace space, GcvDepth depth, gboolean is_planar);
/* The type that holds the same colours, or the luma of YUV, at another depth. */
const GcvType *gcv_type_at_depth(const GcvType *type, GcvDepth depth);
/* For messages: "NV12", or "a matrix of 3 f32 channels in hsv". */
const char *gcv_type_name(const GcvType *type);
const char *gcv_type_depth_name(const GcvType *type);

/* Of a channel in the type's order, or -1. */
int gcv_type_position(const GcvType *type, int channel);

/* What is loaded and stored. */
static inline GcvDepth gcv_type_stored_depth(const GcvType *type) {
  return type->packing == GCV_PACKING_WORDS ? GCV_S32 : type->depth;
}

static inline gboolean gcv_type_is_chroma(const GcvType *type, int channel) {
  return type->is_yuv && (channel == 1 || channel == 2);
}

static inline gboolean gcv_type_is_mosaic(const GcvType *type) {
  return type->space >= GCV_SPACE_RGGB;
}

/* Video works at the top of its depth, wherever its bits lie in memory, so that a setting means the
 * same behind any decoder. These are the low bits that then stay 0. */
static inline int gcv_type_spare_bits(const GcvType *type) {
  return type->video ? 8 * gcv_depths[type->depth].size - type->bits : 0;
}

/* Made for a network, and not for another element. */
static inline gboolean gcv_type_is_tensor_only(const GcvType *type) {
  return type->is_planar || type->is_half;
}

const char *gcv_space_name(GcvSpace space);
int gcv_space_channels(GcvSpace space);

/* Types in order of preference. */
typedef struct {
  int length;
  const GcvType *types[GCV_MAX_TYPES];
} GcvTypeList;

/* Appends a type, unless it is NULL or already listed. */
void gcv_type_list_add(GcvTypeList *list, const GcvType *type);
