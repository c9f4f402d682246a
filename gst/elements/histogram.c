#include "gst/element.h"

static gboolean build_histogram(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_histogram_element = {"cudahistogram",
                                          "GcvHistogram",
                                          "histogram",
                                          "histogram",
                                          sizeof(GcvSettings),
                                          0,
                                          (const GcvProperty[]){{0}},
                                          build_histogram};
