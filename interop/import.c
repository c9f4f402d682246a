/* From a tensor to a sample. */
#include "common/memory/pool.h"
#include "interop/gpu.h"
#include "interop/tensor.h"

enum { PLANES, ROWS, COLUMNS, SAMPLES, N_AXES };

/* A tensor as a frame. An axis that it lacks has a length of 1. */
typedef struct {
  const char *depth;
  int64_t length[N_AXES], stride[N_AXES]; /* in samples */
} View;

static gboolean read_depth(View *view, DLDataType given, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (GcvDepth depth = 0; depth <= GCV_N_DEPTHS; depth++) {
    view->depth = depth < GCV_N_DEPTHS ? gcv_depths[depth].name : "f16";
    const DLDataType type = gcv_tensor_type_of(view->depth);
    if (given.code == type.code && given.bits == type.bits && given.lanes == type.lanes)
      return TRUE;
    g_string_append_printf(names, " %s", view->depth);
  }
  return GCV_REFUSE(error, "The tensor's samples must be one of:%s.", names->str);
}

static gboolean asks_for_planes(const GstStructure *structure) {
  const char *name = gst_structure_get_string(structure, "format");
  if (name)
    return gst_video_format_get_info(gst_video_format_from_string(name))->n_planes > 1;
  return g_strcmp0(gst_structure_get_string(structure, "layout"), "planar") == 0;
}

static gboolean read_axes(View *view, const DLTensor *tensor, gboolean is_planar, GError **error) {
  const int batch = tensor->ndim == 4 && tensor->shape[0] == 1, n_axes = tensor->ndim - batch;
  if (n_axes != 2 && n_axes != 3)
    return GCV_REFUSE(error,
                      "The tensor has %d dimensions, but a frame has 2 or 3, after a batch of at "
                      "most one.",
                      tensor->ndim);
  const int first = is_planar && n_axes == 3 ? PLANES : ROWS;
  int64_t compact = 1;
  for (int axis = N_AXES - 1; axis >= 0; axis--) {
    const int dimension = axis - first + batch;
    const gboolean exists = dimension >= batch && dimension < tensor->ndim;
    const int64_t length = view->length[axis] = exists ? tensor->shape[dimension] : 1;
    if (length < 1 || length > GCV_MAX_SIDE)
      return GCV_REFUSE(error,
                        "Dimension %d of the tensor is %" G_GINT64_FORMAT ", but must be 1 to %d.",
                        dimension, length, GCV_MAX_SIDE);
    /* An axis of one entry may have any stride. */
    view->stride[axis] = tensor->strides && length > 1 ? tensor->strides[dimension] : compact;
    compact = (int64_t)((guint64)view->stride[axis] * length);
  }
  return TRUE;
}

static gboolean keep_given(GQuark field, const GValue *value, gpointer structure) {
  gst_structure_id_set_value(structure, field, value);
  return TRUE;
}

/* What the caps say stands, so that the checks find any disagreement with the tensor. */
static GstCaps *complete_caps(const GstStructure *given, const View *view, gboolean on_gpu) {
  GstStructure *structure = gst_structure_new(
      gst_structure_get_name(given), "width", G_TYPE_INT, (int)view->length[COLUMNS], "height",
      G_TYPE_INT, (int)view->length[ROWS], "framerate", GST_TYPE_FRACTION, 0, 1, NULL);
  if (gst_structure_has_name(given, GCV_MATRIX_MEDIA_TYPE))
    gst_structure_set(structure, "depth", G_TYPE_STRING, view->depth, "channels", G_TYPE_INT,
                      (int)(view->length[PLANES] * view->length[SAMPLES]), NULL);
  gst_structure_foreach(given, keep_given, structure);
  GstCaps *caps = gst_caps_new_full(structure, NULL);
  if (on_gpu)
    gst_caps_set_features(caps, 0, gst_caps_features_from_string("memory:CUDAMemory"));
  return caps;
}

static char *name_shape(const char *depth, const int64_t *length) {
  return g_strdup_printf("%d plane(s) of %d rows, %d columns and %d %s sample(s) a pixel",
                         (int)length[PLANES], (int)length[ROWS], (int)length[COLUMNS],
                         (int)length[SAMPLES], depth);
}

static gboolean check_shape(const View *view, const GcvFormat *format, GError **error) {
  const char *name = gcv_type_name(format->type), *depth = gcv_tensor_depth_name(format->type);
  int64_t length[N_AXES] = {format->n_planes};
  gcv_plane_shape(format, 0, &length[ROWS]);
  if (!gcv_planes_have_one_shape(format) || format->type->packing == GCV_PACKING_V210 ||
      format->row_bytes[0] !=
          length[COLUMNS] * length[SAMPLES] * gcv_tensor_sample_size(format->type))
    return GCV_REFUSE(error,
                      "The subsampled chroma of %s does not fit in one tensor. Push RGB, and "
                      "convert with cudacvtcolor.",
                      name);
  if (strcmp(view->depth, depth) == 0 && memcmp(length, view->length, sizeof length) == 0)
    return TRUE;
  g_autofree char *wanted = name_shape(depth, length);
  g_autofree char *given = name_shape(view->depth, view->length);
  return GCV_REFUSE(error, "The tensor has %s, but the caps ask for %s, with %s.", given, name,
                    wanted);
}

static gboolean read_layout(GcvLayout *layout, const View *view, const GcvFormat *format,
                            GError **error) {
  const int size = gcv_tensor_sample_size(format->type);
  const int64_t *length = view->length, *stride = view->stride;
  if (stride[SAMPLES] != 1 || stride[COLUMNS] != length[SAMPLES] ||
      stride[ROWS] < length[COLUMNS] * length[SAMPLES] || stride[ROWS] > G_MAXINT / size ||
      stride[PLANES] < stride[ROWS] * length[ROWS] || stride[PLANES] % stride[ROWS])
    return GCV_REFUSE(error, "The tensor's strides are not a frame's, which has gaps only after "
                             "rows and planes. Make it contiguous.");
  *layout = (GcvLayout){0};
  for (int plane = 0; plane < format->n_planes; plane++) {
    layout->offset[plane] = (gsize)stride[PLANES] * plane * size;
    layout->stride[plane] = (int)stride[ROWS] * size;
  }
  /* A view's last row may end where its allocation does. */
  layout->size = layout->offset[format->n_planes - 1] +
                 (gsize)layout->stride[0] * (format->height - 1) + format->row_bytes[0];
  return TRUE;
}

static gboolean check_tensor(const DLTensor *tensor, GError **error) {
  const DLDeviceType type = tensor->device.device_type;
  if (type != kDLCPU && type != kDLCUDAHost && type != kDLCUDA)
    return GCV_REFUSE(error,
                      "The tensor must be in system or CUDA memory, not on a device of "
                      "type %d.",
                      type);
  return GPOINTER_TO_SIZE(gcv_tensor_pixels(tensor)) % (tensor->dtype.bits / 8) == 0 ||
         GCV_REFUSE(error, "The tensor's address is not a multiple of its samples' size.");
}

/* Returns the whole caps. */
static GstCaps *read_tensor(const DLTensor *tensor, const GstCaps *given, GcvFormat *format,
                            GcvLayout *layout, GError **error) {
  if (!gst_caps_is_fixed(given)) {
    (void)GCV_REFUSE(error, "The caps must be fixed, as video/x-raw,format=RGB is.");
    return NULL;
  }
  const GstStructure *structure = gst_caps_get_structure(given, 0);
  View view;
  if (!read_depth(&view, tensor->dtype, error) || !check_tensor(tensor, error) ||
      !read_axes(&view, tensor, asks_for_planes(structure), error))
    return NULL;
  g_autoptr(GstCaps) caps = complete_caps(structure, &view, tensor->device.device_type == kDLCUDA);
  const gboolean fits = gcv_format_from_caps(format, caps, error) &&
                        gcv_tensor_check_byte_order(format->type, error) &&
                        check_shape(&view, format, error) &&
                        read_layout(layout, &view, format, error);
  return fits ? g_steal_pointer(&caps) : NULL;
}

GstSample *gcv_dlpack_import(const DLTensor *tensor, const GstCaps *caps, void *stream,
                             gpointer owner, GDestroyNotify release, GError **error) {
  g_return_val_if_fail(tensor && GST_IS_CAPS(caps) && release, NULL);
  GcvFormat format;
  GcvLayout layout;
  g_autoptr(GstCaps) whole_caps = read_tensor(tensor, caps, &format, &layout, error);
  GstMemory *memory = NULL;
  if (whole_caps && tensor->device.device_type == kDLCUDA)
    memory = gcv_interop_wrap_on_gpu(tensor, &format, &layout, stream, owner, release, error);
  else if (whole_caps)
    memory = gst_memory_new_wrapped(0, gcv_tensor_pixels(tensor), layout.size, 0, layout.size,
                                    owner, release);
  if (!memory) {
    release(owner);
    return NULL;
  }
  /* An element that works in place then makes a copy. */
  GST_MINI_OBJECT_FLAG_SET(memory, GST_MEMORY_FLAG_READONLY);
  g_autoptr(GstBuffer) buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, memory);
  gcv_buffer_add_video_meta(buffer, &format, &layout);
  return gst_sample_new(buffer, whole_caps, NULL, NULL);
}
