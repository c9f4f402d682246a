/* Routines that find things in a picture. */
#pragma once

#include "common/graph/build.h"
#include "common/graph/routine.h"
#include "kernels/ops/detect/background.h"
#include "kernels/ops/detect/blob.h"
#include "kernels/ops/detect/canny.h"
#include "kernels/ops/detect/match.h"

/* Connected components and their statistics, as a routine. */

/* Of the pixels of a u8 node that are not 0. Its result is GcvBlobCounts. With an f32
 * picture, it also takes their measures. */
const GcvRoutine *gcv_routine_blobs(const GcvNode *foreground, const GcvNode *picture,
                                    gboolean joins_diagonals, int min_area, int max_blobs);

static inline const GcvBlob *gcv_listed_blobs(const GcvBlobCounts *counts) {
  return (const GcvBlob *)(counts + 1);
}

/* For the routine's own parts. */

void gcv_blobs_size_cpu_workspaces(GcvRoutine *routine, int max_blobs);
void gcv_blobs_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);

/* Canny's edge detector, as a routine. */

/* u8 that is 255 on the edges of some u8 or u16 channels. The thresholds come in either order. */
const GcvNode *gcv_node_canny(const GcvNode *const *channels, int n_channels, int ksize,
                              gboolean is_l2, double threshold1, double threshold2);

/* For the routine's own parts. */

void gcv_canny_size_cpu_workspaces(GcvRoutine *routine);
void gcv_canny_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
void gcv_canny_draw_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);

/* Background subtraction, as a routine. */

/* Its output is u8 that is 255 where a pixel in the zone moved, and its result GcvMotionCounts. The
 * zone may be NULL. A rate below 0 follows gcv_learning_rate(). */
const GcvRoutine *gcv_routine_motion(const GcvNode *const *channels, int n_channels,
                                     const GcvNode *zone, GcvModel model, double threshold,
                                     double rate);

/* For the routine's own parts. */

void gcv_motion_start_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
void gcv_motion_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);

/* Template matching, as a routine. */

/* Searches a part of the frame, in u8, for a template that fits in it. `method` is OpenCV's. Its
 * result is GcvMatchResult. */
const GcvRoutine *gcv_routine_match(const GcvNode *const *frame, const GcvNode *const *pattern,
                                    int n_channels, GcvRect part, int method,
                                    GcvMatchOutput output);

/* For the routine's own parts. */
void gcv_match_size_cpu_workspaces(GcvRoutine *routine);
void gcv_match_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);

/* The formats of elements that make one black and white picture from all of a frame's colours. */

/* An element's list_outputs: GRAY8, or else the input's type if that is video. */
void gcv_list_mask_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs);
/* Shows a u8 node as grey, in any of those types. */
void gcv_build_output_mask(GcvBuild *build, const GcvNode *mask);
