/* Canny within a tile. A piece of weak peaks that touches an edge becomes one. Any other is
 * dropped, unless it is open: then it stays undecided until the seams are joined. */
#include "canny-peaks.cuh"
#include "label-tile.cuh"

#define GCV_NOTE_STRONG 1

__shared__ gcv_u32 gcv_near_edges[GCV_THREADS];

GCV_INLINE gcv_u32 gcv_label_of_note(gcv_u32 note) {
  return gcv_canny_label(gcv_tile_number(), note);
}

GCV_INLINE gcv_u32 gcv_label_at(gcv_u32 pixel) {
  return gcv_edges[pixel / 32] >> pixel % 32 & 1 ? GCV_STRONG_LABEL
                                                 : gcv_label_of_note(gcv_note_at(pixel));
}

/* The thread's word of the edges, grown by a pixel each way. */
GCV_INLINE gcv_u32 gcv_dilate_edges(void) {
  const int up = GCV_THREAD - GCV_ROW_WORDS, down = GCV_THREAD + GCV_ROW_WORDS;
  const gcv_u32 own = gcv_edges[GCV_THREAD] | (up >= 0 ? gcv_edges[up] : 0) |
                      (down < GCV_THREADS ? gcv_edges[down] : 0);
  /* Rows end in bits that are no pixels, so nothing spills from one into the next. */
  const gcv_u32 before = __shfl_sync(GCV_ALL_LANES, own, threadIdx.x - 1);
  const gcv_u32 after = __shfl_sync(GCV_ALL_LANES, own, threadIdx.x + 1);
  return own | __funnelshift_l(before, own, 1) | __funnelshift_r(own, after, 1);
}

GCV_INLINE gcv_u32 gcv_flags_of(GcvStretch stretch) {
  gcv_u32 touching = 0;
  GCV_EACH_WORD (word, stretch)
    touching |= gcv_near_edges[word] & gcv_bits_in_word(stretch, word);
  return touching ? GCV_NOTE_STRONG : gcv_is_open(stretch) ? GCV_NOTE_OPEN : 0;
}

GCV_KERNEL {
  GCV_BEGIN_EARLY(a);
  __shared__ gcv_u32 next_note, n_undecided;
  if (GCV_THREAD == 0)
    next_note = GCV_FIRST_WEAK_LABEL, n_undecided = 0;
  gcv_find_peaks(a);
  __syncthreads();

  gcv_near_edges[GCV_THREAD] = gcv_dilate_edges();
  const gcv_u32 n_nodes = gcv_find_pieces(a, gcv_weak[GCV_THREAD]);
  GCV_EACH_OF_BLOCK (node, n_nodes) {
    const gcv_u32 flags = gcv_flags_of(gcv_stretch_of(node)), root = gcv_point_at_root(node);
    if (flags)
      gcv_flag_root(root, flags);
  }
  __syncthreads();

  GCV_EACH_OF_BLOCK (node, n_nodes) {
    const gcv_u32 flags = gcv_note_of(node);
    if (flags == GCV_NOTE_OPEN) {
      const gcv_u32 note = atomicAdd(&next_note, 1);
      gcv_set_note(node, note);
      GCV_WORKSPACE(gcv_u32, labels.parents_at)[gcv_label_of_note(note)] = gcv_label_of_note(note);
    } else if (flags) {
      gcv_set_note(node, GCV_STRONG_LABEL);
    }
  }
  __syncthreads();

  gcv_label_rim(a);
  GcvVerdicts *verdicts = GCV_WORKSPACE(GcvVerdicts, verdicts_at) + gcv_tile_number();
  GCV_EACH_OF_BLOCK (node, n_nodes) {
    const GcvStretch stretch = gcv_stretch_of(node);
    const gcv_u32 note = gcv_note_of(gcv_root_of(node));
    const GcvUndecided undecided = {(gcv_u16)stretch.start, (gcv_u8)(stretch.end - stretch.start),
                                    (gcv_u8)note};
    if (note == GCV_STRONG_LABEL)
      gcv_set_bits(gcv_edges, stretch);
    else if (note)
      verdicts->undecided[atomicAdd(&n_undecided, 1)] = undecided;
  }
  __syncthreads();
  verdicts->edges[GCV_THREAD] = gcv_edges[GCV_THREAD];
  if (GCV_THREAD == 0)
    verdicts->n_undecided = n_undecided;
}
