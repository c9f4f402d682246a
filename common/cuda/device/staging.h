/* Copies frames from memory that the GPU cannot read quickly into pinned mirrors. */
#pragma once

#include "common/cuda/device/mirror.h"

/* For one of a plan's inputs. */
typedef struct {
  GstBufferPool *pool;
  GstBuffer *latest;
  guint32 serial;
} GcvStaging;

/* The same picture in a mirror, which lasts until the next call. */
GcvMirror *gcv_staging_copy(GcvStaging *staging, GstCudaContext *context, const GcvFrame *frame,
                            GError **error);
void gcv_staging_clear(GcvStaging *staging);
