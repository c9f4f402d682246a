/* Properties that the object keeps by itself, for g_object_get(). */
#pragma once

#include <gst/gst.h>

typedef struct {
  const char *name, *blurb;
  GType type;               /* a boolean, an int, a double, a uint64, a string or an enumeration */
  double initial, min, max; /* a number outside them is an error, and not just ignored */
  gboolean is_live;         /* else it counts from the next start */
} GcvOption;

/* The list ends with zeros. */
void gcv_options_install(GObjectClass *klass, const GcvOption *options);
gboolean gcv_options_check(gpointer object, GError **error);
double gcv_option_get_number(gpointer object, const char *name);
/* NULL if it is unset or blank. */
char *gcv_option_get_text(gpointer object, const char *name);
