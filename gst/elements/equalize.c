#include "gst/element.h"

static gboolean build_equalize(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_equalize_element = {"cudaequalize",
                                         "GcvEqualize",
                                         "equalize",
                                         "equalize",
                                         sizeof(GcvSettings),
                                         0,
                                         (const GcvProperty[]){{0}},
                                         build_equalize};
