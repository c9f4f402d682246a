/* Disjoint sets, as an array of parents. A parent's number is never above its child's, so a set's
 * root is its lowest member, in whatever order the joins came. On a GPU, any number of threads may
 * find and join at once: only a compare-and-swap changes a root, and the plain stores that race
 * with each other and with reads all replace one ancestor by another. */
#pragma once

#include "portable.h"

/* Halves the path on its way. The `lowest` of all members is a root, and often that of most others,
 * so threads do not queue up to read its parent. */
GCV_INLINE gcv_u32 gcv_find_root(volatile gcv_u32 *parents, gcv_u32 lowest, gcv_u32 member) {
  while (member != lowest) {
    const gcv_u32 parent = parents[member];
    if (parent == member || parent == lowest)
      return parent;
    const gcv_u32 grandparent = parents[parent];
    if (grandparent == parent)
      return parent;
    parents[member] = grandparent;
    member = grandparent;
  }
  return member;
}

/* Gives a member a parent if it has none. Returns what its entry was. */
GCV_INLINE gcv_u32 gcv_adopt_root(gcv_u32 *parents, gcv_u32 member, gcv_u32 parent) {
#ifdef __CUDACC__
  return atomicCAS(&parents[member], member, parent);
#else
  const gcv_u32 known = parents[member];
  parents[member] = known == member ? parent : known;
  return known;
#endif
}

/* Members are often still roots, so it tries before it looks. */
GCV_INLINE void gcv_join_sets(gcv_u32 *parents, gcv_u32 lowest, gcv_u32 a, gcv_u32 b) {
  while (a != b) {
    const gcv_u32 high = GCV_MAX(a, b), low = GCV_MIN(a, b);
    const gcv_u32 known = gcv_adopt_root(parents, high, low);
    if (known == high || known == low)
      return;
    a = gcv_find_root(parents, lowest, known);
    b = gcv_find_root(parents, lowest, low);
  }
}
