#include "common/cuda/device/pinned-frame.h"

#include <string.h>

#include "common/memory/pool.h"

/* One core copies at a fifth of the bus's speed, so large frames are shared among a few. */
#define MAX_SLICES 4
#define SLICE_BYTES (1 << 20)

typedef struct {
  const GcvFormat *format;
  const GcvPlanes *from, *to;
  int n_slices;
  int next_slice; /* atomic */
  GMutex lock;
  GCond finished;
  int n_helping;
} Copy;

static void copy_slices(Copy *copy) {
  const GcvFormat *format = copy->format;
  for (int slice; (slice = g_atomic_int_add(&copy->next_slice, 1)) < copy->n_slices;) {
    for (int plane = 0; plane < format->n_planes; plane++) {
      const gsize first = (gsize)format->rows[plane] * slice / copy->n_slices;
      const gsize end = (gsize)format->rows[plane] * (slice + 1) / copy->n_slices;
      for (gsize y = first; y < end; y++)
        memcpy(copy->to->data[plane] + y * copy->to->stride[plane],
               copy->from->data[plane] + y * copy->from->stride[plane], format->row_bytes[plane]);
    }
  }
}

static void help_copy(gpointer data, gpointer unused) {
  Copy *copy = data;
  copy_slices(copy);
  g_mutex_lock(&copy->lock);
  copy->n_helping--;
  g_cond_signal(&copy->finished);
  g_mutex_unlock(&copy->lock);
}

static gpointer new_helpers(gpointer unused) {
  return g_thread_pool_new(help_copy, NULL, (int)g_get_num_processors(), FALSE, NULL);
}

static void copy_planes(const GcvFormat *format, const GcvPlanes *from, const GcvPlanes *to) {
  static GOnce helpers = G_ONCE_INIT;
  const int n_threads = (int)CLAMP(format->layout.size / SLICE_BYTES, 1, MAX_SLICES);
  /* More slices than threads, so that one that wakes late does less. */
  Copy copy = {format, from, to, 8 * n_threads, .n_helping = n_threads - 1};
  g_mutex_init(&copy.lock);
  g_cond_init(&copy.finished);
  for (int i = 1; i < n_threads; i++)
    g_thread_pool_push(g_once(&helpers, new_helpers, NULL), &copy, NULL);
  copy_slices(&copy);

  g_mutex_lock(&copy.lock);
  while (copy.n_helping > 0)
    g_cond_wait(&copy.finished, &copy.lock);
  g_mutex_unlock(&copy.lock);
  g_cond_clear(&copy.finished);
  g_mutex_clear(&copy.lock);
}

static gboolean fill(const GcvFrame *frame, const GcvFrame *staged, const GcvFormat *whole,
                     GError **error) {
  GcvHostMap from, to;
  if (!gcv_frame_map(frame, GST_MAP_READ, &from, error))
    return FALSE;
  const gboolean ok = gcv_frame_map(staged, GST_MAP_WRITE, &to, NULL);
  if (ok) {
    copy_planes(whole, &from.planes, &to.planes);
    gcv_frame_unmap(staged, &to);
  }
  gcv_frame_unmap(frame, &from);
  return ok;
}

GcvPinnedFrame *gcv_staging_copy(GcvStaging *staging, GstCudaContext *context,
                                 const GcvFrame *frame, GError **error) {
  const GcvFormat whole = gcv_frame_whole_format(frame);
  if (!gcv_pool_has_format(staging->pool, &whole)) {
    gcv_staging_clear(staging);
    /* Two, so that one fills while the other uploads. */
    staging->pool = gcv_pool_start(gcv_pinned_pool_new(context, NULL), &whole, 2);
  }
  const gboolean is_repeat = frame->serial && frame->serial == staging->serial;
  if (!is_repeat) {
    gst_clear_buffer(&staging->latest);
    gst_buffer_pool_acquire_buffer(staging->pool, &staging->latest, NULL);
  }
  GcvFrame staged = *frame;
  staged.buffer = staging->latest;
  staged.layout = whole.layout;
  /* GStreamer answers a map that fails by putting ordinary memory in the buffer. */
  GcvPinnedFrame *pinned = is_repeat || fill(frame, &staged, &whole, error)
                               ? gcv_pinned_frame_of(&staged, context)
                               : NULL;
  if (!pinned)
    gcv_driver_fail_to_allocate("pinning host memory for a frame", error);
  staging->serial = pinned ? frame->serial : 0;
  return pinned;
}

void gcv_staging_clear(GcvStaging *staging) {
  gst_clear_buffer(&staging->latest);
  g_clear_pointer(&staging->pool, gcv_pool_stop);
  staging->serial = 0;
}
