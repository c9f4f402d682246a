#include "gst/base/filter-private.h"

#include "gst/base/settings.h"

void gcv_filter_set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  GcvFilter *self = (GcvFilter *)object;
  GST_OBJECT_LOCK(self);
  self->is_staged |= gcv_settings_set(self->staged, id, value);
  GST_OBJECT_UNLOCK(self);
}

void gcv_filter_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GST_OBJECT_LOCK(object);
  gcv_settings_get(((GcvFilter *)object)->staged, id, value);
  GST_OBJECT_UNLOCK(object);
}

/* Call with the object's lock, which keeps any further write out. GObject holds notifications back
 * while a g_object_set() is under way on any thread. So one that returns at once proves that there
 * is none, and one that does not brings another chance to publish. */
static gboolean is_between_sets(GcvFilter *self, GParamSpec *spec) {
  g_atomic_pointer_set(&self->awaiting_echo, g_thread_self());
  g_object_notify_by_pspec(G_OBJECT(self), spec);
  return !g_atomic_pointer_compare_and_exchange(&self->awaiting_echo, g_thread_self(), NULL);
}

static void publish_settings(GcvFilter *self, GParamSpec *notified) {
  gboolean changes_caps = FALSE;
  GST_OBJECT_LOCK(self);
  if (self->is_staged && is_between_sets(self, notified)) {
    changes_caps = gcv_settings_differ_in_caps(self->published, self->staged);
    gcv_settings_unref(self->published);
    g_atomic_pointer_set(&self->published, gcv_settings_copy(self->staged));
    self->is_staged = FALSE;
  }
  GST_OBJECT_UNLOCK(self);
  if (changes_caps)
    gst_base_transform_reconfigure_sink(&self->parent);
}

void gcv_filter_dispatch_changes(GObject *object, guint count, GParamSpec **specs) {
  if (g_atomic_pointer_compare_and_exchange(&((GcvFilter *)object)->awaiting_echo, g_thread_self(),
                                            NULL))
    return;
  publish_settings((GcvFilter *)object, specs[0]);
  G_OBJECT_CLASS(g_type_class_peek(GST_TYPE_BASE_TRANSFORM))
      ->dispatch_properties_changed(object, count, specs);
}

GcvSettings *gcv_filter_ref_settings(GcvFilter *self) {
  GST_OBJECT_LOCK(self);
  GcvSettings *settings = g_atomic_rc_box_acquire(self->published);
  GST_OBJECT_UNLOCK(self);
  return settings;
}
