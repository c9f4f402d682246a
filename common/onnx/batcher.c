#include "common/onnx/batcher.h"

#include <string.h>

#include "common/log/debug.h"

/* A client that has sent nothing for this long is not waited for. */
#define ABSENCE (100 * G_TIME_SPAN_MILLISECOND)

/* A size of batch that runs with no preparation. */
typedef struct {
  GcvSession *session;
  int size;
} Bucket;

typedef struct {
  GcvModel *model;
  GcvTarget target;
  gsize picture_size;
  GArray *trial;
  GstClockTime trial_time;
  GThread *worker, *grower;

  GMutex lock;
  GCond has_work;
  GList *clients;
  GQueue waiting;  /* GcvRequest, oldest first */
  int n_waiting;   /* pictures */
  GArray *buckets; /* smallest first */
  int growing_to;  /* or 0 */
  gboolean can_grow, takes_any_size, is_stopping;
} Batcher;

/* What a client's requests know of it, under the batcher's lock. */
typedef struct {
  int max_batch;
  gint64 max_wait, last_seen;
  int n_waiting; /* requests */
} Patience;

struct GcvClient {
  Batcher *batcher;
  GcvQueue *queue;
  Patience *patience;
};

/* Some of a request's pictures, among the outputs of a batch. */
typedef struct {
  GArray *outputs;
  int size, first, count;
} Slice;

struct GcvRequest {
  GstBuffer *buffer;
  GstMapInfo map;
  GcvPictures pictures;
  Patience *patience;
  gint64 arrival;

  /* Under the batcher's lock. */
  GCond is_over;
  int n_done;
  gboolean runs_alone; /* since a batch with it has failed */
  GArray *slices;
  GError *error;
};

/* Requests */

static void release_input(GcvRequest *request) {
  if (request->map.memory)
    gst_buffer_unmap(request->buffer, &request->map);
  request->map.memory = NULL;
  g_clear_pointer(&request->pictures.ready, gcv_queue_forget);
  gst_clear_buffer(&request->buffer);
}

static void clear_request(gpointer data) {
  GcvRequest *request = data;
  release_input(request);
  g_array_unref(request->slices);
  g_clear_error(&request->error);
  g_cond_clear(&request->is_over);
  g_atomic_rc_box_release(request->patience);
}

void gcv_request_unref(GcvRequest *request) {
  g_atomic_rc_box_release_full(request, clear_request);
}

static void clear_slice(gpointer slice) {
  g_array_unref(((Slice *)slice)->outputs);
}

/* Buckets */

static void clear_bucket(gpointer bucket) {
  g_clear_pointer(&((Bucket *)bucket)->session, gcv_session_unref);
}

static Bucket *largest_bucket(const Batcher *self) {
  return &g_array_index(self->buckets, Bucket, self->buckets->len - 1);
}

static GArray *run(const Bucket *bucket, const GcvPictures *parts, int n_parts, GError **error) {
  g_autoptr(GArray) outputs = gcv_session_run(bucket->session, parts, n_parts, bucket->size, error);
  for (guint i = 0; outputs && bucket->size > 1 && i < outputs->len; i++)
    if (g_array_index(outputs, GcvTensor, i).shape.dims[0] != bucket->size) {
      (void)GCV_MODEL_REFUSE(error, "An output's first axis is not the batch.");
      return NULL;
    }
  return g_steal_pointer(&outputs);
}

/* A model that claims an open batch may still fail on a larger one. */
static gpointer grow(gpointer data) {
  Batcher *self = data;
  const gboolean on_cpu = self->target.device == GCV_ON_CPU;
  g_autoptr(GError) error = NULL;
  Bucket bucket = {gcv_session_new(self->model, &self->target, self->growing_to, &error),
                   self->growing_to};
  g_autoptr(GArray) outputs = bucket.session ? run(&bucket, NULL, 0, &error) : NULL;
  if (error)
    GST_INFO("%s takes no batch of %d. %s", self->model->path, bucket.size, error->message);
  /* The CPU needs no plans, so its first session serves. */
  if (error || on_cpu)
    clear_bucket(&bucket);

  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (bucket.session)
    g_array_append_val(self->buckets, bucket);
  self->can_grow = !error && !on_cpu;
  self->takes_any_size = !error && on_cpu;
  self->growing_to = 0;
  return NULL;
}

/* Padding may take a quarter of a batch. */
static gboolean fills(int count, int size) {
  return 4 * count >= 3 * size;
}

static void grow_with_demand(Batcher *self, int max_batch) {
  const int largest = largest_bucket(self)->size, next = MIN(2 * largest, max_batch);
  if (!self->can_grow || self->growing_to || next <= largest || self->n_waiting <= largest ||
      !fills(self->n_waiting, next))
    return;
  g_clear_pointer(&self->grower, g_thread_join);
  self->growing_to = next;
  self->grower = g_thread_new("gcv-model-load", grow, self);
}

static Bucket choose_bucket(const Batcher *self, int count, int max_batch) {
  const Bucket *bucket = largest_bucket(self), *smallest = (const Bucket *)self->buckets->data;
  if (self->takes_any_size)
    return (Bucket){bucket->session, MIN(count, max_batch)};
  while (bucket > smallest &&
         (bucket->size > max_batch || !fills(count, bucket->size) || bucket[-1].size >= count))
    bucket--;
  return *bucket;
}

/* The worker. These hold the lock, except during a run. */

static gboolean expects_company(const Batcher *self, int max_batch) {
  if (self->n_waiting >= max_batch || self->model->batch == 1 ||
      !(self->can_grow || self->takes_any_size || largest_bucket(self)->size > self->n_waiting))
    return FALSE;
  const gint64 now = g_get_monotonic_time();
  for (const GList *link = self->clients; link; link = link->next) {
    const Patience *other = link->data;
    if (other->n_waiting == 0 && now - other->last_seen < ABSENCE)
      return TRUE;
  }
  return FALSE;
}

/* Returns the oldest request, or NULL at the end. */
static GcvRequest *await_work(Batcher *self) {
  while (!self->waiting.head && !self->is_stopping)
    g_cond_wait(&self->has_work, &self->lock);
  GcvRequest *oldest = g_queue_peek_head(&self->waiting);
  while (
      oldest && expects_company(self, oldest->patience->max_batch) &&
      g_cond_wait_until(&self->has_work, &self->lock, oldest->arrival + oldest->patience->max_wait))
    ;
  return oldest;
}

static void conclude_oldest(Batcher *self, GPtrArray *concluded) {
  GcvRequest *request = g_queue_pop_head(&self->waiting);
  self->n_waiting -= request->pictures.count - request->n_done;
  request->n_done = request->pictures.count;
  request->patience->n_waiting--;
  g_cond_signal(&request->is_over);
  g_ptr_array_add(concluded, request);
}

static GArray *take_parts(const Batcher *self, int size, gboolean is_alone) {
  GArray *parts = g_array_new(FALSE, FALSE, sizeof(GcvPictures));
  for (GList *link = self->waiting.head; link && size > 0; link = is_alone ? NULL : link->next) {
    const GcvRequest *request = link->data;
    const GcvPictures part = {request->pictures.data + request->n_done * self->picture_size,
                              MIN(request->pictures.count - request->n_done, size),
                              request->pictures.ready};
    g_array_append_val(parts, part);
    size -= part.count;
  }
  return parts;
}

static void deal_out(Batcher *self, const GArray *parts, GArray *outputs, int size,
                     GPtrArray *concluded) {
  for (int i = 0, first = 0; i < (int)parts->len; i++) {
    GcvRequest *request = g_queue_peek_head(&self->waiting);
    const Slice slice = {g_array_ref(outputs), size, first,
                         g_array_index(parts, GcvPictures, i).count};
    g_array_append_val(request->slices, slice);
    first += slice.count;
    request->n_done += slice.count;
    self->n_waiting -= slice.count;
    if (request->n_done == request->pictures.count)
      conclude_oldest(self, concluded);
  }
}

static void run_batch(Batcher *self, GcvRequest *oldest, GPtrArray *concluded) {
  const int max_batch = oldest->patience->max_batch;
  grow_with_demand(self, max_batch);
  const Bucket bucket = choose_bucket(
      self, oldest->runs_alone ? oldest->pictures.count - oldest->n_done : self->n_waiting,
      max_batch);
  g_autoptr(GArray) parts = take_parts(self, bucket.size, oldest->runs_alone);
  g_mutex_unlock(&self->lock);
  GST_LOG("a batch of %d, from %u buffers", bucket.size, parts->len);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) outputs = run(&bucket, (GcvPictures *)parts->data, (int)parts->len, &error);
  g_mutex_lock(&self->lock);

  if (outputs) {
    deal_out(self, parts, outputs, bucket.size, concluded);
  } else if (parts->len == 1) {
    oldest->error = g_steal_pointer(&error);
    conclude_oldest(self, concluded);
  } else {
    /* One camera's picture must not end another's stream. */
    for (guint i = 0; i < parts->len; i++)
      ((GcvRequest *)g_queue_peek_nth(&self->waiting, i))->runs_alone = TRUE;
  }
}

static gpointer work(gpointer data) {
  Batcher *self = data;
  g_autoptr(GPtrArray) concluded =
      g_ptr_array_new_with_free_func((GDestroyNotify)gcv_request_unref);
  g_mutex_lock(&self->lock);
  for (GcvRequest *oldest; (oldest = await_work(self));) {
    run_batch(self, oldest, concluded);
    g_mutex_unlock(&self->lock);
    g_ptr_array_set_size(concluded, 0);
    g_mutex_lock(&self->lock);
  }
  g_mutex_unlock(&self->lock);
  return NULL;
}

/* Results */

static gboolean join_slices(GcvQueue *queue, const GArray *slices, guint output, GcvTensor *joined,
                            GError **error) {
  gsize size = 0;
  for (guint i = 0; i < slices->len; i++) {
    const Slice *slice = &g_array_index(slices, Slice, i);
    GcvShape shape = g_array_index(slice->outputs, GcvTensor, output).shape;
    shape.dims[0] = shape.dims[0] / slice->size * slice->count + (i ? joined->shape.dims[0] : 0);
    size += g_bytes_get_size(g_array_index(slice->outputs, GcvTensor, output).data) / slice->size *
            slice->count;
    joined->shape = shape;
  }
  if (size != gcv_shape_size(&joined->shape))
    return GCV_MODEL_REFUSE(error, "An output has another shape for each crop.");
  joined->data = queue && size ? gcv_queue_allocate(queue, size, FALSE, error)
                               : g_bytes_new_take(g_malloc(size), size);
  guint8 *to = joined->data ? (guint8 *)g_bytes_get_data(joined->data, NULL) : NULL;
  for (guint i = 0; to && i < slices->len; i++) {
    const Slice *slice = &g_array_index(slices, Slice, i);
    gsize whole = 0;
    const guint8 *from =
        g_bytes_get_data(g_array_index(slice->outputs, GcvTensor, output).data, &whole);
    const gsize each = whole / slice->size, length = each * slice->count;
    if (length && !queue)
      memcpy(to, from + each * slice->first, length);
    else if (length && !gcv_queue_copy(queue, to, from + each * slice->first, length, error))
      return FALSE;
    to += length;
  }
  return joined->data != NULL;
}

static GcvTensor borrow_slice(const Slice *slice, guint output) {
  GcvTensor tensor = g_array_index(slice->outputs, GcvTensor, output);
  const gsize each = g_bytes_get_size(tensor.data) / slice->size;
  tensor.shape.dims[0] = tensor.shape.dims[0] / slice->size * slice->count;
  tensor.data = g_bytes_new_from_bytes(tensor.data, each * slice->first, each * slice->count);
  return tensor;
}

static GArray *fetch(GcvQueue *queue, const GArray *slices, int on_device, GError **error) {
  const Slice *first = (const Slice *)slices->data;
  g_autoptr(GArray) tensors = g_array_set_size(gcv_tensors_new(), first->outputs->len);
  gboolean ok = TRUE;
  for (guint i = 0; ok && i < tensors->len; i++) {
    GcvTensor *tensor = &g_array_index(tensors, GcvTensor, i);
    if ((int)i == on_device)
      *tensor = borrow_slice(first, i);
    else
      ok = join_slices(queue, slices, i, tensor, error);
  }
  ok = (!queue || gcv_queue_finish(queue, ok ? error : NULL)) && ok;
  return ok ? g_steal_pointer(&tensors) : NULL;
}

/* Batchers, which the model's lock guards */

static void free_batcher(Batcher *self) {
  g_mutex_lock(&self->lock);
  self->is_stopping = TRUE;
  g_cond_signal(&self->has_work);
  g_mutex_unlock(&self->lock);
  g_clear_pointer(&self->worker, g_thread_join);
  g_clear_pointer(&self->grower, g_thread_join);
  g_clear_pointer(&self->trial, g_array_unref);
  g_array_unref(self->buckets);
  g_cond_clear(&self->has_work);
  g_mutex_clear(&self->lock);
  gcv_model_unref(self->model);
  g_free(self);
}

static gboolean try_model(Batcher *self, GcvQueue *queue, GError **error) {
  const int size = MAX(self->model->batch, 1);
  const Bucket bucket = {gcv_session_new(self->model, &self->target, size, error), size};
  g_array_append_val(self->buckets, bucket);
  g_autoptr(GArray) cold = bucket.session ? run(&bucket, NULL, 0, error) : NULL;
  const GstClockTime start = gst_util_get_timestamp();
  g_autoptr(GArray) warm = cold ? run(&bucket, NULL, 0, error) : NULL;
  self->trial_time = gst_util_get_timestamp() - start;
  Slice slice = {warm, size, 0, 1};
  self->trial = warm ? fetch(queue, &(GArray){(char *)&slice, 1}, -1, error) : NULL;
  return self->trial != NULL;
}

static Batcher *find_or_start(GcvModel *model, const GcvTarget *target, GcvQueue *queue,
                              GError **error) {
  for (GList *link = model->batchers; link; link = link->next)
    if (memcmp(&((Batcher *)link->data)->target, target, sizeof *target) == 0)
      return link->data;
  const GcvShape picture = gcv_model_picture_shape(model, 1, target->width, target->height);
  Batcher *self = g_new(Batcher, 1);
  *self = (Batcher){gcv_model_ref(model), *target, gcv_shape_size(&picture),
                    .buckets = g_array_new(FALSE, FALSE, sizeof(Bucket)),
                    .can_grow = model->batch == 0};
  g_array_set_clear_func(self->buckets, clear_bucket);
  g_mutex_init(&self->lock);
  g_cond_init(&self->has_work);
  if (!try_model(self, queue, error)) {
    free_batcher(self);
    return NULL;
  }
  self->worker = g_thread_new("gcv-model", work, self);
  model->batchers = g_list_prepend(model->batchers, self);
  return self;
}

/* Clients */

static void leave(Batcher *batcher, Patience *patience) {
  GcvModel *model = batcher->model;
  g_mutex_lock(&model->lock);
  g_mutex_lock(&batcher->lock);
  batcher->clients = g_list_remove(batcher->clients, patience);
  const gboolean is_last = !batcher->clients;
  g_mutex_unlock(&batcher->lock);
  if (is_last)
    model->batchers = g_list_remove(model->batchers, batcher);
  g_mutex_unlock(&model->lock);
  if (is_last)
    free_batcher(batcher);
}

static void clear_client(gpointer data) {
  GcvClient *self = data;
  if (self->batcher)
    leave(self->batcher, self->patience);
  g_atomic_rc_box_release(self->patience);
  g_clear_pointer(&self->queue, gcv_queue_unref);
}

GcvClient *gcv_client_ref(GcvClient *client) {
  return g_atomic_rc_box_acquire(client);
}

void gcv_client_unref(GcvClient *client) {
  g_atomic_rc_box_release_full(client, clear_client);
}

GcvClient *gcv_client_new(GcvModel *model, const GcvTarget *target, int max_batch,
                          GstClockTime max_wait, GError **error) {
  GcvClient *self = g_atomic_rc_box_new0(GcvClient);
  self->patience = g_atomic_rc_box_new0(Patience);
  *self->patience = (Patience){max_batch, (gint64)(max_wait / GST_USECOND), -ABSENCE};
  if (target->device == GCV_ON_CPU || (self->queue = gcv_queue_new(target->device, error))) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&model->lock);
    Batcher *batcher = self->batcher = find_or_start(model, target, self->queue, error);
    if (batcher) {
      G_GNUC_UNUSED g_autoptr(GMutexLocker) inner = g_mutex_locker_new(&batcher->lock);
      batcher->clients = g_list_prepend(batcher->clients, self->patience);
      return self;
    }
  }
  gcv_client_unref(self);
  return NULL;
}

const GcvTarget *gcv_client_target(const GcvClient *client) {
  return &client->batcher->target;
}

GcvQueue *gcv_client_queue(const GcvClient *client) {
  return client->queue;
}

gsize gcv_client_picture_size(const GcvClient *client) {
  return client->batcher->picture_size;
}

const GArray *gcv_client_trial(const GcvClient *client) {
  return client->batcher->trial;
}

GstClockTime gcv_client_trial_time(const GcvClient *client) {
  return client->batcher->trial_time;
}

GcvRequest *gcv_client_submit(GcvClient *client, GstBuffer *buffer, int count, GError **error) {
  GcvRequest *request = g_atomic_rc_box_new0(GcvRequest);
  request->patience = g_atomic_rc_box_acquire(client->patience);
  request->slices = g_array_new(FALSE, FALSE, sizeof(Slice));
  g_array_set_clear_func(request->slices, clear_slice);
  g_cond_init(&request->is_over);
  if (count == 0)
    return request;

  request->buffer = gst_buffer_ref(buffer);
  GcvPictures *pictures = &request->pictures;
  pictures->count = count;
  pictures->data = client->queue ? gcv_queue_locate(client->queue, buffer, &pictures->ready) : NULL;
  if (!pictures->data && !pictures->ready && gst_buffer_map(buffer, &request->map, GST_MAP_READ))
    pictures->data = request->map.data;
  if (!pictures->data) {
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
                "A tensor's memory cannot be mapped.");
    gcv_request_unref(request);
    return NULL;
  }

  Batcher *batcher = client->batcher;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batcher->lock);
  request->arrival = request->patience->last_seen = g_get_monotonic_time();
  request->patience->n_waiting++;
  batcher->n_waiting += count;
  g_queue_push_tail(&batcher->waiting, g_atomic_rc_box_acquire(request));
  g_cond_signal(&batcher->has_work);
  return request;
}

static GArray *make_empty(const GArray *trial) {
  GArray *tensors = gcv_tensors_new();
  for (guint i = 0; i < trial->len; i++) {
    GcvTensor tensor = {g_array_index(trial, GcvTensor, i).shape, g_bytes_new(NULL, 0)};
    tensor.shape.dims[0] = 0;
    g_array_append_val(tensors, tensor);
  }
  return tensors;
}

GArray *gcv_client_collect(GcvClient *client, GcvRequest *request, int on_device, GError **error) {
  Batcher *batcher = client->batcher;
  g_mutex_lock(&batcher->lock);
  while (request->n_done < request->pictures.count)
    g_cond_wait(&request->is_over, &batcher->lock);
  g_mutex_unlock(&batcher->lock);
  release_input(request);
  if (request->error) {
    g_propagate_error(error, g_steal_pointer(&request->error));
    return NULL;
  }
  GArray *tensors = request->slices->len ? fetch(client->queue, request->slices, on_device, error)
                                         : make_empty(batcher->trial);
  g_array_set_size(request->slices, 0);
  return tensors;
}
