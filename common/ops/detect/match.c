#include "common/ops/detect/detect.h"
#include "common/ops/detect/labels.h"

#define THREADS 128
/* The products of so many rows of the widest template fit 32 bits. */
#define MOST_CHUNK_ROWS 128
#define LEAST_CHUNK_ROWS 8
/* That keep a large card busy. */
#define ENOUGH_THREADS 200000
/* Kernels read whole runs past the end of a row, which they multiply by 0 or never use. */
#define SPARE_BYTES 64

enum { PACK, CORRELATE, SCORE, OUTPUT, N_KERNELS };

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  static const char *const files[] = {"match-pack.cuh", "match-correlate.cuh", "match-score.cuh",
                                      "match-output.cuh"};
  const GcvMatch *match = routine->parameters;
  const gboolean has_rows = number == PACK || number == OUTPUT;
  gcv_define(kernel->definitions, "CHANNELS %d", match->n_channels);
  if (number == OUTPUT)
    gcv_define(kernel->definitions, "GIVES_MAP %d", match->output == GCV_MATCH_MAP);
  *kernel = (GcvRoutineKernel){files[number],
                               {has_rows ? 32 : THREADS, has_rows ? 8 : 1},
                               number == OUTPUT ? 4 : 0,
                               number == PACK ? kernel->tile_run : 0};
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  const GcvMatch *match = routine->parameters;
  const GcvRoutineKernel *pack = &launcher->kernels[PACK], *output = &launcher->kernels[OUTPUT];
  launcher->launch(launcher, PACK,
                   gcv_divide_up(match->skew + match->width, pack->block[0] * pack->tile_run),
                   1 + gcv_divide_up(match->height, pack->block[1]), NULL);
  launcher->launch(launcher, CORRELATE,
                   gcv_divide_up(match->pitch / GCV_MATCH_RUN * match->height, THREADS),
                   match->n_channels * match->n_chunks + 1, NULL);
  launcher->launch(launcher, SCORE, gcv_divide_up(match->columns, THREADS),
                   gcv_divide_up(match->rows, GCV_MATCH_STRIP), NULL);
  if (output->run)
    launcher->launch(launcher, OUTPUT,
                     gcv_divide_up(routine->width, output->block[0] * output->run),
                     gcv_divide_up(routine->height, output->block[1]), NULL);
}

static const GcvRoutineKind kind = {"match.h", "GcvMatch", gcv_match_run_on_cpu,
                                    describe,  launch,     {.pulls = TRUE}};

static void lay_out_for_gpu(GcvRoutine *routine, GcvMatch *match) {
  match->skew = match->left % GCV_MATCH_RUN;
  match->pitch = GST_ROUND_UP_N(match->skew + match->columns, GCV_MATCH_RUN);
  match->byte_pitch = GST_ROUND_UP_16(match->skew + match->width) + SPARE_BYTES;
  match->template_words = gcv_divide_up(match->template_width + 3, 4);
  const int threads = match->pitch / GCV_MATCH_RUN * match->rows * match->n_channels;
  const int rows = gcv_divide_up(match->template_height, gcv_divide_up(ENOUGH_THREADS, threads));
  match->chunk_rows = CLAMP(rows, LEAST_CHUNK_ROWS, MOST_CHUNK_ROWS);
  match->n_chunks = gcv_divide_up(match->template_height, match->chunk_rows);

  const gsize n = match->n_channels, row_size = match->pitch * sizeof(gcv_u32);
  match->totals_at = gcv_workspace_add(routine, sizeof(GcvMatchTotals));
  match->bytes_at = gcv_workspace_add(routine, n * match->height * match->byte_pitch);
  match->template_at = gcv_workspace_add(
      routine, n * match->template_height * match->template_words * 16 + SPARE_BYTES);
  match->row_sums_at = gcv_workspace_add(routine, (n + 1) * match->height * row_size);
  match->products_at = gcv_workspace_add(routine, n * match->n_chunks * match->rows * row_size);
  match->scores_at = gcv_workspace_add(routine, match->rows * row_size);
}

const GcvRoutine *gcv_routine_match(const GcvNode *const *frame, const GcvNode *const *pattern,
                                    int n_channels, GcvRect part, int method,
                                    GcvMatchOutput output) {
  const int width = pattern[0]->width, height = pattern[0]->height;
  GcvMatch match = {method,
                    output,
                    n_channels,
                    part.x,
                    part.y,
                    part.width,
                    part.height,
                    width,
                    height,
                    part.width - width + 1,
                    part.height - height + 1};
  const gboolean gives_map = output == GCV_MATCH_MAP;
  GcvRoutine routine = {.kind = &kind,
                        .n_kernels = N_KERNELS,
                        .n_inputs = n_channels,
                        .n_lookups = n_channels,
                        .n_outputs = output == GCV_MATCH_PART ? n_channels : gives_map,
                        .depth = gives_map ? GCV_F32 : GCV_U8,
                        .width = gives_map ? match.columns : width,
                        .height = gives_map ? match.rows : height,
                        .parameters = &match,
                        .parameters_size = sizeof match,
                        .result_size = sizeof(GcvMatchResult),
                        .awaited_size = offsetof(GcvMatchResult, score)};
  for (int c = 0; c < n_channels; c++) {
    routine.inputs[c] = frame[c];
    routine.lookups[c] = pattern[c];
  }
  lay_out_for_gpu(&routine, &match);
  gcv_match_size_cpu_workspaces(&routine);
  return gcv_routine_add(&routine);
}
