#include "common/memory/pool.h"

#include "common/memory/free-list.h"

#define FORMAT_KEY "gcv-format"

G_DECLARE_FINAL_TYPE(GcvPool, gcv_pool, GCV, POOL, GstBufferPool)

struct _GcvPool {
  GstBufferPool parent;
  GcvAllocateFunc allocate;
  gpointer data;
  GDestroyNotify free_data;
  GcvFormat format;
  gboolean adds_video_meta;
  GcvFreeList free_list;
};

G_DEFINE_TYPE(GcvPool, gcv_pool, GST_TYPE_BUFFER_POOL)
GCV_DEFINE_FREE_LIST_METHODS(GcvPool)

gboolean gcv_pool_read_format(GstBufferPool *pool, GstStructure *config, GcvFormat *format) {
  const GcvFormat *given = g_object_get_data(G_OBJECT(pool), FORMAT_KEY);
  if (given) {
    *format = *given;
    return TRUE;
  }
  GstCaps *caps = NULL;
  return gst_buffer_pool_config_get_params(config, &caps, NULL, NULL, NULL) && caps &&
         gcv_format_from_caps(format, caps, NULL);
}

static GstVideoFormat format_in_meta(const GcvFormat *format) {
  const GcvType *type = format->type;
  if (format->is_matrix)
    return type->is_planar ? GST_VIDEO_FORMAT_RGBP : GST_VIDEO_FORMAT_GRAY8;
  /* As videotestsrc maps a mosaic. */
  if (type->is_bayer && type->bits > 8)
    return type->is_big_endian ? GST_VIDEO_FORMAT_GRAY16_BE : GST_VIDEO_FORMAT_GRAY16_LE;
  return type->is_bayer ? GST_VIDEO_FORMAT_GRAY8 : type->video;
}

void gcv_buffer_add_video_meta(GstBuffer *buffer, const GcvFormat *format,
                               const GcvLayout *layout) {
  GcvLayout copy = *layout;
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, format_in_meta(format),
                                 format->width, format->height, format->n_planes, copy.offset,
                                 copy.stride);
}

static const char **get_options(GstBufferPool *pool) {
  static const char *options[] = {GST_BUFFER_POOL_OPTION_VIDEO_META, NULL};
  return options;
}

static gboolean set_config(GstBufferPool *pool, GstStructure *config) {
  GcvPool *self = GCV_POOL(pool);
  guint size = 0;
  gst_buffer_pool_config_get_params(config, NULL, &size, NULL, NULL);
  if (!gcv_pool_read_format(pool, config, &self->format) || size > self->format.layout.size)
    return FALSE;
  self->adds_video_meta =
      gst_buffer_pool_config_has_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gcv_free_list_set_config(&self->free_list, pool, config, self->format.layout.size);
}

static GstFlowReturn alloc_buffer(GstBufferPool *pool, GstBuffer **buffer,
                                  GstBufferPoolAcquireParams *params) {
  GcvPool *self = GCV_POOL(pool);
  GstMemory *memory = self->allocate(&self->format, self->data);
  if (!memory)
    return GST_FLOW_ERROR;
  *buffer = gst_buffer_new();
  gst_buffer_append_memory(*buffer, memory);
  if (self->adds_video_meta)
    gcv_buffer_add_video_meta(*buffer, &self->format, &self->format.layout);
  return GST_FLOW_OK;
}

static void finalize(GObject *object) {
  GcvPool *self = GCV_POOL(object);
  g_mutex_clear(&self->free_list.lock);
  if (self->free_data)
    self->free_data(self->data);
  G_OBJECT_CLASS(gcv_pool_parent_class)->finalize(object);
}

static void gcv_pool_class_init(GcvPoolClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize;
  GstBufferPoolClass *pool_class = GST_BUFFER_POOL_CLASS(klass);
  pool_class->get_options = get_options;
  pool_class->set_config = set_config;
  pool_class->alloc_buffer = alloc_buffer;
  pool_class->acquire_buffer = acquire_buffer;
  pool_class->release_buffer = release_buffer;
  pool_class->stop = stop;
}

static void gcv_pool_init(GcvPool *self) {
  g_mutex_init(&self->free_list.lock);
}

GstBufferPool *gcv_pool_new(GcvAllocateFunc allocate, gpointer data, GDestroyNotify free_data) {
  GcvPool *self = gst_object_ref_sink(g_object_new(gcv_pool_get_type(), NULL));
  self->allocate = allocate;
  self->data = data;
  self->free_data = free_data;
  return GST_BUFFER_POOL(self);
}

GstBufferPool *gcv_pool_start(GstBufferPool *pool, const GcvFormat *format, guint min_buffers) {
  g_object_set_data_full(G_OBJECT(pool), FORMAT_KEY, g_memdup2(format, sizeof *format), g_free);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, NULL, 0, min_buffers, 0);
  gst_buffer_pool_set_config(pool, config);
  gst_buffer_pool_set_active(pool, TRUE);
  return pool;
}

gboolean gcv_pool_has_format(GstBufferPool *pool, const GcvFormat *format) {
  const GcvFormat *given = pool ? g_object_get_data(G_OBJECT(pool), FORMAT_KEY) : NULL;
  return given && gcv_format_equal(given, format);
}

gboolean gcv_pool_grows_freely(GstBufferPool *pool) {
  g_autoptr(GstStructure) config = gst_buffer_pool_get_config(pool);
  guint max_buffers = 0;
  return gst_buffer_pool_config_get_params(config, NULL, NULL, NULL, &max_buffers) &&
         max_buffers == 0;
}

void gcv_pool_stop(GstBufferPool *pool) {
  gst_buffer_pool_set_active(pool, FALSE);
  gst_object_unref(pool);
}
