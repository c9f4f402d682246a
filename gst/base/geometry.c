#include "gst/base/geometry.h"

#include "common/coordinates/placement.h"
#include "gst/base/settings.h"

void gcv_movement_cache_clear(gpointer cache) {
  g_clear_pointer(&((GcvMovementCache *)cache)->settings, gcv_settings_unref);
}

/* A new input format zeroes the stream state, but a new output format or pixel aspect does not. */
const GcvMovement *gcv_geometry_get_movement(const GcvGeometry *geometry,
                                             const GcvFrameContext *context) {
  GcvMovementCache *cache = context->stream_state;
  const GcvFormat *out = context->out;
  const double widening = context->in->pixel_aspect / out->pixel_aspect;
  if (cache->settings == context->settings && cache->width == out->width &&
      cache->height == out->height && cache->widening == widening)
    return &cache->movement;

  gcv_movement_cache_clear(cache);
  *cache = (GcvMovementCache){g_atomic_rc_box_acquire((GcvSettings *)context->settings), out->width,
                              out->height, widening, geometry->find_movement(context)};
  if (geometry->moves_whole_frame)
    cache->movement.is_confined =
        gcv_read_roi(out, context->settings->roi, &cache->movement.target);
  return &cache->movement;
}
