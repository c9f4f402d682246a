/* One frame's boxes, each with its strength. */
#pragma once

#include "common/image/format.h"
#include "kernels/ops/boxes/boxes.h"

/* Of all the grids that the boxes may use. */
int gcv_box_list_count_cells(const GcvBoxes *boxes);
/* The visible ones, as GcvBox, strongest first. */
GArray *gcv_box_list_new(const GcvBoxes *boxes, GBytes *frame_data);
/* The same for a piece of the frame. */
GArray *gcv_box_list_clip(const GArray *list, GcvEdges piece);

static inline GcvEdges gcv_whole_piece(const GcvBoxes *boxes) {
  return (GcvEdges){0, 0, boxes->size[0], boxes->size[1]};
}
