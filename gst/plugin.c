#include "common/log/debug.h"
#include "gst/base/filter.h"
#include "gst/base/metas.h"
#include "gst/pair/pair.h"

/* Each is gst/elements/NAME.c. */
#define ELEMENTS(X)                                                                                \
  X(arith)                                                                                         \
  X(blend)                                                                                         \
  X(blobs)                                                                                         \
  X(blur)                                                                                          \
  X(canny)                                                                                         \
  X(channels)                                                                                      \
  X(cvtcolor)                                                                                      \
  X(deinterlace)                                                                                   \
  X(draw)                                                                                          \
  X(equalize)                                                                                      \
  X(expr)                                                                                          \
  X(filter2d)                                                                                      \
  X(flip)                                                                                          \
  X(flow)                                                                                          \
  X(histogram)                                                                                     \
  X(inrange)                                                                                       \
  X(laplacian)                                                                                     \
  X(lut)                                                                                           \
  X(match)                                                                                         \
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
  gcv_result_meta_register();
  gcv_status_add(plugin);
  gboolean ok = gst_element_register(plugin, "cudapair", GST_RANK_NONE, gcv_pair_get_type());
#define REGISTER(name) ok &= gcv_filter_register(plugin, &gcv_##name##_element);
  ELEMENTS(REGISTER)
  return ok;
}

#ifdef GCV_HAVE_CUDA
#define DESCRIPTION "OpenCV's image operations on the GPU"
#else
#define DESCRIPTION "OpenCV's image operations, on the CPU: this build has no CUDA back end"
#endif

#define PACKAGE "cudavision"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavision, DESCRIPTION, init_plugin,
                  GCV_VERSION, "LGPL", PACKAGE, GCV_ORIGIN)
