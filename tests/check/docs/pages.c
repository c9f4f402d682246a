#include "pages.h"

#include <string.h>

char *page_file(const char *page) {
  /* The programs may have been built on another machine, and run from a copy of the tree. */
  const gboolean is_in_root = g_file_test("docs/elements.md", G_FILE_TEST_EXISTS);
  return g_build_filename(is_in_root ? "." : SOURCE_ROOT, page, NULL);
}

char *page_read(const char *page) {
  g_autofree char *file = page_file(page);
  char *text = NULL;
  g_file_get_contents(file, &text, NULL, NULL);
  return text;
}

static void add_pages(GPtrArray *pages, const char *path) {
  g_autofree char *file = page_file(path);
  g_autoptr(GDir) directory = g_dir_open(file, 0, NULL);
  if (g_str_has_suffix(path, ".md") && g_file_test(file, G_FILE_TEST_IS_REGULAR))
    g_ptr_array_add(pages, g_strdup(path));
  for (const char *name; directory && (name = g_dir_read_name(directory));) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    add_pages(pages, child);
  }
}

static int compare_paths(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *pages_list(void) {
  GPtrArray *pages = g_ptr_array_new_with_free_func(g_free);
  add_pages(pages, "README.md");
  add_pages(pages, "docs");
  g_ptr_array_sort(pages, compare_paths);
  return pages;
}
