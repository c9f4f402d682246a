#include "common/log/debug.h"
#include "common/metas/results.h"
#include "gst/infer/analyzer.h"

static gboolean init_plugin(GstPlugin *plugin) {
  gcv_debug_init();
  gcv_result_meta_register();
  return gst_element_register(plugin, "cudainfer", GST_RANK_NONE, gcv_infer_get_type()) &&
         gst_element_register(plugin, "cudadetect", GST_RANK_NONE, gcv_detect_get_type()) &&
         gst_element_register(plugin, "cudaclassify", GST_RANK_NONE, gcv_classify_get_type());
}

#define PACKAGE "cudavision"
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, cudavisioninfer,
                  "Neural networks on the GPU, through ONNX Runtime", init_plugin, GCV_VERSION,
                  "LGPL", PACKAGE, GCV_ORIGIN)
