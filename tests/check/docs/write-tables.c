/* Brings the property tables of the docs up to date with the plugin. */
#include <stdlib.h>

#include "pages.h"
#include "tables.h"

static gboolean update_page(const char *page) {
  g_autofree char *text = page_read(page), *file = page_file(page);
  g_autofree char *updated = text ? tables_update(text) : NULL;
  if (!updated) {
    g_printerr("%s is unreadable, or has a table with no end or of an unknown element.\n", page);
    return FALSE;
  }
  if (g_str_equal(text, updated))
    return TRUE;
  g_autoptr(GError) error = NULL;
  if (!g_file_set_contents(file, updated, -1, &error)) {
    g_printerr("%s\n", error->message);
    return FALSE;
  }
  g_print("Updated %s\n", page);
  return TRUE;
}

int main(int argc, char **argv) {
  gst_init(&argc, &argv);
  g_autoptr(GPtrArray) elements = tables_list_elements(), pages = pages_list();
  if (elements->len == 0) {
    g_printerr("The plugin is not on GST_PLUGIN_PATH.\n");
    return EXIT_FAILURE;
  }
  gboolean succeeded = TRUE;
  for (guint i = 0; i < pages->len; i++)
    succeeded &= update_page(pages->pdata[i]);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
