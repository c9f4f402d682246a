/* Adds parts of blobs to their records. */
#include "together.cuh"

/* By a whole warp; a label of 0 adds nothing. Lanes that share the first lane's label add up among
 * themselves, or a large blob's record would be a queue. No part is larger than a tile, so the sums
 * of a warp fit 32 bits. */
GCV_INLINE void gcv_add_to_record(const GcvArguments *a, gcv_u32 label, GcvBlob part,
                                  bool adds_area) {
  const gcv_u32 adding = __ballot_sync(GCV_ALL_LANES, label != 0);
  if (!adding)
    return;
  const int leader = __ffs(adding) - 1;
  const bool follows = label == __shfl_sync(GCV_ALL_LANES, label, leader);
  const GcvBlob joint = {adds_area ? gcv_warp_sum(follows ? part.area : 0) : 0,
                         adds_area ? gcv_warp_min(follows ? part.first : ~0U) : 0,
                         gcv_warp_min(follows ? part.left : ~0U),
                         gcv_warp_max(follows ? part.right : 0),
                         gcv_warp_max(follows ? part.bottom : 0),
                         gcv_warp_sum(follows ? part.sum_x : 0),
                         gcv_warp_sum(follows ? part.sum_y : 0)};
  if (GCV_THREAD % 32 == leader)
    part = joint;
  else if (follows || !label)
    return;

  GcvBlob *record = GCV_WORKSPACE(GcvBlob, records_at) + label;
  if (adds_area) {
    atomicAdd(&record->area, part.area);
    atomicMin(&record->first, part.first);
  }
  atomicMin(&record->left, part.left);
  atomicMax(&record->right, part.right);
  atomicMax(&record->bottom, part.bottom);
  atomicAdd(&record->sum_x, part.sum_x);
  atomicAdd(&record->sum_y, part.sum_y);
}

GCV_INLINE void gcv_add_measures(const GcvArguments *a, gcv_u32 label, GcvBlobMeasures part) {
  GcvBlobMeasures *total = &GCV_WORKSPACE(GcvBlob, records_at)[label].measures;
  atomicAdd(&total->xx, part.xx);
  atomicAdd(&total->xy, part.xy);
  atomicAdd(&total->yy, part.yy);
  atomicAdd(&total->intensity, part.intensity);
}

/* By a whole warp: adds blobs that will not be listed to the box around all such. */
GCV_INLINE void gcv_add_to_rest(const GcvArguments *a, GcvBlobBounds bounds) {
  GCV_EACH (side, 4) {
    const gcv_u32 reach = gcv_warp_max(bounds.reach[side]);
    if (GCV_THREAD % 32 == 0 && reach)
      atomicMax(&GCV_WORKSPACE(GcvBlobTotals, totals_at)->rest.reach[side], reach);
  }
}
