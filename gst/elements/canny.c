#include "gst/element.h"

static gboolean build_canny(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_canny_element = {
    "cudacanny", "GcvCanny", "canny", "canny", sizeof(GcvSettings), 0, (const GcvProperty[]){{0}},
    build_canny};
