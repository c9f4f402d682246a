/* Runs plans on a back end, and keeps the schedule for as long as their operations stay. */
#pragma once

#include "common/plan/binding.h"

typedef struct GcvRunner GcvRunner;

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

  /* The schedule is about to be freed. */
  void (*forget)(GcvRunner *runner);
  /* Gets ready for the schedule, so that running it will not wait for a compiler. */
  gboolean (*prepare)(GcvRunner *runner, GError **error);
  /* Returns once the results are complete. The output may still be in the making. */
  gboolean (*run)(GcvRunner *runner, const GcvPlan *plan, const GcvFrame *output,
                  GcvResults *results, GError **error);
  /* Waits for all work, and reports any that failed. */
  gboolean (*drain)(GcvRunner *runner, GError **error);
} GcvBackend;

struct GcvRunner {
  const GcvBackend *backend;
  GstObject *device; /* NULL for the CPU. Runners with the same one can run each other's plans. */
  GstElement *owner; /* posts the failures of its pools' memory; may be NULL */
  gboolean fans_out; /* its outputs may reach several branches */

  GcvSchedule *schedule;
  GcvGoals goals;
  int n_operations;
  GcvOperation *operations[GCV_MAX_OPERATIONS];
  GcvFormat input;

  gsize state_size;
  gint64 age; /* of the routines' state; 0 starts it afresh */
};

/* For machines without a GPU. Its device is NULL. */
extern const GcvBackend gcv_cpu_backend;

void gcv_runner_free(GcvRunner *runner);
/* Makes the schedule of a plan the runner's. */
void gcv_runner_schedule(GcvRunner *runner, const GcvPlan *plan, GcvGoals goals);
/* Writes the plan's result to output and what it measures to results. Either may be NULL. */
gboolean gcv_runner_run(GcvRunner *runner, const GcvPlan *plan, GstBuffer *output,
                        GcvResults *results, GError **error);
/* Runs a plan into a buffer from a pool. Returns NULL with no error if the pool is flushing. */
GstBuffer *gcv_runner_run_into_pool(GcvRunner *runner, const GcvPlan *plan, GstBufferPool *pool,
                                    GcvResults *results, GError **error);

/* Memory that holds a plan in place of pixels, and runs it if anyone maps it. */

/* Takes over the plan. */
GstMemory *gcv_deferred_new(GcvPlan *plan, const GcvRunner *runner);
/* The plan of a deferred buffer that nobody else holds and that the runner can continue, or NULL.
 */
GcvPlan *gcv_deferred_peek_plan(GstBuffer *buffer, const GcvRunner *runner);
/* Call after appending to the plan. */
void gcv_deferred_update(GstBuffer *buffer);
