/* Bayer mosaics: through cudacvtcolor, and through the corrections before it. */
#include "support/opencv.h"
#include "support/pipeline.h"
#include "support/support.h"

static const char *const orders[] = {"rggb", "grbg", "gbrg", "bggr"};

static const char *format_of(const char *order, int bits) {
  return bits == 8 ? order : test_format("%s%dle", order, bits);
}

/* The same samples under Bayer caps. Rows of 16 bits need a video meta, or a width of 4n. */
static Frame *as_bayer(const Frame *grey, const char *format) {
  Frame *frame = frame_copy(grey);
  frame->caps = test_keep_as(gst_caps_copy(grey->caps), gst_caps_unref);
  gst_structure_set_name(gst_caps_get_structure(frame->caps, 0), "video/x-bayer");
  gst_caps_set_simple(frame->caps, "format", G_TYPE_STRING, format, NULL);
  return frame;
}

static Frame *random_mosaic(const char *order, int bits, int width, int height) {
  Frame *grey = frame_new(bits == 8 ? "GRAY8" : "GRAY16_LE", width, height);
  frame_randomize(grey, 0, (1 << bits) - 1);
  return as_bayer(grey, format_of(order, bits));
}

static Mat *scaled(const Mat *mat, double factor, Depth depth) {
  Mat *result = mat_new(depth, mat->channels, mat->width, mat->height);
  for (gsize i = 0; i < mat_length(mat); i++)
    mat_set(result, i, mat_get(mat, i) * factor);
  return result;
}

static Mat *convert(const char *description, const Frame *frame, Layout layout) {
  return frame_to_mat(run_frame(description, frame, &(Setup){layout}));
}

/* Widths put the last column first and last in a run, and in a warp. */
static void equals_opencv(int variant) {
  const char *order = orders[variant];
  const Point sizes[] = {{3, 3}, {4, 4}, {17, 6}, {120, 5}, {121, 18}, {241, 19}, {481, 35}};
  FOR_EACH (size, sizes) {
    for (int bits = 8; bits <= 16; bits += 8) {
      TEST_SCOPE;
      const Frame *mosaic = random_mosaic(order, bits, size->x, size->y);
      const Layout layout = bits == 8 || size->x % 4 == 0 ? LAYOUT_DEFAULT : LAYOUT_PADDED;
      expect_mat_near(convert("cudacvtcolor to=rgb", mosaic, layout),
                      opencv_demosaic(mosaic->channels[0], order, FALSE), 0, "RGB");
      /* Older releases round each product for 8 bits, so 16 bits stand in for them. */
      const Mat *grey = opencv_demosaic(mat_convert(mosaic->channels[0], U16), order, TRUE);
      expect_mat_near(convert("cudacvtcolor to=gray", mosaic, layout),
                      mat_convert(grey, mosaic->depth), 0, "grey");
    }
  }
}

static void too_small_is_black(int variant) {
  const Point sizes[] = {{1, 1}, {2, 7}, {7, 2}};
  FOR_EACH (size, sizes)
    expect_frame_equal(
        run_frame("cudacvtcolor to=rgb", random_mosaic("rggb", 8, size->x, size->y), NULL),
        frame_new("RGB", size->x, size->y));
}

static void names_say_where_red_is(int variant) {
  FOR_EACH (order, orders) {
    const int red = (int)(strchr(*order, 'r') - *order);
    Frame *grey = frame_new("GRAY8", 8, 6);
    for (int i = 0; i < 8 * 6; i++)
      mat_set(grey->channels[0], i, i / 8 % 2 * 2 + i % 2 == red ? 255 : 0);
    expect_frame_equal(run_frame("cudacvtcolor", as_bayer(grey, *order), NULL),
                       frame_solid("RGBA", 8, 6, (double[]){255, 0, 0, 255}));
  }
}

static void keeps_brightness(int variant) {
  const int bits = 10 + 2 * variant;
  const double white = (1 << bits) - 1;
  Frame *mosaic = random_mosaic("grbg", bits, 36, 9);
  const Mat *rgb = opencv_demosaic(mosaic->channels[0], "grbg", FALSE);
  const Frame *bytes =
      run_frame("cudacvtcolor", mosaic, &(Setup){.downstream = "video/x-raw,format=RGB"});
  const Mat *words = convert("cudacvtcolor to=rgb", mosaic, LAYOUT_DEFAULT);
  /* Single precision may round a product near a half the other way. */
  expect_mat_near(frame_to_mat(bytes), scaled(rgb, 255 / white, U8), bits > 12, "8 bits");
  expect_mat_near(words, scaled(rgb, 65535 / white, U16), bits < 16, "16 bits");

  Frame *swapped = as_bayer(mosaic, test_format("grbg%dbe", bits));
  guint16 *samples = swapped->channels[0]->data;
  for (int i = 0; i < 36 * 9; i++)
    samples[i] = GUINT16_SWAP_LE_BE(samples[i]);
  expect_mat_near(convert("cudacvtcolor to=rgb", swapped, LAYOUT_DEFAULT), words, 0, "big-endian");

  mat_fill(mosaic->channels[0], white);
  expect_frame_equal(run_frame("cudacvtcolor to=gray", mosaic, NULL),
                     frame_solid("GRAY16_LE", 36, 9, (double[]){65535}));
}

static void reaches_every_target(int variant) {
  const char *const types[] = {"BGRx",      "RGBP",           "NV12",
                               "YUY2",      "RGB16",          "P010_10LE",
                               "RGBA64_LE", "u8c3,space=hsv", "f32c3,space=lab"};
  const Frame *mosaic = random_mosaic("gbrg", 8, 37, 19);
  const Frame *rgb = frame_from_mat("RGB", opencv_demosaic(mosaic->channels[0], "gbrg", FALSE));
  FOR_EACH (type, types) {
    const Setup setup = {.downstream = caps_text(frame_new(*type, 37, 19))};
    expect_frame_equal(run_frame("cudacvtcolor", mosaic, &setup),
                       run_frame("cudacvtcolor backend=cpu", rgb, &setup));
  }
}

/* Stock elements pad rows of 16 bits to four samples, and give no video meta. */
static void reads_stock_rows(int variant) {
  const char *const formats[] = {"bggr", "rggb12le", "gbrg16be"};
  if (variant > 0 && GST_VERSION_MINOR < 24)
    test_skip("videotestsrc has only 8-bit Bayer formats before GStreamer 1.24.");
  Pipeline *pipeline = pipeline_new(test_format(
      "videotestsrc num-buffers=1 pattern=blue ! video/x-bayer,format=%s,width=34,height=10 ! "
      "cudacvtcolor ! video/x-raw,format=RGB ! fakesink name=sink",
      formats[variant]));
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  const GError *error = pipeline_run(pipeline);
  if (error)
    test_abort("%s", error->message);
  expect_frame_equal(recording_pop(recording), frame_solid("RGB", 34, 10, (double[]){0, 0, 255}));
}

/* Sixteenths are exact in f32, and 16 times them fit OpenCV's 16 bits without rounding. */
static void rounds_only_once(int variant) {
  const Frame *mosaic = random_mosaic("bggr", 12, 132, 21);
  Frame *dark = frame_new("GRAY16_LE", 132, 21);
  frame_randomize(dark, 0, 100);
  Mat *corrected = mat_new(U16, 1, 132, 21);
  for (gsize i = 0; i < mat_length(corrected); i++) {
    mat_set(mosaic->channels[0], i, MAX(mat_get(mosaic->channels[0], i), 100));
    mat_set(corrected, i, 12 * (mat_get(mosaic->channels[0], i) - mat_get(dark->channels[0], i)));
  }
  const char *description =
      test_format("cudaarith op=subtract depth=f32 fuse=%d ! cudaarith op=multiply scalar=0.75 ! "
                  "cudacvtcolor to=rgb fuse=%d ! cudaarith depth=u16",
                  variant, variant);
  expect_mat_near(frame_to_mat(run_frame(description, mosaic, &(Setup){.operand = dark})),
                  scaled(opencv_demosaic(corrected, "bggr", FALSE), 1 / 16., U16), 0, "RGB");
}

static void arithmetic_keeps_the_format(int variant) {
  const Frame *mosaic = random_mosaic("grbg", 10, 36, 9);
  Rig *rig = rig_new("cudaarith op=subtract scalar=64", NULL);
  rig_push(rig, mosaic);
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
  test_expect(caps && gst_caps_is_equal(caps, mosaic->caps), "the caps have changed");
}

static void order_changes_while_playing(int variant) {
  Rig *rig = rig_new("cudacvtcolor to=rgb", NULL);
  FOR_EACH (order, orders) {
    const Frame *mosaic = random_mosaic(*order, 8, 37, 19);
    expect_mat_near(frame_to_mat(rig_process(rig, mosaic)),
                    opencv_demosaic(mosaic->channels[0], *order, FALSE), 0, "RGB");
  }
}

static void crops_only_at_even_places(int variant) {
  const Frame *mosaic = random_mosaic("rggb", 8, 40, 20);
  Rig *rig = rig_new("cudacvtcolor to=rgb", NULL);
  for (int x = 1; x <= 2; x++) {
    GstBuffer *buffer = buffer_from_frame(mosaic, LAYOUT_DEFAULT);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
    *crop = (GstVideoCropMeta){crop->meta, x, 4, 21, 11};
    rig_push_buffer(rig, mosaic, buffer);
  }
  GstMessage *warning = rig_pop_warning(rig);
  test_expect(warning && strstr(message_error(warning)->message, "even"), "no warning");
  const Mat *part = opencv_fit(mosaic->channels[0], (Part){2, 4, 21, 11}, (Part){0, 0, 21, 11}, 21,
                               11, (double[3]){0});
  expect_mat_near(frame_to_mat(rig_pull(rig)), opencv_demosaic(part, "rggb", FALSE), 0, "RGB");
}

static void others_ask_for_a_conversion(int variant) {
  const char *const descriptions[] = {"cudaarith depth=f32 ! cudablur", "cudaarith ! cudaflip",
                                      "cudaarith depth=s16 ! cudacvtcolor to=rgb"};
  FOR_EACH (description, descriptions) {
    const GError *error = run_to_error(*description, random_mosaic("rggb", 8, 8, 8), NULL);
    test_expect(!error ||
                    (strstr(error->message, "rggb") && strstr(error->message, "cudacvtcolor")),
                "%s", error->message);
  }
}

static const TestCase cases[] = {
    {"equals_opencv", equals_opencv, G_N_ELEMENTS(orders)},
    {"too_small_is_black", too_small_is_black},
    {"names_say_where_red_is", names_say_where_red_is},
    {"keeps_brightness", keeps_brightness, 4},
    {"reaches_every_target", reaches_every_target},
    {"reads_stock_rows", reads_stock_rows, 3},
    {"rounds_only_once", rounds_only_once, 2},
    {"arithmetic_keeps_the_format", arithmetic_keeps_the_format},
    {"order_changes_while_playing", order_changes_while_playing},
    {"crops_only_at_even_places", crops_only_at_even_places},
    {"others_ask_for_a_conversion", others_ask_for_a_conversion},
};
TEST_MAIN(cases)
