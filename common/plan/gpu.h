/* What elements need to know of the GPU. A device is a GstCudaContext. */
#pragma once

#include "common/plan/runner.h"

#define GCV_CONTEXT_TYPE "gst.cuda.context"

/* Whether there is a driver, a GPU and a compiler. The error says how to get what is missing. */
gboolean gcv_gpu_check(GError **error);
/* Names those three, in sentences. The check must have passed. */
char *gcv_gpu_describe(void);
/* Has the registry scan the plugin again when what the check depends on changes. */
void gcv_gpu_add_dependencies(GstPlugin *plugin);
/* The device that the application or the pipeline gives, or else the primary context, which it
 * announces. -1 is any. */
GstObject *gcv_gpu_open(GstElement *element, int device_id, GError **error);
/* The same, unless a neighbour has one. */
GstObject *gcv_gpu_find(GstElement *element, int device_id, GError **error);
/* Gives the primary context to a stock element that has asked for one in vain. */
void gcv_gpu_offer_primary(GstElement *element);
/* The device that a buffer's pixels are on, if it has that number, or else the current one. */
GstObject *gcv_gpu_of_buffer(GstBuffer *buffer, GstObject *current, int device_id);
gboolean gcv_gpu_answer_query(GstElement *element, GstQuery *query, GstObject *device);
GcvRunner *gcv_gpu_runner_new(GstObject *device);
/* Leaves a schedule's kernels in the system's cache, if the environment asks. Needs no GPU. */
gboolean gcv_gpu_precompile(const GcvSchedule *schedule, const GcvPlan *plan, GError **error);
