/* What cudapair knows of each input, and which frame a side stream offers at a given time.
 * The caller serialises all calls. */
#pragma once

#include "gst/pair-meta.h"

/* In running time, which is negative before the segment. GST_CLOCK_STIME_NONE if not known. */
typedef struct {
  GstClockTimeDiff start, end;
} GcvSpan;

#define GCV_NO_SPAN ((GcvSpan){GST_CLOCK_STIME_NONE, GST_CLOCK_STIME_NONE})

typedef struct {
  GstPad *pad; /* NULL for a side that has not been requested */
  GstSegment segment;
  guint32 segment_seqnum; /* shared by the streams that followed one seek */
  GThread *thread;        /* the last one to deliver data */
  guint32 origin;         /* the stream-start event's seqnum, which the branches of a tee share */
  gboolean is_flushing, is_live;
} GcvPairInput;

typedef struct {
  GcvSideFrame frame;
  GstClockTimeDiff time;
} GcvTimedFrame;

typedef struct {
  GcvPairInput input;
  GcvFormat format;
  GcvTimedFrame current;
  GArray *upcoming;           /* of GcvTimedFrame */
  GcvSpan latest;             /* of the last frame or gap to arrive */
  GstClockTime last_pts;      /* to tell a new frame from one that a seek repeats */
  GstClockTimeDiff aged_from; /* when the current frame was new */
  gboolean is_used;           /* the current frame has served a main frame */
  gboolean is_stale;          /* the current frame is from before a flush */
  gboolean has_moved, has_ended;
  gboolean joined_late; /* requested while streaming, so the link may be yet to come */
} GcvSideStream;

void gcv_pair_input_reset(GcvPairInput *input);
/* Notes a serialised event. Returns the span of a gap, and otherwise GCV_NO_SPAN. */
GcvSpan gcv_pair_input_note_event(GcvPairInput *input, GstEvent *event);
GcvSpan gcv_pair_input_note_frame(GcvPairInput *input, GstBuffer *buffer);

void gcv_side_stream_init(GcvSideStream *side);
void gcv_side_stream_clear(GcvSideStream *side);
/* Forgets everything but the pad. */
void gcv_side_stream_reset(GcvSideStream *side);
/* Forgets all times. One frame stays, in case no other follows. */
void gcv_side_stream_flush(GcvSideStream *side);
/* Takes the buffer. */
void gcv_side_stream_add(GcvSideStream *side, GstBuffer *buffer, GcvSpan span);
/* Makes the first upcoming frame current. now stands in for a missing timestamp. */
void gcv_side_stream_step(GcvSideStream *side, GstClockTimeDiff now);
/* Steps to the best frame so far for a main frame at that time. Returns whether it stepped. */
gboolean gcv_side_stream_advance(GcvSideStream *side, GstClockTimeDiff time);
/* After advancing: whether no better frame can follow. */
gboolean gcv_side_stream_is_settled(const GcvSideStream *side, const GcvPairInput *main,
                                    GcvSpan span);
gboolean gcv_side_stream_has_frame(const GcvSideStream *side);
gboolean gcv_side_stream_is_still(const GcvSideStream *side);
/* Gives every buffer back to its pool, and keeps copies. */
void gcv_side_stream_leave_pool(GcvSideStream *side);

/* The current frame stays until the next one has come, so a side's pool needs this many. */
#define GCV_SIDE_POOL_MIN 2
/* Takes a side buffer, and returns one that can be kept without starving its pool. */
GstBuffer *gcv_side_buffer_make_keepable(GstBuffer *buffer);
