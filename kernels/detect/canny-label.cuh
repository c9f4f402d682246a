/* Canny within a tile. A piece of peaks with a strong pixel is an edge. One without is dropped,
 * unless it is open: then it stays undecided until the seams are joined. */
#include "canny-peaks.cuh"
#include "label-tile.cuh"

#define GCV_NOTE_STRONG 1

GCV_INLINE gcv_u32 gcv_label_of_note(gcv_u32 note) {
  return gcv_canny_label(gcv_tile_number(), note);
}

GCV_INLINE gcv_u32 gcv_flags_of(GcvStretch stretch) {
  gcv_u32 strong = 0;
  GCV_EACH_WORD (word, stretch)
    strong |= gcv_strong[word] & gcv_bits_in_word(stretch, word);
  return strong ? GCV_NOTE_STRONG : gcv_is_open(stretch) ? GCV_NOTE_OPEN : 0;
}

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ gcv_u32 edges[GCV_THREADS], next_note, n_undecided;
  edges[GCV_THREAD] = 0;
  if (GCV_THREAD == 0)
    next_note = GCV_FIRST_WEAK_LABEL, n_undecided = 0;
  gcv_u32 *parents = GCV_WORKSPACE(gcv_u32, labels.parents_at);
  if (GCV_THREAD == 0 && gcv_tile_number() == 0)
    parents[GCV_STRONG_LABEL] = GCV_STRONG_LABEL;

  gcv_find_peaks(a);
  const gcv_u32 n_nodes = gcv_find_pieces(a, gcv_peaks[GCV_THREAD]);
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
      parents[gcv_label_of_note(note)] = gcv_label_of_note(note);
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
      gcv_set_bits(edges, stretch);
    else if (note)
      verdicts->undecided[atomicAdd(&n_undecided, 1)] = undecided;
  }
  __syncthreads();
  verdicts->edges[GCV_THREAD] = edges[GCV_THREAD];
  if (GCV_THREAD == 0)
    verdicts->n_undecided = n_undecided;
}
