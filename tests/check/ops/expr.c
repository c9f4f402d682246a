/* cudaexpr against a plain evaluation. */
#include "support/chain.h"
#include "support/detect.h"

static const char *describe(const char *formula, const char *settings) {
  return test_format("cudaexpr expr=\"%s\" %s", formula, settings);
}

/* A formula's text, and its value at each pixel. */
#define WIDTH 37
#define HEIGHT 5
#define N_PIXELS 185
typedef struct {
  const char *text;
  int precedence;
  float values[N_PIXELS];
} Term;
enum { CHOICE = 0, OPERAND = 11 };

static int whole(float value) {
  return isnan(value) ? 0 : (int)CLAMP(nearbyint((double)value), G_MININT, G_MAXINT);
}

/* With C's precedences. Each is exact in f32, so the results must be too. */
/* clang-format off */
#define UNARY(X) \
  X("-", OPERAND, -a) X("!", OPERAND, !a) X("abs", OPERAND, fabsf(a)) \
  X("floor", OPERAND, floorf(a)) X("round", OPERAND, roundf(a)) X("sqrt", OPERAND, sqrtf(a))
#define BINARY(X) \
  X("||", 1, a || b) X("&&", 2, a && b) X("|", 3, whole(a) | whole(b)) \
  X("&", 5, whole(a) & whole(b)) X("==", 6, a == b) X("!=", 6, a != b) \
  X("<", 7, a < b) X("<=", 7, a <= b) X(">", 7, a > b) X(">=", 7, a >= b) \
  X("+", 9, a + b) X("-", 9, a - b) X("*", 10, a * b) X("/", 10, a / b) X("%", 10, fmodf(a, b)) \
  X("min", OPERAND, a < b ? a : b) X("max", OPERAND, a > b ? a : b)
#define TERNARY(X) \
  X("?", CHOICE, a ? b : c) X("mix", OPERAND, a + (b - a) * c) \
  X("clamp", OPERAND, fminf(fmaxf(a, b), c))
/* clang-format on */

typedef struct {
  const char *sign;
  int precedence, n_inputs;
} Rule;
#define RULE_1(sign, precedence, value) {sign, precedence, 1},
#define RULE_2(sign, precedence, value) {sign, precedence, 2},
#define RULE_3(sign, precedence, value) {sign, precedence, 3},
static const Rule rules[] = {UNARY(RULE_1) BINARY(RULE_2) TERNARY(RULE_3)};

static float evaluate(int rule, float a, float b, float c) {
#define VALUE(sign, precedence, value) (float)(value),
  return (float[]){UNARY(VALUE) BINARY(VALUE) TERNARY(VALUE)}[rule];
}

static Term random_leaf(const Frame *frame) {
  const char *const names[] = {"r", "g", "b",  "c0", "c1",  "c2",  "X", "Y",
                               "W", "H", "p3", "0",  "2.5", "1e2", "7"};
  const int kind = random_between(0, G_N_ELEMENTS(names) - 1);
  Term term = {names[kind], OPERAND};
  for (int i = 0; i < N_PIXELS; i++) {
    const int row = i / WIDTH;
    const double others[] = {i % WIDTH, row, WIDTH, HEIGHT, -0.75, 0, 2.5, 100, 7};
    /* The frame is BGR. */
    term.values[i] = (float)(kind < 6 ? mat_get(frame->channels[kind < 3 ? 2 - kind : kind - 3], i)
                                      : others[kind - 6]);
  }
  return term;
}

/* With no more brackets than it needs. */
static const char *at_least(const Term *term, int precedence) {
  return test_format(term->precedence < precedence ? "(%s)" : "%s", term->text);
}

static const char *spell(const Rule *rule, const Term *in) {
  if (g_ascii_isalpha(*rule->sign)) {
    const char *arguments = in[0].text;
    for (int i = 1; i < rule->n_inputs; i++)
      arguments = test_format("%s, %s", arguments, in[i].text);
    return test_format("%s(%s)", rule->sign, arguments);
  }
  if (rule->n_inputs == 1)
    return test_format("%s%s", rule->sign, at_least(in, OPERAND));
  if (rule->n_inputs == 3)
    return test_format("%s ? %s : %s", at_least(in, CHOICE + 1), in[1].text, in[2].text);
  return test_format("%s%s %s", at_least(in, rule->precedence), rule->sign,
                     at_least(in + 1, rule->precedence + 1));
}

static Term random_term(const Frame *frame, int depth) {
  if (depth == 0 || one_in(8))
    return random_leaf(frame);
  Term in[3] = {{0}};
  for (;;) {
    const int index = random_between(0, G_N_ELEMENTS(rules) - 1);
    for (int i = 0; i < rules[index].n_inputs; i++)
      in[i] = random_term(frame, depth - 1);
    Term term = {spell(&rules[index], in), rules[index].precedence};
    gboolean is_finite = TRUE;
    for (int i = 0; i < N_PIXELS; i++) {
      term.values[i] = evaluate(index, in[0].values[i], in[1].values[i], in[2].values[i]);
      is_finite &= fabsf(term.values[i]) < 1e7F;
    }
    if (is_finite)
      return term;
  }
}

static void random_formulas(int variant) {
  for (int trial = 0; trial < test_count_trials(100, 6); trial++) {
    TEST_SCOPE;
    const Frame *frame = frame_random("BGR", WIDTH, HEIGHT);
    const Term term = random_term(frame, random_between(1, 4));
    const Depth depth = variant ? (Depth)random_between(U8, S32) : F32;
    Mat *expected = mat_new(depth, 1, WIDTH, HEIGHT);
    for (int i = 0; i < N_PIXELS; i++)
      mat_set(expected, i, term.values[i]);
    const Frame *got = run_frame(
        describe(term.text, test_format("p3=-0.75 depth=%s", depths[depth].name)), frame, NULL);
    expect_mat_near(got->channels[0], expected, 0, "the result");
  }
}

static double value_of(const char *formula, const char *settings) {
  const Frame *pixel = frame_solid("RGB", 1, 1, (double[]){200, 3, 0});
  return mat_get(run_frame(describe(formula, settings), pixel, NULL)->channels[0], 0);
}

static void single_values(int variant) {
  const struct {
    const char *formula;
    double value;
  } rows[] = {{"pow(g, 2.5)", pow(3, 2.5)},
              {"pow(-g, 3)", -27},
              {"exp(g)", exp(3)},
              {"log(r)", log(200)},
              {"hypot(r, g)", hypot(200, 3)},
              {"atan2(g, -r)", atan2(3, -200)},
              {"sin(r)", sin(200)},
              {"cos(PI * g)", -1},
              {"min(r, 9, g, 4)", 3},
              {"g << 2 + 1 >> 1", 12},
              {"r ^ 255 & ~g", 200 ^ 252},
              {"s = r + g; s = s * s; s - 1", 203 * 203 - 1},
              {"1/2", 0.5},
              {"0x10 + .5f", 16.5},
              {"a", 255},
              {"'r − g × 2;'", 194},
              {"\n(r-g)\u00a0/ (r+g+1)\r\n", 197. / 204}};
  FOR_EACH (row, rows) {
    const double got = value_of(row->formula, "depth=f32");
    test_expect(numbers_near(got, row->value, 1e-6 * fabs(row->value)), "It is %.9g", got);
  }
  EXPECT_EQUAL(value_of("r / b", ""), 255);
  EXPECT_EQUAL(value_of("b / b", ""), 0);
  EXPECT_EQUAL(value_of("g - r", ""), 0);
  EXPECT_EQUAL(value_of("g - r", "depth=s8"), -128);
}

/* Each formula equals other elements. */
static void channels(int variant) {
  const char *const rows[][4] = {
      {"NV12", "r;g;b", "cudacvtcolor to=rgb"},
      {"I420", "y;u;v", "identity"},
      {"YUY2", "c0;c1;c2", "identity"},
      {"BGRA", "r;g;b;a", "identity"},
      {"BGRA", "c0;c1;c2;c3", "identity"},
      {"BGR", "255-r;255-g;255-b", "cudaarith op=not"},
      {"GRAY16_LE", "65535-y", "cudaarith op=not"},
      {"f32c2", "c0*2;c1*2", "cudaarith op=multiply scalar=2"},
      {"NV12", " ", "identity"},
  };
  FOR_EACH (row, rows) {
    const Frame *frame = frame_random((*row)[0], 67, 35);
    const Frame *expected = run_frame((*row)[2], frame, NULL);
    expect_frame_equal(run_frame(describe((*row)[1], ""), frame, NULL), expected);
  }
}

static void operand_and_mask(int variant) {
  const Frame *frame = frame_random("RGB", 66, 34);
  const Setup setup = {.operand = frame_random("RGB", 66, 34), .mask = random_mask(66, 34)};
  const Frame *expected = run_frame("cudaarith op=absdiff", frame, &setup);
  expect_frame_equal(run_frame(describe("abs(r-r_2); abs(g-g_2); abs(c2-c2_2)", ""), frame, &setup),
                     expected);
  expect_frame_equal(run_frame(describe("mask", ""), frame, &(Setup){.mask = setup.mask}),
                     setup.mask);
}

static void a_roi_keeps_yuv(int variant) {
  const char *type = variant ? "P010_10LE" : "NV12";
  const Setup as_given = {.downstream = test_format("video/x-raw,format=%s", type)};
  const Frame *red =
      run_frame("cudacvtcolor", frame_solid("RGB", 16, 8, (double[]){200, 40, 40}), &as_given);
  const Frame *blue =
      run_frame("cudacvtcolor", frame_solid("RGB", 16, 8, (double[]){40, 40, 200}), &as_given);
  const Frame *got = run_frame(describe("b; g; r", "roi=0,0,16,4"), red, NULL);
  for (int c = 0; c < 3; c++) {
    const gsize last = mat_length(red->channels[c]) - 1;
    EXPECT_NEAR(mat_get(got->channels[c], 0), mat_get(blue->channels[c], 0), variant ? 128 : 1);
    EXPECT_EQUAL(mat_get(got->channels[c], last), mat_get(red->channels[c], last));
  }
}

static void positions_are_the_frames(int variant) {
  const char *const types[] = {"GRAY8", "NV12,interlace-mode=interleaved", "GRAY8"};
  /* A flip moves what the formula has made. */
  const Frame *got = run_frame(
      describe("X; Y", variant == 2 ? "depth=s32 ! cudaflip video-direction=180" : "depth=s32"),
      frame_new(types[variant], LARGE_WIDTH, 152), NULL);
  Mat *expected = mat_new(S32, 2, LARGE_WIDTH, 152);
  for (gsize i = 0; i < (gsize)LARGE_WIDTH * 152; i++) {
    const gsize at = variant == 2 ? (gsize)LARGE_WIDTH * 152 - 1 - i : i, row = at / LARGE_WIDTH;
    mat_set(expected, 2 * i, (double)(at % LARGE_WIDTH));
    mat_set(expected, 2 * i + 1, (double)row);
  }
  expect_mat_near(frame_to_mat(got), expected, 0, "the positions");
}

static void time_and_parameters_move(int variant) {
  Rig *rig = rig_new(describe("N; T; p7", "depth=f32 name=it"), NULL);
  for (int i = 0; i < 4; i++) {
    g_object_set(rig_element(rig, "it"), "p7", 1.5 * i, NULL);
    const Frame *got = rig_process(rig, frame_new("GRAY8", 8, 8));
    EXPECT_EQUAL(mat_get(got->channels[0], 9), i);
    EXPECT_NEAR(mat_get(got->channels[1], 9), i / 30., 1e-6);
    EXPECT_EQUAL(mat_get(got->channels[2], 9), 1.5 * i);
  }
  g_object_set(rig_element(rig, "it"), "expr", "p7 + 1", NULL);
  EXPECT_EQUAL(mat_get(rig_process(rig, frame_new("GRAY8", 8, 8))->channels[0], 9), 5.5);
}

/* Wherever the formula's kernel ends up: in a table, a window, a routine, or fields. */
static void frame_numbers_reach_fused_kernels(int variant) {
  static const char *const rows[][3] = {
      {"RGB", "255*sqrt(r/255)/(1+N); g; N", "cudaexpr expr=r+T*90"},
      {"NV12", "y+N*9; u; v-N", "cudablur"},
      {"GRAY8", "N*7+X", "cudaresize width=21 height=9"},
      {"GRAY8", "y-N*7", "cudaequalize"},
      {"GRAY8,interlace-mode=interleaved", "y+N*7", "cudablur"}};
  const char *const *row = rows[variant];
  g_autoptr(GString) text = g_string_new(row[1]);
  g_string_replace(text, "N", "p0", 0);
  Rig *counted =
      rig_new(test_format("cudaarith op=not ! %s ! %s", describe(row[1], ""), row[2]), NULL);
  Rig *told = rig_new(
      test_format("cudaarith op=not ! %s ! %s", describe(text->str, "name=it fuse=false"), row[2]),
      NULL);
  for (int n = 0; n < 3; n++) {
    const Frame *frame = frame_random(row[0], 64, 24);
    g_object_set(rig_element(told, "it"), "p0", (double)n, NULL);
    expect_frame_equal(rig_process(counted, frame), rig_process(told, frame));
  }
}

static const char *repeat(const char *text, int count) {
  GString *result = g_string_new(NULL);
  for (int i = 0; i < count; i++)
    g_string_append(result, text);
  return test_keep(g_string_free(result, FALSE), g_free);
}

static void limits(int variant) {
  EXPECT_EQUAL(value_of(test_format("%sg%s", repeat("(", 64), repeat(")", 64)), ""), 3);
  EXPECT_EQUAL(value_of(test_format("%s g", repeat("g+", 2047)), "depth=s32"), 3 * 2048);
  expect_refusal(describe(test_format("%sg%s", repeat("(", 65), repeat(")", 65)), ""), "RGB",
                 "over 64 levels");
  expect_refusal(describe(test_format("%sg", repeat("-", 4000)), ""), "RGB", "over 64 levels");
  expect_refusal(describe(test_format("%sg", repeat("g+", 2048)), ""), "RGB",
                 "over 4096 characters");
}

/* The GPU inlines only the first few of these. */
static void many_functions(int variant) {
  const char *formula = "0";
  double sum = 0;
  for (int i = 1; i < 40; i++) {
    formula = test_format("%s + sin(g * %d) + pow(g, 1 / %d) + sqrt(r / %d)", formula, i, i, i);
    sum += sin(3 * i) + pow(3, 1. / i) + sqrt(200. / i);
  }
  EXPECT_NEAR(value_of(formula, "depth=f32"), sum, 1e-6 * sum);
}

/* Their kernels give a thread fewer pixels. */
static void long_formulas_take_any_format(int variant) {
  const char *const types[] = {"GRAY8", "RGB", "NV12", "YUY2", "I420_10LE", "RGBA64_LE"};
  const Frame *frame = frame_random(types[variant], LARGE_WIDTH, 35);
  const char *const channels[] = {"c0", "c0;c1;c2", "c0;c1;c2;c3"};
  const char *formula = test_format("zero = 0 * (%s1); zero + %s", repeat("X+", 250),
                                    channels[frame->n_channels / 2]);
  expect_frame_equal(run_frame(describe(formula, ""), frame, NULL), frame);
  expect_frame_equal(run_frame(describe(formula, ""), frame, &(Setup){LAYOUT_PADDED}), frame);
}

static void errors_give_column_and_cause(int variant) {
  const char *const rows[][2] = {{"(r-g", "column 5: it ends where ) must come"},
                                 {"r +* g", "column 4: a value must come here, not *"},
                                 {"r+foo", "column 3: foo is no channel"},
                                 {"x", "column 1: x is unknown; write X"},
                                 {"pow(r)", "column 1: pow takes 2 arguments"},
                                 {"abs(r,g)", "abs takes 1 argument"},
                                 {"r^2", "column 2: ^ is C's exclusive or"},
                                 {"r**2", "write pow"},
                                 {"r*0,5", "column 4: a comma"},
                                 {"r=g", "r has a meaning already"},
                                 {"s=1", "gives no channel"},
                                 {"1;2;3;4;5", "column 9: it gives over 4"},
                                 {"1e99", "too large"},
                                 {"r_2", "there is no operand"},
                                 {"mask", "there is none"},
                                 {"c3", "only c0 to c2"},
                                 {"r; } %s%n", "column 4"}};
  FOR_EACH (row, rows)
    expect_refusal(describe((*row)[0], ""), "RGB", (*row)[1]);
}

static const TestCase cases[] = {
    {"random_formulas", random_formulas, 2},
    {"single_values", single_values},
    {"channels", channels},
    {"operand_and_mask", operand_and_mask},
    {"a_roi_keeps_yuv", a_roi_keeps_yuv, 2},
    {"positions_are_the_frames", positions_are_the_frames, 3},
    {"time_and_parameters_move", time_and_parameters_move},
    {"frame_numbers_reach_fused_kernels", frame_numbers_reach_fused_kernels, 5},
    {"limits", limits},
    {"long_formulas_take_any_format", long_formulas_take_any_format, 6},
    {"many_functions", many_functions},
    {"errors_give_column_and_cause", errors_give_column_and_cause},
};
TEST_MAIN(cases)
