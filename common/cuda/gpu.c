#include "common/plan/gpu.h"

#include "common/cuda/device/device.h"
#include "common/cuda/nvrtc/compiler.h"
#include "common/cuda/nvrtc/kernel-cache.h"

/* The first that is new enough, or -1. */
static int default_device(void) {
  for (int device = 0; device < gcv_driver.n_devices; device++)
    if (gcv_device_architecture(device) >= GCV_OLDEST_ARCHITECTURE)
      return device;
  return -1;
}

static gboolean can_compile_for(int device, GError **error) {
  const int architecture = gcv_device_architecture(device);
  return gcv_compiler_load(gcv_driver.version, error) && gcv_compiler_target(architecture, error) &&
         gcv_cached_kernel_compile(gcv_kernel_cache_find(GCV_TRIAL_KERNEL, architecture), error);
}

gboolean gcv_gpu_check(GError **error) {
  if (!gcv_driver_load(error))
    return FALSE;
  if (default_device() >= 0)
    return can_compile_for(default_device(), error);
  g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
              "There is no GPU of compute capability 7.5 (Turing) or later.");
  return FALSE;
}

char *gcv_gpu_describe(void) {
  const int device = default_device(), architecture = gcv_device_architecture(device);
  const gboolean is_known = gcv_compiler_target(architecture, NULL) == architecture;
  char name[256] = "";
  gcv_driver.cuDeviceGetName(name, sizeof name, device);
  return g_strdup_printf("GPU %d is %s, of compute capability %d.%d. The driver runs CUDA %d.%d, "
                         "and %s compiles the kernels%s.",
                         device, name, architecture / 10, architecture % 10,
                         gcv_driver.version / 1000, gcv_driver.version % 1000 / 10,
                         gcv_compiler_name(),
                         is_known ? "" : " to PTX, since it is older than the GPU");
}

void gcv_gpu_add_dependencies(GstPlugin *plugin) {
  const GstPluginDependencyFlags flags = GST_PLUGIN_DEPENDENCY_FLAG_FILE_NAME_IS_PREFIX;
  gst_plugin_add_dependency_simple(plugin, "LD_LIBRARY_PATH", GCV_NVRTC_DIRECTORY,
                                   "libcuda.so,libnvrtc.so", flags);
  gst_plugin_add_dependency_simple(plugin, NULL, "/etc", "ld.so.cache", 0);
  gst_plugin_add_dependency_simple(plugin, "CUDA_VISIBLE_DEVICES:CUDA_DEVICE_ORDER", "/dev",
                                   "nvidia", flags);
}

static GstCudaContext *ask_peer(GstElement *element, const char *pad_name, int device_id) {
  g_autoptr(GstPad) pad = gst_element_get_static_pad(element, pad_name);
  g_autoptr(GstQuery) query = gst_query_new_context(GST_CUDA_CONTEXT_TYPE);
  GstContext *answer = NULL;
  GstCudaContext *context = NULL;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_context(query, &answer);
  gst_cuda_handle_set_context(element, answer, device_id, &context);
  return context;
}

static GstCudaContext *ask_application(GstElement *element, int device_id) {
  gst_element_post_message(
      element, gst_message_new_need_context(GST_OBJECT(element), GST_CUDA_CONTEXT_TYPE));
  g_autoptr(GstContext) answer = gst_element_get_context(element, GST_CUDA_CONTEXT_TYPE);
  GstCudaContext *context = NULL;
  gst_cuda_handle_set_context(element, answer, device_id, &context);
  return context;
}

static GstCudaContext *announce_primary(GstElement *element, int device_id, GError **error) {
  GstCudaContext *context =
      gcv_device_ref_primary(device_id < 0 ? default_device() : device_id, error);
  if (!context)
    return NULL;
  g_autoptr(GstContext) offer = gst_context_new_cuda_context(context);
  gst_element_set_context(element, offer);
  gst_element_post_message(
      element, gst_message_new_have_context(GST_OBJECT(element), g_steal_pointer(&offer)));
  return context;
}

static gboolean check_device_id(int device_id, GError **error) {
  if (device_id < -1 || device_id >= gcv_driver.n_devices ||
      (device_id >= 0 && gcv_device_architecture(device_id) < GCV_OLDEST_ARCHITECTURE)) {
    g_set_error(
        error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        "cuda-device-id is %d, but takes -1, or a GPU from 0 to %d of compute capability 7.5 "
        "or later.",
        device_id, gcv_driver.n_devices - 1);
    return FALSE;
  }
  return TRUE;
}

GstObject *gcv_gpu_open(GstElement *element, int device_id, GError **error) {
  if (!check_device_id(device_id, error))
    return NULL;
  GstCudaContext *context = ask_application(element, device_id);
  return (GstObject *)(context ? context : announce_primary(element, device_id, error));
}

GstObject *gcv_gpu_find(GstElement *element, int device_id, GError **error) {
  if (!check_device_id(device_id, error))
    return NULL;
  GstCudaContext *context = ask_peer(element, "sink", device_id);
  context = context ? context : ask_peer(element, "src", device_id);
  return context ? GST_OBJECT(context) : gcv_gpu_open(element, device_id, error);
}

void gcv_gpu_offer_primary(GstElement *element) {
  g_autoptr(GstContext) given = gst_element_get_context(element, GCV_CONTEXT_TYPE);
  if (given || !gcv_driver_load(NULL))
    return;
  /* It is signed on some elements and unsigned on others. */
  GValue device_id = G_VALUE_INIT;
  g_value_set_int(g_value_init(&device_id, G_TYPE_INT), -1);
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), "cuda-device-id"))
    g_object_get_property(G_OBJECT(element), "cuda-device-id", &device_id);
  const int wanted = g_value_get_int(&device_id);
  if (default_device() < 0 || !check_device_id(wanted, NULL))
    return;
  GstCudaContext *context = announce_primary(element, wanted, NULL);
  gst_clear_object(&context);
}

GstObject *gcv_gpu_of_buffer(GstBuffer *buffer, GstObject *current, int device_id) {
  GstMemory *memory = gst_buffer_n_memory(buffer) ? gst_buffer_peek_memory(buffer, 0) : NULL;
  GstCudaContext *context =
      memory && gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory)->context : NULL;
  const gboolean follows = context && GST_OBJECT_CAST(context) != current &&
                           (device_id < 0 || gcv_device_number(context) == device_id);
  return follows ? GST_OBJECT_CAST(context) : current;
}

gboolean gcv_gpu_answer_query(GstElement *element, GstQuery *query, GstObject *device) {
  return gst_cuda_handle_context_query(element, query, GST_CUDA_CONTEXT(device));
}
