/* The code that only cards before Hopper run gives the same bytes as the CPU, and so does PTX. */
#include "support/chain.h"
#include "support/older-card.h"
#include "support/support.h"

static const int architectures[] = {75, 86};

static void results_match(int variant) {
  const struct {
    const char *description, *type;
  } chains[] = {
      {"cudablur ksize=31", "RGBA"},
      {"cudablur type=box ksize=99", "GRAY8"},
      {"cudafilter2d normalize=true kernel=1,2,3,4,5;-1,2,3,4,5;1,2,3,-4,5;1,2,3,4,7", "RGB"},
      {"cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel dy=1", "NV12"},
      {"cudamorphology op=open ksize=7 ! cudablur type=median", "GRAY8"},
      {"cudaequalize ! cudathreshold method=otsu", "GRAY16_LE"},
      {"cudacanny", "GRAY8"},
      {"cudathreshold threshold=200 ! cudablobs max-blobs=9 ! cudablur regions=meta", "GRAY8"},
  };
  older_card_pose(architectures[variant]);
  test_skip_without_gpu();
  FOR_EACH (chain, chains) {
    const Frame *frame = frame_random(chain->type, LARGE_WIDTH, LARGE_HEIGHT);
    expect_frame_equal(run_frame(chain->description, frame, NULL),
                       run_frame(with_settings(chain->description, "backend=cpu"), frame, NULL));
  }
  ck_assert_int_ge(older_card_count_compilations(), G_N_ELEMENTS(chains));
}

/* With slow double precision, they work in integers or from a map that the first frame made. */
static void warps_match(int variant) {
#define LENS "camera-matrix=500,0,300,0,500,80,0,0,1 "
  static const struct {
    const char *settings, *type;
  } warps[] = {
      {"angle=31.7 scale=0.9", "NV12"},
      /* Its products are ties. */
      {"inverse-map=true matrix=0.500000000116415321826934814453125,-0.3,7.1;-1e-9,1.1,0.3",
       "f64c1"},
      {"matrix=1,.05,10,.02,1,5,0.0002,0.0001,1", "RGBA"},
      {"inverse-map=true matrix=1,0,0;0,1,0;0.01,0,-2 border=reflect-101 interpolation=nearest",
       "GRAY8"},
      {LENS "distortion=-0.3,0.1,0.001,0.001 border=replicate", "P010_10LE"},
      {LENS "model=fisheye distortion=0.1,0,0,0 scale=0.3 interpolation=cubic", "f32c1"},
  };
  older_card_pose(75);
  test_skip_without_gpu();
  const char *description = test_format("cudawarp name=it %s", warps[variant].settings);
  Rig *gpu = rig_new(description, NULL);
  Rig *cpu = rig_new(with_settings(description, "backend=cpu"), NULL);
  for (int i = 0; i < 4; i++) {
    if (i == 2) {
      g_object_set(rig_element(gpu, "it"), "angle", 5., NULL);
      g_object_set(rig_element(cpu, "it"), "angle", 5., NULL);
    }
    const Frame *frame = frame_random(warps[variant].type, LARGE_WIDTH, LARGE_HEIGHT);
    expect_frame_equal(rig_process(gpu, frame), rig_process(cpu, frame));
  }
}

static const TestCase cases[] = {{"results_match", results_match, G_N_ELEMENTS(architectures)},
                                 {"warps_match", warps_match, 6}};
TEST_MAIN(cases)
