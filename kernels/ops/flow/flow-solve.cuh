/* Sums a tile's equations over the window, down into shared memory and then across, and solves
 * them. The motion then makes the next equations, or is the level's result. */
#include "emit.cuh"

#define GCV_WINDOW (2 * GCV_REACH + 1)
#define GCV_COLUMNS (GCV_FLOW_TILE_WIDTH + 2 * GCV_REACH)
#define GCV_PITCH ((GCV_COLUMNS + 3) / 4 * 4)
#define GCV_PIXELS 4

/* Adds the nth sample of a line to each of the `count` windows that hold it. */
GCV_INLINE void gcv_add_to_windows(const GcvFlow *flow, int n, gcv_f32 sample, int count,
                                   gcv_f32 *sums) {
  GCV_EACH (i, count)
    if (n >= i && n - i < GCV_WINDOW)
      sums[i] = fmaf(flow->weights[abs(n - i - GCV_REACH)], sample, sums[i]);
}

typedef gcv_f32 GcvColumnSums[GCV_FLOW_TERMS][GCV_FLOW_TILE_HEIGHT][GCV_PITCH];

GCV_INLINE void gcv_sum_down(const GcvArguments *a, int left, int top, GcvColumnSums columns) {
  const GcvFlow *flow = &a->parameters;
  const GcvFlowLevel *level = &flow->level;
  _Pragma("unroll 1") for (int item = GCV_THREAD; item < GCV_FLOW_TERMS * GCV_COLUMNS;
                           item += GCV_THREADS) {
    const int term = item / GCV_COLUMNS, column = item % GCV_COLUMNS;
    const gcv_f32 *samples = gcv_flow_plane(flow, &a->routine, flow->source, term) +
                             gcv_flow_clamp(left + column - GCV_REACH, level->width);
    gcv_f32 sums[GCV_FLOW_TILE_HEIGHT] = {};
    GCV_EACH (n, GCV_FLOW_TILE_HEIGHT + 2 * GCV_REACH)
      gcv_add_to_windows(
          flow, n,
          __ldg(samples + gcv_flow_clamp(top + n - GCV_REACH, level->height) * level->pitch),
          GCV_FLOW_TILE_HEIGHT, sums);
    GCV_EACH (row, GCV_FLOW_TILE_HEIGHT)
      columns[term][row][column] = sums[row];
  }
}

GCV_INLINE void gcv_solve_run(const GcvFlow *flow, GcvColumnSums columns,
                              gcv_f32 motions[GCV_PIXELS][2]) {
  gcv_f32 sums[GCV_FLOW_TERMS][GCV_PIXELS] = {};
  GCV_EACH (term, GCV_FLOW_TERMS)
    GCV_EACH (k, (GCV_PIXELS + 2 * GCV_REACH + 3) / 4) {
      const float4 four = ((const float4 *)columns[term][threadIdx.y])[threadIdx.x + k];
      const gcv_f32 samples[] = {four.x, four.y, four.z, four.w};
      GCV_EACH (j, 4)
        gcv_add_to_windows(flow, 4 * k + j, samples[j], GCV_PIXELS, sums[term]);
    }
  GCV_EACH (i, GCV_PIXELS) {
    const gcv_f32 own[] = {sums[0][i], sums[1][i], sums[2][i], sums[3][i], sums[4][i]};
    gcv_flow_solve(flow, own, motions[i]);
  }
}

/* The motion changes hands, so that neighbouring threads read neighbouring fits. */
GCV_INLINE void gcv_go_on(const GcvArguments *a, int left, int top, gcv_f32 motions[GCV_PIXELS][2],
                          float2 *tile) {
  const GcvFlow *flow = &a->parameters;
  const GcvFlowLevel *level = &flow->level;
  __syncthreads();
  GCV_EACH (i, GCV_PIXELS)
    tile[GCV_THREAD * GCV_PIXELS + i] = make_float2(motions[i][0], motions[i][1]);
  __syncthreads();
  _Pragma("unroll 2") for (int pixel = GCV_THREAD; pixel < GCV_THREADS * GCV_PIXELS;
                           pixel += GCV_THREADS) {
    const int x = left + pixel % GCV_FLOW_TILE_WIDTH, y = top + pixel / GCV_FLOW_TILE_WIDTH;
    if (x >= level->width || y >= level->height)
      continue;
    if (flow->is_last) {
      ((float2 *)gcv_flow_coarse(flow, &a->routine))[y * level->pitch + x] = tile[pixel];
      continue;
    }
    const gcv_f32 motion[] = {tile[pixel].x, tile[pixel].y};
    gcv_f32 terms[GCV_FLOW_TERMS];
    gcv_flow_equate(level, gcv_flow_fits(flow, &a->routine, flow->is_backward),
                    gcv_flow_fits(flow, &a->routine, !flow->is_backward), x, y, motion, terms);
    GCV_EACH (term, GCV_FLOW_TERMS)
      gcv_flow_plane(flow, &a->routine, !flow->source, term)[y * level->pitch + x] = terms[term];
  }
}

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ __align__(16) GcvColumnSums columns;
  const int left = blockIdx.x * GCV_FLOW_TILE_WIDTH, top = blockIdx.y * GCV_FLOW_TILE_HEIGHT;
  gcv_sum_down(a, left, top, columns);
  __syncthreads();
  gcv_f32 motions[GCV_PIXELS][2];
  gcv_solve_run(&a->parameters, columns, motions);
#if GCV_RUN
  const bool has_previous = gcv_flow_has_previous(&a->parameters, &a->routine);
  GcvExchange exchange;
  GCV_EACH (k, 2 * GCV_PIXELS)
    exchange.results[k % 2][k / 2] = has_previous ? motions[k / 2][k % 2] : 0;
  gcv_emit(a, left + threadIdx.x * GCV_PIXELS, top + threadIdx.y, &exchange);
#else
  gcv_go_on(a, left, top, motions, (float2 *)columns);
#endif
}
