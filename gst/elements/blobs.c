#include "gst/element.h"

static gboolean build_blobs(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_blobs_element = {
    "cudablobs", "GcvBlobs", "blobs", "blobs", sizeof(GcvSettings), 0, (const GcvProperty[]){{0}},
    build_blobs};
