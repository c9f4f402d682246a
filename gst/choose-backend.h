/* From the backend and cuda-device-id properties to a runner. */
#pragma once

#include "gst/filter.h"

/* The choice in GST_CUDAVISION_BACKEND, or auto. */
GcvBackendChoice gcv_backend_default(void);
/* Whether to run on the GPU. Posts the warning or the error if that is not possible. */
gboolean gcv_backend_choose(GcvFilter *filter, gboolean *on_gpu);
