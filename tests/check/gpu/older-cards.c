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

static const TestCase cases[] = {{"results_match", results_match, G_N_ELEMENTS(architectures)}};
TEST_MAIN(cases)
