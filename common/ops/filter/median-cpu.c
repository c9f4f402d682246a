#include "common/ops/filter/median.h"

#include <string.h>

#include "common/rows/rows.h"
#include "common/rows/vectorized.h"
#include "kernels/ops/filter/median.h"

/* Up to this area a network is quicker than a histogram. */
#define MAX_BYTE_NETWORK 170
/* What a network takes of a row at once. */
#define STRETCH_BYTES 512
#define LEVELS 256
#define GROUP 16

typedef void (*NetworkFunc)(const GcvNetwork *network, void *const *slots, int n);

#define DEFINE_NETWORK(type)                                                                       \
  GCV_VECTORIZED static void run_##type(const GcvNetwork *network, void *const *slots, int n) {    \
    for (int i = 0; i < network->n_comparisons; i++) {                                             \
      const GcvComparison *step = &network->comparisons[i];                                        \
      const gcv_##type *first = slots[step->first], *second = slots[step->second];                 \
      gcv_##type *restrict to = slots[step->to];                                                   \
      if (step->is_max)                                                                            \
        for (int x = 0; x < n; x++)                                                                \
          to[x] = GCV_MAX(first[x], second[x]);                                                    \
      else                                                                                         \
        for (int x = 0; x < n; x++)                                                                \
          to[x] = GCV_MIN(first[x], second[x]);                                                    \
    }                                                                                              \
  }

DEFINE_NETWORK(u8)
DEFINE_NETWORK(s8)
DEFINE_NETWORK(u16)
DEFINE_NETWORK(s16)
DEFINE_NETWORK(s32)
DEFINE_NETWORK(s64)

static const NetworkFunc network_funcs[GCV_N_DEPTHS] = {run_u8,  run_s8,  run_u16, run_s16,
                                                        run_s32, run_s32, run_s64};

/* There, or back. */
GCV_VECTORIZED static void order_reals(GcvDepth depth, void *row, int n) {
  for (int x = 0; depth == GCV_F32 && x < n; x++)
    ((gcv_s32 *)row)[x] = gcv_order_32(((gcv_s32 *)row)[x]);
  for (int x = 0; depth == GCV_F64 && x < n; x++)
    ((gcv_s64 *)row)[x] = gcv_order_64(((gcv_s64 *)row)[x]);
}

/* Kept for the life of the process. Its lines are the window's rows. */
static const GcvNetwork *get_network(const GcvExtent *extent) {
  static GcvNetwork *networks[GCV_MAX_MEDIAN / 2 + 1][GCV_MAX_MEDIAN / 2 + 1];
  GcvNetwork **network = &networks[extent->height / 2][extent->width / 2];
  if (g_once_init_enter(network))
    g_once_init_leave(network, gcv_network_new(extent->height, extent->width));
  return *network;
}

/* Two rows at once. */
static void select_by_network(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                              guint8 *room) {
  const GcvExtent *extent = &routine->extent;
  const GcvNetwork *network = get_network(extent);
  const int size = gcv_depths[routine->depth].size, lanes = routine->n_inputs;
  const int row_bytes = routine->width * lanes * size;
  void *slots[2 * (GCV_MAX_MEDIAN + 1) * (GCV_MAX_MEDIAN + 1)];
  for (int i = network->n_inputs; i < network->n_slots; i++, room += STRETCH_BYTES)
    slots[i] = room;
  for (int y = top; y < bottom; y += 2) {
    for (int row = gcv_ring_advance(routine, run, y, 2); row <= y + extent->height; row++)
      order_reals(routine->depth, gcv_ring_row(routine, run, 0, row),
                  (routine->width + extent->width - 1) * lanes);
    for (int at = 0; at < row_bytes; at += STRETCH_BYTES) {
      const int bytes = MIN(STRETCH_BYTES, row_bytes - at);
      for (int i = 0, row = y; i < network->n_inputs; row++) {
        guint8 *line = (guint8 *)gcv_ring_row(routine, run, 0, row) + at;
        for (gssize x = 0; x < extent->width; x++)
          slots[i++] = line + x * lanes * size;
      }
      network_funcs[routine->depth](network, slots, bytes / size);
      for (int k = 0; k < 2 && y + k < bottom; k++) {
        void *out = (guint8 *)gcv_output_row(run, 0, y + k) + at;
        order_reals(routine->depth, memcpy(out, slots[network->medians[k]], bytes), bytes / size);
      }
    }
  }
}

/* Small squares of bytes stay in registers. The compiler drops the comparisons that go unused. */

#define MAX_SQUARE 5
#define SQUARE_STRETCH 1024
#define VECTOR_BYTES 32

GCV_INLINE void sort(guint8 *bytes, int count) {
  const int pairs[][2] = {{0, 1}, {3, 4}, {2, 4}, {2, 3}, {0, 3}, {0, 2}, {1, 4}, {1, 3}, {1, 2}};
#pragma GCC unroll 9
  for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
    if (pairs[i][1] >= count)
      continue;
    const guint8 first = bytes[pairs[i][0]], second = bytes[pairs[i][1]];
    bytes[pairs[i][0]] = GCV_MIN(first, second);
    bytes[pairs[i][1]] = GCV_MAX(first, second);
  }
}

/* Of the places in a square whose row and column add up to `sum`. */
GCV_INLINE guint8 rank_in_diagonal(guint8 square[][MAX_SQUARE], int side, int sum, int rank) {
  const int first = MAX(sum - side + 1, 0), count = MIN(sum, side - 1) - first + 1;
  guint8 diagonal[MAX_SQUARE];
#pragma GCC unroll 5
  for (int i = 0; i < count; i++)
    diagonal[i] = square[first + i][sum - first - i]; /* NOLINT(*.Assign): inside the square */
  sort(diagonal, count);
  return diagonal[rank];
}

/* Once a square's columns and rows are sorted, its median is on or next to the middle diagonal.
 * Neighbours share the sorted columns, of which it reads whole vectors. */
GCV_INLINE void select_in_squares(const guint8 *const *rows, gssize at, int side, gssize lanes,
                                  guint8 *restrict out, int n) {
  _Alignas(VECTOR_BYTES) guint8 ranks[MAX_SQUARE][SQUARE_STRETCH + VECTOR_BYTES];
  const gssize n_columns = GST_ROUND_UP_N(n + (side - 1) * lanes, VECTOR_BYTES);
  for (gssize x = 0; x < n_columns; x++) {
    guint8 column[MAX_SQUARE];
#pragma GCC unroll 5
    for (int i = 0; i < side; i++)
      column[i] = rows[i][at + x];
    sort(column, side);
#pragma GCC unroll 5
    for (int i = 0; i < side; i++)
      ranks[i][x] = column[i];
  }
  for (gssize x = 0; x < n; x++) {
    guint8 square[MAX_SQUARE][MAX_SQUARE];
#pragma GCC unroll 5
    for (int i = 0; i < side; i++) {
#pragma GCC unroll 5
      for (int k = 0; k < side; k++)
        square[i][k] = ranks[i][x + k * lanes]; /* NOLINT(*.Assign): the columns reach past n */
      sort(square[i], side);
    }
    guint8 finalists[MAX_SQUARE] = {rank_in_diagonal(square, side, side - 2, side - 2),
                                    rank_in_diagonal(square, side, side - 1, side / 2),
                                    rank_in_diagonal(square, side, side, 0)};
    if (side > 3)
      sort(finalists, 3);
    out[x] = finalists[1];
  }
}

GCV_VECTORIZED static void select_by_sorting(const GcvRoutine *routine, const GcvCpuRun *run,
                                             int y) {
  const int side = routine->extent.width, lanes = routine->n_inputs, n = routine->width * lanes;
  const guint8 *rows[MAX_SQUARE];
  guint8 *out = gcv_output_row(run, 0, y);
  gcv_ring_advance(routine, run, y, 1);
  for (int i = 0; i < MAX_SQUARE; i++)
    rows[i] = gcv_ring_row(routine, run, 0, y + i);
  for (int at = 0; at < n; at += SQUARE_STRETCH) {
    if (side == 3)
      select_in_squares(rows, at, 3, lanes, out + at, MIN(SQUARE_STRETCH, n - at));
    else
      select_in_squares(rows, at, 5, lanes, out + at, MIN(SQUARE_STRETCH, n - at));
  }
}

/* The count of each level in a column of the window, and then of each group of levels. */
typedef guint8 Column[LEVELS + GROUP];

GCV_INLINE void count_row(Column *columns, const guint8 *row, int n, int change) {
  for (int x = 0; x < n; x++) {
    columns[x][row[x]] += change;
    columns[x][LEVELS + row[x] / GROUP] += change;
  }
}

/* Returns which of a group's counts holds the rank, and takes those before it from the rank. */
GCV_INLINE int find_rank(const guint16 *counts, int *rank) {
  int index = 0, before = 0;
  for (int i = 0, total = 0; i < GROUP - 1; i++) {
    total += counts[i];
    index += total <= *rank;
    before = total <= *rank ? total : before;
  }
  *rank -= before;
  return index;
}

/* The window's histogram gains and loses one column's at each pixel, whatever its size. Windows
 * this large have one channel. */
GCV_VECTORIZED static void select_by_histogram(const GcvRoutine *routine, const GcvCpuRun *run,
                                               int top, int bottom, Column *columns) {
  const int width = routine->extent.width, height = routine->extent.height;
  const int n = routine->width + width - 1;
  static const Column none;
  if (!run->continues)
    memset(columns, 0, n * sizeof *columns);
  for (int y = top; y < bottom; y++) {
    for (int row = gcv_ring_advance(routine, run, y, 1); row < y + height; row++)
      count_row(columns, gcv_ring_row(routine, run, 0, row), n, 1);
    guint8 *medians = gcv_output_row(run, 0, y);
    guint16 counts[sizeof(Column)] = {0};
    for (int x = 1 - width; x < routine->width; x++) {
      const guint8 *gained = columns[x + width - 1], *lost = x > 0 ? columns[x - 1] : none;
      for (gsize i = 0; i < sizeof(Column); i++)
        counts[i] += gained[i] - lost[i];
      int rank = width * height / 2;
      const int first = GROUP * find_rank(counts + LEVELS, &rank);
      medians[MAX(x, 0)] = first + find_rank(counts + first, &rank);
    }
    count_row(columns, gcv_ring_row(routine, run, 0, y), n, -1);
  }
}

static gboolean uses_histogram(const GcvRoutine *routine) {
  return routine->depth == GCV_U8 &&
         routine->extent.width * routine->extent.height > MAX_BYTE_NETWORK;
}

gsize gcv_median_cpu_workspace_size(const GcvRoutine *routine) {
  const GcvExtent *extent = &routine->extent;
  return gcv_ring_size(routine) +
         (uses_histogram(routine)
              ? (routine->inputs[0]->width + extent->width) * sizeof(Column)
              : gcv_network_most_slots(extent->height, extent->width) * (gsize)STRETCH_BYTES);
}

void gcv_median_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  const int side = routine->extent.width;
  guint8 *room = (guint8 *)run->thread_workspace + gcv_ring_size(routine);
  if (routine->depth == GCV_U8 && side == routine->extent.height && (side == 3 || side == 5))
    for (int y = top; y < bottom; y++)
      select_by_sorting(routine, run, y);
  else if (uses_histogram(routine))
    select_by_histogram(routine, run, top, bottom, (Column *)room);
  else
    select_by_network(routine, run, top, bottom, room);
}
