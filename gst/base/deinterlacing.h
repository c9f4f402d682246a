/* The part of cudadeinterlace that deals with time: it shows each field to the element's operation,
 * with the frame beside it as the operand. */
#pragma once

#include "gst/base/filter.h"

typedef enum { GCV_RATE_FRAME, GCV_RATE_FIELD } GcvDeinterlaceRate;
typedef enum { GCV_DEINTERLACE_LABELLED, GCV_DEINTERLACE_ALL } GcvDeinterlaceMode;

typedef struct {
  GcvSettings shared;
  int rate, mode;
  int field_order; /* GstVideoFieldOrder; unknown follows the stream */
} GcvDeinterlaceSettings;

typedef struct {
  GstBuffer *buffer;
  GcvField later; /* the field that has yet to leave, if any */
} GcvKeptFrame;

/* The element's stream state. */
typedef struct {
  /* The output that is being made. */
  GcvField field; /* the whole frame if it is progressive */
  gboolean has_neighbour;

  GcvKeptFrame last;
  GcvHistory copies;
} GcvDeinterlacing;

void gcv_deinterlacing_clear(gpointer state);
/* In place of gcv_process(). */
GstFlowReturn gcv_deinterlacing_process(GcvFilter *self, GstBuffer *input, gboolean is_top_first,
                                        GstBuffer **output);
/* Pushes a field that still waits, since no frame will follow its own. */
GstFlowReturn gcv_deinterlacing_drain(GcvFilter *self);
