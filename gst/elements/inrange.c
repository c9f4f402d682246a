#include "gst/element.h"

static gboolean build_inrange(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_inrange_element = {"cudainrange",
                                        "GcvInrange",
                                        "inrange",
                                        "inrange",
                                        sizeof(GcvSettings),
                                        0,
                                        (const GcvProperty[]){{0}},
                                        build_inrange};
