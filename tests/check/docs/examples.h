/* The gst-launch-1.0 commands in the docs' code blocks. A comment on the line before a block says
 * more about the commands in it:
 *
 *   <!-- needs a GPU -->       skipped without one
 *   <!-- fails with: TEXT -->  must post an error that contains TEXT */
#pragma once

#include <glib.h>

typedef struct {
  char *place;   /* page:line */
  char *heading; /* the nearest above */
  char *command; /* on one line */
  char *expected_error;
  gboolean needs_gpu;
} Example;

#define RECIPES "docs/recipes.md"

/* Of Example. */
GPtrArray *examples_of_page(const char *page);
/* From every page but the recipes, which have a test of their own. */
GPtrArray *examples_list(void);
/* Runs one as a test case. Files, cameras, displays and nvh264dec get stand-ins. */
void example_run(const Example *example);
