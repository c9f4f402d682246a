/* Fusion changes no byte: random chains against themselves unfused, and against OpenCV. */
#include "support/chain.h"
#include "support/color.h"

static void expect_same_with(const Chain *chain, const char *settings) {
  TEST_SCOPE;
  Rig *fused = rig_new(chain->description, &chain->setup);
  Rig *other = rig_new(with_settings(chain->description, settings), &chain->setup);
  FOR_EACH (input, chain->inputs) {
    const Frame *expected = rig_process(other, *input);
    if (!expect_frame_equal(rig_process(fused, *input), expected) ||
        !expect_same_messages(fused, other)) {
      g_printerr("    against %s: %s\n", settings, chain->description);
      return;
    }
  }
}

static void expect_random_chains(int length, LinkKinds kinds) {
  for (int i = test_count_trials(20, 1); i > 0; i--) {
    TEST_SCOPE;
    const Chain chain = random_chain(length, kinds);
    expect_same_with(&chain, "fuse=false");
    if (chain.is_exact && test_has_gpu())
      expect_same_with(&chain, "backend=cpu");
  }
}

static void random_chains(int variant) {
  expect_random_chains(2 + variant % 9, LINKS_ALL);
}

static void runs_of_windows(int variant) {
  expect_random_chains(2 + variant % 3, LINKS_SPATIAL | LINKS_EXACT);
}

/* A GPU would need too many kernels to run these unfused, so it is held to the CPU's result. */
static void chains_longer_than_a_plan(int variant) {
  const gboolean has_gpu = test_has_gpu();
  const LinkKinds kinds = variant ? LINKS_PER_PIXEL | LINKS_SPATIAL : LINKS_PER_PIXEL;
  const Chain chain = random_chain(40, has_gpu ? kinds | LINKS_EXACT : kinds);
  expect_same_with(&chain, has_gpu ? "backend=cpu" : "fuse=false");
}

/* An operation that OpenCV defines exactly, with random settings. */
typedef struct {
  const char *name;
  Window window;
  int number;
} Choice;

static Window window_for(const Choice *choice, const Channel *channel) {
  return window_of_channel(choice->window, channel->frame, channel->index);
}

static Mat *blur(const void *data, const Channel *channel) {
  const Window window = window_for(data, channel);
  return g_str_equal(((const Choice *)data)->name, "box")
             ? opencv_box(channel->samples, &window)
             : opencv_gaussian(channel->samples, &window, 0, 0);
}

static Mat *morphology(const void *data, const Channel *channel) {
  const Window window = window_for(data, channel);
  return morphology_of_channel(channel->frame, channel->index, &window,
                               ((const Choice *)data)->name,
                               opencv_structuring_element("rect", window.width, window.height), 1);
}

static Mat *sobel(const void *data, const Channel *channel) {
  const Choice *choice = data;
  const OpencvDerivative derivative = {choice->window, FALSE, 1, 0, 1, choice->number};
  return opencv_sobel(channel->samples, &derivative, channel->depth);
}

static Mat *arithmetic(const void *data, const Channel *channel) {
  const Choice *choice = data;
  const OpencvArithmetic settings = {.op = choice->name, .scalar = choice->number, .scale = 1};
  return opencv_arithmetic(channel->samples, &settings, channel->depth);
}

static Mat *threshold(const void *data, const Channel *channel) {
  const Choice *choice = data;
  return opencv_threshold(channel->samples, choice->name, choice->number, 0);
}

static Mat *flip(const void *data, const Channel *channel) {
  return opencv_flip(channel->samples, ((const Choice *)data)->name);
}

static const struct {
  const char *element, *names, *number_property;
  gboolean has_window;
  Scope scope;
  Mat *(*reference)(const void *choice, const Channel *channel);
} exact_operations[] = {
    {"cudablur type", "gaussian|box", NULL, TRUE, SCOPE_ALL, blur},
    {"cudamorphology op", "erode|dilate|open|close", NULL, TRUE, SCOPE_ALL, morphology},
    {"cudasobel dx=1 operator", "sobel", "delta", TRUE, SCOPE_MEASURE, sobel},
    {"cudaarith op", "add|subtract|xor|max", "scalar", FALSE, SCOPE_LUMA, arithmetic},
    {"cudaarith op", "absdiff", "scalar", FALSE, SCOPE_MEASURE, arithmetic},
    {"cudathreshold type", "to-zero", "threshold", FALSE, SCOPE_MEASURE, threshold},
    {"cudaflip video-direction", "horiz|vert|180", NULL, FALSE, SCOPE_ALL, flip},
};

/* Takes the frame one step on with OpenCV, and returns the element that should do the same. */
static const char *step_with_opencv(const Frame **frame) {
  const char *type = frame_type(*frame);
  if (!frame_is_yuv(*frame) && one_in(8)) {
    *frame = frame_from_mat(type, opencv_flip(frame_to_mat(*frame), "90r"));
    return "cudaflip video-direction=90r";
  }
  if (g_str_equal(type, "RGB") && one_in(4)) {
    *frame = frame_from_mat("GRAY8", opencv_convert(frame_to_mat(*frame), "RGB2GRAY"));
    return "cudacvtcolor to=gray";
  }

  const int index = random_between(0, G_N_ELEMENTS(exact_operations) - 1);
  const __auto_type kind = &exact_operations[index];
  const int size = 2 * random_between(1, 3) + 1;
  const Border border = random_between(REFLECT_101, REFLECT);
  const Choice choice = {
      random_choice(kind->names), {size, size, NULL, border}, random_between(1, 99)};
  const Rect roi = {MIN(2, (*frame)->width - 1), MIN(1, (*frame)->height - 1), 40, 30};
  const Operation operation = {.scope = kind->scope,
                               .reference = kind->reference,
                               .parameters = &choice,
                               .roi = !frame_is_yuv(*frame) && one_in(4) ? &roi : NULL};
  *frame = operation_expected(&operation, *frame, &(Setup){0});
  return test_format(
      "%s=%s %s %s %s %s", kind->element, choice.name,
      kind->number_property ? number_settings(kind->number_property, choice.number) : "",
      kind->has_window ? window_size_settings(&choice.window) : "",
      kind->has_window ? window_edge_settings(&choice.window, 0) : "", roi_settings(operation.roi));
}

static const char *const opencv_types[] = {"GRAY8", "RGB", "ARGB", "NV12", "YUY2", "GRAY16_LE"};

static void chains_match_opencv(int variant) {
  for (int i = test_count_trials(30, 1); i > 0; i--) {
    TEST_SCOPE;
    Shape shape = random_extreme_shape();
    /* Only with even sides does mirrored chroma land on its sites, and stay as it is. */
    if (frame_is_yuv(frame_new(opencv_types[variant], 2, 2)))
      shape = (Shape){GST_ROUND_UP_2(shape.width), GST_ROUND_UP_2(shape.height), shape.layout};
    const Frame *input = frame_random(opencv_types[variant], shape.width, shape.height);
    const Frame *expected = input;
    const char *description = step_with_opencv(&expected);
    for (int n = random_between(1, 9); n > 0; n--)
      description = test_format("%s ! %s", description, step_with_opencv(&expected));
    expect_frame_equal(run_frame(description, input, &(Setup){shape.layout}), expected);
  }
}

static const TestCase cases[] = {
    {"random_chains", random_chains, 12},
    {"runs_of_windows", runs_of_windows, 6},
    {"chains_longer_than_a_plan", chains_longer_than_a_plan, 2},
    {"chains_match_opencv", chains_match_opencv, G_N_ELEMENTS(opencv_types)},
};
TEST_MAIN(cases)
