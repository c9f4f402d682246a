/* Which side frames cudapair gives each main frame, and what it does with the rest of a stream. */
#include <gst/check/gsttestclock.h>
#include <gst/controller/controller.h>

#include "pair-checks.h"

#define SIZE 4
#define NONE (-1)
#define FRAME_MS 40 /* at the frame rate of GREY */
#define SIZED "width=4,height=4,framerate=25/1"
#define GREY "video/x-raw,format=GRAY8," SIZED
#define WIDE_GREY "video/x-raw,format=GRAY8,width=8,height=2,framerate=25/1"
#define CUDA_GREY "video/x-raw(memory:CUDAMemory),format=GRAY8," SIZED

static const char *const side_names[GCV_N_SIDES] = {"operand", "mask"};

/* A cudapair on its own, with a harness at each pad. Frames are numbered in their pixels. */

typedef struct {
  GstElement *pair;
  GstHarness *main, *sides[GCV_N_SIDES], *operand, *mask;
  GstBus *bus;
} Bench;

typedef enum { OPERAND = 1 << GCV_SIDE_OPERAND, MASK = 1 << GCV_SIDE_MASK, LIVE = 4 } BenchFlags;

static GstClockTime ms(int milliseconds) {
  return milliseconds == NONE ? GST_CLOCK_TIME_NONE : (GstClockTime)milliseconds * GST_MSECOND;
}

static GstCaps *caps_of(const char *text) {
  return test_keep_as(gst_caps_from_string(text), gst_caps_unref);
}

static void bench_free(Bench *bench) {
  gst_harness_teardown(bench->main);
  for (int side = 0; side < GCV_N_SIDES; side++)
    g_clear_pointer(&bench->sides[side], gst_harness_teardown);
  gst_bus_set_flushing(bench->bus, TRUE);
  gst_object_unref(bench->bus);
  gst_object_unref(bench->pair);
  g_free(bench);
}

static GstHarness *attach(Bench *bench, const char *sink, const char *src, BenchFlags flags) {
  GstHarness *harness = gst_harness_new_with_element(bench->pair, sink, src);
  gst_harness_set_live(harness, (flags & LIVE) != 0);
  gst_harness_set_src_caps_str(harness, GREY);
  return harness;
}

static Bench *bench_new(const char *settings, BenchFlags flags) {
  Bench *bench = g_new0(Bench, 1);
  bench->pair = gst_object_ref_sink(gst_parse_launch(test_format("cudapair %s", settings), NULL));
  bench->bus = gst_bus_new();
  gst_element_set_bus(bench->pair, bench->bus);
  bench->main = attach(bench, "sink", "src", flags);
  for (int side = 0; side < GCV_N_SIDES; side++)
    bench->sides[side] = flags & 1 << side ? attach(bench, side_names[side], NULL, flags) : NULL;
  bench->operand = bench->sides[GCV_SIDE_OPERAND];
  bench->mask = bench->sides[GCV_SIDE_MASK];
  gst_harness_use_testclock(bench->main);
  return test_keep_as(bench, bench_free);
}

static GstBuffer *stamp(GstBuffer *buffer, int number, int time, int duration) {
  gst_buffer_memset(buffer, 0, number, gst_buffer_get_size(buffer));
  GST_BUFFER_PTS(buffer) = ms(time);
  GST_BUFFER_DURATION(buffer) = ms(duration);
  return buffer;
}

static GstBuffer *frame_at(int number, int time, int duration) {
  return stamp(gst_buffer_new_allocate(NULL, (gsize)SIZE * SIZE, NULL), number, time, duration);
}

static void push_side(GstHarness *side, int number, int time, int duration) {
  fail_unless_equals_int(gst_harness_push(side, frame_at(number, time, duration)), GST_FLOW_OK);
}

static GstFlowReturn try_push_main(Bench *bench, int time) {
  return gst_harness_push(bench->main, frame_at(0, time, FRAME_MS));
}

static void push_main(Bench *bench, int time) {
  fail_unless_equals_int(try_push_main(bench, time), GST_FLOW_OK);
}

static void send(GstHarness *harness, GstEvent *event) {
  fail_unless(gst_harness_push_event(harness, event));
}

static void send_segment(GstHarness *harness, double rate, int start, int stop) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.rate = rate;
  segment.start = segment.time = ms(start);
  segment.stop = ms(stop);
  send(harness, gst_event_new_segment(&segment));
}

static void flush(GstHarness *harness) {
  send(harness, gst_event_new_flush_start());
  send(harness, gst_event_new_flush_stop(TRUE));
  send_segment(harness, 1, 0, NONE);
}

static int number_of(GstBuffer *buffer) {
  guint8 number = 0;
  gst_buffer_extract(buffer, 0, &number, 1);
  return number;
}

static GstBuffer *pull(GstHarness *harness) {
  GstBuffer *buffer = gst_harness_pull(harness);
  fail_unless(buffer != NULL);
  return test_keep_as(buffer, gst_buffer_unref);
}

static const GcvPairMeta *pull_meta(Bench *bench) {
  const GcvPairMeta *meta = meta_of(pull(bench->main));
  fail_unless(meta != NULL);
  return meta;
}

static void expect_pair(Bench *bench, int time, int operand) {
  TEST_SCOPE;
  GstBuffer *buffer = pull(bench->main);
  fail_unless_equals_uint64(GST_BUFFER_PTS(buffer), ms(time));
  int found = number_of(meta_of(buffer)->sides[GCV_SIDE_OPERAND].buffer);
  test_expect(found == operand, "the frame at %d ms has operand %d, not %d", time, found, operand);
}

static void push_expecting(Bench *bench, int time, int operand) {
  push_main(bench, time);
  expect_pair(bench, time, operand);
}

static void expect_no_frame(Bench *bench) {
  fail_unless_equals_int(gst_harness_buffers_in_queue(bench->main), 0);
}

static void push_expecting_wait(Bench *bench, int time) {
  push_main(bench, time);
  expect_no_frame(bench);
}

/* Empties a harness's events, and returns the last of a type. */
static GstEvent *last_event(GstHarness *harness, GstEventType type) {
  GstEvent *(*pop)(GstHarness *) = type & GST_EVENT_TYPE_DOWNSTREAM
                                       ? gst_harness_try_pull_event
                                       : gst_harness_try_pull_upstream_event;
  GstEvent *last = NULL;
  for (GstEvent *event; (event = test_keep_as(pop(harness), gst_event_unref));)
    last = GST_EVENT_TYPE(event) == type ? event : last;
  return last;
}

static const GError *pop_message(Bench *bench, GstMessageType type) {
  GstMessage *message = test_keep_as(gst_bus_pop_filtered(bench->bus, type), gst_message_unref);
  return message ? message_error(message) : NULL;
}

/* Matching in time */

static void newest_not_later(int variant) {
  Bench *bench = bench_new("", OPERAND);
  for (int number = 0; number < 10; number++)
    push_side(bench->operand, number, 10 + 15 * number, NONE);
  push_expecting(bench, 0, 0); /* before the first */
  push_expecting(bench, 40, 2);
  push_expecting(bench, 80, 4);
  push_expecting(bench, 120, 7);
}

static void side_behind(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_expecting_wait(bench, 100);
  push_side(bench->operand, 1, 0, 50);
  push_side(bench->operand, 2, 50, 50);
  expect_no_frame(bench);
  push_side(bench->operand, 3, 103, 50);
  expect_pair(bench, 100, 2);
}

static void covering_frame_settles(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, 120);
  for (int time = 0; time < 120; time += FRAME_MS)
    push_expecting(bench, time, 1);
  push_expecting_wait(bench, 120);
}

static void rounded_duration_does_not_settle(int variant) {
  Bench *bench = bench_new("", OPERAND);
  if (variant == 2)
    gst_harness_set_src_caps_str(bench->main,
                                 "video/x-raw,format=GRAY8,width=4,height=4,framerate=0/1");
  push_side(bench->operand, 1, 0, FRAME_MS + (variant ? 15 : 1));
  gst_harness_push(bench->main, frame_at(0, FRAME_MS, variant == 2 ? NONE : FRAME_MS));
  expect_no_frame(bench);
  push_side(bench->operand, 2, FRAME_MS, FRAME_MS);
  expect_pair(bench, FRAME_MS, 2);
}

static void rounded_timestamps_are_equal(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, 41);
  push_expecting_wait(bench, 39);
  push_side(bench->operand, 2, 41, FRAME_MS);
  expect_pair(bench, 39, 2);
  /* At 1000 frames a second, the next is no rounding of this one. */
  for (int time = 100; time < 104; time++)
    push_side(bench->operand, time, time, 1);
  for (int time = 100; time < 103; time++)
    push_expecting(bench, time, time);
}

/* What is left of the frame before, when a seek lands inside its rounding. */
static void clipped_sliver_does_not_settle(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, 1);
  push_expecting_wait(bench, 0);
  push_side(bench->operand, 2, 0, FRAME_MS);
  expect_pair(bench, 0, 2);
}

static void equal_timestamps_pair_in_order(int variant) {
  Bench *bench = bench_new("", OPERAND);
  for (int number = 1; number <= 2; number++)
    push_side(bench->operand, number, 0, FRAME_MS);
  for (int number = 1; number <= 2; number++)
    push_expecting(bench, 0, number);
  push_expecting_wait(bench, 0);
  push_side(bench->operand, 3, 0, FRAME_MS);
  expect_pair(bench, 0, 3);
}

static void side_gap_settles(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, FRAME_MS);
  push_expecting_wait(bench, 40);
  send(bench->operand, gst_event_new_gap(ms(40), ms(80)));
  expect_pair(bench, 40, 1);
  push_expecting(bench, 80, 1);
  push_expecting_wait(bench, 120);
  send(bench->operand, gst_event_new_gap(ms(120), GST_CLOCK_TIME_NONE));
  expect_pair(bench, 120, 1);
  fail_if(last_event(bench->main, GST_EVENT_GAP));
}

static void main_gap_lets_sides_go(int variant) {
  Bench *bench = bench_new("", OPERAND);
  GstBuffer *first = test_keep_as(frame_at(1, 0, FRAME_MS), gst_buffer_unref);
  gst_harness_push(bench->operand, gst_buffer_ref(first));
  push_side(bench->operand, 2, 40, FRAME_MS);
  send(bench->main, gst_event_new_gap(ms(40), ms(FRAME_MS)));
  fail_unless(last_event(bench->main, GST_EVENT_GAP));
  ASSERT_BUFFER_REFCOUNT(first, "the first side frame", 1);
}

static void compares_running_times(int variant) {
  Bench *bench = bench_new("", OPERAND);
  send_segment(bench->main, 1, 1000, NONE);
  send_segment(bench->operand, 2, 5000, NONE);
  for (int number = 0; number < 6; number++)
    push_side(bench->operand, number, 4960 + 40 * number, 40);
  push_expecting(bench, 1000, 1);
  push_expecting(bench, 1040, 3);
}

static void reverse_playback(int variant) {
  Bench *bench = bench_new("", OPERAND);
  send_segment(bench->main, -1, 0, 160);
  send_segment(bench->operand, -1, 0, 160);
  push_side(bench->operand, 2, 80, 80);
  push_side(bench->operand, 1, 0, 80);
  for (int time = 120; time >= 0; time -= FRAME_MS)
    push_expecting(bench, time, 1 + time / 80);
}

/* The variant's bits say which of the streams have timestamps. */
static void missing_timestamps_pair_in_order(int variant) {
  Bench *bench = bench_new("", OPERAND);
  int main_times[4], side_times[4];
  for (int i = 0; i < 4; i++) {
    main_times[i] = variant & 1 ? i * FRAME_MS : NONE;
    side_times[i] = variant & 2 ? i * FRAME_MS : NONE;
  }
  push_side(bench->operand, 0, side_times[0], NONE);
  push_side(bench->operand, 1, side_times[1], NONE);
  push_expecting(bench, main_times[0], 0);
  push_expecting(bench, main_times[1], 1);
  push_expecting_wait(bench, main_times[2]);
  push_side(bench->operand, 2, side_times[2], NONE);
  expect_pair(bench, main_times[2], 2);
  send(bench->operand, gst_event_new_eos());
  push_expecting(bench, main_times[3], 2);
}

static void waits_for_both_sides(int variant) {
  Bench *bench = bench_new("", OPERAND | MASK);
  push_side(bench->operand, 1, 0, FRAME_MS);
  push_expecting_wait(bench, 0);
  push_side(bench->mask, 2, 0, FRAME_MS);
  const GcvPairMeta *meta = pull_meta(bench);
  fail_unless_equals_int(number_of(meta->sides[GCV_SIDE_OPERAND].buffer), 1);
  fail_unless_equals_int(number_of(meta->sides[GCV_SIDE_MASK].buffer), 2);
}

static void one_thread_never_waits_for_itself(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, FRAME_MS);
  for (int i = 0; i < 100; i++)
    push_main(bench, i * FRAME_MS);
  for (int i = 2; i < 200; i++)
    push_side(bench->operand, i, (100 + i) * FRAME_MS, FRAME_MS);
  for (int i = 0; i < 100; i++)
    expect_pair(bench, i * FRAME_MS, 1);
  push_expecting(bench, 290 * FRAME_MS, 190);
}

/* What a frame carries */

static void copies_no_pixels(int variant) {
  Bench *bench = bench_new("", OPERAND);
  GstBuffer *side = test_keep_as(frame_at(1, 0, FRAME_MS), gst_buffer_unref);
  GstBuffer *shared = test_keep_as(frame_at(0, 0, FRAME_MS), gst_buffer_unref);
  gst_harness_push(bench->operand, gst_buffer_ref(side));
  gst_harness_push(bench->main, gst_buffer_ref(shared));
  GstBuffer *output = pull(bench->main);
  fail_unless(gst_buffer_peek_memory(output, 0) == gst_buffer_peek_memory(shared, 0));
  fail_if(meta_of(shared));

  GstBuffer *copy = test_keep_as(gst_buffer_copy(output), gst_buffer_unref);
  fail_unless(meta_of(copy)->sides[GCV_SIDE_OPERAND].buffer == side);
  fail_if(meta_of(copy)->sides[GCV_SIDE_MASK].buffer);
}

static void converters_drop_the_meta(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, FRAME_MS);
  push_main(bench, 0);
  GstHarness *converter = test_keep_as(gst_harness_new("videoconvert"), gst_harness_teardown);
  gst_harness_set_caps_str(converter, GREY, "video/x-raw,format=RGB");
  gst_harness_push(converter, gst_harness_pull(bench->main));
  fail_if(meta_of(pull(converter)));
}

static void mask_threshold(int variant) {
  static const struct {
    const char *settings, *caps;
    int expected;
  } rows[] = {
      {"", GREY, 0},
      {"", GREY ",colorimetry=2:0:0:0", 16},
      {"", "video/x-matrix,depth=u8,channels=1," SIZED, 0},
      {"mask-threshold=0", GREY ",colorimetry=2:0:0:0", 0},
      {"mask-threshold=200", GREY, 200},
  };
  FOR_EACH (row, rows) {
    Bench *bench = bench_new(row->settings, MASK);
    gst_harness_set_src_caps_str(bench->mask, row->caps);
    push_side(bench->mask, 1, 0, FRAME_MS);
    push_main(bench, 0);
    fail_unless_equals_int(pull_meta(bench)->mask_threshold, row->expected);
  }
}

static void controlled_threshold_stays_with_its_frame(int variant) {
  Bench *bench = bench_new("", MASK);
  g_autoptr(GstControlSource) source = gst_interpolation_control_source_new();
  gst_object_add_control_binding(
      GST_OBJECT(bench->pair),
      gst_direct_control_binding_new_absolute(GST_OBJECT(bench->pair), "mask-threshold", source));
  for (int time = 0; time <= FRAME_MS; time += FRAME_MS) {
    gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source), ms(time), time + 1);
    push_expecting_wait(bench, time);
  }
  push_side(bench->mask, 1, 0, 2 * FRAME_MS);
  fail_unless_equals_int(pull_meta(bench)->mask_threshold, 1);
  fail_unless_equals_int(pull_meta(bench)->mask_threshold, FRAME_MS + 1);
}

static void side_caps_change_with_their_frames(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, FRAME_MS);
  send(bench->operand, gst_event_new_caps(caps_of(WIDE_GREY)));
  push_side(bench->operand, 2, 40, FRAME_MS);
  push_main(bench, 0);
  push_main(bench, 40);
  fail_unless_equals_int(pull_meta(bench)->sides[GCV_SIDE_OPERAND].format.width, SIZE);
  fail_unless_equals_int(pull_meta(bench)->sides[GCV_SIDE_OPERAND].format.width, 8);
}

/* The waiting frame leaves in variant 0, and is flushed in variant 1. */
static void main_caps_keep_their_place(int variant) {
  Bench *bench = bench_new("", OPERAND);
  GstCaps *wide = caps_of(WIDE_GREY);
  push_expecting_wait(bench, 0);
  send(bench->main, gst_event_new_caps(wide));
  g_autoptr(GstCaps) before = gst_pad_get_current_caps(bench->main->sinkpad);
  fail_unless(gst_caps_is_equal(before, caps_of(GREY)));
  if (variant)
    flush(bench->main);
  push_side(bench->operand, 1, 0, FRAME_MS);
  g_autoptr(GstCaps) after = gst_pad_get_current_caps(bench->main->sinkpad);
  fail_unless(gst_caps_is_equal(after, wide));
  fail_unless_equals_int(gst_harness_buffers_in_queue(bench->main), !variant);
}

/* Events and queries */

static void events_are_the_main_streams(int variant) {
  Bench *bench = bench_new("", OPERAND);
  last_event(bench->main, GST_EVENT_SEGMENT);
  flush(bench->operand);
  send(bench->operand, gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, "side", NULL)));
  push_side(bench->operand, 1, 0, FRAME_MS);
  send(bench->operand, gst_event_new_eos());
  fail_unless_equals_int(gst_harness_events_in_queue(bench->main), 0);

  GstEvent *tag = gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, "main", NULL));
  send(bench->main, tag);
  fail_unless(last_event(bench->main, GST_EVENT_TAG) == tag);
  gst_harness_push_upstream_event(bench->main, gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, 1, 0));
  fail_unless(last_event(bench->main, GST_EVENT_QOS));
  fail_if(last_event(bench->operand, GST_EVENT_QOS));
}

static void main_eos_follows_its_frames_and_ends_the_sides(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_expecting_wait(bench, 0);
  send(bench->main, gst_event_new_eos());
  fail_if(last_event(bench->main, GST_EVENT_EOS));
  fail_unless_equals_int(gst_harness_push(bench->operand, frame_at(1, 0, NONE)), GST_FLOW_EOS);
  expect_pair(bench, 0, 1);
  fail_unless(last_event(bench->main, GST_EVENT_EOS));
}

static gpointer push_ten_frames(gpointer side) {
  for (int number = 0; number < 10; number++)
    push_side(side, number, number * FRAME_MS, FRAME_MS);
  return NULL;
}

/* A pipeline reports the end of a segment only when every source has reached it. */
static void longer_side_finishes_its_segment(int variant) {
  Bench *bench = bench_new("", OPERAND);
  g_autoptr(GstEvent) segment =
      gst_pad_get_sticky_event(bench->operand->srcpad, GST_EVENT_SEGMENT, 0);
  GThread *thread = g_thread_new("side", push_ten_frames, bench->operand);
  push_expecting(bench, 0, 0);
  GstEvent *done = gst_event_new_segment_done(GST_FORMAT_TIME, (gint64)ms(FRAME_MS));
  gst_event_set_seqnum(done, gst_event_get_seqnum(segment));
  send(bench->main, done);
  g_thread_join(thread);
  fail_unless(last_event(bench->main, GST_EVENT_SEGMENT_DONE));
}

static void start_lap(GstHarness *harness, GstEvent *seek, int base) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.base = ms(base);
  GstEvent *event = gst_event_new_segment(&segment);
  gst_event_set_seqnum(event, gst_event_get_seqnum(seek));
  send(harness, event);
}

static void finish_lap(GstHarness *harness) {
  g_autoptr(GstEvent) segment = gst_pad_get_sticky_event(harness->srcpad, GST_EVENT_SEGMENT, 0);
  GstEvent *done = gst_event_new_segment_done(GST_FORMAT_TIME, 0);
  gst_event_set_seqnum(done, gst_event_get_seqnum(segment));
  send(harness, done);
}

static void loop_waits_for_the_sides_next_lap(int variant) {
  static const int side_bases[] = {80, 40, 200};
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, FRAME_MS);
  push_side(bench->operand, 2, 40, FRAME_MS);
  push_expecting(bench, 0, 1);
  push_expecting(bench, 40, 2);
  finish_lap(bench->main);
  finish_lap(bench->operand);
  g_autoptr(GstEvent) seek = gst_event_new_seek(1, GST_FORMAT_TIME, GST_SEEK_FLAG_SEGMENT,
                                                GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_NONE, 0);
  fail_unless(gst_harness_push_upstream_event(bench->main, gst_event_ref(seek)));
  start_lap(bench->main, seek, 80);
  push_expecting_wait(bench, 0);
  start_lap(bench->operand, seek, side_bases[variant]);
  expect_no_frame(bench);
  push_side(bench->operand, 3, 0, FRAME_MS);
  push_side(bench->operand, 4, 40, FRAME_MS);
  expect_pair(bench, 0, 3);
  push_expecting(bench, 40, 4);
}

static void side_flush_restarts_its_time(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, 1000);
  push_side(bench->operand, 2, 1000, 1000);
  push_expecting(bench, 0, 1);
  flush(bench->operand);
  push_expecting_wait(bench, 40);
  push_side(bench->operand, 3, 40, FRAME_MS);
  expect_pair(bench, 40, 3);
}

static gboolean seek_to(GstElement *element, int time) {
  return gst_element_seek_simple(element, GST_FORMAT_TIME,
                                 GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, (gint64)ms(time));
}

static void still_survives_seeks(int variant) {
  Bench *bench = bench_new("", MASK);
  push_side(bench->mask, 1, 0, FRAME_MS);
  send(bench->mask, gst_event_new_eos());
  push_main(bench, 400);
  guint32 serial = pull_meta(bench)->sides[GCV_SIDE_MASK].serial;

  fail_unless(seek_to(bench->pair, 0));
  fail_unless(last_event(bench->main, GST_EVENT_SEEK));
  fail_if(last_event(bench->mask, GST_EVENT_SEEK));
  flush(bench->main);
  push_main(bench, 0);
  fail_unless_equals_int(pull_meta(bench)->sides[GCV_SIDE_MASK].serial, serial);
}

static void seek_past_a_sides_end_keeps_its_last_frame(int variant) {
  Bench *bench = bench_new("", OPERAND);
  push_side(bench->operand, 1, 0, FRAME_MS);
  push_side(bench->operand, 2, 40, FRAME_MS);
  send(bench->operand, gst_event_new_eos());
  fail_unless(seek_to(bench->pair, 1000));
  fail_unless(last_event(bench->operand, GST_EVENT_SEEK));
  flush(bench->main);
  flush(bench->operand);
  push_expecting_wait(bench, 0);
  send(bench->operand, gst_event_new_eos());
  expect_pair(bench, 0, 2);
}

static gboolean accepts(GstHarness *harness, const char *caps) {
  return gst_pad_peer_query_accept_caps(harness->srcpad, caps_of(caps));
}

static void caps_of_each_pad(int variant) {
  Bench *bench = bench_new("", OPERAND | MASK);
  g_autoptr(GstPad) sink = gst_pad_get_peer(bench->main->srcpad);
  g_autoptr(GstCaps) frames = gst_pad_get_pad_template_caps(sink);
  const gboolean has_cuda = gst_caps_can_intersect(frames, caps_of(CUDA_GREY));
  fail_unless_equals_int(accepts(bench->operand, CUDA_GREY), has_cuda);
  fail_unless_equals_int(accepts(bench->mask, CUDA_GREY), has_cuda);

  gst_harness_set_sink_caps_str(bench->main, GREY);
  fail_if(accepts(bench->operand, CUDA_GREY));
  fail_if(accepts(bench->mask, CUDA_GREY));
  fail_if(accepts(bench->main, "video/x-raw,format=RGB," SIZED));
  fail_unless(accepts(bench->mask, "video/x-raw,format=RGB," SIZED));
  fail_unless(accepts(bench->operand, "video/x-raw,format=RGB," SIZED));
}

static GstQuery *query_allocation(GstHarness *harness) {
  GstQuery *query = test_keep_as(gst_query_new_allocation(caps_of(GREY), TRUE), gst_query_unref);
  fail_unless(gst_pad_peer_query(harness->srcpad, query));
  return query;
}

static guint buffers_asked_of(GstHarness *harness) {
  guint min_buffers = 0;
  gst_query_parse_nth_allocation_pool(query_allocation(harness), 0, NULL, NULL, &min_buffers, NULL);
  return min_buffers;
}

static void allocation_queries(int variant) {
  Bench *bench = bench_new("", OPERAND);
  GType offered = GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE;
  gst_harness_add_propose_allocation_meta(bench->main, offered, NULL);
  fail_unless(gst_query_find_allocation_meta(query_allocation(bench->main), offered, NULL));

  GstQuery *side = query_allocation(bench->operand);
  fail_if(gst_query_find_allocation_meta(side, offered, NULL));
  fail_unless(gst_query_find_allocation_meta(side, GST_VIDEO_META_API_TYPE, NULL));
  fail_unless(gst_query_find_allocation_meta(side, GST_VIDEO_CROP_META_API_TYPE, NULL));
  fail_unless_equals_int(buffers_asked_of(bench->operand), 6);
  fail_unless_equals_int(buffers_asked_of(bench->main), 2);
  g_object_set(bench->pair, "latency", ms(5 * FRAME_MS), NULL);
  fail_unless_equals_int(buffers_asked_of(bench->main), 6);
}

static GstPadProbeReturn answer_context(GstPad *pad, GstPadProbeInfo *info, gpointer context) {
  if (GST_QUERY_TYPE(info->data) != GST_QUERY_CONTEXT)
    return GST_PAD_PROBE_OK;
  gst_query_set_context(info->data, context);
  return GST_PAD_PROBE_HANDLED;
}

static void every_input_gets_downstreams_context(int variant) {
  Bench *bench = bench_new("", OPERAND);
  GstContext *context = gst_context_new("gst.cuda.context", TRUE);
  gst_pad_add_probe(bench->main->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_context,
                    context, (GDestroyNotify)gst_mini_object_unref);
  GstHarness *inputs[] = {bench->main, bench->operand};
  FOR_EACH (input, inputs) {
    g_autoptr(GstQuery) query = gst_query_new_context("gst.cuda.context");
    GstContext *answer = NULL;
    fail_unless(gst_pad_peer_query((*input)->srcpad, query));
    gst_query_parse_context(query, &answer);
    fail_unless(answer == context);
  }
}

static void sides_come_and_go_while_playing(int variant) {
  Bench *bench = bench_new("", 0);
  GstPad *pad = test_keep(gst_element_request_pad_simple(bench->pair, "operand"), gst_object_unref);
  push_main(bench, 0);
  fail_if(meta_of(pull(bench->main)));

  GstPad *source = test_keep(gst_object_ref_sink(gst_pad_new(NULL, GST_PAD_SRC)), gst_object_unref);
  fail_unless_equals_int(gst_pad_link(source, pad), GST_PAD_LINK_OK);
  push_expecting_wait(bench, 40);
  gst_element_release_request_pad(bench->pair, pad);
  fail_if(meta_of(pull(bench->main)));
}

/* The element stops from its source pad back, so upstream still runs. */
static void events_while_stopping_are_no_error(int variant) {
  Bench *bench = bench_new("", 0);
  g_autoptr(GstPad) src = gst_element_get_static_pad(bench->pair, "src");
  gst_pad_set_active(src, FALSE);
  gst_harness_push_event(bench->main, gst_event_new_caps(caps_of(WIDE_GREY)));
  fail_unless_equals_int(try_push_main(bench, 0), GST_FLOW_FLUSHING);
}

/* Live */

static GstTestClock *clock_of(Bench *bench) {
  return test_keep(gst_harness_get_testclock(bench->main), gst_object_unref);
}

static void expect_wait_until(Bench *bench, int time) {
  fail_unless(gst_harness_wait_for_clock_id_waits(bench->main, 1, 60));
  fail_unless_equals_uint64(gst_test_clock_get_next_entry_time(clock_of(bench)), ms(time));
  expect_no_frame(bench);
  fail_unless(gst_harness_crank_single_clock_wait(bench->main));
}

static void expect_dropped(Bench *bench) {
  GstEvent *event = NULL;
  do
    event = test_keep_as(gst_harness_pull_event(bench->main), gst_event_unref);
  while (GST_EVENT_TYPE(event) != GST_EVENT_GAP);
  expect_no_frame(bench);
}

static void live_waits_for_latency(int variant) {
  const int latency = variant ? 100 : FRAME_MS;
  Bench *bench = bench_new(variant ? "latency=100000000" : "", OPERAND | LIVE);
  gst_harness_set_upstream_latency(bench->main, ms(5));
  gst_harness_set_upstream_latency(bench->operand, ms(7));
  fail_unless_equals_uint64(gst_harness_query_latency(bench->main), ms(7 + latency));
  push_side(bench->operand, 1, 0, FRAME_MS);
  push_expecting(bench, 0, 1);
  push_main(bench, 40);
  expect_wait_until(bench, 40 + 7 + latency);
  expect_pair(bench, 40, 1);
  fail_if(pop_message(bench, GST_MESSAGE_WARNING));
}

static void late_live_frame_still_waits(int variant) {
  Bench *bench = bench_new("", OPERAND | LIVE);
  push_side(bench->operand, 1, 0, FRAME_MS);
  gst_harness_set_time(bench->main, ms(1000));
  push_expecting_wait(bench, 40);
  push_side(bench->operand, 2, 40, FRAME_MS);
  expect_pair(bench, 40, 2);
}

static void live_drops_until_the_first_side_frame(int variant) {
  Bench *bench = bench_new("", OPERAND | LIVE);
  for (int time = 0; time < 120; time += FRAME_MS) {
    push_main(bench, time);
    expect_wait_until(bench, time + FRAME_MS);
    expect_dropped(bench);
  }
  expect_text(pop_message(bench, GST_MESSAGE_WARNING), "operand stream has sent no frame");
  fail_if(pop_message(bench, GST_MESSAGE_WARNING));
  push_side(bench->operand, 1, 120, FRAME_MS);
  push_expecting(bench, 120, 1);
}

static void live_drops_beyond_max_age(int variant) {
  Bench *bench = bench_new("max-age=40000000", OPERAND | LIVE);
  push_side(bench->operand, 1, 0, FRAME_MS);
  push_main(bench, 40);
  expect_wait_until(bench, 80);
  expect_pair(bench, 40, 1);
  push_main(bench, 80);
  expect_wait_until(bench, 120);
  expect_dropped(bench);
  expect_text(pop_message(bench, GST_MESSAGE_WARNING), "max-age");
  push_side(bench->operand, 2, 120, FRAME_MS);
  push_expecting(bench, 120, 2);
}

static void live_frames_expire_by_default(int variant) {
  static const struct {
    const char *rate;
    int interval, duration, life;
  } rows[] = {{"25/1", 40, 40, 200},
              {"2/1", 500, NONE, 1000},
              {"0/1", 300, 300, 600},
              {"0/1", 400, NONE, 800}};
  FOR_EACH (row, rows) {
    Bench *bench = bench_new("latency=0", OPERAND | LIVE);
    gst_harness_set_src_caps_str(
        bench->operand,
        test_format("video/x-raw,format=GRAY8,width=4,height=4,framerate=%s", row->rate));
    gst_harness_set_time(bench->main, ms(10000));
    for (int number = 0; number < 3; number++)
      push_side(bench->operand, number, number * row->interval, row->duration);
    if (variant)
      send(bench->operand, gst_event_new_eos());
    push_expecting(bench, 2 * row->interval + row->life, 2);
    fail_if(pop_message(bench, GST_MESSAGE_WARNING));
    push_main(bench, 2 * row->interval + row->life + 1);
    expect_dropped(bench);
    expect_text(pop_message(bench, GST_MESSAGE_WARNING), "max-age");
  }
}

/* The stall gets its own warning, after the one for a slow start. */
static void untimed_live_frames_expire(int variant) {
  Bench *bench = bench_new("latency=0", OPERAND | LIVE);
  push_main(bench, NONE);
  expect_text(pop_message(bench, GST_MESSAGE_WARNING), "has sent no frame");
  push_side(bench->operand, 1, NONE, NONE);
  push_expecting(bench, NONE, 1);
  gst_harness_set_time(bench->main, ms(201));
  push_expecting_wait(bench, NONE);
  expect_text(pop_message(bench, GST_MESSAGE_WARNING), "max-age");
}

static void live_still_does_not_age(int variant) {
  Bench *bench = bench_new(variant ? "max-age=0" : "", OPERAND | LIVE);
  push_side(bench->operand, 1, 0, FRAME_MS);
  send(bench->operand, gst_event_new_eos());
  push_expecting(bench, 4000, 1);
}

/* Pools */

static void stop_pool(gpointer pool) {
  gst_buffer_pool_set_active(pool, FALSE);
  gst_object_unref(pool);
}

static GstBufferPool *fixed_pool(guint n_buffers) {
  GstBufferPool *pool = test_keep(gst_buffer_pool_new(), stop_pool);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, NULL, SIZE * SIZE, n_buffers, n_buffers);
  fail_unless(gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE));
  return pool;
}

static GstBuffer *acquire(GstBufferPool *pool) {
  GstBufferPoolAcquireParams params = {.flags = GST_BUFFER_POOL_ACQUIRE_FLAG_DONTWAIT};
  GstBuffer *buffer = NULL;
  fail_unless_equals_int(gst_buffer_pool_acquire_buffer(pool, &buffer, &params), GST_FLOW_OK);
  return buffer;
}

static void count_freed(gpointer count, GstMiniObject *buffer) {
  ++*(int *)count;
}

/* Both branch orders, with pools of one to three. The timestamps jitter, as a camera's do. */
static void tee_with_the_smallest_pool(int variant) {
  static int n_freed;
  GstBufferPool *pool = fixed_pool(1 + variant / 2);
  const char *branches = variant % 2 ? "t. ! p.operand t. ! p.sink" : "t. ! p.sink t. ! p.operand";
  GstHarness *harness =
      test_keep_as(gst_harness_new_parse(test_format("tee name=t cudapair name=p %s", branches)),
                   gst_harness_teardown);
  gst_harness_set_live(harness, FALSE);
  gst_harness_set_src_caps_str(harness, GREY);
  n_freed = 0;
  for (int number = 0; number < 20; number++) {
    TEST_SCOPE;
    GstBuffer *input = stamp(acquire(pool), number, number * FRAME_MS - number % 2 * 9, FRAME_MS);
    gst_mini_object_weak_ref(GST_MINI_OBJECT(input), count_freed, &n_freed);
    GstMemory *pixels = gst_buffer_peek_memory(input, 0);
    fail_unless_equals_int(gst_harness_push(harness, input), GST_FLOW_OK);
    fail_unless_equals_int(gst_harness_buffers_in_queue(harness), 1);
    GstBuffer *output = pull(harness), *operand = meta_of(output)->sides[GCV_SIDE_OPERAND].buffer;
    fail_unless_equals_int(number_of(operand), number);
    fail_unless(gst_buffer_peek_memory(output, 0) == pixels);
    fail_unless(variant < 4 || gst_buffer_peek_memory(operand, 0) == pixels);
  }
  /* GStreamer 1.22 discards a parent buffer on its return, and allocates another. */
  fail_unless(n_freed == 0 || !GST_CHECK_VERSION(1, 24, 0));
  send(harness, gst_event_new_eos());
  fail_unless(last_event(harness, GST_EVENT_EOS));
}

/* A live side may run far ahead, since it must not be blocked. */
static void side_ahead_spares_a_fixed_pool(int variant) {
  static const guint sizes[] = {1, 3, 6, 20};
  GstBufferPool *pool = fixed_pool(sizes[variant]);
  Bench *bench = bench_new("", OPERAND | LIVE);
  gst_harness_query_latency(bench->main);
  for (int number = 0; number < 30; number++)
    gst_harness_push(bench->operand, stamp(acquire(pool), number, number * FRAME_MS, FRAME_MS));
  /* A decoder keeps the rest as references. */
  for (guint i = 5; i < sizes[variant]; i++)
    test_keep_as(acquire(pool), gst_buffer_unref);
  for (int number = 0; number < 30; number++)
    push_expecting(bench, number * FRAME_MS, number);
}

static void drain_query_returns_side_buffers(int variant) {
  GstBufferPool *pool = fixed_pool(2);
  Bench *bench = bench_new("", OPERAND);
  gst_harness_push(bench->operand, stamp(acquire(pool), 1, 0, FRAME_MS));
  gst_harness_push(bench->operand, stamp(acquire(pool), 2, 40, FRAME_MS));
  push_expecting(bench, 0, 1);
  g_autoptr(GstQuery) drain = gst_query_new_drain();
  fail_unless(gst_pad_peer_query(bench->operand->srcpad, drain));
  for (int i = 0; i < 2; i++)
    test_keep_as(acquire(pool), gst_buffer_unref);
  push_expecting(bench, 40, 2);
}

static const TestCase cases[] = {
    CASE(newest_not_later, 0),
    CASE(side_behind, 0),
    CASE(covering_frame_settles, 0),
    CASE(rounded_duration_does_not_settle, 3),
    CASE(rounded_timestamps_are_equal, 0),
    CASE(clipped_sliver_does_not_settle, 0),
    CASE(equal_timestamps_pair_in_order, 0),
    CASE(side_gap_settles, 0),
    CASE(main_gap_lets_sides_go, 0),
    CASE(compares_running_times, 0),
    CASE(reverse_playback, 0),
    CASE(missing_timestamps_pair_in_order, 3),
    CASE(waits_for_both_sides, 0),
    CASE(one_thread_never_waits_for_itself, 0),
    CASE(copies_no_pixels, 0),
    CASE(converters_drop_the_meta, 0),
    CASE(mask_threshold, 0),
    CASE(controlled_threshold_stays_with_its_frame, 0),
    CASE(side_caps_change_with_their_frames, 0),
    CASE(main_caps_keep_their_place, 2),
    CASE(events_are_the_main_streams, 0),
    CASE(main_eos_follows_its_frames_and_ends_the_sides, 0),
    CASE(longer_side_finishes_its_segment, 0),
    CASE(loop_waits_for_the_sides_next_lap, 3),
    CASE(side_flush_restarts_its_time, 0),
    CASE(still_survives_seeks, 0),
    CASE(seek_past_a_sides_end_keeps_its_last_frame, 0),
    CASE(caps_of_each_pad, 0),
    CASE(allocation_queries, 0),
    CASE(every_input_gets_downstreams_context, 0),
    CASE(sides_come_and_go_while_playing, 0),
    CASE(events_while_stopping_are_no_error, 0),
    CASE(live_waits_for_latency, 2),
    CASE(late_live_frame_still_waits, 0),
    CASE(live_drops_until_the_first_side_frame, 0),
    CASE(live_drops_beyond_max_age, 0),
    CASE(live_frames_expire_by_default, 2),
    CASE(untimed_live_frames_expire, 0),
    CASE(live_still_does_not_age, 2),
    CASE(tee_with_the_smallest_pool, 6),
    CASE(side_ahead_spares_a_fixed_pool, 4),
    CASE(drain_query_returns_side_buffers, 0),
};

TEST_MAIN(cases)
