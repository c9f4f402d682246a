/* The element's part in keeping a live stream from waiting for the compiler. The runner's is in
 * common/plan/stopgap.c. */
#include "gst/base/filter-private.h"

#include "gst/base/settings.h"

gboolean gcv_live_must_hurry(GcvFilter *self) {
  if (!self->has_streamed || !self->runner->device)
    return FALSE;
  int liveness = g_atomic_int_get(&self->liveness);
  if (liveness == GCV_LIVENESS_UNKNOWN) {
    liveness = gcv_pad_is_live(self->parent.sinkpad) ? GCV_LIVE : GCV_NOT_LIVE;
    g_atomic_int_set(&self->liveness, liveness);
  }
  return liveness == GCV_LIVE;
}

/* Metas and messages follow the new settings, so the pixels that they describe must too. But what
 * an analysis remembers cannot move to the CPU. */
gboolean gcv_live_may_lag(const GcvElement *element) {
  return !element->geometry && !element->annotate &&
         (!element->analysis || element->stream_state.size);
}

static void guess_output(const GcvFilter *self, GcvOperation *variant) {
  if (!gcv_settings_differ_in_caps(self->settings, variant->settings))
    return;
  GcvTypeList types = {0};
  self->element->list_outputs(variant->settings, self->in.type, &types);
  variant->natural.type = NULL;
  variant->out = self->in;
  if (types.types[0] != self->in.type)
    gcv_format_init(&variant->out, types.types[0], !types.types[0]->video, self->in.width,
                    self->in.height);
}

/* One variant a frame, since each takes up to a millisecond to write. */
void gcv_live_compile_ahead(GcvFilter *self, const GcvFrame *input) {
  if (!self->element->vary || (self->operation->may_lag && !self->operation->has_state) ||
      self->n_variants < 0 || !gcv_live_must_hurry(self))
    return;
  g_autoptr(GcvSettings) settings = gcv_settings_copy(self->settings);
  if (!self->element->vary(settings, self->n_variants++)) {
    self->n_variants = -1;
    return;
  }
  GcvOperation description = *self->operation;
  description.name = g_strdup(description.name);
  description.settings = g_steal_pointer(&settings);
  guess_output(self, &description);
  GcvOperation *variant = gcv_operation_new(&description, NULL);
  if (!variant)
    return;
  const GcvGoals measure = variant->can_measure ? GCV_GOAL_MEASURE : 0;
  gcv_stopgap_compile_ahead(self->runner, variant, GCV_GOAL_STORE | measure, input);
  if (measure && variant->is_neutral)
    gcv_stopgap_compile_ahead(self->runner, variant, measure, input);
  gcv_operation_unref(variant);
}
