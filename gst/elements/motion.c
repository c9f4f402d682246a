#include "gst/element.h"

static gboolean build_motion(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_motion_element = {"cudamotion",
                                       "GcvMotion",
                                       "motion",
                                       "motion",
                                       sizeof(GcvSettings),
                                       0,
                                       (const GcvProperty[]){{0}},
                                       build_motion};
