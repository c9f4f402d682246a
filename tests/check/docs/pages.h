/* The Markdown files of the repository. */
#pragma once

#include <glib.h>

/* README.md and the pages under docs/, sorted, as paths from the repository's root. */
GPtrArray *pages_list(void);
/* The file that such a path names. */
char *page_file(const char *page);
/* NULL if there is no such page. */
char *page_read(const char *page);
