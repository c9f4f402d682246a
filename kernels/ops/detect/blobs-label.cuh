/* Finds the pieces of a tile, and makes records of those that may end up in the list. */
#include "blobs-cutoff.cuh"
#include "blobs-records.cuh"
#include "label-tile.cuh"

#define GCV_PASSES (32 / GCV_TILE_RUN)

__shared__ gcv_u32 gcv_tile_words[GCV_THREADS], gcv_labels_before, gcv_n_labels;

/* A note is first a piece's area and GCV_NOTE_OPEN, and in the end its number in the tile, or 0. */
GCV_INLINE gcv_u32 gcv_label_of_note(gcv_u32 note) {
  return note ? gcv_labels_before + note : 0;
}

GCV_INLINE gcv_u32 gcv_label_at(gcv_u32 pixel) {
  return gcv_label_of_note(gcv_note_at(pixel));
}

/* A bit for each of four bytes that is not 0. */
GCV_INLINE gcv_u32 gcv_nonzero_bytes(gcv_u32 word) {
  const gcv_u32 tops = (((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) & 0x80808080;
  return tops * 0x204081 >> 28;
}

GCV_INLINE gcv_u32 gcv_load_word(const GcvArguments *a) {
  GcvFetchedTile fetched[GCV_PASSES];
  int2 places[GCV_PASSES];
  GCV_EACH (pass, GCV_PASSES) {
    places[pass] = gcv_place_in_frame((pass * GCV_THREADS + GCV_THREAD) * GCV_TILE_RUN);
    places[pass].y = min(places[pass].y, a->launch.height - 1);
    gcv_fetch_tile(a, places[pass].x, places[pass].y, &fetched[pass]);
  }
  GCV_EACH (pass, GCV_PASSES) {
    gcv_u32 words[1][GCV_TILE_RUN / 4], bits = 0;
    gcv_finish_tile(a, places[pass].x, places[pass].y, &fetched[pass], words);
    GCV_EACH (w, GCV_TILE_RUN / 4)
      bits |= gcv_nonzero_bytes(words[0][w]) << 4 * w;
    ((GCV_RUN_BITS *)gcv_tile_words)[pass * GCV_THREADS + GCV_THREAD] = bits;
  }
  __syncthreads();
  const int2 place = gcv_place_in_frame(32 * GCV_THREAD);
  const int n_inside = place.y < a->launch.height ? a->launch.width - place.x : 0;
  return gcv_tile_words[GCV_THREAD] & (n_inside < 32 ? (1U << max(n_inside, 0)) - 1 : ~0U);
}

/* Of a piece that is a whole blob, and large enough. Nodes are in the order of positions. */
GCV_INLINE gcv_u64 gcv_key_at(const GcvArguments *a, gcv_u32 node) {
  const gcv_u32 note = gcv_note_of(node);
  return note >= a->parameters.min_area && note < GCV_NOTE_OPEN ? gcv_blob_key(note, node) : 0;
}

GCV_INLINE GcvBlob gcv_blob_of_node(gcv_u32 node) {
  const GcvStretch stretch = gcv_stretch_of(node);
  const int2 place = gcv_place_in_frame(stretch.start);
  return gcv_blob_of_stretch(place.x, place.y, stretch.end - stretch.start);
}

/* Turns a root's note into its number, and starts its record. */
GCV_INLINE void gcv_start_record(const GcvArguments *a, gcv_u32 root, gcv_u64 least_key) {
  const gcv_u32 note = gcv_note_of(root);
  const bool is_kept = note & GCV_NOTE_OPEN || gcv_key_at(a, root) >= least_key;
  const gcv_u32 number = is_kept ? atomicAdd(&gcv_n_labels, 1) + 1 : 0;
  gcv_set_note(root, number);
  if (!is_kept)
    return;
  GcvBlob record = gcv_blob_of_node(root);
  record.area = note % GCV_NOTE_OPEN;
  record.sum_x = record.sum_y = 0;
  const gcv_u32 label = gcv_label_of_note(number);
  GCV_WORKSPACE(GcvBlob, records_at)[label] = record;
  GCV_WORKSPACE(gcv_u32, labels.parents_at)[label] = label;
}

/* While the notes are still areas. */
GCV_INLINE void gcv_bound_unrecorded(const GcvArguments *a, gcv_u32 n_nodes, gcv_u64 least_key) {
  GcvBlobBounds rest = {{0, 0, 0, 0}};
  GCV_EACH_OF_BLOCK (node, n_nodes) {
    const gcv_u64 key = gcv_key_at(a, gcv_root_of(node));
    if (key && key < least_key)
      gcv_blob_bounds_add(&rest, gcv_blob_of_node(node));
  }
  gcv_add_to_rest(a, rest);
}

GCV_KERNEL {
  GCV_BEGIN(a);
  __shared__ gcv_u32 n_open;
  if (GCV_THREAD == 0)
    n_open = gcv_n_labels = 0;
  const gcv_u32 n_nodes = gcv_find_pieces(a, gcv_load_word(a));
  GCV_EACH_OF_BLOCK (node, n_nodes) {
    const GcvStretch stretch = gcv_stretch_of(node);
    const gcv_u32 root = gcv_point_at_root(node);
    atomicAdd(&gcv_nodes[root], (stretch.end - stretch.start) << GCV_NOTE_SHIFT);
    if (gcv_is_open(stretch) && !(gcv_flag_root(root, GCV_NOTE_OPEN) & GCV_NOTE_OPEN))
      atomicAdd(&n_open, 1);
  }

  const gcv_u32 max_blobs = a->parameters.max_blobs;
  const GcvCutoff cutoff = gcv_find_cutoff(a, n_nodes, max_blobs, max_blobs);
  if (cutoff.n_keys > cutoff.n_kept)
    gcv_bound_unrecorded(a, n_nodes, cutoff.least_key);
  if (GCV_THREAD == 0 && n_open + cutoff.n_kept > 0) {
    GcvBlobTotals *totals = GCV_WORKSPACE(GcvBlobTotals, totals_at);
    gcv_labels_before = atomicAdd(&totals->n_records, n_open + cutoff.n_kept);
    if (cutoff.n_keys > cutoff.n_kept)
      atomicAdd(&totals->n_unrecorded, cutoff.n_keys - cutoff.n_kept);
  }
  __syncthreads();
  GCV_EACH_OF_BLOCK (node, n_nodes)
    if (gcv_note_of(node))
      gcv_start_record(a, node, cutoff.least_key);
  __syncthreads();

  gcv_label_rim(a);
  for (gcv_u32 node = GCV_THREAD; node / 32 * 32 < n_nodes; node += GCV_THREADS) {
    const gcv_u32 own = min(node, n_nodes - 1);
    const gcv_u32 label = node == own ? gcv_label_of_note(gcv_note_of(gcv_root_of(own))) : 0;
    const GcvBlob stretch = gcv_blob_of_node(own);
    gcv_add_to_record(a, label, stretch, false);
#if GCV_MEASURES_BLOBS
    if (label)
      gcv_add_measures(a, label, gcv_blob_measure(&stretch, &a->lookups[0]));
#endif
  }
}
