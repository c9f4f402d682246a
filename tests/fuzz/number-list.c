/* For libFuzzer: any text is a list or an error, and a list that is printed reads back the same. */
#include "common/image/number-list.h"

#include <math.h>
#include <stdint.h>

static char *print_list(const GcvNumberList *list) {
  GString *text = g_string_new(NULL);
  for (int i = 0; i < gcv_number_list_length(list); i++) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_assert_true(isfinite(list->numbers[i]));
    g_string_append(text, g_ascii_dtostr(number, sizeof number, list->numbers[i]));
    g_string_append_c(text, (i + 1) % list->columns ? ',' : ';');
  }
  return g_string_free(text, FALSE);
}

static void check(const char *text, GcvNumberList *(*parse)(const char *, GError **)) {
  g_autoptr(GError) error = NULL;
  g_autofree GcvNumberList *list = parse(text, &error);
  if (!list) {
    g_assert_true(error && g_utf8_validate(error->message, -1, NULL));
    return;
  }
  g_assert_true(!error && (list->rows == 0) == (list->columns == 0));

  g_autofree char *printed = print_list(list);
  g_autofree GcvNumberList *again = parse(printed, NULL);
  g_assert_true(again && again->rows == list->rows);
  g_assert_cmpmem(again->numbers, gcv_number_list_length(again) * sizeof(double), list->numbers,
                  gcv_number_list_length(list) * sizeof(double));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup((const char *)data, size);
  check(text, gcv_number_list_parse);
  check(text, gcv_number_list_parse_rows);
  return 0;
}
