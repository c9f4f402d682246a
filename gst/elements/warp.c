#include "gst/element.h"

static gboolean build_warp(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_warp_element = {
    "cudawarp", "GcvWarp", "warp", "warp", sizeof(GcvSettings), 0, (const GcvProperty[]){{0}},
    build_warp};
