/* Filters that work only inside boxes. Their frame data is an array of GcvRect, in pixels, which
 * may reach up to twice GCV_MAX_SIDE outside the frame. With no frame data the whole frame is a
 * box. */
#pragma once

#include "common/graph/routine.h"
#include "common/image/format.h"
#include "kernels/ops/boxes/boxes.h"

/* `placed` has the inputs, which lie as `layout` says, and for a window its extent and border. */
void gcv_add_window_in_boxes(const GcvRoutine *placed, const GcvChannel *layout,
                             const GcvWindow *window, const GcvNode **outputs);
/* A cell of 0 by 0 grows with each box. */
void gcv_add_cells_in_boxes(const GcvRoutine *placed, const GcvChannel *layout, GcvFill fill,
                            int cell_width, int cell_height, const GcvNode **outputs);
/* u8: 255 inside the boxes and 0 outside. */
const GcvNode *gcv_node_boxes(const GcvNode *like, const GcvChannel *layout);

/* For the back ends. */

/* The real type of the workspace's means, or of the taps. */
GcvDepth gcv_boxes_work_depth(const GcvRoutine *routine);
/* The bytes of means at the start of the workspace. */
gsize gcv_boxes_means_size(const GcvRoutine *routine);

gsize gcv_boxes_cpu_workspace_size(const GcvRoutine *routine);
void gcv_boxes_prepare_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run);
void gcv_boxes_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);

/* Sets what is needed of the GPU, in the routine and its parameters. */
void gcv_boxes_plan_for_gpu(GcvRoutine *routine, GcvBoxes *boxes);
void gcv_boxes_describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel);
void gcv_boxes_launch(const GcvRoutine *routine, GcvLauncher *launcher);

/* One frame's boxes, each with its strength. */

/* Of all the grids that the boxes may use. */
int gcv_box_list_count_cells(const GcvBoxes *boxes);
/* The visible ones, as GcvBlurBox, strongest first. */
GArray *gcv_box_list_new(const GcvBoxes *boxes, GBytes *frame_data);
/* The same for a piece of the frame. */
GArray *gcv_box_list_clip(const GArray *list, GcvEdges piece);

static inline GcvEdges gcv_whole_piece(const GcvBoxes *boxes) {
  return (GcvEdges){0, 0, boxes->size[0], boxes->size[1]};
}
