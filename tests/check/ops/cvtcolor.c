/* cudacvtcolor among RGB, grey and OpenCV's spaces, and the types that it offers. */
#include "support/color.h"

#define WIDTH 131
#define HEIGHT 37

typedef struct {
  const char *name;
  const char *opencv, *suffix; /* in the names of OpenCV's conversions */
  double real_ranges[3][2];    /* of its f32 channels; none if it has u16 and RGB's range */
  int steps_there, steps_back; /* where OpenCV differs from itself */
} Space;

static const Space spaces[] = {
    {"gray", "GRAY", ""},
    {"xyz", "XYZ", ""},
    {"ycrcb", "YCrCb", ""},
    {"yuv", "YUV", ""},
    {"hsv", "HSV", "", {{0, 360}, {0, 1}, {0, 1}}, 0, 1},
    {"hsv-full", "HSV", "_FULL", {{0, 360}, {0, 1}, {0, 1}}, 0, 1},
    {"hls", "HLS", "", {{0, 360}, {0, 1}, {0, 1}}, 1, 0},
    {"hls-full", "HLS", "_FULL", {{0, 360}, {0, 1}, {0, 1}}, 1, 1},
    {"lab", "Lab", "", {{0, 100}, {-127, 127}, {-127, 127}}},
    {"luv", "Luv", "", {{0, 100}, {-134, 220}, {-140, 122}}},
};

static const char *const orders[] = {"rgb", "bgr", "rgba", "bgra"};

static int channels_of(const char *space) {
  if (g_str_equal(space, "gray"))
    return 1;
  return g_str_equal(space, "rgba") || g_str_equal(space, "bgra") ? 4 : 3;
}

static const char *type_of(Depth depth, const char *space) {
  return test_format("%s,space=%s", matrix_type(depth, channels_of(space)), space);
}

static gboolean has_depth(const Space *space, Depth depth) {
  return depth == U8 || depth == F32 || (depth == U16 && space->real_ranges[0][1] == 0);
}

static Mat *random_colors(Depth depth, int channels) {
  Mat *mat = mat_new(depth, channels, WIDTH, HEIGHT);
  mat_randomize(mat, 0, depths[depth].full_scale);
  /* Greys, black, white and colours with two equal primaries take ways of their own. */
  for (int i = 0; i < 27 * channels; i++)
    mat_set(mat, i, i / channels / (int)pow(3, i % channels) % 3 * depths[depth].full_scale / 2);
  return mat;
}

static Mat *opencv_there(const Mat *colors, const char *order, const Space *space) {
  return opencv_convert(colors, test_format("%.3s2%s%s", order, space->opencv, space->suffix));
}

static Mat *opencv_back(const Mat *colors, const char *order, const Space *space) {
  Mat *rgb = opencv_convert(colors, test_format("%s2%.3s%s", space->opencv, order, space->suffix));
  return order[3] ? opencv_convert(rgb, test_format("%.3s2%s", order, order)) : rgb;
}

/* Each channel is held to its own range, so that hue does not hide an error in saturation. */
static void expect_conversion(const Mat *source, const char *from, const Mat *expected,
                              const char *to, int steps) {
  const Frame *got = convert_frame("", frame_from_mat(from, source), to, LAYOUT_DEFAULT);
  const Frame *wanted = frame_from_mat(to, expected);
  /* From L*u*v*, a dark primary is what remains of large terms, so the input sets the scale. */
  const double least = strstr(from, "luv") ? mat_largest(source) : 1;
  for (int c = 0; c < wanted->n_channels; c++) {
    const double largest = fmax(least, mat_largest(wanted->channels[c]));
    expect_mat_near(got->channels[c], wanted->channels[c],
                    depth_is_real(wanted->depth) ? REAL_TOLERANCE * largest : steps,
                    test_format("channel %d", c));
  }
}

static void expect_there(const Mat *colors, const char *order, const Space *space) {
  TEST_SCOPE;
  expect_conversion(colors, type_of(colors->depth, order), opencv_there(colors, order, space),
                    type_of(colors->depth, space->name), space->steps_there);
}

static void expect_back(const Mat *colors, const char *order, const Space *space) {
  TEST_SCOPE;
  expect_conversion(colors, type_of(colors->depth, space->name), opencv_back(colors, order, space),
                    type_of(colors->depth, order), space->steps_back);
}

static void all_colors(int variant) {
  const Space *space = &spaces[variant];
  const Mat *colors = mat_of_all_colors();
  expect_there(colors, "rgb", space);
  if (channels_of(space->name) == 3)
    expect_back(colors, "rgb", space);
}

static Mat *random_in_space(const Space *space, Depth depth) {
  if (depth == F32 && g_str_equal(space->name, "luv")) {
    /* Far outside the colours that exist, its divisor nears 0 and any rounding is magnified. */
    return opencv_there(random_colors(F32, 3), "rgb", space);
  }
  Mat *mat = random_colors(depth, channels_of(space->name));
  for (gsize i = 0; depth == F32 && !has_depth(space, U16) && i < mat_length(mat); i++) {
    const double *range = space->real_ranges[i % 3];
    mat_set(mat, i, range[0] + mat_get(mat, i) * (range[1] - range[0]));
  }
  return mat;
}

static void orders_and_depths(int variant) {
  const Space *space = &spaces[variant];
  for (Depth depth = U8; depth < N_DEPTHS; depth++) {
    if (!has_depth(space, depth))
      continue;
    FOR_EACH (order, orders) {
      expect_there(random_colors(depth, channels_of(*order)), *order, space);
      expect_back(random_in_space(space, depth), *order, space);
    }
  }
}

/* OpenCV names the field in the low bits first, and keeps the 16 bits as two bytes. */
typedef struct {
  const char *format, *opencv;
  gboolean is_swapped;
} Packing;

static const Packing packings[] = {{"RGB16", "BGR565", FALSE},
                                   {"RGB15", "BGR555", FALSE},
                                   {"BGR16", "BGR565", TRUE},
                                   {"BGR15", "BGR555", TRUE}};

static const char *order_for_opencv(const Packing *packing, const char *space) {
  if (!packing->is_swapped || channels_of(space) == 1)
    return space;
  return test_format("%c%c%c%s", space[2], space[1], space[0], space + 3);
}

static void expect_packing(const Mat *colors, const char *space, const Packing *packing) {
  TEST_SCOPE;
  const Mat *bytes = opencv_convert(
      colors, test_format("%s2%s", order_for_opencv(packing, space), packing->opencv));
  const Mat words = {U16, 1, bytes->width, bytes->height, bytes->data};
  expect_conversion(colors, type_of(U8, space), &words, packing->format, 0);
}

static void expect_unpacking(const char *space, const Packing *packing) {
  TEST_SCOPE;
  const Mat *words = mat_new(U16, 1, 256, 256);
  for (gsize i = 0; i < mat_length(words); i++)
    ((guint16 *)words->data)[i] = i;
  const Mat bytes = {U8, 2, words->width, words->height, words->data};
  Mat *expected = NULL;
  if (channels_of(space) == 1) {
    const char *rgb = order_for_opencv(packing, "rgb");
    expected =
        packing->is_swapped
            ? opencv_convert(opencv_convert(&bytes, test_format("%s2%s", packing->opencv, rgb)),
                             "RGB2GRAY")
            : opencv_convert(&bytes, test_format("%s2GRAY", packing->opencv));
  } else {
    expected = opencv_convert(
        &bytes, test_format("%s2%s", packing->opencv, order_for_opencv(packing, space)));
  }
  /* OpenCV reads the spare bit of 555 as alpha, but these formats have none. */
  for (gsize i = 3; expected->channels == 4 && i < mat_length(expected); i += 4)
    mat_set(expected, i, 255);
  expect_conversion(words, packing->format, expected, type_of(U8, space), 0);
}

static void packed_rgb(int variant) {
  const Packing *packing = &packings[variant];
  const char *const others[] = {"gray", "rgb", "bgr", "rgba", "bgra"};
  FOR_EACH (space, others) {
    expect_packing(random_colors(U8, channels_of(*space)), *space, packing);
    expect_unpacking(*space, packing);
  }
  if (!packing->is_swapped)
    expect_packing(mat_of_all_colors(), "rgb", packing);

  /* GStreamer must agree on which field is red. It leaves padding dirty, so rows have none. */
  const Frame *rgb = frame_random("RGB", 64, HEIGHT);
  const Setup setup = {.downstream = caps_text_of_type(packing->format)};
  expect_frame_equal(run_frame("cudacvtcolor", rgb, &setup),
                     run_frame("videoconvert dither=none", rgb, &setup));
}

static const char *const rgb_formats[] = {"RGB",  "BGR",  "RGBA", "BGRA", "ARGB", "ABGR",
                                          "RGBx", "BGRx", "xRGB", "xBGR", "RGBP"};

/* A format's name spells its channels. Padding is filled like a missing alpha. */
static Frame *in_order(const Frame *rgba, const char *format) {
  Frame *frame = frame_new(format, rgba->width, rgba->height);
  for (int c = 0; c < frame->n_channels; c++) {
    static const char letters[] = "RGBA";
    const char *letter = strchr(letters, format[c]);
    if (letter)
      frame->channels[c] = rgba->channels[letter - letters];
    else
      mat_fill(frame->channels[c], 255);
  }
  return frame;
}

static void channel_order(int variant) {
  const Frame *rgba = frame_random("RGBA", WIDTH, HEIGHT);
  Frame *opaque = frame_copy(rgba);
  mat_fill(opaque->channels[3], 255);
  const Frame *red = frame_solid("RGBA", 3, 3, (double[]){255, 0, 0, 255});
  FOR_EACH (format, rgb_formats) {
    TEST_SCOPE;
    const Layout layout = (format - rgb_formats) % N_LAYOUTS;
    const Frame *frame = in_order(rgba, *format);
    expect_frame_equal(convert_frame("", rgba, *format, layout), frame);
    expect_frame_equal(convert_frame("", frame, "RGBA", layout),
                       strchr(*format, 'A') ? rgba : opaque);
    expect_frame_equal(run_frame("cudacvtcolor to=gray", in_order(red, *format), NULL),
                       frame_solid("GRAY8", 3, 3, (double[]){76}));
  }
}

static void depths_keep_full_scale(int variant) {
  const Depth targets[] = {U8, U16, F32};
  for (Depth from = U8; from < N_DEPTHS; from++) {
    FOR_EACH (to, targets) {
      TEST_SCOPE;
      const Mat *source = random_colors(from, 4);
      Mat *expected = mat_new(*to, 4, WIDTH, HEIGHT);
      for (gsize i = 0; i < mat_length(source); i++)
        mat_set(expected, i, mat_get(source, i) * depths[*to].full_scale / depths[from].full_scale);
      /* Single precision can round a 16-bit result the other way. */
      const int steps = *to != F32 && from > U16;
      expect_conversion(source, type_of(from, "rgba"), expected, type_of(*to, "rgba"), steps);
    }
  }
}

/* OpenCV's two forms of a colour agree to the 8-bit form's error, which is greatest in L*u*v*. */
static void spaces_change_units(int variant) {
  const Frame *bytes = frame_solid("RGB", 1, 1, (double[]){200, 90, 40});
  const Frame *reals = frame_solid("f32c3,space=rgb", 1, 1, (double[]){200, 90, 40});
  for (int c = 0; c < 3; c++)
    mat_fill(reals->channels[c], mat_get(reals->channels[c], 0) / 255);
  FOR_EACH (space, spaces) {
    const Mat *as_reals = opencv_there(frame_to_mat(reals), "rgb", space);
    expect_conversion(as_reals, type_of(F32, space->name),
                      opencv_there(frame_to_mat(bytes), "rgb", space), type_of(U8, space->name), 1);
  }
}

/* The video formats, then each space at each depth that it has. */
static GPtrArray *color_types(void) {
  GPtrArray *types = test_keep_as(g_ptr_array_new(), g_ptr_array_unref);
  FOR_EACH (format, video_formats) {
    g_ptr_array_add(types, (gpointer)*format);
  }
  FOR_EACH (packing, packings) {
    g_ptr_array_add(types, (gpointer)packing->format);
  }
  g_ptr_array_add(types, (gpointer)type_of(F32, "bgr"));
  FOR_EACH (space, spaces) {
    for (Depth depth = U8; depth < N_DEPTHS; depth++)
      if (has_depth(space, depth))
        g_ptr_array_add(types, (gpointer)type_of(depth, space->name));
  }
  return types;
}

static GstCaps *offered_caps(const char *from) {
  GstHarness *harness = test_keep_as(gst_harness_new("cudacvtcolor"), gst_harness_teardown);
  gst_harness_set_src_caps(harness, gst_caps_ref(caps_of_type(from, 8, 8)));
  return test_keep_as(gst_pad_peer_query_caps(harness->sinkpad, NULL), gst_caps_unref);
}

static void every_type_is_offered(int variant) {
  const GPtrArray *types = color_types();
  for (guint from = 0; from < types->len; from++) {
    TEST_SCOPE;
    const GstCaps *offered = offered_caps(types->pdata[from]);
    for (guint to = 0; to < types->len; to++)
      test_expect(gst_caps_can_intersect(offered, caps_of_type(types->pdata[to], 8, 8)),
                  "%s does not reach %s", (char *)types->pdata[from], (char *)types->pdata[to]);
  }
}

#define N_RING_PARTS 4

static gboolean is_gray(const Frame *frame) {
  return frame->n_channels == 1 && !(frame->video && GST_VIDEO_FORMAT_INFO_IS_RGB(frame->video));
}

/* Each type goes to one far from it in the list, and the colour must survive. */
static void types_reach_each_other(int variant) {
  const GPtrArray *types = color_types();
  /* Packed RGB holds this colour, and its grey of 120, exactly. */
  const Frame *color = frame_solid("RGB", 5, 3, (double[]){200, 96, 32});
  const Mat *gray = opencv_convert(opencv_convert(frame_to_mat(color), "RGB2GRAY"), "GRAY2RGB");
  for (guint i = variant; i < types->len; i += N_RING_PARTS) {
    TEST_SCOPE;
    const Frame *first = convert_frame("", color, types->pdata[i], LAYOUT_DEFAULT);
    const Frame *second =
        convert_frame("", first, types->pdata[(7 * i + 11) % types->len], LAYOUT_DEFAULT);
    const Frame *back = convert_frame("", second, "RGB", LAYOUT_DEFAULT);
    test_describe("%s to %s", frame_type(first), frame_type(second));
    /* One step of five bits. A wrong order, range or unit is off by far more. */
    expect_frame_near(back, is_gray(first) || is_gray(second) ? frame_from_mat("RGB", gray) : color,
                      8);
  }
}

static void picks_the_least_loss(int variant) {
  static const struct {
    const char *settings, *from, *downstream, *expected;
  } choices[] = {
      {"", "NV21", NULL, "NV21"},
      {"", "RGB16", NULL, "RGB16"},
      {"", "s16c2", NULL, "s16c2"},
      {"", "NV12", "{GRAY8,RGB16,RGB,Y444,I420}", "I420"},
      {"", "BGRA", "{GRAY8,NV12,BGR,BGRx,ARGB}", "ARGB"},
      {"", "RGB", "{GRAY8,RGB16,NV12,Y444}", "Y444"},
      {"", "P010_10LE", "{NV12,RGBA,RGBA64_LE}", "RGBA64_LE"},
      {"to=gray", "NV12", NULL, "GRAY8"},
      {"to=gray", "P010_10LE", NULL, "GRAY16_LE"},
      {"to=gray", "P010_10LE", "GRAY8", "GRAY8"},
      {"to=bgr", "RGB16", NULL, "BGR"},
      {"to=rgba", "I420", NULL, "RGBA"},
      {"to=bgra", "I420", "{RGBA,BGRx}", "BGRx"},
      {"to=hsv", "NV12", NULL, "u8c3,space=hsv"},
      {"to=lab", "RGBA64_LE", NULL, "f32c3,space=lab"},
  };
  FOR_EACH (choice, choices) {
    TEST_SCOPE;
    const Setup setup = {.downstream =
                             choice->downstream ? caps_text_of_type(choice->downstream) : NULL};
    const Frame *got = run_frame(test_format("cudacvtcolor %s", choice->settings),
                                 frame_new(choice->from, 4, 4), &setup);
    test_expect(g_str_equal(frame_type(got), choice->expected), "the output is %s, expected %s",
                frame_type(got), choice->expected);
  }
}

static void same_type_is_unchanged(int variant) {
  const char *const types[] = {"xRGB", "RGB15", "YUY2", "NV12", "u8c3,space=hsv", "f64c3"};
  FOR_EACH (type, types) {
    const Frame *frame = frame_random(*type, WIDTH, HEIGHT);
    expect_frame_equal(run_frame("cudacvtcolor chroma=linear", frame, NULL), frame);
  }
}

static void plain_data_has_no_colors(int variant) {
  const Setup gray = {.downstream = caps_text_of_type("GRAY8")};
  test_expect(run_to_error("cudacvtcolor", frame_new("u8c3", 8, 8), &gray), "no error");
  test_expect(run_to_error("cudacvtcolor to=gray", frame_new("u8c3", 8, 8), NULL), "no error");
}

static const TestCase cases[] = {
    {"all_colors", all_colors, G_N_ELEMENTS(spaces)},
    {"orders_and_depths", orders_and_depths, G_N_ELEMENTS(spaces)},
    {"packed_rgb", packed_rgb, G_N_ELEMENTS(packings)},
    {"channel_order", channel_order},
    {"depths_keep_full_scale", depths_keep_full_scale},
    {"spaces_change_units", spaces_change_units},
    {"every_type_is_offered", every_type_is_offered},
    {"types_reach_each_other", types_reach_each_other, N_RING_PARTS},
    {"picks_the_least_loss", picks_the_least_loss},
    {"same_type_is_unchanged", same_type_is_unchanged},
    {"plain_data_has_no_colors", plain_data_has_no_colors},
};
TEST_MAIN(cases)
