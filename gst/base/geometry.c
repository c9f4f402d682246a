#include "gst/base/geometry.h"

#include "common/coordinates/placement.h"
#include "gst/base/properties.h"

void gcv_movement_memo_clear(gpointer memo) {
  g_clear_pointer(&((GcvMovementMemo *)memo)->settings, gcv_settings_unref);
}

/* A new input format zeroes the memo, but a new output format or pixel aspect does not. */
const GcvMovement *gcv_geometry_get_movement(const GcvGeometry *geometry, const GcvView *view) {
  GcvMovementMemo *memo = view->memo;
  const GcvFormat *out = view->out;
  const double widening = view->in->pixel_aspect / out->pixel_aspect;
  if (memo->settings == view->settings && memo->width == out->width &&
      memo->height == out->height && memo->widening == widening)
    return &memo->movement;

  gcv_movement_memo_clear(memo);
  *memo = (GcvMovementMemo){g_atomic_rc_box_acquire((GcvSettings *)view->settings), out->width,
                            out->height, widening, geometry->find_movement(view)};
  if (geometry->moves_whole_frame)
    memo->movement.is_confined = gcv_read_roi(out, view->settings->roi, &memo->movement.target);
  return &memo->movement;
}
