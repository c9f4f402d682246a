/* Two kernels: one works for the boxes alone, and the last copies the frame and fills them in. */
#include "common/ops/boxes/boxes.h"

/* What a block gets without asking, less the tables of steps. */
#define MAX_SHARED (44 * 1024)
#define FILL_ROWS 4

static int band_row_bytes(const GcvRoutine *routine) {
  const int margin = gcv_box_tile_margin(routine->extent.width, routine->extent.anchor_x);
  return gcv_box_tile_pitch(routine->n_inputs, margin) * gcv_depths[routine->depth].size +
         routine->n_inputs * GCV_BOX_TILE * gcv_depths[gcv_boxes_work_depth(routine)].size;
}

void gcv_boxes_plan_for_gpu(GcvRoutine *routine, GcvBoxes *boxes) {
  routine->n_kernels = boxes->fill == GCV_FILL_WHITE ? 1 : 2;
  routine->gpu_workspace_size = gcv_boxes_means_size(routine);
  if (boxes->fill == GCV_FILL_WINDOW) {
    boxes->band_rows = MIN(GCV_BOX_TILE, MAX_SHARED / band_row_bytes(routine));
    routine->gpu_workspace_size = (gsize)gcv_results_pitch(boxes) * routine->height *
                                  routine->n_inputs * gcv_depths[routine->depth].size;
  }
}

void gcv_boxes_describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvBoxes *boxes = routine->parameters;
  GString *text = kernel->definitions;
  gcv_define(text, "WORK %s", gcv_depths[gcv_boxes_work_depth(routine)].name);
  kernel->block[0] = 32;
  kernel->block[1] = GCV_BOX_THREADS / 32;
  if (number == routine->n_kernels - 1) {
    kernel->file = "boxes-fill.cuh";
    kernel->run = kernel->tile_run = MIN(MIN(kernel->run, kernel->tile_run), GCV_LONGEST_BOX_RUN);
    kernel->result_byte = "((i) % 4)";
    gcv_define(text, "FILL %d", boxes->fill);
    gcv_define(text, "ROWS %d", FILL_ROWS);
  } else if (boxes->fill == GCV_FILL_WINDOW) {
    kernel->file = "boxes-window.cuh";
    kernel->run = 0;
    kernel->tile_run = 4;
    gcv_define(text, "HAS_WHOLE_DOUBLES %d",
               boxes->has_whole_taps && gcv_boxes_work_depth(routine) == GCV_F64);
    kernel->shared_bytes = boxes->band_rows * band_row_bytes(routine);
  } else {
    const gboolean is_narrow = gcv_depths[routine->depth].size <= 2;
    kernel->file = "boxes-means.cuh";
    kernel->run = 0;
    kernel->tile_run = MIN(kernel->tile_run, GCV_LONGEST_BOX_RUN);
    gcv_define(text, "IS_NARROW %d", is_narrow);
  }
}

static int count_blocks(const GcvBoxes *boxes, const GcvBlurBox *box) {
  if (boxes->fill == GCV_FILL_WINDOW)
    return gcv_tiles_across(&box->edges) *
           gcv_divide_up(box->edges.bottom - box->edges.top, GCV_BOX_TILE);
  return gcv_divide_up(gcv_cells_of_box(boxes, box, 0).count *
                           gcv_cells_of_box(boxes, box, 1).count,
                       GCV_BOX_THREADS / gcv_threads_of_cell(box));
}

static gboolean is_hidden(const GcvBoxes *boxes, const GcvEdges *inner) {
  for (int i = 0; i < boxes->count; i++) {
    const GcvEdges *outer = &boxes->list[i].edges;
    if (outer->left <= inner->left && outer->top <= inner->top && outer->right >= inner->right &&
        outer->bottom >= inner->bottom)
      return TRUE;
  }
  return FALSE;
}

/* Fails if too many of them show. */
static gboolean take_boxes(GcvBoxes *boxes, const GArray *list) {
  boxes->count = 0;
  for (guint i = 0, blocks = 0; i < list->len; i++) {
    const GcvBlurBox *box = &g_array_index(list, GcvBlurBox, i);
    if (is_hidden(boxes, &box->edges))
      continue;
    if (boxes->count == GCV_MAX_BOXES)
      return FALSE;
    blocks += count_blocks(boxes, box);
    boxes->list[boxes->count] = *box;
    boxes->list[boxes->count++].end_block = (int)blocks;
  }
  return TRUE;
}

/* A piece with more boxes than a launch takes is halved. */
static void launch_piece(const GcvRoutine *routine, GcvLauncher *launcher, GcvBoxes *boxes,
                         GcvEdges piece, const GArray *list) {
  const int width = piece.right - piece.left, height = piece.bottom - piece.top;
  if (take_boxes(boxes, list)) {
    const int last = routine->n_kernels - 1;
    const GcvRoutineKernel *fill = &launcher->kernels[last];
    boxes->piece = piece;
    if (last > 0 && boxes->count > 0)
      launcher->launch(launcher, 0, boxes->list[boxes->count - 1].end_block, 1, boxes);
    launcher->launch(launcher, last, gcv_divide_up(width, fill->block[0] * fill->run),
                     gcv_divide_up(height, fill->block[1] * FILL_ROWS), boxes);
    return;
  }
  GcvEdges halves[] = {piece, piece};
  if (width > GCV_LONGEST_BOX_RUN && width >= height)
    halves[0].right = halves[1].left = piece.left + GST_ROUND_UP_N(width / 2, GCV_LONGEST_BOX_RUN);
  else
    halves[0].bottom = halves[1].top = piece.top + height / 2;
  for (int i = 0; i < 2; i++) {
    g_autoptr(GArray) clipped = gcv_box_list_clip(list, halves[i]);
    launch_piece(routine, launcher, boxes, halves[i], clipped);
  }
}

void gcv_boxes_launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  GcvBoxes boxes = *(const GcvBoxes *)routine->parameters;
  g_autoptr(GArray) list = gcv_box_list_new(&boxes, launcher->frame_data);
  launch_piece(routine, launcher, &boxes, gcv_whole_piece(&boxes), list);
}
