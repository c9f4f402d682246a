/* Finds the connected pieces of a block's tile, in shared memory. Each segment is a node of a
 * union-find. Nodes are in row order, so a piece's root holds its first pixel. */
#include "label-words.cuh"
#include "union-find.h"

/* Once the pieces are known, a root's entry carries a note above its own number. */
#define GCV_NOTE_SHIFT 13
#define GCV_NOTE_OPEN (1 << 18)

__shared__ gcv_u32 gcv_nodes[GCV_LABEL_TILE_WORDS * GCV_NODES_OF_WORD];

/* Of a pixel that is set. */
GCV_INLINE gcv_u32 gcv_node_of(gcv_u32 pixel) {
  const gcv_u32 starts = gcv_segment_starts(gcv_tile_words[pixel / 32]);
  return pixel / 32 * GCV_NODES_OF_WORD + __popc(starts << (31 - pixel % 32)) - 1;
}

GCV_INLINE gcv_u32 gcv_root_of(gcv_u32 node) {
  return gcv_nodes[node] % (1 << GCV_NOTE_SHIFT);
}

GCV_INLINE gcv_u32 gcv_note_of(gcv_u32 root) {
  return gcv_nodes[root] >> GCV_NOTE_SHIFT;
}

GCV_INLINE void gcv_set_note(gcv_u32 root, gcv_u32 note) {
  gcv_nodes[root] = root | note << GCV_NOTE_SHIFT;
}

GCV_INLINE void gcv_flag_piece(gcv_u32 node, gcv_u32 flag) {
  atomicOr(&gcv_nodes[gcv_root_of(node)], flag << GCV_NOTE_SHIFT);
}

/* A word, and what lies left and right of each of its pixels. */
typedef struct {
  gcv_u32 at, left, right;
} GcvNeighbours;

GCV_INLINE GcvNeighbours gcv_neighbours_of(int word) {
  const gcv_u32 at = gcv_tile_words[word], column = (gcv_u32)word % GCV_WORDS_ACROSS;
  const gcv_u32 before = column > 0 ? gcv_tile_words[word - 1] : 0;
  const gcv_u32 after = column < GCV_WORDS_ACROSS - 1 ? gcv_tile_words[word + 1] : 0;
  const GcvNeighbours neighbours = {at, __funnelshift_l(before, at, 1),
                                    __funnelshift_r(at, after, 1)};
  return neighbours;
}

/* Joins pixels of the thread's word to those `distance` before them, or one more if `further`. */
GCV_INLINE void gcv_join_pixels(gcv_u32 pixels, int distance, gcv_u32 further) {
  for (; pixels; pixels &= pixels - 1) {
    const int bit = __ffs(pixels) - 1, pixel = 32 * GCV_THREAD + bit;
    gcv_join_sets(gcv_nodes, gcv_node_of(pixel),
                  gcv_node_of(pixel - distance - (further >> bit & 1)));
  }
}

/* Two segments are joined only at the first pixel at which they touch. */
GCV_INLINE void gcv_join_neighbours(bool joins_diagonals) {
  const GcvNeighbours own = gcv_neighbours_of(GCV_THREAD);
  if (GCV_THREAD >= GCV_WORDS_ACROSS) {
    const GcvNeighbours up = gcv_neighbours_of(GCV_THREAD - GCV_WORDS_ACROSS);
    const gcv_u32 straight = own.at & up.at & ~(own.left & up.left);
    const gcv_u32 diagonal = joins_diagonals ? own.at & ~up.at : 0;
    const gcv_u32 leftward = diagonal & up.left & ~own.left;
    gcv_join_pixels(straight | leftward, GCV_LABEL_TILE_WIDTH, leftward);
    gcv_join_pixels(diagonal & up.right & ~own.right, GCV_LABEL_TILE_WIDTH - 1, 0);
  }
  gcv_join_pixels(own.at & own.left & 1, 1, 0);
}

/* Only a node's own thread writes it, so that no slower write can undo this. */
GCV_INLINE void gcv_point_at_root(gcv_u32 node) {
  volatile gcv_u32 *nodes = gcv_nodes;
  for (gcv_u32 parent = nodes[node], next; (next = nodes[parent]) != parent; parent = next)
    nodes[node] = next;
}

/* Each thread brings its word. Afterwards every node points at its root, whose note is 0. */
GCV_INLINE void gcv_find_pieces(const GcvArguments *a, gcv_u32 word) {
  gcv_tile_words[GCV_THREAD] = word;
  GCV_EACH_SEGMENT(segment, node, word)
  gcv_nodes[node] = node;
  __syncthreads();
  if (word)
    gcv_join_neighbours(a->parameters.labels.joins_diagonals);
  __syncthreads();
  GCV_EACH_SEGMENT(segment, node, word)
  gcv_point_at_root(node);
  __syncthreads();
}

/* A pixel beside a seam. */
typedef struct {
  gcv_u32 *label; /* NULL at the frame's edge */
  int node;       /* -1 for the background */
} GcvRimPixel;

/* A thread has one in the tile's first or last row, and may have one in a column. */
typedef struct {
  GcvRimPixel pixels[2];
} GcvRim;

GCV_INLINE GcvRimPixel gcv_open_pixel(const GcvArguments *a, bool has_seam, int facing, int is_far,
                                      gcv_u32 pixel) {
  GcvRimPixel rim = {0, -1};
  if (!has_seam)
    return rim;
  rim.label = &GCV_WORKSPACE(GcvFacing, labels.facings_at)[facing].sides[is_far];
  if (gcv_tile_words[pixel / 32] >> pixel % 32 & 1) {
    rim.node = gcv_node_of(pixel);
    if (!(gcv_note_of(gcv_root_of(rim.node)) & GCV_NOTE_OPEN))
      gcv_flag_piece(rim.node, GCV_NOTE_OPEN);
  }
  return rim;
}

/* Flags the pieces that touch a seam. */
GCV_INLINE GcvRim gcv_open_rim(const GcvArguments *a) {
  const GcvLabels *labels = &a->parameters.labels;
  const int width = GCV_LABEL_TILE_WIDTH, height = GCV_LABEL_TILE_HEIGHT;
  const int x = threadIdx.x % width, is_bottom = threadIdx.x / width;
  const int y = threadIdx.x % height, is_right = threadIdx.x / height;
  const gcv_u32 below = blockIdx.y + is_bottom - 1, beside = blockIdx.x + is_right - 1;
  const GcvRim rim = {{gcv_open_pixel(a, below < gridDim.y - 1,
                                      gcv_seam_below(labels, below) + blockIdx.x * width + x,
                                      is_bottom, is_bottom * (height - 1) * width + x),
                       gcv_open_pixel(a, is_right < 2 && beside < gridDim.x - 1,
                                      gcv_seam_beside(labels, beside) + blockIdx.y * height + y,
                                      is_right, y * width + is_right * (width - 1))}};
  return rim;
}

/* The includer's: from the note that it gave a piece. */
GCV_INLINE gcv_u32 gcv_label_of_note(gcv_u32 note);

GCV_INLINE void gcv_label_rim(const GcvRim *rim) {
  GCV_EACH (i, 2) {
    const GcvRimPixel *pixel = &rim->pixels[i];
    if (pixel->label)
      *pixel->label =
          pixel->node < 0 ? 0 : gcv_label_of_note(gcv_note_of(gcv_root_of(pixel->node)));
  }
}
