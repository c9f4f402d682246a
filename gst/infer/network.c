#include "gst/infer/network.h"

#include "common/metas/copy.h"

#define BACKEND_VARIABLE "GST_CUDAVISION_BACKEND"
#define USUAL_FRAMES 16
#define USUAL_CROPS 128
#define MAX_LATENCY GST_SECOND

enum { BACKEND_AUTO, BACKEND_CUDA, BACKEND_CPU };

G_DEFINE_ABSTRACT_TYPE(GcvNetwork, gcv_network, GST_TYPE_BIN)
#define CLASS(self) ((GcvNetworkClass *)G_OBJECT_GET_CLASS(self))

/* Jobs */

static const GstMetaInfo *job_info;

static gboolean init_job(GstMeta *meta, gpointer network, GstBuffer *buffer) {
  *(GcvJob *)meta = (GcvJob){*meta, gcv_client_ref(GCV_NETWORK(network)->client),
                             g_ptr_array_new_with_free_func((GDestroyNotify)gcv_request_unref),
                             gst_util_get_timestamp()};
  return TRUE;
}

static void free_job(GstMeta *meta, GstBuffer *buffer) {
  GcvJob *job = (GcvJob *)meta;
  if (job->free_data)
    job->free_data(job->data);
  g_ptr_array_unref(job->requests);
  gcv_client_unref(job->client);
}

GcvJob *gcv_job_add(GstBuffer *buffer, GcvNetwork *network) {
  return (GcvJob *)gst_buffer_add_meta(buffer, job_info, network);
}

/* Messages */

void gcv_network_fail(GcvNetwork *self, GError *error) {
  if (g_atomic_int_compare_and_exchange(&self->has_failed, FALSE, TRUE))
    gst_element_post_message(GST_ELEMENT(self),
                             gst_message_new_error(GST_OBJECT(self), error, NULL));
  g_error_free(error);
}

gboolean gcv_network_blame_model(GcvNetwork *self, GError **error) {
  g_autofree char *path = gcv_option_get_text(self, "model");
  g_autofree char *name = g_filename_display_name(self->model ? self->model->path : path);
  g_prefix_error(error, "The model %s cannot be used. ", name);
  return FALSE;
}

/* Users know nothing of the elements inside. */
static void handle_message(GstBin *bin, GstMessage *message) {
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR) {
    GST_BIN_CLASS(gcv_network_parent_class)->handle_message(bin, message);
    return;
  }
  GError *error = NULL;
  gst_message_parse_error(message, &error, NULL);
  gst_message_unref(message);
  gcv_network_fail(GCV_NETWORK(bin), error);
}

/* Or a sink would drop a live stream's frames as late. */
static void cover_delay(GcvNetwork *self, GstClockTime delay) {
  GST_OBJECT_LOCK(self);
  const gboolean grows = delay > self->latency && self->latency < MAX_LATENCY;
  if (grows)
    self->latency = MIN(delay + delay / 2, MAX_LATENCY);
  GST_OBJECT_UNLOCK(self);
  if (grows)
    gst_element_post_message(GST_ELEMENT(self), gst_message_new_latency(GST_OBJECT(self)));
}

/* The model */

static gboolean open_model(GcvNetwork *self, GError **error) {
  g_autofree char *given = gcv_option_get_text(self, "model"), *path = gcv_path_clean(given);
  if (!given)
    return GCV_MODEL_REFUSE(error, "Set model to an .onnx file.");
  return (self->model = gcv_model_open(path, error)) || gcv_network_blame_model(self, error);
}

static void warn_of_cpu(GcvNetwork *self, const GError *reason) {
  GST_ELEMENT_WARNING(self, LIBRARY, INIT,
                      ("Running on the CPU. %s To choose the CPU without this warning, set "
                       "backend=cpu or " BACKEND_VARIABLE "=cpu.",
                       reason->message),
                      (NULL));
}

static GcvClient *new_client(GcvNetwork *self, GcvTarget target, gboolean insists, int max_batch,
                             GError **error) {
  const GstClockTime max_wait = (GstClockTime)gcv_option_get_number(self, "max-wait");
  g_autoptr(GError) reason = NULL;
  GcvClient *client = gcv_client_new(self->model, &target, max_batch, max_wait, &reason);
  if (!client && target.device != GCV_ON_CPU && insists) {
    g_propagate_prefixed_error(error, g_steal_pointer(&reason), "%s cannot run. ",
                               target.uses_tensorrt ? "tensorrt=true" : "backend=cuda");
  } else if (!client && target.device != GCV_ON_CPU) {
    target.device = GCV_ON_CPU;
    if ((client = new_client(self, target, FALSE, max_batch, error)))
      warn_of_cpu(self, reason);
  } else if (!client) {
    g_propagate_error(error, g_steal_pointer(&reason));
    gcv_network_blame_model(self, error);
  } else {
    cover_delay(self, gcv_client_trial_time(client) + max_wait);
  }
  return client;
}

gboolean gcv_network_connect(GcvNetwork *self, GstPad *pad, const GstCaps *caps, GError **error) {
  GcvFormat format;
  if (!gcv_format_from_caps(&format, caps, error))
    return FALSE;
  const GcvTarget *known = self->client ? gcv_client_target(self->client) : NULL;
  if (known && known->width == format.width && known->height == format.height)
    return TRUE;

  GcvTarget target = {GCV_ON_CPU, FALSE, format.width, format.height};
  int backend = 0, device = 0, max_batch = 0;
  g_object_get(self, "backend", &backend, "cuda-device-id", &device, "tensorrt",
               &target.uses_tensorrt, "max-batch", &max_batch, NULL);
  if (backend == BACKEND_CPU && target.uses_tensorrt)
    return GCV_MODEL_REFUSE(error, "tensorrt=true has no use with backend=cpu.");
  /* Where there is no GPU, cudatensor has said so. */
  const gboolean insists = backend == BACKEND_CUDA || target.uses_tensorrt;
  if (insists || (backend == BACKEND_AUTO &&
                  gst_caps_features_contains(gst_caps_get_features(caps, 0), "memory:CUDAMemory")))
    target.device = device >= 0 ? device : gcv_pad_find_device(pad);
  if (!max_batch)
    max_batch = format.max_batch ? USUAL_CROPS : USUAL_FRAMES;
  g_clear_pointer(&self->client, gcv_client_unref);
  return (self->client = new_client(self, target, insists, max_batch, error)) != NULL;
}

/* Streaming */

static gboolean take_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  GcvNetwork *self = GCV_NETWORK(parent);
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP && self->client)
    g_atomic_int_set(&self->has_failed, FALSE);
  GError *error = NULL;
  event = CLASS(self)->take_event(self, event, &error);
  if (error)
    gcv_network_fail(self, error);
  return event && gst_pad_event_default(pad, parent, event);
}

static GstFlowReturn take_buffer(GstPad *pad, GstObject *parent, GstBuffer *given) {
  GcvNetwork *self = GCV_NETWORK(parent);
  g_autoptr(GstBuffer) buffer = given;
  GError *error = NULL;
  GstFlowReturn flow = GST_FLOW_ERROR;
  if (!g_atomic_int_get(&self->has_failed) &&
      (!g_atomic_int_compare_and_exchange(&self->has_new_option, TRUE, FALSE) ||
       gcv_options_check(self, &error)))
    flow = self->client ? CLASS(self)->submit(self, &buffer, &error) : GST_FLOW_NOT_NEGOTIATED;
  if (error)
    gcv_network_fail(self, error);
  return flow == GST_FLOW_OK && buffer
             ? gst_proxy_pad_chain_default(pad, parent, g_steal_pointer(&buffer))
             : flow;
}

static GstFlowReturn take_list(GstPad *pad, GstObject *parent, GstBufferList *given) {
  g_autoptr(GstBufferList) list = given;
  GstFlowReturn flow = GST_FLOW_OK;
  for (guint i = 0; flow == GST_FLOW_OK && i < gst_buffer_list_length(list); i++)
    flow = take_buffer(pad, parent, gst_buffer_ref(gst_buffer_list_get(list, i)));
  return flow;
}

static GstPadProbeReturn finish_job(GstPad *pad, GstPadProbeInfo *info, gpointer network) {
  GcvNetwork *self = network;
  GstBuffer *buffer = info->data;
  GcvJob *job = (GcvJob *)gst_buffer_get_meta(buffer, job_info->api);
  if (!job)
    return GST_PAD_PROBE_OK;
  /* A tracer or a probe may hold it. */
  GstBuffer *output = gst_buffer_is_writable(buffer) ? buffer : gcv_buffer_share(buffer);
  GError *error = NULL;
  const gboolean ok = CLASS(self)->finish(self, output, job, &error);
  const GstClockTime start = job->start;
  if (output == buffer)
    gst_buffer_remove_meta(buffer, &job->meta);
  else
    gst_buffer_unref(buffer);
  info->data = output;
  if (ok) {
    if (g_atomic_int_get(&self->is_live))
      cover_delay(self, gst_util_get_timestamp() - start);
    return GST_PAD_PROBE_OK;
  }
  gcv_network_blame_model(self, &error);
  gcv_network_fail(self, error);
  gst_buffer_unref(output);
  GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

static gboolean answer_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  GcvNetwork *self = GCV_NETWORK(parent);
  if (!gst_pad_query_default(pad, parent, query))
    return FALSE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
    gboolean is_live = FALSE;
    GstClockTime min = 0, max = 0;
    gst_query_parse_latency(query, &is_live, &min, &max);
    g_atomic_int_set(&self->is_live, is_live);
    GST_OBJECT_LOCK(self);
    gst_query_set_latency(query, is_live, min + self->latency,
                          GST_CLOCK_TIME_IS_VALID(max) ? max + self->latency : max);
    GST_OBJECT_UNLOCK(self);
  }
  return TRUE;
}

/* The element */

static void close_model(GcvNetwork *self) {
  g_clear_pointer(&self->client, gcv_client_unref);
  GST_OBJECT_LOCK(self);
  g_autoptr(GcvModel) model = g_steal_pointer(&self->model);
  self->latency = 0;
  GST_OBJECT_UNLOCK(self);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  GcvNetwork *self = GCV_NETWORK(element);
  GError *error = NULL;
  if (transition == GST_STATE_CHANGE_NULL_TO_READY ||
      transition == GST_STATE_CHANGE_READY_TO_PAUSED)
    g_atomic_int_set(&self->has_failed, FALSE);
  if (transition == GST_STATE_CHANGE_READY_TO_PAUSED &&
      !(gcv_options_check(self, &error) && open_model(self, &error))) {
    gcv_network_fail(self, error);
    return GST_STATE_CHANGE_FAILURE;
  }
  const GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gcv_network_parent_class)->change_state(element, transition);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (transition == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE))
    close_model(self);
  return result;
}

static void dispatch_changes(GObject *object, guint count, GParamSpec **specs) {
  g_atomic_int_set(&GCV_NETWORK(object)->has_new_option, TRUE);
  G_OBJECT_CLASS(gcv_network_parent_class)->dispatch_properties_changed(object, count, specs);
}

static GstPad *add_pad(GcvNetwork *self, const char *name) {
  g_autoptr(GstPad) target = gst_element_get_static_pad(self->queue, name);
  GstPad *pad = gst_ghost_pad_new_from_template(
      name, target, gst_element_class_get_pad_template(GST_ELEMENT_GET_CLASS(self), name));
  gst_element_add_pad(GST_ELEMENT(self), pad);
  return pad;
}

/* Only now is the class, with its templates, the subclass's. */
static void constructed(GObject *object) {
  GcvNetwork *self = GCV_NETWORK(object);
  G_OBJECT_CLASS(gcv_network_parent_class)->constructed(object);
  self->sinkpad = add_pad(self, "sink");
  self->srcpad = add_pad(self, "src");
  gst_pad_set_event_function(self->sinkpad, take_event);
  gst_pad_set_chain_function(self->sinkpad, take_buffer);
  /* A ghost pad would hand a list on whole. */
  gst_pad_set_chain_list_function(self->sinkpad, take_list);
  gst_pad_set_query_function(self->srcpad, answer_query);
}

static void gcv_network_init(GcvNetwork *self) {
  self->queue = gst_element_factory_make_full("queue", "max-size-buffers", 1, "max-size-bytes", 0,
                                              "max-size-time", (guint64)0, "silent", TRUE, NULL);
  gst_bin_add(GST_BIN(self), self->queue);
  gst_pad_add_probe(GST_ELEMENT(self->queue)->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, finish_job,
                    self, NULL);
  const char *variable = g_getenv(BACKEND_VARIABLE);
  g_autofree char *backend = g_strstrip(g_ascii_strdown(variable ? variable : "", -1));
  if (g_str_equal(backend, "cuda") || g_str_equal(backend, "cpu"))
    gst_util_set_object_arg(G_OBJECT(self), "backend", backend);
}

static void gcv_network_class_init(GcvNetworkClass *klass) {
  static const GEnumValue backends[] = {{BACKEND_AUTO, "The GPU if there is one", "auto"},
                                        {BACKEND_CUDA, "The GPU, or an error", "cuda"},
                                        {BACKEND_CPU, "The CPU", "cpu"},
                                        {0}};
  const GcvOption options[] = {
      {"model", "An .onnx file", G_TYPE_STRING},
      {"backend", "Where to run; " BACKEND_VARIABLE " sets the default",
       g_enum_register_static("GcvNetworkBackend", backends)},
      {"cuda-device-id", "The GPU; -1 follows the pipeline", G_TYPE_INT, -1, -1, G_MAXINT},
      {"tensorrt", "Use ONNX Runtime's TensorRT provider", G_TYPE_BOOLEAN},
      {"max-batch", "The most pictures, of all cameras, in a run; 0 is 16 frames or 128 crops",
       G_TYPE_INT, 0, 0, 1024},
      {"max-wait", "Nanoseconds that a frame may wait for those of other cameras", G_TYPE_UINT64,
       2. * GST_MSECOND, 0, GST_SECOND},
      {0}};
  gcv_options_install(G_OBJECT_CLASS(klass), options);
  G_OBJECT_CLASS(klass)->constructed = constructed;
  G_OBJECT_CLASS(klass)->dispatch_properties_changed = dispatch_changes;
  GST_ELEMENT_CLASS(klass)->change_state = change_state;
  GST_BIN_CLASS(klass)->handle_message = handle_message;
  job_info = gst_meta_register(gst_meta_api_type_register("GcvJobAPI", (const char *[]){NULL}),
                               "GcvJob", sizeof(GcvJob), init_job, free_job, NULL);
}

void gcv_network_class_describe(GcvNetworkClass *klass, const char *title, const char *description,
                                const char *sink_caps, const char *source_caps) {
  GstElementClass *element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element, title, "Filter/Analyzer/Video/Hardware",
                                        description, "The cudavision authors");
  for (GstPadDirection side = GST_PAD_SRC; side <= GST_PAD_SINK; side++) {
    g_autoptr(GstCaps) caps = gst_caps_from_string(side == GST_PAD_SRC ? source_caps : sink_caps);
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(
        element,
        gst_pad_template_new(side == GST_PAD_SRC ? "src" : "sink", side, GST_PAD_ALWAYS, caps));
  }
}
