/* cudadraw, against its geometry, and against GStreamer's own conversions and blending. */
#include "support/pipeline.h"
#include "support/support.h"

#ifdef GCV_HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDTH 322
#define HEIGHT 122
#define PLAIN "cudadraw caption=\"\" color=200,100,50"
#define SHAPES "shapes=\"line -20,7,400,90; polygon 9,9,31,140,200,60; rect 301,101,40,40\""

typedef struct {
  Rect rect;
  const char *label;
  double score;
  int id;
} Box;

static GstBuffer *with_boxes(const Frame *frame, Layout layout, const Box *boxes, int count) {
  GstBuffer *buffer = buffer_from_frame(frame, layout);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  for (const Box *box = boxes; box < boxes + count; box++) {
    GstVideoRegionOfInterestMeta *region = gst_buffer_add_video_region_of_interest_meta(
        buffer, box->label, box->rect.x + (crop ? crop->x : 0), box->rect.y + (crop ? crop->y : 0),
        box->rect.width, box->rect.height);
    if (box->score)
      gst_video_region_of_interest_meta_add_param(
          region, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, box->score, NULL));
    if (box->id)
      gst_video_region_of_interest_meta_add_param(
          region, gst_structure_new("object_id", "id", G_TYPE_INT, box->id, NULL));
  }
  return buffer;
}

static Frame *draw_next(Rig *rig, const Frame *frame, const Box *boxes, int count) {
  rig_push_buffer(rig, frame, with_boxes(frame, rig->setup.layout, boxes, count));
  return rig_pull(rig);
}

static Frame *draw(const char *description, const Frame *frame, const Box *boxes, int count) {
  return draw_next(rig_new(description, NULL), frame, boxes, count);
}

static gboolean holds(Rect rect, int x, int y, int inset) {
  return x >= rect.x + inset && y >= rect.y + inset && x < rect.x + rect.width - inset &&
         y < rect.y + rect.height - inset;
}

static int count_changes(const Frame *a, const Frame *b, Rect where) {
  int count = 0;
  for (int i = 0; i < a->width * a->height; i++)
    count += holds(where, i % a->width, i / a->width, 0) &&
             mat_get(a->channels[0], i) != mat_get(b->channels[0], i);
  return count;
}

static const Rect everywhere = {0, 0, 16384, 16384};

static const Box scattered[] = {{{11, 31, 60, 41}, "car", 0.87, 12},
                                {{100, 40, 3, 2}, "person", 0.25},
                                {{-9, 90, 50, 80}},
                                {{290, -4, 90, 33}, "traffic light", .id = 7},
                                {{1000, 0, 5, 5}, "far"}};

/* Each sample is painted by the share of its pixels that an outline covers. */
static void outlines_in_every_format(int index) {
  const char *type = video_formats[index];
  const Frame *frame = frame_random(type, WIDTH - index % 2, HEIGHT - index % 2);
  const Frame *color = run_frame(
      "cudacvtcolor backend=cpu",
      frame_solid("f32c3,space=rgb", 4, 4, (double[]){200 / 255., 100 / 255., 50 / 255.}),
      &(Setup){.downstream = test_format("video/x-raw,format=%s%s", type,
                                         frame_is_yuv(frame) ? ",colorimetry=bt601" : "")});
  Frame *expected = frame_copy(frame);
  for (int c = 0; c < frame->n_channels; c++) {
    Mat *samples = expected->channels[c];
    const int across = 1 << frame_x_shift(frame, c), down = 1 << frame_y_shift(frame, c);
    for (int i = 0; i < samples->width * samples->height; i++) {
      double share = 0;
      FOR_EACH (box, scattered)
        for (int k = 0; k < across * down; k++) {
          const int x = MIN(i % samples->width * across + k % across, frame->width - 1);
          const int y = MIN(i / samples->width * down + k / across, frame->height - 1);
          share += (holds(box->rect, x, y, 0) && !holds(box->rect, x, y, 3)) / (1. * across * down);
        }
      mat_set(samples, i,
              mat_get(samples, i) * (1 - share) + mat_get(color->channels[c], 0) * share);
    }
  }
  frame_quantize(expected);
  Rig *rig = rig_new(PLAIN " thickness=3", &(Setup){index % N_LAYOUTS});
  const int step = frame->depth == U8 ? 1 : 1 << (16 - frame->video->depth[0]);
  expect_frame_near(draw_next(rig, frame, scattered, G_N_ELEMENTS(scattered)), expected, step);
}

static void lines_follow_their_distance(int variant) {
  const Frame *black = frame_new("GRAY8", WIDTH, HEIGHT);
  for (int n = 0; n < 20; n++) {
    TEST_SCOPE;
    int ends[4];
    FOR_EACH (end, ends)
      *end = g_rand_int_range(test_random(), -40, end - ends == 1 || end - ends == 3 ? 160 : 360);
    const int thickness = 1 + 2 * (n % 4);
    const double dx = ends[2] - ends[0], dy = ends[3] - ends[1];
    Frame *expected = frame_copy(black);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
      const int row = i / WIDTH;
      const double x = i % WIDTH - ends[0], y = row - ends[1];
      const double along = CLAMP((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1);
      mat_set(expected->channels[0], i,
              255 * ((thickness + 1) / 2. - hypot(x - along * dx, y - along * dy)));
    }
    expect_frame_near(run_frame(test_format("cudadraw color=white thickness=%d shapes=\"line "
                                            "%d,%d,%d,%d\"",
                                            thickness, ends[0], ends[1], ends[2], ends[3]),
                                black, NULL),
                      expected, 1);
  }
}

static const char *const mixed_types[] = {"NV12",      "RGBA", "I420", "P010_10LE", "YUY2",
                                          "GRAY16_LE", "v210", "Y41B", "A420",      "RGB10A2_LE"};

static void back_ends_and_fusion_agree(int variant) {
  const Frame *frame = frame_random(mixed_types[variant], WIDTH, HEIGHT);
  Box many[300];
  FOR_EACH (box, many)
    *box = (Box){{g_rand_int_range(test_random(), -9, WIDTH),
                  g_rand_int_range(test_random(), 0, HEIGHT), 23, 17},
                 "cat",
                 0.5,
                 (int)(box - many)};
  const char *chain = "cudaarith op=not fuse=%s ! cudadraw text=Gate " SHAPES " %s ! cudaflip "
                      "video-direction=vert";
  expect_frame_equal(
      draw(test_format(chain, "true", ""), frame, many, G_N_ELEMENTS(many)),
      draw(test_format(chain, "false", "fuse=false backend=cpu"), frame, many, G_N_ELEMENTS(many)));
}

static GstPadProbeReturn note_memory(GstPad *pad, GstPadProbeInfo *info, gpointer memory) {
  *(GstMemory **)memory = gst_buffer_peek_memory(info->data, 0);
  return GST_PAD_PROBE_OK;
}

static void watch_memory(Rig *rig, const char *name, GstMemory **memory) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(rig_element(rig, "it"), name);
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, note_memory, memory, NULL);
}

static void works_in_place(int variant) {
  const Frame *frame = frame_random(mixed_types[variant], WIDTH, HEIGHT);
  const char *memory = test_has_gpu() ? "video/x-raw(memory:CUDAMemory)" : "video/x-raw";
  Rig *rig =
      rig_new(test_format("cudaflip video-direction=vert ! capsfilter caps=\"%s\" ! cudadraw "
                          "name=it " SHAPES " ! capsfilter caps=\"%s\" ! cudaflip "
                          "video-direction=vert",
                          memory, memory),
              NULL);
  GstMemory *before = NULL, *after = NULL;
  watch_memory(rig, "sink", &before);
  watch_memory(rig, "src", &after);
  const Frame *expected =
      draw("cudaflip video-direction=vert ! cudadraw " SHAPES " ! cudaflip video-direction=vert",
           frame, scattered, G_N_ELEMENTS(scattered));
  for (int i = 0; i < 3; i++) {
    expect_frame_equal(draw_next(rig, frame, scattered, G_N_ELEMENTS(scattered)), expected);
    test_expect(before == after, "it made a new frame");
  }
}

static void other_branches_never_see_it(int variant) {
  Pipeline *pipeline = pipeline_new(
      "videotestsrc num-buffers=30 pattern=black ! video/x-raw,format=GRAY8,width=64,height=48 ! "
      "cudaarith op=and scalar=0 ! tee name=t ! queue ! cudadraw shapes=\"rect 0,0,9,9\" ! "
      "fakesink "
      "t. ! queue ! identity sleep-time=2000 ! cudaarith op=not ! fakesink name=clean");
  GAsyncQueue *recording = pipeline_record(pipeline, "clean");
  gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
  pipeline_expect_end(pipeline);
  for (int i = 0; i < 30; i++)
    expect_frame_equal(recording_pop(recording), frame_solid("GRAY8", 64, 48, (double[]){255}));
}

static gboolean draws_alike(const char *first, Box one, const char *second, Box other) {
  TEST_SCOPE;
  const Frame *frame = frame_new("RGB", WIDTH, HEIGHT);
  const Mat *a = frame_to_mat(draw(first, frame, &one, 1));
  const Mat *b = frame_to_mat(draw(second, frame, &other, 1));
  return memcmp(a->data, b->data, mat_length(a)) == 0;
}

static void captions_say_what_is_known(int variant) {
  const Rect rect = {20, 50, 80, 40};
  const struct {
    const char *caption;
    Box box;
    const char *same_label;
  } rows[] = {{"{label}", {rect, "car", 0.87, 12}, "car"},
              {"{score}", {rect, "car", 0.874}, "0.87"},
              {"{SCORE}", {rect, "car", 0.05}, "0.05"},
              {"#{id}", {rect, "car", .id = 120}, "#120"},
              {"{label} {score} #{id}", {rect, "car"}, "car"},
              {"no  parking", {rect, "car"}, "no  parking"},
              {"{{{label}}}", {rect, "{id}"}, "{{id}}"},
              {"{label}", {rect, "a\nb"}, "a b"},
              {"{label}", {rect, "a\xff"}, "a\xef\xbf\xbd"}};
  FOR_EACH (row, rows)
    test_expect(draws_alike(test_format("cudadraw color=red caption=\"%s\"", row->caption),
                            row->box, "cudadraw color=red", (Box){rect, row->same_label}),
                "it does not say %s", row->same_label);
  const char *const others[] = {"<b>car</b>", "car%s%n", "cat", "\xd7\xa8\xd7\x9b\xd7\x91"};
  FOR_EACH (other, others)
    test_expect(!draws_alike("cudadraw color=red", (Box){rect, *other}, "cudadraw color=red",
                             (Box){rect, "car"}),
                "%s looks like car", *other);

  const Frame *frame = frame_new("GRAY8", WIDTH, HEIGHT);
  const Frame *got = draw("cudadraw color=white", frame, &(Box){rect, "car"}, 1);
  test_expect(count_changes(got, frame, (Rect){20, 30, 30, 20}) > 100, "nothing is above the box");
  test_expect(count_changes(got, frame, (Rect){21, 51, 78, 38}) == 0, "the box is not empty");
}

static void colours_follow_tracks_or_labels(int variant) {
  const Rect rect = {20, 50, 80, 40};
  const char *bare = "cudadraw caption=\"\"";
  test_expect(draws_alike(bare, (Box){rect, "car", .id = 5}, bare, (Box){rect, "bus", .id = 5}),
              "a track changes colour");
  test_expect(!draws_alike(bare, (Box){rect, "car", .id = 5}, bare, (Box){rect, "car", .id = 6}),
              "two tracks have one colour");
  test_expect(!draws_alike(bare, (Box){rect, "car"}, bare, (Box){rect, "person"}),
              "two labels have one colour");
  const char *const reds[] = {"#ff0000", "#FF0000FF", "255,0,0", "(255, 0, 0)", " Red "};
  FOR_EACH (red, reds)
    test_expect(draws_alike("cudadraw color=red", (Box){rect},
                            test_format("cudadraw color=\"%s\"", *red), (Box){rect}),
                "%s is not red", *red);
}

static void labels_and_scores_choose(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  const int count = G_N_ELEMENTS(scattered);
  expect_frame_equal(draw("cudadraw labels=\"traffic light, bus\"", frame, scattered, count),
                     draw("cudadraw", frame, &scattered[3], 1));
  const Box sure[] = {scattered[0], scattered[2], scattered[3]};
  expect_frame_equal(draw("cudadraw min-score=0.87", frame, scattered, count),
                     draw("cudadraw", frame, sure, G_N_ELEMENTS(sure)));
}

static void boxes_stay_between_results(int variant) {
  const Frame *frame = frame_random("GRAY8", WIDTH, HEIGHT);
  Rig *rig = rig_new("cudadraw", NULL);
  const Frame *drawn = draw_next(rig, frame, scattered, 1);
  for (int i = 1; i < 9; i++)
    expect_frame_equal(draw_next(rig, frame, NULL, 0), i <= 6 ? drawn : frame);
  draw_next(rig, frame, scattered, 1);
  expect_frame_equal(draw_next(rig, frame, &(Box){0}, 1), frame);
}

static void text_holds_the_stream_time(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  Rig *rig = rig_new("cudadraw text=\"Gate %s {time}\"", NULL);
  rig_process(rig, frame);
  const Frame *expected = run_frame("cudadraw text=\"Gate %s 0:00:00.033\"", frame, NULL);
  expect_frame_equal(rig_process(rig, frame), expected);
  test_expect(count_changes(expected, frame, everywhere) > 500, "there is no text");
  const Frame *shortest = run_frame("cudadraw text=0", frame, NULL);
  test_expect(count_changes(run_frame("cudadraw text=\"{date} {clock}\"", frame, NULL), frame,
                            everywhere) > 5 * count_changes(shortest, frame, everywhere),
              "there is no date");
}

/* Large captions fill the atlas several times, and those of the last frame need a larger one. */
static void captions_outlast_the_cache(int variant) {
  const Frame *frame = frame_new("GRAY8", 1200, 500);
  const char *description = "cudadraw font=400";
  Rig *rig = rig_new(description, NULL);
  Box boxes[14];
  for (int n = 0; n < 12; n++) {
    TEST_SCOPE;
    const int count = n == 11 ? G_N_ELEMENTS(boxes) : 2;
    for (int i = 0; i < count; i++)
      boxes[i] = (Box){{0, 499, 9, 9}, test_format("%d-%d", 100 + n % 9, i)};
    expect_frame_equal(draw_next(rig, frame, boxes, count),
                       draw(test_format("%s backend=cpu", description), frame, boxes, count));
  }
}

static void blends_overlays_as_gstreamer_does(int variant) {
  const Frame *frame = frame_random("RGB", WIDTH, HEIGHT);
  g_autoptr(GstBuffer) pixels = buffer_from_frame(frame_random("BGRA", 50, 20), LAYOUT_DEFAULT);
  gst_buffer_add_video_meta(pixels, 0, GST_VIDEO_FORMAT_BGRA, 50, 20);
  g_autoptr(GstVideoOverlayRectangle) rectangle = gst_video_overlay_rectangle_new_raw(
      pixels, variant ? 290 : 7, 5, variant ? 100 : 50, variant ? 40 : 20, 0);
  g_autoptr(GstVideoOverlayComposition) composition = gst_video_overlay_composition_new(rectangle);

  Rig *rig = rig_new("cudadraw", NULL);
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  gst_buffer_add_video_overlay_composition_meta(buffer, composition);
  rig_push_buffer(rig, frame, buffer);
  const Frame *got = rig_pull(rig);
  test_expect(!gst_buffer_get_video_overlay_composition_meta(rig->output), "the meta stays");

  g_autoptr(GstBuffer) stock = buffer_from_frame(frame, LAYOUT_DEFAULT);
  GstVideoInfo info;
  GstVideoFrame mapped;
  gst_video_info_from_caps(&info, frame->caps);
  gst_video_frame_map(&mapped, &info, stock, GST_MAP_READWRITE);
  gst_video_overlay_composition_blend(composition, &mapped);
  gst_video_frame_unmap(&mapped);
  expect_frame_near(got, buffer_to_frame(stock, frame->caps, FALSE), 1);
}

static GstPadProbeReturn count_overlays(GstPad *pad, GstPadProbeInfo *info, gpointer count) {
  *(int *)count += gst_buffer_get_video_overlay_composition_meta(info->data) != NULL;
  return GST_PAD_PROBE_OK;
}

static void textoverlay_leaves_the_blending_to_it(int variant) {
  test_skip_without_element("textoverlay");
  Pipeline *pipeline = pipeline_new(test_format(
      "videotestsrc num-buffers=3 pattern=black ! video/x-raw,format=NV12 ! cudaflip "
      "video-direction=horiz ! capsfilter caps=\"%s\" ! textoverlay text=Hello font-desc=60 ! "
      "cudadraw name=it ! "
      "fakesink name=sink",
      test_has_gpu() ? "video/x-raw(memory:CUDAMemory)" : "video/x-raw"));
  int count = 0;
  gst_pad_add_probe(pipeline_pad(pipeline, "it", "sink"), GST_PAD_PROBE_TYPE_BUFFER, count_overlays,
                    &count, NULL);
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
  pipeline_expect_end(pipeline);
  test_expect(count == 3, "%d frames came with an overlay", count);
  test_expect(mat_largest(recording_pop(recording)->channels[0]) > 200, "there is no text");
}

static void tints_masks(int variant) {
#if defined(GCV_HAVE_ANALYTICS) && GST_CHECK_VERSION(1, 26, 0)
  const Frame *frame = frame_new("RGB", 40, 20);
  GstBuffer *mask =
      buffer_from_frame(frame_of_values("GRAY8", 4, 1, (double[]){0, 1, 2, 0}), LAYOUT_DEFAULT);
  gst_buffer_add_video_meta(mask, 0, GST_VIDEO_FORMAT_GRAY8, 4, 1);
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  GstAnalyticsRelationMeta *meta = gst_buffer_add_analytics_relation_meta(buffer);
  GstAnalyticsMtd regions, box;
  gst_analytics_relation_meta_add_segmentation_mtd(meta, mask, GST_SEGMENTATION_TYPE_SEMANTIC, 3,
                                                   (guint[]){0, 1, 2}, 4, 2, 32, 16, &regions);
  if (variant) {
    gst_analytics_relation_meta_add_od_mtd(meta, 0, 0, 0, 2, 2, 1, &box);
    gst_analytics_relation_meta_set_relation(meta, GST_ANALYTICS_REL_TYPE_RELATE_TO, box.id,
                                             regions.id);
  }
  Rig *rig = rig_new("cudadraw caption=\"\" color=white", NULL);
  rig_push_buffer(rig, frame, buffer);
  const Frame *got = rig_pull(rig);
  const Rect area = {12, 2, 16, 16};
  const Frame *green = frame_from_mat("GRAY8", got->channels[1]);
  const Frame *black = frame_new("GRAY8", 40, 20);
  test_expect(count_changes(green, black, area) == 256 &&
                  count_changes(green, black, (Rect){2, 0, 38, 20}) == 256,
              "the tint is not where the mask is");
  const double first = mat_get(got->channels[1], 5 * 40 + 12),
               second = mat_get(got->channels[1], 5 * 40 + 27);
  test_expect(variant ? first == 112 && second == 112 : first != second, "the tints are %g and %g",
              first, second);
#else
  test_skip("This GStreamer has no segmentation masks.");
#endif
}

static void white_on_hdr_is_that_of_graphics(int variant) {
  const Frame *got = run_frame("cudadraw color=white shapes=\"rect 0,0,4,4\"",
                               frame_new("P010_10LE,colorimetry=bt2100-pq", 8, 8),
                               &(Setup){.downstream = "video/x-raw,format=P010_10LE"});
  test_expect(mat_get(got->channels[0], 0) == 572 * 64, "luma is %g",
              mat_get(got->channels[0], 0) / 64);
}

static void shapes_read_as_typed(int variant) {
  const Frame *frame = frame_new("GRAY8", 64, 48);
  const Frame *expected = run_frame("cudadraw shapes=\"rectangle 1,2,30,20; line 5,5,60,9; line "
                                    "60,9,20,40; line 20,40,5,5\"",
                                    frame, NULL);
  const char *const forms[] = {"Rect: 1 2 30 20;polygon 5,5,60,9,20,40;",
                               "rect(1, 2, 30, 20)\npolygon [[5, 5],\n [60, 9],\n [20, 40]]",
                               "rect 1,2,30,20 ; line 5,5,60,9,20,40,5,5"};
  FOR_EACH (form, forms)
    expect_frame_equal(run_frame(test_format("cudadraw shapes=\"%s\"", *form), frame, NULL),
                       expected);
}

static void bad_settings(int variant) {
  const char *const rows[][2] = {
      {"color=reddish", "color takes"},
      {"color=1,2,300", "color takes"},
      {"color=0.5,0.5,0.5", "color takes"},
      {"shapes=1,2,3,4", "Shape 1"},
      {"shapes=\"line 1,2,3,4; circle 1,2,3\"", "Shape 2"},
      {"shapes=\"polygon 1,2,3,4\"", "Shape 1"},
      {"shapes=\"line 0,0,1e30,0\"", "Shape 1"},
      {"caption=\"a {name}\"", "caption has an unknown field at column 3"},
      {"text={label}", "{date}, {clock}, {time}"},
      {"font=\"Sans 900\"", "font takes sizes"},
      {"min-score=50", "min-score"}};
  FOR_EACH (row, rows)
    expect_error_with((*row)[1], test_format("cudadraw %s", (*row)[0]), frame_new("RGB", 8, 8),
                      NULL);
  expect_error_with("cudadraw", "cudadraw", frame_new("f32c2", 8, 8), NULL);
}

static const TestCase cases[] = {
    {"outlines_in_every_format", outlines_in_every_format, N_VIDEO_FORMATS},
    {"lines_follow_their_distance", lines_follow_their_distance},
    {"back_ends_and_fusion_agree", back_ends_and_fusion_agree, G_N_ELEMENTS(mixed_types)},
    {"works_in_place", works_in_place, G_N_ELEMENTS(mixed_types)},
    {"other_branches_never_see_it", other_branches_never_see_it},
    {"captions_say_what_is_known", captions_say_what_is_known},
    {"colours_follow_tracks_or_labels", colours_follow_tracks_or_labels},
    {"labels_and_scores_choose", labels_and_scores_choose},
    {"boxes_stay_between_results", boxes_stay_between_results},
    {"text_holds_the_stream_time", text_holds_the_stream_time},
    {"captions_outlast_the_cache", captions_outlast_the_cache},
    {"blends_overlays_as_gstreamer_does", blends_overlays_as_gstreamer_does, 2},
    {"textoverlay_leaves_the_blending_to_it", textoverlay_leaves_the_blending_to_it},
    {"tints_masks", tints_masks, 2},
    {"white_on_hdr_is_that_of_graphics", white_on_hdr_is_that_of_graphics},
    {"shapes_read_as_typed", shapes_read_as_typed},
    {"bad_settings", bad_settings},
};
TEST_MAIN(cases)
