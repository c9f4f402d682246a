/* Joins the labels that touch across seams. A thread takes one pair of facing pixels. */
#include "union-find.h"

GCV_KERNEL {
  GCV_BEGIN(a);
  const int index = 1 + blockIdx.x * GCV_THREADS + GCV_THREAD;
  if (index + 1 >= a->parameters.labels.n_facings)
    return;
  const uint2 *facings = GCV_WORKSPACE(uint2, labels.facings_at);
  const uint2 before = facings[index - 1], own = facings[index], after = facings[index + 1];
  if (!own.x)
    return;

  /* One contact stands for a stretch of them between the same two labels. */
  const bool looks_aside = !own.y && a->parameters.labels.joins_diagonals;
  const gcv_u32 straight = before.x == own.x && before.y == own.y ? 0 : own.y;
  const gcv_u32 others[2] = {looks_aside && !before.x ? before.y : straight,
                             looks_aside && !after.x ? after.y : 0};
  GCV_EACH (i, 2)
    if (others[i] && others[i] != own.x)
      gcv_join_sets(GCV_WORKSPACE(gcv_u32, labels.parents_at), GCV_FIRST_LABEL, own.x, others[i]);
}
