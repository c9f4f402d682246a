/* Fits a tile's quadratics: down its columns into shared memory, and then across. */

#define GCV_COLUMNS (GCV_FLOW_TILE_WIDTH + 2 * GCV_POLY)
#define GCV_STRETCH 8

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ gcv_f32 sums[GCV_FLOW_TILE_HEIGHT][3][GCV_COLUMNS];
  const GcvFlow *flow = &a->parameters;
  const GcvFlowLevel *level = &flow->level;
  const int left = blockIdx.x * GCV_FLOW_TILE_WIDTH, top = blockIdx.y * GCV_FLOW_TILE_HEIGHT;
  if (GCV_THREAD < GCV_COLUMNS * GCV_FLOW_TILE_HEIGHT / GCV_STRETCH) {
    const int column = GCV_THREAD % GCV_COLUMNS, first = GCV_THREAD / GCV_COLUMNS * GCV_STRETCH;
    const gcv_f32 *picture = GCV_FLOW_PICTURE(flow, &a->routine) +
                             gcv_flow_clamp(left + column - GCV_POLY, level->width);
    gcv_f32 samples[GCV_STRETCH + 2 * GCV_POLY];
    GCV_EACH (i, GCV_STRETCH + 2 * GCV_POLY)
      samples[i] =
          picture[gcv_flow_clamp(top + first + i - GCV_POLY, level->height) * level->pitch];
    GCV_EACH (i, GCV_STRETCH) {
      gcv_f32 own[3];
      gcv_flow_weigh(flow, GCV_POLY, samples + GCV_POLY + i, own);
      GCV_EACH (power, 3)
        sums[first + i][power][column] = own[power];
    }
  }
  __syncthreads();

  const GcvFits fits = gcv_flow_fits(flow, &a->routine, true);
  GCV_EACH (pass, GCV_FLOW_TILE_HEIGHT / GCV_BLOCK_Y) {
    const int row = pass * GCV_BLOCK_Y + threadIdx.y;
    const int at = (top + row) * level->pitch + left + threadIdx.x;
    if (top + row < level->height)
      fits.products[at] = gcv_flow_fit(flow, GCV_POLY, &sums[row][0][GCV_POLY + threadIdx.x],
                                       GCV_COLUMNS, &fits.quadratics[at]);
  }
  if (GCV_THREAD + left + top == 0)
    *gcv_flow_half(flow, &a->routine, true) = flow->signature;
}
