/* cudamatch against matchTemplate. */
#include "support/detect.h"

static const char *const methods[] = {"sqdiff",       "sqdiff-normed", "ccorr",
                                      "ccorr-normed", "ccoeff",        "ccoeff-normed"};
#define N_METHODS 6

static Frame *cut(const Frame *frame, Rect rect) {
  Frame *part = frame_new_like(frame, rect.width, rect.height);
  for (int c = 0; c < frame->n_channels; c++)
    samples_copy(mat_samples(part->channels[c], 0, 0, 0),
                 mat_samples(frame->channels[c], 0, rect.x >> frame_x_shift(frame, c),
                             rect.y >> frame_y_shift(frame, c)),
                 depths[frame->depth].size, part->channels[c]->width, part->channels[c]->height);
  return part;
}

static int integer_of(const GstStructure *message, const char *name) {
  return g_value_get_int(gst_structure_get_value(message, name));
}

static double real_of(const GstStructure *message, const char *name) {
  return g_value_get_double(gst_structure_get_value(message, name));
}

static const GstStructure *expect_place(Rig *rig, Rect place) {
  const GstStructure *message = rig_pop_element_message(rig);
  ck_assert(message && gst_structure_has_name(message, "cudamatch"));
  const Rect got = {integer_of(message, "x"), integer_of(message, "y"),
                    integer_of(message, "width"), integer_of(message, "height")};
  ck_assert_str_eq(roi_settings(&got), roi_settings(&place));
  return message;
}

/* OpenCV's sums go through an f32 transform, so they are good to a share of the largest product. */
static void check_scores(int method, const Frame *frame, const Frame *pattern, const Rect *roi) {
  TEST_SCOPE;
  Rig *rig = rig_new(test_format("cudamatch output=map method=%s %s", methods[method],
                                 roi ? roi_settings(roi) : ""),
                     &(Setup){.operand = pattern});
  const Frame *scores = rig_process(rig, frame);
  const Mat *template = telling_channels(pattern);
  const Mat *expected =
      opencv_match(telling_channels(roi ? cut(frame, *roi) : frame), template, method);
  ck_assert_str_eq(frame_type(scores), "f32c1");
  expect_mat_near(scores->channels[0], expected,
                  method % 2 ? 1e-4 : 1e-6 * 255 * 255 * (double)mat_length(template), "scores");

  const Mat *got = scores->channels[0];
  const double sign = method < 2 ? -1 : 1;
  int best = 0;
  for (int i = 0; i < (int)mat_length(got); i++)
    best = sign * mat_get(got, i) > sign * mat_get(got, best) ? i : best;
  const GstStructure *message = expect_place(rig, (Rect){best % got->width + (roi ? roi->x : 0),
                                                         best / got->width + (roi ? roi->y : 0),
                                                         pattern->width, pattern->height});
  EXPECT_EQUAL(real_of(message, "score"), mat_get(got, best));
}

static void six_methods(int method) {
  const char *const types[] = {"GRAY8", "BGR", "u8c4"};
  FOR_EACH (type, types)
    check_scores(method, frame_random(*type, 171, 93), frame_random(*type, 21, 13), NULL);
}

static void sizes(int variant) {
  /* Of the frame and of the template. */
  const int rows[][4] = {{40, 30, 40, 30},   {300, 3, 2, 3},       {5, 300, 1, 33},
                         {611, 153, 32, 32}, {333, 290, 129, 127}, {547, 531, 512, 512}};
  const int *row = rows[variant];
  check_scores(5, frame_random("GRAY8", row[0], row[1]), frame_random("GRAY8", row[2], row[3]),
               NULL);
  check_scores(0, frame_random("RGBx", row[0], row[1]), frame_random("RGBx", row[2], row[3]), NULL);
}

/* The sum of products needs 36 bits. */
static void largest_sums(int variant) {
  const double white[] = {255, 255, 255, 255};
  Rig *rig =
      rig_new("cudamatch method=ccorr", &(Setup){.operand = frame_solid("u8c4", 512, 512, white)});
  rig_process(rig, frame_solid("u8c4", 515, 513, white));
  EXPECT_EQUAL(real_of(expect_place(rig, (Rect){0, 0, 512, 512}), "score"),
               255. * 255 * 512 * 512 * 4);
}

static void searches_the_roi(int variant) {
  check_scores(5, frame_random("GRAY8", 171, 93), frame_random("GRAY8", 21, 13),
               &(Rect){33, 7, 101, 55});
  check_scores(1, frame_random("NV12", 171, 93), frame_random("NV12", 22, 14),
               &(Rect){34, 8, 100, 56});
}

static void flat_regions_have_scores(int method) {
  Frame *frame = frame_random("GRAY8", 120, 60);
  for (int i = 0; i < 120 * 60; i++)
    if (i % 120 < 80)
      mat_set(frame->channels[0], i, i % 120 < 40 ? 0 : 200);
  check_scores(method, frame, frame_random("GRAY8", 16, 16), NULL);
  check_scores(method, frame, frame_solid("GRAY8", 16, 16, (double[]){90}), NULL);
  check_scores(method, frame, frame_new("GRAY8", 16, 16), NULL);
}

static void video_passes_with_a_box(int variant) {
  const char *const types[] = {"NV12", "RGBA", "P010_10LE", "YUY2"};
  const Rect place = {92, 40, 30, 22};
  const Frame *frame = frame_random(types[variant], 200, 100);
  Rig *rig = rig_new("cudamatch", &(Setup){.operand = cut(frame, place)});
  for (int i = 0; i < 3; i++) {
    expect_frame_equal(rig_process(rig, frame), frame);
    EXPECT_NEAR(real_of(expect_place(rig, place), "score"), 1, 1e-6);
    const GstVideoRegionOfInterestMeta *box =
        gst_buffer_get_video_region_of_interest_meta(rig->output);
    ck_assert_str_eq(g_quark_to_string(box->roi_type), "match");
    ck_assert_str_eq(roi_settings(&(Rect){(int)box->x, (int)box->y, (int)box->w, (int)box->h}),
                     roi_settings(&place));
  }
}

static void a_picture_matches_video(int variant) {
  const Frame *grey = frame_from_mat("GRAY8", opencv_texture(3, 200, 100, 0, 0, 0));
  const Rect place = {91, 41, 31, 23};
  const Frame *picture = run_frame("cudacvtcolor to=rgba", cut(grey, place), NULL);
  Rig *rig = rig_new("cudamatch method=sqdiff-normed", &(Setup){.operand = picture});
  rig_process(rig,
              run_frame("cudacvtcolor", grey, &(Setup){.downstream = "video/x-raw,format=NV12"}));
  EXPECT_NEAR(real_of(expect_place(rig, place), "score"), 0, 1e-4);
}

static void finds_a_place_between_pixels(int variant) {
  const Rect place = {80, 30, 40, 40};
  const Frame *still = frame_from_mat("GRAY8", opencv_texture(3, 200, 100, 0, 0, 0));
  Rig *rig = rig_new(test_format("cudamatch method=%s", variant ? "sqdiff" : "ccoeff-normed"),
                     &(Setup){.operand = cut(still, place)});
  rig_process(rig, frame_from_mat("GRAY8", opencv_texture(3, 200, 100, 0, 0.25, -0.375)));
  const GstStructure *message = expect_place(rig, place);
  EXPECT_NEAR(real_of(message, "subpixel-x"), 80.25, 0.06);
  EXPECT_NEAR(real_of(message, "subpixel-y"), 29.625, 0.06);
}

static void gives_the_part(int variant) {
  const Frame *frame = frame_random(variant ? "RGB" : "GRAY8", 200, 100);
  const Frame *pattern = cut(frame, (Rect){91, 41, 31, 23});
  expect_frame_equal(
      run_frame("cudamatch output=part roi=50,20,100,70", frame, &(Setup){.operand = pattern}),
      pattern);
}

static void follows_a_new_template(int variant) {
  const Frame *frame = frame_random("GRAY8", 200, 100);
  const Rect places[] = {{91, 41, 31, 23}, {3, 70, 31, 23}, {120, 2, 70, 9}};
  Rig *rig = rig_new(variant ? "cudamatch output=map" : "cudamatch", &(Setup){.operand = frame});
  FOR_EACH (place, places) {
    rig->setup.operand = cut(frame, *place);
    ck_assert_int_eq(rig_process(rig, frame)->width, variant ? 201 - place->width : 200);
    expect_place(rig, *place);
  }
}

static void bad_input(int variant) {
  const Frame *frame = frame_new("GRAY8", 600, 40);
  expect_error_with("needs a template", "cudamatch", frame, NULL);
  expect_error_with("at most 512x512", "cudamatch", frame,
                    &(Setup){.operand = frame_new("GRAY8", 513, 4)});
  expect_error_with("does not fit in the 600x40 frame", "cudamatch output=map", frame,
                    &(Setup){.operand = frame_new("GRAY8", 4, 41)});
  expect_error_with("does not fit in the 9x9 roi", "cudamatch roi=0,0,9,9", frame,
                    &(Setup){.operand = frame_new("GRAY8", 10, 4)});
}

static const TestCase cases[] = {
    {"six_methods", six_methods, N_METHODS},
    {"sizes", sizes, 6},
    {"largest_sums", largest_sums},
    {"searches_the_roi", searches_the_roi},
    {"flat_regions_have_scores", flat_regions_have_scores, N_METHODS},
    {"video_passes_with_a_box", video_passes_with_a_box, 4},
    {"a_picture_matches_video", a_picture_matches_video},
    {"finds_a_place_between_pixels", finds_a_place_between_pixels, 2},
    {"gives_the_part", gives_the_part, 2},
    {"follows_a_new_template", follows_a_new_template, 2},
    {"bad_input", bad_input},
};
TEST_MAIN(cases)
