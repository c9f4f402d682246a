/* cudalut against LUT. */
#include "support/color.h"

#define TABLE_LENGTH 256

static Mat *reference(const void *parameters, const Channel *channel) {
  Mat row = *(const Mat *)parameters;
  row.data = mat_samples(&row, 0, 0, row.height > 1 ? channel->index : 0).first;
  row.height = 1;
  return luma_limited(channel->frame,
                      opencv_lut(luma_expanded(channel->frame, channel->samples), &row));
}

static Operation random_table(int rows) {
  Mat *table = mat_new(U8, 1, TABLE_LENGTH, rows);
  mat_randomize(table, 0, 255);
  return (Operation){test_format("cudalut table=%s", rows_text(table)), SCOPE_LUMA, reference,
                     table};
}

static void one_table(int variant) {
  const Operation operation = random_table(1);
  for (int channels = 1; channels <= MAX_CHANNELS; channels++)
    expect_on_type(&operation, matrix_type(U8, channels));
  for (int i = 0; i < N_VIDEO_FORMATS; i++)
    if (frame_new(video_formats[i], 1, 1)->depth == U8)
      expect_on_type(&operation, video_formats[i]);
}

static void one_row_a_channel(int variant) {
  const char *const types[] = {"u8c2", "u8c3", "u8c4", "BGR", "RGBP", "ABGR"};
  FOR_EACH (type, types) {
    Operation operation = random_table(frame_new(*type, 1, 1)->n_channels);
    expect_on_type(&operation, *type);
    operation.process_alpha = strcmp(*type, "ABGR") == 0;
    expect_on_type(&operation, *type);
  }
}

static void regions(int variant) {
  const Operation operation = random_table(1);
  expect_regions(&operation, "BGRA");
  expect_regions(&operation, "NV12");
}

static void gamma_curve(int variant) {
  const double gammas[] = {0.4, 1, 2.2};
  FOR_EACH (gamma, gammas) {
    Mat *table = mat_new(U8, 1, TABLE_LENGTH, 1);
    for (int i = 0; i < TABLE_LENGTH; i++)
      mat_set(table, i, 255 * pow(i / 255.0, 1 / *gamma));
    const Operation operation = {test_format("cudalut gamma=%g", *gamma), SCOPE_LUMA, reference,
                                 table};
    expect_on_type(&operation, "RGBA");
  }
}

static void gamma_keeps_black_and_white(int variant) {
  const char *const types[] = {"NV12", "GRAY8,colorimetry=2:0:0:0"};
  const double levels[][2] = {{0, 16}, {16, 16}, {71, 133}, {235, 235}, {255, 235}};
  FOR_EACH (type, types)
    FOR_EACH (level, levels)
      expect_frame_equal(run_frame("cudalut gamma=2.2",
                                   frame_solid(*type, 4, 2, (double[]){(*level)[0], 90, 200}),
                                   NULL),
                         frame_solid(*type, 4, 2, (double[]){(*level)[1], 90, 200}));
}

static void tables_on_lines(int variant) {
  const int rows = variant ? 3 : 1;
  Operation operation = random_table(rows);
  char *text = (char *)operation.description;
  g_strdelimit(text, ";", '\n');
  /* A single table wraps wherever its author's lines end. */
  for (gsize i = 0; rows == 1 && text[i]; i++)
    if (text[i] == ',' && i % 7 == 0)
      text[i] = '\n';
  expect_on_type(&operation, "RGB");
}

static void deep_gamma(int variant) {
  const struct {
    const char *type;
    double black, white;
  } videos[] = {{"GRAY16_LE", 0, 65535}, {"RGBA64_LE", 0, 65535}, {"P010_10LE", 64 << 6, 940 << 6}};
  FOR_EACH (video, videos) {
    const Frame *in = frame_random(video->type, 131, 37);
    Frame *expected = frame_copy(in);
    const double span = video->white - video->black, step = frame_is_yuv(in) ? 64 : 1;
    for (int c = 0; c < (in->n_channels == 4 ? 3 : 1); c++) {
      for (gsize i = 0; i < mat_length(in->channels[c]); i++) {
        const double tone = CLAMP((mat_get(in->channels[c], i) - video->black) / span, 0, 1);
        const double curved = rint(video->black + span * pow(tone, 1 / 2.2));
        mat_set(expected->channels[c], i, step * floor(curved / step + 0.5));
      }
    }
    expect_frame_equal(run_frame("cudalut gamma=2.2", in, NULL), expected);
  }
}

static void deep_tables_interpolate(int variant) {
  const Operation operation = random_table(3);
  const Frame *in = frame_random("u16c3", 131, 37);
  Frame *expected = frame_copy(in);
  for (int c = 0; c < 3; c++) {
    for (gsize i = 0; i < mat_length(in->channels[c]); i++) {
      const int sample = (int)mat_get(in->channels[c], i), rest = sample % 257;
      const gsize entry = c * TABLE_LENGTH + sample / 257;
      mat_set(expected->channels[c], i,
              (257 - rest) * mat_get(operation.parameters, entry) +
                  rest * mat_get(operation.parameters, entry + (rest > 0)));
    }
  }
  expect_frame_equal(run_frame(operation.description, in, NULL), expected);
}

static void deep_colormaps(int variant) {
  const char *const types[][2] = {{"GRAY8", "GRAY16_LE"}, {"NV12", "P010_10LE"}};
  FOR_EACH (pair, types) {
    const Frame *bytes = frame_random((*pair)[0], 131, 37);
    const Frame *deep = convert_frame("", bytes, (*pair)[1], LAYOUT_DEFAULT);
    expect_frame_equal(run_frame("cudalut colormap=turbo", deep, NULL),
                       run_frame("cudalut colormap=turbo", bytes, NULL));
  }
}

static const TestCase cases[] = {
    {"one_table", one_table},
    {"one_row_a_channel", one_row_a_channel},
    {"regions", regions},
    {"gamma_curve", gamma_curve},
    {"gamma_keeps_black_and_white", gamma_keeps_black_and_white},
    {"tables_on_lines", tables_on_lines, 2},
    {"deep_gamma", deep_gamma},
    {"deep_tables_interpolate", deep_tables_interpolate},
    {"deep_colormaps", deep_colormaps},
};
TEST_MAIN(cases)
