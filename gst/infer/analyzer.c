#include "gst/infer/analyzer.h"

#include <math.h>

#include "common/image/frame.h"
#include "common/metas/copy.h"
#include "common/onnx/classes.h"

#define VIDEO_CAPS                                                                                 \
  "video/x-raw(memory:CUDAMemory); video/x-raw; video/x-bayer(memory:CUDAMemory); "                \
  "video/x-bayer; " GCV_MATRIX_CAPS
#define JSON_LIST(key) "\"(?:image_)?" key "\"\\s*:\\s*(\\[[^]]*\\])"
#define JSON_SIDE(key) "\"" key "\"\\s*:\\s*(\\d+)"

G_DEFINE_ABSTRACT_TYPE(GcvAnalyzer, gcv_analyzer, gcv_network_get_type())
#define CLASS(self) ((GcvAnalyzerClass *)G_OBJECT_GET_CLASS(self))

/* Preprocessing */

void gcv_analyzer_suggest(GcvAnalyzer *self, const char *name, const char *value) {
  g_autofree char *own = gcv_option_get_text(self, name);
  GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(self->tensor), name);
  if (own || value)
    gst_util_set_object_arg(G_OBJECT(self->tensor), name, own ? own : value);
  else
    g_object_set_property(G_OBJECT(self->tensor), name, g_param_spec_get_default_value(spec));
}

void gcv_analyzer_normalize(GcvAnalyzer *self, gboolean is_usually_imagenet) {
  const GcvModel *model = self->parent.model;
  g_autofree char *mean = gcv_model_find(model, NULL, JSON_LIST("mean"));
  g_autofree char *std = gcv_model_find(model, NULL, JSON_LIST("std"));
  const double scale = gcv_option_get_number(self, "scale");
  /* A user's scale changes the units. */
  const gboolean normalizes = model->picture->shape.type != GCV_ONNX(UINT8) && scale == 0 &&
                              !gcv_model_says(model, NULL, "\"do_normalize\"\\s*:\\s*false");
  const gboolean is_imagenet = is_usually_imagenet && model->channels == 3;
  gcv_analyzer_suggest(self, "mean",
                       !normalizes   ? NULL
                       : mean        ? mean
                       : is_imagenet ? "0.485,0.456,0.406"
                                     : NULL);
  gcv_analyzer_suggest(self, "std",
                       !normalizes   ? NULL
                       : std         ? std
                       : is_imagenet ? "0.229,0.224,0.225"
                                     : NULL);
  g_object_set(self->tensor, "scale", scale != 0 ? scale : 1 / 255., NULL);
}

static int find_number(const GcvModel *model, const char *key, const char *pattern) {
  g_autofree char *text = gcv_model_find(model, key, pattern);
  return text ? (int)MIN(g_ascii_strtoull(text, NULL, 10), GCV_MAX_SIDE) : 0;
}

/* As it was trained: 800 pixels along the frame's short side, and at most 1333 along the other. */
static int side_for_detr(const GcvAnalyzer *self, int side) {
  const double scale =
      MIN(800. / MIN(self->width, self->height), 1333. / MAX(self->width, self->height));
  return (int)MAX(lround(side * scale), 32);
}

static gboolean choose_side(GcvAnalyzer *self, gboolean is_width, GError **error) {
  const GcvModel *model = self->parent.model;
  const char *name = is_width ? "width" : "height";
  const int fixed = is_width ? model->width : model->height;
  int side = (int)gcv_option_get_number(self, name);
  if (side && fixed && side != fixed)
    return GCV_MODEL_REFUSE(error, "%s is %d, but the model takes only %d.", name, side, fixed);
  side = side ? side : fixed;
  side = side ? side : find_number(model, "imgsz", is_width ? "(\\d+)\\D*$" : "(\\d+)");
  side =
      side ? side : find_number(model, NULL, is_width ? JSON_SIDE("width") : JSON_SIDE("height"));
  if (!side && (gcv_model_has_input(model, GCV_INPUT_MASK) ||
                gcv_model_says(model, NULL, "\"longest_edge\"")))
    side = side_for_detr(self, is_width ? self->width : self->height);
  g_object_set(self->tensor, name, side ? side : CLASS(self)->usual_side, NULL);
  return TRUE;
}

/* All that the tensor's caps depend on. The rest follows from the outputs of a trial. */
static gboolean shape_tensor(GcvAnalyzer *self, GError **error) {
  const GcvModel *model = self->parent.model;
  GObject *tensor = G_OBJECT(self->tensor);
  gst_util_set_object_arg(tensor, "depth", gcv_shape_depth(&model->picture->shape));
  gst_util_set_object_arg(tensor, "layout", model->is_planar ? "planar" : "interleaved");
  gcv_analyzer_suggest(self, "order", model->channels == 1 ? "gray" : "rgb");
  return choose_side(self, TRUE, error) && choose_side(self, FALSE, error);
}

/* Classes */

gboolean gcv_analyzer_refuse_head(GcvAnalyzer *self, const char *expected, GError **error) {
  g_autofree char *outputs =
      gcv_ports_describe(self->parent.model->outputs, gcv_client_trial(self->parent.client));
  (void)GCV_MODEL_REFUSE(error, "Its outputs are %s, which are not those of %s.", outputs,
                         expected);
  return gcv_network_blame_model(&self->parent, error);
}

gboolean gcv_analyzer_read_classes(GcvAnalyzer *self, GError **error) {
  g_autofree char *given = gcv_option_get_text(self, "label-file"), *path = gcv_path_clean(given);
  g_autoptr(GArray) classes =
      given ? gcv_classes_read(path, error) : gcv_classes_of_model(self->parent.model);
  if (!classes) {
    g_prefix_error(error, "label-file cannot be read. ");
    return FALSE;
  }
  const int count = self->head.n_classes, n_named = (int)classes->len;
  /* With a list for another model, every name would be wrong. */
  if (given && (n_named == 0 || (count && n_named != count &&
                                 !(self->head.kind == GCV_HEAD_DETR && n_named == count + 1))))
    return GCV_MODEL_REFUSE(error, "label-file names %d classes, but the model has %d.", n_named,
                            count);
  gcv_classes_complete(classes, count ? count : n_named);
  self->classes = g_steal_pointer(&classes);
  return TRUE;
}

GQuark gcv_analyzer_name_class(const GcvAnalyzer *self, int class) {
  if (class < (int)self->classes->len)
    return g_array_index(self->classes, GQuark, class);
  char number[16];
  g_snprintf(number, sizeof number, "%d", class);
  return g_quark_from_string(number);
}

/* The pads around cudatensor, which have no parent */

static gboolean connect(GcvAnalyzer *self, const GstCaps *caps, GError **error) {
  GcvNetwork *network = &self->parent;
  GcvFormat format;
  if (!gcv_format_from_caps(&format, caps, error))
    return FALSE;
  if (format.type->channels != network->model->channels)
    return GCV_MODEL_REFUSE(error, "order must give the model's %d channels.",
                            network->model->channels);
  if (network->client)
    return TRUE;
  if (!gcv_network_connect(network, self->from_tensor, caps, error))
    return FALSE;
  self->head = gcv_head_recognize(network->model, gcv_client_trial(network->client));
  g_clear_pointer(&self->classes, g_array_unref);
  const gboolean ok = CLASS(self)->examine(self, error);
  if (!ok)
    g_clear_pointer(&network->client, gcv_client_unref);
  return ok;
}

static gboolean take_tensor_event(GstPad *pad, GstObject *unused, GstEvent *given) {
  GcvAnalyzer *self = gst_pad_get_element_private(pad);
  g_autoptr(GstEvent) event = given;
  GstCaps *caps = NULL;
  GError *error = NULL;
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS && !g_atomic_int_get(&self->parent.has_failed))
    gst_event_parse_caps(event, &caps);
  if (caps && !connect(self, caps, &error))
    gcv_network_fail(&self->parent, error);
  return TRUE;
}

static GstFlowReturn take_tensor(GstPad *pad, GstObject *unused, GstBuffer *tensor) {
  g_ptr_array_add(GCV_ANALYZER(gst_pad_get_element_private(pad))->tensors, tensor);
  return GST_FLOW_OK;
}

static gboolean ask_upstream(GstPad *pad, GstObject *unused, GstQuery *query) {
  return gst_pad_peer_query(GCV_NETWORK(gst_pad_get_element_private(pad))->sinkpad, query);
}

/* Frames */

static GstEvent *take_event(GcvNetwork *network, GstEvent *given, GError **error) {
  GcvAnalyzer *self = GCV_ANALYZER(network);
  g_autoptr(GstEvent) event = given;
  const gboolean is_caps = GST_EVENT_TYPE(event) == GST_EVENT_CAPS;
  if (is_caps) {
    GstCaps *caps = NULL;
    GcvFormat format;
    gst_event_parse_caps(event, &caps);
    if (!gcv_format_from_caps(&format, caps, error))
      return NULL;
    self->width = format.width;
    self->height = format.height;
    if (!network->client && !shape_tensor(self, error))
      return NULL;
  }
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    gst_event_copy_segment(event, &self->segment);
    self->last_seen = GST_CLOCK_TIME_NONE;
  }
  gst_pad_push_event(self->to_tensor, gst_event_ref(event));
  return is_caps && g_atomic_int_get(&network->has_failed) ? NULL : g_steal_pointer(&event);
}

/* Timestamps are rounded, so three frames at 30 fps may fall just short of 100 ms. */
static gboolean is_due(GcvAnalyzer *self, GstClockTime time) {
  if (GST_CLOCK_TIME_IS_VALID(time) && GST_CLOCK_TIME_IS_VALID(self->last_seen) &&
      (double)ABS(GST_CLOCK_DIFF(self->last_seen, time)) + GST_USECOND <
          gcv_option_get_number(self, "interval"))
    return FALSE;
  self->last_seen = time;
  return TRUE;
}

static void free_sighting(gpointer data) {
  g_autofree GcvSighting *sighting = data;
  g_array_unref(sighting->indices);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcvSighting, free_sighting)

static GcvSighting *new_sighting(const GcvAnalyzer *self, GstBuffer *frame) {
  const GstSegment *segment = &self->segment;
  const GstClockTime time =
      segment->format == GST_FORMAT_TIME ? GST_BUFFER_PTS(frame) : GST_CLOCK_TIME_NONE;
  const GcvSighting sighting = {
      gcv_frame_crop(frame, &(GcvFormat){.width = self->width, .height = self->height}),
      .indices = g_array_new(FALSE, FALSE, sizeof(int)),
      gst_segment_to_stream_time(segment, segment->format, time),
      gst_segment_to_running_time(segment, segment->format, time)};
  return g_memdup2(&sighting, sizeof sighting);
}

/* Returns how many pictures it holds. */
static int note_tensor(GcvAnalyzer *self, GstBuffer *tensor, GstBuffer *frame,
                       GcvSighting *sighting) {
  const GcvTarget *target = gcv_client_target(self->parent.client);
  const GValue *crops = gst_structure_get_value(gcv_result_meta_get(tensor), "crops");
  if (!crops) {
    GcvProjection to_frame;
    gcv_trail_connect(&(GcvPicture){tensor, target->width, target->height},
                      &(GcvPicture){frame, self->width, self->height}, FALSE, &to_frame);
    sighting->transform = gcv_transform_of_projection(&to_frame);
    return 1;
  }
  gsize size = 0;
  const GcvCropRecord *records = g_bytes_get_data(g_value_get_boxed(crops), &size);
  for (gsize i = 0; i < size / sizeof *records; i++)
    g_array_append_vals(sighting->indices, &(int){(int)records[i].index}, 1);
  return (int)(size / sizeof *records);
}

static GstFlowReturn submit(GcvNetwork *network, GstBuffer **frame, GError **error) {
  GcvAnalyzer *self = GCV_ANALYZER(network);
  g_autoptr(GcvSighting) sighting = new_sighting(self, *frame);
  g_autoptr(GstBuffer) input =
      CLASS(self)->choose ? CLASS(self)->choose(self, *frame, sighting) : gst_buffer_ref(*frame);
  if (!input || !is_due(self, GST_BUFFER_PTS(*frame)))
    return GST_FLOW_OK;
  g_autoptr(GPtrArray) tensors = self->tensors =
      g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref);
  const GstFlowReturn flow = gst_pad_push(self->to_tensor, g_steal_pointer(&input));
  /* cudatensor drops a broken frame, with a warning. */
  if (flow != GST_FLOW_OK || tensors->len == 0) {
    gst_clear_buffer(frame);
    return flow;
  }

  if (!gst_buffer_is_writable(*frame)) {
    g_autoptr(GstBuffer) shared = *frame;
    *frame = gcv_buffer_share(shared);
  }
  GcvJob *job = gcv_job_add(*frame, network);
  job->data = g_steal_pointer(&sighting);
  job->free_data = free_sighting;
  for (guint i = 0; i < tensors->len; i++) {
    const int count = note_tensor(self, tensors->pdata[i], *frame, job->data);
    GcvRequest *request = gcv_client_submit(job->client, tensors->pdata[i], count, error);
    if (!request)
      return GST_FLOW_ERROR;
    g_ptr_array_add(job->requests, request);
  }
  return GST_FLOW_OK;
}

/* Messages */

static GstStructure *describe(const GcvDetection *detection) {
  const GcvRect box = detection->box;
  GstStructure *entry =
      gst_structure_new("box", "x", G_TYPE_INT, box.x, "y", G_TYPE_INT, box.y, "width", G_TYPE_INT,
                        box.width, "height", G_TYPE_INT, box.height, NULL);
  g_autofree char *label =
      detection->label ? g_utf8_make_valid(g_quark_to_string(detection->label), -1) : NULL;
  if (label)
    gst_structure_set(entry, "label", G_TYPE_STRING, label, NULL);
  if (detection->score >= 0)
    gst_structure_set(entry, "score", G_TYPE_DOUBLE, (double)detection->score, NULL);
  if (detection->is_tracked)
    gst_structure_set(entry, "id", G_TYPE_UINT64, detection->track, NULL);
  if (detection->class.name)
    gst_structure_set(entry, "class", G_TYPE_STRING, g_quark_to_string(detection->class.name),
                      "class-score", G_TYPE_DOUBLE, (double)detection->class.score, NULL);
  return entry;
}

void gcv_analyzer_report(GcvAnalyzer *self, GstBuffer *buffer, const GcvSighting *sighting,
                         const GArray *detections) {
  gboolean posts = FALSE;
  g_object_get(self, "post-messages", &posts, NULL);
  if (!posts)
    return;
  GValue boxes = G_VALUE_INIT;
  gst_value_array_init(&boxes, detections->len);
  for (guint i = 0; i < detections->len; i++) {
    GValue entry = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&entry, GST_TYPE_STRUCTURE),
                       describe(&g_array_index(detections, GcvDetection, i)));
    gst_value_array_append_and_take_value(&boxes, &entry);
  }
  GstStructure *result = gst_structure_new(
      GST_OBJECT_NAME(gst_element_get_factory(GST_ELEMENT(self))), "timestamp", G_TYPE_UINT64,
      GST_BUFFER_PTS(buffer), "stream-time", G_TYPE_UINT64, sighting->stream_time, "running-time",
      G_TYPE_UINT64, sighting->running_time, "duration", G_TYPE_UINT64, GST_BUFFER_DURATION(buffer),
      "count", G_TYPE_INT, (int)detections->len, NULL);
  gst_structure_take_value(result, "boxes", &boxes);
  gcv_outbox_post(&self->outbox, self->parent.sinkpad,
                  gst_message_new_element(GST_OBJECT(self), result));
}

/* The element */

static void share_backend(GcvAnalyzer *self, GstElement *child) {
  GValue backend = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(self), "backend", &backend);
  g_autofree char *name = gst_value_serialize(&backend);
  gst_util_set_object_arg(G_OBJECT(child), "backend", name);
  g_object_set(child, "cuda-device-id", (int)gcv_option_get_number(self, "cuda-device-id"), NULL);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  GcvAnalyzer *self = GCV_ANALYZER(element);
  if (!self->tensor && transition == GST_STATE_CHANGE_NULL_TO_READY) {
    GST_ELEMENT_ERROR(self, CORE, MISSING_PLUGIN, ("The plugin cudavision is missing."), (NULL));
    return GST_STATE_CHANGE_FAILURE;
  }
  if (transition == GST_STATE_CHANGE_NULL_TO_READY ||
      transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
    share_backend(self, self->tensor);
    share_backend(self, self->tail);
    gst_segment_init(&self->segment, GST_FORMAT_TIME);
    self->last_seen = GST_CLOCK_TIME_NONE;
    self->takes_boxes = FALSE;
  }
  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gcv_analyzer_parent_class)->change_state(element, transition);
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED ||
      transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
    const gboolean runs =
        transition == GST_STATE_CHANGE_READY_TO_PAUSED && result != GST_STATE_CHANGE_FAILURE;
    gst_pad_set_active(self->to_tensor, runs);
    gst_pad_set_active(self->from_tensor, runs);
    gcv_outbox_clear(&self->outbox);
  }
  return result;
}

static GstPad *new_private_pad(GcvAnalyzer *self, GstStaticPadTemplate *template) {
  GstPad *pad = gst_object_ref_sink(gst_pad_new_from_static_template(template, "private"));
  gst_pad_set_element_private(pad, self);
  return pad;
}

static void constructed(GObject *object) {
  static GstStaticPadTemplate source =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS,
                                                             GST_STATIC_CAPS(GCV_MATRIX_CAPS));
  GcvAnalyzer *self = GCV_ANALYZER(object);
  G_OBJECT_CLASS(gcv_analyzer_parent_class)->constructed(object);
  if (!(self->tensor = gst_element_factory_make("cudatensor", "tensor")))
    return;
  self->tail = gst_element_factory_make("cudacvtcolor", "tail");
  gst_bin_add_many(GST_BIN(self), self->tensor, self->tail, NULL);
  gst_ghost_pad_set_target(GST_GHOST_PAD(self->parent.srcpad), self->tail->srcpads->data);
  gst_pad_link_full(self->parent.queue->srcpads->data, self->tail->sinkpads->data,
                    GST_PAD_LINK_CHECK_NOTHING);

  self->to_tensor = new_private_pad(self, &source);
  self->from_tensor = new_private_pad(self, &sink);
  gst_pad_set_query_function(self->to_tensor, ask_upstream);
  gst_pad_set_event_function(self->from_tensor, take_tensor_event);
  gst_pad_set_chain_function(self->from_tensor, take_tensor);
  gst_pad_link_full(self->to_tensor, self->tensor->sinkpads->data, GST_PAD_LINK_CHECK_NOTHING);
  gst_pad_link_full(self->tensor->srcpads->data, self->from_tensor, GST_PAD_LINK_CHECK_NOTHING);
}

static void finalize(GObject *object) {
  GcvAnalyzer *self = GCV_ANALYZER(object);
  gst_clear_object(&self->to_tensor);
  gst_clear_object(&self->from_tensor);
  g_clear_pointer(&self->classes, g_array_unref);
  G_OBJECT_CLASS(gcv_analyzer_parent_class)->finalize(object);
}

static void gcv_analyzer_init(GcvAnalyzer *self) {}

#define AS_FOR_TENSOR "As for cudatensor; unset follows the model"

static void gcv_analyzer_class_init(GcvAnalyzerClass *klass) {
  const GcvOption options[] = {
      {"label-file", "The names of the classes, one a line; unset takes the model's own",
       G_TYPE_STRING},
      {"interval", "Nanoseconds between the frames that the model sees", G_TYPE_UINT64,
       .is_live = TRUE},
      {"post-messages", "Post each result on the bus", G_TYPE_BOOLEAN, .is_live = TRUE},
      {"width", "Of the model's input; 0 follows the model", G_TYPE_INT, 0, 0, GCV_MAX_SIDE},
      {"height", "Of the model's input; 0 follows the model", G_TYPE_INT, 0, 0, GCV_MAX_SIDE},
      {"fit", AS_FOR_TENSOR, G_TYPE_STRING},
      {"interpolation", AS_FOR_TENSOR, G_TYPE_STRING},
      {"border-value", AS_FOR_TENSOR, G_TYPE_STRING},
      {"order", AS_FOR_TENSOR, G_TYPE_STRING},
      {"scale", "As for cudatensor; 0 follows the model", G_TYPE_DOUBLE, 0, 0, G_MAXFLOAT},
      {"mean", AS_FOR_TENSOR, G_TYPE_STRING},
      {"std", AS_FOR_TENSOR, G_TYPE_STRING},
      {0}};
  gcv_options_install(G_OBJECT_CLASS(klass), options);
  G_OBJECT_CLASS(klass)->constructed = constructed;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GST_ELEMENT_CLASS(klass)->change_state = change_state;
  klass->parent.take_event = take_event;
  klass->parent.submit = submit;
}

void gcv_analyzer_class_describe(GcvAnalyzerClass *klass, const char *title,
                                 const char *description) {
  gcv_network_class_describe(&klass->parent, title, description, VIDEO_CAPS, VIDEO_CAPS);
}
