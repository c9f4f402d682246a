#include "tables.h"

#include <string.h>

#define MARKER_PREFIX "<!-- properties of "
#define MARKER_SUFFIX " -->\n"
#define OF_OPTIONAL_PLUGIN "^cuda(infer|detect|classify)$"
#define TABLE_END "<!-- end of properties -->"

/* These stand once, in their most common form. An element that differs shows its own. */
static const char *const shared_names[] = {
    "backend", "cuda-device-id", "fuse",     "n-threads", "roi",    "depth",       "process-alpha",
    "operand", "ksize-y",        "anchor-x", "anchor-y",  "border", "border-value"};

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *tables_list_elements(void) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  GList *features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "cudavision");
  features = g_list_concat(
      features, gst_registry_get_feature_list_by_plugin(gst_registry_get(), "cudavisioninfer"));
  for (const GList *feature = features; feature; feature = feature->next)
    if (GST_IS_ELEMENT_FACTORY(feature->data))
      g_ptr_array_add(names, gst_object_get_name(feature->data));
  gst_plugin_feature_list_free(features);
  g_ptr_array_sort(names, compare_names);
  return names;
}

/* Reading the plugin */

static int compare_ids(gconstpointer a, gconstpointer b) {
  const GParamSpec *first = *(GParamSpec *const *)a, *second = *(GParamSpec *const *)b;
  const int depths = (int)g_type_depth(second->owner_type) - (int)g_type_depth(first->owner_type);
  return depths ? depths : (int)first->param_id - (int)second->param_id;
}

/* In the order of their declaration, without those of GStreamer's base classes. */
static GPtrArray *list_properties(const char *name) {
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make(name, NULL));
  guint count = 0;
  g_autofree GParamSpec **all = g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
  GPtrArray *own = g_ptr_array_new();
  for (guint i = 0; i < count; i++)
    if (all[i]->owner_type == G_OBJECT_TYPE(element) ||
        (GST_IS_BIN(element) && g_str_has_prefix(g_type_name(all[i]->owner_type), "Gcv")))
      g_ptr_array_add(own, all[i]);
  g_ptr_array_sort(own, compare_ids);
  return own;
}

static GParamSpec *find_property(const char *element, const char *name) {
  g_autoptr(GPtrArray) properties = list_properties(element);
  for (guint i = 0; i < properties->len; i++)
    if (g_str_equal(g_param_spec_get_name(properties->pdata[i]), name))
      return properties->pdata[i];
  return NULL;
}

static char *name_flags(const GFlagsClass *class, guint flags) {
  GString *names = g_string_new(NULL);
  for (const GFlagsValue *flag = class->values; flag->value_nick; flag++)
    if (flags & flag->value)
      g_string_append_printf(names, "%s%s", names->len ? "+" : "", flag->value_nick);
  return g_string_free(names, FALSE);
}

static char *default_of(GParamSpec *spec) {
  const GValue *value = g_param_spec_get_default_value(spec);
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  if (G_VALUE_HOLDS_ENUM(value))
    return g_strdup(
        g_enum_get_value(G_PARAM_SPEC_ENUM(spec)->enum_class, g_value_get_enum(value))->value_nick);
  if (G_VALUE_HOLDS_FLAGS(value))
    return name_flags(G_PARAM_SPEC_FLAGS(spec)->flags_class, g_value_get_flags(value));
  if (G_VALUE_HOLDS_DOUBLE(value))
    return g_strdup(g_ascii_formatd(number, sizeof number, "%g", g_value_get_double(value)));
  if (G_VALUE_HOLDS_UINT64(value))
    return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)g_value_get_uint64(value));
  return G_VALUE_HOLDS_STRING(value) ? g_value_dup_string(value) : gst_value_serialize(value);
}

static gboolean are_alike(GParamSpec *a, GParamSpec *b) {
  if (!a || !b || a->value_type != b->value_type)
    return FALSE;
  g_autofree char *default_a = default_of(a), *default_b = default_of(b);
  return g_str_equal(g_param_spec_get_blurb(a), g_param_spec_get_blurb(b)) &&
         g_strcmp0(default_a, default_b) == 0;
}

/* NULL unless the property is a shared one. */
static GParamSpec *shared_form(const GPtrArray *elements, const char *name) {
  gboolean is_shared = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(shared_names); i++)
    is_shared |= g_str_equal(name, shared_names[i]);
  g_autoptr(GPtrArray) forms = g_ptr_array_new();
  for (guint i = 0; is_shared && i < elements->len; i++)
    g_ptr_array_add(forms, find_property(elements->pdata[i], name));

  GParamSpec *best = NULL;
  int most = 0;
  for (guint i = 0; i < forms->len; i++) {
    int count = 0;
    for (guint other = 0; other < forms->len; other++)
      count += are_alike(forms->pdata[i], forms->pdata[other]);
    best = count > most ? forms->pdata[i] : best;
    most = MAX(most, count);
  }
  return best;
}

/* Ends with zeros; NULL for other types. The values of flags have the same layout. */
static const GEnumValue *choices_of(GParamSpec *spec) {
  if (G_IS_PARAM_SPEC_FLAGS(spec))
    return (const GEnumValue *)G_PARAM_SPEC_FLAGS(spec)->flags_class->values;
  return G_IS_PARAM_SPEC_ENUM(spec) ? G_PARAM_SPEC_ENUM(spec)->enum_class->values : NULL;
}

/* Aliases, which come last and repeat a nick, are left out. */
static gboolean is_listed(const GEnumValue *choices, const GEnumValue *choice) {
  if (!choice || !choice->value_nick)
    return FALSE;
  while (!g_str_equal(choices->value_nick, choice->value_nick))
    choices++;
  return choices == choice;
}

/* Whether most descriptions say more than the value's own name. */
static gboolean are_described(const GEnumValue *choices) {
  int balance = 0;
  for (const GEnumValue *choice = choices; is_listed(choices, choice); choice++) {
    const gboolean is_bare = g_str_equal(choice->value_name, choice->value_nick) ||
                             g_str_has_prefix(choice->value_name, "GST_");
    balance += is_bare ? -1 : 1;
  }
  return balance > 0;
}

/* Writing Markdown */

static void append_cell(GString *out, const char *text) {
  for (const char *at = text; *at; at++)
    g_string_append_printf(out, strchr("|*<", *at) ? "\\%c" : "%c", *at);
  g_string_append(out, " |\n");
}

static const char *kind_of_string(const char *name) {
  if (g_regex_match_simple("^(file|label-file|model)$", name, 0, 0))
    return "path";
  return g_regex_match_simple("^(caption|color|expr|fit|font|interpolation|order|output|text)$",
                              name, 0, 0)
             ? "text"
             : "list";
}

static void append_type(GString *out, GParamSpec *spec) {
  const GEnumValue *choices = choices_of(spec);
  if (are_described(choices))
    g_string_append(out, "see below");
  else if (choices)
    for (const GEnumValue *choice = choices; is_listed(choices, choice); choice++)
      g_string_append_printf(out, "%s`%s`", choice == choices ? "" : ", ", choice->value_nick);
  else if (G_IS_PARAM_SPEC_STRING(spec))
    g_string_append(out, kind_of_string(spec->name));
  else
    g_string_append(out, g_type_name(spec->value_type) + strlen("g"));
}

static void append_tables(GString *out, const GPtrArray *properties) {
  g_autoptr(GString) values = g_string_new(NULL);
  g_string_append(out, "\n| Property | Type | Default | Controllable | Meaning |\n"
                       "|---|---|---|---|---|\n");
  for (guint i = 0; i < properties->len; i++) {
    GParamSpec *spec = properties->pdata[i];
    g_autofree char *initial = default_of(spec);
    g_string_append_printf(out, "| `%s` | ", spec->name);
    append_type(out, spec);
    g_string_append_printf(out, initial ? " | `%s`" : " | %s", initial ? initial : "unset");
    g_string_append_printf(out, " | %s | ", spec->flags & GST_PARAM_CONTROLLABLE ? "yes" : "no");
    append_cell(out, g_param_spec_get_blurb(spec));

    const GEnumValue *choices = are_described(choices_of(spec)) ? choices_of(spec) : NULL;
    for (const GEnumValue *choice = choices; choice && is_listed(choices, choice); choice++) {
      g_string_append_printf(values, "| `%s=%s` | ", spec->name, choice->value_nick);
      append_cell(values, choice->value_name);
    }
  }
  if (values->len)
    g_string_append_printf(out, "\n| Value | Meaning |\n|---|---|\n%s", values->str);
}

static void append_shared(GString *out, const GPtrArray *elements) {
  g_autoptr(GPtrArray) properties = g_ptr_array_new();
  for (gsize i = 0; i < G_N_ELEMENTS(shared_names); i++) {
    GParamSpec *spec = shared_form(elements, shared_names[i]);
    if (spec)
      g_ptr_array_add(properties, spec);
  }
  append_tables(out, properties);
}

static void append_element(GString *out, const GPtrArray *elements, const char *name) {
  g_autoptr(GPtrArray) all = list_properties(name), own = g_ptr_array_new();
  g_autoptr(GString) shared = g_string_new(NULL);
  for (guint i = 0; i < all->len; i++) {
    GParamSpec *spec = all->pdata[i];
    if (are_alike(spec, shared_form(elements, spec->name)))
      g_string_append_printf(shared, "%s`%s`", shared->len ? ", " : "", spec->name);
    else
      g_ptr_array_add(own, spec);
  }
  append_tables(out, own);
  if (shared->len)
    g_string_append_printf(out, "\n[Shared properties](../elements.md#shared-properties): %s.\n",
                           shared->str);
}

char *tables_update(const char *text) {
  g_autoptr(GPtrArray) elements = tables_list_elements();
  g_autoptr(GString) out = g_string_new(NULL);
  for (const char *marker; (marker = strstr(text, MARKER_PREFIX));) {
    const char *start = marker + strlen(MARKER_PREFIX), *stop = strstr(start, MARKER_SUFFIX);
    const char *end = stop ? strstr(stop, TABLE_END) : NULL;
    if (!end)
      return NULL;
    g_autofree char *name = g_strndup(start, stop - start);
    g_string_append_len(out, text, stop + strlen(MARKER_SUFFIX) - text);
    if (g_str_equal(name, SHARED_TABLE))
      append_shared(out, elements);
    else if (g_ptr_array_find_with_equal_func(elements, name, g_str_equal, NULL))
      append_element(out, elements, name);
    else if (g_regex_match_simple(OF_OPTIONAL_PLUGIN, name, 0, 0))
      g_string_append_len(out, stop + strlen(MARKER_SUFFIX),
                          end - stop - (int)strlen(MARKER_SUFFIX) - 1);
    else
      return NULL;
    g_string_append_c(out, '\n');
    text = end;
  }
  return g_strconcat(out->str, text, NULL);
}
