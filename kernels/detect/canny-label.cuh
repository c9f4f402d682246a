/* Canny's hysteresis within a tile. A piece with a strong pixel is an edge. One without is dropped,
 * unless it is open: then it stays undecided until the seams are joined. */
#include "label-tile.cuh"

#define GCV_NOTE_STRONG 1

/* A note is a label that counts within the tile. */
GCV_INLINE gcv_u32 gcv_label_of_note(gcv_u32 note) {
  return note + (note >= GCV_FIRST_WEAK_LABEL ? gcv_tile_number() * GCV_MAX_OPEN_PIECES : 0);
}

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ gcv_u32 next_label;
  const int2 place = gcv_place_in_frame(32 * GCV_THREAD);
  const uint2 bytes =
      GCV_WORKSPACE(uint2, peaks_at)[place.y * gridDim.x * GCV_WORDS_ACROSS + place.x / 32];
  const gcv_u32 peaks = __byte_perm(bytes.x, bytes.y, 0x6420);
  const gcv_u32 strong = __byte_perm(bytes.x, bytes.y, 0x7531);
  if (GCV_THREAD == 0)
    next_label = GCV_FIRST_WEAK_LABEL;
  if (GCV_THREAD < GCV_FIRST_WEAK_LABEL + GCV_MAX_OPEN_PIECES) {
    const gcv_u32 label = gcv_label_of_note(GCV_THREAD);
    GCV_WORKSPACE(gcv_u32, labels.parents_at)[label] = label;
  }

  gcv_find_pieces(a, peaks);
  GCV_EACH_SEGMENT(segment, node, peaks)
  if (segment & strong)
    gcv_flag_piece(node, GCV_NOTE_STRONG);
  const GcvRim rim = gcv_open_rim(a);
  __syncthreads();

  /* Only roots have notes. */
  GCV_EACH_SEGMENT(segment, node, peaks) {
    const gcv_u32 flags = gcv_note_of(node);
    if (flags)
      gcv_set_note(node, flags & GCV_NOTE_STRONG ? GCV_STRONG_LABEL : atomicAdd(&next_label, 1));
  }
  __syncthreads();

  gcv_label_rim(&rim);
  const gcv_u32 word = gcv_tile_number() * GCV_LABEL_TILE_WORDS + GCV_THREAD;
  gcv_u8 *pieces = GCV_WORKSPACE(gcv_u8, pieces_at) + word * GCV_MAX_SEGMENTS;
  gcv_u32 edges = 0, undecided = 0;
  GCV_EACH_SEGMENT(segment, node, peaks) {
    const gcv_u32 note = gcv_note_of(gcv_root_of(node));
    edges |= note == GCV_STRONG_LABEL ? segment : 0;
    if (note >= GCV_FIRST_WEAK_LABEL) {
      undecided |= segment;
      *pieces++ = note - GCV_FIRST_WEAK_LABEL;
    }
  }
  GCV_WORKSPACE(uint2, verdicts_at)[word] = make_uint2(edges, undecided);
}
