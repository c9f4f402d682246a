/* cudaarith against OpenCV's per-element arithmetic. */
#include "support/support.h"

#define ANGLE_TOLERANCE_DEGREES 0.01

typedef enum { UNARY = 0, SCALAR = 1, STREAM = 2, EITHER = SCALAR | STREAM } Operands;

typedef struct {
  const char *name;
  Operands operands;
  int steps;
  Scope scope;
  double low, high; /* of the inputs, where the whole range would not do */
  gboolean compares;
} Op;

#define COMPARISON(name)                                                                           \
  { name, EITHER, 0, SCOPE_MEASURE, -1, 5, TRUE }

static const Op ops[] = {
    {"add", EITHER, 0, SCOPE_LUMA},
    {"subtract", EITHER, 0, SCOPE_LUMA},
    {"multiply", EITHER, 0, SCOPE_LUMA, -20, 20},
    {"multiply", EITHER, 0, SCOPE_LUMA},
    {"divide", EITHER, 0, SCOPE_LUMA, 1, 20},
    {"divide", EITHER, 0, SCOPE_LUMA},
    {"absdiff", EITHER, 0, SCOPE_MEASURE},
    {"min", EITHER, BIT_EXACT, SCOPE_LUMA},
    {"max", EITHER, BIT_EXACT, SCOPE_LUMA},
    {"add-weighted", STREAM, 1, SCOPE_LUMA},
    {"and", EITHER, BIT_EXACT, SCOPE_LUMA},
    {"or", EITHER, BIT_EXACT, SCOPE_LUMA},
    {"xor", EITHER, BIT_EXACT, SCOPE_LUMA},
    {"not", UNARY, BIT_EXACT, SCOPE_LUMA},
    {"abs", UNARY, BIT_EXACT, SCOPE_LUMA},
    {"exp", UNARY, 1, SCOPE_LUMA, -3, 7},
    {"log", UNARY, 1, SCOPE_LUMA, 0.6, 100},
    {"sqrt", UNARY, 0, SCOPE_LUMA, 0, 250},
    {"pow", SCALAR, 1, SCOPE_LUMA, 0.6, 12},
    COMPARISON("eq"),
    COMPARISON("ne"),
    COMPARISON("lt"),
    COMPARISON("le"),
    COMPARISON("gt"),
    COMPARISON("ge"),
    {"magnitude", STREAM, 0, SCOPE_MEASURE, -200, 200},
    {"phase", STREAM, 1, SCOPE_MEASURE},
};

static const Op convert = {"convert", UNARY, 0, SCOPE_LUMA};

typedef struct {
  const Op *op;
  const double *scalars; /* one a channel, or NULL */
  /* 0 and NULL leave a property unset. */
  double scale, delta, weight;
  gboolean degrees;
  const char *depth;
} Arith;

static const Op *op_named(const char *name) {
  FOR_EACH (op, ops)
    if (strcmp(op->name, name) == 0)
      return op;
  test_abort("no operation %s", name);
}

static Mat *reference(const void *parameters, const Channel *channel) {
  const Arith *arith = parameters;
  const OpencvArithmetic call = {arith->op->name,
                                 channel->operand,
                                 arith->scalars ? arith->scalars[channel->index] : 0,
                                 arith->scale != 0 ? arith->scale : 1,
                                 arith->delta,
                                 arith->weight != 0 ? arith->weight : 0.5,
                                 arith->degrees};
  return opencv_arithmetic(channel->samples, &call, channel->depth);
}

static double angle_tolerance(gboolean degrees) {
  return ANGLE_TOLERANCE_DEGREES * (degrees ? 1 : G_PI / 180);
}

static Operation operation_of(const Arith *arith, int n_scalars) {
  const char *description = test_format(
      "cudaarith op=%s %s%s%s%s%s%s", arith->op->name, depth_settings(arith->depth),
      arith->scalars ? test_format(" scalar=%s", list_text(arith->scalars, n_scalars)) : "",
      number_settings("scale", arith->scale), number_settings("delta", arith->delta),
      number_settings("weight", arith->weight), arith->degrees ? " degrees=true" : "");
  const gboolean is_fractional = arith->scale != rint(arith->scale);
  const gboolean is_angle = strcmp(arith->op->name, "phase") == 0;
  return (Operation){description,
                     arith->op->scope,
                     reference,
                     arith,
                     is_fractional ? 1 : arith->op->steps,
                     is_angle ? angle_tolerance(arith->degrees) : 0,
                     arith->op->compares ? "u8" : arith->depth};
}

static Frame *input_for(const Op *op, const char *type, Shape shape) {
  Frame *frame = frame_random(type, shape.width, shape.height);
  if (op->low < op->high)
    frame_randomize(frame, MAX(op->low, depths[frame->depth].min), op->high);
  /* Random reals would never be equal. */
  for (int c = 0; op->compares && c < frame->n_channels; c++)
    frame->channels[c] = mat_convert(mat_convert(frame->channels[c], S32), frame->depth);
  return frame;
}

static void check(Arith arith, const char *type) {
  for (int i = 0; i < N_SHAPES; i++) {
    TEST_SCOPE;
    const Shape shape = random_shape(i);
    const Frame *frame = input_for(arith.op, type, shape);
    const Operation operation = operation_of(&arith, frame->n_channels);
    const gboolean is_paired = arith.op->operands != UNARY && !arith.scalars;
    expect_operation(
        &operation, frame,
        &(Setup){shape.layout, .operand = is_paired ? input_for(arith.op, type, shape) : NULL});
  }
}

static const double whole_scalars[MAX_CHANNELS] = {3, 2, 1, 4};
static const double fractional_scalars[MAX_CHANNELS] = {2.5, 0.3, 1.5, -1.7};
static const double outlying_scalars[MAX_CHANNELS] = {300, -5, 70000, -40000};

static void check_each_operand(const Op *op, const char *type) {
  if (op->operands != SCALAR)
    check((Arith){op}, type);
  if (!(op->operands & SCALAR))
    return;
  check((Arith){op, whole_scalars}, type);
  if (op->steps == 0 || op->operands == SCALAR)
    check((Arith){op, fractional_scalars}, type);
  if (op->steps == 0)
    check((Arith){op, outlying_scalars}, type);
}

static void every_depth(int variant) {
  const Op *op = &ops[variant];
  for (Depth depth = U8; depth < N_DEPTHS; depth++)
    check_each_operand(op, matrix_type(depth, 1 + (variant + (int)depth) % MAX_CHANNELS));
  const char *const common_types[] = {"u8c1", "u8c3", "u8c4", "f32c1"};
  FOR_EACH (type, common_types)
    check((Arith){op, op->operands == SCALAR ? whole_scalars : NULL}, *type);
}

static void multiply_every_type(int from) {
  for (Depth to = U8; to < N_DEPTHS; to++) {
    for (int channels = 1; channels <= MAX_CHANNELS; channels++) {
      const Op multiply = {"multiply", EITHER, 0, SCOPE_LUMA};
      const char *type = matrix_type(from, channels), *depth = depths[to].name;
      check((Arith){&multiply, fractional_scalars, .scale = 3, .depth = depth}, type);
      check((Arith){op_named("multiply"), fractional_scalars, .scale = 1.37, .depth = depth}, type);
    }
  }
}

static void convert_every_type(int from) {
  for (Depth to = U8; to < N_DEPTHS; to++) {
    const char *type = matrix_type(from, 1 + (from + (int)to) % MAX_CHANNELS);
    check((Arith){&convert, .depth = depths[to].name}, type);
    /* From f64, OpenCV's vector path scales in single precision, and its scalar path in double. */
    const Op scaling = {"convert", UNARY, from == F64 && to < S32, SCOPE_LUMA};
    check((Arith){&scaling, .scale = -2, .delta = 7, .depth = depths[to].name}, type);
    check((Arith){&convert, .scale = 0.37, .delta = -1.25, .depth = depths[to].name}, type);
  }
}

static const char *const ops_with_depth[] = {"add",     "subtract",     "multiply", "divide",
                                             "absdiff", "add-weighted", "magnitude"};

static void change_depth(int variant) {
  const char *const changes[][2] = {{"u8c3", "s16"},  {"u8c1", "f32"}, {"s16c2", "u8"},
                                    {"u16c1", "s32"}, {"f32c1", "u8"}, {"s8c4", "f64"}};
  const Op *op = op_named(ops_with_depth[variant]);
  FOR_EACH (change, changes) {
    check((Arith){op, .depth = (*change)[1]}, (*change)[0]);
    if (op->operands & SCALAR)
      check((Arith){op, whole_scalars, .depth = (*change)[1]}, (*change)[0]);
  }
}

static void scales_and_weights(int variant) {
  const char *const types[] = {"u8c3", "s16c1", "f32c2"};
  FOR_EACH (type, types) {
    check((Arith){op_named("multiply"), .scale = 0.11}, *type);
    check((Arith){op_named("divide"), .scale = 100}, *type);
    check((Arith){op_named("divide"), fractional_scalars, .scale = 2.5}, *type);
    check((Arith){op_named("add-weighted"), .weight = 0.2, .delta = 9.5}, *type);
    check((Arith){op_named("phase"), .degrees = TRUE}, *type);
  }
}

static void check_polar(const char *op, const Frame *input, gboolean degrees, gboolean is_paired) {
  TEST_SCOPE;
  const gboolean to_polar = strcmp(op, "to-polar") == 0;
  const char *plane_type = matrix_type(input->depth, 1);
  const Mat *first = input->channels[0], *second = input->channels[1];
  const Frame *got =
      run_frame(test_format("cudaarith op=%s degrees=%d", op, degrees),
                is_paired ? frame_from_mat(plane_type, first) : input,
                &(Setup){.operand = is_paired ? frame_from_mat(plane_type, second) : NULL});
  if (strcmp(frame_type(got), frame_type(input)) != 0)
    test_abort("the output is %s", frame_type(got));
  const char *const halves[2][2] = {{"polar-x", "polar-y"}, {"magnitude", "phase"}};
  for (int c = 0; c < 2; c++) {
    const OpencvArithmetic call = {halves[to_polar][c], second, .degrees = degrees};
    const double tolerance =
        to_polar && c == 1 ? angle_tolerance(degrees) : REAL_TOLERANCE * mat_largest(first);
    expect_mat_near(got->channels[c], opencv_arithmetic(first, &call, input->depth),
                    depth_is_real(input->depth) ? tolerance : 1, call.op);
  }
}

static void polar(int is_paired) {
  const char *const types[] = {"f32c2", "f64c2", "s16c2"};
  FOR_EACH (type, types) {
    for (int degrees = FALSE; degrees <= TRUE; degrees++) {
      const Frame *input = frame_random(*type, LARGE_WIDTH, 21);
      check_polar("to-polar", input, degrees, is_paired);
      mat_randomize(input->channels[1], 0, degrees ? 360 : 2 * G_PI);
      check_polar("to-cartesian", input, degrees, is_paired);
    }
  }
}

static void previous_frame(int variant) {
  const char *const types[] = {"GRAY8", "BGRA", "NV12", "f32c3"};
  const Arith arith = {op_named(variant ? "absdiff" : "subtract")};
  const Operation operation = operation_of(&arith, 0);
  FOR_EACH (type, types) {
    Rig *rig =
        rig_new(test_format("%s operand=previous", operation.description), &(Setup){LAYOUT_PADDED});
    const Frame *previous = NULL;
    for (int i = 0; i < 6; i++) {
      /* New caps and a flush each start the history afresh. */
      const Frame *frame = frame_random(*type, i < 3 ? 37 : 51, 19);
      if (i == 5)
        rig_flush(rig);
      const Setup setup = {.operand = i == 0 || i == 3 || i == 5 ? frame : previous};
      expect_result(rig_process(rig, frame), operation_expected(&operation, frame, &setup), 0, 0);
      previous = frame;
    }
  }
}

static void paired_video(int variant) {
  const char *const formats[] = {"GRAY16_LE", "BGR", "ARGB", "RGBP", "NV12", "YUY2", "P010_10LE"};
  const char *const names[] = {"add", "absdiff", "gt"};
  FOR_EACH (format, formats)
    check((Arith){op_named(names[variant])}, *format);
}

static void grey_operand_measures_yuv(int variant) {
  const Arith arith = {op_named("absdiff")};
  const Operation operation = operation_of(&arith, 0);
  expect_operation(&operation, frame_random("I420", 37, 19),
                   &(Setup){.operand = frame_random("GRAY8", 37, 19)});
}

static void lists_follow_memory_order(int variant) {
  const char *const formats[] = {"RGB", "BGR", "RGBP", "BGRA", "ARGB", "xBGR"};
  const Arith arith = {op_named("add"), whole_scalars};
  FOR_EACH (format, formats) {
    check(arith, *format);
    const Frame *frame = frame_random(*format, 37, 19);
    Operation colors_only = operation_of(&arith, 0);
    colors_only.description =
        test_format("cudaarith op=add scalar=%s",
                    list_text(whole_scalars + (frame_alpha_channel(frame) == 0), 3));
    expect_operation(&colors_only, frame, NULL);
  }
}

static void rules(int variant) {
  static const double same_scalars[MAX_CHANNELS] = {100, 100, 100, 100};
  const Arith ariths[] = {{op_named("add"), same_scalars},
                          {op_named("absdiff"), same_scalars},
                          {&convert, .scale = 2, .depth = "f32"}};
  const Operation operation = operation_of(&ariths[variant / N_RULE_VARIANTS], 1);
  expect_rules(&operation, variant % N_RULE_VARIANTS);
}

static void depth_stays_video_where_it_can(int variant) {
  const char *const changes[][2] = {{"GRAY8", "u16"},    {"GRAY16_LE", "u8"},      {"RGBA", "u16"},
                                    {"RGBA64_LE", "u8"}, {"ARGB", "u16"},          {"NV12", "u16"},
                                    {"P010_10LE", "u8"}, {"f32c3,space=hsv", "u8"}};
  FOR_EACH (change, changes)
    check((Arith){&convert, .depth = (*change)[1]}, (*change)[0]);
}

static void edge_values(int variant) {
  const struct {
    const char *settings, *type;
    double input[3], expected[3];
  } rows[] = {
      {"op=divide scalar=0", "u8c1", {1, 0, 255}, {0, 0, 0}},
      {"op=divide scalar=0", "s32c1", {1, 0, -1}, {0, 0, 0}},
      {"op=divide scalar=0", "f32c1", {1, 0, -1}, {INFINITY, NAN, -INFINITY}},
      {"op=divide scalar=2", "u8c1", {1, 3, 5}, {0, 2, 2}},
      {"op=add scalar=1", "s32c1", {G_MAXINT32, -1, 0}, {G_MININT32, 0, 1}},
      {"op=multiply scalar=1e6", "s32c1", {1e6, -1e6, 2}, {G_MAXINT32, G_MININT32, 2e6}},
      {"scale=1e9", "u16c1", {0, 1, 65535}, {0, 65535, 65535}},
      {"op=abs", "s8c1", {-128, -127, 127}, {127, 127, 127}},
      {"op=pow scalar=3", "s16c1", {-2, 0, 100}, {-8, 0, 32767}},
      {"op=log", "u8c1", {0, 1, 255}, {0, 0, 6}},
  };
  FOR_EACH (row, rows)
    expect_frame_equal(run_frame(test_format("cudaarith %s", row->settings),
                                 frame_of_values(row->type, 3, 1, row->input), NULL),
                       frame_of_values(row->type, 3, 1, row->expected));
}

static const TestCase cases[] = {
    {"every_depth", every_depth, G_N_ELEMENTS(ops)},
    {"multiply_every_type", multiply_every_type, N_DEPTHS},
    {"convert_every_type", convert_every_type, N_DEPTHS},
    {"change_depth", change_depth, G_N_ELEMENTS(ops_with_depth)},
    {"scales_and_weights", scales_and_weights},
    {"polar", polar, 2},
    {"previous_frame", previous_frame, 2},
    {"paired_video", paired_video, 3},
    {"grey_operand_measures_yuv", grey_operand_measures_yuv},
    {"lists_follow_memory_order", lists_follow_memory_order},
    {"rules", rules, 3 * N_RULE_VARIANTS},
    {"depth_stays_video_where_it_can", depth_stays_video_where_it_can},
    {"edge_values", edge_values},
};
TEST_MAIN(cases)
