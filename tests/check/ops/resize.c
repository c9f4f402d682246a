/* cudaresize against resize. */
#include "support/geometry.h"
#include "support/opencv-geometry.h"
#include "support/support.h"

static const char *const interpolations[] = {"nearest", "linear", "area", "cubic", "lanczos"};
#define N_INTERPOLATIONS G_N_ELEMENTS(interpolations)

/* What should come of some settings. Rectangles left empty are whole frames. */
typedef struct {
  Point size;
  const char *interpolation, *settings;
  Rect source, target;
  double padding[MAX_CHANNELS];
  Layout layout;
} Scaling;

static Rect rect_in_channel(Rect rect, const Frame *frame, int c) {
  const int x = frame_x_shift(frame, c), y = frame_y_shift(frame, c);
  return rect.width ? (Rect){rect.x >> x, rect.y >> y, rect.width >> x, rect.height >> y}
                    : (Rect){0, 0, frame->channels[c]->width, frame->channels[c]->height};
}

static const char *description_of(const Scaling *scaling) {
  return test_format("cudaresize width=%d height=%d interpolation=%s %s", scaling->size.x,
                     scaling->size.y, scaling->interpolation,
                     scaling->settings ? scaling->settings : "");
}

static void check(const Frame *frame, const Scaling *scaling) {
  TEST_SCOPE;
  const Frame *got = run_frame(description_of(scaling), frame, &(Setup){scaling->layout});
  Frame *expected = frame_new_like(got, scaling->size.x, scaling->size.y);
  for (int c = 0; c < frame->n_channels; c++) {
    mat_fill(expected->channels[c], scaling->padding[c]);
    opencv_resize(frame->channels[c], rect_in_channel(scaling->source, frame, c),
                  expected->channels[c], rect_in_channel(scaling->target, expected, c),
                  scaling->interpolation);
  }
  frame_quantize(expected);
  /* OpenCV refuses s8, so its results come from f64. */
  const gboolean may_differ =
      g_str_equal(scaling->interpolation, "cubic") || frame->depth == S8 ||
      (g_str_equal(scaling->interpolation, "lanczos") && frame->depth != U8);
  if (g_str_has_prefix(scaling->interpolation, "nearest"))
    expect_frame_equal(got, expected);
  else
    expect_result(got, expected, may_differ, frame_largest(frame));
}

/* Growing, shrinking a little, by whole factors and a lot, and one of each. */
static const Point sizes[] = {{301, 77}, {156, 36}, {131, 29}, {78, 18}, {52, 12},
                              {63, 14},  {39, 9},   {26, 3},   {17, 5},  {200, 11},
                              {9, 50},   {156, 18}, {1, 1}};

static void every_ratio(int variant) {
  const char *const types[][2] = {
      {"u8c1", "u8c3"}, {"u8c4", "u16c1"}, {"u8c1", "f32c1"}, {"u8c3", "u16c1"}, {"u8c3", "f32c1"}};
  const Frame *frame = frame_random(types[variant / 2][variant % 2], 156, 36);
  FOR_EACH (size, sizes)
    check(frame, &(Scaling){*size, interpolations[variant / 2]});
}

/* Each depth meets every interpolation, and in turn every number of channels. */
static void every_depth(int depth) {
  for (int i = 0; i < (int)N_INTERPOLATIONS; i++) {
    const gboolean shrinks = (depth / 2 + i) % 2;
    const Shape shape = random_shape(shrinks);
    const Point size = {random_between(3, shape.width * (shrinks ? 1 : 3)),
                        random_between(3, shape.height * (shrinks ? 1 : 3))};
    check(frame_random(matrix_type(depth, 1 + (depth + i) % 4), shape.width, shape.height),
          &(Scaling){size, interpolations[i], .layout = shape.layout});
  }
}

/* With centred chroma and even sizes, each plane scales as a picture of its own. */
static void every_format(int index) {
  const Frame *frame =
      frame_random(test_format("%s,chroma-site=jpeg", video_formats[index]), 70, 22);
  check(frame, index % 2 ? &(Scaling){{134, 30}, "linear"}
                         : &(Scaling){{28, 8}, "linear", .layout = LAYOUT_CROPPED});
}

static void spans_many_blocks(int variant) {
  const Frame *frame = frame_random(variant ? "RGB" : "GRAY8", 1283, 301);
  const Point large[] = {{1700, 420}, {1001, 233}, {513, 120}, {140, 33}};
  FOR_EACH (size, large)
    check(frame, &(Scaling){*size, "linear"});
  const Point smaller[] = {{513, 120}, {70, 9}};
  FOR_EACH (size, smaller)
    check(frame, &(Scaling){*size, "area"});
  check(frame, &(Scaling){{301, 420}, "lanczos"});
}

/* A GPU sums in integers where that changes nothing: not where the divisor is 6 or 36. */
static void area_at_simple_ratios(int variant) {
  const char *const types[] = {"GRAY8", "RGB", "RGBA"};
  const Frame *frame = frame_random(types[variant], 720, 240);
  const Point simple[] = {{288, 96},  {480, 160}, {540, 180}, {240, 60}, {45, 15},
                          {320, 112}, {480, 120}, {600, 200}, {720, 80}};
  FOR_EACH (size, simple)
    check(frame, &(Scaling){*size, "area"});
  check(frame, &(Scaling){{150, 150},
                          "area",
                          "roi=7,3,375,125 fit=letterbox",
                          {7, 3, 375, 125},
                          {0, 50, 150, 50},
                          {0, 0, 0, 255},
                          LAYOUT_CROPPED});
  const double white[] = {255, 255, 255, 255};
  check(frame_solid(types[variant], 64, 32, white), &(Scaling){{4, 2}, "area"});
}

/* OpenCV's releases agree where the source's sides are odd, and no centre lies on an edge. */
static void nearest_exact_takes_the_centre(int variant) {
  const Frame *frame = frame_random("RGB", 75, 41);
  const Point others[] = {{25, 7}, {31, 13}, {225, 67}, {1, 1}};
  FOR_EACH (size, others)
    check(frame, &(Scaling){*size, "nearest-exact"});
  expect_frame_equal(run_frame("cudaresize width=2 height=1 interpolation=nearest-exact",
                               frame_of_values("GRAY8", 4, 1, (double[]){1, 2, 3, 4}), NULL),
                     frame_of_values("GRAY8", 2, 1, (double[]){2, 4}));
}

/* One of Pillow's passes, which rounds to the picture's depth. The result is transposed. */
static Mat *shrink_rows_as_pillow(const Mat *source, int length) {
  Mat *result = mat_new(source->depth, 1, source->height, length);
  const double step = (double)source->width / length;
  for (int i = 0; i < length * source->height; i++) {
    const int x = i / source->height, y = i % source->height;
    double sum = 0, total = 0;
    for (int k = 0; k < source->width; k++) {
      const double weight = fmax(1 - fabs(k + 0.5 - (x + 0.5) * step) / fmax(step, 1), 0);
      sum += weight * mat_get(source, y * source->width + k);
      total += weight;
    }
    mat_set(result, i, sum / total);
  }
  return result;
}

static void antialias_follows_pillow(int variant) {
  const char *const types[] = {"RGB", "GRAY16_LE", "f32c2"};
  const Frame *frame = frame_random(types[variant], 156, 36);
  FOR_EACH (size, sizes) {
    Frame *expected = frame_new_like(frame, size->x, size->y);
    for (int c = 0; c < frame->n_channels; c++)
      expected->channels[c] =
          shrink_rows_as_pillow(shrink_rows_as_pillow(frame->channels[c], size->x), size->y);
    expect_result(run_frame(description_of(&(Scaling){*size, "antialias"}), frame, NULL), expected,
                  1, frame_largest(frame));
  }
}

static void derived_sides_hold_whole_chroma(int variant) {
  static const struct {
    const char *type, *settings, *downstream;
    Point size;
  } rows[] = {{"NV12", "width=50", "", {50, 28}},
              {"I420", "width=62", "", {62, 34}},
              {"I420", "height=30", "", {54, 30}},
              {"NV12", "", ",width=62", {62, 34}},
              {"NV12", "", ",width=[1,63]", {62, 34}},
              {"YUY2", "height=30", "", {54, 30}},
              {"YUY2", "width=62", "", {62, 35}},
              {"RGB", "width=62", "", {62, 35}},
              {"NV12", "width=61", "", {61, 34}},
              {"NV12", "roi=0,0,31,21", "", {31, 21}},
              {"NV12,interlace-mode=interleaved", "width=62", "", {62, 36}}};
  FOR_EACH (row, rows) {
    const Frame *got =
        run_frame(test_format("cudaresize %s", row->settings), frame_new(row->type, 128, 72),
                  &(Setup){.downstream = test_format("video/x-raw%s", row->downstream)});
    GstVideoInfo info;
    test_expect(gst_video_info_from_caps(&info, got->caps) && info.width == row->size.x &&
                    info.height == row->size.y && info.par_n == info.par_d,
                "got %s", caps_text(got));
  }
}

static void tiny_frames(int variant) {
  const Point tiny[] = {{1, 1}, {2, 1}, {1, 3}, {3, 2}};
  FOR_EACH (from, tiny)
    FOR_EACH (interpolation, interpolations)
      check(frame_random("u8c1", from->x, from->y), &(Scaling){{2, 5}, *interpolation});
}

static void halving_two_channels_rounds_as_opencv_does(int variant) {
  const Frame *frame = frame_random("u8c2", 40, 20);
  Mat *expected = mat_new(U8, 2, 20, 10);
  opencv_resize(frame_to_mat(frame), (Rect){0, 0, 40, 20}, expected, (Rect){0, 0, 20, 10},
                "linear");
  expect_frame_equal(run_frame("cudaresize width=20", frame, NULL),
                     frame_from_mat("u8c2", expected));
}

static void pixels_are_centred_on_their_grid(int variant) {
  expect_frame_equal(run_frame("cudaresize width=4 height=1",
                               frame_of_values("GRAY8", 2, 1, (double[]){0, 100}), NULL),
                     frame_of_values("GRAY8", 4, 1, (double[]){0, 25, 75, 100}));
}

static void area_keeps_nan_in_its_cell(int variant) {
  Frame *frame = frame_random("f32c1", 23, 17);
  mat_set(frame->channels[0], 5 * 23 + 7, NAN);
  check(frame, &(Scaling){{10, 9}, "area"});
  check(frame, &(Scaling){{4, 3}, "area"});
}

static void crops_and_pads(int variant) {
  const Frame *rgba = frame_random("BGRA", 120, 40),
              *nv12 = frame_random("NV12,chroma-site=jpeg", 120, 40);
  const Scaling colors[] = {
      {{21, 21}, "area", "fit=letterbox", .target = {0, 7, 21, 7}, {0, 0, 0, 255}},
      {{200, 50},
       "cubic",
       "fit=letterbox border-value=114",
       .target = {25, 0, 150, 50},
       {114, 114, 114, 255}},
      {{120, 90},
       "linear",
       "fit=letterbox border-value=1,2,3,4",
       .target = {0, 25, 120, 40},
       {1, 2, 3, 4}},
      {{60, 50}, "lanczos", "fit=corner", .target = {0, 0, 60, 20}, {0, 0, 0, 255}},
      {{90, 10}, "area", "fit=corner border-value=9", .target = {0, 0, 30, 10}, {9, 9, 9, 255}},
      {{30, 30}, "linear", "fit=crop", .source = {40, 0, 40, 40}},
      {{50, 9}, "cubic", "roi=101,-3,50,20", .source = {101, 0, 19, 17}},
      {{40, 40},
       "linear",
       "roi=7,5,10,20 fit=letterbox border-value=1,2,3",
       {7, 5, 10, 20},
       {10, 0, 20, 40},
       {1, 2, 3, 255}}};
  FOR_EACH (scaling, colors)
    check(rgba, scaling);
  check(nv12,
        &(Scaling){{48, 48}, "linear", "fit=letterbox", .target = {0, 16, 48, 16}, {16, 128, 128}});
  check(nv12, &(Scaling){{48, 48},
                         "linear",
                         "fit=letterbox border-value=99",
                         .target = {0, 16, 48, 16},
                         {101, 128, 128}});
  check(
      frame_random("f32c2", 20, 10),
      &(Scaling){
          {8, 8}, "area", "fit=letterbox border-value=-0.5,7", .target = {0, 2, 8, 4}, {-0.5, 7}});
}

static void bars_are_a_colour(int variant) {
  expect_colours_around("cudaresize width=8 height=8 fit=letterbox");
}

static void every_pixel_is_bar_or_picture(int variant) {
  const char *const types[] = {"NV12", "YUY2", "I420,chroma-site=jpeg"};
  const double red[] = {81, 90, 240};
  const Point pairs[][2] = {{{1920, 1080}, {416, 416}}, {{90, 160}, {416, 416}},
                            {{64, 30}, {50, 51}},       {{30, 64}, {51, 50}},
                            {{200, 2}, {20, 20}},       {{31, 32}, {33, 33}}};
  FOR_EACH (pair, pairs) {
    const Point from = (*pair)[0], to = (*pair)[1];
    const Frame *got = run_frame(description_of(&(Scaling){to, "linear", "fit=letterbox"}),
                                 frame_solid(types[variant], from.x, from.y, red), NULL);
    int n_mixed = 0;
    for (int i = 0; i < to.x * to.y; i++) {
      const int at = (i / to.x >> frame_y_shift(got, 2)) * got->channels[2]->width + i % to.x / 2;
      n_mixed +=
          (mat_get(got->channels[0], i) == red[0]) != (mat_get(got->channels[2], at) == red[2]);
    }
    test_expect(n_mixed == 0, "%d pixels have the luma of one and the chroma of the other",
                n_mixed);
  }
}

static void fits_into_square_pixels(int variant) {
  const Frame *frame = frame_random("GRAY8,pixel-aspect-ratio=64/45", 180, 144);
  check(frame, &(Scaling){{80, 80}, "linear", "fit=letterbox", .target = {0, 17, 80, 45}});
  check(frame, &(Scaling){{80, 80}, "linear", "fit=crop", .source = {39, 0, 101, 144}});
}

static void odd_sizes_keep_their_colour(int variant) {
  const char *const types[] = {"NV12", "I420,chroma-site=mpeg2", "YUY2"};
  const double color[] = {81, 90, 240};
  const Point pairs[][2] = {
      {{3, 3}, {321, 241}}, {{321, 241}, {3, 3}}, {{1, 1}, {8, 4}}, {{8, 4}, {7, 3}}};
  FOR_EACH (pair, pairs) {
    const Point from = (*pair)[0], to = (*pair)[1];
    for (int i = 1; i < (variant == 1 ? 3 : 2); i++) {
      const Frame *got = run_frame(description_of(&(Scaling){to, interpolations[i]}),
                                   frame_solid(types[variant], from.x, from.y, color), NULL);
      expect_frame_equal(got, frame_solid(types[variant], to.x, to.y, color));
    }
  }
}

/* Chroma that measures its own position must still do so after scaling. */
static void chroma_keeps_its_site(int variant) {
  const char *const sites[] = {"jpeg", "mpeg2", "cosited"};
  const double site_x = variant == 0 ? 0.5 : 0, site_y = variant == 2 ? 0 : 0.5, slope = 1000;
  Frame *frame = frame_new(test_format("P010_10LE,chroma-site=%s", sites[variant]), 64, 64);
  for (int i = 0; i < 32 * 32; i++) {
    mat_set(frame->channels[1], i, slope * (i % 32 * 2 + site_x));
    mat_set(frame->channels[2], i, slope * (i - i % 32) / 16 + slope * site_y);
  }
  const int sides[] = {96, 12, 16};
  FOR_EACH (side, sides) {
    const Frame *got =
        run_frame(description_of(
                      &(Scaling){{*side, *side}, *side == 16 ? "area" : "linear", "roi=7,9,48,48"}),
                  frame, NULL);
    const int middle = *side / 4, at = middle * *side / 2 + middle;
    const double x = 7 + (2 * middle + site_x + 0.5) * 48 / *side - 0.5,
                 y = 9 + (2 * middle + site_y + 0.5) * 48 / *side - 0.5;
    const double u = mat_get(got->channels[1], at), v = mat_get(got->channels[2], at);
    test_expect(fabs(u - slope * x) <= 64 && fabs(v - slope * y) <= 64,
                "chroma comes from %g,%g, not %g,%g", u / slope, v / slope, x, y);
  }
}

static void size_follows_the_region(int variant) {
  check(frame_random("GRAY8", 64, 48),
        &(Scaling){{20, 10}, "cubic", "roi=3,4,20,10 width=0 height=0", {3, 4, 20, 10}});
}

static void zooms_while_playing(int variant) {
  const Frame *frame = frame_random("GRAY8", 64, 48);
  Rig *rig = rig_new("cudaresize name=it width=32 height=24", NULL);
  for (int i = 0; i < 4; i++) {
    const Rect roi = {3 * i, 2 * i, 64 - 11 * i, 48 - 9 * i};
    Frame *expected = frame_new("GRAY8", 32 + i / 2, 24);
    g_object_set(rig_element(rig, "it"), "width", expected->width, "roi",
                 test_format("%d,%d,%d,%d", roi.x, roi.y, roi.width, roi.height), NULL);
    opencv_resize(frame->channels[0], roi, expected->channels[0], (Rect){0, 0, expected->width, 24},
                  "linear");
    expect_frame_equal(rig_process(rig, frame), expected);
  }
}

static void boxes_move_with_the_picture(int variant) {
  const struct {
    const char *settings;
    Rect expected;
  } cases[] = {{"width=30 height=80", {3, 20, 7, 22}},
               {"width=50 height=50 fit=letterbox", {5, 20, 11, 6}},
               {"width=80 height=80 fit=crop", {0, 20, 2, 22}},
               {"roi=20,5,40,10", {0, 5, 11, 5}}};
  FOR_EACH (one, cases) {
    const Rect got = moved_box(test_format("cudaresize %s", one->settings),
                               frame_new("GRAY8", 100, 40), (Rect){11, 10, 20, 11});
    test_expect(memcmp(&got, &one->expected, sizeof got) == 0, "got %d,%d,%d,%d", got.x, got.y,
                got.width, got.height);
  }
}

static void fusion_changes_nothing(int variant) {
  const char *const scalers[] = {"width=150 height=70 fit=letterbox", "width=9 height=5",
                                 "width=5 height=4 interpolation=area",
                                 "width=30 height=9 interpolation=area"};
  expect_fuses_around(test_format("cudaresize %s", scalers[variant % 4]), variant);
}

static void refuses_bad_settings(int variant) {
  const char *const cases[][2] = {{"width=-1", "width"},
                                  {"height=16385", "height"},
                                  {"roi=50,0,9,9", "roi must hold"},
                                  {"roi=1,2,3", "roi takes"},
                                  {"border-value=9", "fit=letterbox"},
                                  {"fit=letterbox border-value=1,2", "border-value has 2"}};
  FOR_EACH (one, cases)
    expect_refusal(test_format("cudaresize %s", (*one)[0]), (*one)[1], NULL);
  expect_refusal("cudaresize", "mask", &(Setup){.mask = random_mask(8, 8)});
}

static const TestCase cases[] = {
    {"every_ratio", every_ratio, 2 * N_INTERPOLATIONS},
    {"every_depth", every_depth, N_DEPTHS},
    {"every_format", every_format, N_VIDEO_FORMATS},
    {"spans_many_blocks", spans_many_blocks, 2},
    {"area_at_simple_ratios", area_at_simple_ratios, 3},
    {"nearest_exact_takes_the_centre", nearest_exact_takes_the_centre},
    {"antialias_follows_pillow", antialias_follows_pillow, 3},
    {"derived_sides_hold_whole_chroma", derived_sides_hold_whole_chroma},
    {"tiny_frames", tiny_frames},
    {"halving_two_channels_rounds_as_opencv_does", halving_two_channels_rounds_as_opencv_does},
    {"pixels_are_centred_on_their_grid", pixels_are_centred_on_their_grid},
    {"area_keeps_nan_in_its_cell", area_keeps_nan_in_its_cell},
    {"crops_and_pads", crops_and_pads},
    {"bars_are_a_colour", bars_are_a_colour},
    {"every_pixel_is_bar_or_picture", every_pixel_is_bar_or_picture, 3},
    {"fits_into_square_pixels", fits_into_square_pixels},
    {"odd_sizes_keep_their_colour", odd_sizes_keep_their_colour, 3},
    {"chroma_keeps_its_site", chroma_keeps_its_site, 3},
    {"size_follows_the_region", size_follows_the_region},
    {"zooms_while_playing", zooms_while_playing},
    {"boxes_move_with_the_picture", boxes_move_with_the_picture},
    {"fusion_changes_nothing", fusion_changes_nothing, N_SURROUNDINGS},
    {"refuses_bad_settings", refuses_bad_settings},
};
TEST_MAIN(cases)
