/* Between frames and GstBuffers. */
#pragma once

#include "frame.h"

/* What surrounds the pixels of the buffers made here. */
#define POISON 0xff

typedef enum {
  LAYOUT_DEFAULT,
  LAYOUT_PADDED,  /* a video meta with odd offsets and strides */
  LAYOUT_CROPPED, /* padded, and a crop meta picks the frame out of a larger picture */
  LAYOUT_CODED,   /* cropped, and the caps give the size of the larger picture */
  N_LAYOUTS
} Layout;

extern const char *const layout_names[N_LAYOUTS];

/* The caller owns the buffer. */
GstBuffer *buffer_from_frame(const Frame *frame, Layout layout);
GstCaps *buffer_caps(const Frame *frame, Layout layout);
/* Without follow_meta, reads the default layout, as a sink that knows no video meta does. */
Frame *buffer_to_frame(GstBuffer *buffer, const GstCaps *caps, gboolean follow_meta);
/* Fails unless each byte outside the pixels has a value. */
void buffer_expect_padding(GstBuffer *buffer, const Frame *frame, gboolean follow_meta,
                           guint8 value);

/* A pool of buffers in LAYOUT_PADDED. The caller owns it. */
GstBufferPool *padded_pool_new(void);
