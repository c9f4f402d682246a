/* Property tables, generated from the plugin. A page asks for one with the two lines
 *
 *   <!-- properties of NAME -->
 *   <!-- end of properties -->
 *
 * where NAME is an element, or "several elements" for the shared properties. */
#pragma once

#include <gst/gst.h>

#define TABLE_START "<!-- properties of %s -->\n"
#define SHARED_TABLE "several elements"

/* The names of the plugin's elements, sorted. None if it is not on GST_PLUGIN_PATH. */
GPtrArray *tables_list_elements(void);
/* A page's text with its tables up to date. NULL if a marker names no element, or has no end. */
char *tables_update(const char *text);
