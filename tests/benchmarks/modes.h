/* What the program can measure. Each mode prints its results, and returns FALSE if any failed. */
#pragma once

#include "row.h"
#include "stopwatch.h"

typedef struct {
  const char *program;
  GArray *rows; /* of Row */
  Effort effort;
  gboolean quick, skip_peer;
  gboolean is_child; /* in a process started to measure start-up */
  int jobs;
  const char *stream_counts;
} Options;

gboolean measure_table(const Options *options);
gboolean measure_cv_cuda(const Options *options);
gboolean measure_streams(const Options *options);
gboolean measure_startup(const Options *options);
gboolean measure_first_frames(const Options *options);
gboolean measure_doubles(const Options *options);
gboolean measure_host(const Options *options);
gboolean measure_ramp(const Options *options);
gboolean measure_cpu(const Options *options);
/* The rows that it measures by default, as rows_add_table() gives the GPU's. */
gboolean rows_add_cpu_table(GArray *rows, const char *sizes, GError **error);
gboolean rows_add_cv_cuda_table(GArray *rows, const char *sizes, GError **error);
gboolean rows_add_host_table(GArray *rows, const char *sizes, GError **error);
gboolean rows_add_heavy_kernels(GArray *rows, const char *sizes, GError **error);
gboolean rows_add_doubles(GArray *rows, const char *sizes, GError **error);
gboolean rows_add_ramps(GArray *rows, const char *sizes, GError **error);

/* Those of all rows, side by side. */
void compile_kernels(const Options *options);
/* NULL if no folder can be made. */
char *make_empty_cache(void);
void remove_cache(const char *cache);
/* Runs this program again with that kernel cache. row and output may be NULL. */
gboolean run_child(const Options *options, const char *mode, const char *row, const char *cache,
                   char **output);
