/* The docs: their pipelines run, their tables match the plugin, and their links lead somewhere. */
#include "examples.h"
#include "pages.h"
#include "tables.h"
#include "tests/check/support/support.h"

#define INDEX "docs/elements.md"

static GPtrArray *examples;

static const char *text_of(const char *page) {
  test_describe("%s", page);
  const char *text = test_keep(page_read(page), g_free);
  if (!text)
    test_abort("cannot read %s", page);
  return text;
}

static void pipeline(int variant) {
  if (examples->len == 0)
    test_abort("found no pipeline: run this from the repository's root");
  example_run(examples->pdata[variant]);
}

static void tables_are_up_to_date(int variant) {
  g_autoptr(GPtrArray) pages = pages_list();
  test_expect(strstr(text_of(INDEX), test_format(TABLE_START, SHARED_TABLE)), "no shared table");
  for (guint i = 0; i < pages->len; i++) {
    const char *text = text_of(pages->pdata[i]);
    g_autofree char *updated = tables_update(text);
    test_expect(g_strcmp0(text, updated) == 0,
                "a table is out of date: run `./run ninja -C .run/build docs-tables`");
  }
}

static gboolean has_example(const char *page, const char *element) {
  for (guint i = 0; i < examples->len; i++) {
    const Example *example = examples->pdata[i];
    if (g_str_has_prefix(example->place, page) && strstr(example->command, element))
      return TRUE;
  }
  return FALSE;
}

static void every_element_has_a_page(int variant) {
  g_autoptr(GPtrArray) elements = tables_list_elements();
  test_expect(elements->len > 0, "the plugin is not on GST_PLUGIN_PATH");
  for (guint i = 0; i < elements->len; i++) {
    const char *name = elements->pdata[i], *page = test_format("docs/elements/%s.md", name);
    test_expect(strstr(text_of(INDEX), test_format("(elements/%s.md)", name)), "no link to %s",
                name);
    test_expect(strstr(text_of(page), test_format(TABLE_START, name)), "no property table");
    test_expect(has_example(page, name), "no pipeline");
  }
}

/* An anchor is its heading in lower case, with hyphens for spaces and no other punctuation. */
static gboolean has_heading(const char *text, const char *anchor) {
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line; line++) {
    g_autoptr(GString) own = g_string_new(NULL);
    for (const char *at = *line + strspn(*line, "# "); **line == '#' && *at; at++)
      if (g_ascii_isalnum(*at) || strchr(" -_", *at))
        g_string_append_c(own, *at == ' ' ? '-' : g_ascii_tolower(*at));
    if (g_str_equal(own->str, anchor))
      return TRUE;
  }
  return FALSE;
}

static void check_link(const char *page, const char *path, const char *anchor) {
  g_autofree char *directory = g_path_get_dirname(page);
  const char *target = *path ? test_format("%s/%s", directory, path) : page;
  g_autofree char *file = page_file(target), *text = page_read(target);
  test_expect(g_file_test(file, G_FILE_TEST_EXISTS), "there is no %s", target);
  test_expect(!text || !*anchor || has_heading(text, anchor), "%s has no #%s", target, anchor);
}

static void links_lead_somewhere(int variant) {
  g_autoptr(GRegex) link = g_regex_new("\\]\\(([^():# ]*)#?([^(): ]*)\\)", 0, 0, NULL);
  g_autoptr(GPtrArray) pages = pages_list();
  int n_links = 0;
  for (guint i = 0; i < pages->len; i++) {
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(link, text_of(pages->pdata[i]), 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL), n_links++) {
      g_autofree char *path = g_match_info_fetch(match, 1), *anchor = g_match_info_fetch(match, 2);
      check_link(pages->pdata[i], path, anchor);
    }
  }
  test_expect(n_links > 0, "found no links");
}

int main(int argc, char **argv) {
  examples = examples_list();
  const TestCase cases[] = {
      {"pipeline", pipeline, (int)examples->len},
      {"tables_are_up_to_date", tables_are_up_to_date},
      {"every_element_has_a_page", every_element_has_a_page},
      {"links_lead_somewhere", links_lead_somewhere},
  };
  return test_main(argc, argv, cases, G_N_ELEMENTS(cases));
}
