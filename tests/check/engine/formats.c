/* What holds for every element in every format. */
#include "support/pipeline.h"
#include "support/support.h"

static const char *const need_no_setting[] = {"cudaarith",
                                              "cudalut",
                                              "cudathreshold",
                                              "cudaflip",
                                              "cudablur",
                                              "cudasobel",
                                              "cudalaplacian",
                                              "cudamorphology",
                                              "cudastats",
                                              "cudainrange",
                                              "cudaequalize",
                                              "cudahistogram",
                                              "cudadraw text=a",
                                              "cudablobs",
                                              "cudamotion",
                                              "cudaresize width=101",
                                              "cudawarp matrix=1,0.1,0;0,1,0"};

static void test_source_to_converter(int variant) {
  for (int i = 0; i < N_VIDEO_FORMATS; i++) {
    const GError *error = run_pipeline(test_format(
        "videotestsrc num-buffers=2 ! video/x-raw,format=%s ! %s ! videoconvert ! fakesink",
        video_formats[i], need_no_setting[variant]));
    test_expect(!error, "%s", error->message);
  }
}

static void test_source_with_free_caps(int variant) {
  FOR_EACH (element, need_no_setting) {
    const GError *error = run_pipeline(
        test_format("videotestsrc num-buffers=2 ! %s ! videoconvert ! fakesink", *element));
    test_expect(!error, "%s", error->message);
  }
}

static void nothing_turns_green(int variant) {
  const char *const formats[] = {"NV12", "I420", "YUY2", "P010_10LE"};
  const char *const descriptions[] = {
      "cudaarith op=not",
      "cudaarith op=multiply scalar=0.5",
      "cudaarith op=absdiff scalar=100",
      "cudathreshold",
      "cudablur border=constant",
      "cudablur type=box ksize=7 border=constant border-value=16",
      "cudasobel",
      "cudasobel dx=1",
      "cudamorphology op=gradient",
      "cudamorphology border-value=0",
      "cudafilter2d kernel=-1,0,1",
      "cudawarp matrix=1,0.3,5.5;0,1,3",
      "cudafilter2d kernel=1,1,1 delta=30 border=constant",
  };
  const Frame *grey = frame_random(formats[variant], 37, 19);
  mat_fill(grey->channels[1], neutral_chroma(grey->depth));
  mat_fill(grey->channels[2], neutral_chroma(grey->depth));
  FOR_EACH (description, descriptions) {
    const Frame *got = run_frame(*description, grey, &(Setup){.downstream = caps_text(grey)});
    expect_mat_near(got->channels[1], grey->channels[1], 0, "U");
    expect_mat_near(got->channels[2], grey->channels[2], 0, "V");
  }
}

static void odd_sizes_stay_uniform(int variant) {
  const char *const formats[] = {"NV12", "I420", "YUY2"};
  const char *const descriptions[] = {"cudablur", "cudamorphology", "cudaflip video-direction=180",
                                      "cudafilter2d kernel=1,2,1 normalize=true"};
  const Point sizes[] = {{3, 3}, {321, 241}};
  FOR_EACH (size, sizes) {
    const Frame *solid = frame_solid(formats[variant], size->x, size->y, (double[]){81, 90, 240});
    FOR_EACH (description, descriptions)
      expect_frame_equal(run_frame(*description, solid, NULL), solid);
  }
}

static void p010_keeps_its_low_bits_clear(int variant) {
  const char *const descriptions[] = {"cudablur sigma=3",
                                      "cudablur type=box ksize=3",
                                      "cudasobel scale=0.1",
                                      "cudathreshold",
                                      "cudawarp matrix=1,0.3,5.5;0,1,3",
                                      "cudaarith op=not",
                                      "cudaarith scale=0.7 delta=1",
                                      "cudalaplacian delta=33",
                                      "cudafilter2d kernel=0.3,0.3,0.3"};
  const Frame *frame = frame_random("P010_10LE", 37, 19);
  FOR_EACH (description, descriptions) {
    const Frame *got = run_frame(*description, frame, &(Setup){.downstream = caps_text(frame)});
    Frame *quantized = frame_copy(got);
    frame_quantize(quantized);
    expect_frame_equal(got, quantized);
  }
}

#define DEEP_RGB (GST_CHECK_VERSION(1, 24, 0) ? "GBR_16LE" : "u16c3,space=rgb")

/* Each with a format of the same subsampling and no fewer bits, which is simpler in memory. */
static const struct {
  const char *name, *twin;
} rarer[] = {
    {"NV16", "Y42B"},
    {"NV61", "Y42B"},
    {"YVYU", "Y42B"},
    {"VYUY", "Y42B"},
    {"NV24", "Y444"},
    {"v308", "Y444"},
    {"IYU2", "Y444"},
    {"Y41B", "Y41B"},
    {"YUV9", "YUV9"},
    {"YVU9", "YUV9"},
    {"I420_10LE", "P010_10LE"},
    {"I420_12LE", "P016_LE"},
    {"P012_LE", "P016_LE"},
    {"P016_LE", "P016_LE"},
    {"I422_10LE", "I422_10LE"},
    {"v210", "I422_10LE"},
    {"Y210", "I422_10LE"},
    {"I422_12LE", "v216"},
    {"Y212_LE", "v216"},
    {"Y216_LE", "v216"},
    {"v216", "v216"},
    {"Y444_10LE", "Y444_10LE"},
    {"Y410", "Y444_10LE"},
    {"Y444_12LE", "Y444_16LE"},
    {"Y412_LE", "Y444_16LE"},
    {"Y416_LE", "Y444_16LE"},
    {"Y444_16LE", "Y444_16LE"},
    {"A420", "I420"},
    {"AV12", "I420"},
    {"A422", "Y42B"},
    {"A444", "Y444"},
    {"AYUV", "Y444"},
    {"VUYA", "Y444"},
    {"A420_10LE", "P010_10LE"},
    {"A420_12LE", "P016_LE"},
    {"A420_16LE", "P016_LE"},
    {"A422_10LE", "I422_10LE"},
    {"A422_12LE", "v216"},
    {"A422_16LE", "v216"},
    {"A444_10LE", "Y444_10LE"},
    {"A444_12LE", "Y444_16LE"},
    {"A444_16LE", "Y444_16LE"},
    {"AYUV64", "Y444_16LE"},
    {"GBR", "RGB"},
    {"BGRP", "RGB"},
    {"GBRA", "RGBA"},
    {"RBGA", "RGBA"},
    {"GBR_10LE", DEEP_RGB},
    {"GBR_12LE", DEEP_RGB},
    {"GBR_16LE", "u16c3,space=rgb"},
    {"r210", "GBR_10LE"},
    {"GBRA_10LE", "RGBA64_LE"},
    {"GBRA_12LE", "RGBA64_LE"},
    {"ARGB64", "RGBA64_LE"},
    {"ARGB64_LE", "RGBA64_LE"},
    {"BGRA64_LE", "RGBA64_LE"},
    {"ABGR64_LE", "RGBA64_LE"},
    {"RGBA64_BE", "RGBA64_LE"},
    {"ARGB64_BE", "RGBA64_LE"},
    {"RGB10A2_LE", "RGBA64_LE"},
    {"BGR10A2_LE", "RGBA64_LE"},
    {"GRAY16_BE", "GRAY16_LE"},
    {"GRAY10_LE16", "GRAY16_LE"},
};

static void skip_if_unknown(const char *name) {
  if (gst_video_format_from_string(name) == GST_VIDEO_FORMAT_UNKNOWN)
    test_skip("This GStreamer lacks the format.");
}

static Mat **component_of(Frame *frame, int component) {
  for (int c = 0; c < frame->n_channels; c++)
    if (frame_component(frame, c) == component)
      return &frame->channels[c];
  return NULL;
}

/* The same samples in another type, with chroma repeated or dropped, and any new alpha opaque. */
static Frame *recast(const Frame *frame, const char *type) {
  Frame *source = frame_copy(frame), *result = frame_new(type, frame->width, frame->height);
  for (int c = 0; c < result->n_channels; c++) {
    Mat **from = component_of(source, frame_component(result, c)), *to = result->channels[c];
    if (!from || (c == 3 && (frame_has_padding(frame) || frame_has_padding(result)))) {
      mat_fill(to, depths[to->depth].max);
      continue;
    }
    for (int i = 0; i < to->width * to->height; i++) {
      const int x = i % to->width << frame_x_shift(result, c) >> frame_x_shift(frame, c);
      const int y = i / to->width << frame_y_shift(result, c) >> frame_y_shift(frame, c);
      mat_set(to, i, mat_get(*from, y * (*from)->width + x));
    }
  }
  frame_quantize(result);
  return result;
}

static Frame *run_into(const char *description, const Frame *frame, const char *type,
                       Layout layout) {
  g_autoptr(GstCaps) caps = gst_caps_copy(caps_of_type(type, 1, 1));
  gst_structure_remove_fields(gst_caps_get_structure(caps, 0), "width", "height", NULL);
  return run_frame(description, frame,
                   &(Setup){layout, test_keep(gst_caps_to_string(caps), g_free)});
}

static Frame *random_picture(const char *type) {
  const Shape shape = random_shape(0);
  const int width = shape.width + g_rand_int_range(test_random(), 0, 2);
  return recast(frame_random(type, width, MIN(shape.height, 15)), type);
}

/* A change between alike levels, so that samples must stay as they are. */
static void rarer_formats_convert(int i) {
  skip_if_unknown(rarer[i].name);
  const Frame *frame = random_picture(rarer[i].name);
  const int bits = (int)frame->video->depth[0];
  const gboolean has_alpha = frame->n_channels == 4 && !frame_has_padding(frame);
  const char *plain = rarer[i].twin;
  if (frame_is_yuv(frame))
    plain = bits == 8                 ? "AYUV"
            : bits == 10              ? "A444_10LE"
            : has_alpha && bits == 16 ? "AYUV64"
                                      : "Y444_16LE";
  const Frame *wide = recast(frame, plain);
  const Frame *got = run_into("cudacvtcolor", frame, plain, i % N_LAYOUTS);
  /* Full range is stretched, so that white stays white. */
  const gboolean stretches =
      !frame_is_yuv(frame) && (wide->video ? (int)wide->video->depth[0] : 16) != bits;
  expect_frame_near(got, wide, stretches ? (1 << (16 - bits)) - 1 : 0);
  if (!has_alpha || wide->n_channels == 4)
    expect_frame_equal(run_into("cudacvtcolor", got, rarer[i].name, (i + 1) % N_LAYOUTS), frame);
}

typedef enum { ALPHA_ALIKE, ALPHA_KEPT } AlphaRule;

static const struct {
  const char *description;
  AlphaRule alpha; /* as a grey picture, or copied */
} steps[] = {
    {"cudablur roi=3,3,20,9"},
    {"cudaflip video-direction=90r"},
    {"cudaarith scale=0.7 delta=9", ALPHA_KEPT},
    {"cudaresize width=20 height=8"},
    {"cudaflip video-direction=180"},
    {"cudamorphology op=dilate"},
    {"cudaarith op=not process-alpha=true"},
    {"cudablur type=median ksize=5"},
    {"cudawarp matrix=1,0.3,5.5;0,1,3 border=replicate"},
    {"cudafilter2d kernel=1,2,1 normalize=true", ALPHA_KEPT},
    {"cudablur type=pixelate ksize=4"},
    {"cudasobel dx=1 process-alpha=true"},
    {"cudablur ksize=15"},
    {"cudastats", ALPHA_KEPT},
    {"cudathreshold method=otsu process-alpha=true"},
    {"cudaresize width=8 height=8 interpolation=area"},
    {"cudahistogram", ALPHA_KEPT},
};

static void expect_as_twin(int format, int step) {
  TEST_SCOPE;
  const char *description = steps[step].description;
  const char *reference = test_format("%s backend=cpu", description);
  const gboolean has_fields = (format + step) % 3 == 0 && !strstr(description, "90r");
  const char *fields = has_fields ? ",interlace-mode=interleaved" : "";
  const char *name = test_format("%s%s", rarer[format].name, fields);
  const char *twin =
      test_format("%s%s",
                  g_str_has_prefix(rarer[format].twin, "u16") && has_fields ? rarer[format].name
                                                                            : rarer[format].twin,
                  fields);
  const Frame *frame = has_fields ? recast(frame_random(name, 50, 16), name) : random_picture(name);
  Frame *expected = recast(run_into(reference, recast(frame, twin), twin, LAYOUT_DEFAULT), name);
  if (frame_is_yuv(frame) && frame->n_channels == 4 && !frame_has_padding(frame)) {
    const char *gray = test_format("%s%s", frame->depth == U8 ? "GRAY8" : "GRAY16_LE", fields);
    expected->channels[3] =
        steps[step].alpha == ALPHA_KEPT
            ? frame->channels[3]
            : run_frame(reference, frame_from_mat(gray, frame->channels[3]), NULL)->channels[0];
    frame_quantize(expected);
  }
  /* The tests' crops start at odd rows. */
  const Layout layout = (format + step) % (has_fields ? LAYOUT_CROPPED : N_LAYOUTS);
  expect_frame_equal(run_into(description, frame, name, layout), expected);
}

/* Formats take turns at the entries of a list, unless the run is long. */
static int count_turns(int length) {
  return g_getenv("CUDAVISION_TEST_LONG") ? length : test_count_trials(3, 1);
}

static void rarer_formats_equal_their_twins(int i) {
  skip_if_unknown(rarer[i].name);
  for (int n = 0; n < count_turns(G_N_ELEMENTS(steps)); n++)
    expect_as_twin(i, (3 * i + n) % (int)G_N_ELEMENTS(steps));
}

/* Those whose results depend on the bits, or that make another type. */
static void rarer_formats_go_through_the_rest(int i) {
  const char *const descriptions[] = {"cudaequalize method=clahe process-alpha=true",
                                      "cudalut gamma=2 process-alpha=true",
                                      "cudalut colormap=jet",
                                      "cudacanny roi=2,2,8,4",
                                      "cudainrange",
                                      "cudamotion output=mask",
                                      "cudablobs",
                                      "cudablur type=bilateral",
                                      "cudablur zones=2,2,8,4",
                                      "cudablend operand=previous",
                                      "cudachannels select=0",
                                      "cudalaplacian depth=f32",
                                      "cudacvtcolor to=hsv chroma=linear",
                                      "cudaequalize method=min-max",
                                      "cudamorphology op=gradient process-alpha=true",
                                      "cudatensor layout=interleaved"};
  skip_if_unknown(rarer[i].name);
  for (int n = 0; n < count_turns(G_N_ELEMENTS(descriptions)); n++) {
    TEST_SCOPE;
    const char *description = descriptions[(3 * i + n) % G_N_ELEMENTS(descriptions)];
    const Frame *frame = random_picture(rarer[i].name);
    const Frame *got = run_frame(description, frame, &(Setup){LAYOUT_PADDED});
    expect_result(got, run_frame(test_format("%s backend=cpu", description), frame, NULL), 0, 0);
  }
}

static void rarer_formats_make_tensors(int variant) {
  const char *const types[] = {"v210",       "Y210",      "Y410", "r210", "RGB10A2_LE",
                               "BGR10A2_LE", "GRAY16_BE", "Y41B", "A420"};
  const Frame *frame = random_picture(types[variant]);
  const char *plain = frame->n_channels == 1 ? "GRAY16_LE"
                      : !frame_is_yuv(frame) ? "GBR_10LE"
                      : frame->depth == U8   ? "Y444"
                                             : "Y444_16LE";
  const char *description = "cudatensor width=24 height=16 layout=interleaved";
  expect_frame_equal(run_frame(description, frame, NULL),
                     run_frame(description, recast(frame, plain), NULL));
}

static void rarer_formats_fuse(int variant) {
  const char *const types[] = {"v210", "RGB10A2_LE", "Y41B", "A420_10LE", "YUV9"};
  const char *const direct = "cudaarith scale=0.9 process-alpha=true fuse=%s ! cudacvtcolor "
                             "to=rgba fuse=%s ! cudaflip video-direction=horiz";
  for (int width = 36; width < 39; width++) {
    const Frame *frame = frame_random(types[variant], width, 9);
    expect_frame_equal(run_frame(test_format(direct, "true", "true"), frame, NULL),
                       run_frame(test_format(direct, "false", "false"), frame, NULL));
  }
}

static void deep_chroma_survives_morphology(int variant) {
  const Frame *solid = frame_solid("P016_LE", 9, 7, (double[]){40001, 12345, 54321});
  expect_frame_equal(run_frame("cudamorphology op=open ksize=5", solid, NULL), solid);
  /* With lumas that all differ, it picks the pixels that ten bits do. */
  Frame *frame = frame_random("P010_10LE", 37, 19);
  for (int i = 0; i < frame->width * frame->height; i++)
    mat_set(frame->channels[0], i, i * 389 % 1024 * 64);
  const char *description = "cudamorphology ksize=5";
  expect_frame_equal(run_frame(description, recast(frame, "P016_LE"), NULL),
                     recast(run_frame(description, frame, NULL), "P016_LE"));
}

static void yuv_has_alpha_as_rgb_does(int variant) {
  const Frame *frame = frame_solid("A420", 16, 8, (double[]){81, 90, 240, 200});
  const struct {
    const char *settings;
    double alpha;
  } borders[] = {{"", 0}, {"border-value=0", 255}, {"border-value=0,0,0,77", 77}};
  FOR_EACH (border, borders)
    expect_frame_equal(
        run_frame(test_format("cudawarp matrix=1,0,99;0,1,0 %s", border->settings), frame, NULL),
        frame_solid("A420", 16, 8, (double[]){16, 128, 128, border->alpha}));
  expect_mat_near(run_frame("cudacvtcolor to=rgba", frame, NULL)->channels[3], frame->channels[3],
                  0, "alpha");

  const Frame *noise = frame_random("A420", 16, 8);
  expect_frame_equal(recast(run_frame("cudaresize width=8 height=4", noise, NULL), "I420"),
                     run_frame("cudaresize width=8 height=4", recast(noise, "I420"), NULL));

  Frame *colors = run_into("cudacvtcolor", recast(noise, "I420"), "ABGR", LAYOUT_DEFAULT);
  colors->channels[0] = noise->channels[3];
  expect_frame_equal(run_into("cudacvtcolor", noise, "ABGR", LAYOUT_DEFAULT), colors);

  const Setup blended = {.operand = frame_solid("A420", 16, 8, (double[]){81, 90, 240, 100})};
  expect_frame_equal(run_frame("cudablend", frame, &blended), frame);
  expect_frame_equal(run_frame("cudablend process-alpha=true", frame, &blended),
                     frame_solid("A420", 16, 8, (double[]){81, 90, 240, 150}));
  expect_frame_equal(run_frame("cudaarith op=subtract process-alpha=true", frame, &blended),
                     frame_solid("A420", 16, 8, (double[]){0, 90, 240, 100}));

  Rig *rig = rig_new("cudahistogram bins=4", NULL);
  rig_process(rig, frame);
  const GValue *histograms = gst_structure_get_value(rig_pop_element_message(rig), "histogram");
  const int bins[] = {1, 1, 3, 3}, counts[] = {128, 32, 32, 128};
  for (int c = 0; c < 4; c++)
    test_expect(g_value_get_double(gst_value_array_get_value(
                    gst_value_array_get_value(histograms, c), bins[c])) == counts[c],
                "channel %d is miscounted", c);
}

static void alpha_survives_tone_mapping(int variant) {
  const Frame *frame = frame_random("A444_10LE,colorimetry=bt2100-pq", 16, 8);
  Mat *alpha = mat_new(U8, 1, frame->width, frame->height);
  for (gsize i = 0; i < mat_length(alpha); i++)
    mat_set(alpha, i, mat_get(frame->channels[3], i) * 255 / 0xffc0);
  expect_mat_near(
      run_into("cudacvtcolor", frame, "A420,colorimetry=bt709", LAYOUT_DEFAULT)->channels[3], alpha,
      0, "alpha");
}

static void opaque_stays_opaque(int variant) {
  const Frame *frame = frame_solid("GBRA_10LE", 4, 2, (double[]){0, 0, 0, 0xffc0});
  const Frame *reals = frame_solid("f32c4,space=rgba", 4, 2, (double[]){0, 0, 0, 1});
  expect_frame_near(run_frame("cudaarith depth=f32", frame, NULL), reals, 1e-6);
  expect_frame_near(
      run_into("cudacvtcolor", recast(frame, "RGB10A2_LE"), "f32c4,space=rgba", LAYOUT_DEFAULT),
      reals, 1e-6);
}

/* Through decodebin and a description, to the first frame. */
static Frame *decode(const char *base64, const char *description) {
  gsize size = 0;
  guchar *bytes = g_base64_decode(base64, &size);
  g_autoptr(GstBuffer) file = gst_buffer_new_wrapped(bytes, size);
  Pipeline *pipeline = pipeline_new(
      test_format("appsrc name=file ! decodebin ! %s ! fakesink name=sink", description));
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  GstElement *source = pipeline_element(pipeline, "file");
  GstFlowReturn flow = GST_FLOW_OK;
  gst_element_set_state(pipeline->element, GST_STATE_PLAYING);
  g_signal_emit_by_name(source, "push-buffer", file, &flow);
  g_signal_emit_by_name(source, "end-of-stream", &flow);
  pipeline_expect_end(pipeline);
  Frame *frame = recording_pop(recording);
  if (!frame)
    test_abort("no frame came out");
  return frame;
}

static void ten_bits_from_software(int variant) {
  g_autoptr(GstElementFactory) decoder = gst_element_factory_find("avdec_h265");
  if (!decoder)
    test_skip("There is no avdec_h265.");
  /* By x265: 16x16 of one colour, which FFmpeg decodes as 448, 372, 736. */
  const char *hevc = "AAAAAUABDAH//"
                     "wIgAAADAJAAAAMAAAMAHpWYCQAAAAFCAQECIAAAAwCQAAADAAADAB6giETZZWaryvAWgIAAAAMAgA"
                     "AADIQAAAABRAHBcaESAAABKAGvBriRz+fsgL//9Y7+h+0c3A==";
  expect_frame_equal(decode(hevc, "cudacvtcolor ! video/x-raw,format=NV12"),
                     frame_solid("NV12", 16, 16, (double[]){112, 93, 184}));
  expect_frame_equal(decode(hevc, "cudablur"),
                     frame_solid("I420_10LE", 16, 16, (double[]){448 * 64, 372 * 64, 736 * 64}));
}

static void deep_stills(int variant) {
  /* By OpenCV: 4x2 of one colour, in RGB of 16 bits. */
  const char *png = "iVBORw0KGgoAAAANSUhEUgAAAAQAAAACEAIAAACgWjZ3AAAAG0lEQVQIHWOc42hgecWQAQMwznE0sL"
                    "xiyIABAJy+BJn1rMt1AAAAAElFTkSuQmCC";
  /* An older pngdec puts every sample in its neighbour's place. */
  if (GST_CHECK_VERSION(1, 24, 0))
    expect_frame_equal(decode(png, "cudablur ! cudacvtcolor to=rgb"),
                       frame_solid("u16c3,space=rgb", 4, 2, (double[]){40001, 12345, 54321}));
  /* Grey is big-endian on both sides of the file. */
  const Frame *gray = frame_random("GRAY16_LE", 13, 7);
  expect_frame_equal(
      run_into(
          "cudacvtcolor to=gray ! pngenc ! pngdec ! cudaarith op=add scalar=300 ! cudacvtcolor",
          gray, "GRAY16_LE", LAYOUT_DEFAULT),
      run_frame("cudaarith op=add scalar=300", gray, NULL));
}

static void v210_is_cropped_in_whole_groups(int variant) {
  const Frame *frame = frame_random("v210", 24, 4);
  Rig *rig = rig_new("cudaarith op=not", NULL);
  GstBuffer *buffer = buffer_from_frame(frame, LAYOUT_DEFAULT);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
  crop->x = crop->width = crop->height = 4;
  rig_push_buffer(rig, frame, buffer);
  GstMessage *warning = rig_pop_warning(rig);
  test_expect(warning && strstr(message_error(warning)->message, "multiple of 6"), "no advice");
}

static void neutral_settings_change_nothing(int variant) {
  const char *const descriptions[] = {"cudaarith",  "cudalut",
                                      "cudaflip",   "cudablur ksize=1",
                                      "cudaresize", "cudaarith op=add scalar=0"};
  const char *const types[] = {"RGB", "I420", "u8c2"};
  FOR_EACH (description, descriptions) {
    FOR_EACH (type, types) {
      for (Layout layout = 0; layout < N_LAYOUTS; layout++) {
        TEST_SCOPE;
        const Frame *frame = frame_random(*type, 37, 19);
        expect_frame_equal(run_frame(*description, frame, &(Setup){layout}), frame);
      }
      /* This downstream knows no video meta, so it must get the default layout. */
      const Frame *frame = frame_random(*type, 37, 19);
      Rig *rig = rig_new(*description, NULL);
      rig_push_buffer(rig, frame, buffer_from_frame(frame, LAYOUT_PADDED));
      expect_frame_equal(rig_pull(rig), frame);
    }
  }
}

static void matrices_negotiate_as_video(int variant) {
  const char *const equals[][2] = {{"GRAY8", "u8c1"},           {"GRAY16_LE", "u16c1"},
                                   {"RGB", "u8c3,space=rgb"},   {"BGR", "u8c3,space=bgr"},
                                   {"BGRA", "u8c4,space=bgra"}, {"RGBA64_LE", "u16c4,space=rgba"}};
  const char *const descriptions[] = {"cudaarith", "cudastats"};
  FOR_EACH (equal, equals) {
    const Frame *video = frame_random((*equal)[0], 37, 19);
    const Frame *matrix = frame_from_mat((*equal)[1], frame_to_mat(video));
    FOR_EACH (description, descriptions) {
      expect_frame_equal(run_frame(*description, video, &(Setup){.downstream = "video/x-matrix"}),
                         matrix);
      expect_frame_equal(run_frame(*description, matrix, &(Setup){.downstream = "video/x-raw"}),
                         video);
    }
  }
}

static Mat *gaussian(const void *parameters, const Channel *channel) {
  return opencv_gaussian(channel->samples, &(Window){5, 5}, 0, 0);
}

static void longest_sides(int variant) {
  const Operation blur = {"cudablur", SCOPE_ALL, gaussian};
  expect_operation(&blur, frame_random("RGB", 16384, 3), NULL);
  expect_operation(&blur, frame_random("RGB", 3, 16384), NULL);
}

static const TestCase cases[] = {
    {"test_source_to_converter", test_source_to_converter, G_N_ELEMENTS(need_no_setting)},
    {"test_source_with_free_caps", test_source_with_free_caps},
    {"nothing_turns_green", nothing_turns_green, 4},
    {"odd_sizes_stay_uniform", odd_sizes_stay_uniform, 3},
    {"p010_keeps_its_low_bits_clear", p010_keeps_its_low_bits_clear},
    {"rarer_formats_convert", rarer_formats_convert, G_N_ELEMENTS(rarer)},
    {"rarer_formats_equal_their_twins", rarer_formats_equal_their_twins, G_N_ELEMENTS(rarer)},
    {"rarer_formats_go_through_the_rest", rarer_formats_go_through_the_rest, G_N_ELEMENTS(rarer)},
    {"rarer_formats_make_tensors", rarer_formats_make_tensors, 9},
    {"rarer_formats_fuse", rarer_formats_fuse, 5},
    {"deep_chroma_survives_morphology", deep_chroma_survives_morphology},
    {"yuv_has_alpha_as_rgb_does", yuv_has_alpha_as_rgb_does},
    {"alpha_survives_tone_mapping", alpha_survives_tone_mapping},
    {"opaque_stays_opaque", opaque_stays_opaque},
    {"ten_bits_from_software", ten_bits_from_software},
    {"deep_stills", deep_stills},
    {"v210_is_cropped_in_whole_groups", v210_is_cropped_in_whole_groups},
    {"neutral_settings_change_nothing", neutral_settings_change_nothing},
    {"matrices_negotiate_as_video", matrices_negotiate_as_video},
    {"longest_sides", longest_sides},
};
TEST_MAIN(cases)
