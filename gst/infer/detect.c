/* cudadetect: boxes from a model of the YOLO or the DETR family. */
#include <math.h>

#include "common/coordinates/movement.h"
#include "common/image/number-list.h"
#include "gst/infer/analyzer.h"

/* GStreamer keeps a table of every pair of records. */
#define MAX_BOXES 4096
#define CLASSES_SHOWN 12

typedef struct {
  GcvAnalyzer parent;
  GcvRect roi; /* of no area if there is none */
} GcvDetect;
typedef GcvAnalyzerClass GcvDetectClass;
G_DEFINE_TYPE(GcvDetect, gcv_detect, gcv_analyzer_get_type())

static gboolean pads(GcvAnalyzer *self) {
  GValue fit = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(self->tensor), "fit", &fit);
  g_autofree char *name = gst_value_serialize(&fit);
  return g_strcmp0(name, "letterbox") == 0 || g_strcmp0(name, "corner") == 0;
}

/* cudatensor refuses one that is not four whole numbers. */
static GcvRect read_roi(GcvAnalyzer *self) {
  g_autofree char *text = gcv_option_get_text(self, "roi");
  g_autofree GcvNumberList *list = gcv_number_list_parse(text, NULL);
  return list && gcv_number_list_length(list) == 4
             ? gcv_format_clip(&(GcvFormat){.width = GCV_MAX_SIDE, .height = GCV_MAX_SIDE},
                               list->numbers)
             : (GcvRect){0};
}

/* A filter that nothing can pass would make every frame look empty. */
static gboolean check_labels(GcvAnalyzer *self, GError **error) {
  g_autofree char *labels = gcv_option_get_text(self, "labels");
  const GArray *classes = self->classes;
  if (gcv_labels_are_blank(labels) || (classes->len == 0 && strpbrk(labels, "0123456789")))
    return TRUE;
  g_autoptr(GString) names = g_string_new(classes->len ? "" : "numbers");
  for (guint i = 0; i < classes->len; i++) {
    const GQuark name = g_array_index(classes, GQuark, i);
    if (gcv_labels_hold(labels, name))
      return TRUE;
    if (i <= CLASSES_SHOWN)
      g_string_append_printf(names, "%s%s", i ? ", " : "",
                             i < CLASSES_SHOWN ? g_quark_to_string(name) : "...");
  }
  g_autofree char *shown = g_utf8_make_valid(labels, -1);
  return GCV_MODEL_REFUSE(
      error,
      "labels=%s matches none of the model's classes, which are %s. Correct it, "
      "or set label-file.",
      shown, names->str);
}

static gboolean examine(GcvAnalyzer *self, GError **error) {
  const GcvHeadKind kind = self->head.kind;
  const GcvModel *model = self->parent.model;
  if (kind == GCV_HEAD_UNKNOWN || kind == GCV_HEAD_CLASSIFIER)
    return gcv_analyzer_refuse_head(self, "YOLOv8, YOLO11, an end-to-end YOLO or a DETR", error);
  if (!gcv_analyzer_read_classes(self, error) || !check_labels(self, error))
    return FALSE;
  const gboolean is_yolo = kind == GCV_HEAD_YOLO || kind == GCV_HEAD_END_TO_END;
  gcv_analyzer_suggest(self, "fit", is_yolo ? "letterbox" : "stretch");
  gcv_analyzer_suggest(self, "border-value", pads(self) ? "114" : NULL);
  gcv_analyzer_suggest(self, "interpolation", NULL);
  gcv_analyzer_suggest(self, "roi", NULL);
  ((GcvDetect *)self)->roi = read_roi(self);
  /* Of the DETRs, only RT-DETR and its descendants take plain pixels. RF-DETR's boxes are "dets".
   */
  gcv_analyzer_normalize(
      self, kind == GCV_HEAD_DETR || gcv_model_has_input(model, GCV_INPUT_MASK) ||
                g_str_equal(g_array_index(model->outputs, GcvPort, self->head.boxes).name, "dets"));
  return TRUE;
}

/* Clipped to what the model has seen. A box smaller than a pixel is still one. */
static GcvRect place(const GcvCandidate *candidate, const GcvSighting *sighting, GcvRect roi) {
  const GcvRect view = sighting->view;
  const GcvRect seen = gcv_rect_has_area(roi) ? roi : (GcvRect){0, 0, view.width, view.height};
  const int lows[] = {view.x + seen.x, view.y + seen.y};
  const int highs[] = {view.x + MIN(seen.x + seen.width, view.width),
                       view.y + MIN(seen.y + seen.height, view.height)};
  int starts[2], lengths[2];
  for (int axis = 0; axis < 2; axis++) {
    const double scale = sighting->transform.scale[axis], offset = sighting->transform.offset[axis];
    const double start = MAX(candidate->edges[axis] * scale + offset, lows[axis]);
    const double end = MIN(candidate->edges[2 + axis] * scale + offset, highs[axis]);
    if (!(end > start))
      return (GcvRect){0};
    starts[axis] = (int)MIN(lround(start), highs[axis] - 1);
    lengths[axis] = (int)MAX(lround(end) - starts[axis], 1);
  }
  return (GcvRect){starts[0], starts[1], lengths[0], lengths[1]};
}

static gboolean finish(GcvNetwork *network, GstBuffer *buffer, const GcvJob *job, GError **error) {
  GcvAnalyzer *self = GCV_ANALYZER(network);
  const GcvTarget *target = gcv_client_target(job->client);
  g_autoptr(GArray) outputs = gcv_client_collect(job->client, job->requests->pdata[0], -1, error);
  g_autoptr(GArray) found =
      outputs ? gcv_decode_boxes(&self->head, outputs, target->width, target->height,
                                 (float)gcv_option_get_number(self, "min-score"),
                                 (float)gcv_option_get_number(self, "iou"), error)
              : NULL;
  if (!found)
    return FALSE;
  g_autofree char *labels = gcv_option_get_text(self, "labels");
  g_autoptr(GArray) detections = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
  for (guint i = 0; i < found->len && detections->len < MAX_BOXES; i++) {
    const GcvCandidate *candidate = &g_array_index(found, GcvCandidate, i);
    const GcvDetection detection = {place(candidate, job->data, ((GcvDetect *)self)->roi),
                                    gcv_analyzer_name_class(self, candidate->class),
                                    .score = candidate->score};
    if (gcv_rect_has_area(detection.box) &&
        (gcv_labels_are_blank(labels) || gcv_labels_hold(labels, detection.label)))
      g_array_append_val(detections, detection);
  }
  gcv_detections_add(buffer, (GcvDetection *)detections->data, detections->len);
  /* Behind a tracker, an empty meta alone would read as a detector that has stopped. */
  if (detections->len == 0)
    gcv_detections_add_nothing(buffer);
  gcv_analyzer_report(self, buffer, job->data, detections);
  return TRUE;
}

static void gcv_detect_init(GcvDetect *self) {}

static void gcv_detect_class_init(GcvDetectClass *klass) {
  const GcvOption options[] = {
      {"min-score", "Leave out boxes with a lower score", G_TYPE_DOUBLE, 0.25, 0, 1, TRUE},
      {"iou", "Of YOLO's boxes of one class that overlap by more, only the best stays",
       G_TYPE_DOUBLE, 0.7, 0, 1, TRUE},
      {"labels", "Report only these classes; unset takes all", G_TYPE_STRING, .is_live = TRUE},
      {"roi", "The part of the frame that the model sees: x,y,width,height", G_TYPE_STRING},
      {0}};
  gcv_options_install(G_OBJECT_CLASS(klass), options);
  gcv_analyzer_class_describe(klass, "Detect", "Finds objects with an ONNX model");
  klass->usual_side = 640;
  klass->examine = examine;
  klass->parent.finish = finish;
}
