/* The base of cudadetect and cudaclassify: cudainfer's work, behind a cudatensor of its own, on
 * video that goes on unchanged.
 *
 *   sink --+-------------------> queue --> cudacvtcolor --> src
 *          +--> cudatensor --> submit        collect ^
 *
 * cudacvtcolor lets frames from CUDA memory pass stock elements that ask for system memory, with no
 * download. */
#pragma once

#include "common/metas/detections.h"
#include "common/metas/results.h"
#include "gst/base/outbox.h"
#include "gst/infer/network.h"

/* What a job knows of its frame. */
typedef struct {
  GcvRect view;           /* that the model has seen */
  GcvTransform transform; /* from the tensor to the frame */
  GArray *indices;        /* of the crops' boxes */
  GstClockTime stream_time, running_time;
  gboolean is_whole;
} GcvSighting;

typedef struct {
  GcvNetwork parent;
  GstElement *tensor, *tail;
  GstPad *to_tensor, *from_tensor;

  /* Made at the first caps. */
  GcvHead head;
  GArray *classes;

  /* The streaming thread's. */
  GstSegment segment;
  int width, height;
  GstClockTime last_seen;
  GPtrArray *tensors; /* of the present frame */
  gboolean takes_boxes;

  GcvOutbox outbox; /* the queue thread's */
} GcvAnalyzer;

typedef struct {
  GcvNetworkClass parent;
  int usual_side;
  /* Checks the head, reads the classes, and calls gcv_analyzer_suggest() as its family asks. */
  gboolean (*examine)(GcvAnalyzer *self, GError **error);
  /* Optional: the buffer to make tensors of, or NULL to pass the frame by. */
  GstBuffer *(*choose)(GcvAnalyzer *self, GstBuffer *frame, GcvSighting *sighting);
} GcvAnalyzerClass;

GType gcv_analyzer_get_type(void);
GType gcv_detect_get_type(void);
GType gcv_classify_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcvAnalyzer, gst_object_unref)
#define GCV_ANALYZER(object) ((GcvAnalyzer *)(object))

void gcv_analyzer_class_describe(GcvAnalyzerClass *klass, const char *title,
                                 const char *description);
/* Sets a property of cudatensor, unless the user has set ours of that name. */
void gcv_analyzer_suggest(GcvAnalyzer *self, const char *name, const char *value);
/* As the model's configuration says, or else by ImageNet's mean and deviation or not at all. */
void gcv_analyzer_normalize(GcvAnalyzer *self, gboolean is_usually_imagenet);
gboolean gcv_analyzer_refuse_head(GcvAnalyzer *self, const char *expected, GError **error);
gboolean gcv_analyzer_read_classes(GcvAnalyzer *self, GError **error);
GQuark gcv_analyzer_name_class(const GcvAnalyzer *self, int class);
/* Posts these GcvDetection, if the user has asked. */
void gcv_analyzer_report(GcvAnalyzer *self, GstBuffer *buffer, const GcvSighting *sighting,
                         const GArray *detections);
