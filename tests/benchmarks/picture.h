/* Frames of a real video or a still, in any row's format. For the main thread only. */
#pragma once

#include "row.h"

/* Decodes a few frames, from the file's first seconds. */
gboolean picture_load(const char *file, GError **error);
/* The file's name, or NULL if none was loaded. */
const char *picture_name(void);
/* The layout's size in bytes, which last as long as the process. Numbers go round the frames. */
const guint8 *picture_frame(const Row *row, const GcvFormat *format, const GcvLayout *layout,
                            int number);
