#include "gst/base/process.h"

#include "common/memory/pool.h"
#include "common/plan/deferred.h"
#include "gst/base/hooks.h"
#include "gst/base/metas.h"
#include "gst/base/pair-meta.h"
#include "gst/base/properties.h"

/* One frame's passage. */
typedef struct {
  GstBuffer *input;
  GcvOperation *operation;
  GcvPlan *plan; /* inside the input if that is deferred, else own_plan */
  GcvPlan own_plan;
  GcvFrame sides[GCV_N_SIDES];
  GcvFormat side_formats[GCV_N_SIDES]; /* set only for those present */
  gboolean has_side[GCV_N_SIDES];
  int mask_threshold;
  GcvFindings *findings; /* NULL unless this frame is measured */
  GError *error;
} Passage;

static void forget_history(GcvHistory *history) {
  gst_clear_buffer(&history->previous);
  g_clear_pointer(&history->pool, gcv_pool_stop);
  g_clear_pointer(&history->runner, gcv_runner_free);
}

void gcv_process_reset(GcvFilter *self, gboolean ends_stream) {
  forget_history(&self->history);
  forget_history(&self->mask_history);
  self->last_measured = GST_CLOCK_TIME_NONE;
  if (self->runner)
    self->runner->age = 0;
  if (ends_stream || !self->element->keeps_memo)
    gcv_hooks_forget(self);
}

static gboolean is_deferred(const Passage *passage) {
  return passage->plan != &passage->own_plan;
}

static gboolean read_side(Passage *passage, GcvSide side, const GcvSideFrame *given) {
  GcvFormat *format = &passage->side_formats[side];
  *format = given->format;
  const GcvRect crop = gcv_frame_crop(given->buffer, format);
  if ((crop.width != format->width || crop.height != format->height) && crop.width && crop.height)
    gcv_format_resize(format, crop.width, crop.height);
  passage->has_side[side] = TRUE;
  if (!gcv_frame_init(&passage->sides[side], given->buffer, &given->format, format,
                      &passage->error))
    return FALSE;
  passage->sides[side].serial = given->serial;
  return TRUE;
}

/* Fails if a buffer cannot hold its frame. */
static gboolean read_frames(GcvFilter *self, Passage *passage) {
  GcvPlan *deferred = gcv_deferred_peek_plan(passage->input, self->runner);
  if (deferred) {
    passage->plan = deferred;
    return TRUE;
  }
  GcvFrame frame;
  if (!gcv_frame_init(&frame, passage->input, &self->caps_format, &self->in, &passage->error))
    return FALSE;
  gcv_plan_init(passage->plan, &frame);

  const GcvPairMeta *pair = gcv_buffer_get_pair_meta(passage->input);
  for (GcvSide side = 0; pair && side < GCV_N_SIDES; side++)
    if (pair->sides[side].buffer && !read_side(passage, side, &pair->sides[side]))
      return FALSE;
  passage->mask_threshold = pair ? pair->mask_threshold : 0;
  return TRUE;
}

static GstBuffer *copy_privately(GcvFilter *self, GcvHistory *history, const GcvPlan *plan,
                                 const GcvFormat *format, GError **error) {
  const GcvBackend *backend = self->runner->backend;
  if (history->runner && !gcv_pool_has_format(history->pool, format))
    forget_history(history);
  if (!history->runner) {
    history->runner = backend->new_runner(self->runner->device, self->runner);
    history->pool = backend->decide_pool(history->runner, format, TRUE, NULL, NULL);
  }
  return gcv_runner_run_into_pool(history->runner, plan, history->pool, NULL, error);
}

/* Runs the plan so far into a private frame, which is this frame's input and the next one's
 * operand. */
static gboolean pair_with_previous(GcvFilter *self, Passage *passage) {
  GcvHistory *history = &self->history;
  if (passage->has_side[GCV_SIDE_OPERAND]) {
    g_set_error(&passage->error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                "operand=previous leaves no use for the operand from cudapair.");
    return FALSE;
  }
  g_autoptr(GstBuffer) current =
      copy_privately(self, history, passage->plan, &self->in, &passage->error);
  GcvFrame frame;
  if (!current || !gcv_frame_init(&frame, current, &self->in, &self->in, &passage->error))
    return FALSE;
  gcv_plan_clear(passage->plan);
  gcv_plan_init(passage->plan, &frame);

  if (!history->previous)
    history->previous = gst_buffer_ref(current);
  passage->has_side[GCV_SIDE_OPERAND] = TRUE;
  passage->side_formats[GCV_SIDE_OPERAND] = self->in;
  passage->sides[GCV_SIDE_OPERAND] = frame;
  passage->sides[GCV_SIDE_OPERAND].buffer = history->previous;
  return TRUE;
}

static gboolean has_side_format(const Passage *passage, GcvSide side, const GcvFormat *format) {
  if (!passage->has_side[side])
    return !format->type;
  return format->type && gcv_format_equal(format, &passage->side_formats[side]);
}

static gboolean ensure_operation(GcvFilter *self, Passage *passage) {
  const GcvOperation *known = self->operation;
  if (known && has_side_format(passage, GCV_SIDE_OPERAND, &known->operand) &&
      has_side_format(passage, GCV_SIDE_MASK, &known->mask) &&
      known->mask_threshold == passage->mask_threshold)
    return TRUE;

  g_clear_pointer(&self->operation, gcv_operation_unref);
  if (!gcv_settings_check_ranges(self->settings, &passage->error))
    return FALSE;
  GcvOperation description = {.name = gst_object_get_name(GST_OBJECT(self)),
                              .build = self->element->build,
                              .settings = g_atomic_rc_box_acquire(self->settings),
                              .release_settings = gcv_settings_unref,
                              .in = self->in,
                              .out = self->out,
                              .mask_threshold = passage->mask_threshold};
  if (passage->has_side[GCV_SIDE_OPERAND])
    description.operand = passage->side_formats[GCV_SIDE_OPERAND];
  if (passage->has_side[GCV_SIDE_MASK])
    description.mask = passage->side_formats[GCV_SIDE_MASK];
  self->operation = gcv_operation_new(&description, &passage->error);
  if (self->operation)
    gcv_hooks_prepare(self);
  return self->operation != NULL;
}

static gboolean extend_plan(GcvFilter *self, Passage *passage) {
  const gboolean uses_previous = self->settings->operand == GCV_OPERAND_PREVIOUS;
  if (!uses_previous && self->history.runner)
    forget_history(&self->history);
  if ((uses_previous && !pair_with_previous(self, passage)) || !ensure_operation(self, passage))
    return FALSE;
  passage->operation = self->operation;
  gcv_plan_append(passage->plan, self->operation, &passage->sides[GCV_SIDE_OPERAND],
                  &passage->sides[GCV_SIDE_MASK], gcv_hooks_inspect(self, passage->input));
  if (uses_previous)
    gst_buffer_replace(&self->history.previous, passage->plan->frames[0].buffer);
  return TRUE;
}

/* Only this check, for each buffer, shows that nobody stands between two elements: queries pass
 * through other elements, and a probe shows in nothing but the pad's count. */
static gboolean next_takes_plans(GcvFilter *self) {
  GstPad *pad = self->parent.srcpad;
  GST_OBJECT_LOCK(pad);
  GstPad *peer = GST_PAD_PEER(pad);
  GcvFilter *next = peer ? (GcvFilter *)GST_OBJECT_PARENT(peer) : NULL;
  const gboolean takes =
      next && pad->num_probes == 0 && peer->num_probes == 0 && GCV_IS_FILTER(next) &&
      g_atomic_pointer_get(&next->takes_plans_for) == gcv_filter_runner_key(self);
  GST_OBJECT_UNLOCK(pad);
  return takes;
}

static GstBuffer *defer(GcvFilter *self, Passage *passage) {
  if (is_deferred(passage)) {
    gcv_deferred_update(passage->input);
    return g_steal_pointer(&passage->input);
  }
  GstBuffer *output = gst_buffer_new();
  gst_buffer_append_memory(output, gcv_deferred_new(passage->plan, self->runner));
  gcv_metas_copy(output, passage->input);
  return output;
}

static gboolean changes_nothing(const GcvFilter *self, const Passage *passage) {
  GBytes *data = passage->plan->frame_data[passage->plan->n_operations - 1];
  return passage->operation->is_neutral ||
         (data && g_bytes_get_size(data) == 0 && self->in.type == self->out.type);
}

static gboolean can_forward(GcvFilter *self, const Passage *passage) {
  if (!changes_nothing(self, passage) || is_deferred(passage) ||
      self->in.is_matrix != self->out.is_matrix || gst_buffer_get_video_crop_meta(passage->input))
    return FALSE;
  GcvFrame frame;
  return gcv_frame_init(&frame, passage->input, &self->in, &self->in, NULL) &&
         (self->output_is_cuda || self->output_has_video_meta ||
          (gcv_layout_equal(&frame.layout, &self->out.layout, self->out.n_planes) &&
           frame.layout.size == self->out.layout.size)) &&
         self->runner->backend->can_forward(self->runner, passage->input, self->output_is_cuda);
}

static GstBuffer *forward(GcvFilter *self, Passage *passage) {
  GcvRunner *runner = self->runner;
  if (passage->findings) {
    gcv_runner_run(runner, passage->plan, NULL, passage->findings, &passage->error);
  } else if (!self->element->report) {
    /* So that moving a value off its neutral setting does not wait for the compiler. */
    gcv_runner_schedule(runner, passage->plan, GCV_GOAL_STORE);
    runner->backend->prepare(runner, &passage->error);
  }
  if (passage->error)
    return NULL;

  gcv_plan_clear(passage->plan);
  GstBuffer *output = g_steal_pointer(&passage->input);
  if (gcv_buffer_get_pair_meta(output)) {
    output = gcv_metas_make_writable(output);
    gst_buffer_remove_meta(output, &gcv_buffer_get_pair_meta(output)->meta);
  }
  return output;
}

static GstBuffer *compute(GcvFilter *self, Passage *passage) {
  GstBuffer *output = gcv_runner_run_into_pool(self->runner, passage->plan, self->pool,
                                               passage->findings, &passage->error);
  if (output)
    gcv_metas_copy(output, passage->input);
  return output;
}

static void move_metas(GcvFilter *self, GstBuffer *output, GcvRect crop) {
  const GcvView view = gcv_hooks_view(self, output, NULL);
  gcv_metas_move_boxes(output, &(GcvMove){crop, self->element->geometry, &view,
                                          self->operation && self->operation->mask.type});
}

static GstBuffer *make_output(GcvFilter *self, Passage *passage) {
  const gboolean is_cropped = gst_buffer_get_video_crop_meta(passage->input) != NULL;
  const GcvRect crop = gcv_frame_crop(passage->input, &self->in);

  GstBuffer *output = NULL;
  if (!passage->findings && !passage->operation->has_state && self->settings->fuse &&
      gcv_plan_has_room(passage->plan) && next_takes_plans(self))
    output = defer(self, passage);
  else if (can_forward(self, passage))
    output = forward(self, passage);
  else
    output = compute(self, passage);

  if (output && (is_cropped || (self->element->geometry && !passage->operation->is_neutral)))
    move_metas(self, output, crop);
  return output;
}

/* Field by field, as most of it is large and stays unused. */
static void begin_passage(Passage *passage, GstBuffer *input) {
  passage->input = input;
  passage->plan = &passage->own_plan;
  passage->own_plan.n_frames = passage->own_plan.n_operations = 0;
  passage->has_side[GCV_SIDE_OPERAND] = passage->has_side[GCV_SIDE_MASK] = FALSE;
  passage->mask_threshold = 0;
  passage->findings = NULL;
  passage->error = NULL;
}

static GstFlowReturn end_passage(GcvFilter *self, Passage *passage, const GstBuffer *result) {
  gcv_plan_clear(&passage->own_plan);
  gst_clear_buffer(&passage->input);
  if (!passage->error)
    return result ? GST_FLOW_OK : GST_FLOW_FLUSHING;
  gcv_filter_post(self, GST_MESSAGE_ERROR, passage->error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn drop_frame(GcvFilter *self, Passage *passage) {
  g_autoptr(GError) error = g_steal_pointer(&passage->error);
  end_passage(self, passage, NULL);
  g_prefix_error(&error, "Dropping a frame. ");
  gcv_outbox_post(&self->outbox, self->parent.sinkpad,
                  gst_message_new_warning(GST_OBJECT_CAST(self), error, NULL));
  return GST_BASE_TRANSFORM_FLOW_DROPPED;
}

/* Frames that wait */

/* A still mask is copied once. */
static GstBuffer *copy_mask(GcvFilter *self, Passage *passage) {
  GcvHistory *history = &self->mask_history;
  const GcvFrame *mask = &passage->sides[GCV_SIDE_MASK];
  if (!history->previous || history->serial != mask->serial) {
    GcvPlan plan;
    gcv_plan_init(&plan, mask);
    g_autoptr(GstBuffer) copy = copy_privately(self, history, &plan, mask->format, &passage->error);
    gcv_plan_clear(&plan);
    gst_buffer_replace(&history->previous, copy);
    history->serial = mask->serial;
  }
  return history->previous ? gst_buffer_ref(history->previous) : NULL;
}

static GstFlowReturn make_wait(GcvFilter *self, Passage *passage) {
  GcvWaitingFrame frame = {.seen.crop = gcv_frame_crop(passage->input, &self->in)};
  if (ensure_operation(self, passage) && passage->has_side[GCV_SIDE_MASK])
    frame.mask = copy_mask(self, passage);
  if (!passage->error)
    frame.copy = copy_privately(self, &self->history, passage->plan, &self->in, &passage->error);
  if (!frame.copy) {
    gst_clear_buffer(&frame.mask);
    return end_passage(self, passage, NULL);
  }
  frame.seen.data = gcv_hooks_inspect(self, passage->input);
  frame.seen.time = self->timeline.now;
  frame.operation = gcv_operation_ref(self->operation);
  gcv_metas_copy(frame.copy, passage->input);
  if (gst_buffer_get_video_crop_meta(passage->input))
    move_metas(self, frame.copy, frame.seen.crop);
  end_passage(self, passage, frame.copy);
  return gcv_lookahead_add(self, &frame);
}

/* Downstream may have chosen other caps meanwhile. */
static gboolean follow_output(const GcvFilter *self, GcvWaitingFrame *frame, GError **error) {
  if (gcv_format_equal(&frame->operation->out, &self->out))
    return TRUE;
  GcvOperation description = *frame->operation;
  description.name = g_strdup(description.name);
  description.settings = g_atomic_rc_box_acquire(description.settings);
  description.out = self->out;
  GcvOperation *operation = gcv_operation_new(&description, error);
  if (operation) {
    gcv_operation_unref(frame->operation);
    frame->operation = operation;
  }
  return operation != NULL;
}

GstFlowReturn gcv_process_waiting(GcvFilter *self, GcvWaitingFrame *frame, GstBuffer **output) {
  if (g_atomic_int_get(&self->has_failed))
    return GST_FLOW_ERROR;
  if (!self->pool)
    return GST_FLOW_NOT_NEGOTIATED;
  Passage passage;
  begin_passage(&passage, g_steal_pointer(&frame->copy));
  GcvFrame input, mask;
  if (follow_output(self, frame, &passage.error) &&
      gcv_frame_init(&input, passage.input, &self->in, &self->in, &passage.error) &&
      (!frame->mask || gcv_frame_init(&mask, frame->mask, &frame->operation->mask,
                                      &frame->operation->mask, &passage.error))) {
    passage.operation = frame->operation;
    gcv_plan_init(passage.plan, &input);
    gcv_plan_append(passage.plan, frame->operation, NULL, &mask,
                    g_steal_pointer(&frame->seen.data));
    *output = make_output(self, &passage);
  }
  return end_passage(self, &passage, *output);
}

GstFlowReturn gcv_process(GcvFilter *self, GstBuffer *input, GstBuffer **output) {
  GcvFindings findings;
  Passage passage;
  begin_passage(&passage, input);
  if (!read_frames(self, &passage))
    return drop_frame(self, &passage);
  if (self->waiting.length > 0 || gcv_lookahead_of(self, self->settings) > 0)
    return make_wait(self, &passage);

  if (extend_plan(self, &passage)) {
    passage.findings = gcv_hooks_is_due(self, GST_BUFFER_PTS(passage.input)) ? &findings : NULL;
    *output = make_output(self, &passage);
  }
  const GstFlowReturn flow = end_passage(self, &passage, *output);
  if (*output && self->element->annotate)
    *output = gcv_hooks_annotate(self, *output, passage.findings);
  if (*output && passage.findings)
    *output = gcv_hooks_report(self, *output, &findings);
  return flow;
}
