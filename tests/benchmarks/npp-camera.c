/* NPP's ways for the camera rows. Where NPP lacks a step of ours, the step is left out. */
#include "npp-calls.h"

#include <math.h>

#define WHOLE(size) ((NppiRect){0, 0, (size).width, (size).height})
#define SOURCE c->in, c->size, c->in_step, WHOLE(c->size)
#define BORDERED c->in, c->in_step, c->size, (NppiPoint){0, 0}, c->out, c->out_step, c->size
#define C1_C3_OR_C4(name, suffix) (c->channels == 3 ? name##_8u_C3##suffix : C1_OR_C4(name, suffix))
#define MATCHED                                                                                    \
  c->in, c->in_step, c->size, c->operand, c->in_step,                                              \
      (NppiSize){c->row->template_side, c->row->template_side}, (Npp32f *)c->out, c->out_step
#define LEVELS 257

/* Returns from the way if a call fails. */
#define TRY(call)                                                                                  \
  G_STMT_START {                                                                                   \
    const NppStatus status = (call);                                                               \
    if (status < 0)                                                                                \
      return status;                                                                               \
  }                                                                                                \
  G_STMT_END

/* clang-format off */
WAY(median, nppiFilterMedian_8u_C1R_Ctx(FRAMES, SQUARE, c->scratch, c->stream))
WAY(median_border, nppiFilterMedianBorder_8u_C1R_Ctx(BORDERED, SQUARE, c->scratch,
                                                     NPP_BORDER_REPLICATE, c->stream))
WAY(bilateral, (c->channels == 1 ? nppiFilterBilateralGaussBorder_8u_C1R_Ctx
                                 : nppiFilterBilateralGaussBorder_8u_C3R_Ctx)(
    BORDERED, c->window / 2, 1, c->settings.sigma_color * c->settings.sigma_color,
    c->settings.sigma * c->settings.sigma, NPP_BORDER_REPLICATE, c->stream))
WAY(resize, C1_C3_OR_C4(nppiResize, R_Ctx)(c->in, c->in_step, c->size, WHOLE(c->size), c->out,
    c->out_step, c->out_size, WHOLE(c->out_size), c->settings.interpolation, c->stream))
WAY(resize_by_factors, C1_C3_OR_C4(nppiResizeSqrPixel, R_Ctx)(SOURCE, c->out, c->out_step,
    WHOLE(c->out_size), (double)c->out_size.width / c->size.width,
    (double)c->out_size.height / c->size.height, 0, 0, c->settings.interpolation, c->stream))
WAY(affine, C1_C3_OR_C4(nppiWarpAffine, R_Ctx)(SOURCE, c->out, c->out_step, WHOLE(c->size),
    c->settings.matrix, c->settings.interpolation, c->stream))
WAY(perspective, C1_C3_OR_C4(nppiWarpPerspective, R_Ctx)(SOURCE, c->out, c->out_step, WHOLE(c->size),
    c->settings.matrix, c->settings.interpolation, c->stream))
WAY(canny, nppiFilterCannyBorder_8u_C1R_Ctx(BORDERED, NPP_FILTER_SOBEL, NPP_MASK_SIZE_3_X_3,
    c->settings.thresholds[0], c->settings.thresholds[1], nppiNormL1, NPP_BORDER_REPLICATE,
    c->scratch, c->stream))
WAY(demosaic, nppiCFAToRGB_8u_C1C3R_Ctx(c->in, c->in_step, c->size, WHOLE(c->size), c->out,
    c->out_step, NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED, c->stream))
WAY(demosaic_16, nppiCFAToRGB_16u_C1C3R_Ctx((const Npp16u *)c->in, c->in_step, c->size,
    WHOLE(c->size), (Npp16u *)c->out, c->out_step, NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED,
    c->stream))
WAY(match, nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx(MATCHED, c->scratch, c->stream))
WAY(match_advanced, nppiCrossCorrValid_NormLevelAdvanced_8u32f_C1R_Ctx(MATCHED, c->scratch,
    c->scratch + (16 << 20), c->stream))
/* clang-format on */

/* NPP cannot scale or warp NV12's pairs of chroma, so it gets them as two planes. They go beside
 * the luma, in rows of twice its length. */
static NppStatus on_each_plane(const NppCall *c, NppStatus (*way)(const NppCall *c)) {
  TRY(way(c));
  NppCall chroma = *c;
  chroma.size = (NppiSize){c->size.width / 2, c->size.height / 2};
  chroma.out_size = (NppiSize){c->out_size.width / 2, c->out_size.height / 2};
  chroma.settings.matrix[0][2] /= 2;
  chroma.settings.matrix[1][2] /= 2;
  for (int i = 0; i < 2; i++) {
    chroma.in = c->in + (gsize)c->in_step * c->size.height + i * c->in_step / 2;
    chroma.out = c->out + (2 + i) * c->out_step / 4;
    TRY(way(&chroma));
  }
  return NPP_SUCCESS;
}

WAY(resize_planes, on_each_plane(c, resize))
WAY(resize_planes_by_factors, on_each_plane(c, resize_by_factors))
WAY(affine_planes, on_each_plane(c, affine))

/* The maps of OpenCV's initUndistortRectifyMap(), one after the other. */
static GBytes *make_lens_maps(const NppCall *c) {
  const double(*camera)[3] = c->settings.matrix;
  const double *d = c->settings.distortion;
  const gsize n_pixels = (gsize)c->size.width * c->size.height;
  float *maps = g_new(float, 2 * n_pixels), *at = maps;
  for (int row = 0; row < c->size.height; row++)
    for (int column = 0; column < c->size.width; column++, at++) {
      const double x = (column - camera[0][2]) / camera[0][0];
      const double y = (row - camera[1][2]) / camera[1][1];
      const double r2 = x * x + y * y, radial = 1 + r2 * (d[0] + r2 * d[1]);
      const double seen_x = x * radial + 2 * d[2] * x * y + d[3] * (r2 + 2 * x * x);
      const double seen_y = y * radial + 2 * d[3] * x * y + d[2] * (r2 + 2 * y * y);
      at[0] = (float)(seen_x * camera[0][0] + camera[0][2]);
      at[n_pixels] = (float)(seen_y * camera[1][1] + camera[1][2]);
    }
  return g_bytes_new_take(maps, 2 * n_pixels * sizeof *maps);
}

static NppStatus remap(const NppCall *c) {
  const Npp32f *x = (Npp32f *)c->scratch, *y = x + (gsize)c->size.width * c->size.height;
  const int step = c->size.width * (int)sizeof *x;
  return C1_C3_OR_C4(nppiRemap, R_Ctx)(SOURCE, x, step, y, step, c->out, c->out_step, c->size,
                                       c->settings.interpolation, c->stream);
}

static NppStatus histogram(const NppCall *c) {
  Npp32s *counts = (Npp32s *)c->results;
  if (c->channels == 1)
    return nppiHistogramEven_8u_C1R_Ctx(c->in, c->in_step, c->size, counts, LEVELS, 0, LEVELS - 1,
                                        c->scratch, c->stream);
  Npp32s *by_channel[4], levels[4], lower[4] = {0}, upper[4];
  for (int i = 0; i < 4; i++) {
    by_channel[i] = counts + i * (LEVELS - 1);
    levels[i] = LEVELS;
    upper[i] = LEVELS - 1;
  }
  return nppiHistogramEven_8u_C4R_Ctx(c->in, c->in_step, c->size, by_channel, levels, lower, upper,
                                      c->scratch, c->stream);
}

/* Without the step from the counts to the table. */
static NppStatus equalize(const NppCall *c) {
  TRY(histogram(c));
  return nppiLUTPalette_8u_C1R_Ctx(FRAMES, c->bytes, 8, c->stream);
}

/* Only numbers each pixel's region: NPP's calls that go on to list them take milliseconds. */
static NppStatus label(const NppCall *c) {
  return nppiLabelMarkersUF_8u32u_C1R_Ctx((Npp8u *)c->in, c->in_step, (Npp32u *)c->out,
                                          c->size.width * (int)sizeof(Npp32u), c->size, nppiNormInf,
                                          c->scratch, c->stream);
}

/* Counts the pixels that differ from a running average, and updates it. */
static NppStatus motion(const NppCall *c) {
  Npp32f *average = (Npp32f *)c->scratch;
  const int step = c->out_step * (int)sizeof *average;
  Npp8u *rounded = c->scratch + (gsize)step * c->size.height;
  TRY(nppiConvert_32f8u_C1R_Ctx(average, step, rounded, c->out_step, c->size, NPP_RND_NEAR,
                                c->stream));
  TRY(nppiAbsDiff_8u_C1R_Ctx(rounded, c->out_step, FRAMES, c->stream));
  TRY(nppiCountInRange_8u_C1R_Ctx(c->out, c->out_step, c->size, (int *)c->results, 26, 255, rounded,
                                  c->stream));
  return nppiAddWeighted_8u32f_C1IR_Ctx(c->in, c->in_step, average, step, c->size, 0.05F,
                                        c->stream);
}

/* A frame wider than the tensor: to RGB, into a letterbox, to floats, normalised, to planes. */
static NppStatus tensor(const NppCall *c) {
  static const Npp8u padding[] = {114, 114, 114};
  static const Npp32f normalize[3][4] = {
      {0.017F, 0, 0, -2.1F}, {0, 0.018F, 0, -2.0F}, {0, 0, 0.017F, -1.8F}};
  const NppiSize out = c->out_size;
  const int height = (int)lround((double)out.width * c->size.height / c->size.width);
  const NppiRect inside = {0, (out.height - height) / 2, out.width, height};
  const int rgb_step = 3 * c->in_step, box_step = 3 * out.width, real_step = 4 * box_step;
  const gsize area = (gsize)out.width * out.height;
  const Npp8u *const yuv[] = {c->in, c->in + (gsize)c->in_step * c->size.height};
  Npp8u *rgb = c->scratch, *box = rgb + (gsize)rgb_step * c->size.height;
  Npp32f *real = (Npp32f *)(box + 4 * area), *first = (Npp32f *)c->out;
  Npp32f *const planes[] = {first, first + area, first + 2 * area};

  TRY(nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(yuv, c->in_step, rgb, rgb_step, c->size, c->stream));
  TRY(nppiSet_8u_C3R_Ctx(padding, box, box_step, out, c->stream));
  TRY(nppiResize_8u_C3R_Ctx(rgb, rgb_step, c->size, WHOLE(c->size), box, box_step, out, inside,
                            c->settings.interpolation, c->stream));
  TRY(nppiConvert_8u32f_C3R_Ctx(box, box_step, real, real_step, out, c->stream));
  TRY(nppiColorTwist_32f_C3IR_Ctx(real, real_step, out, normalize, c->stream));
  return nppiCopy_32f_C3P3R_Ctx(real, real_step, planes, real_step / 3, out, c->stream);
}

static NppStatus blur_boxes(const NppCall *c) {
  TRY(nppiCopy_8u_C4R_Ctx(FRAMES, c->stream));
  for (int i = 0; i < c->row->boxes.count; i++) {
    const GcvRect box = row_box(c->row, i);
    TRY(nppiFilterGaussAdvanced_8u_C4R_Ctx(
        c->in + (gsize)box.y * c->in_step + 4 * box.x, c->in_step,
        c->out + (gsize)box.y * c->out_step + 4 * box.x, c->out_step,
        (NppiSize){box.width, box.height}, c->window, c->line_taps, c->stream));
  }
  return NPP_SUCCESS;
}

const NppWay npp_camera_ways[] = {
    {PEER_MEDIAN, NAMED(median)},
    {PEER_MEDIAN, NAMED(median_border)},
    {PEER_BILATERAL, NAMED(bilateral)},
    {PEER_RESIZE, NAMED(resize)},
    {PEER_RESIZE, NAMED(resize_by_factors)},
    {PEER_RESIZE_YUV, NAMED(resize_planes), 2},
    {PEER_RESIZE_YUV, NAMED(resize_planes_by_factors), 2},
    {PEER_AFFINE, NAMED(affine)},
    {PEER_AFFINE_YUV, NAMED(affine_planes), 2},
    {PEER_PERSPECTIVE, NAMED(perspective)},
    {PEER_UNDISTORT, NAMED(remap), .make_scratch = make_lens_maps},
    {PEER_CANNY, NAMED(canny)},
    {PEER_HISTOGRAM, NAMED(histogram)},
    {PEER_EQUALIZE, NAMED(equalize)},
    {PEER_LABEL, NAMED(label), 4},
    {PEER_MOTION, NAMED(motion)},
    {PEER_DEMOSAIC, NAMED(demosaic), 3},
    {PEER_DEMOSAIC_16, NAMED(demosaic_16), 6},
    {PEER_TENSOR, NAMED(tensor), 12},
    {PEER_BOXES, NAMED(blur_boxes)},
    {PEER_MATCH, NAMED(match), 4},
    {PEER_MATCH, NAMED(match_advanced), 4},
    {PEER_NONE},
};
