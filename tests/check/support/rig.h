/* Frames in and out of a gst-launch description, through GstHarness. */
#pragma once

#include <gst/check/gstharness.h>

#include "buffer.h"

typedef struct {
  /* Of every input. With any but the default, downstream also offers video meta and a padded pool.
   */
  Layout layout;
  const char *downstream; /* the caps that it takes; NULL for any */
  /* With either, a cudapair goes before the description, and sends them with each frame. */
  const Frame *operand, *mask;
  const char *pair_settings;
} Setup;

typedef struct {
  Setup setup;
  const char *description;
  GstElement *bin;
  GstHarness *harness, *operand_harness, *mask_harness;
  GAsyncQueue *errors, *warnings, *element_messages;
  GstBufferPool *offered_pool;
  int n_pushed;
  GstFlowReturn flow;        /* of the last push */
  GstBuffer *input, *output; /* the last pushed and the last pulled */
  GBytes *input_bytes;
} Rig;

/* setup may be NULL. */
Rig *rig_new(const char *description, const Setup *setup);
/* By the name that the description gives it. */
GstElement *rig_element(Rig *rig, const char *name);

/* Frames are stamped at 30 a second. */
void rig_push(Rig *rig, const Frame *frame);
/* Takes a buffer that holds the frame in the rig's layout, for tests that change it first. */
void rig_push_buffer(Rig *rig, const Frame *frame, GstBuffer *buffer);
/* Waits for a frame, and checks its padding and that the last input is intact. NULL on an error. */
Frame *rig_try_pull(Rig *rig);
/* An error ends the case. */
Frame *rig_pull(Rig *rig);
/* Pushes and pulls. */
Frame *rig_process(Rig *rig, const Frame *frame);
/* As a flushing seek does. */
void rig_flush(Rig *rig);

/* The oldest that is left, or NULL. Warnings leave out the one for falling back to the CPU. */
GstMessage *rig_pop_error(Rig *rig);
GstMessage *rig_pop_warning(Rig *rig);
const GstStructure *rig_pop_element_message(Rig *rig);
/* Of an error or a warning. */
const GError *message_error(GstMessage *message);

/* One frame through a rig of its own, which must post no warning. */
Frame *run_frame(const char *description, const Frame *frame, const Setup *setup);
/* The error that one frame causes. Fails, and returns NULL, if there is none. */
const GError *run_to_error(const char *description, const Frame *frame, const Setup *setup);
/* The same, and its message must hold these words. */
const GError *expect_error_with(const char *words, const char *description, const Frame *frame,
                                const Setup *setup);
/* Runs a whole pipeline to its end. Returns its error, or NULL. */
const GError *run_pipeline(const char *description);
