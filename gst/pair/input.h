/* What cudapair knows of each input, and which frame a side stream offers at a given time.
 * The caller serialises all calls. */
#pragma once

#include <gst/gst.h>
#include <gst/video/video.h>

#include "gst/base/pair-meta.h"

/* The data of one seek. Streams that loop together are compared lap by lap, because their running
 * times may overlap at the seam, and drift apart if their lengths differ. */
typedef struct {
  guint32 seqnum;           /* of its segment, shared by the streams that followed the seek */
  gboolean is_gapless;      /* it follows a finished segment */
  GstClockTimeDiff elapsed; /* running time since the first lap began */
} GcvLap;

/* In running time, which is negative before the segment. GST_CLOCK_STIME_NONE if not known. */
typedef struct {
  GstClockTimeDiff start, end;
  GcvLap lap;
} GcvTimeSpan;

#define GCV_NO_SPAN ((GcvTimeSpan){GST_CLOCK_STIME_NONE, GST_CLOCK_STIME_NONE})

/* How far a side runs ahead, unless it must not be blocked. */
#define GCV_SIDE_QUEUE 4
/* What a side's pool is asked for: those, the current frame, and one that waits for room. */
#define GCV_SIDE_POOL_MIN (GCV_SIDE_QUEUE + 2)

typedef struct {
  GstPad *pad; /* NULL for a side that has not been requested */
  GstSegment segment;
  GcvLap lap;
  GstClockTimeDiff first_lap_start;
  gboolean has_finished_lap;
  GstClockTime period; /* from the frame rate, or 0 */
  GThread *thread;     /* the last one to deliver data */
  guint32 origin;      /* the stream-start event's seqnum, which the branches of a tee share */
  gboolean is_flushing, is_live;
} GcvPairInput;

typedef struct {
  GcvSideFrame frame;
  GcvTimeSpan span;
  GstClockTime period;
  guint loan_limit; /* how many frames its source can spare; G_MAXUINT if it has no limit */
} GcvTimedFrame;

typedef struct {
  GcvPairInput input;
  const GcvPairInput *main;
  GcvFormat format;
  GcvTimedFrame current;
  GArray *upcoming;          /* of GcvTimedFrame */
  GcvTimeSpan latest;        /* of the last frame or gap to arrive */
  GstClockTime last_pts;     /* to tell a new frame from one that a seek repeats */
  GstClockTime intervals[2]; /* between the last three frames */
  GcvTimeSpan aged_from;     /* when the current frame was new */
  guint32 followed_seek;     /* the seqnum of the last seek that it was sent */
  gboolean is_used;          /* the current frame has served a main frame */
  GstClockTimeDiff used_at;  /* that frame's time */
  gboolean is_stale;         /* the current frame is from before a flush */
  gboolean has_moved, has_ended, is_eos;
  gboolean joined_late;  /* requested while streaming, so the link may be yet to come */
  gboolean missed_start; /* its first lap began after the main stream's */
  gboolean is_promised;  /* a link is on its way, though there may be no pad yet */
} GcvSideStream;

void gcv_pair_input_reset(GcvPairInput *input);
/* Notes a serialised event. Returns the span of a gap, and otherwise GCV_NO_SPAN. */
GcvTimeSpan gcv_pair_input_note_event(GcvPairInput *input, GstEvent *event);
GstClockTime gcv_pair_input_frame_duration(const GcvPairInput *input);
GcvTimeSpan gcv_pair_input_note_frame(GcvPairInput *input, GstBuffer *buffer);

void gcv_side_stream_init(GcvSideStream *side, const GcvPairInput *main);
void gcv_side_stream_clear(GcvSideStream *side);
/* Forgets everything but the pad, and the promise of one. */
void gcv_side_stream_reset(GcvSideStream *side);
/* Fails if the stream cannot be used. */
gboolean gcv_side_stream_note_event(GcvSideStream *side, GstEvent *event, GError **error);
/* Takes the buffer. */
void gcv_side_stream_add(GcvSideStream *side, GstBuffer *buffer, GcvTimeSpan span);
/* Makes the first upcoming frame current. now stands in for a missing timestamp. */
void gcv_side_stream_step(GcvSideStream *side, GcvTimeSpan now);
/* Steps to the best frame so far for a main frame. Returns whether it stepped. */
gboolean gcv_side_stream_advance(GcvSideStream *side, GcvTimeSpan main);
/* Whether the current frame belongs to a later main frame. */
gboolean gcv_side_stream_is_ahead(const GcvSideStream *side, GcvTimeSpan main);
/* After advancing: whether no better frame can follow. */
gboolean gcv_side_stream_is_settled(const GcvSideStream *side, GcvTimeSpan main);
/* Whether the current frame is too old. With GST_CLOCK_TIME_NONE, its period sets the limit. */
gboolean gcv_side_stream_has_expired(GcvSideStream *side, GcvTimeSpan now, GstClockTime max_age);
gboolean gcv_side_stream_is_still(const GcvSideStream *side);
/* Whether it is a branch of the main stream's own source. */
gboolean gcv_side_stream_shares_source(const GcvSideStream *side);
/* Swaps frames for copies until a fixed pool can spare those that are left, or until none is. */
void gcv_side_stream_return_loans(GcvSideStream *side, gboolean returns_all);

/* Which streams cudapair takes as a mask, and how their brightness is read. */

/* Starts as zeros. */
typedef struct {
  GstVideoConverter *converter; /* NULL if elements can read the frames as they are */
  GstVideoInfo in, grey;
} GcvMaskReader;

GstCaps *gcv_mask_caps_new(void);
/* Leaves out what needs converting, if upstream offers anything else. */
void gcv_mask_caps_prefer_direct(GstCaps **caps, const GstCaps *offered);

/* Takes the pad's caps event, and returns one that describes what gcv_mask_reader_frame() gives. */
GstEvent *gcv_mask_reader_caps(GcvMaskReader *self, GstPad *pad, GstEvent *event);
/* Takes a buffer, and returns one whose first channel is 8-bit brightness, or NULL. */
GstBuffer *gcv_mask_reader_frame(GcvMaskReader *self, GstBuffer *buffer);
void gcv_mask_reader_clear(GcvMaskReader *self);

/* Detections from another branch. */

/* Takes a frame, and returns its times and metas without its pixels. */
GstBuffer *gcv_boxes_keep(GstBuffer *buffer);
/* Gives a main frame the side's current detections, in its own coordinates. FALSE if they cannot be
 * placed, so that each covers the frame. */
gboolean gcv_boxes_attach(GstBuffer **main, const GstCaps *caps, const GcvSideStream *stream);

/* What cudapair needs to know of the elements around it, and no query tells. */

/* Follows a source pad through bins, queues, tees and the like. TRUE if there is no telling. */
gboolean gcv_pad_leads_to_our_element(GstPad *src);
/* videotestsrc draws GRAY8 in limited range, and does not say so in its caps. */
gboolean gcv_pad_gets_grey_test_pattern(GstPad *sink);
/* Whether anyone waits for an element in this one's pipeline to add a pad. */
gboolean gcv_pipeline_links_late(GstElement *element);
