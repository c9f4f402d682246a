/* Numbered frames through a pool of two that is refilled at once, while one stream or another is
 * held up. Each fence between streams, or with the host, is all that keeps one of these right. */
#include "support/device.h"
#include "support/numbered.h"
#include "support/pipeline.h"
#include "support/support.h"

#define WIDTH 64
#define HEIGHT 48
#define POOL_SIZE 2
#define BURST 8

typedef enum {
  SHARED_STREAM,  /* the device pool that we propose */
  OTHER_STREAM,   /* a stock pool */
  TWO_STREAMS,    /* two of those in turn, so that the element cannot move to their stream */
  OTHER_CONTEXT,  /* one, in a context that the element has not been told of */
  NO_STREAM,      /* a stock pool, written on a stream that nobody else knows */
  UNLIMITED,      /* the same with no limit, whose buffers may be held */
  WRAPPED,        /* pointers written in that way, as a decoder's surfaces are */
  NEEDING_UPLOAD, /* a stock pool, written by the host */
  PINNED,         /* the system pool that we propose */
  PAGEABLE,
  N_INPUTS
} Input;

static const char *const input_names[N_INPUTS] = {"on our stream",  "on another stream",
                                                  "on two streams", "in another context",
                                                  "with no stream", "from a growing pool",
                                                  "wrapped",        "needing an upload",
                                                  "pinned",         "pageable"};

typedef struct {
  Input input;
  GstCudaContext *context;
  GstCudaStream *stream, *private_stream;
  GstBufferPool *pool, *second_pool;
} Producer;

static GstBufferPool *proposed_pool(Rig *rig, GstCaps *caps) {
  g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
  GstBufferPool *pool = NULL;
  if (gst_pad_peer_query(rig->harness->srcpad, query) && gst_query_get_n_allocation_pools(query))
    gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
  if (!pool)
    test_abort("no pool is proposed");
  return pool;
}

static Producer start_producer(Input input, GstCudaContext *context, Rig *rig) {
  const Frame *frame = frame_new("NV12", WIDTH, HEIGHT);
  GstCaps *caps = input >= PINNED ? frame->caps : device_caps(frame);
  gst_harness_set_src_caps(rig->harness, gst_caps_ref(caps));
  /* An element settles its stream and its pools with the first frame. */
  gst_harness_push(rig->harness, buffer_from_frame(frame, LAYOUT_DEFAULT));
  gst_buffer_unref(gst_harness_pull(rig->harness));

  const gboolean is_proposed = input == SHARED_STREAM || input == PINNED;
  Producer producer = {input, context, is_proposed ? NULL : device_new_stream(context),
                       device_new_stream(context)};
  GstBufferPool *pool = is_proposed         ? proposed_pool(rig, caps)
                        : input == PAGEABLE ? gst_video_buffer_pool_new()
                                            : gst_cuda_buffer_pool_new(context);
  producer.pool = device_start_pool(
      pool, caps, input == NO_STREAM || input == UNLIMITED ? NULL : producer.stream,
      input == UNLIMITED ? 0 : POOL_SIZE);
  if (input == TWO_STREAMS)
    producer.second_pool = device_start_pool(gst_cuda_buffer_pool_new(context), caps,
                                             producer.private_stream, POOL_SIZE);
  return producer;
}

/* Takes the buffer, and keeps it from its pool for as long as the pointer is in use. */
static GstBuffer *wrap(const Producer *producer, GstBuffer *owner, CUdeviceptr pointer) {
  GstBuffer *buffer = gst_buffer_new();
  gst_buffer_append_memory(
      buffer, gst_cuda_allocator_alloc_wrapped(NULL, producer->context, producer->stream,
                                               &device_memory_of(owner)->info, pointer, owner,
                                               (GDestroyNotify)gst_buffer_unref));
  return buffer;
}

static GstBuffer *produce(const Producer *producer, guint8 value) {
  GstBuffer *buffer = NULL;
  gst_buffer_pool_acquire_buffer(producer->second_pool && value % 4 < 2 ? producer->second_pool
                                                                        : producer->pool,
                                 &buffer, NULL);
  if (producer->input >= NEEDING_UPLOAD) {
    gst_buffer_memset(buffer, 0, value, gst_buffer_get_size(buffer));
    return buffer;
  }
  const gboolean is_private = producer->input >= NO_STREAM;
  CUstream stream = gst_cuda_stream_get_handle(
      is_private ? producer->private_stream : gst_cuda_memory_get_stream(device_memory_of(buffer)));
  GstMapInfo map;
  gst_buffer_map(buffer, &map, GST_MAP_WRITE | GST_MAP_CUDA);
  const CUdeviceptr pointer = (CUdeviceptr)map.data;
  CALL_DRIVER(producer->context, cuMemsetD8Async, pointer, value, map.size, stream);
  gst_buffer_unmap(buffer, &map);
  if (is_private)
    CALL_DRIVER(producer->context, cuStreamSynchronize, stream);
  return producer->input == WRAPPED ? wrap(producer, buffer, pointer) : buffer;
}

static guint8 value_of(int number) {
  return 16 + number % 200;
}

static void push(Rig *rig, const Producer *producer, int number) {
  const GstFlowReturn flow = gst_harness_push(rig->harness, produce(producer, value_of(number)));
  GstMessage *error = rig_pop_error(rig);
  if (flow != GST_FLOW_OK || error)
    test_abort("%s", error ? message_error(error)->message : gst_flow_get_name(flow));
}

static void expect_number(Rig *rig, int number, int brightening) {
  TEST_SCOPE;
  g_autoptr(GstBuffer) buffer = gst_harness_pull(rig->harness);
  const double value = value_of(number);
  const Frame *expected =
      frame_solid("NV12", WIDTH, HEIGHT, (double[]){value + brightening, value, value});
  if (!expect_frame_equal(buffer_to_frame(buffer, expected->caps, TRUE), expected))
    test_abort("frame %d is wrong", number);
}

typedef struct {
  const char *description, *downstream;
  int brightening;
  gboolean needs_proposal; /* false where a tee hides our pools */
} Route;

#define SINK "fakesink async=false enable-last-sample=false"
static const Route routes[] = {
    {BRIGHTEN, "video/x-raw", BRIGHTENING, TRUE},
    {BRIGHTEN, CUDA_CAPS, BRIGHTENING, TRUE},
    /* Two streams read one input. */
    {"tee name=t ! " BRIGHTEN " ! " SINK " t. ! " BRIGHTEN, CUDA_CAPS, BRIGHTENING},
    /* One stream writes device memory, and two others read it. */
    {BRIGHTEN " ! tee name=t ! " BRIGHTEN " ! " SINK " t. ! " BRIGHTEN, CUDA_CAPS, 2 * BRIGHTENING,
     TRUE},
    /* The same with system memory, which a branch that takes anything calls for. */
    {BRIGHTEN " ! tee name=t ! " SINK " t. ! " BRIGHTEN " ! " SINK " t. ! " BRIGHTEN, CUDA_CAPS,
     2 * BRIGHTENING, TRUE},
};

static void run_route(const Route *route, Input input, GstCudaContext *context) {
  TEST_SCOPE;
  Rig *rig = rig_new(route->description, &(Setup){.downstream = route->downstream});
  const Producer producer = start_producer(input, context, rig);
  const struct {
    Calls calls;
    const char *name;
  } delays[] = {
      {0, "nothing"}, {CALL_FILL, "fills"}, {CALL_KERNEL, "kernels"}, {CALL_COPY, "copies"}};
  /* Reading a frame waits for it, so only bursts let the host get ahead. */
  const int bursts[] = {BURST, 1, 1, BURST, BURST};
  int number = 0;
  FOR_EACH (delay, delays) {
    test_describe("input %s, %s delayed, into %s: %s", input_names[input], delay->name,
                  route->downstream, route->description);
    spy_delay(delay->calls);
    FOR_EACH (burst, bursts) {
      for (int i = 0; i < *burst; i++)
        push(rig, &producer, number + i);
      for (int i = 0; i < *burst; i++)
        expect_number(rig, number++, route->brightening);
    }
  }
  spy_delay(0);
}

static void frames_keep_their_numbers(int input) {
  test_skip_without_gpu();
  GstCudaContext *context = device_primary_context();
  if (input == OTHER_CONTEXT)
    context = test_keep(gst_cuda_context_new(0), gst_object_unref);
  FOR_EACH (route, routes)
    if (route->needs_proposal || (input != SHARED_STREAM && input != PINNED))
      run_route(route, input, context);
}

/* Two branches of ours read each frame, on their own threads, and its memory is then reused. */
static void slow_branch_is_not_overtaken(int variant) {
  test_skip_without_gpu();
  const int n_frames = 40;
  Pipeline *pipeline = pipeline_new(test_format(
      "%s ! cudaflip video-direction=vert ! cudaflip video-direction=vert ! %s ! tee name=t "
      "t. ! queue max-size-buffers=1 ! " BRIGHTEN " ! queue ! fakesink name=first "
      "t. ! queue max-size-buffers=1 ! " BRIGHTEN " ! queue ! fakesink name=second",
      numbered_source("NV12", WIDTH, HEIGHT, n_frames), variant ? CUDA_CAPS : "video/x-raw"));
  GAsyncQueue *recordings[] = {pipeline_record(pipeline, "first"),
                               pipeline_record(pipeline, "second")};
  spy_delay(CALL_KERNEL);
  pipeline_expect_end(pipeline);
  spy_delay(0);
  FOR_EACH (recording, recordings)
    expect_brightened(*recording, "NV12", WIDTH, HEIGHT, 0, n_frames);
}

static void push_input(gpointer rig) {
  gst_harness_push(((Rig *)rig)->harness, g_steal_pointer(&((Rig *)rig)->input));
}

/* One element reads a frame while another is in the middle of doing so. Refilling waits for both.
 */
static void readers_overlap(int variant) {
  test_skip_without_gpu();
  GstCudaContext *context = device_primary_context();
  Rig *outer = rig_new(BRIGHTEN, NULL), *inner = rig_new(BRIGHTEN, NULL);
  const Producer producer = start_producer(PINNED, context, outer);
  start_producer(PINNED, context, inner);
  for (int number = 0; number < 50; number += POOL_SIZE + 1) {
    spy_delay(CALL_KERNEL);
    inner->input = produce(&producer, value_of(number));
    spy_interrupt_next_kernel(push_input, inner);
    gst_harness_push(outer->harness, gst_buffer_ref(inner->input));
    spy_delay(0);
    for (int i = 1; i <= POOL_SIZE; i++)
      push(outer, &producer, number + i);
    for (int i = 0; i <= POOL_SIZE; i++)
      expect_number(outer, number + i, BRIGHTENING);
    expect_number(inner, number, BRIGHTENING);
  }
}

static void frames_in_flight_are_bounded(int variant) {
  test_skip_without_gpu();
  GstCudaContext *context = device_primary_context();
  Rig *rig = rig_new(BRIGHTEN, &(Setup){.downstream = CUDA_CAPS});
  const Producer producer = start_producer(SHARED_STREAM, context, rig);
  gst_harness_set_drop_buffers(rig->harness, TRUE);
  spy_delay(CALL_KERNEL);
  int most = 0;
  for (int number = 0; number < 300; number++) {
    push(rig, &producer, number);
    most = MAX(most, spy_count_pending_delays());
  }
  /* Every other kernel is delayed. */
  test_expect(most <= 32, "about %d frames were in flight", 2 * most);
  gst_harness_push_event(rig->harness, gst_event_new_eos());
  test_expect(spy_count_pending_delays() == 0, "EOS has overtaken kernels");
  spy_delay(0);
}

static const TestCase cases[] = {
    {"frames_keep_their_numbers", frames_keep_their_numbers, N_INPUTS},
    {"slow_branch_is_not_overtaken", slow_branch_is_not_overtaken, 2},
    {"readers_overlap", readers_overlap},
    {"frames_in_flight_are_bounded", frames_in_flight_are_bounded},
};
TEST_MAIN(cases)
