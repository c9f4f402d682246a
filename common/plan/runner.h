/* Runs plans on a back end, and keeps the schedules of the latest few. */
#pragma once

#include "common/plan/binding.h"

#define GCV_MAX_SCHEDULES 4

#define GCV_MAX_TICKETS 256

typedef struct GcvRunner GcvRunner;

/* Where one run's results will arrive. It outlives the schedule. */
typedef struct {
  const GcvAccumulator *accumulators[GCV_MAX_CHANNELS]; /* NULL for a channel not measured */
  const void *of_routines[GCV_MAX_CHANNELS];
  gsize awaited_sizes[GCV_MAX_CHANNELS];
  /* How many can be out at once. They must be of one last operation, with no other measuring
   * between. */
  int capacity;
} GcvTicket;

typedef struct {
  /* The work of a sibling, if one is given, runs in order with the new runner's. */
  GcvRunner *(*new_runner)(GstObject *device, const GcvRunner *sibling);
  void (*free)(GcvRunner *runner);

  /* The pool for outputs, from downstream's answer to an allocation query, if there is one.
   * Returns `current` if that still serves. */
  GstBufferPool *(*decide_pool)(GcvRunner *runner, const GcvFormat *format, gboolean on_device,
                                GstQuery *query, GstBufferPool *current);
  /* Adds the pool that upstream should fill to an allocation query. */
  void (*propose_pool)(GcvRunner *runner, const GcvFormat *format, gboolean on_device,
                       GstQuery *query);
  /* Whether downstream can take a buffer's memory as it is. */
  gboolean (*can_forward)(GcvRunner *runner, GstBuffer *buffer, gboolean on_device);
  /* Whether a buffer that nobody shares can be the output of its own plan. */
  gboolean (*can_overwrite)(GcvRunner *runner, GstBuffer *buffer);

  /* Gives the schedule a program, and starts to compile that. It does not wait. */
  gboolean (*prepare)(GcvRunner *runner, GcvSchedule *schedule, GError **error);
  /* Whether submitting a prepared schedule would not wait for a compiler. */
  gboolean (*is_ready)(GcvRunner *runner, const GcvSchedule *schedule);
  /* Starts the work, preparing it first if need be. output may be NULL. If the runner hurries and
   * the program is not ready, it returns FALSE with no error. */
  gboolean (*submit)(GcvRunner *runner, GcvSchedule *schedule, const GcvPlan *plan,
                     const GcvFrame *output, GError **error);
  /* Waits for what the schedule submitted last has measured. */
  gboolean (*collect)(GcvRunner *runner, const GcvSchedule *schedule, GcvResults *results,
                      GError **error);
  /* Optional, and then both: collect() in two halves. Any thread may redeem without waiting, which
   * returns FALSE with no error if it is too early. */
  void (*issue_ticket)(GcvRunner *runner, const GcvSchedule *schedule, GcvTicket *ticket);
  gboolean (*redeem)(GcvRunner *runner, const GcvTicket *ticket, gboolean waits,
                     GcvResults *results, GError **error);
  void (*free_program)(GcvRunner *runner, gpointer program);
  /* Waits for all work, and reports any that failed. */
  gboolean (*drain)(GcvRunner *runner, GError **error);
} GcvBackend;

typedef struct GcvStandIns GcvStandIns;

typedef struct {
  int n_shown;
  GcvOperation *shown[GCV_MAX_OPERATIONS]; /* those that made the last frame */
  GcvStandIns *stand_ins;                  /* only while frames run in parts */
  gboolean has_compiled_parts;
} GcvStopgap;

struct GcvRunner {
  const GcvBackend *backend;
  GstObject *device; /* NULL for the CPU. Runners with the same one can run each other's plans. */
  GstElement *owner; /* posts the failures of its pools' memory; may be NULL */
  gboolean fans_out; /* its outputs may reach several branches */
  gboolean hurries;  /* a live stream is under way, so no frame waits for the compiler */
  gboolean is_spare; /* what it compiles can wait for what others do */
  int n_tickets;     /* that may be out at once, with the run that it submits */
  gboolean wants_new_pool; /* from decide_pool(), for the next frame */
  GcvStopgap stopgap;

  GcvSchedule *schedules[GCV_MAX_SCHEDULES]; /* the last one used first, then NULL */

  gsize state_size;
  gint64 age; /* of the routines' state; 0 starts it afresh */
};

/* For machines without a GPU. Its device is NULL. */
extern const GcvBackend gcv_cpu_backend;

void gcv_runner_free(GcvRunner *runner);
/* Starts to compile what running the plan takes. is_ready may be NULL. */
gboolean gcv_runner_prepare(GcvRunner *runner, const GcvPlan *plan, GcvGoals goals,
                            gboolean *is_ready, GError **error);
/* Writes the plan's result to output and what it measures to results. Either may be NULL. It
 * returns once the results are complete, when the output may still be in the making. */
gboolean gcv_runner_run(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                        GcvResults *results, GError **error);
/* Returns NULL with no error if the pool is flushing. */
GstBuffer *gcv_runner_acquire(GcvRunner *runner, GstBufferPool *pool, const GcvFormat *format,
                              GError **error);
/* Both of those. */
GstBuffer *gcv_runner_run_into_pool(GcvRunner *runner, const GcvPlan *plan, GstBufferPool *pool,
                                    GcvResults *results, GError **error);

typedef enum { GCV_FAILED, GCV_DONE, GCV_NOT_READY } GcvOutcome;

/* As gcv_runner_run(), but with no stopgap. A ticket can take the place of the results: set its
 * capacity to what is wanted, which this may lower. */
GcvOutcome gcv_runner_try(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                          GcvResults *results, GcvTicket *ticket, GError **error);

/* What makes the frames of a runner that hurries, while their kernels are not ready. */

/* Call when a frame has gone out as its plan says. */
void gcv_stopgap_note(GcvRunner *runner, const GcvPlan *plan);
gboolean gcv_stopgap_run(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                         GcvResults *results, GError **error);
/* For an operation by itself, on frames like this one. */
void gcv_stopgap_compile_ahead(const GcvRunner *runner, GcvOperation *operation, GcvGoals goals,
                               const GcvFrame *like);
void gcv_stopgap_clear(GcvStopgap *stopgap);

/* Memory that holds a plan in place of pixels, and runs it if anyone maps it. */

/* Takes over the plan. */
GstMemory *gcv_deferred_new(GcvPlan *plan, const GcvRunner *runner);
/* The plan of a deferred buffer that nobody else holds and that the runner can continue, or NULL.
 */
GcvPlan *gcv_deferred_peek_plan(GstBuffer *buffer, const GcvRunner *runner);
/* Call after appending to the plan. */
void gcv_deferred_update(GstBuffer *buffer);
