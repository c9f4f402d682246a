/* cudablur's lookahead: what it hides, and that the stream stays whole while frames wait. */
#include "support/hiding.h"
#include "support/pipeline.h"

#define LOOKAHEAD (100 * GST_MSECOND)
#define AHEAD HIDE " lookahead=100000000"
#define N_WAITING 3

static const Rect face = {40, 40, 20, 24};

static void push(Rig *rig, int count, const Rect *box) {
  for (int i = 0; i < count; i++)
    push_scene(rig, scene_new(SCENE_WIDTH, SCENE_HEIGHT), box);
}

static void expect_received(Rig *rig, guint count) {
  const guint got = gst_harness_buffers_received(rig->harness);
  if (got != count)
    test_abort("%u frames have left, expected %u", got, count);
}

static void end(Rig *rig) {
  gst_harness_push_event(rig->harness, gst_event_new_eos());
}

static void hides_before_the_first_box(int variant) {
  const char *const chains[] = {AHEAD, "cudaarith op=not ! " AHEAD " ! cudaarith op=not"};
  Rig *rig = rig_new(chains[variant / N_LAYOUTS], &(Setup){variant % N_LAYOUTS});
  push(rig, 6, &nobody);
  for (Rect box = face; box.x < face.x + 20; box.x += 4)
    push(rig, 1, &box);
  expect_received(rig, 11 - N_WAITING);
  end(rig);
  expect_received(rig, 11);
  for (int i = 0; i < 11; i++) {
    const Frame *got = rig_pull(rig);
    const Rect box = {face.x + 4 * MAX(i - 6, 0), face.y, face.width, face.height};
    test_expect(GST_BUFFER_PTS(rig->output) == (guint64)i * GST_SECOND / 30,
                "frame %d is misplaced", i);
    test_expect(i < 6 - N_WAITING ? count_hidden(got) == 0 : count_sharp(got, box) == 0,
                "frame %d is wrong", i);
    const GstVideoRegionOfInterestMeta *meta =
        gst_buffer_get_video_region_of_interest_meta(rig->output);
    test_expect(i < 6 || (count_hidden(got) == box.width * box.height && (int)meta->x == box.x),
                "frame %d has not just its own box", i);
  }
}

static void is_latency(int variant) {
  Rig *rig = rig_new(HIDE, NULL);
  gst_harness_set_upstream_latency(rig->harness, GST_MSECOND);
  gst_harness_set_live(rig->harness, TRUE);
  test_expect(gst_harness_query_latency(rig->harness) == GST_MSECOND, "the default has latency");
  g_object_set(rig_element(rig, "it"), "lookahead", LOOKAHEAD, NULL);
  test_expect(gst_harness_query_latency(rig->harness) == GST_MSECOND + LOOKAHEAD, "it is not told");
}

static GstPadProbeReturn log_item(GstPad *pad, GstPadProbeInfo *info, gpointer log) {
  g_string_append_printf(log, "%s ",
                         GST_IS_BUFFER(info->data) ? "frame" : GST_EVENT_TYPE_NAME(info->data));
  return GST_PAD_PROBE_OK;
}

static void free_log(gpointer log) {
  g_string_free(log, TRUE);
}

static void events_keep_their_places(int variant) {
  const char *const expected[] = {"frame tag frame eos ", "frame tag frame segment ",
                                  "frame tag frame caps ", "frame tag frame gap ",
                                  "frame tag frame segment-done "};
  Rig *rig = rig_new(AHEAD, NULL);
  push(rig, 1, &face);
  GString *log = g_string_new(NULL);
  gst_pad_add_probe(rig->harness->sinkpad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, log_item, log,
                    free_log);
  gst_harness_push_event(rig->harness,
                         gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, "a", NULL)));
  push(rig, 1, &face);
  test_expect(log->len == 0, "\"%s\" came early", log->str);

  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.base = GST_SECOND;
  if (variant == 2)
    push_scene(rig, scene_new(64, 64), &face);
  else if (variant == 5)
    rig_flush(rig);
  else
    gst_harness_push_event(rig->harness, variant == 0   ? gst_event_new_eos()
                                         : variant == 1 ? gst_event_new_segment(&segment)
                                         : variant == 3
                                             ? gst_event_new_gap(GST_SECOND / 15, GST_SECOND)
                                             : gst_event_new_segment_done(GST_FORMAT_TIME, 0));
  if (variant < 5) {
    test_expect(g_str_equal(log->str, expected[variant]), "got \"%s\"", log->str);
    return;
  }
  end(rig);
  test_expect(!strstr(log->str, "frame") && strstr(log->str, "tag"), "got \"%s\"", log->str);
}

static void crop_changes_size(int variant) {
  Rig *rig = rig_new(AHEAD, &(Setup){LAYOUT_CROPPED});
  push(rig, 2, &face);
  const Frame *scene = scene_new(SCENE_WIDTH, SCENE_HEIGHT);
  GstBuffer *buffer = buffer_from_frame(scene, LAYOUT_CROPPED);
  gst_buffer_get_video_crop_meta(buffer)->width /= 2;
  rig_push_buffer(rig, scene, buffer);
  expect_received(rig, 2);
  end(rig);
  expect_received(rig, 3);
  test_expect(!rig_pop_error(rig), "there is an error");
}

static void frames_keep_their_settings(int variant) {
  Rig *rig = rig_new(AHEAD, NULL);
  push(rig, 2, &face);
  GObject *blur = G_OBJECT(rig_element(rig, "it"));
  g_object_set(blur, "lookahead", (guint64)0, "margin", 4., NULL);
  if (variant)
    gst_util_set_object_arg(blur, "backend", "cpu");
  push(rig, 1, &face);
  expect_received(rig, 3);
  for (int i = 0; i < 3; i++) {
    const int more = i == 2 ? 8 : 0;
    test_expect(count_hidden(rig_pull(rig)) == (face.width + more) * (face.height + more),
                "frame %d is wrong", i);
  }
}

static void count_freed(gpointer count, GstMiniObject *memory) {
  g_atomic_int_inc((int *)count);
}

/* Neither a frame nor its mask may stay, or a pool of two would run dry. */
static void holds_nothing_of_upstream(int variant) {
  const Frame *scene = scene_new(SCENE_WIDTH, SCENE_HEIGHT);
  Frame *mask = frame_new("GRAY8", SCENE_WIDTH, SCENE_HEIGHT);
  for (int i = 0; i < SCENE_WIDTH * SCENE_HEIGHT / 2; i++)
    mat_set(mask->channels[0], i, 255);
  static int n_freed;
  n_freed = 0;
  Rig *rig = rig_new(HIDE " lookahead=1000000000", &(Setup){.mask = mask});
  push_scene(rig, scene, NULL);
  for (int i = 1; i <= 20; i++) {
    GstHarness *const harnesses[] = {rig->mask_harness, rig->harness};
    FOR_EACH (harness, harnesses) {
      GstBuffer *buffer =
          buffer_from_frame(*harness == rig->harness ? scene : mask, LAYOUT_DEFAULT);
      GST_BUFFER_PTS(buffer) = i * GST_SECOND / 30;
      GST_BUFFER_DURATION(buffer) = GST_SECOND / 30;
      gst_mini_object_weak_ref(GST_MINI_OBJECT(gst_buffer_peek_memory(buffer, 0)), count_freed,
                               &n_freed);
      gst_harness_push(*harness, buffer);
    }
  }
  expect_received(rig, 0);
  test_expect(g_atomic_int_get(&n_freed) >= 38, "only %d of 40 buffers are free", n_freed);
  end(rig);
  for (int i = 0; i <= 20; i++)
    test_expect(count_hidden(rig_pull(rig)) == SCENE_WIDTH * SCENE_HEIGHT / 2, "%d lost its mask",
                i);
}

static void is_bounded(int variant) {
  const Frame *scene = scene_new(8, 8);
  Rig *rig = rig_new(AHEAD, NULL);
  push_scene(rig, scene, &nobody);
  for (int i = 1; i < 1030; i++) {
    GstBuffer *buffer = add_box(buffer_from_frame(scene, LAYOUT_DEFAULT), "face", nobody);
    GST_BUFFER_PTS(buffer) = i;
    GST_BUFFER_DURATION(buffer) = 1;
    gst_harness_push(rig->harness, buffer);
  }
  expect_received(rig, 1030 - 1024);
  test_expect(count_sharp(rig_pull(rig), everything) == 0, "a frame left early and sharp");
  expect_one_warning(rig, "lookahead");
}

static void seeks_while_playing(int variant) {
  Pipeline *pipeline =
      pipeline_new("videotestsrc pattern=ball ! video/x-raw,format=NV12 ! cudablobs "
                   "! " AHEAD " ! fakesink name=sink");
  for (int second = 0; second < 4; second++) {
    pipeline_reach(pipeline, GST_STATE_PAUSED);
    g_autoptr(GstSample) sample = NULL;
    g_object_get(pipeline_element(pipeline, "sink"), "last-sample", &sample, NULL);
    test_expect(GST_BUFFER_PTS(gst_sample_get_buffer(sample)) == (guint64)second * GST_SECOND,
                "a frame from before the seek shows");
    gst_element_seek_simple(pipeline->element, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                            (second + 1) * GST_SECOND);
  }
  test_expect(!pipeline_stop(pipeline), "there is an error");
}

static void bad_settings(int variant) {
  const Frame *scene = scene_new(8, 8);
  expect_error_with("needs regions=meta", "cudablur lookahead=1", scene, NULL);
  expect_error_with("up to 10 seconds", HIDE " lookahead=10000000001", scene, NULL);
}

static const TestCase cases[] = {
    {"hides_before_the_first_box", hides_before_the_first_box, 2 * N_LAYOUTS},
    {"is_latency", is_latency},
    {"events_keep_their_places", events_keep_their_places, 6},
    {"crop_changes_size", crop_changes_size},
    {"frames_keep_their_settings", frames_keep_their_settings, 2},
    {"holds_nothing_of_upstream", holds_nothing_of_upstream},
    {"is_bounded", is_bounded},
    {"seeks_while_playing", seeks_while_playing},
    {"bad_settings", bad_settings},
};
TEST_MAIN(cases)
