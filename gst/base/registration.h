/* Makes a subclass of GcvFilter from an element's description. */
#pragma once

#include "gst/base/element.h"

gboolean gcv_filter_register(GstPlugin *plugin, const GcvElement *element);
