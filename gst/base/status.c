/* The plugin's status, which gst-inspect-1.0 prints from the registry. */
#include "gst/base/filter.h"

#include "common/plan/gpu.h"
#include "gst/base/filter-private.h"

#if GST_CHECK_VERSION(1, 24, 0)
static void add_backend(GstPlugin *plugin) {
  GcvBackendChoice choice = GCV_BACKEND_AUTO;
  g_autoptr(GError) error = NULL;
  g_autofree char *text = NULL;
  if (!gcv_backend_read_variable(&choice, &error)) {
    text = g_strconcat("Back end: none. ", error->message, NULL);
    gst_plugin_add_status_error(plugin, text);
  } else if (choice == GCV_BACKEND_CPU) {
    gst_plugin_add_status_info(plugin, "Back end: cpu. " GCV_BACKEND_VARIABLE " asks for it.");
  } else if (gcv_gpu_check(&error)) {
    g_autofree char *gpu = gcv_gpu_describe();
    text = g_strconcat("Back end: cuda. ", gpu, NULL);
    gst_plugin_add_status_info(plugin, text);
  } else if (choice == GCV_BACKEND_CUDA) {
    text = g_strconcat("Back end: none. " GCV_BACKEND_VARIABLE " asks for cuda. ", error->message,
                       NULL);
    gst_plugin_add_status_error(plugin, text);
  } else {
    text = g_strconcat("Back end: cpu. ", error->message, NULL);
    gst_plugin_add_status_warning(plugin, text);
  }
}

void gcv_status_add(GstPlugin *plugin) {
  /* With an entry, the plugin is being loaded for use, not scanned. */
  g_autoptr(GstPlugin) entry =
      gst_registry_find_plugin(gst_registry_get(), gst_plugin_get_name(plugin));
  if (entry)
    return;
  add_backend(plugin);
  gst_plugin_add_dependency_simple(plugin, GCV_BACKEND_VARIABLE, NULL, NULL, 0);
  gcv_gpu_add_dependencies(plugin);
}
#else
/* GStreamer 1.22 has no status, and no libgstcuda, as the plugin's description then says. */
void gcv_status_add(GstPlugin *plugin) {}
#endif
