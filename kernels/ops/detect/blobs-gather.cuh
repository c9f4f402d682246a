/* Adds each piece to the root of its blob. The last block to finish then picks the largest blobs,
 * and writes them to the host in order. */
#include "blobs-cutoff.cuh"
#include "blobs-records.cuh"
#include "union-find.h"

GCV_INLINE void gcv_gather_pieces(const GcvArguments *a, gcv_u32 n_records) {
  GcvBlob *records = GCV_WORKSPACE(GcvBlob, records_at);
  for (gcv_u32 label = 1 + blockIdx.x * GCV_THREADS + GCV_THREAD;
       __any_sync(GCV_ALL_LANES, label <= n_records); label += gridDim.x * GCV_THREADS) {
    GcvBlob piece = {0};
    gcv_u32 root = label;
    if (label <= n_records) {
      piece = records[label];
      root = gcv_find_root(GCV_WORKSPACE(gcv_u32, labels.parents_at), GCV_FIRST_LABEL, label);
    }
    if (root != label)
      records[label].area = 0;
    if (GCV_MEASURES_BLOBS && root != label)
      gcv_add_measures(a, root, piece.measures);
    gcv_add_to_record(a, root != label ? root : 0, piece, true);
  }
}

GCV_INLINE gcv_u64 gcv_key_at(const GcvArguments *a, gcv_u32 index) {
  const GcvBlob *record = GCV_WORKSPACE(GcvBlob, records_at) + 1 + index;
  const gcv_u64 key = gcv_blob_key(record->area, record->first);
  return record->area >= a->parameters.min_area ? key : 0;
}

/* Returns how many blobs the records hold. */
GCV_INLINE gcv_u32 gcv_list_largest(const GcvArguments *a, gcv_u32 n_records, GcvBlob *list) {
  __shared__ gcv_u32 n_finalists;
  if (GCV_THREAD == 0)
    n_finalists = 0;
  const gcv_u32 max_blobs = a->parameters.max_blobs;
  const GcvCutoff cutoff =
      gcv_find_cutoff(a, n_records, max_blobs, max_blobs + GCV_SPARE_FINALISTS);
  GcvFinalist *finalists = GCV_WORKSPACE(GcvFinalist, finalists_at);
  const GcvBlob *records = GCV_WORKSPACE(GcvBlob, records_at);
  GcvBlobBounds rest = {{0, 0, 0, 0}};
  GCV_EACH_OF_BLOCK (i, n_records) {
    const GcvFinalist finalist = {gcv_key_at(a, i), 1 + i};
    if (finalist.key >= cutoff.least_key)
      finalists[atomicAdd(&n_finalists, 1)] = finalist;
    else if (finalist.key)
      gcv_blob_bounds_add(&rest, records[finalist.label]);
  }
  __syncthreads();

  GCV_EACH_OF_BLOCK (i, cutoff.n_kept) {
    const GcvFinalist own = finalists[i];
    gcv_u32 rank = 0;
    for (gcv_u32 other = 0; other < cutoff.n_kept; other++)
      rank += finalists[other].key > own.key;
    if (rank < max_blobs)
      list[rank] = records[own.label];
    else
      gcv_blob_bounds_add(&rest, records[own.label]);
  }
  if (cutoff.n_keys > max_blobs)
    gcv_add_to_rest(a, rest);
  return cutoff.n_keys;
}

GCV_KERNEL {
  GCV_BEGIN(a);
  GcvBlobTotals *totals = GCV_WORKSPACE(GcvBlobTotals, totals_at);
  const gcv_u32 n_records = totals->n_records, n_unrecorded = totals->n_unrecorded;
  gcv_gather_pieces(a, n_records);
  __syncthreads();
  if (!__syncthreads_or(GCV_THREAD == 0 && gcv_arrives_last(&totals->n_finished, gridDim.x)))
    return;

  GcvBlobCounts *counts = (GcvBlobCounts *)a->routine.result;
  const gcv_u32 n_found = n_unrecorded + gcv_list_largest(a, n_records, (GcvBlob *)(counts + 1));
  __syncthreads();
  if (GCV_THREAD == 0) {
    totals->n_records = totals->n_unrecorded = 0;
    if (n_found > a->parameters.max_blobs)
      GCV_EACH (side, 4)
        counts->rest.reach[side] = atomicExch(&totals->rest.reach[side], 0);
    /* The counts go last and as one word, which tells the host that the list is complete. */
    __threadfence_system();
    *(volatile gcv_u64 *)counts = (gcv_u64)min(n_found, a->parameters.max_blobs) << 32 | n_found;
  }
}
