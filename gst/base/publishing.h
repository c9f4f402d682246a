/* Takes properties from any thread to the one that streams, a whole g_object_set() at a time. */
#pragma once

#include "gst/base/filter.h"

/* GObject's set_property, get_property and dispatch_properties_changed. */
void gcv_publishing_set(GObject *object, guint id, const GValue *value, GParamSpec *spec);
void gcv_publishing_get(GObject *object, guint id, GValue *value, GParamSpec *spec);
void gcv_publishing_dispatch(GObject *object, guint count, GParamSpec **specs);

/* The newest settings. */
GcvSettings *gcv_publishing_ref(GcvFilter *self);
