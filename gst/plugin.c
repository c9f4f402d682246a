#include "common/debug.h"
#include "gst/filter.h"
#include "gst/metas.h"
#include "gst/pair.h"

/* Each is gst/elements/NAME.c. */
#define ELEMENTS(X)                                                                                \
  X(arith)                                                                                         \
  X(blend)                                                                                         \
  X(blobs)                                                                                         \
  X(blur)                                                                                          \
  X(canny)                                                                                         \
  X(channels)                                                                                      \
  X(cvtcolor)                                                                                      \
  X(equalize)                                                                                      \
  X(filter2d)                                                                                      \
  X(flip)                                                                                          \
  X(histogram)                                                                                     \
  X(inrange)                                                                                       \
  X(laplacian)                                                                                     \
  X(lut)                                                                                           \
  X(morphology)                                                                                    \
  X(motion)                                                                                        \
  X(resize)                                                                                        \
  X(sobel)                                                                                         \
  X(stats)                                                                                         \
  X(tensor)                                                                                        \
  X(threshold)                                                                                     \
  X(warp)

#define DECLARE(name) extern const GcvElement gcv_##name##_element;
ELEMENTS(DECLARE)

static gboolean init_plugin(GstPlugin *plugin) {
  gcv_debug_init();
  gcv_metas_register();
  gboolean ok = gst_element_register(plugin, "cudapair", GST_RANK_NONE, gcv_pair_get_type());
#define REGISTER(name) ok &= gcv_filter_register(plugin, &gcv_##name##_element);
  ELEMENTS(REGISTER)
  return ok;
}

#define PACKAGE "cudavision"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision,
                  "OpenCV's image operations on the GPU", init_plugin, GCV_VERSION, "LGPL", PACKAGE,
                  "Unknown package origin")
