/* Answers caps queries. An element lists the inputs that need no conversion whenever upstream can
 * give one, so that a converter there does the work. Otherwise it lists those that it can convert,
 * and failing that all, since only caps that arrive can get an error that says what to change. */
#include "gst/base/filter-private.h"

#include "gst/base/settings.h"

static void forget_answer(GcvCapsAnswer *answer) {
  if (answer->own)
    gcv_settings_unref((GcvSettings *)answer->negotiation.settings);
  gst_clear_caps(&answer->peer);
  gst_clear_caps(&answer->own);
  gst_clear_caps(&answer->filter);
  gst_clear_caps(&answer->filtered);
}

void gcv_caps_cache_clear(GcvCapsCache *cache) {
  for (int kind = 0; kind < GCV_N_OFFERS; kind++)
    forget_answer(&cache->answers[kind]);
}

static GstCaps *with_overlays(const GstCaps *caps) {
  GstCaps *result = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GstStructure *structure = gst_caps_get_structure(caps, i);
    if (!gst_structure_has_name(structure, "video/x-raw"))
      continue;
    GstCapsFeatures *features = gst_caps_features_copy(gst_caps_get_features(caps, i));
    gst_caps_features_add(features, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
    gst_caps_append_structure_full(result, gst_structure_copy(structure), features);
  }
  return result;
}

void gcv_caps_append_inputs(GstCaps *caps, const GcvElement *element) {
  g_autoptr(GstCaps) plain = element->takes & GCV_OVERLAY_METAS ? gst_caps_copy(caps) : NULL;
  gcv_caps_append_alternate(caps);
  if (plain)
    gst_caps_append(caps, with_overlays(plain));
}

static GstCaps *intersect(GstCaps *first, GstCaps *second) {
  return gst_caps_intersect_full(first, second, GST_CAPS_INTERSECT_FIRST);
}

/* Keeps the newer of two equal caps, so that the next comparison is of pointers. */
static gboolean is_unchanged(GstCaps **known, GstCaps *caps) {
  const gboolean is_equal = *known && gst_caps_is_strictly_equal(*known, caps);
  gst_caps_replace(known, caps);
  return is_equal;
}

static GstCaps *template_of(GstPad *pad) {
  return GST_PAD_TEMPLATE_CAPS(GST_PAD_PAD_TEMPLATE(pad));
}

/* Takes the caps. As in any GstBaseTransform, what could pass through unchanged leads, in the order
 * of the peer. That makes a source pick downstream's format and size, and cudaupload upload. */
static GstCaps *put_first(GstCaps *caps, GstCaps *peer) {
  return gst_caps_merge(intersect(peer, caps), caps);
}

static GstCaps *offer(GcvFilter *self, const GcvNegotiation *negotiation, GcvOfferKind kind,
                      GstCaps *filter) {
  GstPad *pad = self->parent.sinkpad, *other_pad = self->parent.srcpad;
  if (kind == GCV_OFFER_ANY_OUTPUT) {
    pad = self->parent.srcpad;
    other_pad = self->parent.sinkpad;
  }
  /* A filter that never changes keeps the next element's answer in its cache. */
  g_autoptr(GstCaps) peer = gst_pad_peer_query_caps(
      other_pad, kind == GCV_OFFER_PREFERRED_INPUTS ? template_of(other_pad) : NULL);

  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->caps_cache.lock);
  GcvCapsAnswer *answer = &self->caps_cache.answers[kind];
  const GcvNegotiation *last = &answer->negotiation;
  if (!is_unchanged(&answer->peer, peer) || last->settings != negotiation->settings ||
      last->offers_cuda != negotiation->offers_cuda ||
      last->crop_width != negotiation->crop_width) {
    forget_answer(answer);
    g_autoptr(GstCaps) usable = intersect(peer, template_of(other_pad));
    g_autoptr(GstCaps) carried =
        gcv_interlacing_carry_over(negotiation, GST_PAD_DIRECTION(pad), usable);
    g_autoptr(GstCaps) own = gcv_negotiation_offer(negotiation, kind, carried);
    if (GST_PAD_IS_SINK(pad))
      gcv_caps_append_inputs(own, self->element);
    *answer = (GcvCapsAnswer){*negotiation, gst_caps_ref(peer), intersect(own, template_of(pad))};
    g_atomic_rc_box_acquire((GcvSettings *)negotiation->settings);
  }
  if (filter && !is_unchanged(&answer->filter, filter))
    gst_caps_take(&answer->filtered, put_first(intersect(filter, answer->own), peer));
  return gst_caps_ref(filter ? answer->filtered : answer->own);
}

/* Whether nothing feeds the pad yet, as when decodebin is about to link to it. */
static gboolean awaits_source(GstPad *sink_pad, gpointer unused) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(sink_pad);
  g_autoptr(GstObject) owner = peer ? gst_pad_get_parent(peer) : NULL;
  return !peer || (!GCV_IS_FILTER(owner) && gst_pad_forward(peer, awaits_source, NULL));
}

void gcv_pad_admit_unsupported(GstPad *sink_pad, GstCaps **answer, GstCaps *filter,
                               gboolean also_in_cuda_memory) {
  if (filter ? !gst_caps_is_empty(*answer) : !awaits_source(sink_pad, NULL))
    return;
  g_autoptr(GstCaps) frames = gcv_caps_new_any_frames(also_in_cuda_memory);
  *answer = gst_caps_merge(*answer, filter ? intersect(filter, frames) : gst_caps_ref(frames));
}

static _Thread_local gboolean is_asking_tee;

static gboolean takes_none_of(GstPad *sink_pad, gpointer caps) {
  is_asking_tee = TRUE;
  g_autoptr(GstCaps) taken = gst_pad_query_caps(sink_pad, caps);
  is_asking_tee = FALSE;
  return gst_caps_is_empty(taken);
}

/* A pad that does not, as those of queue and videorate, gives the format that its element gets. */
static gboolean names_formats(const GstCaps *template) {
  return gst_caps_get_size(template) > 0 &&
         gst_structure_has_field(gst_caps_get_structure(template, 0), "format");
}

/* Whether upstream can give none of the caps, although its filter holds them: it may be a tee whose
 * branches disagree, or have passed on a filter that is wider than its own template. */
static gboolean upstream_lacks(GstPad *sink_pad, gpointer caps) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(sink_pad);
  if (!peer)
    return FALSE;
  g_autoptr(GstObject) owner = gst_pad_get_parent(peer);
  g_autoptr(GstCaps) given = gst_pad_get_pad_template_caps(peer);
  if (!GST_IS_PROXY_PAD(peer) && !GST_PAD_IS_PROXY_CAPS(peer) && names_formats(given))
    return !GCV_IS_FILTER(owner) && !gst_caps_can_intersect(given, caps);
  g_autoptr(GstPadTemplate) template = gst_pad_get_pad_template(peer);
  const gboolean is_tee = template && GST_PAD_TEMPLATE_PRESENCE(template) == GST_PAD_REQUEST;
  return gst_pad_forward(peer, is_tee ? takes_none_of : upstream_lacks, caps);
}

static GstCaps *list_inputs(GcvFilter *self, const GcvNegotiation *negotiation, GstCaps *filter) {
  GstPad *pad = self->parent.sinkpad;
  g_autoptr(GstCaps) caps = NULL;
  if (filter) {
    caps = offer(self, negotiation, GCV_OFFER_PREFERRED_INPUTS, filter);
    if (!gst_caps_is_empty(caps) && (is_asking_tee || !upstream_lacks(pad, caps)))
      return g_steal_pointer(&caps);
  }
  gst_caps_take(&caps, offer(self, negotiation, GCV_OFFER_POSSIBLE_INPUTS, filter));
  if (gst_caps_is_empty(caps)) {
    g_autoptr(GstCaps) all =
        gcv_negotiation_offer(negotiation, GCV_OFFER_ANY_INPUT, template_of(self->parent.srcpad));
    gcv_caps_append_inputs(all, self->element);
    gst_caps_take(&caps, filter ? intersect(filter, all) : gst_caps_ref(all));
  }
  gcv_pad_admit_unsupported(pad, &caps, filter, negotiation->offers_cuda);
  return g_steal_pointer(&caps);
}

gboolean gcv_filter_answer_caps_query(GcvFilter *self, GstPadDirection direction, GstQuery *query) {
  g_autoptr(GcvSettings) settings = gcv_filter_ref_settings(self);
  const GcvNegotiation negotiation = gcv_filter_negotiation(self, settings);
  const gboolean is_being_linked = GST_STATE(self) == GST_STATE_NULL;
  /* Linking asks for caps, and is the last that we hear before other elements start. */
  if (is_being_linked && settings->backend != GCV_BACKEND_CPU)
    gcv_filter_watch_for_askers(self);

  GstCaps *filter = NULL;
  gst_query_parse_caps(query, &filter);
  g_autoptr(GstCaps) caps =
      direction == GST_PAD_SRC ? offer(self, &negotiation, GCV_OFFER_ANY_OUTPUT, filter)
      : is_being_linked        ? offer(self, &negotiation, GCV_OFFER_ANY_INPUT, filter)
                               : list_inputs(self, &negotiation, filter);
  gst_query_set_caps_result(query, caps);
  return TRUE;
}
