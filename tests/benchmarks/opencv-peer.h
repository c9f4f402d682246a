/* OpenCV doing a row's work on all cores, into an output that it keeps between calls. */
#pragma once

#include <gst/video/video.h>

G_BEGIN_DECLS

#include "picture.h"
#include "stopwatch.h"

const char *opencv_version(void);
/* NAN if the row has no peer. */
double opencv_measure(const Row *row, Effort effort);

G_END_DECLS
