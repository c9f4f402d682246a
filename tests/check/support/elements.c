#include "elements.h"

#include <gst/base/gstbasetransform.h>

#include "case.h"

static GObject *make(const char *name) {
  return test_keep(gst_object_ref_sink(gst_element_factory_make(name, NULL)), gst_object_unref);
}

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(GST_OBJECT_NAME(a), GST_OBJECT_NAME(b));
}

const char *const *filter_names(void) {
  GList *features = g_list_sort(
      gst_registry_get_feature_list_by_plugin(gst_registry_get(), "cudavision"), compare_names);
  if (!features)
    test_abort("the plugin is not on GST_PLUGIN_PATH");
  GPtrArray *names = g_ptr_array_new();
  for (const GList *feature = features; feature; feature = feature->next)
    if (GST_IS_BASE_TRANSFORM(make(GST_OBJECT_NAME(feature->data))))
      g_ptr_array_add(names, GST_OBJECT_NAME(feature->data));
  gst_plugin_feature_list_free(features);
  g_ptr_array_add(names, NULL);
  return test_keep(g_ptr_array_free(names, FALSE), g_free);
}

GParamSpec *const *filter_properties(const char *name) {
  GObject *element = make(name);
  guint count = 0;
  g_autofree GParamSpec **all = g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
  GParamSpec **own = test_keep(g_new0(GParamSpec *, count + 1), g_free);
  for (guint i = 0, n = 0; i < count; i++)
    if (!g_type_is_a(GST_TYPE_BASE_TRANSFORM, all[i]->owner_type))
      own[n++] = all[i];
  return own;
}

void excuse_yolo_decoder(void) {
#if GST_CHECK_VERSION(1, 28, 0)
  const GstElement *decoder = GST_ELEMENT(make("yolov8tensordec"));
  g_autoptr(GstCaps) caps = gst_pad_get_pad_template_caps(decoder->sinkpads->data);
  const GValue *groups = gst_structure_get_value(gst_caps_get_structure(caps, 0), "tensors");
  const GValue *group = gst_structure_get_value(gst_value_get_structure(groups), "yolo-v8-out");
  GST_MINI_OBJECT_FLAG_SET(gst_value_get_caps(gst_value_unique_list_get_value(group, 0)),
                           GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
#endif
}
