/* cudainfer: any model on cudatensor's output. */
#include "common/image/frame.h"
#include "common/memory/pool.h"
#include "common/metas/copy.h"
#include "common/metas/detections.h"
#include "gst/infer/network.h"
#include "gst/infer/tensor-meta.h"

#define BLANK_CAPS "video/x-raw,format=GRAY8"

/* What leaves for one set of caps. Frames in the queue keep theirs. */
typedef struct {
  GcvFormat in, out;
  GstStructure *tensors;
  GstMemory *blank; /* for stock decoders, which take only video; else NULL */
  int picture;      /* the output that goes on as a matrix, or -1 */
  int plane;
  gboolean is_on_device, downloads_input;
} Output;

typedef struct {
  GcvNetwork parent;
  Output *output;
} GcvInfer;
typedef GcvNetworkClass GcvInferClass;
G_DEFINE_TYPE(GcvInfer, gcv_infer, gcv_network_get_type())

static void clear_output(gpointer data) {
  Output *output = data;
  gst_clear_structure(&output->tensors);
  g_clear_pointer(&output->blank, gst_memory_unref);
}

static void release_output(gpointer output) {
  g_atomic_rc_box_release_full(output, clear_output);
}

/* Caps */

/* The model's size comes first, so that cudatensor needs none. */
static GstCaps *list_inputs(GcvNetwork *self) {
  GstCaps *caps = gst_caps_from_string(GCV_MATRIX_CAPS);
  GST_OBJECT_LOCK(self);
  const int width = self->model ? self->model->width : 0;
  const int height = self->model ? self->model->height : 0;
  GST_OBJECT_UNLOCK(self);
  if (!width || !height)
    return caps;
  GstCaps *sized = gst_caps_copy(caps);
  gst_caps_set_simple(sized, "width", G_TYPE_INT, width, "height", G_TYPE_INT, height, NULL);
  gst_caps_append(sized, caps);
  return sized;
}

static gboolean answer_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  GstCaps *given = NULL;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
    g_autoptr(GstCaps) all = list_inputs(GCV_NETWORK(parent));
    gst_query_parse_caps(query, &given);
    g_autoptr(GstCaps) caps =
        given ? gst_caps_intersect_full(all, given, GST_CAPS_INTERSECT_FIRST) : gst_caps_ref(all);
    gst_query_set_caps_result(query, caps);
    return TRUE;
  }
  if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) {
    g_autoptr(GstCaps) all = gst_pad_get_pad_template_caps(pad);
    gst_query_parse_accept_caps(query, &given);
    gst_query_set_accept_caps_result(query, gst_caps_can_intersect(given, all));
    return TRUE;
  }
  return GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION && gst_pad_query_default(pad, parent, query);
}

static gboolean check_input(GcvNetwork *self, const GcvFormat *in, GError **error) {
  const GcvModel *model = self->model;
  const char *depth = gcv_shape_depth(&model->picture->shape);
  if (g_str_equal(gcv_type_depth_name(in->type), depth) && in->type->channels == model->channels &&
      (model->channels == 1 || in->type->is_planar == model->is_planar) &&
      (!model->width || model->width == in->width) &&
      (!model->height || model->height == in->height))
    return TRUE;
  g_autofree char *inputs = gcv_ports_describe(model->inputs, NULL);
  return GCV_MODEL_REFUSE(error,
                          "The model takes %s. Put cudatensor width=%d height=%d depth=%s %s "
                          "before cudainfer.",
                          inputs, model->width ? model->width : in->width,
                          model->height ? model->height : in->height, depth,
                          model->channels == 1 ? "order=gray"
                          : model->is_planar   ? "layout=planar"
                                               : "layout=interleaved");
}

static int find_output(const GcvModel *model, const char *name) {
  guint64 number = 0;
  for (guint i = 0; i < model->outputs->len; i++)
    if (g_str_equal(g_array_index(model->outputs, GcvPort, i).name, name))
      return (int)i;
  return g_ascii_string_to_unsigned(name, 10, 0, model->outputs->len - 1, &number, NULL)
             ? (int)number
             : -1;
}

/* No element takes these. */
static gboolean needs_conversion(const GcvShape *shape) {
  return shape->type == GCV_ONNX(FLOAT16) || shape->type == GCV_ONNX(INT64);
}

/* NULL if it is no picture. */
static GstCaps *describe_picture(const GcvShape *shape, int channel) {
  if (shape->rank < 2 || shape->rank > 4 || (shape->rank == 4 && shape->dims[0] != 1))
    return NULL;
  const int64_t *end = shape->dims + shape->rank;
  const int64_t first = shape->rank > 2 ? end[-3] : 1;
  const gboolean is_interleaved = channel < 0 && first > 4 && end[-1] <= 4;
  const int64_t *size = end - 2 - is_interleaved, channels = is_interleaved ? end[-1] : first;
  const gboolean is_planar = !is_interleaved && channel < 0 && channels > 1;
  if (channel >= channels || (is_planar && channels != 3) || MAX(size[0], size[1]) > GCV_MAX_SIDE)
    return NULL;
  GstCaps *caps = gst_caps_new_simple(
      GCV_MATRIX_MEDIA_TYPE, "width", G_TYPE_INT, (int)size[1], "height", G_TYPE_INT, (int)size[0],
      "depth", G_TYPE_STRING, needs_conversion(shape) ? "f32" : gcv_shape_depth(shape), "channels",
      G_TYPE_INT, channel < 0 ? (int)channels : 1, NULL);
  if (is_planar)
    gst_caps_set_simple(caps, "layout", G_TYPE_STRING, "planar", "space", G_TYPE_STRING, "rgb",
                        NULL);
  return caps;
}

static gboolean is_wanted(GcvNetwork *self, GstCaps *caps) {
  g_autoptr(GstCaps) wanted = gst_pad_peer_query_caps(self->srcpad, NULL);
  return gst_caps_can_intersect(caps, wanted);
}

/* A sink that takes anything is likely to read it on the host. */
static gboolean wants_cuda(GcvNetwork *self, const GstCaps *caps) {
  g_autoptr(GstCaps) wanted = gst_pad_peer_query_caps(self->srcpad, NULL);
  g_autoptr(GstCaps) on_device = gst_caps_copy(caps);
  gst_caps_set_features_simple(on_device, gst_caps_features_from_string("memory:CUDAMemory"));
  return !gst_caps_is_any(wanted) && gst_caps_can_intersect(on_device, wanted);
}

static GstCaps *choose_picture(GcvNetwork *self, Output *output, const char *name, GError **error) {
  const GArray *trial = gcv_client_trial(self->client);
  const int channel = (int)gcv_option_get_number(self, "channel");
  output->picture = find_output(self->model, name);
  output->plane = MAX(channel, 0);
  const GcvShape *shape = &g_array_index(trial, GcvTensor, MAX(output->picture, 0)).shape;
  GstCaps *caps =
      output->picture < 0 || output->in.max_batch ? NULL : describe_picture(shape, channel);
  g_autofree char *outputs = gcv_ports_describe(self->model->outputs, trial);
  if (!caps) {
    (void)GCV_MODEL_REFUSE(
        error,
        "output must name one picture for each frame, with channel set if it has "
        "many. The outputs are %s.",
        outputs);
    return NULL;
  }
  output->is_on_device =
      gcv_client_queue(self->client) && !needs_conversion(shape) && wants_cuda(self, caps);
  if (output->is_on_device)
    gst_caps_set_features_simple(caps, gst_caps_features_from_string("memory:CUDAMemory"));
  return caps;
}

static GstCaps *choose_output(GcvNetwork *self, Output *output, GstCaps *in, GError **error) {
  g_autofree char *name = gcv_option_get_text(self, "output");
  if (!name && is_wanted(self, in))
    return gst_caps_ref(in);
  g_autoptr(GstCaps) on_host = gst_caps_copy(in);
  gst_caps_set_features_simple(on_host, NULL);
  if ((output->downloads_input = !name && is_wanted(self, on_host)))
    return g_steal_pointer(&on_host);
  g_autoptr(GstCaps) caps =
      name ? choose_picture(self, output, name, error) : gst_caps_from_string(BLANK_CAPS);
  if (!caps)
    return NULL;
  if (!name)
    gst_caps_set_simple(caps, "width", G_TYPE_INT, output->in.width, "height", G_TYPE_INT,
                        output->in.height, "tensors", GST_TYPE_STRUCTURE, output->tensors, NULL);
  const GValue *rate = gst_structure_get_value(gst_caps_get_structure(in, 0), "framerate");
  if (rate)
    gst_caps_set_value(caps, "framerate", rate);
  if (!gcv_format_from_caps(&output->out, caps, error))
    return NULL;
  if (!is_wanted(self, caps)) {
    g_autofree char *text = gst_caps_to_string(caps);
    g_set_error(error, GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                "What follows cudainfer does not take %s.", text);
    return NULL;
  }
  const gsize size = output->out.layout.size;
  void *black = name ? NULL : g_malloc0(size);
  if (black)
    output->blank =
        gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, black, size, 0, size, black, g_free);
  else
    output->out.layout = gcv_format_pitched_layout(&output->out, 1);
  return g_steal_pointer(&caps);
}

static GstEvent *take_event(GcvNetwork *network, GstEvent *given, GError **error) {
  GcvInfer *self = (GcvInfer *)network;
  if (GST_EVENT_TYPE(given) != GST_EVENT_CAPS)
    return given;
  g_autoptr(GstEvent) event = given;
  GstCaps *in = NULL;
  gst_event_parse_caps(event, &in);
  g_clear_pointer(&self->output, release_output);
  Output *output = self->output = g_atomic_rc_box_new0(Output);
  output->picture = -1;
  if (!gcv_format_from_caps(&output->in, in, error) || !check_input(network, &output->in, error) ||
      !gcv_network_connect(network, network->sinkpad, in, error))
    return NULL;
  output->tensors = gcv_tensors_describe(network->model, gcv_client_trial(network->client),
                                         output->in.max_batch > 0);
  g_autoptr(GstCaps) out = choose_output(network, output, in, error);
  if (!out)
    g_clear_pointer(&network->client, gcv_client_unref);
  return out ? gst_event_new_caps(out) : NULL;
}

/* Frames */

static gboolean check_layout(const GcvFormat *format, GstBuffer *buffer, gsize size,
                             GError **error) {
  GcvFrame frame;
  if (!gcv_frame_init(&frame, buffer, format, format, error))
    return FALSE;
  gboolean is_contiguous = !gst_buffer_get_video_crop_meta(buffer);
  for (int plane = 0; plane < format->n_planes; plane++)
    is_contiguous &= frame.layout.stride[plane] == format->row_bytes[plane] &&
                     frame.layout.offset[plane] == plane * size / format->n_planes;
  return is_contiguous ||
         GCV_MODEL_REFUSE(error, "A tensor has gaps in it. Put cudatensor right before cudainfer.");
}

static GstFlowReturn submit(GcvNetwork *network, GstBuffer **buffer, GError **error) {
  Output *output = ((GcvInfer *)network)->output;
  const gsize size = gcv_client_picture_size(network->client);
  const int count = output->in.max_batch ? (int)(gst_buffer_get_size(*buffer) / size) : 1;
  GcvRequest *request = count == 0 || check_layout(&output->in, *buffer, size, error)
                            ? gcv_client_submit(network->client, *buffer, count, error)
                            : NULL;
  if (!request)
    return GST_FLOW_ERROR;
  g_autoptr(GstBuffer) input = *buffer;
  *buffer = gcv_buffer_share(input);
  GcvJob *job = gcv_job_add(*buffer, network);
  g_ptr_array_add(job->requests, request);
  job->data = g_atomic_rc_box_acquire(output);
  job->free_data = release_output;
  return GST_FLOW_OK;
}

static gboolean remove_layout(GstBuffer *buffer, GstMeta **meta, gpointer unused) {
  if ((*meta)->info->api == GST_VIDEO_META_API_TYPE ||
      (*meta)->info->api == GST_PARENT_BUFFER_META_API_TYPE)
    *meta = NULL;
  return TRUE;
}

static GstMemory *take_picture(const GcvJob *job, GstBuffer *buffer, GcvTensor *tensor,
                               GError **error) {
  const Output *output = job->data;
  const GcvShape *tried =
      &g_array_index(gcv_client_trial(job->client), GcvTensor, output->picture).shape;
  if (memcmp(tensor->shape.dims, tried->dims, sizeof tried->dims) != 0) {
    (void)GCV_MODEL_REFUSE(error, "Its picture has changed its shape.");
    return NULL;
  }
  if (needs_conversion(&tensor->shape))
    gcv_tensor_convert_to_f32(tensor);
  const gsize size = output->out.layout.size;
  GBytes *bytes = g_bytes_new_from_bytes(tensor->data, output->plane * size, size);
  if (output->is_on_device)
    return gcv_queue_wrap(gcv_client_queue(job->client), bytes, &output->out, buffer);
  return gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, (void *)g_bytes_get_data(bytes, NULL),
                                size, 0, size, bytes, (GDestroyNotify)g_bytes_unref);
}

static void download(GstBuffer *buffer) {
  void *data = NULL;
  gsize size = 0;
  gst_buffer_extract_dup(buffer, 0, gst_buffer_get_size(buffer), &data, &size);
  gst_buffer_remove_all_memory(buffer);
  if (data)
    gst_buffer_append_memory(buffer, gst_memory_new_wrapped(0, data, size, 0, size, data, g_free));
}

static gboolean finish(GcvNetwork *network, GstBuffer *buffer, const GcvJob *job, GError **error) {
  const Output *output = job->data;
  g_autoptr(GArray) tensors = gcv_client_collect(
      job->client, job->requests->pdata[0], output->is_on_device ? output->picture : -1, error);
  if (!tensors)
    return FALSE;
  gcv_tensors_attach(buffer, tensors, output->tensors, output->picture);
  if (output->downloads_input)
    download(buffer);
  if (output->picture < 0 && !output->blank)
    return TRUE;
  GstMemory *memory =
      output->blank
          ? gst_memory_ref(output->blank)
          : take_picture(job, buffer, &g_array_index(tensors, GcvTensor, output->picture), error);
  if (!memory)
    return FALSE;
  gst_buffer_replace_all_memory(buffer, memory);
  gst_buffer_foreach_meta(buffer, remove_layout, NULL);
  gcv_buffer_add_video_meta(buffer, &output->out, &output->out.layout);
  if (output->out.width != output->in.width || output->out.height != output->in.height)
    gcv_detections_remove(buffer);
  return TRUE;
}

/* The element */

static void constructed(GObject *object) {
  G_OBJECT_CLASS(gcv_infer_parent_class)->constructed(object);
  gst_pad_set_query_function(GCV_NETWORK(object)->sinkpad, answer_query);
}

static void finalize(GObject *object) {
  g_clear_pointer(&((GcvInfer *)object)->output, release_output);
  G_OBJECT_CLASS(gcv_infer_parent_class)->finalize(object);
}

static void gcv_infer_init(GcvInfer *self) {}

static void gcv_infer_class_init(GcvInferClass *klass) {
  const GcvOption options[] = {
      {"output", "The name or number of an output that goes on as a matrix", G_TYPE_STRING},
      {"channel", "The one plane of that output to take; -1 takes all", G_TYPE_INT, -1, -1,
       G_MAXINT},
      {0}};
  gcv_options_install(G_OBJECT_CLASS(klass), options);
  gcv_network_class_describe(klass, "Inference", "Runs an ONNX model on cudatensor's output",
                             GCV_MATRIX_CAPS, GCV_MATRIX_CAPS "; " BLANK_CAPS);
  G_OBJECT_CLASS(klass)->constructed = constructed;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  klass->take_event = take_event;
  klass->submit = submit;
  klass->finish = finish;
}
