/* On the GPU a thread takes more rows as frames grow, which the small frames of the other tests
 * never show. */
#include "support/support.h"

typedef struct {
  const char *description;
  Scope scope;
  int size;
  const char *morphology; /* or NULL for a Gaussian */
} Filter;

static const Filter filters[] = {
    {"cudablur ksize=3", SCOPE_ALL, 3},
    {"cudablur ksize=7", SCOPE_ALL, 7},
    {"cudablur ksize=15", SCOPE_ALL, 15},
    {"cudablur ksize=63", SCOPE_ALL, 63},
    {"cudamorphology op=open border=reflect-101", SCOPE_ALL, 3, "open"},
    {"cudamorphology op=tophat ksize=5 border=reflect-101", SCOPE_MEASURE, 5, "tophat"},
    {"cudamorphology op=dilate ksize=21 border=reflect-101", SCOPE_ALL, 21, "dilate"},
};

static Mat *reference(const void *parameters, const Channel *channel) {
  const Filter *filter = parameters;
  const Window window = {filter->size, filter->size, NULL, REFLECT_101};
  if (!filter->morphology)
    return opencv_gaussian(channel->samples, &window, 0, 0);
  return opencv_morphology(channel->samples, &window, filter->morphology,
                           opencv_structuring_element("rect", filter->size, filter->size), 1);
}

static void filters_match(int variant) {
  const Filter *filter = &filters[variant];
  const Operation operation = {filter->description, filter->scope, reference, filter};
  expect_operation(&operation, frame_random("GRAY8", 3840, 2160), NULL);
  expect_operation(&operation, frame_random("RGBA", 1918, 2159), &(Setup){LAYOUT_CROPPED});
}

static const TestCase cases[] = {{"filters_match", filters_match, G_N_ELEMENTS(filters)}};
TEST_MAIN(cases)
