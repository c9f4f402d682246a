#include "common/cuda/device/device.h"

#define PERMANENT_KEY "gcv-permanent"

static int attribute_of(int device, CUdevice_attribute attribute) {
  int value = 0;
  gcv_driver.cuDeviceGetAttribute(&value, attribute, device);
  return value;
}

int gcv_device_architecture(int device) {
  return 10 * attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute_of(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

int gcv_device_number(GstCudaContext *context) {
  guint device = 0;
  g_object_get(context, "cuda-device-id", &device, NULL);
  return (int)device;
}

int gcv_device_count_multiprocessors(int device) {
  return attribute_of(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

GstCudaContext *gcv_device_ref_primary(int device, GError **error) {
  static GMutex lock;
  static GstCudaContext **contexts;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!contexts)
    contexts = g_new0(GstCudaContext *, gcv_driver.n_devices);
  if (!contexts[device]) {
    CUcontext handle = NULL;
    if (!gcv_driver_check(gcv_driver.cuDevicePrimaryCtxRetain(&handle, device), "opening the GPU",
                          error))
      return NULL;
    contexts[device] = gst_cuda_context_new_wrapped(handle, device);
    if (!contexts[device]) {
      gcv_driver_fail(CUDA_ERROR_INVALID_DEVICE, "opening the GPU", error);
      return NULL;
    }
    g_object_set_data(G_OBJECT(contexts[device]), PERMANENT_KEY, contexts[device]);
    GST_OBJECT_FLAG_SET(contexts[device], GST_OBJECT_FLAG_MAY_BE_LEAKED);
  }
  return gst_object_ref(contexts[device]);
}

gboolean gcv_device_is_permanent(GstCudaContext *context) {
  return g_object_get_data(G_OBJECT(context), PERMANENT_KEY) != NULL;
}
