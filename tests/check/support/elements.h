/* The plugin's elements as the registry lists them, so that a new one is tested unasked. */
#pragma once

#include <gst/gst.h>

/* Those with one input, in alphabetical order, and then NULL. */
const char *const *filter_names(void);
/* Those that an element adds to its base classes, and then NULL. */
GParamSpec *const *filter_properties(const char *name);
/* The leak tracer knows that a static template lasts, but not the caps nested in yolov8tensordec's.
 */
void excuse_yolo_decoder(void);
