/* GcvResultMeta, which brings results to applications on the buffer. */
#pragma once

#include "common/metas/trail.h"

#define GCV_RESULT_META_NAME "GcvResultMeta"

void gcv_result_meta_register(void);
/* A buffer has one. An earlier result becomes the field "previous" of the new one, to fill in. */
GstStructure *gcv_result_meta_add(GstBuffer *buffer, const char *name);
/* The latest, or NULL. */
const GstStructure *gcv_result_meta_get(GstBuffer *buffer);

void gcv_result_set_transform(GstStructure *result, GcvTransform transform, const GcvFormat *in,
                              const GcvFormat *out);

/* A row of the field "crops" in the result of a batch. */
typedef struct {
  double index; /* among the boxes of gcv_detections_read() */
  GcvTransform transform;
} GcvCropRecord;
