#include "examples.h"

#include <string.h>

#include "pages.h"

#define NEEDS_GPU "<!-- needs a GPU -->"
#define FAILS_PREFIX "<!-- fails with: "
#define COMMENT_END " -->"

static void free_example(gpointer data) {
  Example *example = data;
  g_free(example->place);
  g_free(example->heading);
  g_free(example->command);
  g_free(example->expected_error);
  g_free(example);
}

static Example *new_example(const char *page, int line, const char *heading, const char *command,
                            const char *note) {
  Example *example = g_new0(Example, 1);
  example->place = g_strdup_printf("%s:%d", page, line);
  example->heading = g_strdup(heading);
  example->command = g_strdup(command);
  example->needs_gpu = g_str_equal(note, NEEDS_GPU);
  if (g_str_has_prefix(note, FAILS_PREFIX) && g_str_has_suffix(note, COMMENT_END))
    example->expected_error =
        g_strndup(note + strlen(FAILS_PREFIX), strlen(note) - strlen(FAILS_PREFIX COMMENT_END));
  return example;
}

/* Joins the lines that backslashes continue, and leaves the index on the last. */
static char *read_command(char **lines, int *index) {
  GString *command = g_string_new(lines[*index]);
  while (g_str_has_suffix(command->str, "\\") && lines[*index + 1]) {
    g_string_truncate(command, command->len - 1);
    g_string_append(command, lines[++*index]);
  }
  return g_string_free(command, FALSE);
}

static void add_examples(GPtrArray *examples, const char *page) {
  g_autofree char *text = page_read(page);
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  const char *note = "", *heading = "";
  gboolean is_in_block = FALSE;
  for (int i = 0; lines[i]; i++) {
    const char *line = g_strstrip(lines[i]);
    if (g_str_has_prefix(line, "```")) {
      is_in_block = !is_in_block;
      note = is_in_block ? note : "";
    } else if (!is_in_block) {
      note = *line ? line : note;
      heading = *line == '#' ? line + strspn(line, "# ") : heading;
    } else if (*line != '#') {
      const int number = i + 1;
      g_autofree char *command = read_command(lines, &i);
      /* Not the tool's own output, such as "(gst-launch-1.0:42): CRITICAL". */
      if (strstr(command, "gst-launch-1.0 ") && !strstr(command, " --version"))
        g_ptr_array_add(examples, new_example(page, number, heading, command, note));
    }
  }
}

GPtrArray *examples_of_page(const char *page) {
  GPtrArray *examples = g_ptr_array_new_with_free_func(free_example);
  add_examples(examples, page);
  return examples;
}

GPtrArray *examples_list(void) {
  g_autoptr(GPtrArray) pages = pages_list();
  GPtrArray *examples = g_ptr_array_new_with_free_func(free_example);
  for (guint i = 0; i < pages->len; i++)
    if (!g_str_equal(pages->pdata[i], RECIPES))
      add_examples(examples, pages->pdata[i]);
  return examples;
}
