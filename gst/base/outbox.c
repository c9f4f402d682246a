#include "gst/base/outbox.h"

#define MAX_UNREAD_MB 64
#define MAX_UNREAD ((gssize)MAX_UNREAD_MB << 20)
/* What GStreamer and malloc() take besides the values. */
#define MESSAGE_BYTES 256
#define CONTAINER_BYTES 96

static gsize weigh_structure(const GstStructure *structure);

/* The entries of our arrays are all alike. */
static gsize weigh_value(const GValue *value) {
  if (G_VALUE_TYPE(value) == GST_TYPE_STRUCTURE)
    return weigh_structure(gst_value_get_structure(value));
  if (G_VALUE_TYPE(value) == G_TYPE_BYTES)
    return CONTAINER_BYTES + g_bytes_get_size(g_value_get_boxed(value));
  if (G_VALUE_TYPE(value) != GST_TYPE_ARRAY)
    return 0;
  const gsize length = gst_value_array_get_size(value);
  return CONTAINER_BYTES +
         (length ? length * (sizeof(GValue) + weigh_value(gst_value_array_get_value(value, 0)))
                 : 0);
}

#if GST_CHECK_VERSION(1, 26, 0)
#define FOR_EACH_FIELD gst_structure_foreach_id_str
typedef const GstIdStr *FieldName;
#else
#define FOR_EACH_FIELD gst_structure_foreach
typedef GQuark FieldName;
#endif

static gboolean add_weight(FieldName name, const GValue *value, gpointer size) {
  *(gsize *)size += weigh_value(value);
  return TRUE;
}

static gsize weigh_structure(const GstStructure *structure) {
  const int n_fields = gst_structure_n_fields(structure);
  gsize size = CONTAINER_BYTES + (gsize)GST_ROUND_UP_8(n_fields) * 2 * sizeof(GValue);
  FOR_EACH_FIELD (structure, add_weight, &size)
    ;
  return size;
}

typedef struct {
  gssize *unread;
  gssize size;
} Receipt;

static void count_as_read(gpointer data, GstMiniObject *message) {
  g_autofree Receipt *receipt = data;
  g_atomic_pointer_add(receipt->unread, -receipt->size);
  g_atomic_rc_box_release(receipt->unread);
}

/* Events alternate, so two that nobody saw cancel out. */
static void skip_event(GcvOutbox *outbox, const GstStructure *result) {
  const char *event = gst_structure_get_string(result, "event");
  if (!event)
    return;
  g_autofree char *before = outbox->skipped_event;
  outbox->skipped_event = before ? NULL : g_strdup(event);
}

static void tell_what_was_skipped(GcvOutbox *outbox, GstStructure *result) {
  skip_event(outbox, result);
  gst_structure_remove_field(result, "event");
  if (outbox->skipped_event)
    gst_structure_set(result, "event", G_TYPE_STRING, outbox->skipped_event, NULL);
  gst_structure_set(result, "skipped", G_TYPE_UINT64, outbox->n_skipped, NULL);
  g_clear_pointer(&outbox->skipped_event, g_free);
  outbox->n_skipped = 0;
}

void gcv_outbox_post_last(GcvOutbox *outbox, GstMessage *message) {
  if (outbox->n_skipped && GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT)
    tell_what_was_skipped(outbox, gst_message_writable_structure(message));
  if (!outbox->unread)
    outbox->unread = g_atomic_rc_box_new0(gssize);
  Receipt *receipt = g_new(Receipt, 1);
  *receipt =
      (Receipt){g_atomic_rc_box_acquire(outbox->unread),
                (gssize)(MESSAGE_BYTES + weigh_structure(gst_message_get_structure(message)))};
  g_atomic_pointer_add(outbox->unread, receipt->size);
  gst_mini_object_weak_ref(GST_MINI_OBJECT_CAST(message), count_as_read, receipt);
  gst_element_post_message(GST_ELEMENT_CAST(GST_MESSAGE_SRC(message)), message);
}

gboolean gcv_pad_is_live(GstPad *sinkpad) {
  g_autoptr(GstQuery) query = gst_query_new_latency();
  gboolean live = FALSE;
  if (gst_pad_peer_query(sinkpad, query))
    gst_query_parse_latency(query, &live, NULL, NULL);
  return live;
}

void gcv_outbox_post(GcvOutbox *outbox, GstPad *sinkpad, GstMessage *message) {
  const gssize unread = outbox->unread ? (gssize)g_atomic_pointer_get(outbox->unread) : 0;
  /* A file ends, and its reader may well wait for that before it looks at the bus. */
  outbox->is_full =
      outbox->is_full ? unread > MAX_UNREAD / 2 : unread > MAX_UNREAD && gcv_pad_is_live(sinkpad);
  if (!outbox->is_full) {
    gcv_outbox_post_last(outbox, message);
    return;
  }
  if (!outbox->has_warned)
    GST_ELEMENT_WARNING(GST_MESSAGE_SRC(message), RESOURCE, NO_SPACE_LEFT,
                        ("%d MB of this element's messages are unread, so it skips the next until "
                         "they are read. Read the bus, or set post-messages=false.",
                         MAX_UNREAD_MB),
                        (NULL));
  outbox->has_warned = TRUE;
  outbox->n_skipped += GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT;
  skip_event(outbox, gst_message_get_structure(message));
  gst_message_unref(message);
}

void gcv_outbox_clear(GcvOutbox *outbox) {
  g_clear_pointer(&outbox->unread, g_atomic_rc_box_release);
  g_free(outbox->skipped_event);
  *outbox = (GcvOutbox){0};
}
