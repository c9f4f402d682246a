/* cudalut file= against interpolation in double precision. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "support/color.h"

#define SWAP_ROWS "0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n"
#define SWAP "LUT_3D_SIZE 2\n" SWAP_ROWS

static void remove_file(gpointer path) {
  g_unlink(path);
  g_free(path);
}

static const char *save(const char *text) {
  char *path = NULL;
  g_close(g_file_open_tmp("grade-XXXXXX.cube", &path, NULL), NULL);
  ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return test_keep(path, remove_file);
}

static const char *grading_by(const char *text) {
  return test_format("cudalut file=%s", save(text));
}

/* A row of the file is a pixel of the matrix. */
static Mat *random_rows(int count) {
  Mat *rows = mat_new(F32, 3, count, 1);
  mat_randomize(rows, -0.1, 1.1);
  return rows;
}

static const char *print_rows(const Mat *rows) {
  GString *text = g_string_new(NULL);
  for (gsize i = 0; i < mat_length(rows); i++)
    g_string_append_printf(text, "%.9g%c", mat_get(rows, i), i % 3 == 2 ? '\n' : ' ');
  return test_keep(g_string_free(text, FALSE), g_free);
}

static void apply_curves(const Mat *rows, double rgb[3]) {
  for (int c = 0; c < 3; c++) {
    const double place = CLAMP(rgb[c], 0, 1) * (rows->width - 1);
    const int i = MIN((int)place, rows->width - 2);
    rgb[c] =
        mat_get(rows, 3 * i + c) * (i + 1 - place) + mat_get(rows, 3 * i + 3 + c) * (place - i);
  }
}

/* From the cell's first corner, along one edge after another, the furthest first. */
static void apply_lattice(const Mat *rows, int side, double rgb[3]) {
  const int strides[] = {1, side, side * side};
  double rest[3];
  int at = 0;
  for (int c = 0; c < 3; c++) {
    const double place = CLAMP(rgb[c], 0, 1) * (side - 1);
    const int cell = MIN((int)place, side - 2);
    rest[c] = place - cell;
    at += cell * strides[c];
  }
  for (int c = 0; c < 3; c++)
    rgb[c] = mat_get(rows, 3 * at + c);
  for (int edge = 0; edge < 3; edge++) {
    const int axis = rest[0] >= fmax(rest[1], rest[2]) ? 0 : rest[1] >= rest[2] ? 1 : 2;
    for (int c = 0; c < 3; c++)
      rgb[c] +=
          rest[axis] * (mat_get(rows, 3 * (at + strides[axis]) + c) - mat_get(rows, 3 * at + c));
    at += strides[axis];
    rest[axis] = -1;
  }
}

static const struct {
  const char *header;
  int n_samples, side;
  double low[3], high[3];                    /* of the first table's input */
  double lattice_high, out_black, out_white; /* where they are not 1, 0 and 1 */
} files[] = {
    {"LUT_3D_SIZE 17", 0, 17, {0, 0, 0}, {1, 1, 1}},
    {"LUT_1D_SIZE 10", 10, 0, {0, 0, 0}, {1, 1, 1}},
    {"LUT_3D_SIZE 2\nDOMAIN_MIN 0 0.1 -1\nDOMAIN_MAX 2 0.9 1", 0, 2, {0, 0.1, -1}, {2, 0.9, 1}},
    {"LUT_1D_SIZE 4\nLUT_1D_INPUT_RANGE -1 3\nLUT_3D_SIZE 5\nLUT_3D_INPUT_RANGE 0 2",
     4,
     5,
     {-1, -1, -1},
     {3, 3, 3},
     2},
    {"LUT_3D_SIZE 3\nLUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE",
     0,
     3,
     {-64 / 876., -64 / 876., -64 / 876.},
     {959 / 876., 959 / 876., 959 / 876.},
     0,
     64 / 1023.,
     940 / 1023.},
};

static void interpolation(int variant) {
  const __typeof__(files[0]) *file = &files[variant];
  const Mat *curves = file->n_samples ? random_rows(file->n_samples) : NULL;
  const Mat *lattice = file->side ? random_rows(file->side * file->side * file->side) : NULL;
  const char *description =
      grading_by(test_format("%s\n%s%s", file->header, curves ? print_rows(curves) : "",
                             lattice ? print_rows(lattice) : ""));
  const char *const types[] = {"RGB", "RGBA64_LE", "f32c3,space=rgb"};
  FOR_EACH (type, types) {
    Frame *in = frame_random(*type, 67, 9);
    if (in->depth == F32)
      frame_randomize(in, -0.2, 1.2);
    Frame *expected = frame_copy(in);
    const double white = depths[in->depth].full_scale;
    for (gsize i = 0; i < mat_length(in->channels[0]); i++) {
      double rgb[3];
      for (int c = 0; c < 3; c++)
        rgb[c] =
            (mat_get(in->channels[c], i) / white - file->low[c]) / (file->high[c] - file->low[c]);
      if (curves)
        apply_curves(curves, rgb);
      for (int c = 0; c < 3 && file->lattice_high; c++)
        rgb[c] /= file->lattice_high;
      if (lattice)
        apply_lattice(lattice, file->side, rgb);
      const double span = file->out_white ? file->out_white - file->out_black : 1;
      for (int c = 0; c < 3; c++)
        mat_set(expected->channels[c], i, white * (rgb[c] - file->out_black) / span);
    }
    const Frame *got = run_frame(description, in, NULL);
    expect_frame_near(got, expected, in->depth == F32 ? REAL_TOLERANCE : 1);
    if (test_has_gpu())
      expect_frame_equal(got, run_frame(test_format("%s backend=cpu", description), in, NULL));
  }
}

static void yuv_goes_through_rgb(int variant) {
  const char *const types[] = {"NV12,colorimetry=bt709", "YUY2,colorimetry=1:4:7:1",
                               "P010_10LE,colorimetry=bt2100-hlg"};
  const char *grading = grading_by(test_format("LUT_3D_SIZE 4\n%s", print_rows(random_rows(64))));
  FOR_EACH (type, types) {
    const Frame *in = frame_random(*type, 131, 37);
    const Setup setup = {.downstream = caps_text_of_type(*type)};
    expect_frame_equal(
        run_frame(grading, in, NULL),
        run_frame(test_format("cudacvtcolor ! video/x-matrix,depth=f32,space=rgb ! %s "
                              "! cudacvtcolor",
                              grading),
                  in, &setup));
  }
}

static void not_a_number_is_black(int variant) {
  expect_frame_equal(
      run_frame(grading_by(SWAP),
                frame_solid("f32c3,space=rgb", 5, 3, (double[]){NAN, INFINITY, -INFINITY}), NULL),
      frame_solid("f32c3,space=rgb", 5, 3, (double[]){0, 1, 0}));
}

static const Frame *orange(void) {
  return frame_solid("RGBA", 5, 3, (double[]){200, 80, 40, 7});
}

static const Frame *blue(void) {
  return frame_solid("RGBA", 5, 3, (double[]){40, 80, 200, 7});
}

static void not_tone_mapped_twice(int variant) {
  const Frame *hdr = frame_solid("P010_10LE,colorimetry=bt2100-hlg", 4, 4,
                                 (double[]){502 << 6, 512 << 6, 512 << 6});
  const char *grading = test_format("%s to-sdr=true", grading_by(SWAP));
  const Setup setup = {.downstream = "video/x-raw,format=NV12,colorimetry=bt709"};
  expect_frame_near(run_frame(grading, hdr, &setup),
                    frame_solid("NV12", 4, 4, (double[]){126, 128, 128}), 1);
  test_expect(strstr(caps_text(run_frame(grading, hdr, NULL)), "bt709"), "It is not labelled SDR");
}

static void as_programs_save_them(int variant) {
  const char *const texts[] = {
      "\xef\xbb\xbf# Made by hand\r\nTITLE \"Gr\xfcn # 2\"\r\n\r\nLUT_3D_SIZE 2\r\n" SWAP_ROWS,
      "BMD_TITLE Swap\rlut_3d_size\t2 \rLUT_3D_INPUT_RANGE 0.0 1.0\r" SWAP_ROWS "\n\n# End",
      "DOMAIN_MAX 1 1 1\nDOMAIN_MIN 0 0 0\n  LUT_3D_SIZE 2 # points\n"
      "-0 +0 .0\n\t0\t0\t1.\n\n0 1e0 0 # green\n0 1.000000 1\n1 0 0\n1 0 1\n1 1 0\n1 1 10E-1"};
  FOR_EACH (text, texts)
    expect_frame_equal(run_frame(grading_by(*text), orange(), NULL), blue());
}

static void bad_files(int variant) {
  const char *const mistakes[][2] = {
      {"", "line 1: LUT_1D_SIZE or LUT_3D_SIZE"},
      {"# Rows\n" SWAP_ROWS, "line 2: LUT_1D_SIZE or LUT_3D_SIZE"},
      {"\r\n\r\nLUT_3D_SIZE 130\r\n", "line 3: the size must be a whole number from 2 to 129"},
      {"LUT_1D_SIZE 65537", "from 2 to 65536"},
      {"LUT_3D_SIZE 2\n" SWAP, "line 2: the size is given twice"},
      {"LUT_3D_SIZE 3\n" SWAP_ROWS, "line 9: the file ends after 8 of its 27 rows"},
      {SWAP "1 1 1\n", "line 10: the file goes on"},
      {"LUT_1D_SIZE 2\n0 0\n0 1 1 1\n", "line 2: expected a number"},
      {"LUT_1D_SIZE 2\n0 0 0 0\n", "line 2: expected the end of the line"},
      {"LUT_1D_SIZE 2\n0 0 0\n0,5 1 1\n", "line 3: expected a number such as 0.5, not \"0,5\""},
      {"LUT_1D_SIZE 2\n0 nan 0\n", "line 2"},
      {"LUT_1D_SIZE 2\n0 1e39 0\n", "line 2"},
      {"DOMAIN_MIN 0 1 0\n" SWAP, "line 1: the highest input"},
      {"DOMAIN_MIM 0 0 0\n" SWAP, "line 1: expected a keyword"},
  };
  FOR_EACH (mistake, mistakes)
    expect_error_with((*mistake)[1], grading_by((*mistake)[0]), orange(), NULL);
  expect_error_with("absent.cube", test_format("cudalut file=%s-absent.cube", save("")), orange(),
                    NULL);
  expect_error_with("regular file", test_format("cudalut file=%s", g_get_tmp_dir()), orange(),
                    NULL);
  expect_error_with("gamma", test_format("%s gamma=2", grading_by(SWAP)), orange(), NULL);

  const char *huge = save(SWAP);
  ck_assert(truncate(huge, 129 << 20) == 0);
  expect_error_with("128 MB", test_format("cudalut file=%s", huge), orange(), NULL);
}

static void read_once_for_each_setting(int variant) {
  const char *path = save(SWAP);
  Rig *rig = rig_new(test_format("cudalut name=lut file=%s ! cudaarith name=next", path), NULL);
  expect_frame_equal(rig_process(rig, orange()), blue());
  ck_assert(g_file_set_contents(path, "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n", -1, NULL));
  g_object_set(rig_element(rig, "next"), "fuse", FALSE, NULL);
  g_object_set(rig_element(rig, "lut"), "roi", "0,0,5,3", NULL);
  expect_frame_equal(rig_process(rig, orange()), blue());
  g_object_set(rig_element(rig, "lut"), "file", path, NULL);
  expect_frame_equal(rig_process(rig, orange()), orange());
}

static const TestCase cases[] = {
    {"interpolation", interpolation, G_N_ELEMENTS(files)},
    {"yuv_goes_through_rgb", yuv_goes_through_rgb},
    {"not_a_number_is_black", not_a_number_is_black},
    {"not_tone_mapped_twice", not_tone_mapped_twice},
    {"as_programs_save_them", as_programs_save_them},
    {"bad_files", bad_files},
    {"read_once_for_each_setting", read_once_for_each_setting},
};
TEST_MAIN(cases)
