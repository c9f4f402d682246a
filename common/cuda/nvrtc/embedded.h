/* The files of kernels/, which kernels/embed.py builds into the library. */
#pragma once

typedef struct {
  const char *name, *text;
} GcvEmbeddedFile;

/* Ends with zeros. */
extern const GcvEmbeddedFile gcv_embedded_files[];
