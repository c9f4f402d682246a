/* What the caps and settings leave unsaid still gives the right picture, in every element. */
#include "support/color.h"

static const double orange[] = {200, 80, 40};

static void expect_orange(const char *chain, const Frame *frame) {
  const Frame *got = run_frame(chain, frame, &(Setup){.downstream = "video/x-raw,format=RGB"});
  expect_frame_near(got, frame_solid("RGB", got->width, got->height, orange), 1);
}

static void range_without_a_matrix(int variant) {
  const Frame *jpeg =
      frame_solid("NV12,colorimetry=1:0:0:0", 16, variant ? 720 : 16, (double[]){111, 88, 191});
  expect_orange("cudacvtcolor", jpeg);
  /* As stock elements read the caps. */
  GstVideoInfo info;
  gst_video_info_from_caps(&info, run_frame("cudablur", jpeg, NULL)->caps);
  test_expect(info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 &&
                  info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT601,
              "the guess is not in the caps");
}

static void guessed_matrix_stays(int variant) {
  const char *const partly_known[] = {"NV12", "NV12,colorimetry=2:0:0:0",
                                      "I420,colorimetry=0:0:5:1", "NV12,colorimetry=0:3:0:0"};
  const char *const chains[] = {"cudaresize width=8 height=360", "cudaresize roi=0,0,16,100",
                                "cudaflip video-direction=90r",
                                "cudawarp matrix=1,0,0;0,1,0 height=100"};
  const Frame *bt709 = frame_solid(partly_known[variant], 16, 720, (double[]){104, 98, 182});
  FOR_EACH (chain, chains)
    expect_orange(test_format("%s ! cudacvtcolor", *chain), bt709);
}

static void downstream_may_leave_colorimetry_open(int variant) {
  const Frame *frame = frame_solid("NV12,colorimetry=2:0:0:0", 16, 16, orange);
  expect_frame_equal(run_frame("cudablur", frame, &(Setup){.downstream = caps_text(frame)}), frame);
}

static void blend_converts_its_operand(int variant) {
  const Frame *video = frame_solid("NV12,colorimetry=bt709", 16, 16, (double[]){104, 98, 182});
  const Frame *jpeg = frame_solid("I420,colorimetry=1:4:0:0", 16, 16, (double[]){111, 88, 191});
  expect_frame_near(run_frame("cudablend weight=0", video, &(Setup){.operand = jpeg}), video, 1);
}

static void opaque_stays_opaque(int variant) {
  const char *const elements[] = {"cudaarith", "cudasobel", "cudalaplacian",
                                  "cudafilter2d kernel=1", "cudaequalize"};
  const Frame *frame = frame_solid("RGBA", 8, 8, (double[]){1, 2, 3, 255});
  FOR_EACH (element, elements) {
    for (Depth depth = 0; depth < N_DEPTHS; depth++) {
      const char *there = test_format("%s depth=%s", *element, depths[depth].name);
      const double alpha = mat_get(run_frame(there, frame, NULL)->channels[3], 0);
      test_expect(alpha == depths[depth].full_scale, "alpha is %g", alpha);
    }
  }
}

static const char *const with_constant_borders[] = {
    "cudablur border=constant",
    "cudablur type=box ksize=9 border=constant",
    "cudablur type=median border=constant",
    "cudablur type=bilateral border=constant",
    "cudafilter2d kernel=1,1,1 normalize=true border=constant",
    "cudawarp matrix=1,0,3;0,1,3"};

static void expect_opaque_padding(const char *description) {
  const Frame *frame = frame_solid("RGBx", 16, 16, (double[]){1, 2, 3, 255});
  expect_mat_near(run_frame(description, frame, NULL)->channels[3], frame->channels[3], 0,
                  "padding");
}

static void padding_stays_opaque(int variant) {
  FOR_EACH (description, with_constant_borders) {
    expect_opaque_padding(*description);
    expect_opaque_padding(test_format("%s border-value=9", *description));
  }
  expect_opaque_padding("cudamorphology border-value=9");
  expect_opaque_padding("cudaarith op=not process-alpha=true");
  expect_opaque_padding("cudachannels select=3,2,1,0");
}

static void constant_border_is_black(int variant) {
  const double step = variant ? 256 : 1;
  const Frame *black = frame_solid(variant ? "P010_10LE" : "NV12", 16, 16,
                                   (double[]){16 * step, 128 * step, 128 * step});
  FOR_EACH (description, with_constant_borders) {
    expect_frame_equal(run_frame(*description, black, NULL), black);
    expect_frame_equal(run_frame(test_format("%s border-value=0,0,0", *description), black, NULL),
                       black);
  }
}

static void bilateral_follows_the_range(int variant) {
  const Frame *frame = frame_random("NV12", 40, 30);
  expect_mat_near(run_frame("cudablur type=bilateral", frame, NULL)->channels[0],
                  run_frame("cudablur type=bilateral sigma-color=21.9", frame, NULL)->channels[0],
                  0, "luma");
}

static void comparisons_name_their_units(int variant) {
  expect_error_with("16-bit units", "cudaarith op=gt scalar=100", frame_new("P010_10LE", 4, 4),
                    NULL);
}

static void colours_stay_around_a_roi(int variant) {
  const char *const elements[] = {"cudathreshold", "cudasobel", "cudacanny", "cudainrange"};
  const Frame *frame = frame_random("NV12", 16, 16);
  FOR_EACH (element, elements) {
    Rig *rig = rig_new(test_format("%s name=it", *element), NULL);
    test_expect(rig_process(rig, frame)->n_channels == 1, "not grey without a roi");
    g_object_set(rig_element(rig, "it"), "roi", "4,0,0,4", NULL);
    expect_frame_equal(rig_process(rig, frame), frame);
  }
}

static void rows_on_lines(int variant) {
  const char *const elements[] = {"cudafilter2d", "cudamorphology"};
  const char *const kernels[] = {"0 -1 0\n-1 5 -1\n0 -1 0",
                                 "\r\n 0, -1, 0,\r\n\r\n-1, 5, -1,\r\n0, -1, 0\r\n",
                                 "0 -1 0;\n-1 5 -1\n0 -1 0;", "0 -1\n0; -1 5\n-1; 0 -1 0"};
  const Frame *frame = frame_random("GRAY8", 16, 16);
  FOR_EACH (element, elements) {
    const Frame *expected =
        run_frame(test_format("%s kernel=0,-1,0;-1,5,-1;0,-1,0", *element), frame, NULL);
    FOR_EACH (kernel, kernels)
      expect_frame_equal(run_frame(test_format("%s kernel=\"%s\"", *element, *kernel), frame, NULL),
                         expected);
    expect_error_with("rows differ", test_format("%s kernel=\"0 1 0\n1 1\n0 1 0\"", *element),
                      frame, NULL);
  }
  expect_frame_equal(run_frame("cudablur zones=\"0,0,\n8,8, 9,9,\n4,4\n\"", frame, NULL),
                     run_frame("cudablur zones=0,0,8,8;9,9,4,4", frame, NULL));
}

static const TestCase cases[] = {
    {"range_without_a_matrix", range_without_a_matrix, 2},
    {"guessed_matrix_stays", guessed_matrix_stays, 4},
    {"downstream_may_leave_colorimetry_open", downstream_may_leave_colorimetry_open},
    {"blend_converts_its_operand", blend_converts_its_operand},
    {"opaque_stays_opaque", opaque_stays_opaque},
    {"padding_stays_opaque", padding_stays_opaque},
    {"constant_border_is_black", constant_border_is_black, 2},
    {"bilateral_follows_the_range", bilateral_follows_the_range},
    {"comparisons_name_their_units", comparisons_name_their_units},
    {"colours_stay_around_a_roi", colours_stay_around_a_roi},
    {"rows_on_lines", rows_on_lines},
};
TEST_MAIN(cases)
