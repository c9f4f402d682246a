/* Files for the docs' pipelines to read. */
#pragma once

#include <glib.h>

/* An empty directory, which goes away with the test case. */
const char *clips_directory_new(void);
/* Writes the kind of picture or H.264 clip that the name's suffix asks for, at videotestsrc's
 * default size, so that the two can be paired. FALSE for other suffixes. */
gboolean clip_write(const char *file);
