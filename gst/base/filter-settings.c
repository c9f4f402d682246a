#include "gst/base/filter-private.h"

#include "gst/base/settings.h"

void gcv_filter_set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  GcvFilter *self = (GcvFilter *)object;
  GST_OBJECT_LOCK(self);
  self->n_staged += gcv_settings_set(self->staged, id, value);
  GST_OBJECT_UNLOCK(self);
}

void gcv_filter_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GST_OBJECT_LOCK(object);
  gcv_settings_get(((GcvFilter *)object)->staged, id, value);
  GST_OBJECT_UNLOCK(object);
}

/* The notification that this thread has sent to itself. */
static _Thread_local struct {
  const GcvFilter *filter;
  const GParamSpec *spec;
} awaited;

/* GObject has no hook for the end of a g_object_set(), and another thread may begin one before ours
 * is dispatched. But it holds notifications back during any of them. So one that returns at once
 * proves that there is none, and one that does not brings another chance to publish. */
static gboolean is_between_sets(GcvFilter *self, GParamSpec *spec) {
  awaited.filter = self;
  awaited.spec = spec;
  g_object_notify_by_pspec(G_OBJECT(self), spec);
  return g_steal_pointer(&awaited.filter) == NULL;
}

static void publish_settings(GcvFilter *self, GParamSpec *notified) {
  GST_OBJECT_LOCK(self);
  const guint n_staged = self->n_staged;
  const gboolean is_published = n_staged == self->n_published;
  GST_OBJECT_UNLOCK(self);
  if (is_published || !is_between_sets(self, notified))
    return;

  gboolean changes_caps = FALSE;
  GST_OBJECT_LOCK(self);
  /* Otherwise another set has written since, and will publish when it ends. */
  if (self->n_staged == n_staged) {
    changes_caps = gcv_settings_differ_in_caps(self->published, self->staged);
    gcv_settings_unref(self->published);
    g_atomic_pointer_set(&self->published, gcv_settings_copy(self->staged));
    self->n_published = n_staged;
  }
  GST_OBJECT_UNLOCK(self);
  if (changes_caps)
    gst_base_transform_reconfigure_sink(&self->parent);
}

void gcv_filter_dispatch_changes(GObject *object, guint count, GParamSpec **specs) {
  if (awaited.filter == GCV_FILTER(object) && count == 1 && specs[0] == awaited.spec) {
    awaited.filter = NULL;
    return;
  }
  publish_settings((GcvFilter *)object, specs[0]);
  G_OBJECT_CLASS(gcv_base_transform_class())->dispatch_properties_changed(object, count, specs);
}

GcvSettings *gcv_filter_ref_settings(GcvFilter *self) {
  GST_OBJECT_LOCK(self);
  GcvSettings *settings = g_atomic_rc_box_acquire(self->published);
  GST_OBJECT_UNLOCK(self);
  return settings;
}

GcvSettings *gcv_filter_round_controlled_sizes(GcvFilter *self) {
  GcvSettings *rounded = NULL;
  const GPtrArray *properties = self->settings->properties;
  for (guint i = 0; i < properties->len; i++) {
    const GcvProperty *property = properties->pdata[i];
    if (property->kind != GCV_PROPERTY_INT || !g_str_has_prefix(property->name, "ksize"))
      continue;
    const int size = G_STRUCT_MEMBER(int, self->settings, property->offset);
    g_autoptr(GstControlBinding) binding =
        gst_object_get_control_binding(GST_OBJECT(self), property->name);
    /* Where 0 is allowed, it is no size. */
    if (!binding || size % 2 || (size == 0 && property->min == 0))
      continue;
    rounded = rounded ? rounded : gcv_settings_copy(self->settings);
    G_STRUCT_MEMBER(int, rounded, property->offset)++;
  }
  return rounded;
}
