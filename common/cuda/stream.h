/* A stream, and the rules by which frames from anywhere may be used on it. */
#pragma once

#include "common/cuda/device/pinned-frame.h"
#include "common/plan/schedule.h"

#define GCV_MAX_HELD 32

/* One frame in use by queued work. */
typedef struct {
  GcvPinnedFrame *pinned;
  GstMapInfo map;              /* of CUDA memory; its memory is NULL otherwise */
  GstCudaStream *other_stream; /* the memory's, if that is not ours */
} GcvUse;

typedef struct {
  GstCudaContext *context;
  GstCudaStream *cuda;
  CUevent fence, finished;
  CUevent pace[2];
  guint n_frames;

  GcvStaging staging[GCV_MAX_FRAMES];
  int n_uses;
  GcvUse uses[GCV_MAX_FRAMES + 1];
  gboolean must_wait; /* before the frames in use are released */

  /* Inputs that no stream protects, kept from their pool in place of a wait for each. */
  GstBuffer *held[GCV_MAX_HELD];
  int n_held;
  gsize held_bytes;
  gint64 last_unprotected; /* when one last came */
} GcvStream;

/* All of these need the context to be current. */

void gcv_stream_clear(GcvStream *stream);
/* Makes a frame's planes safe to use for work queued from now on. `index` is its place in the plan,
 * or GCV_OUTPUT_FRAME. */
gboolean gcv_stream_use(GcvStream *stream, int index, const GcvFrame *frame, GcvPlanes *planes,
                        GError **error);
/* Makes the frames in use safe to release. */
gboolean gcv_stream_release(GcvStream *stream, GError **error);
gboolean gcv_stream_finish(GcvStream *stream, GError **error);
