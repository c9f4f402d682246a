/* What the parts of the base class share. */
#pragma once

#include "gst/base/filter.h"

/* GcvFilter's part in negotiation. negotiation.c works out the caps themselves. */

/* In context.c. Answers the stock elements on other branches, whose queries never reach us. */
void gcv_filter_watch_for_askers(GcvFilter *self);

/* Adds the other forms in which an element takes these frames. */
void gcv_caps_append_inputs(GstCaps *caps, const GcvElement *element);
void gcv_filter_class_init_caps(GstBaseTransformClass *transform);
GcvNegotiation gcv_filter_negotiation(GcvFilter *self, const GcvSettings *settings);
/* Fills in the formats that an operation makes, and the conversion between them. */
void gcv_filter_describe_output(const GcvFilter *self, GcvOperation *description);
gboolean gcv_filter_answer_caps_query(GcvFilter *self, GstPadDirection direction, GstQuery *query);
/* Negotiation fails then too, but that is no error. In stopping, the sink pad is the last. */
gboolean gcv_filter_is_output_flushing(GcvFilter *self);
void gcv_filter_explain_negotiation(GcvFilter *self, GstCaps *in);
void gcv_filter_set_crop_size(GcvFilter *self, int width, int height);
/* For an element that scales: the output takes the size of the operand. */
void gcv_filter_follow_map(GcvFilter *self, GstBuffer *buffer);
void gcv_filter_follow_crop(GcvFilter *self, GstBuffer *buffer);

/* Takes properties from any thread to the one that streams, a whole g_object_set() at a time. */

/* GObject's set_property, get_property and dispatch_properties_changed. */
void gcv_filter_set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec);
void gcv_filter_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec);
void gcv_filter_dispatch_changes(GObject *object, guint count, GParamSpec **specs);

/* The settings with an even ksize and ksize-y rounded up, if a controller drives it; or NULL. */
GcvSettings *gcv_filter_round_controlled_sizes(GcvFilter *self);

/* The newest settings. */
GcvSettings *gcv_filter_ref_settings(GcvFilter *self);

/* From the backend and cuda-device-id properties to a runner. */

#define GCV_BACKEND_VARIABLE "GST_CUDAVISION_BACKEND"

/* An unset or empty variable means auto. */
gboolean gcv_backend_read_variable(GcvBackendChoice *choice, GError **error);
/* The variable's choice, or auto. */
GcvBackendChoice gcv_backend_default(void);
/* Whether to run on the GPU. Posts the warning or the error if that is not possible. */
gboolean gcv_backend_choose(GcvFilter *filter, gboolean *on_gpu);

/* Shows an element each frame, and passes on its messages and metas. */

GcvFrameContext gcv_hooks_frame_context(const GcvFilter *self, GstBuffer *buffer,
                                        const GcvResults *results);
GstClockTime gcv_hooks_running_time(const GcvFilter *self, GstClockTime timestamp);
GstClockTime gcv_hooks_stream_time(const GcvFilter *self, GstClockTime timestamp);
void gcv_hooks_prepare(GcvFilter *self);
/* Call once for each frame that arrives. It also revises those that wait. */
GBytes *gcv_hooks_inspect(GcvFilter *self, GstBuffer *input);
/* Lets the element post its last message, and zeroes its stream state. */
void gcv_hooks_forget(GcvFilter *self);
/* Whether to measure the frame of this time, which it then remembers. */
gboolean gcv_hooks_is_due(GcvFilter *self, GstClockTime time);
/* The latest frame's message, so far with only its times. */
GstMessage *gcv_hooks_begin_report(GcvFilter *self, GstBuffer *input);
/* These take the buffer, and return it or a writable copy. The message, taken too, may be NULL. */
GstBuffer *gcv_hooks_report(GcvFilter *self, GstBuffer *buffer, const GcvResults *results,
                            GstMessage *begun);
GstBuffer *gcv_hooks_annotate(GcvFilter *self, GstBuffer *buffer, const GcvResults *results,
                              GBytes *frame_data);

/* Posts the message of a frame that has left. Of the element's fields, it reads only those that
 * change after gcv_late_reports_flush(). */
void gcv_hooks_report_late(GcvFilter *self, const GcvOperation *operation,
                           const GcvTimeline *timeline, GstClockTime duration,
                           const GcvResults *results);

/* Live streams, which never wait for the compiler. */

/* Not for the first frame, nor for a file, which then comes out the same each time. */
gboolean gcv_live_must_hurry(GcvFilter *self);
gboolean gcv_live_may_lag(const GcvElement *element);
/* Call for each frame. */
void gcv_live_compile_ahead(GcvFilter *self, const GcvFrame *input);

/* Messages that follow their frames. */

/* Starts the work on the latest frame. output may be NULL. */
GcvOutcome gcv_late_reports_run(GcvFilter *filter, const GcvPlan *plan, GstBuffer *output,
                                GstClockTime duration, GError **error);
/* Waits for all results, and posts them. */
void gcv_late_reports_flush(GcvFilter *filter);
void gcv_late_reports_stop(GcvFilter *filter);

/* Frames that wait until their element has seen the next ones, and the events between them. */

typedef struct {
  GcvEarlierFrame seen;
  GstBuffer *copy, *mask;  /* private; the mask may be NULL */
  GcvOperation *operation; /* from the settings at its arrival */
  GQueue events;           /* that came after it */
} GcvWaitingFrame;

GstClockTime gcv_lookahead_of(const GcvFilter *self, const GcvSettings *settings);
/* Takes over the frame that the element has just inspected, and pushes those that are due. */
GstFlowReturn gcv_lookahead_add(GcvFilter *self, const GcvWaitingFrame *frame);
/* Call before handling any event. Returns TRUE if it has taken the event, to pass it on later. */
gboolean gcv_lookahead_take_event(GcvFilter *self, GstEvent *event);
/* Pushes all. */
void gcv_lookahead_drain(GcvFilter *self);
void gcv_lookahead_discard(GcvFilter *self);
void gcv_lookahead_add_latency(GcvFilter *self, GstQuery *query);

/* The way of one frame through an element: deferred to the next, forwarded, or computed. */

/* Takes the input. There is no output if the frame is dropped or waits, or the flow is not OK. */
GstFlowReturn gcv_process(GcvFilter *self, GstBuffer *input, GstBuffer **output);
/* Takes the copy and the data out of a frame whose wait is over. */
GstFlowReturn gcv_process_waiting(GcvFilter *self, GcvWaitingFrame *frame, GstBuffer **output);
/* Takes the input, and gives a private copy with its metas. */
GstFlowReturn gcv_process_copy(GcvFilter *self, GcvHistory *history, GstBuffer *input,
                               GstBuffer **copy);
void gcv_history_clear(GcvHistory *history);
/* Forgets earlier frames. */
void gcv_process_reset(GcvFilter *self, gboolean ends_stream);

/* What caps and flags say of fields. */

/* Fixed input caps, with the interlacing and the rate that the output will have. */
GstCaps *gcv_interlacing_relabel(GcvFilter *self, const GstCaps *in);
/* The other pad's caps, with the interlacing and the rates that go with them on this one. */
GstCaps *gcv_interlacing_carry_over(const GcvNegotiation *negotiation, GstPadDirection pad,
                                    const GstCaps *other);
void gcv_interlacing_set_caps(GcvFilter *self, const GstCaps *in);
GstClockTime gcv_interlacing_latency(GcvFilter *self);
/* Call before the crop changes the input's format. */
void gcv_interlacing_follow_crop(GcvFilter *self, GcvRect crop);
/* gcv_process(), after restating the field order, or else deinterlacing. */
GstFlowReturn gcv_interlacing_process(GcvFilter *self, GstBuffer *input, GstBuffer **output);
/* Pushes the fields that the event must not overtake. */
void gcv_interlacing_before_event(GcvFilter *self, GstEvent *event);
void gcv_interlacing_stop(GcvFilter *self);

/* alternate.c */

/* A copy, with interleaved frames in place of alternate fields. */
GstCaps *gcv_caps_weave(const GstCaps *caps);
void gcv_weaver_init(GcvFilter *self);
void gcv_weaver_set_caps(GcvFilter *self, const GstCaps *in);
/* Passes on the frame, even if it has one field. */
GstFlowReturn gcv_weaver_drain(GcvFilter *self);
void gcv_weaver_clear(GcvWeaver *weaver);

/* context.c */
gboolean gcv_filter_answer_context_query(GcvFilter *self, GstPadDirection direction,
                                         GstQuery *query);

/* filter-pools.c */
void gcv_filter_class_init_pools(GstBaseTransformClass *transform);
void gcv_filter_replace_pool(GcvFilter *self, GstBufferPool *pool);
/* Asks the back end again, if it wants that. */
void gcv_filter_renew_pool(GcvFilter *self);
void gcv_filter_set_pool_flushing(GcvFilter *self, gboolean flushing);

/* orientation.c: takes a tag or stream-start event, and returns the one to pass on. */
GstEvent *gcv_filter_follow_orientation(GcvFilter *self, GstEvent *event);
/* Sends the tags again if the element has begun or ceased to follow them. */
void gcv_filter_restate_orientation(GcvFilter *self, const GcvSettings *old);
