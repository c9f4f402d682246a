/* A frame's type, size, colour meaning and default layout. */
#pragma once

#include "common/image/pixel-type.h"

#define GCV_MAX_SIDE 16384
/* Of any pitch that we choose. As cuMemAllocPitch() gives, so that each plane can be a texture. */
#define GCV_WIDEST_ALIGNMENT ((gsize)512)
#define GCV_MATRIX_MEDIA_TYPE "video/x-matrix"
#define GCV_BAYER_MEDIA_TYPE "video/x-bayer"
#define GCV_BATCH_FIELD "max-batch"

typedef struct {
  int plane;
  int offset, step; /* in bytes: of the first sample in a row, and from one sample to the next */
  int x_shift, y_shift; /* subsampling */
  int width, height;
} GcvChannel;

typedef struct {
  gsize offset[GST_VIDEO_MAX_PLANES];
  int stride[GST_VIDEO_MAX_PLANES];
  gsize size;
} GcvLayout;

/* The top field has the even rows. */
typedef enum { GCV_WHOLE_FRAME, GCV_TOP_FIELD, GCV_BOTTOM_FIELD } GcvField;

/* How many of a frame's first rows are a field's. */
static inline int gcv_field_rows(int rows, GcvField field) {
  return field ? (rows + (field == GCV_TOP_FIELD)) >> 1 : rows;
}

typedef struct {
  const GcvType *type;
  gboolean is_matrix;     /* negotiated as video/x-matrix */
  gboolean is_contiguous; /* has no pitch, even on a device */
  int max_batch;          /* 0, or how many of these a buffer may hold, one after the other */
  int width, height;
  double pixel_aspect; /* a pixel's width over its height, as it is shown */
  GstVideoColorimetry colorimetry;
  GstVideoChromaSite chroma_site;
  double peak_luminance; /* in nits, from the content's or the mastering display's level; or 0 */
  GstVideoInterlaceMode interlace_mode;
  GstVideoFieldOrder field_order;
  GcvField sited_field; /* if it is a field whose sitings count the rows of its frame */
  GcvChannel channels[GCV_MAX_CHANNELS];
  int n_planes;
  int row_bytes[GST_VIDEO_MAX_PLANES], rows[GST_VIDEO_MAX_PLANES];
  GcvLayout layout; /* of a buffer with no video meta */
} GcvFormat;

typedef struct {
  int x, y, width, height;
} GcvRect;

/* Starts with GStreamer's default colorimetry for the type and size. */
void gcv_format_init(GcvFormat *format, const GcvType *type, gboolean is_matrix, int width,
                     int height);
gboolean gcv_format_from_caps(GcvFormat *format, const GstCaps *caps, GError **error);
/* GStreamer's pools count bytes in 32 bits, so frames end at 4 GiB. */
gboolean gcv_format_check_size(const GcvType *type, int width, int height, GError **error);
/* The same frames at another size. */
void gcv_format_resize(GcvFormat *format, int width, int height);
/* The part of x, y, width, height that lies in the frame. */
GcvRect gcv_format_clip(const GcvFormat *format, const double rect[4]);
/* is_flagged is a buffer's GST_VIDEO_BUFFER_FLAG_INTERLACED. */
gboolean gcv_format_has_fields(const GcvFormat *format, gboolean is_flagged);
/* At heights such as 486, GStreamer's layout for interlaced 4:2:0 has a row of chroma more than a
 * decoder gives, and its converters read that. This repeats the bottom field's last row there. */
gboolean gcv_format_has_spare_row(const GcvFormat *format);
void gcv_format_fill_spare_row(const GcvFormat *format, guint8 *frame);
gboolean gcv_format_equal(const GcvFormat *a, const GcvFormat *b);
/* All planes at one pitch, each right after the one before. The pitch is a multiple of alignment,
 * unless the format is contiguous. */
GcvLayout gcv_format_pitched_layout(const GcvFormat *format, int alignment);
/* The bytes of a row that hold so many samples of a channel. */
int gcv_format_span(const GcvFormat *format, int channel, int n_samples);
/* The first channel that shares its pixels' bytes with this one, so that one load serves both. */
int gcv_format_first_interleaved(const GcvFormat *format, int channel);
gboolean gcv_layout_equal(const GcvLayout *a, const GcvLayout *b, int n_planes);

static inline gsize gcv_format_item_size(const GcvFormat *format) {
  return format->layout.size / MAX(format->max_batch, 1);
}

/* Along one axis, sample i of a channel lies at pixel i * spacing + site. */
typedef struct {
  int spacing;
  double site;
  GcvField field;
} GcvSiting;

/* How many samples the first pixels touch. */
static inline int gcv_siting_count(GcvSiting siting, int pixels) {
  const int own_spacing = siting.field ? siting.spacing / 2 : siting.spacing;
  return (gcv_field_rows(pixels, siting.field) + own_spacing - 1) / own_spacing;
}

/* Across, then down. */
void gcv_find_siting(const GcvFormat *format, int channel, GcvSiting siting[2]);
