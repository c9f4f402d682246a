/* cudablobs against connectedComponentsWithStats. */
#include "support/chain.h"
#include "support/detect.h"

#define ALL_BLOBS 65536

typedef struct {
  int connectivity, min_area, max_blobs;
} Blobs;

static const char *const fields[N_BLOB_FIELDS] = {"x",    "y",          "width",      "height",
                                                  "area", "centroid-x", "centroid-y", "mu20",
                                                  "mu11", "mu02",       "mean"};

static const char *describe(Blobs blobs) {
  return test_format("cudablobs connectivity=%d min-area=%d max-blobs=%d", blobs.connectivity,
                     blobs.min_area, blobs.max_blobs);
}

static double field_of(const GstStructure *blob, int field) {
  const GValue *value = gst_structure_get_value(blob, fields[field]);
  return field < BLOB_CENTROID_X ? g_value_get_int(value) : g_value_get_double(value);
}

static void expect_blob(const GValue *listed, const GstVideoRegionOfInterestMeta *region, int rank,
                        const double *expected) {
  for (int f = 0; f < BLOB_MU20; f++) {
    const double got = field_of(gst_value_get_structure(listed), f);
    if (got != expected[f])
      test_abort("%s of blob %d is %.17g, expected %.17g", fields[f], rank, got, expected[f]);
  }
  if (!region || region->id != rank || region->roi_type != g_quark_from_string("blob") ||
      region->x != expected[BLOB_X] || region->y != expected[BLOB_Y] ||
      region->w != expected[BLOB_WIDTH] || region->h != expected[BLOB_HEIGHT])
    test_abort("the region of blob %d is missing or wrong", rank);
}

static void expect_rest(const GstVideoRegionOfInterestMeta *region,
                        const double (*rows)[N_BLOB_FIELDS], int count) {
  double left = G_MAXINT, top = G_MAXINT, right = 0, bottom = 0;
  for (int i = 0; i < count; i++) {
    left = MIN(left, rows[i][BLOB_X]);
    top = MIN(top, rows[i][BLOB_Y]);
    right = MAX(right, rows[i][BLOB_X] + rows[i][BLOB_WIDTH]);
    bottom = MAX(bottom, rows[i][BLOB_Y] + rows[i][BLOB_HEIGHT]);
  }
  if (!region || region->id != -1 || region->x != left || region->y != top ||
      region->w != right - left || region->h != bottom - top)
    test_abort("the region around the unlisted blobs is missing or wrong");
}

static GstVideoRegionOfInterestMeta *next_region(Rig *rig, gpointer *state) {
  return (GstVideoRegionOfInterestMeta *)gst_buffer_iterate_meta_filtered(
      rig->output, state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

/* Checks the last frame's message and metas, and returns the count. */
static int expect_blobs(Rig *rig, Blobs blobs, const Mat *binary) {
  const Mat *table = opencv_blobs(binary, blobs.connectivity, NULL);
  const double(*rows)[N_BLOB_FIELDS] = table ? table->data : NULL;
  int expected = 0, count = -1;
  while (table && expected < table->height && rows[expected][BLOB_AREA] >= blobs.min_area)
    expected++;
  const GstStructure *message = rig_pop_element_message(rig);
  if (!message || !gst_structure_has_name(message, "cudablobs"))
    test_abort("no message named cudablobs");
  gst_structure_get_int(message, "count", &count);
  const GValue *list = gst_structure_get_value(message, "blobs");
  const int n_listed = (int)gst_value_array_get_size(list);
  if (count != expected || n_listed != MIN(expected, blobs.max_blobs))
    test_abort("%d blobs and %d listed, expected %d", count, n_listed, expected);

  gpointer state = NULL;
  for (int i = 0; rows && i < n_listed; i++)
    expect_blob(gst_value_array_get_value(list, i), next_region(rig, &state), i, rows[i]);
  if (rows && count > n_listed)
    expect_rest(next_region(rig, &state), rows + n_listed, count - n_listed);
  /* Without analytics metas, a region of no area is the empty result. */
  const GstVideoRegionOfInterestMeta *extra = next_region(rig, &state);
  test_expect(!extra || (count == 0 && extra->w == 0), "There are more regions than blobs");
  return count;
}

static int check(Blobs blobs, const Frame *frame) {
  TEST_SCOPE;
  Rig *rig = rig_new(describe(blobs), NULL);
  expect_frame_equal(rig_process(rig, frame), frame);
  return expect_blobs(rig, blobs, frame->channels[0]);
}

static Frame *speckled(int width, int height, double density) {
  Frame *frame = frame_random("GRAY8", width, height);
  for (int i = 0; i < width * height; i++)
    if (g_rand_double(test_random()) >= density)
      mat_set(frame->channels[0], i, 0);
  return frame;
}

static int connectivity_of(int variant) {
  return variant % 2 ? 4 : 8;
}

/* Around 0.41 and 0.59, blobs of either connectivity start to span the frame. One element sees all
 * the frames, so none may leave anything behind. */
static void noise(int variant) {
  const double densities[] = {0.41, 0.02, 0.59, 0, 0.9, 0.25};
  const Blobs settings[] = {{0, 1, ALL_BLOBS}, {0, 1, 64}, {0, 5, 1}};
  Blobs blobs = settings[variant / 2];
  blobs.connectivity = connectivity_of(variant);
  Rig *rig = rig_new(describe(blobs), NULL);
  FOR_EACH (density, densities) {
    const Frame *frame = speckled(389, 197, *density);
    rig_process(rig, frame);
    expect_blobs(rig, blobs, frame->channels[0]);
  }
}

typedef enum { WHITE, CHECKERS, DOTS, COLUMNS, ROWS, RISING, FALLING, COMB, N_PATTERNS } Pattern;

static Frame *patterned(Pattern pattern, int width, int height) {
  Frame *frame = frame_new("GRAY8", width, height);
  for (int i = 0; i < width * height; i++) {
    const int x = i % width, y = i / width;
    const gboolean is_set[N_PATTERNS] = {[WHITE] = TRUE,
                                         [CHECKERS] = (x + y) % 2,
                                         [DOTS] = x % 2 && y % 2,
                                         [COLUMNS] = x % 2,
                                         [ROWS] = y % 2,
                                         [RISING] = (x + y) % 4 == 3,
                                         [FALLING] = (x - y) % 4 == 0,
                                         [COMB] = x % 2 || y == height - 1};
    mat_set(frame->channels[0], i, is_set[pattern] ? 255 : 0);
  }
  return frame;
}

static void worst_cases(int variant) {
  const Blobs blobs = {connectivity_of(variant), 1, 300};
  for (Pattern pattern = 0; pattern < N_PATTERNS; pattern++)
    check(blobs, patterned(pattern, 384, 192));
  check((Blobs){blobs.connectivity, 0, ALL_BLOBS}, patterned(CHECKERS, 257, 65));
  test_expect(check(blobs, spiral_frame(515, 389, 1, 1)) == 1, "The spiral is broken");
}

static void sizes(int variant) {
  const int shapes[][2] = {{1, 1},    {1, 130},   {130, 1},  {128, 64},
                           {129, 65}, {16384, 3}, {3, 16384}};
  FOR_EACH (shape, shapes) {
    check((Blobs){connectivity_of(variant), 1, 20}, speckled((*shape)[0], (*shape)[1], 0.6));
    check((Blobs){connectivity_of(variant), 1, 20}, patterned(WHITE, (*shape)[0], (*shape)[1]));
  }
}

/* The sums of coordinates pass 32 bits. */
static void large_blob(int variant) {
  check((Blobs){8, 1, 1}, patterned(WHITE, 16384, 66));
}

/* More tiles than a GPU takes at once, whose joins race. */
static void every_run_agrees(int variant) {
  test_skip_without_gpu();
  const Blobs blobs = {connectivity_of(variant), 1, 200};
  const Frame *frame =
      variant < 2 ? speckled(4096, 2304, variant ? 0.59 : 0.41) : spiral_frame(4096, 2304, 1, 255);
  Rig *rig = rig_new(describe(blobs), NULL);
  for (int run = 0; run < 4; run++) {
    TEST_SCOPE;
    rig_process(rig, frame);
    expect_blobs(rig, blobs, frame->channels[0]);
  }
}

/* Each lit pixel has the least value above black, in one of its channels. */
static void formats(int variant) {
  const struct {
    const char *type;
    double black, lit;
    int first, count;
  } types[] = {{"NV12", 16, 17, 0, 1},
               {"YUY2,colorimetry=1:4:0:0", 0, 1, 0, 1},
               {"P010_10LE", 4096, 4160, 0, 1},
               {"GRAY16_LE", 0, 256, 0, 1},
               {"RGB", 0, 1, 0, 3},
               {"ABGR", 0, 1, 1, 3},
               {"f32c2", 0, -0.25, 0, 2}};
  const Shape shape = random_shape(1);
  const Mat *binary = speckled(shape.width, shape.height, 0.3)->channels[0];
  Frame *frame = frame_random(types[variant].type, shape.width, shape.height);
  for (int c = 0; c < types[variant].count; c++)
    for (gsize i = 0; i < mat_length(binary); i++)
      mat_set(frame->channels[types[variant].first + c], i,
              mat_get(binary, i) > 0 && (int)i % types[variant].count == c ? types[variant].lit
                                                                           : types[variant].black);
  const Blobs blobs = {8, 2, 50};
  Rig *rig = rig_new(describe(blobs), &(Setup){shape.layout});
  expect_frame_equal(rig_process(rig, frame), frame);
  expect_blobs(rig, blobs, binary);
}

static void regions(int variant) {
  const Rect rois[] = {{30, 9, 200, 500}, {4, 0, 0, 10}};
  const Blobs blobs = {8, 1, 500};
  FOR_EACH (roi, rois) {
    const Frame *frame = speckled(301, 75, 0.7);
    const Setup setup = {.mask = variant ? random_mask(frame->width, frame->height) : NULL};
    Rig *rig = rig_new(test_format("%s %s", describe(blobs), roi_settings(roi)), &setup);
    expect_frame_equal(rig_process(rig, frame), frame);
    clear_outside(frame->channels[0], region_of_channel(frame, 0, roi, setup.mask));
    expect_blobs(rig, blobs, frame->channels[0]);
  }
}

static void labels_the_operand(int variant) {
  const Frame *video = frame_random("NV12", 150, 70), *binary = speckled(150, 70, 0.3);
  const Blobs blobs = {8, 3, 10};
  Rig *rig = rig_new(describe(blobs), &(Setup){.operand = binary});
  expect_frame_equal(rig_process(rig, video), video);
  expect_blobs(rig, blobs, binary->channels[0]);
}

static void blur_finds_the_boxes(int variant) {
  const Frame *video = frame_random("RGB", 150, 70);
  const Rect box = {101, 30, 40, 37};
  const Frame *binary = frame_from_mat("GRAY8", region_of_channel(video, 0, &box, NULL));
  expect_frame_equal(
      run_frame("cudablobs ! cudablur ksize=9 regions=meta", video, &(Setup){.operand = binary}),
      run_frame(test_format("cudablur ksize=9 %s", roi_settings(&box)), video, NULL));
}

static void after_other_elements(int variant) {
  const char *const chains[] = {"cudacvtcolor to=gray ! cudathreshold threshold=140",
                                "cudacvtcolor to=gray ! cudathreshold ! cudamorphology op=open",
                                "cudacanny threshold1=500 threshold2=900"};
  const Frame *frame = frame_random("RGBA", 203, 77);
  const Blobs blobs = {8, 1, 100};
  Rig *rig = rig_new(test_format("%s ! %s", chains[variant], describe(blobs)), NULL);
  const Frame *binary = run_frame(with_settings(chains[variant], "fuse=false"), frame, NULL);
  expect_frame_equal(rig_process(rig, frame), binary);
  test_expect(expect_blobs(rig, blobs, binary->channels[0]) > 1, "The picture shows nothing");
}

static void frames_between_intervals_have_no_regions(int variant) {
  Rig *rig = rig_new("cudablobs interval=100000000 post-messages=false", NULL);
  for (int i = 0; i < 5; i++) {
    rig_process(rig, patterned(WHITE, 8, 8));
    test_expect(!gst_buffer_get_video_region_of_interest_meta(rig->output) == (i % 3 != 0),
                "Frame %d is wrong", i);
  }
  test_expect(!rig_pop_element_message(rig), "There is a message");
}

static const GValue *measure(const Frame *frame, const Setup *setup) {
  Rig *rig = rig_new("cudablobs measure=true max-blobs=2000", setup);
  rig_process(rig, frame);
  return gst_structure_get_value(rig_pop_element_message(rig), "blobs");
}

static double measure_of(const GValue *list, int rank, const char *name) {
  return g_value_get_double(gst_structure_get_value(
      gst_value_get_structure(gst_value_array_get_value(list, rank)), name));
}

/* The mean is of the frame, also where the operand gives the blobs. */
static void measures_equal_moments(int variant) {
  const Frame *binary = speckled(389, 197, variant % 2 ? 0.41 : 0.3);
  const Frame *picture =
      variant < 2 ? binary : frame_random(variant == 2 ? "GRAY16_LE" : "f32c1", 389, 197);
  const GValue *list = measure(picture, variant < 2 ? NULL : &(Setup){.operand = binary});
  const Mat *table = opencv_blobs(binary->channels[0], 8, picture->channels[0]);
  const double(*rows)[N_BLOB_FIELDS] = table->data;
  ck_assert_int_eq(gst_value_array_get_size(list), MIN(table->height, 2000));
  for (int i = 0; i < MIN(table->height, 2000); i++)
    for (int f = BLOB_MU20; f < N_BLOB_FIELDS; f++) {
      const double scale = f == BLOB_MEAN ? frame_largest(picture) : rows[i][BLOB_MU20] + 1;
      if (!numbers_near(measure_of(list, i, fields[f]), rows[i][f],
                        (f == BLOB_MEAN ? 1e-6 : 1e-9) * scale))
        test_abort("%s of blob %d is %.17g, expected %.17g", fields[f], i,
                   measure_of(list, i, fields[f]), rows[i][f]);
    }
}

static void measures_find_an_ellipse(int variant) {
  Frame *frame = frame_new("GRAY8", 300, 200);
  const double turn = (variant ? -70 : 30) * G_PI / 180;
  for (int y = 0; y < 200; y++)
    for (int x = 0; x < 300; x++) {
      const double along = (x - 150) * cos(turn) + (y - 100) * sin(turn);
      const double across = (y - 100) * cos(turn) - (x - 150) * sin(turn);
      mat_set(frame->channels[0], y * 300 + x, hypot(along / 90, across / 35) < 1 ? 77 : 0);
    }
  const GValue *list = measure(frame, NULL);
  EXPECT_NEAR(measure_of(list, 0, "angle"), turn * 180 / G_PI, 0.2);
  EXPECT_NEAR(measure_of(list, 0, "major-axis"), 180, 0.5);
  EXPECT_NEAR(measure_of(list, 0, "minor-axis"), 70, 0.5);
  EXPECT_EQUAL(measure_of(list, 0, "mean"), 77);
}

static void bad_settings(int variant) {
  expect_refusal("cudablobs connectivity=6", "GRAY8", "connectivity takes 4 or 8");
  expect_refusal("cudablobs max-blobs=0", "GRAY8", "max-blobs");
  expect_refusal("cudablobs max-blobs=65537", "GRAY8", "max-blobs");
  expect_refusal("cudablobs min-area=-1", "GRAY8", "min-area");
}

static const TestCase cases[] = {
    {"noise", noise, 6},
    {"worst_cases", worst_cases, 2},
    {"sizes", sizes, 2},
    {"large_blob", large_blob},
    {"every_run_agrees", every_run_agrees, 3},
    {"formats", formats, 7},
    {"regions", regions, 2},
    {"labels_the_operand", labels_the_operand},
    {"blur_finds_the_boxes", blur_finds_the_boxes},
    {"after_other_elements", after_other_elements, 3},
    {"frames_between_intervals_have_no_regions", frames_between_intervals_have_no_regions},
    {"measures_equal_moments", measures_equal_moments, 4},
    {"measures_find_an_ellipse", measures_find_an_ellipse, 2},
    {"bad_settings", bad_settings},
};
TEST_MAIN(cases)
