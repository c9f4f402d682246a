/* cudaexpr: the user's own formula for each pixel. */
#include "common/ops/formula/formula.h"
#include "gst/base/element.h"
#include "gst/base/settings.h"

typedef struct {
  GcvSettings shared;
  char *text;
  double parameters[GCV_N_PARAMETERS];
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
#define PARAMETER(number)                                                                          \
  {                                                                                                \
    "p" #number, "A number for the formula", GCV_PROPERTY_DOUBLE, AT(parameters[number]), 0,       \
        GCV_ANY_NUMBER                                                                             \
  }

static const GcvProperty properties[] = {
    {"expr", "A formula for each channel, split by semicolons; unset changes nothing",
     GCV_PROPERTY_STRING, AT(text), .changes_caps = TRUE},
    PARAMETER(0),
    PARAMETER(1),
    PARAMETER(2),
    PARAMETER(3),
    PARAMETER(4),
    PARAMETER(5),
    PARAMETER(6),
    PARAMETER(7),
    {0}};

static gboolean is_unset(const char *text) {
  return !text || !text[strspn(text, " \t\r\n")];
}

/* Negotiation asks for each type in turn, and a controller rebuilds for each frame. The result
 * lasts until this thread's next call. */
static const GcvFormula *parse(const char *text, GError **error) {
  static GPrivate last_text = G_PRIVATE_INIT(g_free), last_formula = G_PRIVATE_INIT(g_free);
  if (g_strcmp0(text, g_private_get(&last_text)) != 0 || (error && !g_private_get(&last_formula))) {
    g_private_replace(&last_text, g_strdup(text));
    g_private_replace(&last_formula, gcv_formula_parse(text, error));
  }
  return g_private_get(&last_formula);
}

/* A bad formula negotiates, so that its error can give the column. */
static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  const GcvFormula *formula = parse(((const Settings *)settings)->text, NULL);
  if (formula)
    gcv_formula_list_outputs(formula, in, settings->depth, gcv_settings_have_roi(settings),
                             outputs);
  else
    gcv_type_list_add(outputs, in);
}

static gboolean build_expr(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  if (is_unset(settings->text)) {
    gcv_build_output_unchanged(build);
    return settings->shared.depth == GCV_DEPTH_SAME || gcv_build_refuse(build, "depth needs expr.");
  }
  const GcvFormula *formula = parse(settings->text, &build->error);
  return formula && gcv_build_formula(build, formula, settings->parameters);
}

const GcvElement gcv_expr_element = {
    .name = "cudaexpr",
    .type_name = "GcvExpr",
    .title = "Expression",
    .description = "Computes your own formula for each pixel",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_DEPTH | GCV_HAS_OPERAND,
    .properties = properties,
    .build = build_expr,
    .list_outputs = list_outputs,
};
