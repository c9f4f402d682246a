#include "gst/infer/properties.h"

#include <math.h>

#define OPTION_KEY g_quark_from_static_string("gcv-option")

static void free_value(gpointer value) {
  g_value_unset(value);
  g_free(value);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  GValue *copy = g_value_init(g_new0(GValue, 1), spec->value_type);
  g_value_copy(value, copy);
  GST_OBJECT_LOCK(object);
  g_object_set_qdata_full(object, g_param_spec_get_name_quark(spec), copy, free_value);
  GST_OBJECT_UNLOCK(object);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GST_OBJECT_LOCK(object);
  const GValue *set = g_object_get_qdata(object, g_param_spec_get_name_quark(spec));
  g_value_copy(set ? set : g_param_spec_get_default_value(spec), value);
  GST_OBJECT_UNLOCK(object);
}

static GParamSpec *new_spec(const GcvOption *option) {
  const char *name = option->name;
  const GParamFlags flags =
      G_PARAM_READWRITE | (option->is_live ? GST_PARAM_MUTABLE_PLAYING : GST_PARAM_MUTABLE_READY);
  switch (option->type) {
  case G_TYPE_BOOLEAN:
    return g_param_spec_boolean(name, name, option->blurb, option->initial != 0, flags);
  case G_TYPE_INT:
    return g_param_spec_int(name, name, option->blurb, G_MININT, G_MAXINT, (int)option->initial,
                            flags);
  case G_TYPE_DOUBLE:
    return g_param_spec_double(name, name, option->blurb, -INFINITY, INFINITY, option->initial,
                               flags);
  case G_TYPE_UINT64:
    return g_param_spec_uint64(name, name, option->blurb, 0, G_MAXUINT64, (guint64)option->initial,
                               flags);
  case G_TYPE_STRING:
    return g_param_spec_string(name, name, option->blurb, NULL, flags);
  default:
    return g_param_spec_enum(name, name, option->blurb, option->type, (int)option->initial, flags);
  }
}

void gcv_options_install(GObjectClass *klass, const GcvOption *options) {
  klass->set_property = set_property;
  klass->get_property = get_property;
  for (const GcvOption *option = options; option->name; option++) {
    GParamSpec *spec = new_spec(option);
    if (option->max > option->min)
      g_param_spec_set_qdata(spec, OPTION_KEY, g_memdup2(option, sizeof *option));
    g_object_class_install_property(klass, option - options + 1, spec);
  }
}

double gcv_option_get_number(gpointer object, const char *name) {
  GValue number = G_VALUE_INIT;
  g_object_get_property(object, name, g_value_init(&number, G_TYPE_DOUBLE));
  return g_value_get_double(&number);
}

char *gcv_option_get_text(gpointer object, const char *name) {
  g_autofree char *text = NULL;
  g_object_get(object, name, &text, NULL);
  return text && *g_strstrip(text) ? g_steal_pointer(&text) : NULL;
}

gboolean gcv_options_check(gpointer object, GError **error) {
  guint count = 0;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(object), &count);
  for (guint i = 0; i < count; i++) {
    const GcvOption *option = g_param_spec_get_qdata(specs[i], OPTION_KEY);
    const double number = option ? gcv_option_get_number(object, option->name) : 0;
    if (option && !(number >= option->min && number <= option->max)) {
      g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                  "%s is %.12g, but takes %.12g to %.12g.", option->name, number, option->min,
                  option->max);
      return FALSE;
    }
  }
  return TRUE;
}
