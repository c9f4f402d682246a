/* Posts the messages that may come with every frame, and bounds those that nobody reads. */
#pragma once

#include <gst/gst.h>

typedef struct {
  gssize *unread; /* bytes: atomic, and shared with the messages, which may outlive the element */
  gboolean is_full, has_warned;
  guint64 n_skipped;
  char *skipped_event;
} GcvOutbox;

/* Takes the message. It comes from the sink pad's element, on one thread at a time. */
void gcv_outbox_post(GcvOutbox *outbox, GstPad *sinkpad, GstMessage *message);
/* The same for a result that no other will follow, which is therefore never skipped. */
void gcv_outbox_post_last(GcvOutbox *outbox, GstMessage *message);
void gcv_outbox_clear(GcvOutbox *outbox);

/* Asks upstream. */
gboolean gcv_pad_is_live(GstPad *sinkpad);
