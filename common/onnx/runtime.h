/* ONNX Runtime's C API, loaded at run time. */
#pragma once

#include <gst/gst.h>
#include <onnxruntime_c_api.h>

extern const OrtApi *gcv_ort;
extern OrtEnv *gcv_ort_environment;

/* Call before anything else here. */
gboolean gcv_ort_load(GError **error);
/* Takes the status, and turns a failure into an error. */
gboolean gcv_ort_check(OrtStatus *status, GError **error);
/* A string from the default allocator, as one for g_free(). */
char *gcv_ort_take_string(char *text);
OrtAllocator *gcv_ort_allocator(void);

/* Calls a function of the API. It needs `error` in scope. */
#define GCV_ORT(call) gcv_ort_check(gcv_ort->call, error)

#define GCV_ORT_AUTOPTR(Type)                                                                      \
  static inline void gcv_ort_release_##Type(Ort##Type *object) {                                   \
    gcv_ort->Release##Type(object);                                                                \
  }                                                                                                \
  G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ort##Type, gcv_ort_release_##Type)

GCV_ORT_AUTOPTR(ModelMetadata)
GCV_ORT_AUTOPTR(Session)
GCV_ORT_AUTOPTR(SessionOptions)
GCV_ORT_AUTOPTR(TensorTypeAndShapeInfo)
GCV_ORT_AUTOPTR(TypeInfo)
GCV_ORT_AUTOPTR(Value)

/* Sets an error and gives FALSE. */
#define GCV_MODEL_REFUSE(error, ...)                                                               \
  (g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, __VA_ARGS__), FALSE)
