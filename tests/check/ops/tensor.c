/* cudatensor, against blobFromImage's definition: convert, scale, pad, normalise, split. */
#include "support/opencv.h"
#include "support/support.h"

#define IMAGENET "mean=0.485,0.456,0.406 std=0.229,0.224,0.225"

typedef struct {
  double scale, mean[3], std[3];
} Units;

static const Units plain = {1 / 255., {0}, {1, 1, 1}};
static const Units imagenet = {1 / 255., {0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}};
static const double black[3] = {0};

static const GstStructure *output_caps(Rig *rig) {
  return gst_caps_get_structure(
      test_keep_as(gst_pad_get_current_caps(rig->harness->sinkpad), gst_caps_unref), 0);
}

/* With its channels interleaved. f16 comes as bits. */
static Mat *pull_tensor(Rig *rig) {
  Mat *tensor = frame_to_mat(rig_pull(rig));
  test_expect(gst_buffer_get_size(rig->output) == mat_length(tensor) * depths[tensor->depth].size,
              "it is not contiguous");
  return tensor;
}

static Mat *run_tensor(const char *description, const Frame *frame, const Setup *setup) {
  Rig *rig = rig_new(description, setup);
  rig_push(rig, frame);
  return pull_tensor(rig);
}

static Mat *colors_of(const Frame *frame, const char *order) {
  return frame_to_mat(run_frame(test_format("cudacvtcolor backend=cpu to=%s", order), frame, NULL));
}

static void expect_normalized(const Mat *got, const Mat *picture, const Units *units) {
  const double level = depths[picture->depth].full_scale / 255;
  Mat *expected = mat_new(F32, picture->channels, picture->width, picture->height);
  for (gsize i = 0; i < mat_length(picture); i++) {
    const gsize c = i % picture->channels;
    mat_set(expected, i,
            (mat_get(picture, i) / level * units->scale - units->mean[c]) / units->std[c]);
  }
  /* Scaled 16-bit samples may round the other way. */
  const double step = picture->depth == U16 ? units->scale / level / units->std[1] : 0;
  expect_mat_near(got, expected, REAL_TOLERANCE * mat_largest(expected) + step, "tensor");
}

static Mat *stretched(const Mat *colors, int width, int height) {
  return opencv_fit(colors, (Part){0, 0, colors->width, colors->height},
                    (Part){0, 0, width, height}, width, height, black);
}

static void every_format(int variant) {
  const char *const others[] = {"RGB16", "f32c3,space=bgr", "u8c3,space=hsv", "u8c1,space=grbg"};
  for (int i = variant; i < N_VIDEO_FORMATS + (int)G_N_ELEMENTS(others); i += 4) {
    TEST_SCOPE;
    const Frame *frame =
        frame_random(i < N_VIDEO_FORMATS ? video_formats[i] : others[i - N_VIDEO_FORMATS], 75, 41);
    const Setup setup = {i < N_VIDEO_FORMATS ? i % N_LAYOUTS : LAYOUT_PADDED};
    expect_normalized(run_tensor("cudatensor width=31 height=23 " IMAGENET, frame, &setup),
                      stretched(colors_of(frame, "rgb"), 31, 23), &imagenet);
  }
}

/* Odd widths leave rows on no alignment, in device memory too. */
static void orders_layouts_and_depths(int variant) {
  const char *const orders[] = {"rgb", "bgr", "gray"};
  const char *layout = variant % 2 ? "planar" : "interleaved";
  const gboolean on_device = variant / 2;
  if (on_device)
    test_skip_without_gpu();
  const Setup setup = {.downstream = on_device ? "video/x-matrix(memory:CUDAMemory)" : NULL};
  const Frame *frame = frame_random("NV12", 90, 50);
  FOR_EACH (order, orders) {
    for (int width = 40; width <= 141; width += 101) {
      TEST_SCOPE;
      const gboolean is_grey = order == &orders[2];
      const char *description =
          test_format("cudatensor width=%d height=19 order=%s layout=%s %s", width, *order, layout,
                      is_grey ? "mean=0.485 std=0.229" : IMAGENET);
      const Mat *singles = run_tensor(description, frame, &setup);
      expect_normalized(singles, stretched(colors_of(frame, *order), width, 19), &imagenet);
      expect_mat_near(run_tensor(test_format("%s depth=f16", description), frame, &setup),
                      opencv_half_bits(singles), 0, "f16");
      expect_mat_near(run_tensor(test_format("cudatensor width=%d height=19 order=%s layout=%s "
                                             "depth=u8",
                                             width, *order, layout),
                                 frame, &setup),
                      stretched(colors_of(frame, *order), width, 19), 0, "u8");
    }
  }
}

static void red_comes_first(int variant) {
  const Frame *red = frame_solid("BGRx", 2, 1, (double[]){0, 0, 255, 0});
  const char *const descriptions[] = {"cudatensor", "cudatensor order=bgr",
                                      "cudatensor layout=interleaved"};
  const float expected[][6] = {{1, 1, 0, 0, 0, 0}, {0, 0, 0, 0, 1, 1}, {1, 0, 0, 1, 0, 0}};
  for (int i = 0; i < 3; i++) {
    Rig *rig = rig_new(descriptions[i], NULL);
    rig_push(rig, red);
    pull_tensor(rig);
    test_expect(gst_buffer_memcmp(rig->output, 0, expected[i], sizeof expected[i]) == 0,
                "wrong samples");
  }
}

/* Every exponent of f16 and beyond, with ties. */
static void halves_round_to_even(int variant) {
  Frame *frame = frame_new("f32c1", 2 * 48, 33);
  for (int i = 0; i < 2 * 48 * 33; i++) {
    const int step = i / 96, exponent = i % 96 / 2 - 29;
    mat_set(frame->channels[0], i, (i % 2 ? -1 : 1) * ldexp(2 - step / 8192., exponent));
  }
  expect_mat_near(run_tensor("cudatensor order=gray depth=f16 interpolation=nearest", frame, NULL),
                  opencv_half_bits(frame->channels[0]), 0, "f16");
}

static void units_of_8_bits(int variant) {
  const Frame *frame = frame_random("RGB", 37, 19);
  const Units caffe = {1, {104, 117, 123}, {2, 2, 2}};
  expect_normalized(
      run_tensor("cudatensor order=bgr scale=1 mean=\"104 117 123,\" std=2", frame, NULL),
      colors_of(frame, "bgr"), &caffe);
  expect_mat_near(run_tensor("cudatensor order=gray depth=u8",
                             frame_of_values("GRAY16_LE", 3, 1, (double[]){0, 25700, 65535}), NULL),
                  frame_of_values("GRAY8", 3, 1, (double[]){0, 100, 255})->channels[0], 0, "u8");
}

static double result_field(GstBuffer *buffer, const char *field) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "GcvResultMeta");
  double number = NAN;
  if (meta && gst_structure_has_name(gst_custom_meta_get_structure(meta), "cudatensor"))
    gst_structure_get_double(gst_custom_meta_get_structure(meta), field, &number);
  return number;
}

static void fits_and_tells_how(int variant) {
  static const struct {
    const char *settings;
    Part from, to;
    double border[3], scale[2], offset[2];
    Part box; /* where 80,20,40,20 lands */
  } fits[] = {
      {"fit=stretch", {0, 0, 160, 80}, {0, 0, 40, 40}, {0}, {0.25, 0.5}, {0, 0}, {20, 10, 10, 10}},
      {"fit=letterbox border-value=114,0,255",
       {0, 0, 160, 80},
       {0, 10, 40, 20},
       {114, 0, 255},
       {0.25, 0.25},
       {0, 10},
       {20, 15, 10, 5}},
      {"fit=corner border-value=114",
       {0, 0, 160, 80},
       {0, 0, 40, 20},
       {114, 114, 114},
       {0.25, 0.25},
       {0, 0},
       {20, 5, 10, 5}},
      {"fit=crop", {40, 0, 80, 80}, {0, 0, 40, 40}, {0}, {0.5, 0.5}, {-20, 0}, {20, 10, 20, 10}},
      {"fit=letterbox roi=90,10,25,50",
       {90, 10, 25, 50},
       {10, 0, 20, 40},
       {0},
       {0.8, 0.8},
       {-62, -8},
       {10, 8, 20, 16}},
  };
  const __typeof__(*fits) *fit = &fits[variant];
  const Frame *frame = frame_random("NV12", 160, 80);
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  gst_buffer_add_video_region_of_interest_meta(buffer, "face", 80, 20, 40, 20);
  Rig *rig =
      rig_new(test_format("cudatensor width=40 height=40 " IMAGENET " %s", fit->settings), NULL);
  rig_push_buffer(rig, frame, buffer);
  expect_normalized(pull_tensor(rig),
                    opencv_fit(colors_of(frame, "rgb"), fit->from, fit->to, 40, 40, fit->border),
                    &imagenet);

  for (int axis = 0; axis < 2; axis++) {
    const double scale = result_field(rig->output, axis ? "scale-y" : "scale-x");
    const double offset = result_field(rig->output, axis ? "offset-y" : "offset-x");
    test_expect(numbers_near(scale, fit->scale[axis], 1e-9) &&
                    numbers_near(offset, fit->offset[axis], 1e-9),
                "scale %g, offset %g", scale, offset);
  }
  const GstVideoRegionOfInterestMeta *box =
      gst_buffer_get_video_region_of_interest_meta_id(rig->output, 0);
  test_expect(box && memcmp(&(Part){(int)box->x, (int)box->y, (int)box->w, (int)box->h}, &fit->box,
                            sizeof fit->box) == 0,
              "the box is misplaced");
}

static void fits_the_picture_as_it_is_shown(int variant) {
  const Frame *frame = frame_random("NV12,pixel-aspect-ratio=64/45", 720, 576);
  Rig *rig = rig_new("cudatensor width=320 height=320 fit=letterbox", NULL);
  rig_push(rig, frame);
  expect_normalized(pull_tensor(rig),
                    opencv_fit(colors_of(frame, "rgb"), (Part){0, 0, 720, 576},
                               (Part){0, 70, 320, 180}, 320, 320, black),
                    &plain);
  test_expect(result_field(rig->output, "scale-x") == 320. / 720 &&
                  result_field(rig->output, "scale-y") == 180. / 576 &&
                  result_field(rig->output, "offset-x") == 0 &&
                  result_field(rig->output, "offset-y") == 70,
              "the result does not describe that");
}

static void changes_while_playing(int variant) {
  const Frame *frame = frame_random("RGB", 80, 40);
  Rig *rig = rig_new("cudatensor name=it width=20", NULL);
  rig_push(rig, frame);
  expect_normalized(pull_tensor(rig), stretched(frame_to_mat(frame), 20, 10), &plain);
  g_object_set(rig_element(rig, "it"), "width", 33, "height", 7, "mean", "0.485,0.456,0.406", "std",
               "0.229,0.224,0.225", NULL);
  gst_util_set_object_arg(G_OBJECT(rig_element(rig, "it")), "layout", "interleaved");
  rig_push(rig, frame);
  expect_normalized(pull_tensor(rig), stretched(frame_to_mat(frame), 33, 7), &imagenet);
  test_expect(!gst_structure_has_field(output_caps(rig), "layout"), "it is still planar");
}

static void takes_its_size_from_caps(int variant) {
  static const struct {
    const char *settings, *input, *downstream, *expected;
  } rows[] = {
      {"", "1/1", "", "width=80,height=40,pixel-aspect-ratio=1/1"},
      {"height=15", "1/1", "", "width=30,height=15,pixel-aspect-ratio=1/1"},
      {"", "1/1", ",width=33", "width=33,height=17,pixel-aspect-ratio=1/1"},
      {"", "1/1", ",width=[1,40]", "width=40,height=20,pixel-aspect-ratio=1/1"},
      {"", "1/1", ",width=[1,40],height=[1,10]", "width=20,height=10,pixel-aspect-ratio=1/1"},
      {"width=20", "1/1", ",height=20", "width=20,height=20,pixel-aspect-ratio=2/1"},
      {"width=20 height=20", "1/1", ",pixel-aspect-ratio=1/1", "pixel-aspect-ratio=1/1"},
      {"width=20 height=20 fit=crop", "4/3", "", "pixel-aspect-ratio=1/1"},
      {"width=30", "3/2", "", "width=30,height=10,pixel-aspect-ratio=1/1"},
      {"", "3/2", "", "width=80,height=40"},
      {"", "3/2", ",pixel-aspect-ratio=1/1", "width=120,height=40"},
      {"width=20 roi=0,0,10,30", "1/1", "", "width=20,height=60"},
  };
  FOR_EACH (row, rows) {
    Rig *rig = rig_new(test_format("cudatensor %s", row->settings),
                       &(Setup){.downstream = test_format("video/x-matrix%s", row->downstream)});
    rig_push(rig, frame_new(test_format("GRAY8,pixel-aspect-ratio=%s", row->input), 80, 40));
    pull_tensor(rig);
    g_autoptr(GstStructure) expected =
        gst_structure_from_string(test_format("video/x-matrix,%s", row->expected), NULL);
    g_autofree char *got = gst_structure_to_string(output_caps(rig));
    test_expect(gst_structure_is_subset(output_caps(rig), expected), "got %s", got);
  }
}

static void others_read_interleaved_singles(int variant) {
  const Frame *frame = frame_random("I420", 75, 41);
  const char *description = "cudatensor width=31 height=23 layout=interleaved";
  expect_mat_near(frame_to_mat(run_frame(
                      test_format("%s fuse=%d ! cudaarith op=add scalar=0", description, variant),
                      frame, NULL)),
                  run_tensor(description, frame, NULL), 0, "tensor");
}

static void bytes_also_go_as_video(int variant) {
  const Frame *frame = frame_random("NV12", 75, 41);
  const Frame *got = run_frame("cudatensor width=31 height=23 depth=u8 layout=interleaved", frame,
                               &(Setup){.downstream = "video/x-raw"});
  expect_mat_near(frame_to_mat(got), stretched(colors_of(frame, "rgb"), 31, 23), 0, "picture");
}

static void bad_settings(int variant) {
  const char *const rows[][2] = {
      {"mean=1,2", "mean has 2 entries"},
      {"mean=123.675,116.28,103.53", "scale=1"},
      {"mean=red", "mean takes"},
      {"std=1,0,1", "std takes"},
      {"depth=u8 mean=0.5", "takes no scale, mean"},
      {"scale=0", "scale must"},
      {"fit=letterbox border-value=256", "border-value takes"},
      {"border-value=114", "fit=letterbox"},
      {"width=-1", "width"},
      {"height=16385", "height"},
      {"roi=100,0,5,5", "roi"},
      {"! cudablur", "layout=interleaved"},
      {"depth=f16 layout=interleaved ! cudastats", "depth=f32"},
      {"width=8 ! video/x-matrix,width=9 ! identity", "Leave width"},
  };
  FOR_EACH (row, rows)
    expect_error_with((*row)[1], test_format("cudatensor %s", (*row)[0]),
                      frame_random("NV12", 16, 16), NULL);
}

static void plain_data_needs_a_space(int variant) {
  expect_error_with("space=rgb", variant ? "cudaflip ! cudatensor" : "cudatensor",
                    frame_random("f32c3", 8, 8), NULL);
}

static const TestCase cases[] = {
    {"every_format", every_format, 4},
    {"orders_layouts_and_depths", orders_layouts_and_depths, 4},
    {"red_comes_first", red_comes_first},
    {"halves_round_to_even", halves_round_to_even},
    {"units_of_8_bits", units_of_8_bits},
    {"fits_and_tells_how", fits_and_tells_how, 5},
    {"fits_the_picture_as_it_is_shown", fits_the_picture_as_it_is_shown},
    {"changes_while_playing", changes_while_playing},
    {"takes_its_size_from_caps", takes_its_size_from_caps},
    {"others_read_interleaved_singles", others_read_interleaved_singles, 2},
    {"bytes_also_go_as_video", bytes_also_go_as_video},
    {"bad_settings", bad_settings},
    {"plain_data_needs_a_space", plain_data_needs_a_space, 2},
};
TEST_MAIN(cases)
