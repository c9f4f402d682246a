#include "npp-calls.h"

/* NPP has most filters twice. The one without borders reads on past the frame's edges. */
#define FILTER_WAYS(name, condition, plain, bordered, ...)                                         \
  WAY(name, (condition) ? C1_OR_C4(plain, R_Ctx)(FRAMES, ##__VA_ARGS__, c->stream)                 \
                        : NPP_MASK_SIZE_ERROR)                                                     \
  WAY(name##_border,                                                                               \
      (condition) ? C1_OR_C4(bordered, R_Ctx)(c->in, c->in_step, c->size, (NppiPoint){0, 0},       \
                                              c->out, c->out_step, c->size, ##__VA_ARGS__,         \
                                              NPP_BORDER_REPLICATE, c->stream)                     \
                  : NPP_MASK_SIZE_ERROR)

static const NppiMaskSize fixed_masks[] = {
    [3] = NPP_MASK_SIZE_3_X_3,    [5] = NPP_MASK_SIZE_5_X_5,    [7] = NPP_MASK_SIZE_7_X_7,
    [9] = NPP_MASK_SIZE_9_X_9,    [11] = NPP_MASK_SIZE_11_X_11, [13] = NPP_MASK_SIZE_13_X_13,
    [15] = NPP_MASK_SIZE_15_X_15,
};
static const int blue_first[] = {2, 1, 0, 3};
static const Npp8u three_halves[] = {3, 3, 3, 3};
static const Npp32f luma_weights[] = {0.299F, 0.587F, 0.114F, 0};

/* clang-format off */
FILTER_WAYS(gauss, c->window <= 15, nppiFilterGauss, nppiFilterGaussBorder, fixed_masks[c->window])
FILTER_WAYS(gauss_taps, TRUE, nppiFilterGaussAdvanced, nppiFilterGaussAdvancedBorder, c->window,
            c->line_taps)
FILTER_WAYS(box, TRUE, nppiFilterBox, nppiFilterBoxBorder, SQUARE)
FILTER_WAYS(erode, TRUE, nppiErode, nppiErodeBorder, c->bytes, SQUARE)
FILTER_WAYS(minimum, TRUE, nppiFilterMin, nppiFilterMinBorder, SQUARE)
FILTER_WAYS(erode_3x3, c->window == 3, nppiErode3x3, nppiErode3x3Border)
FILTER_WAYS(sobel, c->window == 3, nppiFilterSobelHoriz, nppiFilterSobelHorizBorder)
FILTER_WAYS(filter, TRUE, nppiFilter32f, nppiFilterBorder32f, c->taps, SQUARE)
FILTER_WAYS(integer_filter, TRUE, nppiFilter, nppiFilterBorder, c->integer_taps, SQUARE, 1)

WAY(multiply, c->channels == 1
    ? nppiMulC_8u_C1RSfs_Ctx(c->in, c->in_step, 3, c->out, c->out_step, c->size, 1, c->stream)
    : nppiMulC_8u_C4RSfs_Ctx(c->in, c->in_step, three_halves, c->out, c->out_step, c->size, 1,
                             c->stream))
WAY(add, C1_OR_C4(nppiAdd, RSfs_Ctx)(c->operand, c->in_step, FRAMES, 0, c->stream))
WAY(palette, nppiLUTPalette_8u_C1R_Ctx(FRAMES, c->bytes, 8, c->stream))
WAY(compare, nppiCompareC_8u_C1R_Ctx(c->in, c->in_step, 40, c->out, c->out_step, c->size,
                                     NPP_CMP_GREATER, c->stream))
WAY(threshold, nppiThreshold_LTValGTVal_8u_C1R_Ctx(FRAMES, 41, 0, 40, 255, c->stream))
WAY(swap, nppiSwapChannels_8u_C4R_Ctx(FRAMES, blue_first, c->stream))
WAY(mirror, C1_OR_C4(nppiMirror, R_Ctx)(FRAMES, NPP_VERTICAL_AXIS, c->stream))
WAY(transpose, C1_OR_C4(nppiTranspose, R_Ctx)(FRAMES, c->stream))
WAY(gray, nppiRGBToGray_8u_AC4C1R_Ctx(FRAMES, c->stream))
WAY(weighted_gray, nppiColorToGray_8u_C4C1R_Ctx(FRAMES, luma_weights, c->stream))
WAY(hsv, nppiRGBToHSV_8u_C3R_Ctx(FRAMES, c->stream))
WAY(mean_stddev, nppiMean_StdDev_8u_C1R_Ctx(c->in, c->in_step, c->size, c->scratch, c->results,
                                            c->results + 1, c->stream))
WAY(min_max, nppiMinMaxIndx_8u_C1R_Ctx(c->in, c->in_step, c->size, (Npp8u *)c->results,
                                       (Npp8u *)(c->results + 1), (NppiPoint *)(c->results + 2),
                                       (NppiPoint *)(c->results + 3), c->scratch, c->stream))
WAY(sum, C1_OR_C4(nppiSum, R_Ctx)(c->in, c->in_step, c->size, c->scratch, c->results, c->stream))
WAY(integer_sum, nppiSum_8u64s_C4R_Ctx(c->in, c->in_step, c->size, c->scratch,
                                       (Npp64s *)c->results, c->stream))
/* clang-format on */

/* NPP has no direct way to four channels. */
static NppStatus nv12_to_rgba(const NppCall *c) {
  static const int in_order[] = {0, 1, 2, 3};
  const Npp8u *const planes[] = {c->in, c->in + (gsize)c->in_step * c->size.height};
  const NppStatus status = nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(planes, c->in_step, c->scratch,
                                                             c->out_step, c->size, c->stream);
  return status < 0 ? status
                    : nppiSwapChannels_8u_C3C4R_Ctx(c->scratch, c->out_step, c->out, c->out_step,
                                                    c->size, in_order, 255, c->stream);
}

static NppStatus edges(const NppCall *c) {
  static const struct {
    NppStatus (*call)(const NppCall *c);
    int window;
  } steps[] = {{gray}, {gauss_border, 5}, {sobel_border, 3}, {compare}};
  NppCall step = *c;
  NppStatus status = NPP_SUCCESS;
  for (gsize i = 0; i < G_N_ELEMENTS(steps) && status >= 0; i++) {
    const gboolean is_last = i + 1 == G_N_ELEMENTS(steps);
    step.out = is_last ? c->out : c->scratch + i % 2 * c->out_step * c->size.height;
    step.window = steps[i].window;
    status = steps[i].call(&step);
    step.in = step.out;
    step.in_step = step.out_step;
    step.channels = 1;
  }
  return status;
}

const NppWay npp_ways[] = {
    {PEER_GAUSSIAN, NAMED(gauss)},
    {PEER_GAUSSIAN, NAMED(gauss_border)},
    {PEER_GAUSSIAN, NAMED(gauss_taps)},
    {PEER_GAUSSIAN, NAMED(gauss_taps_border)},
    {PEER_BOX, NAMED(box)},
    {PEER_BOX, NAMED(box_border)},
    {PEER_ERODE, NAMED(erode)},
    {PEER_ERODE, NAMED(erode_border)},
    {PEER_ERODE, NAMED(minimum)},
    {PEER_ERODE, NAMED(minimum_border)},
    {PEER_ERODE, NAMED(erode_3x3)},
    {PEER_ERODE, NAMED(erode_3x3_border)},
    {PEER_SOBEL, NAMED(sobel)},
    {PEER_SOBEL, NAMED(sobel_border)},
    /* NPP's own Laplacian has other taps than OpenCV's. */
    {PEER_LAPLACIAN, NAMED(integer_filter)},
    {PEER_LAPLACIAN, NAMED(integer_filter_border)},
    {PEER_LAPLACIAN, NAMED(filter)},
    {PEER_LAPLACIAN, NAMED(filter_border)},
    {PEER_FILTER, NAMED(filter)},
    {PEER_FILTER, NAMED(filter_border)},
    {PEER_MULTIPLY, NAMED(multiply)},
    {PEER_ADD, NAMED(add)},
    {PEER_LUT, NAMED(palette)},
    {PEER_THRESHOLD, NAMED(compare)},
    {PEER_THRESHOLD, NAMED(threshold)},
    {PEER_SWAP_CHANNELS, NAMED(swap)},
    {PEER_MIRROR, NAMED(mirror)},
    {PEER_TRANSPOSE, NAMED(transpose)},
    {PEER_GRAY, NAMED(gray), 1},
    {PEER_GRAY, NAMED(weighted_gray), 1},
    {PEER_HSV, NAMED(hsv)},
    {PEER_NV12_TO_RGBA, NAMED(nv12_to_rgba), 4},
    {PEER_MEAN_STDDEV, NAMED(mean_stddev)},
    {PEER_MIN_MAX, NAMED(min_max)},
    {PEER_SUM, NAMED(sum)},
    {PEER_SUM, NAMED(integer_sum)},
    {PEER_EDGES, NAMED(edges), 1},
    {PEER_NONE},
};
