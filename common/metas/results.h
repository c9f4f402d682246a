/* GcvResultMeta, and the way back through the scalings that it records. */
#pragma once

#include "common/image/format.h"

#define GCV_RESULT_META_NAME "GcvResultMeta"

void gcv_result_meta_register(void);
/* A buffer has one. An earlier result becomes the field "previous" of the new one, to fill in. */
GstStructure *gcv_result_meta_add(GstBuffer *buffer, const char *name);
/* The latest, or NULL. */
const GstStructure *gcv_result_meta_get(GstBuffer *buffer);

/* Takes x to x * scale[0] + offset[0], and y likewise. */
typedef struct {
  double scale[2], offset[2];
} GcvTransform;

void gcv_result_set_transform(GstStructure *result, GcvTransform transform, const GcvFormat *in,
                              const GcvFormat *out);

/* A row of the field "crops" in the result of a batch. */
typedef struct {
  double index; /* among the boxes of gcv_detections_read() */
  GcvTransform transform;
} GcvCropRecord;

/* A buffer, with the size in its caps. */
typedef struct {
  GstBuffer *buffer;
  int width, height;
} GcvPicture;

/* From the picture before any recorded scaling to this one's boxes. */
GcvTransform gcv_transform_from_source(const GcvPicture *picture);
/* From one picture's boxes to those of another that shows the same scene. */
GcvTransform gcv_transform_between(const GcvPicture *from, const GcvPicture *to);
