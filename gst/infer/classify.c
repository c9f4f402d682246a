/* cudaclassify: the class of each box, or of the whole frame. */
#include "common/metas/copy.h"
#include "gst/infer/analyzer.h"

#define CROPS_IN_A_BUFFER 16

typedef GcvAnalyzer GcvClassify;
typedef GcvAnalyzerClass GcvClassifyClass;
G_DEFINE_TYPE(GcvClassify, gcv_classify, gcv_analyzer_get_type())

/* Classifiers are tested on the middle of a picture, but a box has no spare edges. */
static void fit_input(GcvAnalyzer *self) {
  gcv_analyzer_suggest(self, "fit", self->takes_boxes ? "stretch" : "crop");
  gcv_analyzer_suggest(self, "interpolation", self->takes_boxes ? "linear" : "antialias");
  g_object_set(self->tensor, "margin", gcv_option_get_number(self, "margin"), NULL);
}

static gboolean examine(GcvAnalyzer *self, GError **error) {
  if (self->head.kind != GCV_HEAD_CLASSIFIER)
    return gcv_analyzer_refuse_head(self, "a classifier", error);
  g_autofree char *labels = gcv_option_get_text(self, "labels");
  self->takes_boxes = !gcv_labels_are_blank(labels);
  fit_input(self);
  gcv_analyzer_suggest(self, "labels", NULL);
  gcv_analyzer_suggest(self, "border-value", NULL);
  /* Ultralytics' take plain pixels. */
  gcv_analyzer_normalize(self, !gcv_model_says(self->parent.model, "task", "classify"));
  return gcv_analyzer_read_classes(self, error);
}

/* Until a detector has spoken, the whole frame is the one box. */
static GstBuffer *choose(GcvAnalyzer *self, GstBuffer *frame, GcvSighting *sighting) {
  g_autoptr(GArray) detections = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
  const gboolean has_result = gcv_detections_read(frame, detections) != GCV_DETECTOR_SILENT;
  if (has_result && !self->takes_boxes) {
    self->takes_boxes = TRUE;
    fit_input(self);
  }
  if (self->takes_boxes)
    return has_result ? gst_buffer_ref(frame) : NULL;
  sighting->is_whole = TRUE;
  GstBuffer *marked = gcv_buffer_share(frame);
  gcv_detections_add_region(marked, &(GcvDetection){sighting->view, .score = -1});
  return marked;
}

static gboolean finish(GcvNetwork *network, GstBuffer *buffer, const GcvJob *job, GError **error) {
  GcvAnalyzer *self = GCV_ANALYZER(network);
  const GcvSighting *sighting = job->data;
  const double min_score = gcv_option_get_number(self, "min-score");
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
  g_autoptr(GArray) classified = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
  if (sighting->is_whole)
    g_array_append_vals(all, &(GcvDetection){sighting->view, .score = -1}, 1);
  else
    gcv_detections_read(buffer, all);

  for (guint r = 0, crop = 0; crop < sighting->indices->len; r++) {
    g_autoptr(GArray) outputs = gcv_client_collect(job->client, job->requests->pdata[r], -1, error);
    if (!outputs)
      return FALSE;
    for (int i = 0; i < CROPS_IN_A_BUFFER && crop < sighting->indices->len; i++, crop++) {
      const guint index = g_array_index(sighting->indices, int, crop);
      GcvCandidate best;
      if (!gcv_decode_class(&self->head, outputs, i, &best, error))
        return FALSE;
      if (best.score < min_score || index >= all->len)
        continue;
      GcvDetection *detection = &g_array_index(all, GcvDetection, index);
      detection->class = (GcvClass){gcv_analyzer_name_class(self, best.class), best.score};
      gcv_detections_add_class(buffer, detection);
      g_array_append_val(classified, *detection);
    }
  }
  gcv_analyzer_report(self, buffer, sighting, classified);
  return TRUE;
}

static void constructed(GObject *object) {
  G_OBJECT_CLASS(gcv_classify_parent_class)->constructed(object);
  if (GCV_ANALYZER(object)->tensor)
    g_object_set(GCV_ANALYZER(object)->tensor, "regions", TRUE, "max-batch", CROPS_IN_A_BUFFER,
                 NULL);
}

static void gcv_classify_init(GcvClassify *self) {}

static void gcv_classify_class_init(GcvClassifyClass *klass) {
  const GcvOption options[] = {
      {"min-score", "Leave out a class with a lower score", G_TYPE_DOUBLE, 0, 0, 1, TRUE},
      {"labels", "Classify only the boxes with these labels; unset takes all", G_TYPE_STRING},
      {"margin", "As for cudatensor", G_TYPE_DOUBLE, 0, 0, GCV_MAX_SIDE},
      {0}};
  gcv_options_install(G_OBJECT_CLASS(klass), options);
  gcv_analyzer_class_describe(klass, "Classify",
                              "Classifies each box, or the whole frame, with an ONNX model");
  G_OBJECT_CLASS(klass)->constructed = constructed;
  klass->usual_side = 224;
  klass->examine = examine;
  klass->choose = choose;
  klass->parent.finish = finish;
}
