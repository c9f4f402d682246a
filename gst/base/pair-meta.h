/* Side frames on their way from cudapair to the element after it. */
#pragma once

#include "common/image/format.h"

/* The frames of the first ones go to the next element. */
typedef enum { GCV_SIDE_OPERAND, GCV_SIDE_MASK, GCV_SIDE_BOXES, GCV_N_PADS } GcvSide;
#define GCV_N_SIDES GCV_SIDE_BOXES

/* Of their pads. */
extern const char *const gcv_side_names[GCV_N_PADS];

typedef struct {
  GstBuffer *buffer; /* a reference, or NULL if the pad is absent */
  GcvFormat format;  /* from the pad's caps */
  /* From gst_util_seqnum_next(), once for each side frame, so that one upload serves its repeats.
   */
  guint32 serial;
} GcvSideFrame;

typedef struct {
  GstMeta meta;
  GcvSideFrame sides[GCV_N_SIDES];
  int mask_threshold; /* pixels at or below it are outside */
} GcvPairMeta;

GType gcv_pair_meta_api_get_type(void);
/* Adds an empty meta to a writable buffer. */
GcvPairMeta *gcv_buffer_add_pair_meta(GstBuffer *buffer);

static inline GcvPairMeta *gcv_buffer_get_pair_meta(GstBuffer *buffer) {
  return (GcvPairMeta *)gst_buffer_get_meta(buffer, gcv_pair_meta_api_get_type());
}
