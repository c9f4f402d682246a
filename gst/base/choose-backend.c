#include "gst/base/filter-private.h"

#include "common/plan/gpu.h"
#include "gst/base/settings.h"

gboolean gcv_backend_read_variable(GcvBackendChoice *choice, GError **error) {
  const char *value = g_getenv(GCV_BACKEND_VARIABLE);
  g_autofree char *name = g_strstrip(g_utf8_make_valid(value ? value : "", -1));
  *choice = GCV_BACKEND_AUTO;
  for (const GEnumValue *known = gcv_backend_choices; known->value_nick; known++) {
    if (g_ascii_strcasecmp(name, known->value_nick) == 0) {
      *choice = known->value;
      return TRUE;
    }
  }
  if (*name)
    g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                GCV_BACKEND_VARIABLE " is \"%s\", but takes auto, cuda or cpu.", name);
  return !*name;
}

GcvBackendChoice gcv_backend_default(void) {
  GcvBackendChoice choice = GCV_BACKEND_AUTO;
  gcv_backend_read_variable(&choice, NULL);
  return choice;
}

/* True for the first element of a pipeline to ask. */
static gboolean is_first_to_warn(GcvFilter *filter) {
  g_autoptr(GstObject) top = gst_object_ref(filter);
  for (GstObject *parent; (parent = gst_object_get_parent(top)); top = parent)
    gst_object_unref(top);
  return g_object_replace_data(G_OBJECT(top), "gcv-warned-of-cpu", NULL, top, NULL, NULL);
}

gboolean gcv_backend_choose(GcvFilter *filter, gboolean *on_gpu) {
  const GcvBackendChoice choice = filter->settings->backend;
  GcvBackendChoice unused = GCV_BACKEND_AUTO;
  g_autoptr(GError) reason = NULL;
  if (choice == GCV_BACKEND_AUTO && !gcv_backend_read_variable(&unused, &reason)) {
    gcv_filter_post(filter, GST_MESSAGE_ERROR, g_steal_pointer(&reason));
    return FALSE;
  }

  *on_gpu = choice != GCV_BACKEND_CPU && gcv_gpu_check(&reason);
  if (reason && choice == GCV_BACKEND_CUDA) {
    g_prefix_error(&reason, "backend=cuda cannot run. ");
    gcv_filter_post(filter, GST_MESSAGE_ERROR, g_steal_pointer(&reason));
    return FALSE;
  }
  if (reason && is_first_to_warn(filter))
    gcv_filter_post(
        filter, GST_MESSAGE_WARNING,
        g_error_new(reason->domain, reason->code,
                    "Running on the CPU. %s To choose the CPU without this warning, set "
                    "backend=cpu or " GCV_BACKEND_VARIABLE "=cpu.",
                    reason->message));
  return TRUE;
}
