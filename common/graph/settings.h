/* The settings that elements share. Each element's own settings start with this structure. */
#pragma once

#include <gst/gst.h>

#include "kernels/shared/window.h"

typedef enum { GCV_BACKEND_AUTO, GCV_BACKEND_CUDA, GCV_BACKEND_CPU } GcvBackendChoice;
typedef enum { GCV_OPERAND_AUTO, GCV_OPERAND_PREVIOUS } GcvOperandChoice;

#define GCV_DEPTH_SAME (-1)
#define GCV_MAX_PROPERTIES 40

typedef struct {
  const GPtrArray *properties; /* what the fields mean, for whoever copies and frees them */
  const char *faults[GCV_MAX_PROPERTIES]; /* of values that were not stored, for an error */

  int backend; /* GcvBackendChoice */
  int device_id;
  gboolean fuse;
  int n_threads;
  char *roi;

  int depth; /* GcvDepth, or GCV_DEPTH_SAME */
  gboolean process_alpha;
  gboolean gives_sdr; /* the element's own work leaves SDR in BT.709 */
  int operand;        /* GcvOperandChoice */

  int ksize, ksize_y, anchor_x, anchor_y;
  int border; /* GcvBorder */
  char *border_value;

  int tagged_direction; /* the GstVideoOrientationMethod of the stream's orientation tag */

  gboolean post_messages, attach_meta, waits;
  guint64 interval;
} GcvSettings;
