/* cudaflip against flip, transpose and rotate. */
#include "support/support.h"

typedef struct {
  const char *name, *tag;
  gboolean transposes;
} Direction;

static const Direction directions[] = {
    {"identity", "rotate-0"},           {"180", "rotate-180"},
    {"horiz", "flip-rotate-0"},         {"vert", "flip-rotate-180"},
    {"90r", "rotate-90", TRUE},         {"90l", "rotate-270", TRUE},
    {"ul-lr", "flip-rotate-270", TRUE}, {"ur-ll", "flip-rotate-90", TRUE},
};

static const char *description_of(const Direction *direction) {
  return test_format("cudaflip video-direction=%s", direction->name);
}

static Frame *flipped(const Frame *frame, const Direction *direction) {
  Frame *expected = direction->transposes ? frame_new_like(frame, frame->height, frame->width)
                                          : frame_new_like(frame, frame->width, frame->height);
  for (int c = 0; c < frame->n_channels; c++) {
    /* Transposed 4:2:2 chroma is resampled, and the tests keep it flat. */
    if (direction->transposes && frame_x_shift(frame, c) != frame_y_shift(frame, c))
      mat_fill(expected->channels[c], mat_get(frame->channels[c], 0));
    else
      expected->channels[c] = opencv_flip(frame->channels[c], direction->name);
  }
  return expected;
}

static void check(const Direction *direction, const char *type) {
  for (int i = 0; i < N_SHAPES; i++) {
    TEST_SCOPE;
    Shape shape = random_shape(i);
    /* Only then does centred chroma land on its sites. */
    if (frame_is_yuv(frame_new(type, 2, 2)))
      shape = (Shape){shape.width + 1, shape.height + 1, shape.layout};
    const Frame *frame = frame_random(type, shape.width, shape.height);
    for (int c = 0; c < frame->n_channels; c++)
      if (direction->transposes && frame_x_shift(frame, c) != frame_y_shift(frame, c))
        mat_fill(frame->channels[c], mat_get(frame->channels[c], 0));
    expect_frame_equal(run_frame(description_of(direction), frame, &(Setup){shape.layout}),
                       flipped(frame, direction));
  }
}

static void every_direction(int variant) {
  const char *const types[] = {"u8c1",  "u8c3",  "u8c4",  "s8c2",  "u16c3",
                               "s16c1", "s32c2", "f32c1", "f64c4", "NV12"};
  FOR_EACH (type, types)
    check(&directions[variant], *type);
  const Point sizes[] = {{1, 1}, {1, 70}, {LARGE_WIDTH, 301}};
  FOR_EACH (size, sizes) {
    const Frame *frame = frame_random("u8c4", size->x, size->y);
    expect_frame_equal(run_frame(description_of(&directions[variant]), frame, NULL),
                       flipped(frame, &directions[variant]));
  }
}

static void every_format(int transposes) {
  for (int i = 0; i < N_VIDEO_FORMATS; i++)
    check(&directions[transposes ? 4 : 1], video_formats[i]);
}

/* Chroma that measures its own position must still do so afterwards. */
static void chroma_stays_with_its_pixels(int variant) {
  static const struct {
    const char *type;
    double site[2];
  } kinds[] = {{"NV12,chroma-site=mpeg2", {0, 0.5}},
               {"I420,chroma-site=cosited", {0, 0}},
               {"NV12,chroma-site=jpeg", {0.5, 0.5}},
               {"YUY2,chroma-site=mpeg2", {0, 0}}};
  const double *site = kinds[variant / 2].site, slope = 8;
  Frame *frame = frame_new(kinds[variant / 2].type, 24 + variant % 2, 20 + variant % 2);
  const int down = 1 << frame_y_shift(frame, 1), columns = frame->channels[1]->width;
  for (int i = 0; i < (int)mat_length(frame->channels[1]); i++) {
    const int x = i % columns * 2, y = i / columns * down;
    mat_set(frame->channels[1], i, slope * (x + site[0]));
    mat_set(frame->channels[2], i, slope * (y + site[1]));
  }
  /* The same for each pixel. */
  Frame *places = frame_new("u8c2", frame->width, frame->height);
  for (int i = 0; i < frame->width * frame->height; i++) {
    const int x = i % frame->width, y = i / frame->width;
    mat_set(places->channels[0], i, slope * x);
    mat_set(places->channels[1], i, slope * y);
  }
  FOR_EACH (direction, directions) {
    const Frame *got = run_frame(description_of(direction), frame, NULL);
    const Frame *moved = flipped(places, direction);
    for (int c = 0; c < 2; c++) {
      const Mat *place = moved->channels[c];
      const gsize at = 4 * down * place->width + 2 * 5;
      const double first = mat_get(place, at);
      const double expected = first + site[0] * (mat_get(place, at + 1) - first) +
                              site[1] * (mat_get(place, at + place->width) - first);
      const double sample = mat_get(got->channels[c + 1], 4 * got->channels[1]->width + 5);
      test_expect(sample == expected, "chroma comes from %g, not %g", sample / slope,
                  expected / slope);
    }
  }
}

/* direction may be NULL. */
static void push_tags(Rig *rig, GstTagScope scope, const Direction *direction) {
  GstTagList *tags = gst_tag_list_new(GST_TAG_TITLE, "kept", NULL);
  if (direction)
    gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, direction->tag, NULL);
  gst_tag_list_set_scope(tags, scope);
  gst_harness_push_event(rig->harness, gst_event_new_tag(tags));
}

static void expect_tag_downstream(Rig *rig, GstTagScope scope, const char *expected) {
  const char *got = "nothing";
  GstEvent *event = NULL;
  for (guint i = 0; (event = gst_pad_get_sticky_event(rig->harness->sinkpad, GST_EVENT_TAG, i));
       i++) {
    GstTagList *tags = NULL;
    gst_event_parse_tag(test_keep_as(event, gst_event_unref), &tags);
    if (gst_tag_list_get_scope(tags) == scope && gst_tag_list_get_tag_size(tags, GST_TAG_TITLE))
      gst_tag_list_peek_string_index(tags, GST_TAG_IMAGE_ORIENTATION, 0, &got);
  }
  test_expect(g_str_equal(got, expected), "the tag says %s, expected %s", got, expected);
}

static void follows_the_orientation_tag(int scope) {
  const Frame *frame = frame_random("u8c1", 37, 19);
  Rig *rig = rig_new("cudaflip video-direction=auto", NULL);
  expect_frame_equal(rig_process(rig, frame), frame);
  FOR_EACH (direction, directions) {
    push_tags(rig, scope, direction);
    expect_frame_equal(rig_process(rig, frame), flipped(frame, direction));
    expect_tag_downstream(rig, scope, "rotate-0");
  }
}

static void a_streams_tag_goes_before_a_global_one(int variant) {
  const struct {
    GstTagScope scope;
    const Direction *tagged, *expected;
  } steps[] = {{GST_TAG_SCOPE_STREAM, &directions[1], &directions[1]},
               {GST_TAG_SCOPE_GLOBAL, &directions[4], &directions[1]},
               {GST_TAG_SCOPE_STREAM, NULL, &directions[4]},
               {GST_TAG_SCOPE_GLOBAL, NULL, &directions[0]}};
  const Frame *frame = frame_random("u8c1", 37, 19);
  Rig *rig = rig_new("cudaflip video-direction=auto", NULL);
  rig_process(rig, frame);
  FOR_EACH (step, steps) {
    push_tags(rig, step->scope, step->tagged);
    expect_frame_equal(rig_process(rig, frame), flipped(frame, step->expected));
  }
}

static void takes_a_tag_before_caps(int variant) {
  const Frame *frame = frame_random("GRAY8", 37, 19);
  Rig *rig =
      rig_new("cudaflip video-direction=auto", &(Setup){.downstream = "video/x-raw,width=19"});
  push_tags(rig, GST_TAG_SCOPE_GLOBAL, &directions[4]);
  expect_frame_equal(rig_process(rig, frame), flipped(frame, &directions[4]));
  expect_tag_downstream(rig, GST_TAG_SCOPE_GLOBAL, "rotate-0");
}

static void a_manual_direction_leaves_the_tag(int variant) {
  const Frame *frame = frame_random("u8c1", 37, 19);
  Rig *rig = rig_new("cudaflip name=flip video-direction=horiz", NULL);
  rig_process(rig, frame);
  push_tags(rig, GST_TAG_SCOPE_STREAM, &directions[4]);
  expect_frame_equal(rig_process(rig, frame), flipped(frame, &directions[2]));
  expect_tag_downstream(rig, GST_TAG_SCOPE_STREAM, "rotate-90");
  for (int is_auto = 1; is_auto >= 0; is_auto--) {
    gst_util_set_object_arg(G_OBJECT(rig_element(rig, "flip")), "video-direction",
                            is_auto ? "auto" : "identity");
    expect_frame_equal(rig_process(rig, frame), flipped(frame, &directions[is_auto ? 4 : 0]));
    expect_tag_downstream(rig, GST_TAG_SCOPE_STREAM, is_auto ? "rotate-0" : "rotate-90");
  }
}

static void a_new_stream_forgets_the_tag(int scope) {
  const Frame *frame = frame_random("u8c1", 37, 19);
  Rig *rig = rig_new("cudaflip video-direction=auto", NULL);
  rig_process(rig, frame);
  gst_harness_push_event(rig->harness, gst_event_new_stream_start("first"));
  push_tags(rig, scope, &directions[4]);
  gst_harness_push_event(rig->harness, gst_event_new_stream_start("first"));
  expect_frame_equal(rig_process(rig, frame), flipped(frame, &directions[4]));
  gst_harness_push_event(rig->harness, gst_event_new_stream_start("second"));
  expect_frame_equal(rig_process(rig, frame), frame);
}

static void turns_while_playing(int variant) {
  const Frame *frame = frame_random("u8c1", 37, 19);
  Rig *rig = rig_new("cudaflip name=flip", NULL);
  test_expect(GST_IS_VIDEO_DIRECTION(rig_element(rig, "flip")), "no GstVideoDirection");
  FOR_EACH (direction, directions) {
    gst_util_set_object_arg(G_OBJECT(rig_element(rig, "flip")), "video-direction", direction->name);
    expect_frame_equal(rig_process(rig, frame), flipped(frame, direction));
  }
}

static void transposes_the_pixel_aspect_ratio(int variant) {
  const Frame *got = run_frame("cudaflip video-direction=90r",
                               frame_random("GRAY8,pixel-aspect-ratio=2/3", 8, 4), NULL);
  GstVideoInfo info;
  test_expect(gst_video_info_from_caps(&info, got->caps) && info.par_n == 3 && info.par_d == 2,
              "got %s", caps_text(got));
}

static void boxes_move_with_the_picture(int variant) {
  const Rect box = {3, 5, 11, 7};
  Frame *frame = frame_new("GRAY8", 37, 19);
  frame->channels[0] = region_of_channel(frame, 0, &box, NULL);
  FOR_EACH (direction, directions) {
    Rig *rig = rig_new(description_of(direction), NULL);
    GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", box.x, box.y, box.width,
                                                 box.height);
    rig_push_buffer(rig, frame, buffer);
    const Frame *got = rig_pull(rig);
    const GstVideoRegionOfInterestMeta *meta =
        gst_buffer_get_video_region_of_interest_meta(rig->output);
    if (!meta)
      test_abort("the box is lost");
    const Rect moved = {(int)meta->x, (int)meta->y, (int)meta->w, (int)meta->h};
    expect_mat_near(region_of_channel(got, 0, &moved, NULL), got->channels[0], 0, "the box");
  }
}

static const TestCase cases[] = {
    {"every_direction", every_direction, G_N_ELEMENTS(directions)},
    {"every_format", every_format, 2},
    {"chroma_stays_with_its_pixels", chroma_stays_with_its_pixels, 8},
    {"follows_the_orientation_tag", follows_the_orientation_tag, 2},
    {"a_streams_tag_goes_before_a_global_one", a_streams_tag_goes_before_a_global_one},
    {"takes_a_tag_before_caps", takes_a_tag_before_caps},
    {"a_manual_direction_leaves_the_tag", a_manual_direction_leaves_the_tag},
    {"a_new_stream_forgets_the_tag", a_new_stream_forgets_the_tag, 2},
    {"turns_while_playing", turns_while_playing},
    {"transposes_the_pixel_aspect_ratio", transposes_the_pixel_aspect_ratio},
    {"boxes_move_with_the_picture", boxes_move_with_the_picture},
};
TEST_MAIN(cases)
