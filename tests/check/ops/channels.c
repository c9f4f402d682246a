/* cudachannels: splitting, merging and reordering. */
#include "support/support.h"

typedef struct {
  const char *type, *operand_type, *select, *result_type;
} Selection;

static void check(const Selection *selection) {
  for (int i = 0; i < N_SHAPES; i++) {
    TEST_SCOPE;
    const Shape shape = random_shape(i);
    const Frame *frame = frame_random(selection->type, shape.width, shape.height);
    const Frame *operand = selection->operand_type
                               ? frame_random(selection->operand_type, shape.width, shape.height)
                               : NULL;
    Frame *expected = frame_new(selection->result_type, shape.width, shape.height);
    for (gsize c = 0; c < (gsize)expected->n_channels; c++) {
      const int number = g_ascii_digit_value(selection->select[2 * c]);
      expected->channels[c] = operand && number >= frame->n_channels
                                  ? operand->channels[number - frame->n_channels]
                                  : frame->channels[number];
    }
    expect_frame_equal(run_frame(test_format("cudachannels select=%s", selection->select), frame,
                                 &(Setup){shape.layout, .operand = operand}),
                       expected);
  }
}

static void every_depth(int depth) {
  const char *c1 = matrix_type(depth, 1), *c2 = matrix_type(depth, 2);
  const char *c3 = matrix_type(depth, 3), *c4 = matrix_type(depth, 4);
  const Selection selections[] = {
      {c4, NULL, "2", c1}, {c3, NULL, "2,0,1", c3}, {c1, NULL, "0,0,0", c3}, {c4, NULL, "3,1", c2},
      {c1, c1, "1,0", c2}, {c3, c1, "0,1,2,3", c4}, {c2, c2, "3,0,2", c3},
  };
  FOR_EACH (selection, selections)
    check(selection);
}

static void video(int variant) {
  const Selection selections[] = {
      {"BGR", NULL, "0", "GRAY8"},      {"ARGB", NULL, "0", "GRAY8"},
      {"RGBP", NULL, "2", "GRAY8"},     {"NV12", NULL, "0", "GRAY8"},
      {"UYVY", NULL, "0", "GRAY8"},     {"RGBA64_LE", NULL, "3", "GRAY16_LE"},
      {"BGR", NULL, "2,1,0", "BGR"},    {"ABGR", NULL, "1,0,3,3", "ABGR"},
      {"BGRA", NULL, "2,1", "u8c2"},    {"Y444", NULL, "2,1,0", "u8c3"},
      {"GRAY8", NULL, "0,0,0", "u8c3"}, {"RGBA", "GRAY8", "0,1,2,4", "RGBA"},
      {"RGB", "BGR", "0,3,5", "RGB"},
  };
  FOR_EACH (selection, selections)
    check(selection);
}

static const TestCase cases[] = {
    {"every_depth", every_depth, N_DEPTHS},
    {"video", video},
};
TEST_MAIN(cases)
