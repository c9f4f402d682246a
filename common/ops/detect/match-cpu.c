/* Rows are correlated through their spectra, in doubles, which round to the exact products. Down
 * the frame, the spectra are simply multiplied and added. */
#include <gst/fft/gstfftf64.h>
#include <string.h>

#include "common/ops/detect/detect.h"
#include "common/rows/rows.h"
#include "common/rows/threads.h"
#include "common/rows/vectorized.h"

/* Spectra lie in slices of so many frequencies, so that a slice of all the rows stays in the cache.
 */
#define SLICE 8
#define BAND 32

typedef struct {
  double real[SLICE], imaginary[SLICE];
} Slice;

typedef struct {
  const GcvMatch *match;
  int length, n_slices;
  gsize n_lines; /* for each slice: of each channel, the frame's rows and then the template's */
  Slice *spectra;
  gcv_f32 *scores;
  guint8 *bytes;
  GcvMatchSums of_template;
} Work;

/* A thread's. */
typedef struct {
  gcv_u64 best_key;
  GstFFTF64Complex *frequencies;
  double *line;
  gcv_u32 *columns; /* each channel's sums, and then all their squares */
  Slice *products;  /* of a band */
} Room;

static gsize lay_out(Work *work, const GcvMatch *match, guint8 *memory) {
  *work = (Work){match, gst_fft_next_fast_length(gcv_divide_up(match->width, 2)) * 2};
  work->n_slices = gcv_divide_up(work->length / 2 + 1, SLICE);
  work->n_lines = (gsize)match->n_channels * (match->height + match->template_height);
  const gsize scores_at = work->n_slices * work->n_lines * sizeof(Slice);
  const gsize bytes_at = scores_at + sizeof(gcv_f32) * match->columns * match->rows;
  if (memory) {
    work->spectra = (Slice *)memory;
    work->scores = (gcv_f32 *)(memory + scores_at);
    work->bytes = memory + bytes_at;
  }
  return bytes_at + (gsize)match->n_channels * match->width * match->height;
}

static Room *enter_room(const Work *work, const GcvCpuRun *run) {
  Room *room = run->thread_workspace;
  room->products = (Slice *)((guint8 *)room + GCV_CACHE_LINE);
  room->frequencies = (GstFFTF64Complex *)(room->products + (gsize)BAND * work->n_slices);
  room->line = (double *)(room->frequencies + (gsize)work->n_slices * SLICE);
  room->columns = (gcv_u32 *)(room->line + work->length);
  return room;
}

void gcv_match_size_cpu_workspaces(GcvRoutine *routine) {
  const GcvMatch *match = routine->parameters;
  Work work;
  routine->cpu_workspace_size = lay_out(&work, match, NULL);
  routine->cpu_thread_workspace_size = GCV_CACHE_LINE + (BAND + 1) * sizeof(Slice) * work.n_slices +
                                       work.length * sizeof(double) +
                                       sizeof(gcv_u32) * (match->n_channels + 1) * match->width;
}

static guint8 *bytes_of(const Work *work, int channel, int y) {
  return work->bytes + ((gsize)channel * work->match->height + y) * work->match->width;
}

static void read_line(const Work *work, const GcvCpuRun *run, int channel, int y, double *line) {
  const GcvMatch *match = work->match;
  const gboolean is_frame = y < match->height;
  const int width = is_frame ? match->width : match->template_width;
  const GcvLookup *pattern = &run->lookups[channel];
  const guint8 *samples =
      is_frame
          ? memcpy(bytes_of(work, channel, y),
                   (const guint8 *)gcv_input_row(run, channel, match->top + y) + match->left, width)
          : gcv_lookup_sample(pattern, 0, y - match->height);
  const gsize step = is_frame ? 1 : pattern->step;
  for (int x = 0; x < width; x++)
    line[x] = samples[x * step];
  memset(line + width, 0, (work->length - width) * sizeof *line);
}

static void transform_rows(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                           gpointer data) {
  const Work *work = data;
  const Room *room = enter_room(work, run);
  GstFFTF64 *fft = gst_fft_f64_new(work->length, FALSE);
  for (int y = top; y < bottom; y++) {
    for (int c = 0; c < work->match->n_channels; c++) {
      read_line(work, run, c, y, room->line);
      gst_fft_f64_fft(fft, room->line, room->frequencies);
      Slice *slice = work->spectra + c * work->n_lines / work->match->n_channels + y;
      for (int s = 0; s < work->n_slices; s++, slice += work->n_lines) {
        for (int i = 0; i < SLICE; i++) {
          slice->real[i] = room->frequencies[s * SLICE + i].r;
          slice->imaginary[i] = room->frequencies[s * SLICE + i].i;
        }
      }
    }
  }
  gst_fft_f64_free(fft);
}

/* Two rows at once, which share the template's loads. The second may lie past the last. */
GCV_VECTORIZED static void multiply_spectra(const Slice *rows, const Slice *pattern, int count,
                                            Slice *products, gsize pitch) {
  typedef double Lanes __attribute__((vector_size(32), aligned(8)));
  enum { HALVES = SLICE * sizeof(double) / sizeof(Lanes) };
  Lanes sums[2][2][HALVES];
  for (int y = 0; y < 2; y++)
    memcpy(sums[y], &products[y * pitch], sizeof(Slice));
  for (int k = 0; k < count; k++) {
    const Lanes *t = (const Lanes *)&pattern[k];
#pragma GCC unroll 4
    for (int n = 0; n < 2 * HALVES; n++) {
      const int y = n / HALVES, h = n % HALVES;
      const Lanes *f = (const Lanes *)&rows[k + y];
      sums[y][0][h] += f[h] * t[h] + f[HALVES + h] * t[HALVES + h];
      sums[y][1][h] += f[HALVES + h] * t[h] - f[h] * t[HALVES + h];
    }
  }
  for (int y = 0; y < 2; y++)
    memcpy(&products[y * pitch], sums[y], sizeof(Slice));
}

GCV_VECTORIZED static void add_row(const Work *work, int y, gcv_u32 sign, gcv_u32 *columns) {
  const int width = work->match->width, n_channels = work->match->n_channels;
  for (int c = 0; c < n_channels; c++) {
    const guint8 *restrict samples = bytes_of(work, c, y);
    gcv_u32 *restrict sums = columns + (gsize)c * width;
    gcv_u32 *restrict squares = columns + (gsize)n_channels * width;
    for (int x = 0; x < width; x++) {
      sums[x] += sign * samples[x];
      squares[x] += sign * samples[x] * samples[x];
    }
  }
}

GCV_INLINE void add_column(const Room *room, int n_channels, gsize width, int x, int sign,
                           GcvMatchSums *window) {
  for (int c = 0; c < n_channels; c++)
    window->sums[c] += sign * (int)room->columns[c * width + x];
  window->squares += (gcv_s64)sign * room->columns[n_channels * width + x];
}

GCV_INLINE void score_row_of(const Work *work, int n_channels, Room *room, int y) {
  const GcvMatch match = *work->match;
  const GcvMatchSums pattern = work->of_template;
  const double scale = 1. / work->length;
  gcv_f32 *scores = work->scores + (gsize)y * match.columns;
  gcv_u64 best = room->best_key;
  GcvMatchSums window = {0};
  for (int x = 0; x < match.template_width - 1; x++)
    add_column(room, n_channels, match.width, x, 1, &window);
  for (int x = 0; x < match.columns; x++) {
    add_column(room, n_channels, match.width, x + match.template_width - 1, 1, &window);
    scores[x] =
        gcv_match_score(&match, n_channels, llrint(room->line[x] * scale), &window, &pattern);
    add_column(room, n_channels, match.width, x, -1, &window);
    best = MAX(best, gcv_match_key(&match, scores[x], x, y));
  }
  room->best_key = best;
}

GCV_VECTORIZED static void score_row(const Work *work, Room *room, int y) {
  GCV_WITH_COUNT(work->match->n_channels, score_row_of(work, COUNT, room, y));
}

static void score_band(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                       gpointer data) {
  const Work *work = data;
  const GcvMatch *match = work->match;
  Room *room = enter_room(work, run);
  const gsize n_slices = work->n_slices;
  memset(room->products, 0, BAND * n_slices * sizeof(Slice));
  for (gsize s = 0; s < n_slices; s++) {
    for (int c = 0; c < match->n_channels; c++) {
      const Slice *rows = work->spectra + s * work->n_lines + c * work->n_lines / match->n_channels;
      for (int y = top; y < bottom; y += 2)
        multiply_spectra(rows + y, rows + match->height, match->template_height,
                         room->products + (y - top) * n_slices + s, n_slices);
    }
  }

  GstFFTF64 *fft = gst_fft_f64_new(work->length, TRUE);
  memset(room->columns, 0, sizeof(gcv_u32) * (match->n_channels + 1) * match->width);
  for (int y = top; y < top + match->template_height - 1; y++)
    add_row(work, y, 1, room->columns);
  for (int y = top; y < bottom; y++) {
    const Slice *slices = room->products + (y - top) * n_slices;
    for (gsize i = 0; i < n_slices * SLICE; i++)
      room->frequencies[i] = (GstFFTF64Complex){slices[i / SLICE].real[i % SLICE],
                                                slices[i / SLICE].imaginary[i % SLICE]};
    gst_fft_f64_inverse_fft(fft, room->frequencies, room->line);
    add_row(work, y + match->template_height - 1, 1, room->columns);
    score_row(work, room, y);
    add_row(work, y, -1U, room->columns);
  }
  gst_fft_f64_free(fft);
}

static GcvMatchSums sum_template(const GcvMatch *match, const GcvLookup *lookups) {
  GcvMatchSums sums = {0};
  for (int c = 0; c < match->n_channels; c++) {
    for (int y = 0; y < match->template_height; y++) {
      for (int x = 0; x < match->template_width; x++) {
        const gcv_s64 sample = *(const guint8 *)gcv_lookup_sample(&lookups[c], x, y);
        sums.sums[c] += (gcv_s32)sample;
        sums.squares += sample * sample;
      }
    }
  }
  return sums;
}

void gcv_match_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvMatch *match = routine->parameters;
  Work work;
  lay_out(&work, match, run->memory.workspace);
  work.of_template = sum_template(match, run->lookups);
  gcv_split_rows(routine, run, match->height + match->template_height, BAND, transform_rows, &work);
  gcv_split_rows(routine, run, match->rows, BAND, score_band, &work);

  gcv_u64 best = 0;
  for (int thread = 0; thread < run->n_threads; thread++) {
    Room *room = gcv_thread_workspace(run, thread);
    best = MAX(best, room->best_key);
    room->best_key = 0;
  }
  const GcvMatchResult result = gcv_match_result(match, best, work.scores, match->columns);
  *(GcvMatchResult *)run->memory.result = result;
  for (int c = 0; c < routine->n_outputs; c++) {
    for (int y = 0; y < routine->height; y++) {
      const void *row =
          match->output == GCV_MATCH_MAP
              ? (const void *)(work.scores + (gsize)y * match->columns)
              : bytes_of(&work, c, result.y - match->top + y) + result.x - match->left;
      memcpy(gcv_plane_row(&run->out[c], y), row,
             (gsize)routine->width * gcv_depths[routine->depth].size);
    }
  }
}
