#include "common/onnx/runtime.h"

#include <dlfcn.h>

#include "common/log/debug.h"

#define LIBRARY "libonnxruntime.so.1"
#define VARIABLE "GST_CUDAVISION_ONNXRUNTIME"
/* The oldest that has that name. */
#define API_VERSION 19

const OrtApi *gcv_ort;
OrtEnv *gcv_ort_environment;

static void write_log(void *unused, OrtLoggingLevel level, const char *category, const char *name,
                      const char *place, const char *message) {
  GST_INFO("ONNX Runtime: %s", message);
}

static gpointer load(gpointer unused) {
  const char *named = g_getenv(VARIABLE);
  const gboolean is_named = named && *named;
  void *library = dlopen(is_named ? named : LIBRARY, RTLD_NOW);
  if (!library && !is_named)
    library = dlopen(GCV_ONNX_DIRECTORY "/" LIBRARY, RTLD_NOW);
  const OrtApiBase *(*get_base)(void) = library ? dlsym(library, "OrtGetApiBase") : NULL;
  if (!get_base)
    return g_error_new(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
                       "There is no ONNX Runtime (%s). Install it, or give the path of its library "
                       "in " VARIABLE ".",
                       dlerror());
  if (!(gcv_ort = get_base()->GetApi(API_VERSION)))
    return g_error_new(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
                       "ONNX Runtime %s is too old. Install 1.%d or later.",
                       get_base()->GetVersionString(), API_VERSION);
  GError *failure = NULL, **error = &failure;
  if (GCV_ORT(CreateEnvWithCustomLogger(write_log, NULL, ORT_LOGGING_LEVEL_WARNING, "cudavision",
                                        &gcv_ort_environment)))
    GCV_ORT(DisableTelemetryEvents(gcv_ort_environment));
  return failure;
}

gboolean gcv_ort_load(GError **error) {
  static GOnce once = G_ONCE_INIT;
  const GError *failure = g_once(&once, load, NULL);
  if (failure)
    g_propagate_error(error, g_error_copy(failure));
  return !failure;
}

gboolean gcv_ort_check(OrtStatus *status, GError **error) {
  if (!status)
    return TRUE;
  g_autofree char *message = g_strstrip(g_utf8_make_valid(gcv_ort->GetErrorMessage(status), -1));
  g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED, "ONNX Runtime reports: %s",
              message);
  gcv_ort->ReleaseStatus(status);
  return FALSE;
}

OrtAllocator *gcv_ort_allocator(void) {
  OrtAllocator *allocator = NULL;
  gcv_ort_check(gcv_ort->GetAllocatorWithDefaultOptions(&allocator), NULL);
  return allocator;
}

char *gcv_ort_take_string(char *text) {
  char *copy = g_strdup(text);
  gcv_ort_allocator()->Free(gcv_ort_allocator(), text);
  return copy;
}
