/* For libFuzzer: any text is an error with a column, or terms that each follow their inputs. */
#include "common/ops/formula/formula.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup((const char *)data, size);
  g_autoptr(GError) error = NULL;
  g_autofree GcvFormula *formula = gcv_formula_parse(text, &error);
  if (!formula) {
    g_assert_true(error && g_str_has_prefix(error->message, "expr, column ") &&
                  g_utf8_validate(error->message, -1, NULL));
    return 0;
  }
  g_assert_true(formula->n_outputs >= 1 && formula->n_outputs <= GCV_MAX_CHANNELS);
  for (int i = 0; i < formula->n_outputs; i++)
    g_assert_true(formula->outputs[i] >= 0 && formula->outputs[i] < formula->n_terms);
  for (int i = 0; i < formula->n_terms; i++)
    for (int k = 0; k < formula->terms[i].n_inputs; k++)
      g_assert_true(formula->terms[i].inputs[k] >= 0 && formula->terms[i].inputs[k] < i);
  return 0;
}
