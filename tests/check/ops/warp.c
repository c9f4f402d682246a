/* cudawarp against OpenCV's maps, sampled in double precision. */
#include "support/geometry.h"
#include "support/opencv-geometry.h"
#include "support/support.h"

static const char *const interpolations[] = {"nearest", "linear", "cubic"};
static const char *const borders[N_BORDERS] = {"reflect-101", "replicate", "reflect", "constant"};

/* No coordinate of these falls halfway between pixels, where nearest could go either way. */
#define TURN "0.8713,0.4391,-3.2177; -0.4523,0.9127,21.3319"
#define KEYSTONE "1.1371,0.2113,-4.7319; 0.0537,1.3177,-2.1193; 0.00113,0.00271,1"
#define SHRINK "0.1113,0.0131,1.3177; -0.0119,0.0917,2.7131"
#define ZOOM_OUT "0.7131,0.0131,11.3177; -0.0119,0.6917,7.7131"
#define ROTATION "0.9936,-0.0549,0.0983; 0.0497,0.9972,0.0549; -0.1011,-0.0497,0.9936"
#define CAMERA "96.31,0,61.7; 0,95.17,40.2; 0,0,1"

typedef struct {
  int taps; /* 1, 2 or 4 */
  Border border;
  double border_value;
} Sampling;

static Mat *matrix_of(const char *text) {
  g_auto(GStrv) numbers = g_strsplit_set(text, ",;", -1);
  const int length = (int)g_strv_length(numbers), width = strchr(text, ';') ? 3 : length;
  Mat *matrix = mat_new(F64, 1, width, length / width);
  for (int i = 0; i < length; i++)
    mat_set(matrix, i, g_ascii_strtod(numbers[i], NULL));
  return matrix;
}

static double weight_at(int taps, double distance) {
  const double d = fabs(distance), a = -0.75;
  if (taps < 4)
    return taps == 1 ? 1 : 1 - d;
  return d <= 1 ? (a + 2) * d * d * d - (a + 3) * d * d + 1
                : a * (d * d * d - 5 * d * d + 8 * d - 4);
}

static double sample_at(const Mat *source, double x, double y, Sampling how) {
  const int left = (int)(how.taps == 1 ? rint(x) : floor(x) - (how.taps == 4));
  const int top = (int)(how.taps == 1 ? rint(y) : floor(y) - (how.taps == 4));
  double total = 0;
  for (int row = top; row < top + how.taps; row++) {
    for (int column = left; column < left + how.taps; column++) {
      const int i = opencv_border_index(column, source->width, how.border);
      const int j = opencv_border_index(row, source->height, how.border);
      total += weight_at(how.taps, x - column) * weight_at(how.taps, y - row) *
               (i < 0 || j < 0 ? how.border_value : mat_get(source, j * source->width + i));
    }
  }
  return total;
}

/* Unless it is given, black, and opaque where the fourth channel is padding. */
static double border_of(const Frame *frame, int c, double given) {
  if (frame_is_yuv(frame))
    return c ? neutral_chroma(frame->depth) : neutral_chroma(frame->depth) / 8;
  const gboolean is_padding = c == frame_alpha_channel(frame) && frame->video &&
                              !GST_VIDEO_FORMAT_INFO_HAS_ALPHA(frame->video);
  return is_padding ? 255 : given;
}

/* Chroma is cosited, so its samples lie on pixels of the map. */
static Frame *remapped(const Frame *frame, const Mat *map, Sampling how) {
  Frame *expected = frame_new_like(frame, map->width, map->height);
  const double given = how.border_value;
  for (int c = 0; c < frame->n_channels; c++) {
    const int across = 1 << frame_x_shift(frame, c), down = 1 << frame_y_shift(frame, c);
    Mat *out = expected->channels[c];
    how.border_value = border_of(frame, c, given);
    for (int i = 0; i < out->width * out->height; i++) {
      const int at = 2 * (i / out->width * down * map->width + i % out->width * across);
      mat_set(out, i,
              sample_at(frame->channels[c], mat_get(map, at) / across, mat_get(map, at + 1) / down,
                        how));
    }
  }
  frame_quantize(expected);
  return expected;
}

static void check_map(const Frame *frame, const char *settings, const Mat *map, Sampling how,
                      Layout layout) {
  TEST_SCOPE;
  const char *description =
      test_format("cudawarp %s width=%d height=%d interpolation=%s border=%s%s", settings,
                  map->width, map->height, interpolations[how.taps / 2], borders[how.border],
                  number_settings("border-value", how.border_value));
  expect_result(run_frame(description, frame, &(Setup){layout}), remapped(frame, map, how),
                how.taps > 1, frame_largest(frame));
}

static void check(const char *type, Shape shape, const char *matrix, Sampling how) {
  check_map(frame_random(type, shape.width, shape.height), test_format("matrix=\"%s\"", matrix),
            opencv_matrix_map(matrix_of(matrix), FALSE, shape.width, shape.height), how,
            shape.layout);
}

static void every_border(int border) {
  for (int taps = 1; taps <= 4; taps *= 2)
    check(taps == 2 ? "RGB" : "GRAY8", (Shape){75, 41}, taps == 2 ? KEYSTONE : TURN,
          (Sampling){taps, border, border == CONSTANT ? 99 : 0});
  check("GRAY8", (Shape){75, 41}, ZOOM_OUT, (Sampling){4, border});
  check("GRAY8", (Shape){1, 1}, SHRINK, (Sampling){4, border});
  check("GRAY8", (Shape){5, 2}, SHRINK, (Sampling){4, border});
}

static void every_depth(int depth) {
  for (int taps = 1; taps <= 4; taps *= 2)
    check(matrix_type(depth, random_between(1, 4)), random_shape(one_in(2)),
          one_in(2) ? TURN : KEYSTONE,
          (Sampling){taps, taps == 2 && depth % 2 ? REPLICATE : CONSTANT, taps == 2 ? 0 : 7});
}

static void every_format(int index) {
  check(test_format("%s,chroma-site=cosited", video_formats[index]), random_shape(index % 2), TURN,
        (Sampling){2, CONSTANT});
}

static void spans_many_blocks(int variant) {
  const char *const matrices[] = {TURN, KEYSTONE, SHRINK};
  FOR_EACH (matrix, matrices)
    check(variant ? "RGBA" : "GRAY8", (Shape){701, 163}, *matrix, (Sampling){2, CONSTANT});
}

static void far_pixels_keep_their_precision(int variant) {
  const char *matrix = "1.00001,0.001,16000.3; 0.0001,1,0.2";
  check_map(
      frame_random("GRAY16_LE", 16384, 4), test_format("matrix=\"%s\" inverse-map=true", matrix),
      opencv_matrix_map(matrix_of(matrix), TRUE, 300, 3), (Sampling){2, CONSTANT}, LAYOUT_DEFAULT);
}

/* On multiples of 1/32, every version of OpenCV takes the exact coordinate. */
static void agrees_with_opencv_on_its_grid(int variant) {
  const char *const matrices[] = {"2,0,-3.125; 0,-4,70.25", "0,2,1.25; -2,0,61.125; 0,0,2"};
  const Frame *frame = frame_random("GRAY8", 40, 30);
  FOR_EACH (matrix, matrices) {
    FOR_EACH (how, interpolations) {
      const Mat *expected = opencv_warp(frame->channels[0], matrix_of(*matrix), *how, CONSTANT, 9);
      expect_result(run_frame(test_format("cudawarp matrix=\"%s\" interpolation=%s border-value=9",
                                          *matrix, *how),
                              frame, NULL),
                    frame_from_mat("GRAY8", expected), how != interpolations, 0);
    }
  }
}

static void whole_steps_copy_exactly(int variant) {
  const Frame *frame = frame_random("RGBA", 37, 19);
  expect_frame_equal(run_frame("cudawarp matrix=1,0,0,0,1,0", frame, NULL), frame);
  expect_frame_equal(run_frame("cudawarp matrix=0,-1,18;1,0,0 width=19 height=37", frame, NULL),
                     run_frame("cudaflip video-direction=90r", frame, NULL));
}

/* Only if chroma is taken from its own sites does a mirror land on them. */
static void centred_chroma_mirrors_exactly(int variant) {
  const Frame *frame = frame_random("I420,chroma-site=jpeg", 36, 20);
  expect_frame_equal(run_frame("cudawarp matrix=-1,0,35;0,-1,19", frame, NULL),
                     run_frame("cudaflip video-direction=180", frame, NULL));
}

static const struct {
  const char *distortion, *new_camera;
  gboolean is_fisheye;
  const char *rotation;
} lenses[] = {
    {"-0.31,0.11,0.002,-0.003", NULL},
    {"0.21,-0.05,-0.004,0.001,0.02", "70,0.5,66; 0,71,35; 0,0,1"},
    {"0.5,-0.2,0.002,0.001,0.01,0.8,-0.1,0.02", NULL},
    {"-0.2,0.05,0.002,0.001,0.01,0.1,0.01,0.02,0.01,-0.004,0.02,0.003", NULL},
    {"-0.2,0.05,0.002,0.001,0.01,0.1,0.01,0.02,0.01,-0.004,0.02,0.003,0.05,-0.08", NULL},
    {"0.08,-0.03,0.01,-0.002", NULL, TRUE},
    {"-0.04,0.02,-0.01,0.002", "12,0,60; 0,12,42; 0,0,1", TRUE},
    {"-0.31,0.11,0.002,-0.003,0.01", "90,0,66; 0,90,35; 0,0,1", FALSE, ROTATION},
    {"0.08,-0.03,0.01,-0.002", NULL, TRUE, ROTATION},
};

static const char *lens_settings(int index) {
  return test_format("camera-matrix=\"" CAMERA "\" distortion=%s model=%s new-camera-matrix=\"%s\""
                     " rectification=\"%s\"",
                     lenses[index].distortion, lenses[index].is_fisheye ? "fisheye" : "pinhole",
                     lenses[index].new_camera ? lenses[index].new_camera : "",
                     lenses[index].rotation ? lenses[index].rotation : "");
}

static Mat *lens_map(int index) {
  return opencv_lens_map(
      matrix_of(CAMERA), matrix_of(lenses[index].distortion),
      matrix_of(lenses[index].new_camera ? lenses[index].new_camera : CAMERA),
      matrix_of(lenses[index].rotation ? lenses[index].rotation : "1,0,0; 0,1,0; 0,0,1"),
      lenses[index].is_fisheye, 124, 82);
}

static void every_lens(int index) {
  check_map(frame_random(index % 2 ? "NV12,chroma-site=cosited" : "RGB", 124, 82),
            lens_settings(index), lens_map(index), (Sampling){2, CONSTANT}, LAYOUT_DEFAULT);
  /* A frame that holds its own coordinates gives the map back. */
  const Mat *identity = opencv_matrix_map(matrix_of("1,0,0; 0,1,0"), TRUE, 124, 82);
  const Frame *coordinates = frame_from_mat("f64c2", identity);
  expect_frame_near(run_frame(test_format("cudawarp border=replicate %s", lens_settings(index)),
                              coordinates, NULL),
                    remapped(coordinates, lens_map(index), (Sampling){2, REPLICATE}), 2e-5);
}

static void turns_about_the_centre(int variant) {
  const Frame *frame = frame_random("RGB", 75, 40);
  check_map(frame, "angle=31.7 scale=1.3",
            opencv_matrix_map(opencv_rotation_matrix(37, 19.5, 31.7, 1.3), FALSE, 75, 40),
            (Sampling){2, CONSTANT}, LAYOUT_DEFAULT);
  expect_frame_equal(run_frame("cudawarp", frame, NULL), frame);
  expect_frame_equal(run_frame("cudawarp angle=90 width=40 height=75", frame, NULL),
                     run_frame("cudaflip video-direction=90l", frame, NULL));
  /* It comes after a lens or a matrix. */
  const char *const firsts[] = {lens_settings(0), lens_settings(5), "matrix=\"" KEYSTONE "\""};
  FOR_EACH (first, firsts)
    expect_frame_near(
        run_frame(test_format("cudawarp %s angle=180", *first), frame, NULL),
        run_frame(test_format("cudawarp %s ! cudaflip video-direction=180", *first), frame, NULL),
        1);
  /* With pixels twice as wide as tall, one step across is two down. */
  Frame *wide = frame_new("GRAY8,pixel-aspect-ratio=2/1", 5, 5);
  mat_set(wide->channels[0], 2 * 5 + 3, 200);
  test_expect(mat_get(run_frame("cudawarp angle=90", wide, NULL)->channels[0], 2) == 200,
              "it turns the samples, not the picture");
}

/* A smooth map with some wild entries, on the grid where every release of OpenCV is exact. */
static Mat *rough_map(int width, int height, gboolean is_relative) {
  const Mat *smooth = opencv_matrix_map(matrix_of(KEYSTONE), FALSE, width, height);
  Mat *map = mat_new(F32, 2, width, height);
  for (int i = 0; i < 2 * width * height; i++) {
    const double place = i % 61 ? mat_get(smooth, i) : i % 331 - 99.25;
    const int own = i % 2 ? i / 2 / width : i / 2 % width;
    mat_set(map, i, round(32 * place) / 32 - (is_relative ? own : 0));
  }
  return map;
}

static void follows_a_map(int border) {
  const char *const types[] = {"RGBA", "GRAY8", "f32c1"};
  const Point size = {141 + 3 * border, 90};
  const Mat *map = rough_map(size.x, size.y, FALSE);
  for (int i = 0; i < 3; i++) {
    const gboolean is_relative = (i + border) % 2;
    const Frame *frame = frame_random(types[(i + border) % 3], 120, 70);
    Frame *expected = frame_new_like(frame, size.x, size.y);
    for (int c = 0; c < frame->n_channels; c++)
      expected->channels[c] = opencv_remap(frame->channels[c], map, interpolations[i], border);
    const Setup setup = {(i + border) % N_LAYOUTS,
                         .operand =
                             frame_from_mat("f32c2", rough_map(size.x, size.y, is_relative))};
    expect_result(run_frame(test_format("cudawarp interpolation=%s border=%s relative-map=%d",
                                        interpolations[i], borders[border], is_relative),
                            frame, &setup),
                  expected, i > 0, frame_largest(frame));
  }
}

static void a_map_keeps_chroma_on_its_sites(int variant) {
  const char *const types[] = {"NV12,chroma-site=mpeg2", "I420,chroma-site=jpeg", "YUY2",
                               "NV12,interlace-mode=interleaved"};
  const Mat *exact = opencv_matrix_map(matrix_of(TURN), FALSE, 74, 40);
  Mat *map = mat_new(F32, 2, 74, 40);
  for (gsize i = 0; i < mat_length(map); i++)
    mat_set(map, i, mat_get(exact, i));
  const Frame *frame = frame_random(types[variant], 74, 40);
  expect_frame_near(run_frame("cudawarp", frame, &(Setup){.operand = frame_from_mat("f32c2", map)}),
                    run_frame("cudawarp matrix=\"" TURN "\"", frame, NULL), 1);
}

static void a_map_may_hold_anything(int variant) {
  const double places[] = {NAN, INFINITY, -INFINITY, 3e38, -1, -1e-30};
  Frame *map = frame_new("f32c2", G_N_ELEMENTS(places), 1);
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++)
    mat_set(map->channels[0], i, places[i]);
  const Frame *frame = frame_solid("GRAY8", 9, 9, (double[]){50});
  Rig *rig = rig_new("cudawarp border-value=7", &(Setup){.operand = map});
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  gst_buffer_add_video_region_of_interest_meta(buffer, "face", 1, 1, 2, 2);
  rig_push_buffer(rig, frame, buffer);
  expect_frame_equal(rig_pull(rig), frame_of_values("GRAY8", 6, 1, (double[]){7, 7, 7, 7, 7, 50}));
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta(rig->output);
  test_expect(box && box->w == 6 && box->h == 1, "a box does not cover all that it might");
}

static void survives_infinity(int border) {
  const char *const matrices[] = {"1,0,0; 0,1,0; 0.125,0,-2", "0,0,0; 0,0,0; 0,0,0",
                                  "1e300,-1e300,1e300; 1e-300,1,0; 1e-300,0,0"};
  const Frame *frame = frame_solid("GRAY8", 70, 40, (double[]){77});
  FOR_EACH (matrix, matrices)
    expect_frame_equal(
        run_frame(test_format("cudawarp inverse-map=true matrix=\"%s\" border=%s%s", *matrix,
                              borders[border], border == CONSTANT ? " border-value=77" : ""),
                  frame, NULL),
        frame);
}

static void the_border_is_a_colour(int variant) {
  expect_colours_around("cudawarp matrix=1,0,0;0,1,4");
  expect_frame_equal(
      run_frame("cudawarp matrix=1,0,99;0,1,0 border-value=1,2,3", frame_new("RGBA", 8, 8), NULL),
      frame_solid("RGBA", 8, 8, (double[]){1, 2, 3, 255}));
}

static void pixel_aspect_changes_no_size(int variant) {
  const Frame *frame = frame_random("GRAY8,pixel-aspect-ratio=2/1", 40, 30);
  expect_frame_equal(run_frame("cudawarp matrix=1,0,0;0,1,0", frame,
                               &(Setup){.downstream = "video/x-raw,pixel-aspect-ratio=1/1"}),
                     frame);
}

static void keeps_the_frame_outside_a_region(int variant) {
  const Frame *frame = frame_random("GRAY8", 40, 30);
  Frame *expected = frame_copy(frame);
  for (int y = 5; y < 15; y++)
    for (int x = 10; x < 30; x++)
      mat_set(expected->channels[0], y * 40 + x, mat_get(frame->channels[0], (y - 2) * 40 + x - 3));
  expect_frame_equal(run_frame("cudawarp matrix=1,0,3;0,1,2 roi=10,5,20,10", frame, NULL),
                     expected);
}

/* A moved box must hold every pixel that comes from the box, and little more. */
static void expect_box_follows(const char *settings, const Mat *map) {
  const Rect box = {21, 17, 50, 30};
  const Rect got = moved_box(test_format("cudawarp %s", settings),
                             frame_new("GRAY8", map->width, map->height), box);
  int left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;
  for (int i = 0; i < map->width * map->height; i++) {
    const double x = mat_get(map, 2 * i) + 0.5 - box.x, y = mat_get(map, 2 * i + 1) + 0.5 - box.y;
    if (x < 0 || y < 0 || x > box.width || y > box.height)
      continue;
    left = MIN(left, i % map->width), right = MAX(right, i % map->width + 1);
    top = MIN(top, i / map->width), bottom = MAX(bottom, i / map->width + 1);
  }
  const int margins[] = {left - got.x, top - got.y, got.x + got.width - right,
                         got.y + got.height - bottom};
  FOR_EACH (margin, margins)
    test_expect(*margin >= 0 && *margin <= 2, "got %d,%d,%d,%d for %d,%d,%d,%d", got.x, got.y,
                got.width, got.height, left, top, right - left, bottom - top);
}

static void boxes_move_with_the_picture(int variant) {
  expect_box_follows("matrix=\"" TURN "\"", opencv_matrix_map(matrix_of(TURN), FALSE, 124, 82));
  expect_box_follows("inverse-map=true matrix=\"" KEYSTONE "\"",
                     opencv_matrix_map(matrix_of(KEYSTONE), TRUE, 124, 82));
  for (int i = 0; i < (int)G_N_ELEMENTS(lenses); i++)
    expect_box_follows(lens_settings(i), lens_map(i));
  const Frame *frame = frame_new("GRAY8", 64, 48);
  const Rect shifted = moved_box("cudawarp matrix=1,0,3;0,1,-2", frame, (Rect){5, 6, 7, 8});
  test_expect(memcmp(&shifted, &(Rect){8, 4, 7, 8}, sizeof shifted) == 0,
              "a shift changed the box's size");
  const Rect unbounded =
      moved_box("cudawarp matrix=1,0,0;0,1,0;0.125,0,-1", frame, (Rect){5, 6, 7, 8});
  test_expect(unbounded.width == 64 && unbounded.height == 48,
              "a box across the horizon has bounds");
}

static void turns_while_playing(int variant) {
  const char *const matrices[] = {TURN, SHRINK, KEYSTONE};
  const Frame *frame = frame_random("GRAY8", 64, 48);
  Rig *rig = rig_new("cudawarp name=it", NULL);
  FOR_EACH (matrix, matrices) {
    g_object_set(rig_element(rig, "it"), "matrix", *matrix, NULL);
    expect_result(rig_process(rig, frame),
                  remapped(frame, opencv_matrix_map(matrix_of(*matrix), FALSE, 64, 48),
                           (Sampling){2, CONSTANT}),
                  1, 0);
  }
}

static void back_ends_agree(int variant) {
  test_skip_without_gpu();
  const char *const types[] = {"RGBA", "GRAY16_LE", "NV12"};
  const char *settings = variant == 0   ? "matrix=\"" KEYSTONE "\""
                         : variant == 1 ? lens_settings(6)
                                        : "matrix=\"" TURN "\" interpolation=cubic";
  const Frame *frame = frame_random(types[variant], 201, 99);
  expect_frame_equal(run_frame(test_format("cudawarp %s", settings), frame, NULL),
                     run_frame(test_format("cudawarp %s backend=cpu", settings), frame, NULL));
}

static void fusion_changes_nothing(int variant) {
  expect_fuses_around("cudawarp matrix=0.87,0.44,-3;-0.45,0.91,21", variant);
}

static void refuses_bad_settings(int variant) {
#define LENS "camera-matrix=9,0,4,0,9,4,0,0,1 "
  const char *const cases[][2] = {
      {"scale=0", "scale must"},
      {"relative-map=true", "relative-map needs"},
      {"rectification=1,0,0;0,1,0;0,0,1", "rectification needs camera-matrix"},
      {LENS "rectification=1,2,3,4", "rectification takes"},
      {LENS "matrix=1,0,0;0,1,0", "Set either matrix"},
      {"matrix=1,0;0,1;0,0", "2 or 3 rows of 3"},
      {"matrix=1,2,0;2,4,0", "must have an inverse"},
      {"matrix=nan,0,0;0,1,0", "matrix"},
      {"matrix=1,0,0;0,1,0 distortion=1,2,3,4", "distortion needs camera-matrix"},
      {"matrix=1,0,0;0,1,0 model=fisheye", "model needs camera-matrix"},
      {"matrix=1,0,0;0,1,0 border=reflect border-value=3", "border=constant"},
      {"matrix=1,0,0;0,1,0 width=-1", "width"},
      {"camera-matrix=9,0,0;0,9,0;4,4,1", "camera-matrix takes"},
      {LENS "new-camera-matrix=0,0,4;0,9,4;0,0,1", "new-camera-matrix takes"},
      {LENS "inverse-map=true", "inverse-map needs"},
      {LENS "distortion=1,2,3", "4, 5, 8, 12 or 14"},
      {LENS "distortion=1,2,3,4,5 model=fisheye", "takes 4."}};
  FOR_EACH (one, cases)
    expect_refusal(test_format("cudawarp %s", (*one)[0]), (*one)[1], NULL);
  const Setup with_map = {.operand = frame_new("f32c2", 8, 8)};
  expect_refusal("cudawarp angle=1", "no use for", &with_map);
  expect_refusal("cudawarp width=9", "The map is 8x8", &with_map);
  expect_refusal("cudawarp", "2 f32 channels", &(Setup){.operand = frame_new("RGB", 8, 8)});
}

static const TestCase cases[] = {
    {"every_border", every_border, N_BORDERS},
    {"every_depth", every_depth, N_DEPTHS},
    {"every_format", every_format, N_VIDEO_FORMATS},
    {"spans_many_blocks", spans_many_blocks, 2},
    {"far_pixels_keep_their_precision", far_pixels_keep_their_precision},
    {"agrees_with_opencv_on_its_grid", agrees_with_opencv_on_its_grid},
    {"whole_steps_copy_exactly", whole_steps_copy_exactly},
    {"centred_chroma_mirrors_exactly", centred_chroma_mirrors_exactly},
    {"every_lens", every_lens, G_N_ELEMENTS(lenses)},
    {"turns_about_the_centre", turns_about_the_centre},
    {"follows_a_map", follows_a_map, N_BORDERS},
    {"a_map_keeps_chroma_on_its_sites", a_map_keeps_chroma_on_its_sites, 4},
    {"a_map_may_hold_anything", a_map_may_hold_anything},
    {"survives_infinity", survives_infinity, N_BORDERS},
    {"the_border_is_a_colour", the_border_is_a_colour},
    {"pixel_aspect_changes_no_size", pixel_aspect_changes_no_size},
    {"keeps_the_frame_outside_a_region", keeps_the_frame_outside_a_region},
    {"boxes_move_with_the_picture", boxes_move_with_the_picture},
    {"turns_while_playing", turns_while_playing},
    {"back_ends_agree", back_ends_agree, 3},
    {"fusion_changes_nothing", fusion_changes_nothing, N_SURROUNDINGS},
    {"refuses_bad_settings", refuses_bad_settings},
};
TEST_MAIN(cases)
