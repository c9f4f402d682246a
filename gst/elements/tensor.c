#include "gst/element.h"

static gboolean build_tensor(GcvBuild *build) {
  return gcv_build_refuse(build, "Not written yet.");
}

const GcvElement gcv_tensor_element = {"cudatensor",
                                       "GcvTensor",
                                       "tensor",
                                       "tensor",
                                       sizeof(GcvSettings),
                                       0,
                                       (const GcvProperty[]){{0}},
                                       build_tensor};
