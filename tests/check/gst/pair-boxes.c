/* cudapair's boxes pad: a detector on a small branch, and its boxes on the whole frame. */
#include "support/pipeline.h"
#include "support/support.h"

#define N_FRAMES 9
#define SOURCE                                                                                     \
  "videotestsrc num-buffers=9 pattern=black ! "                                                    \
  "video/x-raw,format=GRAY8,width=640,height=360,framerate=30/1"
/* A white square at 200,120 of 64x32. */
#define SCENE SOURCE " ! cudadraw color=white thickness=99 shapes=\"rect 200,120,64,32\""
#define LENS "cudawarp camera-matrix=500,0,320;0,500,180;0,0,1 distortion=1e-9,0,0,0"
#define DETECTOR "cudathreshold ! cudablobs post-messages=false"

typedef struct {
  int n_frames, counts[N_FRAMES];
  Rect box;
} Seen;

static GstPadProbeReturn note_boxes(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Seen *seen = data;
  gpointer state = NULL;
  for (GstMeta *meta; seen->n_frames < N_FRAMES &&
                      (meta = gst_buffer_iterate_meta_filtered(
                           info->data, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));) {
    const GstVideoRegionOfInterestMeta *region = (GstVideoRegionOfInterestMeta *)meta;
    seen->box = (Rect){(int)region->x, (int)region->y, (int)region->w, (int)region->h};
    seen->counts[seen->n_frames]++;
  }
  seen->n_frames++;
  return GST_PAD_PROBE_OK;
}

static Seen play(const char *description) {
  Pipeline *pipeline = pipeline_new(description);
  Seen seen = {0};
  gst_pad_add_probe(pipeline_pad(pipeline, "p", "src"), GST_PAD_PROBE_TYPE_BUFFER, note_boxes,
                    &seen, NULL);
  gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
  pipeline_expect_end(pipeline);
  pipeline_stop(pipeline);
  fail_unless_equals_int(seen.n_frames, N_FRAMES);
  return seen;
}

static const struct {
  const char *before, *main, *side;
  Rect box;
} ways[] = {
    {"identity", "identity", "identity", {200, 120, 64, 32}},
    {"identity",
     "queue",
     "queue ! cudaresize width=160 height=160 fit=letterbox",
     {200, 120, 64, 32}},
    {"identity", "identity", "cudaresize width=90 height=90 fit=crop", {200, 120, 64, 32}},
    {"identity",
     "identity",
     "cudaresize roi=100,100,400,200 width=200 ! cudaresize width=100 height=100 fit=corner",
     {200, 120, 64, 32}},
    {"identity",
     "identity",
     "videoscale method=0 ! video/x-raw,width=320,height=180 ! cudaresize roi=80,40,80,80",
     {200, 120, 64, 32}},
    {"identity",
     "identity",
     "cudatensor width=160 height=160 fit=letterbox depth=u8 order=gray",
     {200, 120, 64, 32}},
    {"cudaresize roi=100,100,400,200", "identity", "cudaresize width=100", {100, 20, 64, 32}},
    {"identity",
     "cudaresize width=320 height=320 fit=letterbox",
     "cudaresize width=160",
     {100, 130, 32, 16}},
    {"identity",
     "identity",
     "cudaflip video-direction=90r ! cudaresize width=180",
     {200, 120, 64, 32}},
    {"identity", "cudaflip video-direction=horiz", "cudaresize width=160", {376, 120, 64, 32}},
    {"identity", "identity", "cudawarp angle=180 interpolation=nearest", {200, 120, 64, 32}},
    {"cudaflip video-direction=vert", "identity", "cudaresize width=160", {200, 208, 64, 32}},
    {"cudawarp matrix=1,0,0;0,1,0;1e-9,0,1",
     "identity",
     "cudaresize width=160",
     {200, 120, 64, 32}},
    {LENS, "identity", "cudaresize width=160", {200, 120, 64, 32}},
};

static void boxes_map_back(int variant) {
  const Seen seen =
      play(test_format(SCENE " ! %s ! tee name=t ! %s ! cudapair name=p ! videoconvert "
                             "! fakesink t. ! %s ! " DETECTOR " ! p.boxes",
                       ways[variant].before, ways[variant].main, ways[variant].side));
  FOR_EACH (count, seen.counts)
    test_expect(*count == 1, "a frame has %d boxes", *count);
  test_expect(memcmp(&seen.box, &ways[variant].box, sizeof(Rect)) == 0, "the box is %d,%d,%d,%d",
              seen.box.x, seen.box.y, seen.box.width, seen.box.height);
}

static void a_lens_on_one_branch_hides_all(int variant) {
  const Seen seen = play(SCENE " ! tee name=t ! cudapair name=p ! fakesink t. ! " LENS
                               " ! " DETECTOR " ! p.boxes");
  test_expect(seen.box.width == 640 && seen.box.height == 360, "the box is not the whole frame");
}

/* As for a second camera that hangs the other way round. */
static void a_flip_lines_up_another_source(int variant) {
  const Seen seen = play(
      SOURCE " ! cudapair name=p ! fakesink " SCENE
             " ! cudaflip video-direction=horiz ! cudaresize width=160 ! " DETECTOR " ! p.boxes");
  fail_unless_equals_int(seen.box.x, 376);
}

/* Or cudablur would take an old box for a new one. */
static void each_result_goes_to_one_frame(int variant) {
  const Seen seen = play(
      SCENE " ! cudapair name=p ! fakesink videotestsrc num-buffers=2 pattern=white "
            "timestamp-offset=100000000 ! video/x-raw,framerate=10/1 ! " DETECTOR " ! p.boxes");
  for (int i = 0; i < N_FRAMES; i++)
    test_expect(seen.counts[i] == (i == 3 || i == 6), "frame %d has %d boxes", i, seen.counts[i]);
  test_expect(seen.box.width == 640 && seen.box.height == 360, "the box is not the whole frame");
}

static void live_frames_outlast_a_silent_detector(int variant) {
  const Seen seen = play("videotestsrc is-live=true num-buffers=9 ! cudapair name=p ! fakesink "
                         "appsrc is-live=true format=time ! p.boxes");
  FOR_EACH (count, seen.counts)
    test_expect(*count == 0, "a frame has %d boxes", *count);
}

/* An empty result spares the frame, where no result would blur all of it. */
static void empty_results_come_along(int variant) {
  Pipeline *pipeline = pipeline_new(
      "videotestsrc num-buffers=1 pattern=checkers-1 ! video/x-raw,format=RGB,width=64,height=48 ! "
      "tee name=t ! cudapair name=p ! cudablur regions=meta ! fakesink name=sink "
      "t. ! cudaresize width=16 ! cudaarith op=and scalar=0 ! " DETECTOR " ! p.boxes");
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
  pipeline_expect_end(pipeline);
  test_expect(mat_largest(recording_pop(recording)->channels[0]) == 255, "the frame is blurred");
}

static const TestCase cases[] = {
    {"boxes_map_back", boxes_map_back, G_N_ELEMENTS(ways)},
    {"a_lens_on_one_branch_hides_all", a_lens_on_one_branch_hides_all},
    {"a_flip_lines_up_another_source", a_flip_lines_up_another_source},
    {"each_result_goes_to_one_frame", each_result_goes_to_one_frame},
    {"live_frames_outlast_a_silent_detector", live_frames_outlast_a_silent_detector},
    {"empty_results_come_along", empty_results_come_along},
};
TEST_MAIN(cases)
