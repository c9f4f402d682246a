/* Every element on interlaced video. */
#include "support/support.h"

#define INTERLEAVED ",interlace-mode=interleaved"
#define MIXED ",interlace-mode=mixed"
#define TOP_FIRST INTERLEAVED ",field-order=top-field-first"
#define WIDTH 38

static Frame *labelled(const Frame *frame, const char *labels) {
  Frame *copy = frame_copy(frame);
  copy->caps =
      caps_of_type(test_format("%s%s", frame_type(frame), labels), frame->width, frame->height);
  return copy;
}

/* A field that lacks a last row of chroma repeats the one before. */
static Frame *field_of(const Frame *frame, int parity) {
  Frame *field = frame_new(frame_type(frame), frame->width, (frame->height + 1 - parity) / 2);
  for (int c = 0; c < frame->n_channels; c++) {
    const Mat *from = frame->channels[c];
    for (int y = 0; y < field->channels[c]->height; y++) {
      const int row = 2 * y + parity < from->height ? 2 * y + parity : 2 * y + parity - 2;
      samples_copy(mat_samples(field->channels[c], 0, 0, y), mat_samples(from, 0, 0, MAX(row, 0)),
                   depths[from->depth].size, from->width, 1);
    }
  }
  return field;
}

static Frame *weave(const Frame *top, const Frame *bottom) {
  Frame *frame = frame_new(frame_type(top), top->width, top->height + bottom->height);
  for (int c = 0; c < frame->n_channels; c++)
    for (int y = 0; y < frame->channels[c]->height; y++)
      samples_copy(mat_samples(frame->channels[c], 0, 0, y),
                   mat_samples((y % 2 ? bottom : top)->channels[c], 0, 0, y / 2),
                   depths[frame->depth].size, frame->channels[c]->width, 1);
  return frame;
}

static Frame *run_on_each_field(const char *description, const Frame *frame) {
  return weave(run_frame(description, field_of(frame, 0), NULL),
               run_frame(description, field_of(frame, 1), NULL));
}

static Frame *two_solid_fields(const char *type, int height) {
  return weave(frame_solid(type, WIDTH, (height + 1) / 2, (double[]){0, 60, 90, 0}),
               frame_solid(type, WIDTH, height / 2, (double[]){200, 180, 150, 255}));
}

static const struct {
  const char *description, *type;
} as_pictures[] = {
    {"cudablur ksize=5", "NV12"},
    {"cudablur ksize=15", "RGBA"},
    {"cudablur type=median ksize=3", "I420"},
    {"cudablur type=bilateral", "GRAY8"},
    {"cudablur ksize=3 ! cudaarith op=not ! cudamorphology op=open", "P010_10LE"},
    {"cudablur ksize=3 ! cudastats", "NV12"},
    {"cudablur ksize=3 fuse=false ! cudafilter2d kernel=0.5;0.25;0.25", "YUY2"},
    {"cudacanny", "GRAY8"},
    {"cudathreshold method=adaptive-mean", "GRAY8"},
    {"cudasobel dy=1 depth=s16 ! cudablur ksize=3", "GRAY8"},
    {"cudacvtcolor to=rgb", "NV12"},
    {"cudacvtcolor to=rgba ! cudablur ksize=3", "I420"},
    {"cudacvtcolor ! capsfilter caps=video/x-raw,format=NV12", "RGBA"},
    {"cudablur ksize=3 ! capsfilter caps=video/x-raw,format=RGB", "NV12"},
    {"cudaflip video-direction=horiz", "RGB"},
};

static void fields_are_pictures_of_their_own(int index) {
  static const int heights[] = {24, 22, 21};
  FOR_EACH (height, heights) {
    TEST_SCOPE;
    const Frame *frame = frame_random(as_pictures[index].type, WIDTH, *height);
    const Frame *got =
        run_frame(as_pictures[index].description, labelled(frame, INTERLEAVED), NULL);
    test_expect(strstr(caps_text(got), "interleaved"), "the caps are %s", caps_text(got));
    expect_frame_equal(got, run_on_each_field(as_pictures[index].description, frame));
  }
}

static void whole_frames_give_the_tones(int variant) {
  static const char *const descriptions[] = {"cudaequalize", "cudathreshold method=otsu"};
  const Frame *frame = frame_random("GRAY8", WIDTH, 21);
  const Frame *blurred = run_on_each_field("cudablur", frame);
  FOR_EACH (description, descriptions)
    expect_frame_equal(
        run_frame(test_format("cudablur ! %s", *description), labelled(frame, INTERLEAVED), NULL),
        run_frame(*description, blurred, NULL));
}

static void solid_fields_stay_solid(int variant) {
  static const char *const descriptions[] = {
      "cudaresize height=12",
      "cudaresize height=10 interpolation=area",
      "cudaresize height=7 interpolation=nearest",
      "cudaresize height=50 interpolation=cubic",
      "cudaresize roi=0,3,38,13 height=16",
      "cudawarp matrix=0.9,0.3,0;-0.3,0.9,5 border=replicate",
  };
  static const char *const types[] = {"GRAY8", "NV12"};
  FOR_EACH (description, descriptions) {
    TEST_SCOPE;
    const char *type = types[variant];
    const Frame *got = run_frame(test_format("%s width=%d", *description, WIDTH),
                                 labelled(two_solid_fields(type, 24), INTERLEAVED), NULL);
    expect_frame_equal(got, two_solid_fields(type, got->height));
  }
}

static void bars_take_whole_chroma_rows(int variant) {
  const Frame *got = run_frame("cudaresize width=38 height=36 fit=letterbox",
                               labelled(two_solid_fields("NV12", 24), INTERLEAVED), NULL);
  for (int y = 0; y < got->height; y++)
    ck_assert((mat_get(got->channels[0], (gsize)y * WIDTH) == 16) ==
              (mat_get(got->channels[1], (gsize)(y / 4 * 2 + y % 2) * WIDTH / 2) == 128));
}

/* It reads a row of chroma that lies past the frame's own. */
static void videoconvert_finds_the_last_row(int variant) {
  const Frame *got = run_frame("cudablur ! capsfilter caps=video/x-raw,format=I420 ! videoconvert "
                               "chroma-mode=none ! capsfilter caps=video/x-raw,format=AYUV",
                               labelled(two_solid_fields("I420", 22), INTERLEAVED), NULL);
  ck_assert(mat_get(got->channels[1], (gsize)21 * WIDTH) == 180);
}

static Frame *ramp_down(const char *type, int height) {
  Frame *frame = frame_new(type, WIDTH, height);
  for (int c = 0; c < frame->n_channels; c++)
    for (gsize i = 0; i < mat_length(frame->channels[c]); i++) {
      const int row = (int)i / frame->channels[c]->width;
      mat_set(frame->channels[c], i, 40 + (4 << frame_y_shift(frame, c)) * row);
    }
  return frame;
}

/* A still picture must come out as if it were progressive, with no step between the fields. */
static void rows_keep_their_places(int variant) {
  static const char *const descriptions[] = {
      "cudaresize width=38 height=24",
      "cudaresize width=38 height=96",
      "cudaresize width=38 height=32 roi=0,5,38,32",
      "cudawarp matrix=1,0,0;0,1.25,-3",
      "cudacvtcolor chroma=linear ! capsfilter caps=video/x-raw,format=Y444",
      ("cudacvtcolor chroma=linear ! capsfilter caps=video/x-raw,format=Y444 ! cudacvtcolor "
       "chroma=linear ! capsfilter caps=video/x-raw,format=I420"),
  };
  const Frame *frame = ramp_down("I420", 48);
  FOR_EACH (description, descriptions) {
    const Frame *got = run_frame(*description, labelled(frame, INTERLEAVED), NULL);
    const Frame *expected = run_frame(*description, frame, NULL);
    for (int c = 0; c < 3; c++) {
      const gsize length = mat_length(got->channels[c]);
      for (gsize i = length / 4; i < 3 * length / 4; i++)
        if (fabs(mat_get(got->channels[c], i) - mat_get(expected->channels[c], i)) > 0.5 + c)
          test_abort("sample %zu of channel %d is %g, not %g", i, c, mat_get(got->channels[c], i),
                     mat_get(expected->channels[c], i));
    }
  }
}

static void push_flagged(Rig *rig, const Frame *frame, guint flags) {
  GstBuffer *buffer = buffer_from_frame(frame, rig->setup.layout);
  GST_BUFFER_FLAG_SET(buffer, flags);
  rig_push_buffer(rig, frame, buffer);
}

static void mixed_frames_follow_their_flags(int variant) {
  static const char *const descriptions[] = {"cudablur ! cudacvtcolor to=rgb",
                                             "cudaresize width=20 height=12",
                                             "cudaarith op=max operand=previous ! cudablur"};
  const Frame *frame = frame_random("NV12", WIDTH, 24);
  const Frame *expected[] = {run_frame(descriptions[variant], frame, NULL),
                             run_frame(descriptions[variant], labelled(frame, INTERLEAVED), NULL)};
  Rig *rig = rig_new(descriptions[variant], NULL);
  for (int n = 0; n < 4; n++) {
    push_flagged(rig, labelled(frame, MIXED), n % 2 ? GST_VIDEO_BUFFER_FLAG_INTERLACED : 0);
    expect_frame_equal(rig_pull(rig), expected[n % 2]);
    test_expect(GST_BUFFER_FLAG_IS_SET(rig->output, GST_VIDEO_BUFFER_FLAG_INTERLACED) == n % 2,
                "the flag changed");
  }
}

static void expect_top_first(Rig *rig, const Frame *got, gboolean is_top_first) {
  test_expect(strstr(caps_text(got), is_top_first ? "top-field-first" : "bottom-field-first"),
              "the caps are %s", caps_text(got));
  test_expect(GST_BUFFER_FLAG_IS_SET(rig->output, GST_VIDEO_BUFFER_FLAG_TFF) == is_top_first,
              "the flag contradicts the caps");
}

static void flips_restate_the_order(int variant) {
  const int height = 24 - variant;
  const Frame *frame = frame_random(variant ? "RGB" : "NV12", WIDTH, height);
  Rig *rig = rig_new("cudaflip video-direction=vert", NULL);
  push_flagged(rig, labelled(frame, TOP_FIRST), GST_VIDEO_BUFFER_FLAG_TFF);
  const Frame *got = rig_pull(rig);
  expect_top_first(rig, got, height % 2);
  expect_frame_equal(got, run_frame("cudaflip video-direction=vert", frame, NULL));
}

static void crops_restate_the_order(int top) {
  const Frame *frame = labelled(two_solid_fields("NV12", 24), TOP_FIRST);
  const Frame *whole = run_on_each_field("cudacvtcolor to=rgb", frame);
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_PADDED);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  *crop = (GstVideoCropMeta){crop->meta, 0, top, WIDTH, 16};
  GST_BUFFER_FLAG_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF);
  Rig *rig = rig_new("cudacvtcolor to=rgb", NULL);
  rig_push_buffer(rig, frame, buffer);
  const Frame *got = rig_pull(rig);
  expect_top_first(rig, got, top % 2 == 0);
  for (int c = 0; c < 3; c++)
    for (gsize i = 0; i < mat_length(got->channels[c]); i++)
      ck_assert(mat_get(got->channels[c], i) ==
                mat_get(whole->channels[c], i + (gsize)top * WIDTH));
}

static void what_would_mix_fields_is_refused(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, 24), *interleaved = labelled(frame, INTERLEAVED);
  expect_error_with("cudadeinterlace", "cudaflip video-direction=90r", interleaved, NULL);
  expect_error_with("cudadeinterlace", "cudaflip video-direction=vert roi=2,2,8,8", interleaved,
                    NULL);
  expect_error_with("cudadeinterlace", "cudablur", interleaved,
                    &(Setup){.downstream = "video/x-raw,interlace-mode=progressive"});

  Rig *rig = rig_new("cudaflip video-direction=90r", NULL);
  expect_frame_equal(rig_process(rig, labelled(frame, MIXED)),
                     run_frame("cudaflip video-direction=90r", frame, NULL));
  push_flagged(rig, labelled(frame, MIXED), GST_VIDEO_BUFFER_FLAG_INTERLACED);
  GstMessage *error = rig_pop_error(rig);
  ck_assert(!rig_try_pull(rig) && error &&
            strstr(message_error(error)->message, "cudadeinterlace"));
}

static void zones_hide_their_own_rows(int variant) {
  static const char *const kinds[] = {
      "zones=", "type=pixelate ksize=8 zones=", "ksize=9 zones=", "ksize=9 roi="};
  const Rect zone = {4, 5, 30, 30};
  Frame *frame = frame_new("GRAY8" INTERLEAVED, WIDTH, 48);
  /* Each field is a chessboard of its own two greys. */
  for (int i = 0; i < WIDTH * frame->height; i++)
    mat_set(frame->channels[0], i, i / WIDTH % 2 * 150 + (i + i / WIDTH / 2) % 2 * 100);
  const Frame *got = run_frame(test_format("cudablur %s4,5,30,30", kinds[variant]), frame, NULL);
  const Mat *inside = region_of_channel(frame, 0, &zone, NULL);
  for (int i = 0; i < WIDTH * frame->height; i++) {
    const double sample = mat_get(got->channels[0], i);
    if (mat_get(inside, i) ? fabs(sample - (i / WIDTH % 2 * 150 + 50)) > 8
                           : sample != mat_get(frame->channels[0], i))
      test_abort("%g at %d,%d", sample, i % WIDTH, i / WIDTH);
  }
}

static void alternate_fields_are_woven(int variant) {
  const Frame *frame = frame_random("NV12", WIDTH, 24);
  Rig *rig = rig_new(variant ? "cudablur ! cudacvtcolor to=rgb" : "cudablur", NULL);
  gst_harness_set_src_caps_str(rig->harness,
                               "video/x-raw(format:Interlaced),format=NV12,width=38,height=24,"
                               "framerate=25/1,interlace-mode=alternate");
  for (int n = 0; n < 3; n++) {
    GstBuffer *buffer = buffer_from_frame(field_of(frame, n % 2), LAYOUT_DEFAULT);
    GST_BUFFER_FLAG_SET(buffer, n % 2 ? GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD
                                      : GST_VIDEO_BUFFER_FLAG_TOP_FIELD);
    GST_BUFFER_PTS(buffer) = (GstClockTime)n * 20 * GST_MSECOND;
    GST_BUFFER_DURATION(buffer) = 20 * GST_MSECOND;
    ck_assert_int_eq(gst_harness_push(rig->harness, buffer), GST_FLOW_OK);
  }
  gst_harness_push_event(rig->harness, gst_event_new_eos());
  ck_assert_int_eq(gst_harness_buffers_in_queue(rig->harness), 2);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
  g_autoptr(GstBuffer) whole = gst_harness_pull(rig->harness);
  g_autoptr(GstBuffer) lone = gst_harness_pull(rig->harness);
  const Frame *got = buffer_to_frame(whole, caps, FALSE);
  ck_assert(strstr(caps_text(got), "interleaved"));
  ck_assert(GST_BUFFER_DURATION(whole) == 40 * GST_MSECOND);
  ck_assert(GST_BUFFER_FLAG_IS_SET(whole, GST_VIDEO_BUFFER_FLAG_TFF));
  ck_assert(!GST_BUFFER_FLAG_IS_SET(whole, GST_VIDEO_BUFFER_FLAG_ONEFIELD));
  ck_assert(GST_VIDEO_BUFFER_IS_TOP_FIELD(lone));
  expect_frame_equal(got, run_on_each_field(rig->description, frame));
}

static const TestCase cases[] = {
    {"fields_are_pictures_of_their_own", fields_are_pictures_of_their_own,
     G_N_ELEMENTS(as_pictures)},
    {"whole_frames_give_the_tones", whole_frames_give_the_tones},
    {"solid_fields_stay_solid", solid_fields_stay_solid, 2},
    {"bars_take_whole_chroma_rows", bars_take_whole_chroma_rows},
    {"videoconvert_finds_the_last_row", videoconvert_finds_the_last_row},
    {"rows_keep_their_places", rows_keep_their_places},
    {"mixed_frames_follow_their_flags", mixed_frames_follow_their_flags, 3},
    {"flips_restate_the_order", flips_restate_the_order, 2},
    {"crops_restate_the_order", crops_restate_the_order, 4},
    {"what_would_mix_fields_is_refused", what_would_mix_fields_is_refused},
    {"zones_hide_their_own_rows", zones_hide_their_own_rows, 4},
    {"alternate_fields_are_woven", alternate_fields_are_woven, 2},
};

TEST_MAIN(cases)
