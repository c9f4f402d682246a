/* The image-orientation tag of an element that turns pictures. As in videoflip, a stream's own tag
 * goes before a global one, and a new stream starts with neither. */
#include "gst/base/filter-private.h"
#include "gst/base/settings.h"

typedef struct {
  GstVideoOrientationMethod directions[GST_TAG_SCOPE_GLOBAL + 1]; /* by scope */
  gboolean stream_has_tag;
} Tagged;

static Tagged *tagged_of(GcvFilter *self) {
  static const char key[] = "gcv-orientation";
  if (!g_object_get_data(G_OBJECT(self), key))
    g_object_set_data_full(G_OBJECT(self), key, g_new0(Tagged, 1), g_free);
  return g_object_get_data(G_OBJECT(self), key);
}

static void stage_direction(GcvFilter *self, const Tagged *tagged) {
  const int direction =
      (int)tagged->directions[tagged->stream_has_tag ? GST_TAG_SCOPE_STREAM : GST_TAG_SCOPE_GLOBAL];
  GST_OBJECT_LOCK(self);
  const gboolean differs = self->staged->tagged_direction != direction;
  self->staged->tagged_direction = direction;
  self->n_staged += differs;
  GST_OBJECT_UNLOCK(self);
  if (differs)
    g_object_notify(G_OBJECT(self), "video-direction");
}

/* Takes a tag event. Pictures that have been turned as it says must not be turned again. */
static GstEvent *restate(GcvFilter *self, GstEvent *event) {
  GstTagList *tags = NULL;
  gst_event_parse_tag(event, &tags);
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
  g_autoptr(GcvSettings) settings = gcv_filter_ref_settings(self);
  if (!self->element->geometry->follows_tag(settings) ||
      !gst_video_orientation_from_tag(tags, &direction))
    return event;
  tags = gst_tag_list_copy(tags);
  gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  GstEvent *upright = gst_event_new_tag(tags);
  gst_event_set_seqnum(upright, gst_event_get_seqnum(event));
  gst_event_unref(event);
  return upright;
}

GstEvent *gcv_filter_follow_orientation(GcvFilter *self, GstEvent *event) {
  Tagged *tagged = tagged_of(self);
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
    const char *id = NULL;
    gst_event_parse_stream_start(event, &id);
    g_autofree char *last_id = gst_pad_get_stream_id(self->parent.sinkpad);
    if (g_strcmp0(id, last_id) != 0)
      *tagged = (Tagged){0};
    stage_direction(self, tagged);
    return event;
  }
  GstTagList *tags = NULL;
  gst_event_parse_tag(event, &tags);
  const GstTagScope scope = gst_tag_list_get_scope(tags);
  tagged->directions[scope] = GST_VIDEO_ORIENTATION_IDENTITY;
  const gboolean has_tag = gst_video_orientation_from_tag(tags, &tagged->directions[scope]);
  if (scope == GST_TAG_SCOPE_STREAM)
    tagged->stream_has_tag = has_tag;
  stage_direction(self, tagged);
  return restate(self, event);
}

void gcv_filter_restate_orientation(GcvFilter *self, const GcvSettings *old) {
  const GcvGeometry *geometry = self->element->geometry;
  if (geometry->follows_tag(old) == geometry->follows_tag(self->settings))
    return;
  GstEvent *event = NULL;
  for (guint i = 0; (event = gst_pad_get_sticky_event(self->parent.sinkpad, GST_EVENT_TAG, i));
       i++) {
    g_autoptr(GstEvent) restated = restate(self, event);
    gst_pad_store_sticky_event(self->parent.srcpad, restated);
  }
}
