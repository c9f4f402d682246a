/* Disjoint sets, as an array of parents. A parent's number is never above its child's, so a set's
 * root is its lowest member, in whatever order the joins came. On a GPU, any number of threads may
 * find and join at once. */
#pragma once

#include "portable.h"

/* Halves the path on its way. */
GCV_INLINE gcv_u32 gcv_find_root(volatile gcv_u32 *parents, gcv_u32 member) {
  for (;;) {
    const gcv_u32 parent = parents[member];
    if (parent == member)
      return member;
    const gcv_u32 grandparent = parents[parent];
    if (grandparent == parent)
      return parent;
    parents[member] = grandparent;
    member = grandparent;
  }
}

/* Fails if another thread has given the root a parent first. */
GCV_INLINE bool gcv_attach_root(gcv_u32 *parents, gcv_u32 root, gcv_u32 parent) {
#ifdef __CUDACC__
  return atomicCAS(&parents[root], root, parent) == root;
#else
  parents[root] = parent;
  return true;
#endif
}

GCV_INLINE void gcv_join_sets(gcv_u32 *parents, gcv_u32 a, gcv_u32 b) {
  do {
    a = gcv_find_root(parents, a);
    b = gcv_find_root(parents, b);
  } while (a != b && !gcv_attach_root(parents, GCV_MAX(a, b), GCV_MIN(a, b)));
}
