/* Takes the place of each program that cannot be built without CUDA. */
#include "support/case.h"

static void all(int variant) {
  test_skip("This build has no CUDA back end.");
}

static const TestCase cases[] = {{"all", all}};
TEST_MAIN(cases)
