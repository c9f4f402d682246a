#include "gst/element.h"

static gboolean build_blend(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_blend_element = {
    "cudablend", "GcvBlend", "blend", "blend", sizeof(GcvSettings), 0, (const GcvProperty[]){{0}},
    build_blend};
