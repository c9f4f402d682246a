/* With wait=false, a frame leaves a ticket for its results, and a thread posts their messages. So
 * building those costs the streaming thread nothing, and none depends on a further frame. */
#include "gst/base/filter-private.h"

/* Between looks at the results: waking up for each frame would cost more than waiting for it. */
#define NAP_MICROSECONDS 200
#define LONGEST_NAP_MICROSECONDS 20000

typedef struct {
  GcvTicket ticket;
  GcvTimeline timeline;
  GstClockTime duration;
} Entry;

/* The streaming thread adds entries without a lock. Either thread posts them. */
struct GcvLateReports {
  GcvFilter *filter;
  GcvOperation *operation; /* of all entries */
  Entry entries[GCV_MAX_TICKETS];
  guint n_added, n_posted; /* atomic */
  int capacity;
  GMutex posting;

  GThread *thread;
  GMutex lock;
  GCond wake;
  gboolean is_asleep, must_end; /* atomic */
};

static int count_pending(GcvLateReports *self) {
  return (int)((guint)g_atomic_int_get(&self->n_added) - (guint)g_atomic_int_get(&self->n_posted));
}

static gboolean post_oldest(GcvLateReports *self, gboolean waits, GError **error) {
  GcvFilter *filter = self->filter;
  const Entry *entry = &self->entries[self->n_posted % GCV_MAX_TICKETS];
  GcvResults results;
  if (!filter->runner->backend->redeem(filter->runner, &entry->ticket, waits, &results, error))
    return FALSE;
  gcv_hooks_report_late(filter, self->operation, &entry->timeline, entry->duration, &results);
  g_atomic_int_inc(&self->n_posted);
  return TRUE;
}

/* Returns FALSE at the end. */
static gboolean await_entries(GcvLateReports *self) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  g_atomic_int_set(&self->is_asleep, TRUE);
  while (!self->must_end && count_pending(self) == 0)
    g_cond_wait(&self->wake, &self->lock);
  g_atomic_int_set(&self->is_asleep, FALSE);
  return !self->must_end;
}

static gpointer post_as_they_arrive(gpointer data) {
  GcvLateReports *self = data;
  for (gulong nap = NAP_MICROSECONDS; await_entries(self);) {
    g_usleep(nap);
    nap = MIN(nap + nap / 8, LONGEST_NAP_MICROSECONDS);
    /* Locked for each, so that a streaming thread that needs room gets its turn. */
    for (gboolean has_posted = TRUE; has_posted;) {
      g_mutex_lock(&self->posting);
      has_posted = count_pending(self) > 0 && post_oldest(self, FALSE, NULL);
      g_mutex_unlock(&self->posting);
      nap = has_posted ? NAP_MICROSECONDS : nap;
    }
  }
  return NULL;
}

static void wake_thread(GcvLateReports *self, gboolean to_end) {
  g_mutex_lock(&self->lock);
  self->must_end = to_end;
  g_atomic_int_set(&self->is_asleep, FALSE);
  g_mutex_unlock(&self->lock);
  g_cond_signal(&self->wake);
}

static void post_all_but(GcvLateReports *self, int n_left) {
  GError *error = NULL;
  while (count_pending(self) > n_left) {
    g_mutex_lock(&self->posting);
    /* A GPU that has failed gives no later results either. */
    if (count_pending(self) > n_left && !post_oldest(self, TRUE, &error))
      g_atomic_int_set(&self->n_posted, self->n_added);
    g_mutex_unlock(&self->posting);
  }
  if (error)
    gcv_filter_post(self->filter, GST_MESSAGE_ERROR, error);
}

void gcv_late_reports_flush(GcvFilter *filter) {
  if (filter->late_reports)
    post_all_but(filter->late_reports, 0);
}

static GcvLateReports *new_late_reports(GcvFilter *filter) {
  GcvLateReports *self = g_new0(GcvLateReports, 1);
  self->filter = filter;
  g_mutex_init(&self->posting);
  g_mutex_init(&self->lock);
  g_cond_init(&self->wake);
  self->thread = g_thread_new("gcv-reports", post_as_they_arrive, self);
  return self;
}

GcvOutcome gcv_late_reports_run(GcvFilter *filter, const GcvPlan *plan, GstBuffer *output,
                                GstClockTime duration, GError **error) {
  if (!filter->late_reports)
    filter->late_reports = new_late_reports(filter);
  GcvLateReports *self = filter->late_reports;
  if (self->operation != filter->operation) {
    post_all_but(self, 0);
    g_clear_pointer(&self->operation, gcv_operation_unref);
    self->operation = gcv_operation_ref(filter->operation);
  }
  post_all_but(self, MAX(self->capacity - 1, 0));

  Entry *entry = &self->entries[self->n_added % GCV_MAX_TICKETS];
  entry->ticket.capacity = GCV_MAX_TICKETS;
  const GcvOutcome outcome =
      gcv_runner_try(filter->runner, plan, output, NULL, &entry->ticket, error);
  if (outcome != GCV_DONE)
    return outcome;
  gcv_stopgap_note(filter->runner, plan);
  entry->timeline = filter->timeline;
  entry->duration = duration;
  self->capacity = entry->ticket.capacity;
  g_atomic_int_inc(&self->n_added);
  if (g_atomic_int_get(&self->is_asleep))
    wake_thread(self, FALSE);
  return GCV_DONE;
}

void gcv_late_reports_stop(GcvFilter *filter) {
  gcv_late_reports_flush(filter);
  g_autofree GcvLateReports *self = g_steal_pointer(&filter->late_reports);
  if (!self)
    return;
  wake_thread(self, TRUE);
  g_thread_join(self->thread);
  g_clear_pointer(&self->operation, gcv_operation_unref);
  g_mutex_clear(&self->posting);
  g_mutex_clear(&self->lock);
  g_cond_clear(&self->wake);
}
