/* Each pipeline of the recipes page does its job, on a scene drawn for it. */
#include <math.h>

#include "examples.h"
#include "recipe.h"
#include "tests/check/support/opencv-detect.h"
#include "tests/check/support/opencv.h"
#include "tests/check/support/support.h"

#define WIDTH 640
#define HEIGHT 480
#define VALUES(...) ((const double[]){__VA_ARGS__})

typedef struct {
  int x, y, width, height;
} Box;

static const Box whole = {0, 0, WIDTH, HEIGHT};

/* Scenes */

static double sample(const Frame *frame, int channel, int x, int y) {
  return mat_get(frame->channels[channel], (gsize)y * frame->channels[channel]->width + x);
}

/* One value a channel. */
static Frame *paint(Frame *frame, Box box, const double *values) {
  for (int c = 0; c < frame->n_channels; c++)
    for (int y = box.y; y < box.y + box.height; y++)
      for (int x = box.x; x < box.x + box.width; x++)
        mat_set(frame->channels[c],
                (gsize)(y >> frame_y_shift(frame, c)) * frame->channels[c]->width +
                    (x >> frame_x_shift(frame, c)),
                values[c]);
  return frame;
}

static Frame *solid(const char *type, const double *values) {
  return frame_solid(type, WIDTH, HEIGHT, values);
}

/* Grey, with as much detail as a picture can have. */
static Frame *grainy(const char *type) {
  Frame *frame = solid(type, VALUES(128, 128, 128));
  mat_randomize(frame->channels[0], 60, 200);
  return frame;
}

static Frame *converted(const Frame *frame, const char *format) {
  return run_frame(
      test_format("videoconvert dither=none ! capsfilter caps=video/x-raw,format=%s", format),
      frame, NULL);
}

static OpencvStatistics measure(const Mat *mat, const Mat *subtracted, Box box) {
  const Frame *mask = paint(frame_new("GRAY8", mat->width, mat->height), box, VALUES(255));
  return opencv_statistics(mat, subtracted, mask->channels[0]);
}

/* Results */

static const GValue *first_of(const GstStructure *message, const char *field) {
  return gst_value_array_get_value(gst_structure_get_value(message, field), 0);
}

static double number(const GValue *value) {
  g_auto(GValue) real = G_VALUE_INIT;
  g_value_transform(value, g_value_init(&real, G_TYPE_DOUBLE));
  return g_value_get_double(&real);
}

static void expect_field(const GstStructure *message, const char *field, double expected,
                         double tolerance) {
  const GValue *value = gst_structure_get_value(message, field);
  expect_near(field, number(GST_VALUE_HOLDS_ARRAY(value) ? first_of(message, field) : value),
              expected, tolerance);
}

/* Recipes */

static void privacy(int variant) {
  const Box face = {100, 120, 96, 128}, zone = {480, 0, 160, 120}, elsewhere = {0, 300, WIDTH, 100};
  Recipe *recipe =
      recipe_new_with("Privacy", (const char *const[]){"cudadetect \\S+ \\S+", "identity", NULL});
  const Frame *scene = grainy("NV12");
  /* The detector misses the face before and after. */
  gst_buffer_add_video_region_of_interest_meta(recipe_add_frame(recipe, scene), "face", 0, 0, 0, 0);
  gst_buffer_add_video_region_of_interest_meta(recipe_add_frame(recipe, scene), "face", face.x,
                                               face.y, face.width, face.height);
  gst_buffer_add_video_region_of_interest_meta(recipe_add_frame(recipe, scene), "face", 0, 0, 0, 0);
  recipe_play(recipe);

  const Mat *before = scene->channels[0];
  const double detail = measure(before, NULL, whole).stddev;
  for (int i = 0; i < 3; i++) {
    const Mat *after = recipe_pop_displayed(recipe)->channels[0];
    test_expect(measure(after, NULL, face).stddev < detail / 8, "frame %d shows the face", i);
    test_expect(measure(after, NULL, zone).stddev < detail / 8, "frame %d shows the zone", i);
    expect_near("the change elsewhere", measure(after, before, elsewhere).norm_inf, 0, 0);
  }
}

/* The model takes green for a car, and red for a person. */
static void counting(int variant) {
  Recipe *recipe = recipe_new("Counting");
  const Box lower = {0, 160, WIDTH, 320}, upper = {0, 0, WIDTH, 160};
  recipe_add_frame(recipe, paint(solid("RGB", VALUES(0, 0, 0)), lower, VALUES(255, 255, 0)));
  recipe_add_frame(recipe, paint(solid("RGB", VALUES(255, 0, 0)), upper, VALUES(0, 255, 0)));
  recipe_play(recipe);
  for (int expected = 1; expected >= 0; expected--) {
    int count = -1;
    gst_structure_get_int(recipe_pop_message(recipe, "cudadetect"), "count", &count);
    test_expect(count == expected, "it counts %d, not %d", count, expected);
  }
}

static void motion_alarm(int variant) {
  enum { PASSER_BY = 3, INTRUDER = 8, GONE = 12, HOLD = 15, END = 32 };
  Recipe *recipe = recipe_new("Motion alarm");
  recipe_write_still(recipe, "zone.png",
                     paint(solid("GRAY8", VALUES(0)), (Box){320, 0, 320, HEIGHT}, VALUES(255)));
  const Frame *empty = solid("NV12", VALUES(80, 128, 128));
  for (int i = 0; i < END; i++) {
    const Box walker = {i < INTRUDER ? 20 * i : 60 * i - 140, 200, 50, 100};
    recipe_add_frame(recipe, i < PASSER_BY || i >= GONE
                                 ? empty
                                 : paint(frame_copy(empty), walker, VALUES(200, 128, 128)));
  }
  recipe_play(recipe);

  const char *events = "";
  for (int i = 0; i < END; i++) {
    const char *event = gst_structure_get_string(recipe_pop_message(recipe, "cudamotion"), "event");
    if (event)
      events = test_format("%s%s at %d; ", events, event, i);
  }
  const char *expected = test_format("begin at %d; end at %d; ", INTRUDER, GONE - 1 + HOLD);
  test_expect(g_str_equal(events, expected), "got \"%s\", expected \"%s\"", events, expected);
}

static void camera_health(int variant) {
  const Frame *live = grainy("NV12"), *capped = grainy("NV12");
  mat_randomize(capped->channels[0], 16, 24);
  const struct {
    const Frame *frame;
    double dark_share, bright_share;
    gboolean is_frozen;
  } steps[] = {
      {live, 0, 0, TRUE},
      {grainy("NV12"), 0, 0, FALSE},
      {capped, 1, 0, FALSE},
      {paint(grainy("NV12"), (Box){0, 0, WIDTH, HEIGHT / 2}, VALUES(235, 128, 128)), 0, 0.5, FALSE},
      {live, 0, 0, FALSE},
      {live, 0, 0, TRUE},
  };
  Recipe *recipe = recipe_new("Camera health");
  FOR_EACH (step, steps)
    recipe_add_frame(recipe, step->frame);
  recipe_play(recipe);

  FOR_EACH (step, steps) {
    const GValue *bins = first_of(recipe_pop_message(recipe, "cudahistogram"), "histogram");
    expect_near("the first bin", number(gst_value_array_get_value(bins, 0)),
                step->dark_share * WIDTH * HEIGHT, 0);
    expect_near("the last bin",
                number(gst_value_array_get_value(bins, gst_value_array_get_size(bins) - 1)),
                step->bright_share * WIDTH * HEIGHT, 0);
    const double change = number(first_of(recipe_pop_message(recipe, "cudastats"), "norm-inf"));
    test_expect((change == 0) == step->is_frozen, "frame %td changes by %g", step - steps, change);
  }
}

static void focus_score(int variant) {
  static const double defocus[] = {3, 1.5, 0.5};
  Recipe *recipe = recipe_new("Focus score");
  const Frame *scene = grainy("GRAY8");
  Frame *frames[G_N_ELEMENTS(defocus)];
  for (gsize i = 0; i < G_N_ELEMENTS(frames); i++) {
    frames[i] =
        frame_from_mat("GRAY8", opencv_gaussian(scene->channels[0], &(Window){0}, defocus[i], 0));
    /* Detail outside the region, which must not count. */
    recipe_add_frame(recipe, paint(frames[i], (Box){0, 0, 100, 100}, VALUES(255)));
  }
  recipe_play(recipe);

  double last = 0;
  FOR_EACH (frame, frames) {
    const Mat *laplacian = opencv_laplacian((*frame)->channels[0],
                                            &(OpencvDerivative){.window = {1, 1}, .scale = 1}, S16);
    const double score = number(first_of(recipe_pop_message(recipe, "cudastats"), "stddev"));
    expect_near("stddev", score, measure(laplacian, NULL, (Box){220, 140, 200, 200}).stddev,
                score * REAL_TOLERANCE);
    test_expect(score > 2 * last, "the score goes from %g to %g as the focus improves", last,
                score);
    last = score;
  }
}

static void colour_tracking(int variant) {
  static const Box targets[] = {{100, 60, 60, 40}, {402, 311, 80, 50}};
  Recipe *recipe = recipe_new("Colour tracking");
  FOR_EACH (target, targets) {
    Frame *scene = solid("RGB", VALUES(110, 110, 110));
    paint(scene, (Box){250, 150, 120, 120}, VALUES(240, 150, 20)); /* larger, but orange */
    paint(scene, (Box){20, 400, 20, 20}, VALUES(220, 20, 20));     /* red, but smaller */
    /* Hues 175 and 4, on either side of the wrap. */
    paint(scene, *target, VALUES(220, 20, 55));
    paint(scene, (Box){target->x, target->y, target->width / 2, target->height},
          VALUES(220, 45, 20));
    recipe_add_frame(recipe, converted(scene, "YUY2"));
  }
  recipe_play(recipe);

  /* Subsampled chroma smears an edge across by a pixel. */
  FOR_EACH (target, targets) {
    const GstStructure *blob =
        gst_value_get_structure(first_of(recipe_pop_message(recipe, "cudablobs"), "blobs"));
    expect_field(blob, "x", target->x, 1);
    expect_field(blob, "y", target->y, 0);
    expect_field(blob, "width", target->width, 2);
    expect_field(blob, "height", target->height, 0);
    expect_field(blob, "centroid-x", target->x + (target->width - 1) / 2.0, 1);
    expect_field(blob, "centroid-y", target->y + (target->height - 1) / 2.0, 0);
  }
}

/* The mean of the nearest sites of a colour in an RGGB mosaic. */
static double interpolate(const Mat *mosaic, int x, int y, int color) {
  const int reach = x % 2 + y % 2 != color;
  double sum = 0, count = 0;
  for (int v = y - reach; v <= y + reach; v++)
    for (int u = x - reach; u <= x + reach; u++)
      if (u % 2 + v % 2 == color) {
        sum += mat_get(mosaic, (gsize)v * mosaic->width + u);
        count++;
      }
  return sum / count;
}

static void industrial_camera(int variant) {
  enum { SIDE = 64, WHITE = 50000 };
  Frame *raw = frame_new("GRAY16_LE", SIDE, SIDE), *dark = frame_copy(raw), *flat = frame_copy(raw);
  /* Dim enough that some sites read less than the dark frame, which must not clip. */
  frame_randomize(raw, 800, 4000);
  frame_randomize(dark, 800, 1000);
  frame_randomize(flat, 20000, 50000);
  Mat *corrected = mat_new(F64, 1, SIDE, SIDE);
  for (gsize i = 0; i < mat_length(corrected); i++)
    mat_set(corrected, i,
            (mat_get(raw->channels[0], i) - mat_get(dark->channels[0], i)) * WHITE /
                mat_get(flat->channels[0], i));

  Recipe *recipe = recipe_new("Industrial camera");
  recipe_write_still(recipe, "dark.png", dark);
  recipe_write_still(recipe, "flat.png", flat);
  recipe_add_frame(recipe, raw);
  recipe->caps = test_keep_as(
      gst_caps_from_string(test_format(
          "video/x-bayer,format=rggb16le,width=%d,height=%d,framerate=30/1", SIDE, SIDE)),
      gst_caps_unref);
  recipe_play(recipe);

  const Mat *rgb = recipe_read_file(recipe, "rgb48.raw", mat_new(U16, 3, SIDE, SIDE));
  double worst = 0;
  for (int y = 1; y < SIDE - 1; y++)
    for (int x = 1; x < SIDE - 1; x++)
      for (int c = 0; c < 3; c++)
        worst = fmax(worst, fabs(mat_get(rgb, (y * SIDE + x) * 3 + c) -
                                 fmax(interpolate(corrected, x, y, c), 0)));
  /* One rounding errs by a half. A second would take that to about 1. */
  expect_near("the largest error", worst, 0, 0.5 + mat_largest(corrected) * 1e-6);
}

static void thermal_camera(int variant) {
  enum { COLD = 29000, WARM = 29400, HOT = 31040 };
  Recipe *recipe = recipe_new("Thermal camera");
  Frame *scene = paint(solid("GRAY16_LE", VALUES(COLD)), (Box){200, 100, 200, 200}, VALUES(WARM));
  recipe_add_frame(recipe, paint(scene, (Box){321, 123, 1, 1}, VALUES(HOT)));
  recipe_play(recipe);

  const GstStructure *message = recipe_pop_message(recipe, "cudastats");
  expect_field(message, "max", HOT, 0);
  expect_field(message, "max-x", 321, 0);
  expect_field(message, "max-y", 123, 0);

  Mat *levels = mat_new(U8, 1, WIDTH, HEIGHT);
  for (gsize i = 0; i < mat_length(levels); i++)
    mat_set(levels, i, (mat_get(scene->channels[0], i) - COLD) * 255 / (HOT - COLD));
  int inferno = 0;
  while (g_ascii_strcasecmp(opencv_colormap_name(inferno), "inferno") != 0)
    inferno++;
  expect_mat_near(frame_to_mat(converted(recipe_pop_displayed(recipe), "BGR")),
                  opencv_apply_colormap(levels, inferno), 0, "the picture");
}

static void count_kernel(GstDebugCategory *category, GstDebugLevel level, const char *file,
                         const char *function, int line, GObject *object, GstDebugMessage *message,
                         gpointer count) {
  if (g_regex_match_simple("^kernel \\d+ of \\d+, ", gst_debug_message_get(message), 0, 0))
    g_atomic_int_inc((int *)count);
}

static int play_counting_kernels(Recipe *recipe) {
  static int count;
  gst_debug_remove_log_function(gst_debug_log_default);
  gst_debug_add_log_function(count_kernel, &count, NULL);
  gst_debug_set_active(TRUE);
  gst_debug_set_threshold_for_name("cudavision", GST_LEVEL_DEBUG);
  recipe_play(recipe);
  gst_debug_unset_threshold_for_name("cudavision");
  gst_debug_remove_log_function(count_kernel);
  return count;
}

static void inference_input(int variant) {
  enum { SIDE = 640, BAR = 140 };
  static const double mean[] = {0.485, 0.456, 0.406}, deviation[] = {0.229, 0.224, 0.225};
  static const double orange[] = {173, 79, 60};
  Recipe *recipe = recipe_new("Inference input");
  Frame *scene = frame_solid("NV12,colorimetry=bt709", 1280, 720, VALUES(100, 110, 170));
  recipe_add_frame(recipe, paint(scene, (Box){640, 360, 640, 360}, VALUES(235, 128, 128)));
  expect_near("the number of kernels", play_counting_kernels(recipe), 1, 0);

  Frame *expected = frame_solid("RGB", SIDE, SIDE, VALUES(0, 0, 0));
  paint(expected, (Box){0, BAR, SIDE, SIDE - 2 * BAR}, orange);
  paint(expected, (Box){SIDE / 2, SIDE / 2, SIDE / 2, SIDE / 2 - BAR}, VALUES(255, 255, 255));
  const Mat *planes = recipe_read_file(recipe, "tensors.raw", mat_new(F32, 1, SIDE, 3 * SIDE));
  for (int c = 0; c < 3; c++) {
    Mat *restored = mat_new(U8, 1, SIDE, SIDE);
    for (gsize i = 0; i < mat_length(restored); i++)
      mat_set(restored, i,
              (mat_get(planes, c * mat_length(restored) + i) * deviation[c] + mean[c]) * 255);
    expect_mat_near(restored, expected->channels[c], 1, test_format("plane %d", c));
  }
}

/* Where the page's lens shows a point. */
static void distort(double *column, double *row) {
  const double focal = 535.9, centre_x = 342.3, centre_y = 235.6;
  const double k1 = -0.266, k2 = -0.039, p1 = 0.0018, p2 = -0.0003, k3 = 0.238;
  const double x = (*column - centre_x) / focal, y = (*row - centre_y) / focal, r2 = x * x + y * y;
  const double radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3));
  *column = centre_x + focal * (x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x));
  *row = centre_y + focal * (y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y));
}

static void lens_undistortion(int variant) {
  enum { PITCH = 80, REACH = 12 };
  Frame *scene = solid("GRAY8", VALUES(0));
  for (int y = PITCH / 2; y < HEIGHT; y += PITCH)
    for (int x = PITCH / 2; x < WIDTH; x += PITCH) {
      double seen_x = x, seen_y = y;
      distort(&seen_x, &seen_y);
      for (int v = (int)seen_y - REACH; v <= (int)seen_y + REACH; v++)
        for (int u = (int)seen_x - REACH; u <= (int)seen_x + REACH; u++)
          mat_set(scene->channels[0], (gsize)v * WIDTH + u,
                  255 * exp(-pow(hypot(u - seen_x, v - seen_y), 2) / 8));
    }
  Recipe *recipe = recipe_new("Lens undistortion");
  recipe_add_frame(recipe, scene);
  recipe_play(recipe);

  /* The spots are back on their square grid. */
  const Frame *straight = recipe_pop_displayed(recipe);
  for (int y = PITCH / 2; y < HEIGHT; y += PITCH)
    for (int x = PITCH / 2; x < WIDTH; x += PITCH) {
      double sum = 0, across = 0, down = 0;
      for (int v = -REACH; v <= REACH; v++)
        for (int u = -REACH; u <= REACH; u++) {
          const double light = sample(straight, 0, x + u, y + v);
          sum += light;
          across += light * u;
          down += light * v;
        }
      expect_near(test_format("the drift of the spot at %d,%d", x, y), hypot(across, down) / sum, 0,
                  0.05);
    }
}

/* The model takes bright red for the person. */
static void background_blur(int variant) {
  Recipe *recipe = recipe_new("Background blur");
  const Box people[] = {{200, 100, 240, 380}, {20, 40, 150, 300}};
  Frame *scenes[G_N_ELEMENTS(people)];
  for (gsize i = 0; i < G_N_ELEMENTS(people); i++) {
    scenes[i] = paint(solid("RGB", VALUES(0, 0, 0)), people[i], VALUES(255, 0, 0));
    mat_randomize(scenes[i]->channels[1], 0, 255);
    recipe_add_frame(recipe, scenes[i]);
  }
  recipe_play(recipe);

  for (gsize i = 0; i < G_N_ELEMENTS(people); i++) {
    const Mat *shown = recipe_pop_displayed(recipe)->channels[1], *sharp = scenes[i]->channels[1];
    const Box inside = {people[i].x + 4, people[i].y + 4, people[i].width - 8,
                        people[i].height - 8};
    const Mat *blurred = opencv_gaussian(sharp, &(Window){0}, 10, 0);
    expect_near("the person", measure(shown, sharp, inside).norm_inf, 0, 0);
    expect_near("the room", measure(shown, blurred, (Box){450, 0, 190, HEIGHT}).norm_inf, 0, 1);
  }
}

static void chroma_key(int variant) {
  Recipe *recipe = recipe_new("Chroma key");
  recipe_write_still(recipe, "backdrop.png", frame_solid("RGB", 64, 48, VALUES(10, 20, 200)));
  Frame *scene = solid("RGB", VALUES(40, 180, 60));
  paint(scene, (Box){100, 100, 50, 50}, VALUES(200, 150, 120));
  paint(scene, (Box){200, 100, 50, 50}, VALUES(100, 115, 90));
  paint(scene, (Box){300, 100, 50, 50}, VALUES(100, 140, 90));
  recipe_add_frame(recipe, scene);
  recipe_play(recipe);
  Frame *expected = solid("RGB", VALUES(10, 20, 200));
  paint(expected, (Box){100, 100, 50, 50}, VALUES(200, 150, 120));
  paint(expected, (Box){200, 100, 50, 50}, VALUES(100, 100, 90));
  paint(expected, (Box){300, 100, 50, 50}, VALUES(55, 60, 145));
  expect_frame_equal(converted(recipe_pop_displayed(recipe), "RGB"), expected);
}

static void vegetation_index(int variant) {
  Recipe *recipe = recipe_new("Vegetation index");
  recipe_add_frame(recipe, paint(solid("BGR", VALUES(90, 90, 90)), (Box){0, 0, WIDTH / 2, HEIGHT},
                                 VALUES(39, 0, 160)));
  recipe_play(recipe);
  expect_field(recipe_pop_message(recipe, "cudastats"), "mean", 121. / 200 / 2, 1e-6);
  const Frame *shown = recipe_pop_displayed(recipe);
  test_expect(sample(shown, 1, 9, 9) > sample(shown, 1, WIDTH - 9, 9) + 40,
              "the plants are not greener");
}

static Frame *textured(double right, double down) {
  return frame_from_mat("GRAY8", opencv_texture(1, WIDTH, HEIGHT, 0, right, down));
}

static void inspecting_a_part(int variant) {
  Recipe *recipe = recipe_new("Inspecting a part");
  recipe_write_still(recipe, "good.png",
                     run_frame("cudaresize roi=200,150,160,120", textured(0, 0), NULL));
  recipe_add_frame(recipe, textured(31, -17));
  recipe_add_frame(recipe, paint(textured(-50, 9), (Box){190, 189, 8, 6}, VALUES(0)));
  recipe_play(recipe);
  for (int flaws = 0; flaws < 2; flaws++) {
    expect_field(recipe_pop_message(recipe, "cudamatch"), "x", flaws ? 150 : 231, 0);
    const GstStructure *found = recipe_pop_message(recipe, "cudablobs");
    expect_field(found, "count", flaws, 0);
    if (flaws)
      expect_field(gst_value_get_structure(first_of(found, "blobs")), "x", 40, 0);
  }
}

static void motion_as_colour(int variant) {
  Recipe *recipe = recipe_new("Motion as colour");
  recipe_add_frame(recipe, textured(0, 0));
  recipe_add_frame(recipe, textured(4, 0));
  recipe_add_frame(recipe, textured(1, 0));
  recipe_play(recipe);
  const double colors[][3] = {{0, 0, 0}, {128, 0, 0}, {0, 48, 48}};
  FOR_EACH (color, colors) {
    const Frame *shown = recipe_pop_displayed(recipe);
    for (int c = 0; c < 3; c++)
      expect_near("a colour", sample(shown, c, 320, 240), (*color)[c], 5);
  }
}

static void temporal_denoising(int variant) {
  Recipe *recipe = recipe_new("Temporal denoising");
  const Box middle = {40, 40, WIDTH - 80, HEIGHT - 80};
  Frame *noisy = NULL;
  for (int i = 0; i < 3; i++) {
    noisy = textured(3 * i, -2 * i);
    for (gsize k = 0; k < mat_length(noisy->channels[0]); k++)
      mat_set(noisy->channels[0], k,
              mat_get(noisy->channels[0], k) + g_rand_double_range(test_random(), -10, 10));
    recipe_add_frame(recipe, noisy);
  }
  recipe_play(recipe);
  recipe_pop_displayed(recipe);
  recipe_pop_displayed(recipe);
  const Mat *clean = textured(6, -4)->channels[0];
  const double share = measure(recipe_pop_displayed(recipe)->channels[0], clean, middle).norm_l2 /
                       measure(noisy->channels[0], clean, middle).norm_l2;
  expect_near("the noise's power", share * share, 0.5, 0.06);
}

/* Until the middles of the wall's first two pictures are lit as wanted. */
static void await_wall(Recipe *recipe, gboolean shows_second) {
  const gint64 deadline = g_get_monotonic_time() + 60 * G_TIME_SPAN_SECOND;
  for (gboolean is_seen = FALSE; !is_seen;) {
    TEST_SCOPE;
    const Frame *wall = recording_pop(recipe->displayed);
    if (g_get_monotonic_time() > deadline)
      test_abort("the wall has stopped");
    g_usleep(wall ? 0 : 5000);
    is_seen = wall && sample(wall, 0, 320, 200) > 200 &&
              (sample(wall, 0, 960, 200) > 200) == shows_second && sample(wall, 0, 1600, 200) < 30;
  }
}

static void wall_of_cameras(int on_gpu) {
  if (on_gpu)
    test_skip_without_gpu();
  if (on_gpu)
    test_skip_without_element("cudacompositor");
  const char *camera = "videotestsrc is-live=true pattern=white ! video/x-raw,format=I420";
  Recipe *recipe = recipe_new_with(
      "A wall of cameras",
      (const char *const[]){"udpsrc port=5001", camera, "udpsrc port=5002",
                            test_format("%s ! valve name=stalls", camera), "udpsrc port=5003",
                            "appsrc is-live=true format=time", "cudacompositor",
                            on_gpu ? "cudacompositor" : "compositor background=black", NULL});
  gst_element_set_state(recipe->pipeline->element, GST_STATE_PLAYING);
  await_wall(recipe, TRUE);
  for (gboolean stalls = TRUE; stalls >= 0; stalls--) {
    g_object_set(pipeline_element(recipe->pipeline, "stalls"), "drop", stalls, NULL);
    await_wall(recipe, !stalls);
  }
  const GError *error = pipeline_stop(recipe->pipeline);
  test_expect(!error, "%s", error->message);
}

static void all_are_tested(int variant);

static const TestCase cases[] = {
    {"privacy", privacy},
    {"counting", counting},
    {"motion_alarm", motion_alarm},
    {"camera_health", camera_health},
    {"focus_score", focus_score},
    {"colour_tracking", colour_tracking},
    {"industrial_camera", industrial_camera},
    {"thermal_camera", thermal_camera},
    {"inference_input", inference_input},
    {"lens_undistortion", lens_undistortion},
    {"background_blur", background_blur},
    {"chroma_key", chroma_key},
    {"vegetation_index", vegetation_index},
    {"inspecting_a_part", inspecting_a_part},
    {"motion_as_colour", motion_as_colour},
    {"temporal_denoising", temporal_denoising},
    {"wall_of_cameras", wall_of_cameras, 2},
    {"all_are_tested", all_are_tested},
};

static void all_are_tested(int variant) {
  g_autoptr(GPtrArray) examples = examples_of_page(RECIPES);
  test_expect(examples->len == G_N_ELEMENTS(cases) - 1, "the page has %u pipelines", examples->len);
}

TEST_MAIN(cases)
