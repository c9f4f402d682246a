#include "common/onnx/session.h"

#include <string.h>

#include "common/log/debug.h"

#define CUDA_PROVIDER "CUDAExecutionProvider"
#define TENSORRT_PROVIDER "TensorrtExecutionProvider"

struct GcvSession {
  const GcvModel *model;
  GcvTarget target;
  GcvQueue *queue; /* NULL on the CPU */
  OrtSession *session;
  OrtIoBinding *binding;
  OrtMemoryInfo *host, *place;
  int size;      /* that the batch and the other inputs are made for */
  GBytes *batch; /* NULL until parts must be gathered */
};

static void clear_session(gpointer data) {
  GcvSession *self = data;
  gcv_ort->ReleaseIoBinding(self->binding);
  gcv_ort->ReleaseSession(self->session);
  gcv_ort->ReleaseMemoryInfo(self->host);
  gcv_ort->ReleaseMemoryInfo(self->place);
  g_bytes_unref(self->batch);
  g_clear_pointer(&self->queue, gcv_queue_unref);
}

GcvSession *gcv_session_ref(GcvSession *session) {
  return g_atomic_rc_box_acquire(session);
}

void gcv_session_unref(GcvSession *session) {
  g_atomic_rc_box_release_full(session, clear_session);
}

/* Providers */

static gboolean require_provider(const char *name, const char *title, GError **error) {
  char **names = NULL;
  int count = 0;
  gboolean has = FALSE;
  if (!GCV_ORT(GetAvailableProviders(&names, &count)))
    return FALSE;
  for (int i = 0; i < count; i++)
    has |= strcmp(names[i], name) == 0;
  return GCV_ORT(ReleaseAvailableProviders(names, count)) &&
         (has ||
          GCV_MODEL_REFUSE(error,
                           "This ONNX Runtime has no %s provider. Install its GPU build, and "
                           "name that library in GST_CUDAVISION_ONNXRUNTIME.",
                           title));
}

static gboolean add_cuda(GcvSession *self, OrtSessionOptions *options, const char *device,
                         GError **error) {
  const char *keys[] = {"device_id", "cudnn_conv_algo_search", "arena_extend_strategy"};
  const char *values[] = {device, "HEURISTIC", "kSameAsRequested"};
  OrtCUDAProviderOptionsV2 *cuda = NULL;
  const gboolean ok = GCV_ORT(CreateCUDAProviderOptions(&cuda)) &&
                      GCV_ORT(UpdateCUDAProviderOptions(cuda, keys, values, G_N_ELEMENTS(keys))) &&
                      GCV_ORT(UpdateCUDAProviderOptionsWithValue(cuda, "user_compute_stream",
                                                                 gcv_queue_stream(self->queue))) &&
                      GCV_ORT(SessionOptionsAppendExecutionProvider_CUDA_V2(options, cuda));
  gcv_ort->ReleaseCUDAProviderOptions(cuda);
  if (!ok)
    g_prefix_error(error, "The CUDA provider cannot start. It needs cuDNN and CUDA's libraries on "
                          "LD_LIBRARY_PATH. ");
  return ok;
}

static gboolean add_tensorrt(GcvSession *self, OrtSessionOptions *options, const char *device,
                             int size, GError **error) {
  g_autofree char *cache =
      g_strdup_printf("%s/cudavision-tensorrt/%s-%dx%dx%d", g_get_user_cache_dir(),
                      self->model->key, size, self->target.width, self->target.height);
  const char *keys[] = {"device_id", "trt_engine_cache_enable", "trt_engine_cache_path"};
  const char *values[] = {device, g_mkdir_with_parents(cache, 0700) == 0 ? "1" : "0", cache};
  OrtTensorRTProviderOptionsV2 *tensorrt = NULL;
  const gboolean ok =
      GCV_ORT(CreateTensorRTProviderOptions(&tensorrt)) &&
      GCV_ORT(UpdateTensorRTProviderOptions(tensorrt, keys, values, G_N_ELEMENTS(keys))) &&
      GCV_ORT(UpdateTensorRTProviderOptionsWithValue(tensorrt, "user_compute_stream",
                                                     gcv_queue_stream(self->queue))) &&
      GCV_ORT(SessionOptionsAppendExecutionProvider_TensorRT_V2(options, tensorrt));
  gcv_ort->ReleaseTensorRTProviderOptions(tensorrt);
  if (!ok)
    g_prefix_error(error, "The TensorRT provider cannot start. ");
  return ok;
}

static gboolean use_gpu(GcvSession *self, OrtSessionOptions *options, int size, GError **error) {
  const gboolean uses_tensorrt = self->target.uses_tensorrt;
  g_autofree char *device = g_strdup_printf("%d", self->target.device);
  return (self->queue = gcv_queue_new(self->target.device, error)) &&
         (!uses_tensorrt || (require_provider(TENSORRT_PROVIDER, "TensorRT", error) &&
                             add_tensorrt(self, options, device, size, error))) &&
         require_provider(CUDA_PROVIDER, "CUDA", error) && add_cuda(self, options, device, error) &&
         GCV_ORT(SetIntraOpNumThreads(options, 1));
}

/* Arithmetic on shapes then folds away. */
static gboolean fix_dimensions(const GcvSession *self, OrtSessionOptions *options, int size,
                               GError **error) {
  const GcvPort *port = self->model->picture;
  const GcvShape shape =
      gcv_model_picture_shape(self->model, size, self->target.width, self->target.height);
  for (int axis = self->queue ? 0 : 1; axis < shape.rank; axis++)
    if (*port->symbols[axis] &&
        !GCV_ORT(AddFreeDimensionOverrideByName(options, port->symbols[axis], shape.dims[axis])))
      return FALSE;
  return TRUE;
}

GcvSession *gcv_session_new(const GcvModel *model, const GcvTarget *target, int size,
                            GError **error) {
  GST_INFO("loading %s for batches of %d on device %d", model->path, size, target->device);
  g_autoptr(GcvSession) self = g_atomic_rc_box_new0(GcvSession);
  *self = (GcvSession){model, *target};
  const gboolean on_gpu = target->device != GCV_ON_CPU;
  g_autoptr(OrtSessionOptions) options = NULL;
  const gboolean ok =
      (gcv_model_file_is_unchanged(model) || GCV_MODEL_REFUSE(error, "Its file has changed.")) &&
      GCV_ORT(CreateSessionOptions(&options)) &&
      /* The rest of the pipeline needs the cores between runs. */
      GCV_ORT(AddSessionConfigEntry(options, "session.force_spinning_stop", "1")) &&
      (!on_gpu || use_gpu(self, options, size, error)) &&
      fix_dimensions(self, options, size, error) &&
      GCV_ORT(CreateSession(gcv_ort_environment, model->path, options, &self->session)) &&
      GCV_ORT(CreateIoBinding(self->session, &self->binding)) &&
      GCV_ORT(CreateCpuMemoryInfo(OrtDeviceAllocator, OrtMemTypeDefault, &self->host)) &&
      GCV_ORT(CreateMemoryInfo(on_gpu ? "Cuda" : "Cpu", OrtDeviceAllocator, MAX(target->device, 0),
                               OrtMemTypeDefault, &self->place));
  return ok ? g_steal_pointer(&self) : NULL;
}

/* Inputs */

static gboolean bind_constant(GcvSession *self, const GcvPort *port, int size, GError **error) {
  GcvShape shape = port->shape;
  const int sides[GCV_MAX_RANK] = {size, self->target.height, self->target.width};
  for (int axis = 0; axis < shape.rank; axis++)
    shape.dims[axis] = shape.dims[axis] < 0 ? sides[axis] : shape.dims[axis];
  g_autoptr(OrtValue) value = NULL;
  void *data = NULL;
  if (!GCV_ORT(CreateTensorAsOrtValue(gcv_ort_allocator(), shape.dims, shape.rank, shape.type,
                                      &value)) ||
      !GCV_ORT(GetTensorMutableData(value, &data)))
    return FALSE;
  const gboolean is_real = shape.type == GCV_ONNX(FLOAT);
  for (gsize i = 0; i < gcv_shape_size(&shape) / (is_real ? sizeof(float) : sizeof(gint64)); i++) {
    const int number = port->role == GCV_INPUT_MASK ? 1 : sides[2 - i % 2];
    if (is_real)
      ((float *)data)[i] = (float)number;
    else
      ((gint64 *)data)[i] = number;
  }
  return GCV_ORT(BindInput(self->binding, port->name, value));
}

static gboolean resize(GcvSession *self, int size, GError **error) {
  for (guint i = 0; size != self->size && i < self->model->inputs->len; i++) {
    const GcvPort *port = &g_array_index(self->model->inputs, GcvPort, i);
    if (port->role != GCV_INPUT_PICTURE && !bind_constant(self, port, size, error)) {
      self->size = 0;
      return FALSE;
    }
  }
  self->size = size;
  return TRUE;
}

static guint8 *reserve_batch(GcvSession *self, gsize size, GError **error) {
  if (!self->batch || g_bytes_get_size(self->batch) < size) {
    g_bytes_unref(self->batch);
    self->batch = self->queue ? gcv_queue_allocate(self->queue, size, TRUE, error)
                              : g_bytes_new_take(g_malloc0(size), size);
  }
  return self->batch ? (guint8 *)g_bytes_get_data(self->batch, NULL) : NULL;
}

/* A part that fills the batch is read where it lies. */
static const guint8 *gather(GcvSession *self, const GcvPictures *parts, int n_parts, gsize bytes,
                            GError **error) {
  for (int i = 0; i < n_parts; i++)
    if (parts[i].ready && !gcv_queue_await(self->queue, parts[i].ready, error))
      return NULL;
  if (n_parts == 1 && parts->count == self->size && (parts->ready || !self->queue))
    return parts->data;
  guint8 *batch = reserve_batch(self, bytes, error), *to = batch;
  for (const GcvPictures *part = parts; batch && part < parts + n_parts; part++) {
    const gsize length = bytes / self->size * part->count;
    if (!self->queue)
      memcpy(to, part->data, length);
    else if (!gcv_queue_copy(self->queue, to, part->data, length, error))
      return NULL;
    to += length;
  }
  return batch;
}

static gboolean bind_pictures(GcvSession *self, const GcvPictures *parts, int n_parts,
                              GError **error) {
  const GcvShape shape =
      gcv_model_picture_shape(self->model, self->size, self->target.width, self->target.height);
  const guint8 *data = gather(self, parts, n_parts, gcv_shape_size(&shape), error);
  g_autoptr(OrtValue) value = NULL;
  return data &&
         GCV_ORT(CreateTensorWithDataAsOrtValue(self->place, (void *)data, gcv_shape_size(&shape),
                                                shape.dims, shape.rank, shape.type, &value)) &&
         GCV_ORT(BindInput(self->binding, self->model->picture->name, value));
}

/* Outputs */

typedef struct {
  OrtValue *value;
  GcvSession *session;
} Loan;

static void end_loan(gpointer data) {
  g_autofree Loan *loan = data;
  gcv_ort->ReleaseValue(loan->value);
  gcv_session_unref(loan->session);
}

/* Takes the value. */
static gboolean add_output(GcvSession *self, OrtValue *given, GArray *outputs, GError **error) {
  g_autoptr(OrtValue) value = given;
  g_autoptr(OrtTensorTypeAndShapeInfo) info = NULL;
  GcvTensor tensor;
  void *data = NULL;
  if (!GCV_ORT(GetTensorTypeAndShape(value, &info)) ||
      !gcv_shape_read(&tensor.shape, info, error) || !GCV_ORT(GetTensorMutableData(value, &data)))
    return FALSE;
  if (tensor.shape.rank == 0)
    tensor.shape = (GcvShape){tensor.shape.type, 1, {1}};
  const gsize size = gcv_shape_size(&tensor.shape);
  const Loan loan = {g_steal_pointer(&value), gcv_session_ref(self)};
  tensor.data = g_bytes_new_with_free_func(data, size, end_loan, g_memdup2(&loan, sizeof loan));
  g_array_append_val(outputs, tensor);
  return TRUE;
}

GArray *gcv_session_run(GcvSession *session, const GcvPictures *parts, int n_parts, int size,
                        GError **error) {
  const GArray *ports = session->model->outputs;
  gboolean ok = resize(session, size, error) && bind_pictures(session, parts, n_parts, error);
  for (guint i = 0; ok && i < ports->len; i++)
    ok = GCV_ORT(BindOutputToDevice(session->binding, g_array_index(ports, GcvPort, i).name,
                                    session->place));
  OrtValue **values = NULL;
  size_t count = 0;
  ok = ok && GCV_ORT(RunWithBinding(session->session, NULL, session->binding));
  /* Even after a failure, since the parts are then released. */
  ok = (!session->queue || gcv_queue_finish(session->queue, ok ? error : NULL)) && ok &&
       GCV_ORT(GetBoundOutputValues(session->binding, gcv_ort_allocator(), &values, &count));
  /* Or the next run would write into them. */
  gcv_ort->ClearBoundOutputs(session->binding);

  g_autoptr(GArray) outputs = gcv_tensors_new();
  for (size_t i = 0; i < count; i++)
    ok = add_output(session, values[i], outputs, ok ? error : NULL) && ok;
  gcv_ort_allocator()->Free(gcv_ort_allocator(), values);
  return ok ? g_steal_pointer(&outputs) : NULL;
}
