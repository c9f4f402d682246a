/* The line in which `gst-inspect-1.0 cudavision` tells which back end will run, and why. */
#pragma once

#include <gst/gst.h>

void gcv_status_add(GstPlugin *plugin);
