/* cudapair in whole pipelines, in which each source has a thread. */
#include "pair-checks.h"
#include "support/numbered.h"
#include "support/pipeline.h"

#define VIDEO(settings, rate)                                                                      \
  " videotestsrc " settings " ! video/x-raw,format=GRAY8,width=4,height=4,framerate=" rate "/1 "
#define PAIR "cudapair name=p ! cudaarith op=add ! fakesink "

typedef struct {
  GstClockTime main, operand;
} Times;

typedef struct {
  GstElement *pipeline;
  GAsyncQueue *times; /* of the frames since the last flush */
} Run;

static GstPadProbeReturn note_times(GstPad *pad, GstPadProbeInfo *info, gpointer queue) {
  if (GST_IS_BUFFER(info->data)) {
    Times times = {GST_BUFFER_PTS(info->data),
                   GST_BUFFER_PTS(meta_of(info->data)->sides[GCV_SIDE_OPERAND].buffer)};
    g_async_queue_push(queue, g_memdup2(&times, sizeof times));
  } else if (GST_EVENT_TYPE(info->data) == GST_EVENT_FLUSH_STOP ||
             GST_EVENT_TYPE(info->data) == GST_EVENT_STREAM_START) {
    while (g_async_queue_length(queue) > 0)
      g_free(g_async_queue_pop(queue));
  }
  return GST_PAD_PROBE_OK;
}

static void run_free(Run *run) {
  gst_element_set_state(run->pipeline, GST_STATE_NULL);
  gst_object_unref(run->pipeline);
  g_async_queue_unref(run->times);
  g_free(run);
}

static GstElement *pair_of(const Run *run) {
  return test_keep(gst_bin_get_by_name(GST_BIN(run->pipeline), "p"), gst_object_unref);
}

static Run *run_new(const char *description) {
  test_describe("%s", description);
  Run *run = test_keep_as(g_new0(Run, 1), run_free);
  run->pipeline = gst_parse_launch(description, NULL);
  run->times = g_async_queue_new_full(g_free);
  g_autoptr(GstPad) src = gst_element_get_static_pad(pair_of(run), "src");
  gst_pad_add_probe(src, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM | GST_PAD_PROBE_TYPE_EVENT_FLUSH,
                    note_times, run->times, NULL);
  return run;
}

static void preroll(Run *run) {
  gst_element_set_state(run->pipeline, GST_STATE_PAUSED);
  fail_unless_equals_int(gst_element_get_state(run->pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
                         GST_STATE_CHANGE_SUCCESS);
}

/* Returns the error, or NULL at the end of the stream or segment. */
static const GError *play(Run *run) {
  gst_element_set_state(run->pipeline, GST_STATE_PLAYING);
  GstMessage *end =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(run->pipeline), GST_CLOCK_TIME_NONE,
                                 GST_MESSAGE_EOS | GST_MESSAGE_SEGMENT_DONE | GST_MESSAGE_ERROR);
  test_keep_as(end, gst_message_unref);
  return GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR ? message_error(end) : NULL;
}

/* Of a main stream at 30 frames a second. */
static void expect_frames(Run *run, int begin, int end, int side_rate, int side_frames) {
  fail_unless_equals_int(g_async_queue_length(run->times), end - begin);
  for (int i = begin; i < end; i++) {
    g_autofree Times *times = g_async_queue_pop(run->times);
    fail_unless_equals_uint64(times->main, i * GST_SECOND / 30);
    fail_unless_equals_uint64(times->operand,
                              MIN(i * side_rate / 30, side_frames - 1) * GST_SECOND / side_rate);
  }
}

static void unequal_rates(int variant) {
  static const struct {
    const char *operand;
    int rate, n_frames;
  } rows[] = {{VIDEO("num-buffers=20", "10"), 10, 20}, {VIDEO("", "90"), 90, G_MAXINT}};
  Run *run = run_new(test_format(PAIR VIDEO("num-buffers=300", "30") "! p.sink %s ! p.operand",
                                 rows[variant].operand));
  for (int restart = 0; restart < 2; restart++) {
    fail_if(play(run));
    expect_frames(run, 0, 300, rows[variant].rate, rows[variant].n_frames);
    gst_element_set_state(run->pipeline, GST_STATE_READY);
  }
}

static void seeks_keep_the_streams_in_step(int variant) {
  static const char *const inputs[] = {
      "! p.sink" VIDEO("", "30") "! p.operand",
      "! tee name=t ! p.sink t. ! p.operand",
      "! tee name=t ! p.operand t. ! p.sink",
      "! tee name=t ! queue ! p.sink t. ! p.operand",
      "! tee name=t ! p.sink t. ! queue ! p.operand",
      "! tee name=t ! p.sink t. ! videorate ! p.operand",
  };
  Run *run = run_new(test_format(PAIR VIDEO("", "30") "%s", inputs[variant]));
  for (int second = 5; second >= 0; second--) {
    preroll(run);
    fail_unless(gst_element_seek(run->pipeline, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                 GST_SEEK_TYPE_SET, second * GST_SECOND, GST_SEEK_TYPE_SET,
                                 (second + 1) * GST_SECOND - 1));
    if (second % 2)
      continue;
    fail_if(play(run));
    expect_frames(run, second * 30, second * 30 + 30, 30, G_MAXINT);
  }
}

static void stops_with_a_blocked_sink(int variant) {
  Run *run = run_new(PAIR VIDEO("", "30") "! p.sink" VIDEO("", "30") "! p.operand");
  for (int i = 0; i < 20; i++) {
    preroll(run);
    fail_unless_equals_int(gst_element_set_state(run->pipeline, GST_STATE_NULL),
                           GST_STATE_CHANGE_SUCCESS);
  }
}

static GstPadProbeReturn note_arrival(GstPad *pad, GstPadProbeInfo *info, gpointer queue) {
  g_async_queue_push(queue, pad);
  return GST_PAD_PROBE_OK;
}

/* The input that has data fills its queue, and blocks. */
static void stops_with_a_stalled_input(int variant) {
  const char *fed = variant ? "operand" : "sink", *stalled = variant ? "sink" : "operand";
  const int room = variant ? 4 : 1;
  GAsyncQueue *arrivals = test_keep_as(g_async_queue_new(), g_async_queue_unref);
  Run *run = run_new(test_format(PAIR VIDEO("", "30") "! p.%s appsrc ! p.%s", fed, stalled));
  g_autoptr(GstPad) pad = gst_element_get_static_pad(pair_of(run), fed);
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, note_arrival, arrivals, NULL);
  gst_element_set_state(run->pipeline, GST_STATE_PLAYING);
  for (int i = 0; i <= room; i++)
    g_async_queue_pop(arrivals);
  fail_unless_equals_int(gst_element_set_state(run->pipeline, GST_STATE_NULL),
                         GST_STATE_CHANGE_SUCCESS);
  fail_unless_equals_int(g_async_queue_length(run->times), 0);
}

static void reaches_our_element_through_plumbing(int variant) {
  Run *run = run_new("cudapair name=p ! queue ! ( tee ! cudaarith op=add ) ! fakesink" VIDEO(
      "num-buffers=3", "30") "! p.sink" VIDEO("", "30") "! p.operand");
  fail_if(play(run));
  expect_frames(run, 0, 3, 30, G_MAXINT);
}

static void errors_say_what_is_wrong(int variant) {
  static const struct {
    const char *pair, *side, *text;
  } rows[] = {
      {PAIR, VIDEO("num-buffers=0", "30") "! p.operand", "operand stream cannot be used: it ended"},
      {"cudapair name=p ! fakesink", VIDEO("", "30") "! p.mask", "right after cudapair"},
      {"cudapair name=p ! videoconvert ! cudaarith ! fakesink", VIDEO("", "30") "! p.mask",
       "right after cudapair"},
      {"cudapair name=p mask-threshold=256 ! cudaarith ! fakesink", VIDEO("", "30") "! p.mask",
       "mask-threshold is 256, but must be from 0 to 255"},
      {PAIR, "videotestsrc ! video/x-raw,format=GRAY8,width=8,height=4 ! p.operand", "8x4"},
      {"cudapair name=p ! cudablur ! fakesink", VIDEO("", "30") "! p.operand", "operand"},
  };
  FOR_EACH (row, rows) {
    const char *description =
        test_format("%s" VIDEO("num-buffers=3", "30") "! p.sink %s", row->pair, row->side);
    expect_text(run_pipeline(description), row->text);
  }
}

static void unlinked_pad_is_an_error(int variant) {
  Run *run = run_new(PAIR VIDEO("", "30") "! p.sink");
  gst_object_unref(gst_element_request_pad_simple(pair_of(run), "mask"));
  expect_text(play(run), "mask pad is not linked");
}

/* Returns the path of a file that the description has written. */
static const char *record_file(const char *description) {
  g_autoptr(GByteArray) nothing = g_byte_array_new();
  const char *path = temporary_file(nothing);
  pipeline_expect_end(pipeline_new(test_format("%s ! filesink location=%s", description, path)));
  return path;
}

static const char *movie_in(const char *muxer) {
  const char *path = record_file(
      test_format("videotestsrc num-buffers=30 ! "
                  "video/x-raw,format=I420,width=16,height=16,framerate=30/1 ! jpegenc ! %s",
                  muxer));
  return test_format("filesrc location=%s ! decodebin", path);
}

static void expect_twins(Run *run, int count) {
  fail_unless_equals_int(g_async_queue_length(run->times), count);
  for (int i = 0; i < count; i++) {
    g_autofree Times *times = g_async_queue_pop(run->times);
    test_expect(ABS(GST_CLOCK_DIFF(times->main, times->operand)) < GST_MSECOND,
                "frame %d has the operand at %" GST_TIME_FORMAT, i, GST_TIME_ARGS(times->operand));
  }
}

static void containers_round_differently(int variant) {
  const char *movies[] = {movie_in("qtmux"), movie_in("matroskamux")};
  Run *run =
      run_new(test_format(PAIR "%s ! p.sink %s ! p.operand", movies[variant], movies[!variant]));
  fail_if(play(run));
  expect_twins(run, 30);
}

static void loops_without_gaps(int variant) {
  const char *inputs[] = {
      VIDEO("", "30") "! p.sink" VIDEO("", "30") "! p.operand",
      VIDEO("", "30") "! tee name=t ! p.sink t. ! p.operand",
      VIDEO("", "30") "! tee name=t ! queue ! p.sink t. ! p.operand",
      VIDEO("",
            "30") "! tee name=t ! queue ! p.sink t. ! queue ! identity sleep-time=500 ! p.operand",
      test_format("%s ! p.sink %s ! p.operand", movie_in("qtmux"), movie_in("matroskamux")),
  };
  Run *run = run_new(test_format(PAIR "%s", inputs[variant]));
  const int n_laps = 8, lap_frames = 12;
  preroll(run);
  for (int lap = 0; lap < n_laps; lap++) {
    GstSeekFlags flags =
        (lap ? 0 : GST_SEEK_FLAG_FLUSH) | (lap + 1 < n_laps ? GST_SEEK_FLAG_SEGMENT : 0);
    fail_unless(gst_element_seek(run->pipeline, 1, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET, 0,
                                 GST_SEEK_TYPE_SET,
                                 lap_frames * GST_SECOND / 30 - 5 * GST_MSECOND));
    fail_if(play(run));
  }
  expect_twins(run, n_laps * lap_frames);
}

static void stops_at_once_without_an_error(int variant) {
  Pipeline *pipeline = pipeline_new("videotestsrc ! cudapair ! cudablur ! fakesink");
  for (int i = 0; i < 300; i++) {
    gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
    g_usleep(g_rand_int_range(test_random(), 0, 1000));
    gst_element_set_state(pipeline->element, GST_STATE_READY);
  }
  const GError *error = pipeline_stop(pipeline);
  test_expect(!error, "%s", error->message);
}

static void settings_error_is_posted_once(int variant) {
  static const char *const branches[] = {"t. ! p.sink t. ! p.operand",
                                         "t. ! p.operand t. ! p.sink"};
  Pipeline *pipeline = pipeline_new(
      test_format("cudapair name=p ! cudablur ! fakesink" VIDEO("", "30") "! tee name=t %s",
                  branches[variant]));
  gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
  /* The source's own error is the last. */
  int n_errors = 0;
  for (gboolean is_ours = TRUE; is_ours; n_errors += is_ours) {
    fail_if(pipeline_wait(pipeline, GST_MESSAGE_EOS));
    is_ours = message_error(pipeline->errors->pdata[n_errors])->domain != GST_STREAM_ERROR;
  }
  GstPad *pad = pipeline_pad(pipeline, "p", "operand");
  gst_pad_send_event(pad, gst_event_new_eos());
  pipeline_stop(pipeline);
  fail_unless_equals_int(n_errors, 1);
  fail_unless_equals_int(pipeline->errors->len, 2);
}

/* Gives the main stream a head start. */
#define LATE "identity sleep-time=30000 ! "

static void masks_confine_as_they_look(int variant) {
  static const struct {
    const char *format, *rest;
  } rows[] = {
      {"GRAY8", "queue"},
      {"I420", "videoconvert"},
      {"Y41B", "queue"},
      {"RGB", "pngenc ! " LATE "decodebin"},
      {"RGBA", "pngenc ! pngdec ! videoconvert"},
      {"RGB",
       "videoconvert ! video/x-raw,format=Y444,colorimetry=1:4:0:0 ! jpegenc ! " LATE "decodebin"},
  };
  for (int is_white = 0; is_white < 2; is_white++) {
    Pipeline *pipeline =
        pipeline_new(test_format("%s ! cudapair name=p ! " BRIGHTEN
                                 " ! fakesink name=sink videotestsrc num-buffers=1 pattern=%s "
                                 "! video/x-raw,format=%s,width=16,height=16 ! %s ! p.mask",
                                 numbered_source("GRAY8", 16, 16, 3), is_white ? "white" : "black",
                                 rows[variant].format, rows[variant].rest));
    GAsyncQueue *recording = pipeline_record(pipeline, "sink");
    pipeline_expect_end(pipeline);
    fail_unless_equals_int(g_async_queue_length(recording), 3);
    for (int number = 0; number < 3; number++) {
      const Frame *input = frame_numbered("GRAY8", 16, 16, number);
      expect_frame_equal(recording_pop(recording), is_white ? frame_brightened(input) : input);
    }
  }
}

static void link_to(GstElement *decoder, GstPad *pad, GstPad *side) {
  gst_pad_link(pad, side);
}

static void requested_pad_awaits_its_link(int variant) {
  Run *run = run_new(PAIR VIDEO("num-buffers=3", "30") "! p.sink" VIDEO(
      "num-buffers=3", "30") "! pngenc ! " LATE "decodebin name=decoder");
  GstPad *side =
      test_keep(gst_element_request_pad_simple(pair_of(run), "operand"), gst_object_unref);
  g_autoptr(GstElement) decoder = gst_bin_get_by_name(GST_BIN(run->pipeline), "decoder");
  g_signal_connect(decoder, "pad-added", G_CALLBACK(link_to), side);
  fail_if(play(run));
  expect_twins(run, 3);
}

static const TestCase cases[] = {
    CASE(unequal_rates, 2),
    CASE(seeks_keep_the_streams_in_step, 6),
    CASE(stops_with_a_blocked_sink, 0),
    CASE(stops_with_a_stalled_input, 2),
    CASE(reaches_our_element_through_plumbing, 0),
    CASE(errors_say_what_is_wrong, 0),
    CASE(unlinked_pad_is_an_error, 0),
    CASE(containers_round_differently, 2),
    CASE(loops_without_gaps, 5),
    CASE(stops_at_once_without_an_error, 0),
    CASE(settings_error_is_posted_once, 2),
    CASE(masks_confine_as_they_look, 6),
    CASE(requested_pad_awaits_its_link, 0),
};

TEST_MAIN(cases)
