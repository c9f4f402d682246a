/* From a sample to a tensor. */
#include "interop/gpu.h"
#include "interop/tensor.h"

typedef struct {
  DLManagedTensor managed;
  /* Of a batch, planes, rows, columns and samples. The tensor has some of those. */
  int64_t shape[5], strides[5];
  GcvFormat format;
  GcvFrame frame;
  GcvHostMap map;
} Export;

static void free_export(gpointer data) {
  Export *self = data;
  gcv_frame_unmap(&self->frame, &self->map);
  gst_buffer_unref(self->frame.buffer);
  g_free(self);
}

static void delete_tensor(DLManagedTensor *managed) {
  const DLDevice device = managed->dl_tensor.device;
  if (device.device_type == kDLCUDA)
    gcv_interop_release_after_work(device.device_id, managed->manager_ctx, free_export);
  else
    free_export(managed->manager_ctx);
}

static gboolean is_empty_batch(const Export *self) {
  return self->format.max_batch && gst_buffer_get_size(self->frame.buffer) == 0;
}

static gboolean read_frame(Export *self, const GstCaps *caps, GError **error) {
  GcvFormat whole;
  if (!gcv_format_from_caps(&whole, caps, error) || !gcv_tensor_check_byte_order(whole.type, error))
    return FALSE;
  self->format = whole;
  if (is_empty_batch(self)) {
    self->frame = (GcvFrame){self->frame.buffer, &self->format, whole.layout};
    return TRUE;
  }
  const GcvRect crop = gcv_frame_crop(self->frame.buffer, &whole);
  if (crop.width && crop.height && !whole.max_batch)
    gcv_format_resize(&self->format, crop.width, crop.height);
  return gcv_frame_init(&self->frame, self->frame.buffer, &whole, &self->format, error);
}

static gboolean check_plane(const GcvFormat *format, int plane, GError **error) {
  const char *name = gcv_type_name(format->type);
  if (plane < GCV_DLPACK_ALL_PLANES || plane >= format->n_planes)
    return GCV_REFUSE(error, "plane is %d, but %s has planes 0 to %d.", plane, name,
                      format->n_planes - 1);
  return plane != GCV_DLPACK_ALL_PLANES || gcv_planes_have_one_shape(format) ||
         GCV_REFUSE(error,
                    "The planes of %s differ in size, so they are not one tensor. Set plane to "
                    "one of 0 to %d, or convert with cudacvtcolor to=rgb.",
                    name, format->n_planes - 1);
}

static GcvPlane rows_of(const Export *self, int plane) {
  return gcv_frame_channel(&self->frame, &self->map.planes,
                           gcv_plane_first_channel(&self->format, plane));
}

static gboolean describe(Export *self, int plane, GError **error) {
  const int size = gcv_tensor_sample_size(self->format.type);
  const int n_planes = plane == GCV_DLPACK_ALL_PLANES ? self->format.n_planes : 1;
  plane = MAX(plane, 0);
  const GcvPlane first = rows_of(self, plane);
  const gssize spacing = n_planes > 1 ? rows_of(self, 1).data - first.data : 0;
  for (int p = 1; p < n_planes; p++) {
    const GcvPlane rows = rows_of(self, p);
    if (spacing < 0 || rows.data - first.data != p * spacing || rows.pitch != first.pitch)
      return GCV_REFUSE(error,
                        "This buffer's planes are not evenly spaced, so they are not one tensor. "
                        "Set plane to one of 0 to %d.",
                        n_planes - 1);
  }
  if ((GPOINTER_TO_SIZE(first.data) | first.pitch | spacing) % size)
    return GCV_REFUSE(error,
                      "This buffer's offsets and strides are not multiples of its %d-byte "
                      "samples, which a tensor's must be.",
                      size);

  self->shape[1] = n_planes;
  gcv_plane_shape(&self->format, plane, &self->shape[2]);
  const int64_t strides[] = {0, spacing / size, first.pitch / size, self->shape[4], 1};
  memcpy(self->strides, strides, sizeof strides);

  DLTensor *tensor = &self->managed.dl_tensor;
  tensor->data = is_empty_batch(self) ? NULL : first.data;
  tensor->dtype = gcv_tensor_type_of(gcv_tensor_depth_name(self->format.type));
  int first_axis = n_planes > 1 ? 1 : 2;
  if (self->format.max_batch) {
    const gsize item_size = gcv_format_item_size(&self->format);
    self->shape[--first_axis] = (int64_t)(gst_buffer_get_size(self->frame.buffer) / item_size);
    self->strides[first_axis] = (int64_t)(item_size / size);
  }
  tensor->ndim = 4 + (self->shape[4] > 1) - first_axis;
  tensor->shape = &self->shape[first_axis];
  tensor->strides = &self->strides[first_axis];
  return TRUE;
}

static gboolean map_frame(Export *self, void *stream, GError **error) {
  if (is_empty_batch(self)) {
    /* Only the distances between its planes count. */
    self->map.planes = gcv_planes_at((guint8 *)self, &self->frame.layout, self->format.n_planes);
    return TRUE;
  }
  return self->managed.dl_tensor.device.device_type == kDLCUDA
             ? gcv_interop_map_on_gpu(&self->frame, stream, &self->map, error)
             : gcv_frame_map(&self->frame, GST_MAP_READ, &self->map, error);
}

DLManagedTensor *gcv_dlpack_export(GstSample *sample, int plane, void *stream, GError **error) {
  g_return_val_if_fail(GST_IS_SAMPLE(sample), NULL);
  GstBuffer *buffer = gst_sample_get_buffer(sample);
  const GstCaps *caps = gst_sample_get_caps(sample);
  if (!buffer || !caps || !gst_caps_is_fixed(caps)) {
    (void)GCV_REFUSE(error, "The sample needs a buffer and fixed caps.");
    return NULL;
  }
  Export *self = g_new0(Export, 1);
  self->managed = (DLManagedTensor){{.device = gcv_dlpack_device(sample)}, self, delete_tensor};
  self->frame.buffer = gst_buffer_ref(buffer);
  if (read_frame(self, caps, error) && check_plane(&self->format, plane, error) &&
      map_frame(self, stream, error) && describe(self, plane, error))
    return &self->managed;
  free_export(self);
  return NULL;
}
