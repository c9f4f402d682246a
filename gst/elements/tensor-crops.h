/* cudatensor's regions=meta: which boxes go in a batch, and the way back from each. */
#pragma once

#include "gst/base/sizing.h"

#define GCV_DEFAULT_BATCH 32
#define GCV_LARGEST_BATCH 1024

/* cudatensor's settings start with this. */
typedef struct {
  GcvSizeSettings size;
  int interpolation;
  gboolean takes_boxes;
  char *labels;
  double margin;
  int max_batch;
} GcvCropSettings;

gboolean gcv_tensor_crops_check(GcvBuild *build);

/* The element's hooks. */
int gcv_tensor_get_max_batch(const GcvSettings *settings);
GBytes *gcv_tensor_find_crops(const GcvFrameContext *context, GstBuffer *input);
void gcv_tensor_annotate(const GcvFrameContext *context, GstBuffer *output);
