#include "common/blur/box-list.h"

/* A face needs about twice as many to be recognised. */
#define MOST_CELLS_ACROSS 6
#define SMALLEST_CELL 4

static int count_cells(const GcvBoxes *boxes, const GcvBox *box) {
  return gcv_count_cells(boxes, box, 0) * gcv_count_cells(boxes, box, 1);
}

/* Cells grow in steps, 4, 6, 8, 12 and so on, each with its own grid. A box that trembles then
 * keeps its grid, where a new one for each frame would add up to a sharper picture. */
static GcvBox choose_cells(const GcvBoxes *boxes, int side) {
  if (boxes->cell[0])
    return (GcvBox){.cell = {boxes->cell[0], boxes->cell[1]}};
  side = MIN(side, MAX(boxes->size[0] << boxes->shift[0], boxes->size[1] << boxes->shift[1]));
  GcvBox box = {.cell = {SMALLEST_CELL, SMALLEST_CELL}};
  while (box.cell[0] * MOST_CELLS_ACROSS < side) {
    box.first_cell += count_cells(boxes, &box);
    box.cell[0] = box.cell[1] = box.cell[0] + box.cell[0] / (box.cell[0] % 3 ? 2 : 3);
  }
  return box;
}

int gcv_box_list_count_cells(const GcvBoxes *boxes) {
  const GcvBox strongest = choose_cells(boxes, G_MAXINT);
  return strongest.first_cell + count_cells(boxes, &strongest);
}

/* A chroma sample is inside if any of its pixels is. */
static gboolean clip_span(const GcvBoxes *boxes, int axis, int start, int length, gcv_u16 *from,
                          gcv_u16 *to) {
  const int shift = boxes->shift[axis];
  *from = CLAMP(start >> shift, 0, boxes->size[axis]);
  *to = CLAMP((start + length + shift) >> shift, 0, boxes->size[axis]);
  return *from < *to;
}

static int compare_strengths(gconstpointer a, gconstpointer b) {
  return ((const GcvBox *)b)->cell[0] - ((const GcvBox *)a)->cell[0];
}

GArray *gcv_box_list_new(const GcvBoxes *boxes, GBytes *frame_data) {
  static const GcvRect whole = {0, 0, GCV_MAX_SIDE, GCV_MAX_SIDE};
  gsize size = sizeof whole;
  const GcvRect *rects = frame_data ? g_bytes_get_data(frame_data, &size) : &whole;
  GArray *list = g_array_new(FALSE, FALSE, sizeof(GcvBox));
  for (gsize i = 0; i < size / sizeof *rects; i++) {
    const GcvRect *rect = &rects[i];
    GcvBox box = choose_cells(boxes, MAX(rect->width, rect->height));
    if (clip_span(boxes, 0, rect->x, rect->width, &box.edges.left, &box.edges.right) &&
        clip_span(boxes, 1, rect->y, rect->height, &box.edges.top, &box.edges.bottom))
      g_array_append_val(list, box);
  }
  g_array_sort(list, compare_strengths);
  return list;
}

GArray *gcv_box_list_clip(const GArray *list, GcvEdges piece) {
  GArray *clipped = g_array_new(FALSE, FALSE, sizeof(GcvBox));
  for (guint i = 0; i < list->len; i++) {
    GcvBox box = g_array_index(list, GcvBox, i);
    box.edges = (GcvEdges){MAX(box.edges.left, piece.left), MAX(box.edges.top, piece.top),
                           MIN(box.edges.right, piece.right), MIN(box.edges.bottom, piece.bottom)};
    if (box.edges.left < box.edges.right && box.edges.top < box.edges.bottom)
      g_array_append_val(clipped, box);
  }
  return clipped;
}
