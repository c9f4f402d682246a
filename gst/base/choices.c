/* GObject drops a value that an enumeration lacks, and gst-launch refuses it without naming the
 * others. So our properties let any value through, and the settings keep it for an error. */
#include "gst/base/settings.h"

#include <string.h>

/* A word that names no value travels as this plus its quark. */
#define UNKNOWN_WORD 0x40000000
#define LONGEST_WORD 64

/* Names */

/* For the types whose name holds `type`. With no nick, the first name goes before every nick that
 * is not among the others. A name with a number of its own ends in it. */
static const struct {
  const char *type, *nick, *names;
} aliases[] = {
    {"Border", NULL, "BORDER_ auto"},
    {"Border", "reflect-101", "BORDER_REFLECT101 BORDER_DEFAULT"},
    {"Interpolation", NULL, "INTER_ lanczos antialias"},
    {"Interpolation", "linear", "bilinear"},
    {"Interpolation", "cubic", "bicubic"},
    {"Interpolation", "lanczos", "INTER_LANCZOS4 lanczos4"},
    {"ChromaFilter", "linear", "bilinear"},
    {"Morphology", NULL, "MORPH_"},
    {"MatchMethod", NULL, "TM_"},
    {"FlowWindow", "gaussian", "OPTFLOW_FARNEBACK_GAUSSIAN"},
    {"Colormap", NULL, "COLORMAP_ none"},
    {"ThresholdType", NULL, "THRESH_ to-zero to-zero-inv"},
    {"ThresholdType", "to-zero", "THRESH_TOZERO"},
    {"ThresholdType", "to-zero-inv", "THRESH_TOZERO_INV"},
    {"ThresholdMethod", "otsu", "THRESH_OTSU"},
    {"ThresholdMethod", "adaptive-mean", "ADAPTIVE_THRESH_MEAN_C"},
    {"ThresholdMethod", "adaptive-gaussian", "ADAPTIVE_THRESH_GAUSSIAN_C"},
    {"EqualizeMethod", "min-max", "NORM_MINMAX"},
    {"ArithOp", "eq", "CMP_EQ"},
    {"ArithOp", "ne", "CMP_NE"},
    {"ArithOp", "lt", "CMP_LT"},
    {"ArithOp", "le", "CMP_LE"},
    {"ArithOp", "gt", "CMP_GT"},
    {"ArithOp", "ge", "CMP_GE"},
    {"ArithOp", "and", "bitwise_and"},
    {"ArithOp", "or", "bitwise_or"},
    {"ArithOp", "xor", "bitwise_xor"},
    {"ArithOp", "not", "bitwise_not"},
    {"ArithOp", "convert", "convertTo"},
    {"ArithOp", "add-weighted", "addWeighted"},
    {"ArithOp", "to-polar", "cartToPolar"},
    {"ArithOp", "to-cartesian", "polarToCart"},
    {"BlurType", "gaussian", "GaussianBlur"},
    {"BlurType", "box", "blur boxFilter"},
    {"BlurType", "median", "medianBlur"},
    {"BlurType", "bilateral", "bilateralFilter"},
    {"Depth", "u8", "CV_8U uint8"},
    {"Depth", "s8", "CV_8S int8"},
    {"Depth", "u16", "CV_16U uint16"},
    {"Depth", "s16", "CV_16S int16"},
    {"Depth", "s32", "CV_32S int32"},
    {"Depth", "f16", "CV_16F float16 fp16"},
    {"Depth", "f32", "CV_32F float32 fp32"},
    {"Depth", "f64", "CV_64F float64"},
    {"TensorLayout", "planar", "DNN_LAYOUT_NCHW NCHW CHW"},
    {"TensorLayout", "interleaved", "DNN_LAYOUT_NHWC NHWC HWC"},
    {"TensorOrder", "gray", "grey"},
    {"Fit", "stretch", "DNN_PMODE_NULL"},
    {"Fit", "crop", "DNN_PMODE_CROP_CENTER"},
    {"Fit", "letterbox", "DNN_PMODE_LETTERBOX"},
    {"LensModel", "pinhole", "plumb_bob rational_polynomial"},
    {"LensModel", "fisheye", "equidistant"},
    {"ColorTarget", "gray",
     "grey COLOR_BGR2GRAY COLOR_RGB2GRAY=7 COLOR_BGRA2GRAY=10 COLOR_RGBA2GRAY=11"},
    {"ColorTarget", "rgb",
     "COLOR_BGR2RGB COLOR_GRAY2RGB COLOR_RGBA2RGB COLOR_HSV2RGB=55 COLOR_HLS2RGB=61 "
     "COLOR_Lab2RGB=57 COLOR_YCrCb2RGB=39 COLOR_YUV2RGB COLOR_YUV2RGB_NV12=90 "
     "COLOR_YUV2RGB_I420=100"},
    {"ColorTarget", "bgr",
     "COLOR_RGB2BGR COLOR_GRAY2BGR COLOR_BGRA2BGR COLOR_HSV2BGR=54 COLOR_HLS2BGR=60 "
     "COLOR_Lab2BGR=56 COLOR_YCrCb2BGR=38 COLOR_YUV2BGR COLOR_YUV2BGR_NV12=91 "
     "COLOR_YUV2BGR_I420=101"},
    {"ColorTarget", "rgba", "COLOR_BGR2RGBA COLOR_RGB2RGBA COLOR_YUV2RGBA_NV12"},
    {"ColorTarget", "bgra", "COLOR_BGR2BGRA COLOR_RGB2BGRA COLOR_YUV2BGRA_NV12"},
    {"ColorTarget", "hsv", "COLOR_BGR2HSV COLOR_RGB2HSV=41"},
    {"ColorTarget", "hsv-full", "COLOR_BGR2HSV_FULL COLOR_RGB2HSV_FULL=67"},
    {"ColorTarget", "hls", "COLOR_BGR2HLS COLOR_RGB2HLS=53"},
    {"ColorTarget", "hls-full", "COLOR_BGR2HLS_FULL COLOR_RGB2HLS_FULL=69"},
    {"ColorTarget", "xyz", "COLOR_BGR2XYZ COLOR_RGB2XYZ=33"},
    {"ColorTarget", "ycrcb", "COLOR_BGR2YCrCb COLOR_RGB2YCrCb=37"},
    {"ColorTarget", "yuv", "COLOR_BGR2YUV COLOR_RGB2YUV=83"},
    {"ColorTarget", "lab", "COLOR_BGR2Lab COLOR_RGB2Lab=45"},
    {"ColorTarget", "luv", "COLOR_BGR2Luv COLOR_RGB2Luv=51"},
    {"VideoOrientation", "90r", "ROTATE_90_CLOCKWISE clockwise 90"},
    {"VideoOrientation", "180", "ROTATE_180"},
    {"VideoOrientation", "90l", "ROTATE_90_COUNTERCLOCKWISE counterclockwise 270"},
    {"VideoOrientation", "horiz", "horizontal horizontal-flip"},
    {"VideoOrientation", "vert", "vertical vertical-flip"},
    {"VideoOrientation", "ul-lr", "transpose"},
    {"VideoOrientation", "identity", "none"},
};

static GPtrArray *list_aliases(const char *type_name, const char *nick) {
  GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
  for (gsize i = 0; i < G_N_ELEMENTS(aliases); i++) {
    if (!strstr(type_name, aliases[i].type))
      continue;
    g_auto(GStrv) names = g_strsplit(aliases[i].names, " ", -1);
    if (!aliases[i].nick && !g_strv_contains((const char *const *)names, nick)) {
      g_autofree char *upper = g_strdelimit(g_ascii_strup(nick, -1), "-", '_');
      g_ptr_array_add(found, g_strconcat(names[0], upper, NULL));
    }
    for (char **name = names; *name && g_strcmp0(aliases[i].nick, nick) == 0; name++)
      g_ptr_array_add(found, g_strdup(*name));
  }
  return found;
}

/* Letters and digits in lower case, with no namespace such as cv2. before them. */
static char *simplify(const char *word) {
  GString *simple = g_string_new(NULL);
  for (const char *at = word; *at; at++) {
    if (*at == '.' || *at == ':')
      g_string_truncate(simple, 0);
    else if (g_ascii_isalnum(*at))
      g_string_append_c(simple, g_ascii_tolower(*at));
  }
  return g_string_free(simple, FALSE);
}

/* Caps say what the source of a colour conversion is, and how many channels a type has. */
static char *drop_what_caps_say(const char *simple) {
  static const char *const rules[][2] = {
      {"^(?:color)?(?:(?:bgr|rgb)a?(?:555|565)?|gray|hsv|hls|xyz|ycrcb|yuv(?:420s?p)?|lab|luv|"
       "bayer[bgr]+)2(bgra?|rgba?|gray)(?:full|nv12|nv21|i?420|iyuv|yv12|yuy2|yuyv|uyvy|yvyu)?$",
       "\\1"},
      {"^(?:color)?(?:bgr|rgb)a?2(\\w+)$", "\\1"},
      {"^(cv\\d+[usf])c[1-4]$", "\\1"}};
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
    g_autoptr(GRegex) rule = g_regex_new(rules[i][0], 0, 0, NULL);
    if (g_regex_match(rule, simple, 0, NULL))
      return g_regex_replace(rule, simple, -1, 0, rules[i][1], 0, NULL);
  }
  return g_strdup(simple);
}

static gboolean is_spelled(gconstpointer name, gconstpointer simple) {
  g_autofree char *bare = g_strndup(name, strcspn(name, "=")), *own = simplify(bare);
  return strcmp(own, simple) == 0;
}

/* Of an enumeration or of flags, whose values have the same layout. */
static const GEnumValue *values_of(GType type, guint *count) {
  gpointer klass = g_type_class_peek(type);
  *count =
      G_TYPE_IS_ENUM(type) ? ((GEnumClass *)klass)->n_values : ((GFlagsClass *)klass)->n_values;
  return G_TYPE_IS_ENUM(type) ? ((GEnumClass *)klass)->values
                              : (const GEnumValue *)((GFlagsClass *)klass)->values;
}

static gboolean is_value(GType type, gint64 number) {
  gpointer klass = g_type_class_peek(type);
  return G_TYPE_IS_ENUM(type) ? number == (int)number && g_enum_get_value(klass, (int)number)
                              : !(number & ~(gint64)((GFlagsClass *)klass)->mask);
}

/* As GStreamer reads any enumeration. */
static gboolean find_exactly(GType type, const char *word, int *found) {
  guint count = 0;
  for (const GEnumValue *value = values_of(type, &count); value->value_name; value++) {
    *found = value->value;
    if (g_str_equal(word, value->value_nick) || g_str_equal(word, value->value_name))
      return TRUE;
  }
  char *end = NULL;
  const gint64 number = g_ascii_strtoll(word, &end, 0);
  *found = (int)number;
  return !*end && is_value(type, number);
}

static gboolean find_loosely(GType type, const char *word, int *found) {
  if (*word && find_exactly(type, word, found))
    return TRUE;
  /* Constants that are joined, or a negative number, would otherwise read as their last part. */
  if (strpbrk(word, "+|,") || word[0] == '-')
    return FALSE;
  g_autofree char *simple = simplify(word), *wanted = drop_what_caps_say(simple);
  guint count = 0;
  const GEnumValue *values = values_of(type, &count);
  for (guint i = 0; i < count; i++) {
    g_autoptr(GPtrArray) names = list_aliases(g_type_name(type), values[i].value_nick);
    g_ptr_array_add(names, g_strdup(values[i].value_nick));
    *found = values[i].value;
    if (g_ptr_array_find_with_equal_func(names, wanted, is_spelled, NULL))
      return TRUE;
  }
  return FALSE;
}

static gboolean find_flags(GType type, const char *text, int *found) {
  g_auto(GStrv) words = g_strsplit_set(text, "+|,; \t\r\n[](){}'\"", -1);
  *found = 0;
  for (char **word = words; *word; word++) {
    int flag = 0;
    if (**word && !find_loosely(type, *word, &flag))
      return FALSE;
    *found |= flag;
  }
  return TRUE;
}

/* Properties */

static void accept_any_value(gpointer klass, gpointer unused) {
  G_PARAM_SPEC_CLASS(klass)->value_validate = NULL;
}

static GType lenient_spec_type(GType value_type) {
  const gboolean is_enum = G_TYPE_IS_ENUM(value_type);
  const char *name = is_enum ? "GcvParamEnum" : "GcvParamFlags";
  const GType known = g_type_from_name(name);
  return known ? known
               : g_type_register_static_simple(
                     is_enum ? G_TYPE_PARAM_ENUM : G_TYPE_PARAM_FLAGS, name,
                     sizeof(GParamSpecClass), accept_any_value,
                     is_enum ? sizeof(GParamSpecEnum) : sizeof(GParamSpecFlags), NULL, 0);
}

/* video-direction has GStreamer's own type, which must stay as it is for other elements. */
static gboolean deserialize(GValue *value, const char *text, GParamSpec *spec) {
  const GType type = G_VALUE_TYPE(value);
  g_type_class_unref(g_type_class_ref(type));
  const gboolean is_ours = spec && G_PARAM_SPEC_TYPE(spec) == lenient_spec_type(type);
  int number = 0;
  const gboolean is_known = G_TYPE_IS_FLAGS(type) ? find_flags(type, text, &number)
                            : is_ours             ? find_loosely(type, text, &number)
                                                  : find_exactly(type, text, &number);
  if (!is_known && !is_ours)
    return FALSE;
  if (!is_known) {
    g_autofree char *word = g_utf8_make_valid(text, (gssize)strnlen(text, LONGEST_WORD));
    number = UNKNOWN_WORD + (int)g_quark_from_string(word);
  }
  if (G_TYPE_IS_ENUM(type))
    g_value_set_enum(value, number);
  else
    g_value_set_flags(value, number);
  return TRUE;
}

/* Python finds a name only among the values themselves. */
GType gcv_choices_register_enum(const char *type_name, const GEnumValue *choices) {
  GArray *values = g_array_new(TRUE, TRUE, sizeof(GEnumValue));
  for (const GEnumValue *choice = choices; choice->value_nick; choice++)
    g_array_append_val(values, *choice);
  const guint n_choices = values->len;
  for (const GEnumValue *choice = choices; choice->value_nick; choice++) {
    g_autoptr(GPtrArray) names = list_aliases(type_name, choice->value_nick);
    for (guint i = 0; i < names->len; i++) {
      g_auto(GStrv) parts = g_strsplit(names->pdata[i], "=", 2);
      const GEnumValue alias = {parts[1] ? (int)g_ascii_strtoll(parts[1], NULL, 10) : choice->value,
                                g_intern_string(parts[0]), choice->value_nick};
      g_array_append_val(values, alias);
    }
  }
  const GType type = g_enum_register_static(type_name, (GEnumValue *)g_array_free(values, FALSE));
  /* Control bindings and menus pick among the first n_values, and names are found beyond. */
  ((GEnumClass *)g_type_class_ref(type))->n_values = n_choices;
  gst_type_mark_as_plugin_api(type, 0);
  return type;
}

GParamSpec *gcv_choices_new_spec(const char *name, const char *blurb, GType type, int initial,
                                 GParamFlags flags) {
  const GQuark table_key = g_quark_from_static_string("gcv-value-table");
  if (!g_type_get_qdata(type, table_key)) {
    const GstValueTable table = {type, .deserialize_with_pspec = deserialize};
    g_type_set_qdata(type, table_key, g_memdup2(&table, sizeof table));
    gst_value_register(g_type_get_qdata(type, table_key));
  }
  GParamSpec *spec = g_param_spec_internal(lenient_spec_type(type), name, name, blurb, flags);
  spec->value_type = type;
  if (G_TYPE_IS_ENUM(type)) {
    G_PARAM_SPEC_ENUM(spec)->enum_class = g_type_class_ref(type);
    G_PARAM_SPEC_ENUM(spec)->default_value = initial;
  } else {
    G_PARAM_SPEC_FLAGS(spec)->flags_class = g_type_class_ref(type);
    G_PARAM_SPEC_FLAGS(spec)->default_value = initial;
  }
  return spec;
}

int gcv_choices_get_enum(const GValue *value) {
  GEnumClass *klass = g_type_class_peek(G_VALUE_TYPE(value));
  const char *nick = g_enum_get_value(klass, g_value_get_enum(value))->value_nick;
  return g_enum_get_value_by_nick(klass, nick)->value;
}

const char *gcv_choices_find_fault(const GValue *value) {
  if (!G_VALUE_HOLDS_ENUM(value) && !G_VALUE_HOLDS_FLAGS(value))
    return NULL;
  const int number =
      G_VALUE_HOLDS_ENUM(value) ? g_value_get_enum(value) : (int)g_value_get_flags(value);
  if (is_value(G_VALUE_TYPE(value), number))
    return NULL;
  const char *word = number > UNKNOWN_WORD ? g_quark_to_string(number - UNKNOWN_WORD) : NULL;
  g_autoptr(GString) fault = g_string_new(NULL);
  if (word)
    g_string_printf(fault, "\"%s\"", word);
  else
    g_string_printf(fault, "%d", number);

  guint count = 0;
  const GEnumValue *values = values_of(G_VALUE_TYPE(value), &count);
  const char *last = G_VALUE_HOLDS_ENUM(value) ? " or " : " and ";
  g_string_append(fault, G_VALUE_HOLDS_ENUM(value) ? ", but takes " : ", but takes any of ");
  for (guint i = 0; i < count; i++)
    g_string_append_printf(fault, "%s%s",
                           i == 0          ? ""
                           : i + 1 < count ? ", "
                                           : last,
                           values[i].value_nick);
  return g_intern_string(fault->str);
}
