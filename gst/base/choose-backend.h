/* From the backend and cuda-device-id properties to a runner. */
#pragma once

#include "gst/base/filter.h"

#define GCV_BACKEND_VARIABLE "GST_CUDAVISION_BACKEND"

/* An unset or empty variable means auto. */
gboolean gcv_backend_read_variable(GcvBackendChoice *choice, GError **error);
/* The variable's choice, or auto. */
GcvBackendChoice gcv_backend_default(void);
/* Whether to run on the GPU. Posts the warning or the error if that is not possible. */
gboolean gcv_backend_choose(GcvFilter *filter, gboolean *on_gpu);
