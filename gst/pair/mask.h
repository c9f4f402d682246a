/* Which streams cudapair takes as a mask, and how their brightness is read. */
#pragma once

#include <gst/video/video.h>

/* Starts as zeros. */
typedef struct {
  GstVideoConverter *converter; /* NULL if elements can read the frames as they are */
  GstVideoInfo in, grey;
} GcvMaskReader;

GstCaps *gcv_mask_caps_new(void);
/* Leaves out what needs converting, if upstream offers anything else. */
void gcv_mask_caps_prefer_direct(GstCaps **caps, const GstCaps *offered);

/* Takes the pad's caps event, and returns one that describes what gcv_mask_reader_frame() gives. */
GstEvent *gcv_mask_reader_caps(GcvMaskReader *self, GstPad *pad, GstEvent *event);
/* Takes a buffer, and returns one whose first channel is 8-bit brightness, or NULL. */
GstBuffer *gcv_mask_reader_frame(GcvMaskReader *self, GstBuffer *buffer);
void gcv_mask_reader_clear(GcvMaskReader *self);
