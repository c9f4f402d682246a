/* Whole pipelines, with their own threads, and what reaches their sinks. */
#pragma once

#include "buffer.h"

typedef struct {
  GstElement *element;
  GstBus *bus;
  GPtrArray *errors; /* the messages taken off the bus so far */
} Pipeline;

Pipeline *pipeline_new(const char *description);
/* By the name that the description gives it. */
GstElement *pipeline_element(Pipeline *pipeline, const char *name);
GstPad *pipeline_pad(Pipeline *pipeline, const char *element, const char *pad);

/* Waits for a message of a type. Returns NULL if an error comes first. */
GstMessage *pipeline_wait(Pipeline *pipeline, GstMessageType type);
/* Sets a state and waits for it. An error ends the case. */
void pipeline_reach(Pipeline *pipeline, GstState state);
/* Goes to NULL. Returns the first error, if there was any. */
const GError *pipeline_stop(Pipeline *pipeline);
/* Plays to the end, and stops. */
const GError *pipeline_run(Pipeline *pipeline);
/* An error ends the case. */
void pipeline_expect_end(Pipeline *pipeline);

/* Reads each frame that a fakesink renders, at once. One that cannot be mapped is left out. */
GAsyncQueue *pipeline_record(Pipeline *pipeline, const char *sink);
/* The oldest frame that is left, or NULL. */
Frame *recording_pop(GAsyncQueue *recording);
