/* What the kernels for boxes share. */
#pragma once

#define GCV_TYPED(name) GCV_PASTE(name##_, GCV_WORK)
typedef GCV_PASTE(gcv_, GCV_WORK) GcvReal;

#define gcv_saturate GCV_PASTE(GCV_TILE_SAMPLE, GCV_PASTE(_from_, GCV_WORK))
#define GCV_HAS_REALS ((GCV_TILE_SAMPLE)0.5 != 0)

/* The box that a block of the first kernel works for, and which of its blocks this is. */
GCV_INLINE const GcvBlurBox *gcv_box_of_block(const GcvBoxes *boxes, int *block) {
  int index = 0;
  while ((int)blockIdx.x >= boxes->list[index].end_block)
    index++;
  *block = blockIdx.x - (index ? boxes->list[index - 1].end_block : 0);
  return &boxes->list[index];
}

GCV_INLINE GCV_TILE_SAMPLE *gcv_window_result_at(const GcvArguments *a, int channel, int x, int y) {
  return (GCV_TILE_SAMPLE *)a->routine.workspace +
         ((gcv_s64)(channel * a->launch.height + y) * gcv_results_pitch(&a->parameters) + x);
}
