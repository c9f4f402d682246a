#include "common/ops/boxes/boxes.h"

/* A face needs about twice as many to be recognised. */
#define MOST_CELLS_ACROSS 6
#define SMALLEST_CELL 4
/* Enough for the largest frame. */
#define MAX_GRIDS 24

static GcvBlurBox with_grid(const GcvBoxes *boxes, int cell_width, int cell_height,
                            int first_cell) {
  /* A field's cells keep their size in the frame. */
  const int rows = boxes->field ? (cell_height + 1) / 2 : cell_height;
  GcvBlurBox box = {.cell = {cell_width, rows}, .first_cell = first_cell};
  for (int axis = 0; axis < 2; axis++)
    box.n_cells[axis] = gcv_cell_of(boxes, &box, axis, boxes->size[axis] - 1) + 1;
  return box;
}

static int end_of_grid(GcvBlurBox box) {
  return box.first_cell + box.n_cells[0] * box.n_cells[1];
}

/* Cells grow in steps, 4, 6, 8, 12 and so on, each with its own grid. A box that trembles then
 * keeps its grid, where a new one for each frame would add up to a sharper picture. */
static int list_grids(const GcvBoxes *boxes, GcvBlurBox grids[MAX_GRIDS]) {
  if (boxes->cell[0]) {
    grids[0] = with_grid(boxes, boxes->cell[0], boxes->cell[1], 0);
    return 1;
  }
  const int side = MAX(boxes->size[0] << boxes->shift[0],
                       boxes->size[1] << (boxes->shift[1] + (boxes->field != 0)));
  grids[0] = with_grid(boxes, SMALLEST_CELL, SMALLEST_CELL, 0);
  int count = 1;
  for (int cell = SMALLEST_CELL; cell * MOST_CELLS_ACROSS < side; count++) {
    cell += cell / (count % 2 ? 2 : 3);
    grids[count] = with_grid(boxes, cell, cell, end_of_grid(grids[count - 1]));
  }
  return count;
}

int gcv_box_list_count_cells(const GcvBoxes *boxes) {
  GcvBlurBox grids[MAX_GRIDS];
  return end_of_grid(grids[list_grids(boxes, grids) - 1]);
}

/* A chroma sample is inside if any of its pixels is. */
static gboolean clip_span(const GcvBoxes *boxes, int axis, int start, int length, gcv_u16 *from,
                          gcv_u16 *to) {
  const int shift = boxes->shift[axis];
  const GcvField field = axis ? boxes->field : GCV_WHOLE_FRAME;
  const int first = gcv_field_rows(start, field), end = gcv_field_rows(start + length, field);
  *from = CLAMP(first >> shift, 0, boxes->size[axis]);
  *to = CLAMP((end + shift) >> shift, 0, boxes->size[axis]);
  return *from < *to;
}

GArray *gcv_box_list_new(const GcvBoxes *boxes, GBytes *frame_data) {
  static const GcvRect whole = {0, 0, GCV_MAX_SIDE, GCV_MAX_SIDE};
  gsize size = sizeof whole;
  const GcvRect *rects = frame_data ? g_bytes_get_data(frame_data, &size) : &whole;
  const guint count = size / sizeof *rects;
  GArray *list = g_array_sized_new(FALSE, FALSE, sizeof(GcvBlurBox), count);
  GcvBlurBox grids[MAX_GRIDS];
  int longest = G_MAXINT;
  for (int grid = list_grids(boxes, grids) - 1; grid >= 0; grid--) {
    const int too_short = grid ? grids[grid - 1].cell[0] * MOST_CELLS_ACROSS : 0;
    GcvBlurBox box = grids[grid];
    for (guint i = 0; i < count; i++) {
      const GcvRect *rect = &rects[i];
      const int side = MAX(rect->width, rect->height);
      if (side > too_short && side <= longest &&
          clip_span(boxes, 0, rect->x, rect->width, &box.edges.left, &box.edges.right) &&
          clip_span(boxes, 1, rect->y, rect->height, &box.edges.top, &box.edges.bottom))
        g_array_append_val(list, box);
    }
    longest = too_short;
  }
  return list;
}

GArray *gcv_box_list_clip(const GArray *list, GcvEdges piece) {
  GArray *clipped = g_array_sized_new(FALSE, FALSE, sizeof(GcvBlurBox), list->len);
  for (guint i = 0; i < list->len; i++) {
    GcvBlurBox box = g_array_index(list, GcvBlurBox, i);
    box.edges = (GcvEdges){MAX(box.edges.left, piece.left), MAX(box.edges.top, piece.top),
                           MIN(box.edges.right, piece.right), MIN(box.edges.bottom, piece.bottom)};
    if (box.edges.left < box.edges.right && box.edges.top < box.edges.bottom)
      g_array_append_val(clipped, box);
  }
  return clipped;
}
