/* Lists as users type them, with numbers split by commas or spaces and rows by semicolons, and as
 * they paste them from Python, NumPy, OpenCV, calibration files and spreadsheets. */
#pragma once

#include <glib.h>

typedef struct {
  int rows, columns;
  double numbers[];
} GcvNumberList;

/* Text that is NULL or holds no number gives a list of no rows. Free with g_free(). */
GcvNumberList *gcv_number_list_parse(const char *text, GError **error);
/* For a list whose shape matters: unless semicolons or brackets give it rows, its lines do. */
GcvNumberList *gcv_number_list_parse_rows(const char *text, GError **error);
void gcv_number_list_transpose(GcvNumberList *list);

static inline int gcv_number_list_length(const GcvNumberList *list) {
  return list->rows * list->columns;
}
