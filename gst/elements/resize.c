#include "gst/element.h"

static gboolean build_resize(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_resize_element = {"cudaresize",
                                       "GcvResize",
                                       "resize",
                                       "resize",
                                       sizeof(GcvSettings),
                                       0,
                                       (const GcvProperty[]){{0}},
                                       build_resize};
