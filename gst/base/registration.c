#include "gst/base/filter.h"

#include "gst/base/caps.h"
#include "gst/base/filter-private.h"
#include "gst/base/settings.h"

static void add_pad_template(GcvFilterClass *klass, const char *name, GstPadDirection direction) {
  const GcvTypeSet types = gcv_types_of_pad(klass->element, direction);
  g_autoptr(GstCaps) caps = gcv_caps_new_for_pad(&types);
  if (direction == GST_PAD_SINK)
    gcv_caps_append_inputs(caps, klass->element);
  GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(GST_ELEMENT_CLASS(klass),
                                     gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps));
}

static void init_element_class(gpointer klass, gpointer data) {
  GcvFilterClass *filter_class = klass;
  const GcvElement *element = filter_class->element = data;
  G_OBJECT_CLASS(klass)->set_property = gcv_filter_set_property;
  G_OBJECT_CLASS(klass)->get_property = gcv_filter_get_property;
  filter_class->properties = gcv_properties_install(klass, element);

  const char *kind = element->analysis ? "Filter/Analyzer/Video/Hardware"
                     : (element->gives & GCV_ANY_COLORIMETRY)
                         ? "Filter/Converter/Video/Colorspace/Hardware"
                         : "Filter/Effect/Video/Hardware";
  g_autofree char *description = g_strconcat(
      element->description,
      element->groups & GCV_HAS_OPERAND ? ". To give it a second stream, put cudapair before it"
                                        : NULL,
      NULL);
  gst_element_class_set_metadata(klass, element->title, kind, description,
                                 "The cudavision authors");
  add_pad_template(klass, "sink", GST_PAD_SINK);
  add_pad_template(klass, "src", GST_PAD_SRC);
}

static void init_element(GTypeInstance *instance, gpointer klass) {
  GcvFilter *self = GCV_FILTER(instance);
  const GcvFilterClass *filter_class = klass;
  self->element = filter_class->element;
  self->stream_state = g_malloc0(self->element->stream_state.size);
  self->staged = gcv_settings_new(self->element, filter_class->properties);
  self->staged->backend = gcv_backend_default();
  self->published = gcv_settings_copy(self->staged);
  self->settings = g_atomic_rc_box_acquire(self->published);
}

gboolean gcv_filter_register(GstPlugin *plugin, const GcvElement *element) {
  const GTypeInfo info = {.class_size = sizeof(GcvFilterClass),
                          .class_init = init_element_class,
                          .class_data = element,
                          .instance_size = sizeof(GcvFilter),
                          .instance_init = init_element};
  const GType type = g_type_register_static(GCV_TYPE_FILTER, element->type_name, &info, 0);
  if (gcv_element_turns(element))
    g_type_add_interface_static(type, GST_TYPE_VIDEO_DIRECTION, &(GInterfaceInfo){0});
  return gst_element_register(plugin, element->name, GST_RANK_NONE, type);
}
