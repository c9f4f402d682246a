/* The one base class: settings, the back end and pools. process.c handles the frames. */
#pragma once

#include <gst/base/gstbasetransform.h>
#include <gst/gst.h>

#include "common/plan/runner.h"
#include "gst/base/element.h"
#include "gst/base/negotiation.h"
#include "gst/base/outbox.h"

#define GCV_TYPE_FILTER (gcv_filter_get_type())
#define GCV_FILTER(object) ((GcvFilter *)(object))
#define GCV_IS_FILTER(object) G_TYPE_CHECK_INSTANCE_TYPE(object, GCV_TYPE_FILTER)

typedef struct {
  GstBaseTransformClass parent;
  const GcvElement *element;
  GPtrArray *properties;
} GcvFilterClass;

/* Makes private copies of the frames that an element keeps, so that no pool upstream runs dry. */
typedef struct {
  GcvRunner *runner;
  GstBufferPool *pool;
  GstBuffer *previous; /* for operand=previous, or the last mask that waits */
  guint32 serial;      /* of that mask */
} GcvHistory;

typedef struct {
  GstClockTime now;          /* a GcvFrameContext's time; 0 before the first frame */
  GstClockTime step, period; /* since the frame before, and expected until the next */
  GstClockTime timestamp, stream_time, running_time; /* of the last frame */
} GcvTimeline;

typedef struct GcvLateReports GcvLateReports;

typedef enum { GCV_LIVENESS_UNKNOWN, GCV_LIVE, GCV_NOT_LIVE } GcvLiveness;

/* Joins fields that come in buffers of their own. */
typedef struct {
  GstPadChainFunction chain; /* GstBaseTransform's, which takes the frames */
  GcvFormat field_format;    /* its type is NULL unless the caps say alternate */
  GstBufferPool *pool;
  GstBuffer *frame; /* that has one field so far */
} GcvWeaver;

typedef struct {
  GcvWeaver weaver;
  gboolean is_crop_odd;      /* so that the picture starts in the bottom field */
  GstClockTime frame_period; /* by the caps, or 0 */
  GstClockTime latency;      /* under the object's lock */
} GcvInterlacing;

typedef struct {
  GstBaseTransform parent;
  const GcvElement *element;
  GcvCapsCache caps_cache;

  /* Under the object's lock. A g_object_set() writes to `staged`, and ends by publishing a copy. */
  GcvSettings *staged, *published;
  guint n_staged, n_published; /* changes so far */
  gboolean is_open, runs_on_gpu;
  GstObject *device;
  int crop_width, crop_height;
  int map_width, map_height; /* see GcvNegotiation */

  /* Atomic: the runner's device, or its back end if it has none, while upstream may defer. */
  gconstpointer takes_plans_for;
  /* Atomic: memory or the GPU has failed, so no frame can be trusted until a flush or restart. */
  gboolean has_failed;
  int liveness; /* atomic: a GcvLiveness */

  /* The streaming thread's. */
  GcvSettings *settings;
  GcvRunner *runner;
  GcvFormat caps_format, in, out; /* `in` is the cropped part of caps_format */
  GcvFormat natural; /* what the element makes before it converts to `out`; else its type is NULL */
  gboolean output_is_cuda, output_has_video_meta;
  GstCaps *refused_caps; /* the last that got an error */
  GstBufferPool *pool;   /* changes under the object's lock, so that other threads can flush it */
  GcvOperation *operation;
  gpointer prepared; /* made with the operation */
  GcvHistory history, mask_history;
  GQueue waiting; /* GcvWaitingFrame, oldest first */
  GcvInterlacing fields;
  GcvTimeline timeline;
  guint64 n_frames; /* since the start */
  GcvOutbox outbox;
  GcvLateReports *late_reports; /* NULL until a frame goes on without its results */
  gboolean has_streamed;        /* a frame has come since the start */
  int n_variants;               /* compiled ahead for this type of input; -1 after the last */
  guint warnings;               /* a bit for each GcvWarning that has been given */
  GstClockTime last_measured;
  int first_item; /* of the frame, that the next batch starts with */
  gpointer stream_state;
} GcvFilter;

GType gcv_filter_get_type(void);

static inline gconstpointer gcv_filter_runner_key(const GcvFilter *self) {
  return self->runner->device ? (gconstpointer)self->runner->device : self->runner->backend;
}

/* Posts an error or a warning, and frees it. */
void gcv_filter_post(GcvFilter *self, GstMessageType type, GError *error);

static inline GstBaseTransformClass *gcv_base_transform_class(void) {
  return g_type_class_peek(GST_TYPE_BASE_TRANSFORM);
}

/* Makes a subclass of GcvFilter from an element's description. */

gboolean gcv_filter_register(GstPlugin *plugin, const GcvElement *element);

/* The line in which `gst-inspect-1.0 cudavision` tells which back end will run, and why. */

void gcv_status_add(GstPlugin *plugin);
