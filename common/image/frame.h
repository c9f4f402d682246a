/* A buffer seen as a frame: where its planes are, and which part of them counts. */
#pragma once

#include "common/image/format.h"
#include "kernels/shared/plane.h"

typedef struct {
  GstBuffer *buffer;
  const GcvFormat *format; /* of the part that counts */
  GcvLayout layout;
  int x, y; /* where that part starts */
  int whole_width, whole_height;
  guint32 serial;        /* 0, or the same for frames with the same pixels */
  gboolean was_unshared; /* nobody else held the buffer when the frame was made */
} GcvFrame;

/* The size that a buffer's crop meta gives it, or else the format's. */
GcvRect gcv_frame_crop(GstBuffer *buffer, const GcvFormat *format);
/* Fails unless every pixel lies inside the buffer. Takes no reference. caps_format describes the
 * buffer, and format its cropped part. */
gboolean gcv_frame_init(GcvFrame *frame, GstBuffer *buffer, const GcvFormat *caps_format,
                        const GcvFormat *format, GError **error);
typedef enum {
  GCV_SCAN_PROGRESSIVE,
  GCV_SCAN_INTERLACED,
  GCV_SCAN_CROSSED, /* interlaced, and a crop starts its luma and its chroma in different fields */
} GcvScan;

GcvScan gcv_frame_scan(const GcvFrame *frame);
/* The format before cropping. */
GcvFormat gcv_frame_whole_format(const GcvFrame *frame);

/* The buffer's corner in each plane, on the host or on the device. */
typedef struct {
  guint8 *data[GST_VIDEO_MAX_PLANES];
  int stride[GST_VIDEO_MAX_PLANES];
} GcvPlanes;

GcvPlanes gcv_planes_at(guint8 *base, const GcvLayout *layout, int n_planes);
/* The rows that hold a channel. */
GcvPlane gcv_frame_channel(const GcvFrame *frame, const GcvPlanes *planes, int channel);

typedef struct {
  GcvPlanes planes;
  int n_maps;
  GstMapInfo maps[GST_VIDEO_MAX_PLANES];
} GcvHostMap;

gboolean gcv_frame_map(const GcvFrame *frame, GstMapFlags flags, GcvHostMap *map, GError **error);
void gcv_frame_unmap(const GcvFrame *frame, GcvHostMap *map);
