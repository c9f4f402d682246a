/* Lists as users type them: numbers split by commas or spaces, and rows by semicolons. */
#pragma once

#include <glib.h>

typedef struct {
  int rows, columns;
  double numbers[];
} GcvNumberList;

/* Text that is NULL or holds no number gives a list of no rows. Free with g_free(). */
GcvNumberList *gcv_number_list_parse(const char *text, GError **error);
/* For a list whose shape matters: unless semicolons give it equal rows, each line is a row too. */
GcvNumberList *gcv_number_list_parse_rows(const char *text, GError **error);

static inline int gcv_number_list_length(const GcvNumberList *list) {
  return list->rows * list->columns;
}
