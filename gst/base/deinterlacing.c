/* A frame's first field lies between the frame before and its own second field, and so leaves at
 * once. The second lies between the first and the next frame, for which it waits. */
#include "gst/base/deinterlacing.h"

#include "common/memory/pool.h"
#include "gst/base/filter-private.h"
#include "gst/base/metas.h"
#include "gst/base/pair-meta.h"

#define FIELD_FLAGS                                                                                \
  (GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF |      \
   GST_VIDEO_BUFFER_FLAG_ONEFIELD)

typedef enum { WHOLE_TIME, FIRST_HALF, SECOND_HALF } Share;

void gcv_deinterlacing_clear(gpointer data) {
  GcvDeinterlacing *state = data;
  gst_clear_buffer(&state->last.buffer);
  gcv_history_clear(&state->copies);
}

static gboolean runs_backwards(const GcvFilter *self) {
  return self->parent.segment.rate < 0;
}

static GstClockTime find_duration(const GcvFilter *self, GstBuffer *frame, GstBuffer *neighbour) {
  if (GST_BUFFER_DURATION_IS_VALID(frame))
    return GST_BUFFER_DURATION(frame);
  if (self->fields.frame_period || !neighbour || !GST_BUFFER_PTS_IS_VALID(frame) ||
      !GST_BUFFER_PTS_IS_VALID(neighbour))
    return self->fields.frame_period ? self->fields.frame_period : GST_CLOCK_TIME_NONE;
  return ABS(GST_CLOCK_DIFF(GST_BUFFER_PTS(frame), GST_BUFFER_PTS(neighbour)));
}

static void take_half(GstBuffer *buffer, GstClockTime duration, gboolean is_later) {
  const gboolean is_timed = GST_CLOCK_TIME_IS_VALID(duration);
  const GstClockTime half = is_timed ? duration / 2 : GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION(buffer) = is_later && is_timed ? duration - half : half;
  if (is_later && GST_BUFFER_PTS_IS_VALID(buffer))
    GST_BUFFER_PTS(buffer) = is_timed ? GST_BUFFER_PTS(buffer) + half : GST_CLOCK_TIME_NONE;
  GST_BUFFER_DTS(buffer) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_OFFSET(buffer) = GST_BUFFER_OFFSET_END(buffer) = GST_BUFFER_OFFSET_NONE;
}

/* What must happen once has happened with the first field. */
static void mark_as_sequel(GstBuffer *buffer) {
  GST_BUFFER_FLAG_UNSET(buffer, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
  for (GstVideoCaptionMeta *meta; (meta = gst_buffer_get_video_caption_meta(buffer));)
    gst_buffer_remove_meta(buffer, &meta->meta);
}

static GstFlowReturn make_frame(GcvFilter *self, GstBuffer *frame, GcvField field, Share share,
                                GstBuffer *neighbour, GstBuffer **output) {
  GcvDeinterlacing *state = self->stream_state;
  state->field = field;
  state->has_neighbour = neighbour &&
                         !GST_BUFFER_FLAG_IS_SET(frame, GST_VIDEO_BUFFER_FLAG_ONEFIELD) &&
                         !GST_BUFFER_FLAG_IS_SET(neighbour, GST_VIDEO_BUFFER_FLAG_ONEFIELD);

  GstBuffer *view = gcv_metas_make_writable(gst_buffer_ref(frame));
  GST_BUFFER_FLAG_UNSET(view, FIELD_FLAGS);
  if (share != WHOLE_TIME)
    take_half(view, find_duration(self, frame, neighbour),
              (share == SECOND_HALF) != runs_backwards(self));
  if (share == SECOND_HALF)
    mark_as_sequel(view);
  GcvPairMeta *pair = gcv_buffer_get_pair_meta(view);
  pair = pair ? pair : gcv_buffer_add_pair_meta(view);
  pair->sides[GCV_SIDE_OPERAND] =
      (GcvSideFrame){gst_buffer_ref(neighbour ? neighbour : frame), self->caps_format};
  return gcv_process(self, view, output);
}

static GstFlowReturn push_later_field(GcvFilter *self, GstBuffer *next) {
  GcvKeptFrame *last = &((GcvDeinterlacing *)self->stream_state)->last;
  const GcvField field = last->later;
  last->later = GCV_WHOLE_FRAME;
  if (!field || !self->pool || g_atomic_int_get(&self->has_failed))
    return GST_FLOW_OK;
  GstBuffer *output = NULL;
  const GstFlowReturn flow = make_frame(self, last->buffer, field, SECOND_HALF, next, &output);
  return output ? gst_pad_push(self->parent.srcpad, output) : MIN(flow, GST_FLOW_OK);
}

GstFlowReturn gcv_deinterlacing_drain(GcvFilter *self) {
  const GstFlowReturn flow = push_later_field(self, NULL);
  gst_clear_buffer(&((GcvDeinterlacing *)self->stream_state)->last.buffer);
  return flow;
}

/* Whether nobody can be waiting to get the buffer back, and a kernel can read it where it lies. */
static gboolean can_hold(GcvFilter *self, GstBuffer *input) {
  const GstBuffer *held = ((GcvDeinterlacing *)self->stream_state)->last.buffer;
  GcvRunner *runner = self->runner;
  GcvFrame frame;
  return input->pool && !gst_buffer_get_video_crop_meta(input) &&
         ((held && held->pool == input->pool) || gcv_pool_grows_freely(input->pool)) &&
         gcv_frame_init(&frame, input, &self->caps_format, &self->in, NULL) &&
         runner->backend->can_forward(runner, input, runner->device != NULL);
}

static gboolean has_operand(GstBuffer *input) {
  const GcvPairMeta *pair = gcv_buffer_get_pair_meta(input);
  return pair && pair->sides[GCV_SIDE_OPERAND].buffer;
}

static GcvField other_field(GcvField field) {
  return field == GCV_TOP_FIELD ? GCV_BOTTOM_FIELD : GCV_TOP_FIELD;
}

static GstFlowReturn process_kept(GcvFilter *self, GstBuffer *frame, GcvField first,
                                  GstBuffer **output) {
  const GcvDeinterlaceSettings *settings = (const GcvDeinterlaceSettings *)self->settings;
  GcvDeinterlacing *state = self->stream_state;
  const gboolean has_two = first && !GST_BUFFER_FLAG_IS_SET(frame, GST_VIDEO_BUFFER_FLAG_ONEFIELD);
  const gboolean splits = has_two && settings->rate == GCV_RATE_FIELD;
  if (has_two && runs_backwards(self))
    first = other_field(first);
  GstFlowReturn flow =
      GST_BUFFER_IS_DISCONT(frame) ? gcv_deinterlacing_drain(self) : push_later_field(self, frame);
  if (flow == GST_FLOW_OK)
    flow = make_frame(self, frame, first, splits ? FIRST_HALF : WHOLE_TIME, state->last.buffer,
                      output);
  gst_clear_buffer(&state->last.buffer);
  state->last = (GcvKeptFrame){frame, splits && *output ? other_field(first) : GCV_WHOLE_FRAME};
  return flow;
}

GstFlowReturn gcv_deinterlacing_process(GcvFilter *self, GstBuffer *input, gboolean is_top_first,
                                        GstBuffer **output) {
  const GcvDeinterlaceSettings *settings = (const GcvDeinterlaceSettings *)self->settings;
  GcvDeinterlacing *state = self->stream_state;
  if (has_operand(input)) {
    gst_buffer_unref(input);
    gcv_filter_post(self, GST_MESSAGE_ERROR,
                    g_error_new(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                                "Deinterlacing has no use for an operand frame. Put cudapair right "
                                "before the element that takes it."));
    return GST_FLOW_ERROR;
  }
  const gboolean is_interlaced =
      settings->mode == GCV_DEINTERLACE_ALL ||
      gcv_format_has_fields(&self->in,
                            GST_BUFFER_FLAG_IS_SET(input, GST_VIDEO_BUFFER_FLAG_INTERLACED));
  /* Once a stream has had fields, its progressive frames are kept too, as their neighbours. */
  if (!is_interlaced && !state->last.buffer)
    return gcv_process(self, input, output);

  GstBuffer *frame = input;
  const GstFlowReturn flow =
      can_hold(self, input) ? GST_FLOW_OK : gcv_process_copy(self, &state->copies, input, &frame);
  if (flow != GST_FLOW_OK)
    return flow;
  if (settings->field_order)
    is_top_first = settings->field_order == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  const GcvField first = is_top_first ? GCV_TOP_FIELD : GCV_BOTTOM_FIELD;
  return process_kept(self, frame, is_interlaced ? first : GCV_WHOLE_FRAME, output);
}
