/* Values as people paste them mean what the clean ones do, or get an error that helps. */
#include "support/elements.h"
#include "support/support.h"

#define SHARPEN "0,-1,0;-1,5,-1;0,-1,0"
#define CAMERA "30,0,16;0,31,12;0,0,1"

typedef struct {
  const char *description, *property, *clean, *pasted;
} Paste;

/* The property is set as an application would, since gst-launch has its own quoting. */
static Rig *rig_with(const char *description, const char *property, const char *value) {
  Rig *rig = rig_new(test_format("%s name=subject", description), NULL);
  GObject *element = G_OBJECT(rig_element(rig, "subject"));
  test_describe("%s %s=%s", description, property, value);
  if (G_IS_PARAM_SPEC_STRING(g_object_class_find_property(G_OBJECT_GET_CLASS(element), property)))
    g_object_set(element, property, value, NULL);
  else
    gst_util_set_object_arg(element, property, value);
  return rig;
}

static void expect_alike(const Paste *paste) {
  TEST_SCOPE;
  const Frame *frame = frame_random("RGB", 32, 24);
  const Frame *expected =
      rig_process(rig_with(paste->description, paste->property, paste->clean), frame);
  Rig *rig = rig_with(paste->description, paste->property, paste->pasted);
  rig_push(rig, frame);
  const Frame *got = rig_try_pull(rig);
  test_expect(got, "%s: %s", paste->pasted, message_error(rig_pop_error(rig))->message);
  if (got)
    expect_frame_equal(got, expected);
}

static void expect_refused(const Paste *paste) {
  TEST_SCOPE;
  Rig *rig = rig_with(paste->description, paste->property, paste->pasted);
  rig_push(rig, frame_random("RGB", 32, 24));
  GstMessage *error = rig_try_pull(rig) ? NULL : rig_pop_error(rig);
  const char *message = error ? message_error(error)->message : "no error";
  test_expect(strstr(message, paste->property) && strstr(message, paste->clean), "%s: %s",
              paste->pasted, message);
}

static void kernels_keep_their_shape(int variant) {
  const char *const forms[] = {
      "[[0, -1, 0], [-1, 5, -1], [0, -1, 0]]",
      "((0, -1, 0), (-1, 5, -1), (0, -1, 0),)",
      "[[ 0. -1.  0.]\n [-1.  5. -1.]\n [ 0. -1.  0.]]",
      "array([[ 0., -1.,  0.],\n       [-1.,  5., -1.],\n       [ 0., -1.,  0.]], dtype=float32)",
      "kernel = np.array([[0, -2, 0], [-2, 10, -2], [0, -2, 0]], np.float32) / 2",
      "tensor([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], device='cuda:0', dtype=torch.int8)",
      "[0, -1, 0;\n -1, 5, -1;\n 0, -1, 0]",
      "[0 -1 0\n-1 5 -1\n0 -1 0]",
      "{{0.f, -1.f, 0.f}, {-1.f, 5.f, -1.f}, {0.f, -1.f, 0.f}};",
      "0 \u22121 0\r\u22121\u00a05 \u20131\r0 -4/4 0",
      "\ufeff# sharpen\r\n0\t-1\t0\r\n\r\n-1\t5\t-1\r\n0\t-1\t0\r\n",
      "\"0\",\"-1\",\"0\",,\n\"-1\",\"5\",\"-1\",,\n,,,,\n\"0\",\"-1\",\"0\",,",
      "```c\n0, -1, 0, // top\n-1, 5, -1,\n0, -1, 0 // bottom\n```",
      "0;-1;0\n-1;5;-1\n0;-1;0",
      ("'" SHARPEN "'"),
  };
  FOR_EACH (form, forms)
    expect_alike(&(Paste){"cudafilter2d", "kernel", SHARPEN, *form});
}

static void every_list_can_be_pasted(int variant) {
  const Paste pastes[] = {
      {"cudatensor layout=interleaved", "mean", "0.485,0.456,0.406", "[0.485, 0.456, 0.406]"},
      {"cudatensor layout=interleaved", "std", "0.25,0.5,1", "std=(1/4, 1 / 2, 1.0)"},
      {"cudaarith op=add", "scalar", "1,2,3", "[np.float64(1.0), np.int64(2), np.uint8(3)]"},
      {"cudainrange", "lower", "90,80,70", "cv::Scalar(90, 80, 70)"},
      {"cudainrange", "upper", "90,180,170", "[[[ 90 180 170]]]"},
      {"cudachannels", "select", "2,1,0", "(2, 1, 0)"},
      {"cudablur border=constant", "border-value", "9,99,199", "9\uff0c99\uff0c199"},
      {"cudablur", "roi", "1,2,20,10", "[20 x 10 from (1, 2)]"},
      {"cudaresize", "roi", "1,2,20,10", "(1, 2, 20, 10)"},
      {"cudablur", "zones", "1,2,9,9;15,9,8,8", "[(1, 2, 9, 9), (15, 9, 8, 8)]"},
      {"cudablur", "zones", "", "[]"},
      {"cudaequalize method=clahe", "tiles", "4,2", "4x2"},
      {"cudamorphology", "kernel", "0,1;1,1", "[[False  True]\n [ True  True]]"},
      {"cudafilter2d", "kernel", "0.1,0.2,0.3,0.4", "[0.1, 0.2, 0.3, 0.4]"},
      {"cudafilter2d", "kernel", "0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.1,0.1",
       "[0.10000000 0.10000000 0.10000000 0.10000000 0.10000000 0.10000000\n"
       " 0.10000000 0.10000000 0.10000000 0.10000000 0.10000000 0.10000000]"},
      {"cudafilter2d", "kernel", "0.25;0.75", "[[0.25]\n [0.75]]"},
      {"cudawarp", "matrix", "1,0.1,2;0,1,3", "[[1.e+00 1.e-01 2.e+00]\n [0.e+00 1.e+00 3.e+00]]"},
  };
  FOR_EACH (paste, pastes)
    expect_alike(paste);
}

static void calibrations_can_be_pasted(int variant) {
  const char *const cameras[] = {
      "data: [ 30., 0., 16., 0.,\n    31., 12., 0., 0., 1. ]",
      "camera_matrix: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n"
      "   data: [ 30., 0., 16., 0., 31., 12.,\n       0., 0., 1. ]\n",
      "<K type_id=\"opencv-matrix\">\n  <rows>3</rows>\n  <cols>3</cols>\n  <dt>d</dt>\n  <data>\n"
      "    30. 0. 16. 0. 31.\n    12. 0. 0. 1.</data></K>",
      "\"K\": {\"type_id\": \"opencv-matrix\", \"rows\": 3, \"cols\": 3, \"dt\": \"d\",\n"
      "  \"data\": [30.0, 0.0, 16.0, 0.0, 31.0, 12.0, 0.0, 0.0, 1.0]},",
      "projection_matrix:\n  rows: 3\n  cols: 4\n  data: [30, 0, 16, -7, 0, 31, 12, 0, 0, 0, 1, 0]",
      "P: [30, 0, 16, 0, 0, 31, 12, 0, 0, 0, 1, 0]",
      "k:\n- 30.0\n- 0.0\n- 16.0\n- 0.0\n- 31.0\n- 12.0\n- 0.0\n- 0.0\n- 1.0",
  };
  FOR_EACH (camera, cameras) {
    expect_alike(&(Paste){"cudawarp distortion=-0.2,0,0,0", "camera-matrix", CAMERA, *camera});
    expect_alike(&(Paste){"cudawarp camera-matrix=20,0,16,0,20,12,0,0,1", "new-camera-matrix",
                          CAMERA, *camera});
  }
  expect_alike(&(Paste){"cudawarp camera-matrix=20,0,16,0,20,12,0,0,1", "distortion",
                        "-0.2,0.1,0,0,0.01", "d:\n- -0.2\n- 0.1\n- 0\n- 0\n- 1.0e-02"});
}

static void tables_may_have_a_line_for_each_entry(int variant) {
  g_autoptr(GString) rows = g_string_new(NULL), lines = g_string_new(NULL);
  for (int i = 0; i < 3 * 256; i++) {
    g_string_append_printf(rows, "%d%c", i % 256 / (i / 256 + 1), i % 256 < 255 ? ',' : ';');
    g_string_append_printf(lines, "%d%c", i / 3 / (i % 3 + 1), i % 3 < 2 ? ' ' : '\n');
  }
  expect_alike(&(Paste){"cudalut", "table", rows->str, lines->str});
}

static void doubtful_lists_are_refused(int variant) {
  const char *const refusals[][2] = {
      {"np.ones((3, 3))", "expected a finite number"},
      {"3x3", "expected a finite number"},
      {"1/0", "expected a finite number"},
      {"[1, 2] / 0", "divisor"},
      {"[0 1 2 ... 7 8 9]", "tolist"},
      {"[[1, 2], [3]]", "rows differ"},
      {"[[1, 2], [3, 4]", "not closed"},
      {"[1, 2)", "do not match"},
      {"1,(2),1", "only some"},
      {"#DIV/0!,1\n2,3", "expected a finite number"},
      {"1,,2", "missing"},
      {"1 2\n- 3 4", "minus"},
      {"0,25;0,5\n0,5;0,25", "rows differ"},
      {"1 2\n3 4\n5 six", "line 3"},
      {"rows: 2\ncols: 2\ndata: [1, 2, 3]", "contradict"},
      {"[[[[[[[[[1]]]]]]]]]", "too many brackets"},
  };
  FOR_EACH (refusal, refusals)
    expect_refused(&(Paste){"cudafilter2d", "kernel", (*refusal)[1], (*refusal)[0]});
}

static int read_choice(const char *name, const char *property, const char *text) {
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make(name, NULL));
  GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(element), property);
  GValue value = G_VALUE_INIT;
  gst_util_set_object_arg(G_OBJECT(element), property, text);
  g_object_get_property(G_OBJECT(element), property, g_value_init(&value, spec->value_type));
  return G_VALUE_HOLDS_ENUM(&value) ? g_value_get_enum(&value) : (int)g_value_get_flags(&value);
}

static void enums_take_usual_names(int variant) {
  const Paste names[] = {
      {"cudablur", "border", "reflect", "BORDER_REFLECT"},
      {"cudablur", "type", "median", "cv2.medianBlur"},
      {"cudablur", "border", "reflect-101", "cv::BORDER_DEFAULT"},
      {"cudasobel", "depth", "s16", "CV_16S"},
      {"cudasobel", "depth", "f32", "cv2.CV_32FC1"},
      {"cudaresize", "interpolation", "area", "INTER_AREA"},
      {"cudaresize", "interpolation", "cubic", "Image.BICUBIC"},
      {"cudacvtcolor", "chroma", "linear", "bilinear"},
      {"cudacvtcolor", "to", "hsv", "41"},
      {"cudawarp", "model", "fisheye", "equidistant"},
      {"cudamorphology", "op", "open", "MORPH_OPEN"},
      {"cudamorphology", "op", "tophat", " Top-Hat "},
      {"cudathreshold", "type", "to-zero-inv", "THRESH_TOZERO_INV"},
      {"cudalut", "colormap", "jet", "COLORMAP_JET"},
      {"cudaarith", "op", "gt", "CMP_GT"},
      {"cudatensor", "depth", "f16", "torch.float16"},
      {"cudatensor", "layout", "interleaved", "NHWC"},
      {"cudacvtcolor", "to", "gray", "COLOR_BGR2GRAY"},
      {"cudacvtcolor", "to", "hsv-full", "RGB2HSV_FULL"},
      {"cudacvtcolor", "to", "bgra", "cv2.COLOR_YUV2BGRA_NV21"},
      {"cudacvtcolor", "to", "rgb", "COLOR_BayerBG2RGB"},
      {"cudaflip", "video-direction", "90l", "ROTATE_90_COUNTERCLOCKWISE"},
      {"cudastats", "stats", "mean+min-max", "['mean', 'MIN_MAX']"},
  };
  FOR_EACH (name, names)
    test_expect(read_choice(name->description, name->property, name->pasted) ==
                    read_choice(name->description, name->property, name->clean),
                "%s=%s is not %s", name->property, name->pasted, name->clean);
}

/* Python looks for them there. */
static void names_are_among_the_values(int variant) {
  for (GParamSpec *const *spec = filter_properties("cudaresize"); *spec; spec++) {
    if (!g_str_equal((*spec)->name, "interpolation"))
      continue;
    const GEnumValue *value =
        g_enum_get_value_by_name(G_PARAM_SPEC_ENUM(*spec)->enum_class, "INTER_AREA");
    test_expect(value && value->value == read_choice("cudaresize", "interpolation", "area"),
                "INTER_AREA is not area");
    return;
  }
  test_abort("there is no such property");
}

static void unknown_names_list_the_valid_ones(int variant) {
  for (const char *const *element = filter_names(); *element; element++) {
    for (GParamSpec *const *spec = filter_properties(*element); *spec; spec++) {
      if (!G_IS_PARAM_SPEC_ENUM(*spec))
        continue;
      const GEnumClass *choices = G_PARAM_SPEC_ENUM(*spec)->enum_class;
      const char *last = test_format(" or %s.", choices->values[choices->n_values - 1].value_nick);
      expect_refused(&(Paste){*element, (*spec)->name, last, "%s nonsense"});
    }
  }
  const Paste refusals[] = {
      {"cudablur", "border", "\"BORDER_WRAP\", but takes", "BORDER_WRAP"},
      {"cudathreshold", "type", "binary-inv", "cv2.THRESH_OTSU + cv2.THRESH_BINARY"},
      {"cudacvtcolor", "to", "lab", "COLOR_LBGR2Lab"},
      {"cudacvtcolor", "to", "yuv", "COLOR_BGR2YUV_I420"},
      {"cudaflip", "video-direction", "90l", "-90"},
      {"cudastats", "stats", "stddev", "mean+median"},
  };
  FOR_EACH (refusal, refusals)
    expect_refused(refusal);
}

static void a_valid_value_mends_an_unknown_one(int variant) {
  const Frame *frame = frame_random("RGB", 32, 24);
  Rig *rig = rig_new("cudablur name=blur", NULL);
  g_object_set(rig_element(rig, "blur"), "border", 3, NULL);
  g_object_set(rig_element(rig, "blur"), "border", 2, NULL);
  expect_frame_equal(rig_process(rig, frame), run_frame("cudablur border=reflect", frame, NULL));
  g_object_set(rig_element(rig, "blur"), "border", 3, NULL);
  rig_push(rig, frame);
  GstMessage *error = rig_try_pull(rig) ? NULL : rig_pop_error(rig);
  test_expect(error && strstr(message_error(error)->message, "border is 3, but takes"), "no error");
}

static const TestCase cases[] = {
    {"kernels_keep_their_shape", kernels_keep_their_shape},
    {"every_list_can_be_pasted", every_list_can_be_pasted},
    {"calibrations_can_be_pasted", calibrations_can_be_pasted},
    {"tables_may_have_a_line_for_each_entry", tables_may_have_a_line_for_each_entry},
    {"doubtful_lists_are_refused", doubtful_lists_are_refused},
    {"enums_take_usual_names", enums_take_usual_names},
    {"names_are_among_the_values", names_are_among_the_values},
    {"unknown_names_list_the_valid_ones", unknown_names_list_the_valid_ones},
    {"a_valid_value_mends_an_unknown_one", a_valid_value_mends_an_unknown_one},
};
TEST_MAIN(cases)
