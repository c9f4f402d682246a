/* Seeks, flushes, state changes and other threads, at awkward moments. */
#include "support/numbered.h"
#include "support/pipeline.h"
#include "support/support.h"

#define WIDTH 64
#define HEIGHT 48
#define N_FRAMES 40
#define TINY_SOURCE "videotestsrc ! video/x-raw,format=GRAY8,width=64,height=48"
/* Brightens once, by way of a fused pair, routines and a hand-over between threads. */
#define CHAIN                                                                                      \
  "cudaflip video-direction=vert ! cudaflip video-direction=vert ! " WATCH " ! queue ! " BRIGHTEN

static void caps_change_in_every_way(int is_fused) {
  const char *description = test_format("cudacvtcolor to=rgb fuse=%d ! cudaarith op=not", is_fused);
  Frame *frames[] = {frame_numbered("NV12,colorimetry=bt601", WIDTH, HEIGHT, 0),
                     frame_numbered("NV12,colorimetry=bt709", WIDTH, HEIGHT, 0),
                     frame_numbered("NV12,colorimetry=1:3:5:1", WIDTH, HEIGHT, 0),
                     frame_numbered("NV12,colorimetry=1:3:5:1", HEIGHT, WIDTH, 0),
                     frame_numbered("RGB", HEIGHT, WIDTH, 0),
                     frame_numbered("BGR", HEIGHT, WIDTH, 0),
                     frame_numbered("NV12,colorimetry=bt601", WIDTH, HEIGHT, 0)};
  Rig *rig = rig_new(description, NULL);
  FOR_EACH (frame, frames) {
    const Frame *expected = run_frame(description, *frame, NULL);
    for (int repeat = 0; repeat < 2; repeat++)
      expect_frame_equal(rig_process(rig, *frame), expected);
  }
}

/* Neither a background nor held boxes outlive a flush or new caps. */
static void camera_elements_start_afresh(int variant) {
  const Frame *frames[] = {frame_random("NV12", WIDTH, HEIGHT), frame_random("NV12", WIDTH, HEIGHT),
                           frame_random("GRAY8", HEIGHT, WIDTH),
                           frame_random("NV12", WIDTH, HEIGHT)};
  const char *description = variant ? "cudamotion method=mog2 output=mask" : CAMERA_CHAIN;
  Rig *rig = rig_new(description, NULL);
  FOR_EACH (frame, frames) {
    expect_frame_equal(rig_process(rig, *frame), run_frame(description, *frame, NULL));
    rig_process(rig, frame_random(frame_type(*frame), (*frame)->width, (*frame)->height));
    if (frame == frames)
      rig_flush(rig);
  }
}

static void back_end_changes_while_playing(int variant) {
  const char *const choices[] = {"cpu", test_has_gpu() ? "cuda" : "cpu"};
  Rig *rig = rig_new(BRIGHTEN " name=e0 ! " BRIGHTEN " name=e1", NULL);
  for (int n = 0; n < 16; n++) {
    const Frame *frame = frame_numbered("NV12", WIDTH, HEIGHT, n);
    gst_util_set_object_arg(G_OBJECT(rig_element(rig, test_format("e%d", n % 2))), "backend",
                            choices[g_rand_boolean(test_random())]);
    expect_frame_equal(rig_process(rig, frame), frame_brightened(frame_brightened(frame)));
  }
}

static void seek(Pipeline *pipeline, int frame) {
  const gint64 time = (gint64)gst_util_uint64_scale_ceil(frame, GST_SECOND, 30);
  if (!gst_element_seek_simple(pipeline->element, GST_FORMAT_TIME,
                               GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, time))
    test_abort("cannot seek to frame %d", frame);
}

static void seeks_land_on_their_frames(int variant) {
  Pipeline *pipeline = pipeline_new(test_format("%s ! " CHAIN " ! fakesink name=sink",
                                                numbered_source("NV12", WIDTH, HEIGHT, N_FRAMES)));
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  for (int round = 0; round < 10; round++) {
    TEST_SCOPE;
    pipeline_reach(pipeline, GST_STATE_PAUSED);
    /* Each seek but the last is cut short by the next. */
    int first = 0;
    for (int i = 0; i < 3; i++)
      seek(pipeline, first = g_rand_int_range(test_random(), 0, N_FRAMES));
    pipeline_reach(pipeline, GST_STATE_PLAYING);
    if (!pipeline_wait(pipeline, GST_MESSAGE_EOS))
      test_abort("%s", pipeline_stop(pipeline)->message);
    expect_brightened(recording, "NV12", WIDTH, HEIGHT, first, N_FRAMES);
  }
}

static void pauses_lose_no_frame(int variant) {
  Pipeline *pipeline = pipeline_new(test_format("%s ! " CHAIN " ! fakesink name=sink",
                                                numbered_source("NV12", WIDTH, HEIGHT, 400)));
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  while (g_async_queue_length(recording) < 300) {
    pipeline_reach(pipeline, GST_STATE_PLAYING);
    g_usleep(100);
    pipeline_reach(pipeline, GST_STATE_PAUSED);
  }
  pipeline_expect_end(pipeline);
  expect_brightened(recording, "NV12", WIDTH, HEIGHT, 0, 400);
}

static void expect_passes(Rig *rig, GstEvent *event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  gst_harness_push_event(rig->harness, event);
  gboolean has_arrived = FALSE;
  for (GstEvent *got; (got = gst_harness_try_pull_event(rig->harness)); gst_event_unref(got))
    has_arrived = GST_EVENT_TYPE(got) == type;
  test_expect(has_arrived, "the %s event is lost", gst_event_type_get_name(type));
}

static void history_survives_gaps_but_not_flushes(int variant) {
  Rig *rig = rig_new(BRIGHTEN " ! cudaarith op=absdiff operand=previous", NULL);
  const Frame *none = frame_solid("GRAY8", WIDTH, HEIGHT, (double[]){0});
  const Frame *dark = frame_solid("GRAY8", WIDTH, HEIGHT, (double[]){20});
  const Frame *bright = frame_solid("GRAY8", WIDTH, HEIGHT, (double[]){40});
  for (int round = 0; round < 3; round++) {
    expect_frame_equal(rig_process(rig, dark), none);
    expect_passes(rig, gst_event_new_gap(GST_BUFFER_PTS(rig->input) + GST_MSECOND, GST_MSECOND));
    expect_frame_equal(rig_process(rig, bright), dark);
    if (round == 1)
      expect_passes(rig, gst_event_new_eos());
    rig_flush(rig);
  }
}

typedef struct {
  GstElement *element;
  GRand *random;
  void (*act)(GstElement *element, GRand *random);
  GThread *thread;
  int n_acts, must_stop; /* atomic */
} Meddler;

static gpointer meddle(gpointer data) {
  Meddler *meddler = data;
  while (!g_atomic_int_get(&meddler->must_stop)) {
    meddler->act(meddler->element, meddler->random);
    g_atomic_int_inc(&meddler->n_acts);
  }
  return NULL;
}

static void stop_meddling(gpointer data) {
  Meddler *meddler = data;
  g_atomic_int_set(&meddler->must_stop, TRUE);
  g_thread_join(meddler->thread);
  g_rand_free(meddler->random);
  g_free(meddler);
}

/* Acts again and again, on a thread of its own, until the scope ends. */
static Meddler *start_meddling(GstElement *element, void (*act)(GstElement *, GRand *)) {
  Meddler *meddler = g_new(Meddler, 1);
  *meddler = (Meddler){element, g_rand_new_with_seed(g_rand_int(test_random())), act};
  meddler->thread = g_thread_new("meddler", meddle, meddler);
  return test_keep(meddler, stop_meddling);
}

static void change_state(GstElement *element, GRand *random) {
  gst_element_set_state(element, g_rand_int_range(random, GST_STATE_NULL, GST_STATE_PLAYING + 1));
  g_usleep(g_rand_int_range(random, 0, 4000));
}

static void states_change_from_any_thread(int variant) {
  Pipeline *pipeline = pipeline_new(TINY_SOURCE " ! " CHAIN " ! cudastats ! fakesink name=sink");
  {
    TEST_SCOPE;
    Meddler *meddler = start_meddling(pipeline->element, change_state);
    start_meddling(pipeline->element, change_state);
    while (g_atomic_int_get(&meddler->n_acts) < 300)
      g_usleep(1000);
  }
  const GError *error = pipeline_stop(pipeline);
  /* A source reports this, with stock filters too, if an event meets a pad that is shutting down.
   */
  test_expect(!error || g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED), "%s",
              error ? error->message : "");
  gst_bus_set_flushing(pipeline->bus, TRUE);
  gst_bus_set_flushing(pipeline->bus, FALSE);
  pipeline_reach(pipeline, GST_STATE_PLAYING);
  test_expect(pipeline_wait(pipeline, GST_MESSAGE_ELEMENT), "it does not play again");
}

/* An element stops its source pad first, so caps may still come in. */
static void caps_arrive_while_stopping(int variant) {
  Rig *rig = rig_new(BRIGHTEN " name=it", NULL);
  g_autoptr(GstPad) source = gst_element_get_static_pad(rig_element(rig, "it"), "src");
  rig_process(rig, frame_numbered("NV12", WIDTH, HEIGHT, 0));
  const Frame *frame = frame_numbered("NV12", HEIGHT, WIDTH, 1);
  gst_pad_set_active(source, FALSE);
  rig_push(rig, frame);
  test_expect(rig->flow == GST_FLOW_FLUSHING, "the flow is %s", gst_flow_get_name(rig->flow));
  test_expect(!rig_pop_error(rig), "an error");
}

static void set_both_numbers(GstElement *element, GRand *random) {
  const gboolean is_first = g_rand_boolean(random);
  g_object_set(element, "scale", is_first ? 1.0 : 2.0, "delta", is_first ? 100.0 : 7.0, NULL);
}

static void set_something_else(GstElement *element, GRand *random) {
  g_object_set(element, "fuse", g_rand_boolean(random), NULL);
}

static void set_direction(GstElement *element, GRand *random) {
  gst_util_set_object_arg(G_OBJECT(element), "video-direction",
                          g_rand_boolean(random) ? "90r" : "horiz");
  g_usleep(g_rand_int_range(random, 0, 2000));
}

static void set_depth(GstElement *element, GRand *random) {
  gst_util_set_object_arg(G_OBJECT(element), "depth", g_rand_boolean(random) ? "u8" : "f32");
  g_usleep(g_rand_int_range(random, 0, 2000));
}

/* Until each has come out often enough, every frame must be one of the two. */
static void expect_either(Rig *rig, const Frame *input, const Frame *results[2], int often) {
  for (int counts[2] = {0, 0}; MIN(counts[0], counts[1]) < often;) {
    TEST_SCOPE;
    const Frame *got = rig_process(rig, input);
    const int which = got->width != results[0]->width || got->depth != results[0]->depth ||
                      mat_get(got->channels[0], 0) != mat_get(results[0]->channels[0], 0);
    if (!expect_frame_equal(got, results[which]))
      test_abort("a frame has neither the old settings nor the new");
    counts[which]++;
  }
}

static void properties_change_together(int has_second_setter) {
  Rig *rig = rig_new("cudaarith name=it scale=1 delta=100", NULL);
  start_meddling(rig_element(rig, "it"), set_both_numbers);
  if (has_second_setter)
    start_meddling(rig_element(rig, "it"), set_something_else);
  const Frame *results[] = {frame_solid("GRAY8", 4, 4, (double[]){110}),
                            frame_solid("GRAY8", 4, 4, (double[]){27})};
  expect_either(rig, frame_solid("GRAY8", 4, 4, (double[]){10}), results, 3000);
}

static GstPadProbeReturn dawdle(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
  g_usleep(100);
  return GST_PAD_PROBE_OK;
}

static void set_width(GstElement *element, GRand *random) {
  g_object_set(element, "width", g_rand_boolean(random) ? 4 : 12, NULL);
}

static void properties_change_caps_at_any_moment(int variant) {
  const struct {
    const char *first, *second;
    void (*act)(GstElement *, GRand *);
  } changes[] = {{"cudaflip video-direction=horiz", "cudaflip video-direction=90r", set_direction},
                 {"cudaarith delta=1 depth=u8", "cudaarith delta=1 depth=f32", set_depth},
                 {"cudaresize width=4", "cudaresize width=12", set_width}},
    *change = &changes[variant];
  const Frame *frame = frame_numbered("GRAY8", 8, 4, 0);
  const Frame *results[] = {frame_brightened(run_frame(change->first, frame, NULL)),
                            frame_brightened(run_frame(change->second, frame, NULL))};
  Rig *rig = rig_new(test_format("cudaarith ! %s name=it ! " BRIGHTEN, change->first), NULL);
  /* So that changes fall in the middle of negotiations. */
  gst_pad_add_probe(rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, dawdle, NULL, NULL);
  start_meddling(rig_element(rig, "it"), change->act);
  expect_either(rig, frame, results, 100);
}

static void blocked_sink_does_not_stop_stopping(int variant) {
  Pipeline *pipeline = pipeline_new(TINY_SOURCE " ! " BRIGHTEN " ! queue name=queue ! " BRIGHTEN
                                                " ! appsink max-buffers=1 sync=false");
  pipeline_reach(pipeline, GST_STATE_PLAYING);
  for (guint level = 0; level < 30; g_usleep(1000))
    g_object_get(pipeline_element(pipeline, "queue"), "current-level-buffers", &level, NULL);
  const GError *error = pipeline_stop(pipeline);
  test_expect(!error, "%s", error ? error->message : "");
}

static GstPadProbeReturn offer_one_buffer(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  g_autoptr(GstBufferPool) pool = gst_video_buffer_pool_new();
  gst_query_add_allocation_pool(query, pool, 0, 1, 1);
  return GST_PAD_PROBE_HANDLED;
}

/* The application holds the only buffer of downstream's pool, so the element may be waiting. */
static void dry_pool_does_not_stop_stopping(int seeks_first) {
  Pipeline *pipeline = pipeline_new(TINY_SOURCE " ! " BRIGHTEN " ! appsink name=sink sync=false "
                                                "max-buffers=1");
  gst_pad_add_probe(pipeline_pad(pipeline, "sink", "sink"), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
                    offer_one_buffer, NULL, NULL);
  pipeline_reach(pipeline, GST_STATE_PLAYING);
  GstSample *sample = NULL;
  g_signal_emit_by_name(pipeline_element(pipeline, "sink"), "pull-sample", &sample);
  g_usleep(10000);
  if (seeks_first)
    seek(pipeline, 90);
  const GError *error = pipeline_stop(pipeline);
  test_expect(!error, "%s", error ? error->message : "");
  gst_sample_unref(sample);
}

static void history_leaves_the_source_its_only_buffer(int variant) {
  Pipeline *pipeline =
      pipeline_new("videotestsrc num-buffers=20 ! video/x-raw,format=GRAY8 ! "
                   "cudaarith name=motion op=absdiff operand=previous ! fakesink name=sink");
  gst_pad_add_probe(pipeline_pad(pipeline, "motion", "sink"), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
                    offer_one_buffer, NULL, NULL);
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  pipeline_expect_end(pipeline);
  test_expect(g_async_queue_length(recording) == 20, "frames are missing");
}

static const TestCase cases[] = {
    {"caps_change_in_every_way", caps_change_in_every_way, 2},
    {"camera_elements_start_afresh", camera_elements_start_afresh, 2},
    {"back_end_changes_while_playing", back_end_changes_while_playing},
    {"seeks_land_on_their_frames", seeks_land_on_their_frames},
    {"pauses_lose_no_frame", pauses_lose_no_frame},
    {"history_survives_gaps_but_not_flushes", history_survives_gaps_but_not_flushes},
    {"states_change_from_any_thread", states_change_from_any_thread},
    {"caps_arrive_while_stopping", caps_arrive_while_stopping},
    {"properties_change_together", properties_change_together, 2},
    {"properties_change_caps_at_any_moment", properties_change_caps_at_any_moment, 3},
    {"blocked_sink_does_not_stop_stopping", blocked_sink_does_not_stop_stopping},
    {"history_leaves_the_source_its_only_buffer", history_leaves_the_source_its_only_buffer},
    {"dry_pool_does_not_stop_stopping", dry_pool_does_not_stop_stopping, 2},
};
TEST_MAIN(cases)
