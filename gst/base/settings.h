/* An element's settings, and the properties that fill them. */
#pragma once

#include "gst/base/element.h"

/* GObject properties from tables, and the settings that hold their values. */

/* Installs an element's own and shared properties. Property n + 1 is the array's entry n. */
GPtrArray *gcv_properties_install(GObjectClass *klass, const GcvElement *element);

/* Settings are counted references, which nobody changes once they are shared. */
GcvSettings *gcv_settings_new(const GcvElement *element, const GPtrArray *properties);
GcvSettings *gcv_settings_copy(GcvSettings *settings);
void gcv_settings_unref(gpointer settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcvSettings, gcv_settings_unref)

/* Returns whether the value changed. */
gboolean gcv_settings_set(GcvSettings *settings, guint id, const GValue *value);
void gcv_settings_get(const GcvSettings *settings, guint id, GValue *value);
gboolean gcv_settings_check_ranges(const GcvSettings *settings, GError **error);
gboolean gcv_settings_differ_in_caps(const GcvSettings *a, const GcvSettings *b);
gboolean gcv_settings_have_roi(const GcvSettings *settings);

/* Enumerations and flags, which also take OpenCV's names. */

GType gcv_choices_register_enum(const char *type_name, const GEnumValue *choices);
GParamSpec *gcv_choices_new_spec(const char *name, const char *blurb, GType type, int initial,
                                 GParamFlags flags);
/* The first of the numbers that mean the same as a valid value. */
int gcv_choices_get_enum(const GValue *value);
/* NULL, or for a value that its type lacks an interned "7, but takes a, b or c". */
const char *gcv_choices_find_fault(const GValue *value);

/* The properties that fill GcvSettings. */

typedef struct {
  GcvPropertyGroups group; /* 0 for those of every element */
  const GcvProperty *table;
} GcvSharedProperties;

/* Ends with zeros. */
extern const GcvSharedProperties gcv_shared_properties[];
extern const GEnumValue gcv_backend_choices[], gcv_border_choices[];
