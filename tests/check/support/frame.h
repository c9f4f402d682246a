/* Frames as a list of channels, whatever their layout in memory. */
#pragma once

#include <gst/video/video.h>

#include "mat.h"

#define MAX_CHANNELS 4

typedef struct {
  GstCaps *caps;
  const GstVideoFormatInfo *video; /* NULL for a matrix */
  gboolean is_planar;              /* of a matrix */
  Depth depth;
  int width, height;
  /* In the order of per-channel lists: as in memory, padding included; Y, U, V, A for YUV. Packed
   * RGB is one u16 channel. Deep video is at the top of u16. */
  int n_channels;
  Mat *channels[MAX_CHANNELS];
} Frame;

/* The usual video formats. engine/formats.c holds the others to these. */
#define N_VIDEO_FORMATS 23
extern const char *const video_formats[N_VIDEO_FORMATS];

/* A type is a video format or a matrix, then any other caps fields: "NV12", "f32c3",
 * "I420,colorimetry=bt709", "u8c3,space=hsv". */
const char *matrix_type(Depth depth, int channels);
GstCaps *caps_of_type(const char *type, int width, int height);
/* Without other fields, except a matrix's space. */
const char *frame_type(const Frame *frame);

/* Filled with zeros. */
Frame *frame_new(const char *type, int width, int height);
Frame *frame_from_caps(const GstCaps *caps);
Frame *frame_new_like(const Frame *frame, int width, int height);
Frame *frame_copy(const Frame *frame);
/* Over the whole range for 8 and 16 bits, to a million for s32, and to a thousand for reals. */
Frame *frame_random(const char *type, int width, int height);
void frame_randomize(Frame *frame, double low, double high);
/* One value a channel. */
Frame *frame_solid(const char *type, int width, int height, const double *values);
/* A single channel, by rows. */
Frame *frame_of_values(const char *type, int width, int height, const double *values);

/* To and from interleaved channels. Not for subsampled formats. */
Mat *frame_to_mat(const Frame *frame);
Frame *frame_from_mat(const char *type, const Mat *mat);

gboolean frame_is_yuv(const Frame *frame);
/* GStreamer's number for a channel. */
int frame_component(const Frame *frame, int channel);
/* The channel that is alpha or padding, or -1. */
int frame_alpha_channel(const Frame *frame);
gboolean frame_has_padding(const Frame *frame);
/* Luma from limited to full range, and back. Other frames' samples are returned as they are. */
Mat *luma_expanded(const Frame *frame, const Mat *samples);
Mat *luma_limited(const Frame *frame, const Mat *samples);
/* The subsampling of a channel, as powers of two. */
int frame_x_shift(const Frame *frame, int channel);
int frame_y_shift(const Frame *frame, int channel);
/* Rounds deep video to its bits, and leaves other types alone. */
void frame_quantize(Frame *frame);
