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
GCV_VECTORIZED static void order_reals(GcvDepth depth, const GcvPlane *plane, int height) {
  const int n = plane->row_bytes / gcv_depths[depth].size;
  for (int y = 0; y < height; y++) {
    void *row = gcv_plane_row(plane, y);
    for (int x = 0; depth == GCV_F32 && x < n; x++)
      ((gcv_s32 *)row)[x] = gcv_order_32(((gcv_s32 *)row)[x]);
    for (int x = 0; depth == GCV_F64 && x < n; x++)
      ((gcv_s64 *)row)[x] = gcv_order_64(((gcv_s64 *)row)[x]);
  }
}

/* Two rows at once: the network's lines are the window's rows. */
static void select_by_network(const GcvRoutine *routine, const GcvNetwork *network,
                              const GcvPlane *padded, const GcvPlane *out, guint8 *room) {
  const int size = gcv_depths[routine->depth].size, length = routine->extent.width;
  const int last_row = routine->height + routine->extent.height - 2;
  void *slots[2 * (GCV_MAX_MEDIAN + 1) * (GCV_MAX_MEDIAN + 1)];
  for (int i = network->n_inputs; i < network->n_slots; i++, room += STRETCH_BYTES)
    slots[i] = room;
  for (int y = 0; y < routine->height; y += 2) {
    for (int at = 0; at < out->row_bytes; at += STRETCH_BYTES) {
      const int bytes = MIN(STRETCH_BYTES, out->row_bytes - at);
      for (int i = 0, row = y; i < network->n_inputs; row++)
        for (int x = 0; x < length; x++)
          slots[i++] = (guint8 *)gcv_plane_row(padded, MIN(row, last_row)) + (at + x * size);
      network_funcs[routine->depth](network, slots, bytes / size);
      for (int k = 0; k < 2 && y + k < routine->height; k++)
        memcpy((guint8 *)gcv_plane_row(out, y + k) + at, slots[network->medians[k]], bytes);
    }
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

/* The window's histogram gains and loses one column's at each pixel, whatever its size. */
GCV_VECTORIZED static void select_by_histogram(const GcvRoutine *routine, const GcvPlane *padded,
                                               const GcvPlane *out, Column *columns) {
  const int width = routine->extent.width, height = routine->extent.height, n = padded->row_bytes;
  static const Column none;
  memset(columns, 0, n * sizeof *columns);
  for (int y = 0; y < height - 1; y++)
    count_row(columns, gcv_plane_row(padded, y), n, 1);
  for (int y = 0; y < routine->height; y++) {
    count_row(columns, gcv_plane_row(padded, y + height - 1), n, 1);
    guint8 *medians = gcv_plane_row(out, y);
    guint16 counts[sizeof(Column)] = {0};
    for (int x = 1 - width; x < routine->width; x++) {
      const guint8 *gained = columns[x + width - 1], *lost = x > 0 ? columns[x - 1] : none;
      for (gsize i = 0; i < sizeof(Column); i++)
        counts[i] += gained[i] - lost[i];
      int rank = width * height / 2;
      const int first = GROUP * find_rank(counts + LEVELS, &rank);
      medians[MAX(x, 0)] = first + find_rank(counts + first, &rank);
    }
    count_row(columns, gcv_plane_row(padded, y), n, -1);
  }
}

static gboolean uses_histogram(const GcvRoutine *routine) {
  return routine->depth == GCV_U8 &&
         routine->extent.width * routine->extent.height > MAX_BYTE_NETWORK;
}

gsize gcv_median_cpu_workspace_size(const GcvRoutine *routine) {
  const GcvExtent *extent = &routine->extent;
  return gcv_padded_size(routine) +
         (uses_histogram(routine)
              ? (routine->inputs[0]->width + extent->width) * sizeof(Column)
              : gcv_network_most_slots(extent->height, extent->width) * (gsize)STRETCH_BYTES);
}

void gcv_median_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvExtent *extent = &routine->extent;
  g_autofree GcvNetwork *network =
      uses_histogram(routine) ? NULL : gcv_network_new(extent->height, extent->width);
  guint8 *room = (guint8 *)run->memory.workspace + gcv_padded_size(routine);
  for (int c = 0; c < routine->n_inputs; c++) {
    const GcvPlane padded = gcv_pad_input(routine, run, c, run->memory.workspace);
    order_reals(routine->depth, &padded, routine->height + extent->height - 1);
    if (network)
      select_by_network(routine, network, &padded, &run->out[c], room);
    else
      select_by_histogram(routine, &padded, &run->out[c], (Column *)room);
    order_reals(routine->depth, &run->out[c], routine->height);
  }
}
