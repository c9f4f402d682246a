/* The base of the three elements. The streaming thread submits each frame's tensors, and the thread
 * of a short queue collects their results, so that decoding and the model work side by side. */
#pragma once

#include "common/onnx/batcher.h"
#include "common/onnx/decode.h"
#include "gst/infer/properties.h"

#define GCV_MATRIX_CAPS "video/x-matrix(memory:CUDAMemory); video/x-matrix"

/* The work on one frame, which travels with it as a meta. */
typedef struct {
  GstMeta meta;
  GcvClient *client;
  GPtrArray *requests;
  GstClockTime start;
  gpointer data; /* the subclass's */
  GDestroyNotify free_data;
} GcvJob;

typedef struct {
  GstBin parent;
  GstPad *sinkpad, *srcpad;
  GstElement *queue;
  gboolean has_failed, has_new_option, is_live; /* atomic */
  GstClockTime latency;                         /* under the object's lock */

  GcvModel *model;   /* from PAUSED on */
  GcvClient *client; /* the streaming thread's, from the first caps on */
} GcvNetwork;

typedef struct {
  GstBinClass parent;
  /* Takes the event, and returns the one for the queue, or NULL. */
  GstEvent *(*take_event)(GcvNetwork *self, GstEvent *event, GError **error);
  /* Takes the buffer, and gives the one for the queue, perhaps with a job. */
  GstFlowReturn (*submit)(GcvNetwork *self, GstBuffer **buffer, GError **error);
  /* On the queue's thread. The buffer is writable. */
  gboolean (*finish)(GcvNetwork *self, GstBuffer *buffer, const GcvJob *job, GError **error);
} GcvNetworkClass;

GType gcv_network_get_type(void);
GType gcv_infer_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcvNetwork, gst_object_unref)
#define GCV_NETWORK(object) ((GcvNetwork *)(object))

void gcv_network_class_describe(GcvNetworkClass *klass, const char *title, const char *description,
                                const char *sink_caps, const char *source_caps);
/* Posts the first error, and frees it. No frame passes after it, until a flush. */
void gcv_network_fail(GcvNetwork *self, GError *error);
/* Names the model in an error, and gives FALSE. */
gboolean gcv_network_blame_model(GcvNetwork *self, GError **error);
/* Makes `client` one for tensors with these caps, which arrive on this pad. */
gboolean gcv_network_connect(GcvNetwork *self, GstPad *pad, const GstCaps *caps, GError **error);

/* To a writable buffer. */
GcvJob *gcv_job_add(GstBuffer *buffer, GcvNetwork *network);
