#include "feeder.h"

#include <math.h>

#include <string.h>

#include "common/image/frame.h"
#include "gst/base/caps.h"
#include "noise.h"
#include "picture.h"

/* Input frames beyond the ring, for those that the elements hold. */
#define SPARE_FRAMES 4
#define MIN_FRAMES_THROUGH_THREADS 32
#define PATIENCE (20.0 * G_USEC_PER_SEC)

struct Feeder {
  Row row;
  const Device *device;
  GstElement *pipeline, *bin;
  GstPad *main, *operand, *mask, *map, *template;
  GstPad *sink; /* NULL if the row ends in a sink of its own */
  GcvFormat format;
  GstBufferPool *pool;
  GstBufferList *kept; /* the inputs, if they are not given back to the pool */
  char *error;
  int pushed, received;

  const GstMemory *first_input;
  gsize bytes_out; /* 0 if the input itself comes out */
  GQueue held;
  int hold; /* how many outputs to keep from their pool */
};

const char *feeder_error(Feeder *feeder) {
  return g_atomic_pointer_get(&feeder->error);
}

static void fail(Feeder *feeder, const char *message) {
  char *copy = g_strdelimit(g_strdup(message), "\n", ' ');
  if (!g_atomic_pointer_compare_and_exchange(&feeder->error, NULL, copy))
    g_free(copy);
}

static GstBusSyncReply keep_only_errors(GstBus *bus, GstMessage *message, gpointer feeder) {
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    g_autoptr(GError) error = NULL;
    g_autofree char *details = NULL;
    gst_message_parse_error(message, &error, &details);
    g_autofree char *text = g_strjoin(" ", error->message, details, NULL);
    fail(feeder, text);
  }
  gst_message_unref(message);
  return GST_BUS_DROP;
}

static gsize frame_bytes(const GcvFormat *format) {
  gsize bytes = 0;
  for (int plane = 0; plane < format->n_planes; plane++)
    bytes += (gsize)format->row_bytes[plane] * format->rows[plane];
  return bytes;
}

/* Mapping is what moves pixels across the bus, or marks the device's copy as stale. */
static void touch(Feeder *feeder, GstBuffer *buffer, GstMapFlags access) {
  GstMapInfo map;
  if (!row_is_on_host(&feeder->row))
    return;
  if (gst_buffer_map(buffer, &map, access))
    gst_buffer_unmap(buffer, &map);
  else
    fail(feeder, "a frame cannot be mapped");
}

static GstFlowReturn receive(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  Feeder *feeder = gst_pad_get_element_private(pad);
  if (g_atomic_int_get(&feeder->received) == 0 &&
      gst_buffer_peek_memory(buffer, 0) != feeder->first_input) {
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
    GcvFormat format;
    feeder->bytes_out = gcv_format_from_caps(&format, caps, NULL) ? frame_bytes(&format)
                                                                  : gst_buffer_get_size(buffer);
  }
  touch(feeder, buffer, GST_MAP_READ);
  g_queue_push_tail(&feeder->held, buffer);
  if ((int)feeder->held.length > feeder->hold)
    gst_buffer_unref(g_queue_pop_head(&feeder->held));
  g_atomic_int_inc(&feeder->received);
  return GST_FLOW_OK;
}

static gboolean accept_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  gst_event_unref(event);
  return TRUE;
}

static gboolean answer_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  const Feeder *feeder = gst_pad_get_element_private(pad);
  switch (GST_QUERY_TYPE(query)) {
  case GST_QUERY_ALLOCATION:
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return TRUE;
  case GST_QUERY_LATENCY:
    gst_query_set_latency(query, (feeder->row.feed & FEED_LIVE) != 0, 0, GST_CLOCK_TIME_NONE);
    return TRUE;
  default:
    return gst_pad_query_default(pad, parent, query);
  }
}

/* Takes the reference to peer. */
static GstPad *attach_pad(Feeder *feeder, GstPadDirection direction, GstCaps *caps, GstPad *peer) {
  g_autoptr(GstPadTemplate) template =
      gst_object_ref_sink(gst_pad_template_new("feeder", direction, GST_PAD_ALWAYS, caps));
  GstPad *pad = gst_object_ref_sink(gst_pad_new_from_template(template, NULL));
  gst_pad_set_element_private(pad, feeder);
  gst_pad_set_event_function(pad, accept_event);
  gst_pad_set_query_function(pad, answer_query);
  if (direction == GST_PAD_SINK)
    gst_pad_set_chain_function(pad, receive);
  gst_pad_set_active(pad, TRUE);

  GstPad *from = direction == GST_PAD_SRC ? pad : peer, *to = direction == GST_PAD_SRC ? peer : pad;
  if (!peer || gst_pad_link_full(from, to, GST_PAD_LINK_CHECK_NOTHING) != GST_PAD_LINK_OK)
    fail(feeder, "the pipeline has no pad for one of the row's streams");
  gst_clear_object(&peer);
  return pad;
}

static void start_stream(GstPad *pad) {
  if (!pad)
    return;
  g_autoptr(GstCaps) caps = gst_pad_get_pad_template_caps(pad);
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_pad_push_event(pad, gst_event_new_stream_start(GST_PAD_NAME(pad)));
  gst_pad_push_event(pad, gst_event_new_caps(caps));
  gst_pad_push_event(pad, gst_event_new_segment(&segment));
}

static GstCaps *in_memory(GstCaps *caps, gboolean on_host) {
  if (!on_host)
    gst_caps_set_features_simple(caps, gst_caps_features_from_string(GCV_CUDA_FEATURE));
  return caps;
}

static GstCaps *make_caps(const Row *row, const GcvFormat *size) {
  GstCaps *caps = row_caps(row, size->width, size->height);
  gst_caps_set_simple(caps, "framerate", GST_TYPE_FRACTION, FEEDER_FRAME_RATE, 1, NULL);
  return in_memory(caps, row_is_on_host(row));
}

static GstPad *request_side_pad(Feeder *feeder, const char *name) {
  g_autoptr(GstIterator) pairs =
      gst_bin_iterate_all_by_element_factory_name(GST_BIN(feeder->bin), "cudapair");
  g_auto(GValue) pair = G_VALUE_INIT;
  if (gst_iterator_next(pairs, &pair) != GST_ITERATOR_OK)
    return NULL;
  return gst_element_request_pad_simple(g_value_get_object(&pair), name);
}

static GcvFormat template_format(const Feeder *feeder) {
  GcvFormat format = feeder->format;
  gcv_format_resize(&format, feeder->row.template_side, feeder->row.template_side);
  return format;
}

static void attach_pads(Feeder *feeder, GstCaps *caps) {
  const Row *row = &feeder->row;
  GstBin *bin = GST_BIN(feeder->bin);
  feeder->main =
      attach_pad(feeder, GST_PAD_SRC, caps, gst_bin_find_unlinked_pad(bin, GST_PAD_SINK));
  if (row->feed & FEED_OPERAND)
    feeder->operand = attach_pad(feeder, GST_PAD_SRC, caps, request_side_pad(feeder, "operand"));
  if (row->feed & FEED_MASK) {
    g_autoptr(GstCaps) gray =
        make_caps(&(Row){.format = "GRAY8", .feed = FEED_HOST}, &feeder->format);
    feeder->mask = attach_pad(feeder, GST_PAD_SRC, gray, request_side_pad(feeder, "mask"));
  }
  if (row->feed & FEED_MAP) {
    g_autoptr(GstCaps) pairs =
        make_caps(&(Row){.format = "f32x2", .feed = FEED_HOST}, &feeder->format);
    feeder->map = attach_pad(feeder, GST_PAD_SRC, pairs, request_side_pad(feeder, "operand"));
  }
  if (row->template_side) {
    const GcvFormat small = template_format(feeder);
    g_autoptr(GstCaps) still = make_caps(&(Row){.format = row->format, .feed = FEED_HOST}, &small);
    feeder->template = attach_pad(feeder, GST_PAD_SRC, still, request_side_pad(feeder, "operand"));
  }
  GstPad *last = gst_bin_find_unlinked_pad(bin, GST_PAD_SRC);
  if (last) {
    g_autoptr(GstCaps) any_frames =
        in_memory(gst_caps_from_string("video/x-raw; video/x-bayer; " GCV_MATRIX_MEDIA_TYPE),
                  row_is_on_host(row));
    feeder->sink = attach_pad(feeder, GST_PAD_SINK, any_frames, last);
  }
}

static void push_on(Feeder *feeder, GstPad *pad, GstBuffer *buffer) {
  GST_BUFFER_PTS(buffer) = gst_util_uint64_scale_int(feeder->pushed, GST_SECOND, FEEDER_FRAME_RATE);
  GST_BUFFER_DURATION(buffer) = GST_SECOND / FEEDER_FRAME_RATE;
  const GstFlowReturn flow = gst_pad_push(pad, buffer);
  if (flow != GST_FLOW_OK)
    fail(feeder, gst_flow_get_name(flow));
}

static void push_still_noise(Feeder *feeder, GstPad *pad, gsize size) {
  guint8 *pixels = g_malloc(size);
  noise_fill(pixels, size, GCV_U8);
  push_on(feeder, pad, gst_buffer_new_wrapped(pixels, size));
  gst_pad_push_event(pad, gst_event_new_eos());
}

static gsize map_bytes(const Feeder *feeder) {
  return feeder->map ? 2 * sizeof(float) * feeder->format.width * feeder->format.height : 0;
}

static void push_still_map(Feeder *feeder) {
  const int width = feeder->format.width, height = feeder->format.height;
  float *places = g_malloc(map_bytes(feeder)), *next = places;
  for (int row = 0; row < height; row++) {
    const double y = row - height / 2., ripple = 3 * sin(y / 50);
    for (int column = 0; column < width; column++) {
      const double x = column - width / 2.;
      *next++ = (float)(width / 2. + 0.96 * x - 0.05 * y + ripple);
      *next++ = (float)(height / 2. + 0.05 * x + 0.92 * y);
    }
  }
  push_on(feeder, feeder->map, gst_buffer_new_wrapped(places, map_bytes(feeder)));
  gst_pad_push_event(feeder->map, gst_event_new_eos());
}

static GcvFormat uncropped_format(const Feeder *feeder) {
  GcvFormat whole = feeder->format;
  gcv_format_resize(&whole, whole.width + feeder->row.view.x, whole.height + feeder->row.view.y);
  return whole;
}

/* Like a decoder, it asks for buffers of the uncropped size. */
static void choose_pool(Feeder *feeder) {
  const Row *row = &feeder->row;
  const GcvFormat whole = uncropped_format(feeder);
  g_autoptr(GstCaps) caps = make_caps(row, &whole);
  g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
  guint size = 0;
  if (gst_pad_peer_query(feeder->main, query) && gst_query_get_n_allocation_pools(query) > 0 &&
      !(row->feed & (FEED_PAGEABLE | FEED_STOCK | FEED_STREAMLESS)))
    gst_query_parse_nth_allocation_pool(query, 0, &feeder->pool, &size, NULL, NULL);
  if (feeder->device && (row->feed & (FEED_STOCK | FEED_STREAMLESS)))
    feeder->pool = feeder->device->new_pool((row->feed & FEED_STOCK) != 0);
  if (!feeder->pool && !row_is_on_host(row)) {
    fail(feeder, "no pool of CUDA memory was proposed: are the formats allowed?");
    return;
  }
  if (!feeder->pool)
    feeder->pool = whole.is_matrix || row_bayer_bits(row) ? gst_buffer_pool_new()
                                                          : gst_video_buffer_pool_new();

  GstStructure *config = gst_buffer_pool_get_config(feeder->pool);
  gst_buffer_pool_config_set_params(config, caps, MAX(size, whole.layout.size), 0, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  /* A pool that refuses a configuration leaves its own proposal in its place. */
  if (!gst_buffer_pool_set_config(feeder->pool, config))
    gst_buffer_pool_set_config(feeder->pool, gst_buffer_pool_get_config(feeder->pool));
  if (!gst_buffer_pool_set_active(feeder->pool, TRUE))
    fail(feeder, "the input pool does not start");
}

static void start(Feeder *feeder) {
  g_autoptr(GstCaps) caps = make_caps(&feeder->row, &feeder->format);
  gst_bin_add(GST_BIN(feeder->pipeline), feeder->bin);
  if (feeder->device)
    gst_element_set_context(feeder->pipeline, feeder->device->context);
  attach_pads(feeder, caps);
  if (gst_element_set_state(feeder->pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE)
    fail(feeder, "the pipeline does not start");
  if (feeder_error(feeder))
    return;
  start_stream(feeder->mask);
  start_stream(feeder->map);
  start_stream(feeder->template);
  start_stream(feeder->operand);
  start_stream(feeder->main);
  if (feeder->mask)
    push_still_noise(feeder, feeder->mask,
                     (gsize)GST_ROUND_UP_4(feeder->format.width) * feeder->format.height);
  if (feeder->template)
    push_still_noise(feeder, feeder->template, template_format(feeder).layout.size);
  if (feeder->map)
    push_still_map(feeder);
  choose_pool(feeder);
}

Feeder *feeder_new(const Row *row, const Device *device) {
  Feeder *feeder = g_new(Feeder, 1);
  *feeder = (Feeder){.row = *row, .device = device};
  feeder->pipeline = gst_object_ref_sink(gst_pipeline_new(NULL));
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(feeder->pipeline), keep_only_errors, feeder, NULL);

  g_autoptr(GError) error = NULL;
  g_autofree char *description = row_expand_pipeline(row);
  if (row_format(row, &feeder->format, &error))
    feeder->bin = gst_parse_bin_from_description_full(description, FALSE, NULL,
                                                      GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (feeder->bin)
    start(feeder);
  else
    fail(feeder, error ? error->message : "the pipeline is empty");
  return feeder;
}

void feeder_free(Feeder *feeder) {
  gst_element_set_state(feeder->pipeline, GST_STATE_NULL);
  g_queue_clear_full(&feeder->held, (GDestroyNotify)gst_buffer_unref);
  gst_clear_buffer_list(&feeder->kept);
  if (feeder->pool)
    gst_buffer_pool_set_active(feeder->pool, FALSE);
  gst_clear_object(&feeder->pool);
  gst_object_unref(feeder->pipeline);
  gst_clear_object(&feeder->main);
  gst_clear_object(&feeder->operand);
  gst_clear_object(&feeder->mask);
  gst_clear_object(&feeder->map);
  gst_clear_object(&feeder->template);
  gst_clear_object(&feeder->sink);
  g_free(feeder->error);
  g_free(feeder);
}

GstBin *feeder_bin(Feeder *feeder) {
  return GST_BIN(feeder->bin);
}

static GstBuffer *acquire(Feeder *feeder) {
  if (feeder->kept)
    return gst_buffer_ref(
        gst_buffer_list_get(feeder->kept, feeder->pushed % gst_buffer_list_length(feeder->kept)));
  GstBuffer *buffer = NULL;
  if (!feeder_error(feeder) &&
      gst_buffer_pool_acquire_buffer(feeder->pool, &buffer, NULL) != GST_FLOW_OK)
    fail(feeder, "the input pool gives no frame");
  return buffer;
}

static gboolean fill_on_host(GstBuffer *buffer, GcvDepth depth, const guint8 *pixels) {
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_WRITE))
    return FALSE;
  if (pixels)
    memcpy(map.data, pixels, map.size);
  else
    noise_fill(map.data, map.size, depth);
  gst_buffer_unmap(buffer, &map);
  return TRUE;
}

static const guint8 *picture_for(Feeder *feeder, GstBuffer *buffer, int number) {
  const GcvFormat whole = uncropped_format(feeder);
  GcvFrame frame;
  g_autoptr(GError) error = NULL;
  if (gcv_frame_init(&frame, buffer, &whole, &whole, &error))
    return picture_frame(&feeder->row, &whole, &frame.layout, number);
  fail(feeder, error->message);
  return NULL;
}

void feeder_fill(Feeder *feeder, int frames) {
  /* All are out at once, or the pool would give the same one again. */
  g_autoptr(GstBufferList) filled = gst_buffer_list_new_sized(frames);
  for (int i = 0; i < frames; i++) {
    GstBuffer *buffer = acquire(feeder);
    if (!buffer)
      return;
    const GcvDepth depth = feeder->format.type->depth;
    const guint8 *pixels = picture_name() ? picture_for(feeder, buffer, i) : NULL;
    if (!(row_is_on_host(&feeder->row) ? fill_on_host : feeder->device->fill)(buffer, depth,
                                                                              pixels))
      fail(feeder, "an input frame cannot be filled");
    gst_buffer_list_add(filled, buffer);
  }
  if (feeder->row.feed & FEED_KEPT)
    feeder->kept = g_steal_pointer(&filled);
  feeder_finish(feeder);
}

void feeder_make_rings(Feeder *feeder, gsize ring_size) {
  if (feeder_error(feeder))
    return;
  const int inputs = ring_length(ring_size, frame_bytes(&feeder->format)) +
                     SPARE_FRAMES * (feeder->operand ? 2 : 1);
  feeder_fill(feeder, inputs);
  feeder_push(feeder);
  if (!feeder_finish(feeder))
    return;
  if (feeder->bytes_out)
    feeder->hold = ring_length(ring_size, feeder->bytes_out);
  for (int i = 0; i < MAX(inputs, feeder->hold + SPARE_FRAMES); i++)
    feeder_push(feeder);
  feeder_finish(feeder);
}

static void push_frame(Feeder *feeder, GstPad *pad) {
  GstBuffer *buffer = acquire(feeder);
  if (!buffer)
    return;
  touch(feeder, buffer, GST_MAP_WRITE);
  const GcvRect view = feeder->row.view;
  if (view.x || view.y) {
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
    *crop = (GstVideoCropMeta){crop->meta, view.x, view.y, view.width, view.height};
  }
  for (int i = 0; i < feeder->row.boxes.count; i++) {
    const GcvRect box = row_box(&feeder->row, i);
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", box.x, box.y, box.width,
                                                 box.height);
  }
  /* A detector's empty result. */
  if (feeder->row.boxes.side && !feeder->row.boxes.count)
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", 0, 0, 0, 0);
  if (feeder->pushed == 0)
    feeder->first_input = gst_buffer_peek_memory(buffer, 0);
  push_on(feeder, pad, buffer);
}

void feeder_push(Feeder *feeder) {
  if (feeder->operand)
    push_frame(feeder, feeder->operand);
  push_frame(feeder, feeder->main);
  feeder->pushed++;
}

gboolean feeder_finish(Feeder *feeder) {
  /* Polled, since signalling a condition would cost every frame a system call. */
  const double deadline = stopwatch_now() + PATIENCE;
  while (feeder->sink && g_atomic_int_get(&feeder->received) < feeder->pushed &&
         !feeder_error(feeder)) {
    if (stopwatch_now() > deadline)
      fail(feeder, "frames went in and did not come out");
    g_thread_yield();
  }
  g_autoptr(GError) error = NULL;
  if (feeder->device && !feeder->device->finish(&error))
    fail(feeder, error->message);
  return !feeder_error(feeder);
}

static void push_work(gpointer feeder) {
  feeder_push(feeder);
}

static gboolean finish_work(gpointer feeder) {
  return feeder_finish(feeder);
}

Work feeder_work(Feeder *feeder) {
  const gboolean overlaps = feeder->device && (row_is_on_host(&feeder->row) || feeder->operand);
  return (Work){push_work, finish_work, feeder, overlaps ? MIN_FRAMES_THROUGH_THREADS : 0};
}

gsize feeder_bytes_in(const Feeder *feeder) {
  const gsize mask = feeder->mask ? (gsize)feeder->format.width * feeder->format.height : 0;
  return frame_bytes(&feeder->format) * (feeder->operand ? 2 : 1) + mask + map_bytes(feeder);
}

gsize feeder_bytes_out(const Feeder *feeder) {
  return feeder->bytes_out;
}
