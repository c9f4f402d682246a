/* A user's formula, as a list of terms. Nothing of its text goes any further. */
#pragma once

#include "common/graph/build.h"

#define GCV_MAX_FORMULA 4096
#define GCV_MAX_NESTING 64
#define GCV_N_PARAMETERS 8

typedef enum {
  GCV_VARIABLE_RGB = 0,
  GCV_VARIABLE_ALPHA = 3,
  GCV_VARIABLE_YUV = 4,
  GCV_VARIABLE_NUMBERED = 7,
  GCV_VARIABLE_OPERAND = 11, /* all of those again */
  GCV_VARIABLE_MASK = 2 * GCV_VARIABLE_OPERAND,
  GCV_VARIABLE_X,
  GCV_VARIABLE_Y,
  GCV_VARIABLE_WIDTH,
  GCV_VARIABLE_HEIGHT,
  GCV_VARIABLE_TIME,
  GCV_VARIABLE_FRAME,
  GCV_VARIABLE_PARAMETER,
  GCV_N_VARIABLES = GCV_VARIABLE_PARAMETER + GCV_N_PARAMETERS
} GcvVariable;

typedef enum { GCV_TERM_NUMBER, GCV_TERM_VARIABLE, GCV_TERM_STEP } GcvTermKind;

/* No two are equal, and each comes after its inputs. */
typedef struct {
  GcvTermKind kind;
  int id; /* a GcvVariable or a GcvStep */
  int n_inputs, inputs[GCV_MAX_STEP_INPUTS];
  float number;
} GcvTerm;

typedef struct {
  guint64 variables; /* a bit for each that it names */
  int n_outputs, outputs[GCV_MAX_CHANNELS];
  int n_terms;
  GcvTerm terms[];
} GcvFormula;

/* Free with g_free(). An error gives the column. */
GcvFormula *gcv_formula_parse(const char *text, GError **error);
const char *gcv_variable_name(GcvVariable variable);

/* The types that its outputs make. depth may be GCV_DEPTH_SAME. Inside a roi, RGB goes back to YUV.
 */
void gcv_formula_list_outputs(const GcvFormula *formula, const GcvType *in, int depth,
                              gboolean has_roi, GcvTypeList *outputs);
gboolean gcv_build_formula(GcvBuild *build, const GcvFormula *formula, const double *parameters);
