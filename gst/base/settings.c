#include "gst/base/settings.h"

#include <string.h>

#define FIELD(Type, settings, property) G_STRUCT_MEMBER(Type, settings, (property)->offset)

static gboolean has_limits(const GcvProperty *property) {
  return property->kind == GCV_PROPERTY_INT || property->kind == GCV_PROPERTY_DOUBLE;
}

static char *describe_limits(const GcvProperty *property) {
  char min[G_ASCII_DTOSTR_BUF_SIZE], max[G_ASCII_DTOSTR_BUF_SIZE];
  return g_strdup_printf("%s to %s", g_ascii_formatd(min, sizeof min, "%g", property->min),
                         g_ascii_formatd(max, sizeof max, "%g", property->max));
}

static GType type_of_choices(const GcvProperty *property) {
  if (property->get_type)
    return property->get_type();
  GType type = g_type_from_name(property->type_name);
  if (!type && property->kind == GCV_PROPERTY_ENUM)
    return gcv_choices_register_enum(property->type_name, property->choices);
  if (!type) {
    type = g_flags_register_static(property->type_name, (GFlagsValue *)property->choices);
    gst_type_mark_as_plugin_api(type, 0);
  }
  return type;
}

/* GObject would drop a number outside the declared range and run on with the old one. So ranges are
 * wide, and gcv_settings_check_ranges() turns a bad number into an error. */
static GParamSpec *new_spec(const GcvProperty *property) {
  const char *name = property->name;
  g_autofree char *limits = describe_limits(property);
  g_autofree char *blurb = has_limits(property) && property->max < G_MAXFLOAT
                               ? g_strdup_printf("%s (%s)", property->blurb, limits)
                               : g_strdup(property->blurb);
  GParamFlags flags = G_PARAM_READWRITE | GST_PARAM_MUTABLE_PLAYING;
  if (property->kind != GCV_PROPERTY_STRING && !property->changes_caps)
    flags |= GST_PARAM_CONTROLLABLE;

  switch (property->kind) {
  case GCV_PROPERTY_BOOLEAN:
    return g_param_spec_boolean(name, name, blurb, property->initial != 0, flags);
  case GCV_PROPERTY_INT:
    return g_param_spec_int(name, name, blurb, G_MININT, G_MAXINT, (int)property->initial, flags);
  case GCV_PROPERTY_DOUBLE:
    return g_param_spec_double(name, name, blurb, -G_MAXDOUBLE, G_MAXDOUBLE, property->initial,
                               flags | G_PARAM_LAX_VALIDATION);
  case GCV_PROPERTY_TIME:
    return g_param_spec_uint64(name, name, blurb, 0, G_MAXUINT64, (guint64)property->initial,
                               flags);
  case GCV_PROPERTY_ENUM:
  case GCV_PROPERTY_FLAGS:
    return gcv_choices_new_spec(name, blurb, type_of_choices(property), (int)property->initial,
                                flags);
  default:
    return g_param_spec_string(name, name, blurb, NULL, flags);
  }
}

static gboolean has_name(gconstpointer property, gconstpointer name) {
  return strcmp(((const GcvProperty *)property)->name, name) == 0;
}

static void install_table(GObjectClass *klass, GPtrArray *installed, const GcvProperty *table) {
  for (const GcvProperty *property = table; property && property->name; property++) {
    if (g_ptr_array_find_with_equal_func(installed, property->name, has_name, NULL))
      continue;
    g_assert(installed->len < GCV_MAX_PROPERTIES);
    g_ptr_array_add(installed, (gpointer)property);
    g_object_class_install_property(klass, installed->len, new_spec(property));
  }
}

GPtrArray *gcv_properties_install(GObjectClass *klass, const GcvElement *element) {
  GPtrArray *installed = g_ptr_array_new();
  install_table(klass, installed, element->properties);
  for (const GcvSharedProperties *shared = gcv_shared_properties; shared->table; shared++)
    if (!shared->group || (shared->group & element->groups))
      install_table(klass, installed, shared->table);
  return installed;
}

GcvSettings *gcv_settings_new(const GcvElement *element, const GPtrArray *properties) {
  GcvSettings *settings = g_atomic_rc_box_alloc0(MAX(element->settings_size, sizeof *settings));
  settings->properties = properties;
  settings->depth = GCV_DEPTH_SAME;
  for (guint i = 0; i < properties->len; i++) {
    const GcvProperty *property = properties->pdata[i];
    if (property->kind == GCV_PROPERTY_DOUBLE)
      FIELD(double, settings, property) = property->initial;
    else if (property->kind == GCV_PROPERTY_TIME)
      FIELD(guint64, settings, property) = (guint64)property->initial;
    else if (property->kind != GCV_PROPERTY_STRING)
      FIELD(int, settings, property) = (int)property->initial;
  }
  return settings;
}

static void clear_contents(gpointer contents) {
  g_clear_pointer((GBytes **)contents, g_bytes_unref);
}

static void release_contents(GcvFileSetting *file) {
  if (file->contents)
    g_atomic_rc_box_release_full(file->contents, clear_contents);
}

GcvSettings *gcv_settings_copy(GcvSettings *settings) {
  GcvSettings *copy = g_atomic_rc_box_dup(g_atomic_rc_box_get_size(settings), settings);
  for (guint i = 0; i < copy->properties->len; i++) {
    const GcvProperty *property = copy->properties->pdata[i];
    if (property->kind == GCV_PROPERTY_STRING)
      FIELD(char *, copy, property) = g_strdup(FIELD(char *, copy, property));
    if (property->names_file && FIELD(GcvFileSetting, copy, property).contents)
      g_atomic_rc_box_acquire(FIELD(GcvFileSetting, copy, property).contents);
  }
  return copy;
}

static void free_strings(gpointer data) {
  GcvSettings *settings = data;
  for (guint i = 0; i < settings->properties->len; i++) {
    const GcvProperty *property = settings->properties->pdata[i];
    if (property->kind == GCV_PROPERTY_STRING)
      g_free(FIELD(char *, settings, property));
    if (property->names_file)
      release_contents(&FIELD(GcvFileSetting, settings, property));
  }
}

void gcv_settings_unref(gpointer settings) {
  g_atomic_rc_box_release_full(settings, free_strings);
}

static gboolean fields_differ(const GcvProperty *property, gconstpointer a, gconstpointer b) {
  if (property->kind == GCV_PROPERTY_STRING)
    return g_strcmp0(*(char *const *)a, *(char *const *)b) != 0;
  const gboolean is_wide =
      property->kind == GCV_PROPERTY_DOUBLE || property->kind == GCV_PROPERTY_TIME;
  return memcmp(a, b, is_wide ? sizeof(guint64) : sizeof(int)) != 0;
}

static gboolean assign(GcvSettings *settings, guint id, const GValue *value) {
  const GcvProperty *property = settings->properties->pdata[id - 1];
  gpointer field = G_STRUCT_MEMBER_P(settings, property->offset);
  if (property->names_file) {
    release_contents(field);
    ((GcvFileSetting *)field)->contents = g_atomic_rc_box_new0(GBytes *);
  }
  switch (property->kind) {
#define ASSIGN(Type, getter)                                                                       \
  {                                                                                                \
    const Type given = (Type)getter(value);                                                        \
    const gboolean differs = *(Type *)field != given;                                              \
    *(Type *)field = given;                                                                        \
    return differs;                                                                                \
  }
  case GCV_PROPERTY_BOOLEAN:
    ASSIGN(gboolean, g_value_get_boolean)
  case GCV_PROPERTY_INT:
    ASSIGN(int, g_value_get_int)
  case GCV_PROPERTY_DOUBLE:
    ASSIGN(double, g_value_get_double)
  case GCV_PROPERTY_TIME:
    ASSIGN(guint64, g_value_get_uint64)
  case GCV_PROPERTY_ENUM:
    ASSIGN(int, gcv_choices_get_enum)
  case GCV_PROPERTY_FLAGS:
    ASSIGN(int, g_value_get_flags)
  default:
    g_free(*(char **)field);
    *(char **)field = g_value_dup_string(value);
    return TRUE;
  }
}

gboolean gcv_settings_set(GcvSettings *settings, guint id, const GValue *value) {
  const char *before = settings->faults[id - 1];
  const char *fault = settings->faults[id - 1] = gcv_choices_find_fault(value);
  return (!fault && assign(settings, id, value)) || fault != before;
}

void gcv_settings_get(const GcvSettings *settings, guint id, GValue *value) {
  const GcvProperty *property = settings->properties->pdata[id - 1];
  switch (property->kind) {
  case GCV_PROPERTY_BOOLEAN:
    g_value_set_boolean(value, FIELD(gboolean, settings, property));
    break;
  case GCV_PROPERTY_INT:
    g_value_set_int(value, FIELD(int, settings, property));
    break;
  case GCV_PROPERTY_DOUBLE:
    g_value_set_double(value, FIELD(double, settings, property));
    break;
  case GCV_PROPERTY_TIME:
    g_value_set_uint64(value, FIELD(guint64, settings, property));
    break;
  case GCV_PROPERTY_ENUM:
    g_value_set_enum(value, FIELD(int, settings, property));
    break;
  case GCV_PROPERTY_FLAGS:
    g_value_set_flags(value, FIELD(int, settings, property));
    break;
  case GCV_PROPERTY_STRING:
    g_value_set_string(value, FIELD(char *, settings, property));
    break;
  }
}

gboolean gcv_settings_check_ranges(const GcvSettings *settings, GError **error) {
  for (guint i = 0; i < settings->properties->len; i++) {
    const GcvProperty *property = settings->properties->pdata[i];
    if (settings->faults[i]) {
      g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, "%s is %s.", property->name,
                  settings->faults[i]);
      return FALSE;
    }
    if (!has_limits(property))
      continue;
    const double value = property->kind == GCV_PROPERTY_INT ? FIELD(int, settings, property)
                                                            : FIELD(double, settings, property);
    if (value >= property->min && value <= property->max)
      continue;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *limits = describe_limits(property);
    g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS, "%s is %s, but takes %s.",
                property->name, g_ascii_formatd(text, sizeof text, "%.10g", value), limits);
    return FALSE;
  }
  return TRUE;
}

gboolean gcv_settings_have_roi(const GcvSettings *settings) {
  return settings->roi && strpbrk(settings->roi, "0123456789");
}

gboolean gcv_settings_differ_in_caps(const GcvSettings *a, const GcvSettings *b) {
  for (guint i = 0; i < a->properties->len; i++) {
    const GcvProperty *property = a->properties->pdata[i];
    if (property->changes_caps && fields_differ(property, G_STRUCT_MEMBER_P(a, property->offset),
                                                G_STRUCT_MEMBER_P(b, property->offset)))
      return TRUE;
  }
  return a->tagged_direction != b->tagged_direction ||
         gcv_settings_have_roi(a) != gcv_settings_have_roi(b);
}
