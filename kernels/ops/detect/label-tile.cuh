/* Finds the connected pieces of a block's tile, in shared memory. Each stretch is a node of a
 * union-find. Nodes are numbered in row order and without gaps, so threads share them evenly, and a
 * piece's root holds its first pixel. */
#include "label-bits.cuh"
#include "union-find.h"

#define GCV_MAX_NODES (GCV_LABEL_HEIGHT * GCV_MAX_STRETCHES)
/* Once the pieces are known, a root's entry carries a note above its own number. */
#define GCV_NOTE_SHIFT 13
#define GCV_NOTE_OPEN (1 << 18)

typedef struct __attribute__((aligned(8))) {
  gcv_u32 bits;
  gcv_u32 n_ended; /* the stretches that have no pixel in this word or after it */
} GcvIndexedWord;

__shared__ GcvIndexedWord gcv_words[GCV_THREADS];
__shared__ gcv_u16 gcv_starts[GCV_MAX_NODES + 1];
__shared__ gcv_u8 gcv_lengths[GCV_MAX_NODES];
__shared__ gcv_u32 gcv_nodes[GCV_MAX_NODES];

/* Each thread brings its word. Returns the number of nodes. */
GCV_INLINE gcv_u32 gcv_number_stretches(gcv_u32 bits) {
  __shared__ gcv_u32 of_warps[GCV_THREADS / 32];
  const gcv_u32 before = __shfl_up_sync(GCV_ALL_LANES, bits, 1);
  const gcv_u32 continues = threadIdx.x % GCV_ROW_WORDS ? bits & before >> 31 : 0;
  gcv_u32 starts = bits & ~(bits << 1 | continues);
  const gcv_u32 in_warp = gcv_warp_running_sum(__popc(starts));
  if (threadIdx.x % 32 == 31)
    of_warps[GCV_THREAD / 32] = in_warp;
  __syncthreads();

  gcv_u32 node = in_warp - __popc(starts), n_nodes = 0;
  GCV_EACH (warp, GCV_THREADS / 32) {
    node += warp < GCV_THREAD / 32 ? of_warps[warp] : 0;
    n_nodes += of_warps[warp];
  }
  const GcvIndexedWord word = {bits, node - continues};
  gcv_words[GCV_THREAD] = word;
  for (; starts; starts &= starts - 1)
    gcv_starts[node++] = 32 * GCV_THREAD + __ffs(starts) - 1;
  if (GCV_THREAD == 0)
    gcv_starts[n_nodes] = 32 * GCV_THREADS;
  __syncthreads();
  return n_nodes;
}

/* The node that holds a pixel, or else the next one. */
GCV_INLINE gcv_u32 gcv_node_from(gcv_u32 pixel) {
  const GcvIndexedWord word = gcv_words[pixel / 32];
  return word.n_ended + __popc((word.bits << 1 & ~word.bits) << (31 - pixel % 32));
}

GCV_INLINE gcv_u32 gcv_length_from(gcv_u32 start) {
  gcv_u32 end = start, gaps = 0;
  do {
    gaps = ~gcv_words[end / 32].bits >> end % 32;
    end = gaps ? end + __ffs(gaps) - 1 : (end | 31) + 1;
  } while (!gaps && end % GCV_ROW_BITS);
  return end - start;
}

GCV_INLINE GcvStretch gcv_stretch_of(gcv_u32 node) {
  const GcvStretch stretch = {gcv_starts[node], (gcv_u32)gcv_starts[node] + gcv_lengths[node]};
  return stretch;
}

/* The first node that a node touches in the row above (-1) or below (1), or else itself. */
GCV_INLINE gcv_u32 gcv_first_contact(const GcvArguments *a, gcv_u32 node, int direction) {
  const GcvStretch stretch = gcv_stretch_of(node);
  const int reach = a->parameters.labels.joins_diagonals, step = direction * GCV_ROW_BITS;
  const int row = stretch.start / GCV_ROW_BITS * GCV_ROW_BITS + step;
  if ((gcv_u32)row >= 32 * GCV_THREADS)
    return node;
  const gcv_u32 other = gcv_node_from(max((int)stretch.start + step - reach, row));
  return gcv_starts[other] < min((int)stretch.end + step + reach, row + GCV_ROW_BITS) ? other
                                                                                      : node;
}

GCV_INLINE gcv_u32 gcv_root_of(gcv_u32 node) {
  return ((volatile gcv_u32 *)gcv_nodes)[node] % (1 << GCV_NOTE_SHIFT);
}

/* By the node's own thread, between joins. As the nodes on its way do the same, each step doubles
 * the distance covered. Others read the entry meanwhile, which racecheck reports: its old and new
 * values are both ancestors, so either leads to the same root. */
GCV_INLINE gcv_u32 gcv_point_at_root(gcv_u32 node) {
  gcv_u32 parent = gcv_root_of(node);
  for (gcv_u32 next; (next = gcv_root_of(parent)) != parent; parent = next)
    ((volatile gcv_u32 *)gcv_nodes)[node] = next;
  return parent;
}

/* Returns the number of nodes, which are then ready for gcv_point_at_root(). Where two stretches
 * touch, one is the other's first contact. Those above need no join, as no node has two. */
GCV_INLINE gcv_u32 gcv_find_pieces(const GcvArguments *a, gcv_u32 bits) {
  const gcv_u32 n_nodes = gcv_number_stretches(bits);
  GCV_EACH_OF_BLOCK (node, n_nodes) {
    gcv_lengths[node] = gcv_length_from(gcv_starts[node]);
    gcv_nodes[node] = gcv_first_contact(a, node, -1);
  }
  __syncthreads();
  GCV_EACH_OF_BLOCK (node, n_nodes)
    gcv_point_at_root(node);
  __syncthreads();
  GCV_EACH_OF_BLOCK (node, n_nodes)
    gcv_join_sets(gcv_nodes, 0, gcv_root_of(node), gcv_root_of(gcv_first_contact(a, node, 1)));
  __syncthreads();
  return n_nodes;
}

/* 0 for a node that is no root. */
GCV_INLINE gcv_u32 gcv_note_of(gcv_u32 node) {
  return gcv_nodes[node] >> GCV_NOTE_SHIFT;
}

GCV_INLINE void gcv_set_note(gcv_u32 root, gcv_u32 note) {
  gcv_nodes[root] = root | note << GCV_NOTE_SHIFT;
}

/* Returns the note as it was. */
GCV_INLINE gcv_u32 gcv_flag_root(gcv_u32 root, gcv_u32 flags) {
  return atomicOr(&gcv_nodes[root], flags << GCV_NOTE_SHIFT) >> GCV_NOTE_SHIFT;
}

/* Whether it lies on the tile's rim. */
GCV_INLINE bool gcv_is_open(GcvStretch stretch) {
  return stretch.start / GCV_ROW_BITS - 1 >= GCV_LABEL_HEIGHT - 2 ||
         stretch.start % GCV_ROW_BITS == 0 ||
         (stretch.end - 1) % GCV_ROW_BITS == GCV_LABEL_WIDTH - 1;
}

/* Of a pixel's piece, or 0 for the background. */
GCV_INLINE gcv_u32 gcv_note_at(gcv_u32 pixel) {
  const bool is_set = gcv_words[pixel / 32].bits >> pixel % 32 & 1;
  return is_set ? gcv_note_of(gcv_root_of(gcv_node_from(pixel))) : 0;
}

/* The includer's. */
GCV_INLINE gcv_u32 gcv_label_at(gcv_u32 pixel);

GCV_INLINE void gcv_label_pixel(const GcvArguments *a, int facing, int side, gcv_u32 pixel) {
  GCV_WORKSPACE(GcvFacing, labels.facings_at)[facing].sides[side] = gcv_label_at(pixel);
}

/* Writes the tile's side of each of its seams. */
GCV_INLINE void gcv_label_rim(const GcvArguments *a) {
  const GcvLabels *labels = &a->parameters.labels;
  GCV_EACH_OF_BLOCK (i, 2 * GCV_ROW_BITS) {
    const gcv_u32 x = i % GCV_ROW_BITS, is_last = i / GCV_ROW_BITS, seam = blockIdx.y + is_last - 1;
    if (x < GCV_LABEL_WIDTH && seam < gridDim.y - 1)
      gcv_label_pixel(a, gcv_seam_below(labels, seam) + gcv_place_in_frame(x).x, is_last,
                      is_last * (GCV_LABEL_HEIGHT - 1) * GCV_ROW_BITS + x);
  }
  GCV_EACH_OF_BLOCK (i, 2 * GCV_LABEL_HEIGHT) {
    const gcv_u32 is_last = i / GCV_LABEL_HEIGHT, seam = blockIdx.x + is_last - 1;
    const gcv_u32 pixel = i % GCV_LABEL_HEIGHT * GCV_ROW_BITS + is_last * (GCV_LABEL_WIDTH - 1);
    if (seam < gridDim.x - 1)
      gcv_label_pixel(a, gcv_seam_beside(labels, seam) + gcv_place_in_frame(pixel).y, is_last,
                      pixel);
  }
}
