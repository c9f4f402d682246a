/* gst-inspect-1.0 prints the status from the registry's cache, which all programs share. Finding it
 * out starts CUDA, which can take seconds, so only a scan on behalf of gst-inspect-1.0 does. A scan
 * for any other program leaves an entry that stays valid until gst-inspect-1.0 next runs. */
#include "gst/base/filter.h"

#include "common/plan/gpu.h"
#include "gst/base/filter-private.h"

#if GST_CHECK_VERSION(1, 24, 0)
/* gst-inspect-1.0 sets this before it reads the registry, and its scanner inherits it. */
#define MARK_OF_INSPECT "G_ENABLE_DIAGNOSTIC"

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
  if (g_getenv(MARK_OF_INSPECT)) {
    add_backend(plugin);
    gst_plugin_add_dependency_simple(plugin, GCV_BACKEND_VARIABLE, NULL, NULL, 0);
    gcv_gpu_add_dependencies(plugin);
  } else {
    gst_plugin_add_dependency_simple(plugin, MARK_OF_INSPECT, NULL, NULL, 0);
  }
}
#else
/* GStreamer 1.22 has no status, and no libgstcuda, as the plugin's description then says. */
void gcv_status_add(GstPlugin *plugin) {}
#endif
