/* The same passes as the GPU's, with the same sums in the same order, a row at a time. */
#include <string.h>

#include "common/ops/flow/flow.h"
#include "common/rows/threads.h"
#include "common/rows/vectorized.h"

#define ROWS_FUNCTION(name)                                                                        \
  GCV_VECTORIZED static void name(const GcvRoutine *routine, const GcvCpuRun *run, int top,        \
                                  int bottom, gpointer data)

GCV_INLINE void add_weighted(gcv_f32 *restrict sums, gcv_f32 weight,
                             const gcv_f32 *restrict samples, int count) {
  for (int x = 0; x < count; x++)
    sums[x] = fmaf(weight, samples[x], sums[x]);
}

/* Repeats each end of a row. */
GCV_INLINE void pad(gcv_f32 *row, int width, int reach) {
  for (int k = 1; k <= reach; k++) {
    row[-k] = row[0];
    row[width - 1 + k] = row[width - 1];
  }
}

ROWS_FUNCTION(shrink_across) {
  const GcvFlow *flow = data;
  const GcvLookup *frame = &run->lookups[0];
  for (int y = top; y < bottom; y++) {
    gcv_f32 *out = GCV_FLOW_NARROW(flow, &run->memory) + (gsize)y * flow->level.pitch;
    for (int x = 0; x < flow->level.width; x++)
      out[x] = gcv_flow_shrink(&flow->level, run->memory.table, 0, gcv_lookup_sample(frame, 0, y),
                               frame->step / 4, frame->width, x);
  }
}

ROWS_FUNCTION(shrink_down) {
  const GcvFlow *flow = data;
  const GcvFlowLevel *level = &flow->level;
  for (int y = top; y < bottom; y++) {
    gcv_f32 *out = GCV_FLOW_PICTURE(flow, &run->memory) + (gsize)y * level->pitch, fraction = 0;
    const int first =
        gcv_flow_locate(y, level->steps[1], routine->height, &fraction) - level->n_taps / 2;
    memset(out, 0, level->width * sizeof *out);
    for (int k = 0; k <= level->n_taps; k++)
      add_weighted(out,
                   gcv_flow_tap((const gcv_f32 *)run->memory.table + level->first_tap, k, fraction),
                   GCV_FLOW_NARROW(flow, &run->memory) +
                       (gsize)gcv_flow_reflect(first + k, routine->height) * level->pitch,
                   level->width);
  }
}

GCV_INLINE void expand_row(const GcvFlow *flow, int poly, const gcv_f32 *picture, int y,
                           gcv_f32 *restrict sums, GcvQuadratic *restrict quadratics,
                           gcv_f32 *restrict products) {
  const int width = flow->level.width, pitch = width + 2 * poly;
  const gcv_f32 *rows[2 * GCV_FLOW_MAX_POLY + 1];
  for (int k = 0; k <= 2 * poly; k++)
    rows[k] = picture + (gsize)gcv_flow_clamp(y + k - poly, flow->level.height) * flow->level.pitch;
#pragma GCC ivdep
  for (int x = 0; x < width; x++) {
    gcv_f32 column[2 * GCV_FLOW_MAX_POLY + 1], own[3];
    GCV_UNROLL_ALWAYS
    for (int k = 0; k <= 2 * poly; k++)
      column[k] = rows[k][x];
    gcv_flow_weigh(flow, poly, column + poly, own);
    for (int power = 0; power < 3; power++)
      sums[power * pitch + x] = own[power];
  }
  for (int power = 0; power < 3; power++)
    pad(sums + (gssize)power * pitch, width, poly);
  for (int x = 0; x < width; x++)
    products[x] = gcv_flow_fit(flow, poly, sums + x, pitch, &quadratics[x]);
}

ROWS_FUNCTION(expand) {
  const GcvFlow flow = *(const GcvFlow *)data;
  const GcvFits fits = gcv_flow_fits(&flow, &run->memory, true);
  const gcv_f32 *picture = GCV_FLOW_PICTURE(&flow, &run->memory);
  gcv_f32 *sums = (gcv_f32 *)run->thread_workspace + flow.poly;
  for (int y = top; y < bottom; y++) {
    const gsize at = (gsize)y * flow.level.pitch;
    if (flow.poly == 5)
      expand_row(&flow, 5, picture, y, sums, fits.quadratics + at, fits.products + at);
    else
      expand_row(&flow, 7, picture, y, sums, fits.quadratics + at, fits.products + at);
  }
}

GCV_INLINE void equate_row(const GcvFlow *flow, const GcvCpuRun *run, int set, int y,
                           const gcv_f32 *motions) {
  const GcvFlowLevel level = flow->level;
  const GcvFits from = gcv_flow_fits(flow, &run->memory, flow->is_backward);
  const GcvFits to = gcv_flow_fits(flow, &run->memory, !flow->is_backward);
  gcv_f32 *out = gcv_flow_plane(flow, &run->memory, set, 0) + (gsize)y * level.pitch;
  for (int x = 0; x < level.width; x++) {
    gcv_f32 terms[GCV_FLOW_TERMS];
    gcv_flow_equate(&level, from, to, x, y, motions + 2 * (gsize)x, terms);
    for (int term = 0; term < GCV_FLOW_TERMS; term++)
      out[(gsize)term * level.pitch * level.height + x] = terms[term];
  }
}

ROWS_FUNCTION(equate) {
  const GcvFlow flow = *(const GcvFlow *)data;
  gcv_f32 *motions = run->thread_workspace;
  for (int y = top; y < bottom; y++) {
    for (int x = 0; x < flow.level.width; x++)
      gcv_flow_guess(&flow, gcv_flow_coarse(&flow, &run->memory), x, y, motions + 2 * (gsize)x);
    equate_row(&flow, run, 0, y, motions);
  }
}

/* So many sums stay in registers. Rows are padded to a multiple. */
#define CHUNK 64

GCV_INLINE void sum_window(const GcvFlow *flow, const gcv_f32 *const *lines, gcv_f32 *out) {
  for (int x = 0; x < flow->level.width; x += CHUNK) {
    gcv_f32 sums[CHUNK] = {0};
    for (int k = 0; k <= 2 * flow->reach; k++)
      add_weighted(sums, flow->weights[ABS(k - flow->reach)], lines[k] + x, CHUNK);
    memcpy(out + x, sums, sizeof sums);
  }
}

GCV_INLINE void solve_row(const GcvFlow *flow, const GcvCpuRun *run, int y, gcv_f32 *room,
                          gcv_f32 *restrict motions) {
  const GcvFlowLevel *level = &flow->level;
  const gsize pitch = level->pitch;
  gcv_f32 *columns = room + GCV_FLOW_TERMS * pitch;
  const gcv_f32 *lines[2 * GCV_FLOW_MAX_REACH + 1];
  for (int term = 0; term < GCV_FLOW_TERMS; term++) {
    for (int k = 0; k <= 2 * flow->reach; k++)
      lines[k] = gcv_flow_plane(flow, &run->memory, flow->source, term) +
                 gcv_flow_clamp(y + k - flow->reach, level->height) * pitch;
    sum_window(flow, lines, columns + flow->reach);
    pad(columns + flow->reach, level->width, flow->reach);
    for (int k = 0; k <= 2 * flow->reach; k++)
      lines[k] = columns + k;
    sum_window(flow, lines, room + term * pitch);
  }
  for (gsize x = 0; x < (gsize)level->width; x++)
    gcv_flow_solve(flow,
                   (const gcv_f32[]){room[x], room[pitch + x], room[2 * pitch + x],
                                     room[3 * pitch + x], room[4 * pitch + x]},
                   motions + 2 * x);
}

ROWS_FUNCTION(solve) {
  const GcvFlow flow = *(const GcvFlow *)data;
  const gsize pitch = flow.level.pitch;
  const GcvFlowPlan *plan = routine->parameters;
  const gboolean is_finest = flow.level.fits_at == plan->levels[plan->n_levels - 1].fits_at;
  for (int y = top; y < bottom; y++) {
    gcv_f32 *motions = flow.is_last && !is_finest
                           ? gcv_flow_coarse(&flow, &run->memory) + 2 * pitch * y
                           : run->thread_workspace;
    solve_row(&flow, run, y, (gcv_f32 *)run->thread_workspace + 2 * pitch, motions);
    if (!flow.is_last)
      equate_row(&flow, run, !flow.source, y, motions);
    for (int axis = 0; flow.is_last && is_finest && axis < 2; axis++) {
      gcv_f32 *out = gcv_plane_row(&run->out[axis], y);
      for (int x = 0; x < flow.level.width; x++)
        out[x] = motions[2 * x + axis];
    }
  }
}

void gcv_flow_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvFlowPlan *plan = routine->parameters;
  GcvFlow flow = plan->flow;
  const gboolean has_previous = gcv_flow_has_previous(&flow, &run->memory);
  *gcv_flow_half(&flow, &run->memory, true) = flow.signature;
  for (int k = 0; k < plan->n_levels; k++) {
    flow.level = plan->levels[k];
    const int height = flow.level.height, band = gcv_band_height(flow.level.width);
    gcv_split_rows(routine, run, routine->height, band, shrink_across, &flow);
    gcv_split_rows(routine, run, height, band, shrink_down, &flow);
    gcv_split_rows(routine, run, height, band, expand, &flow);
    if (has_previous)
      gcv_split_rows(routine, run, height, band, equate, &flow);
    for (int i = 0; has_previous && i < plan->iterations; i++) {
      flow.source = i % 2;
      flow.is_last = i == plan->iterations - 1;
      gcv_split_rows(routine, run, height, band, solve, &flow);
    }
  }
  for (int row = 0; !has_previous && row < 2 * routine->height; row++)
    memset(gcv_plane_row(&run->out[row % 2], row / 2), 0, routine->width * sizeof(gcv_f32));
}
