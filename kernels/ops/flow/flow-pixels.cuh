/* The passes in which each thread works alone, on a pixel: shrinking across, shrinking down, and a
 * level's first equations. */

GCV_KERNEL {
  GCV_BEGIN(a);
  const GcvFlow *flow = &a->parameters;
  const GcvFlowLevel *level = &flow->level;
  const GcvLookup *frame = &a->lookups[0];
  const gcv_f32 *table = (const gcv_f32 *)a->routine.table;
  const int x = blockIdx.x * GCV_BLOCK_X + threadIdx.x, y = blockIdx.y * GCV_BLOCK_Y + threadIdx.y;
  if (x >= level->width || y >= (GCV_SHRINKS_ACROSS ? frame->height : level->height))
    return;
  const int at = y * level->pitch + x;
  if (GCV_SHRINKS_ACROSS) {
    GCV_FLOW_NARROW(flow, &a->routine)
    [at] = gcv_flow_shrink(level, table, 0, (const gcv_f32 *)gcv_lookup_sample(frame, 0, y),
                           frame->step / 4, frame->width, x);
  } else if (GCV_SHRINKS_DOWN) {
    GCV_FLOW_PICTURE(flow, &a->routine)
    [at] = gcv_flow_shrink(level, table, 1, GCV_FLOW_NARROW(flow, &a->routine) + x, level->pitch,
                           frame->height, y);
  } else {
    gcv_f32 motion[2], terms[GCV_FLOW_TERMS];
    gcv_flow_guess(flow, gcv_flow_coarse(flow, &a->routine), x, y, motion);
    gcv_flow_equate(level, gcv_flow_fits(flow, &a->routine, flow->is_backward),
                    gcv_flow_fits(flow, &a->routine, !flow->is_backward), x, y, motion, terms);
    GCV_EACH (term, GCV_FLOW_TERMS)
      gcv_flow_plane(flow, &a->routine, 0, term)[at] = terms[term];
  }
}
