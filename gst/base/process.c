#include "gst/base/filter-private.h"

#include "common/memory/pool.h"
#include "common/plan/runner.h"
#include "gst/base/metas.h"
#include "gst/base/pair-meta.h"
#include "gst/base/settings.h"

/* The work on one frame. */
typedef struct {
  GstBuffer *input;
  gboolean is_writable; /* as the input was before the plan held it */
  GcvOperation *operation;
  GcvPlan *plan; /* inside the input if that is deferred, else own_plan */
  GcvPlan own_plan;
  GcvFrame sides[GCV_N_SIDES];
  GcvFormat side_formats[GCV_N_SIDES]; /* set only for those present */
  gboolean has_side[GCV_N_SIDES];
  int mask_threshold;
  GcvResults *results; /* NULL unless this frame is measured */
  GstMessage *report;  /* begun before the results came, or NULL */
  GError *error;
} Job;

void gcv_history_clear(GcvHistory *history) {
  gst_clear_buffer(&history->previous);
  g_clear_pointer(&history->pool, gcv_pool_stop);
  g_clear_pointer(&history->runner, gcv_runner_free);
}

void gcv_process_reset(GcvFilter *self, gboolean ends_stream) {
  gcv_late_reports_flush(self);
  gcv_history_clear(&self->history);
  gcv_history_clear(&self->mask_history);
  self->last_measured = GST_CLOCK_TIME_NONE;
  self->n_variants = 0;
  if (self->runner)
    self->runner->age = 0;
  if (ends_stream || !self->element->stream_state.outlasts_caps)
    gcv_hooks_forget(self);
}

static gboolean is_deferred(const Job *job) {
  return job->plan != &job->own_plan;
}

static gboolean read_side(Job *job, GcvSide side, const GcvSideFrame *given) {
  GcvFormat *format = &job->side_formats[side];
  *format = given->format;
  const GcvRect crop = gcv_frame_crop(given->buffer, format);
  if ((crop.width != format->width || crop.height != format->height) && crop.width && crop.height)
    gcv_format_resize(format, crop.width, crop.height);
  job->has_side[side] = TRUE;
  if (!gcv_frame_init(&job->sides[side], given->buffer, &given->format, format, &job->error))
    return FALSE;
  job->sides[side].serial = given->serial;
  return TRUE;
}

/* Fails if a buffer cannot hold its frame. */
static gboolean read_frames(GcvFilter *self, Job *job) {
  GcvPlan *deferred = gcv_deferred_peek_plan(job->input, self->runner);
  if (deferred) {
    job->plan = deferred;
    return TRUE;
  }
  GcvFrame frame;
  if (!gcv_frame_init(&frame, job->input, &self->caps_format, &self->in, &job->error))
    return FALSE;
  gcv_plan_init(job->plan, &frame);

  const GcvPairMeta *pair = gcv_buffer_get_pair_meta(job->input);
  for (GcvSide side = 0; pair && side < GCV_N_SIDES; side++)
    if (pair->sides[side].buffer && !read_side(job, side, &pair->sides[side]))
      return FALSE;
  job->mask_threshold = pair ? pair->mask_threshold : 0;
  return TRUE;
}

static GstBuffer *copy_privately(GcvFilter *self, GcvHistory *history, const GcvPlan *plan,
                                 const GcvFormat *format, GError **error) {
  const GcvBackend *backend = self->runner->backend;
  if (history->runner && !gcv_pool_has_format(history->pool, format))
    gcv_history_clear(history);
  if (!history->runner) {
    history->runner = backend->new_runner(self->runner->device, self->runner);
    history->pool = backend->decide_pool(history->runner, format, TRUE, NULL, NULL);
  }
  history->runner->hurries = gcv_live_must_hurry(self);
  return gcv_runner_run_into_pool(history->runner, plan, history->pool, NULL, error);
}

/* Runs the plan so far into a private frame, which is this frame's input and the next one's
 * operand. */
static gboolean pair_with_previous(GcvFilter *self, Job *job) {
  GcvHistory *history = &self->history;
  if (job->has_side[GCV_SIDE_OPERAND]) {
    g_set_error(&job->error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                "operand=previous leaves no use for the operand from cudapair.");
    return FALSE;
  }
  g_autoptr(GstBuffer) current = copy_privately(self, history, job->plan, &self->in, &job->error);
  GcvFrame frame;
  if (!current || !gcv_frame_init(&frame, current, &self->in, &self->in, &job->error))
    return FALSE;
  gcv_plan_clear(job->plan);
  gcv_plan_init(job->plan, &frame);

  if (!history->previous)
    history->previous = gst_buffer_ref(current);
  job->has_side[GCV_SIDE_OPERAND] = TRUE;
  job->side_formats[GCV_SIDE_OPERAND] = self->in;
  job->sides[GCV_SIDE_OPERAND] = frame;
  job->sides[GCV_SIDE_OPERAND].buffer = history->previous;
  return TRUE;
}

static gboolean has_side_format(const Job *job, GcvSide side, const GcvFormat *format) {
  if (!job->has_side[side])
    return !format->type;
  return format->type && gcv_format_equal(format, &job->side_formats[side]);
}

static GcvOperation *new_operation(GcvFilter *self, const Job *job, GcvSettings *settings,
                                   GError **error) {
  if (!gcv_settings_check_ranges(settings, error))
    return NULL;
  GcvOperation description = {.name = gst_object_get_name(GST_OBJECT(self)),
                              .build = self->element->build,
                              .settings = g_atomic_rc_box_acquire(settings),
                              .release_settings = gcv_settings_unref,
                              .in = self->in,
                              .mask_threshold = job->mask_threshold,
                              .may_lag = gcv_live_may_lag(self->element),
                              .takes_any_operand_size =
                                  (self->element->takes & GCV_ANY_OPERAND_SIZE) != 0};
  gcv_filter_describe_output(self, &description);
  if (job->has_side[GCV_SIDE_OPERAND])
    description.operand = job->side_formats[GCV_SIDE_OPERAND];
  if (job->has_side[GCV_SIDE_MASK])
    description.mask = job->side_formats[GCV_SIDE_MASK];
  return gcv_operation_new(&description, error);
}

static gboolean ensure_operation(GcvFilter *self, Job *job) {
  const GcvOperation *known = self->operation;
  if (known && has_side_format(job, GCV_SIDE_OPERAND, &known->operand) &&
      has_side_format(job, GCV_SIDE_MASK, &known->mask) &&
      known->mask_threshold == job->mask_threshold)
    return TRUE;

  g_clear_pointer(&self->operation, gcv_operation_retire);
  self->operation = new_operation(self, job, self->settings, &job->error);
  /* A controller passes through every number, though some operations take only odd sizes. */
  g_autoptr(GcvSettings) rounded = self->operation ? NULL : gcv_filter_round_controlled_sizes(self);
  if (rounded && (self->operation = new_operation(self, job, rounded, NULL)))
    g_clear_error(&job->error);
  if (self->operation)
    gcv_hooks_prepare(self);
  return self->operation != NULL;
}

static void set_moments(const GcvFilter *self, const Job *job) {
  const GstClockTime time = gcv_hooks_stream_time(self, GST_BUFFER_PTS(job->input));
  float *moments = job->plan->moments[job->plan->n_operations - 1];
  moments[GCV_MOMENT_TIME] = GST_CLOCK_TIME_IS_VALID(time) ? (float)((double)time / GST_SECOND) : 0;
  moments[GCV_MOMENT_FRAME] = (float)self->n_frames;
}

static gboolean extend_plan(GcvFilter *self, Job *job) {
  const gboolean uses_previous = self->settings->operand == GCV_OPERAND_PREVIOUS;
  if (!uses_previous && self->history.runner)
    gcv_history_clear(&self->history);
  if ((uses_previous && !pair_with_previous(self, job)) || !ensure_operation(self, job))
    return FALSE;
  if (self->operation->error_on_fields && gcv_frame_scan(&job->plan->frames[0])) {
    job->error = g_error_copy(self->operation->error_on_fields);
    return FALSE;
  }
  job->operation = self->operation;
  gcv_plan_append(job->plan, self->operation, &job->sides[GCV_SIDE_OPERAND],
                  &job->sides[GCV_SIDE_MASK], gcv_hooks_inspect(self, job->input));
  set_moments(self, job);
  if (uses_previous)
    gst_buffer_replace(&self->history.previous, job->plan->frames[0].buffer);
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

static GstBuffer *defer(GcvFilter *self, Job *job) {
  if (self->runner->stopgap.n_shown > 0)
    gcv_stopgap_clear(&self->runner->stopgap);
  if (is_deferred(job)) {
    gcv_deferred_update(job->input);
    return g_steal_pointer(&job->input);
  }
  GstBuffer *output = gst_buffer_new();
  gst_buffer_append_memory(output, gcv_deferred_new(job->plan, self->runner));
  gcv_metas_copy(output, job->input);
  return output;
}

static GBytes *frame_data_of(const Job *job) {
  return job->plan->frame_data[job->plan->n_operations - 1];
}

static gboolean changes_nothing(const GcvFilter *self, const Job *job) {
  GBytes *data = frame_data_of(job);
  return job->operation->is_neutral || (data && g_bytes_get_size(data) == 0 &&
                                        self->in.type == self->out.type && !self->natural.type);
}

/* Whether downstream could take the input's own buffer. */
static gboolean can_forward(GcvFilter *self, const Job *job) {
  if (is_deferred(job) || self->in.is_matrix != self->out.is_matrix ||
      gst_buffer_get_video_crop_meta(job->input))
    return FALSE;
  GcvFrame frame;
  return gcv_frame_init(&frame, job->input, &self->in, &self->in, NULL) &&
         (self->output_is_cuda || self->output_has_video_meta ||
          (gcv_layout_equal(&frame.layout, &self->out.layout, self->out.n_planes) &&
           frame.layout.size == self->out.layout.size)) &&
         self->runner->backend->can_forward(self->runner, job->input, self->output_is_cuda);
}

/* Results that go on the buffer cannot follow it. */
static gboolean reports_late(const GcvFilter *self) {
  const GcvSettings *settings = self->settings;
  return !settings->waits && !settings->attach_meta && !self->element->annotate &&
         !self->element->inspection && self->runner->backend->redeem;
}

/* output may be NULL. */
static gboolean run(GcvFilter *self, Job *job, GstBuffer *output) {
  self->runner->hurries = gcv_live_must_hurry(self);
  if (job->results && reports_late(self)) {
    const GcvOutcome outcome =
        gcv_late_reports_run(self, job->plan, output, GST_BUFFER_DURATION(job->input), &job->error);
    if (outcome != GCV_NOT_READY) {
      job->results = NULL;
      return outcome == GCV_DONE;
    }
  }
  if (job->results || job->operation->always_measures)
    gcv_late_reports_flush(self);
  GcvRunner *runner = self->runner;
  GcvTicket ticket = {.capacity = 1};
  const GcvOutcome outcome =
      job->results && runner->backend->redeem
          ? gcv_runner_try(runner, job->plan, output, NULL, &ticket, &job->error)
          : GCV_NOT_READY;
  if (outcome != GCV_DONE)
    return outcome == GCV_NOT_READY &&
           gcv_runner_run(runner, job->plan, output, job->results, &job->error);
  /* While the GPU works. */
  gcv_stopgap_note(runner, job->plan);
  job->report = gcv_hooks_begin_report(self, job->input);
  return runner->backend->redeem(runner, &ticket, TRUE, job->results, &job->error);
}

static GstBuffer *forward(GcvFilter *self, Job *job) {
  GcvRunner *runner = self->runner;
  if (job->results) {
    run(self, job, NULL);
  } else if (!self->element->analysis) {
    /* So that moving a value off its neutral setting does not wait for the compiler. */
    gcv_runner_prepare(runner, job->plan, GCV_GOAL_STORE, NULL, &job->error);
    gcv_stopgap_note(runner, job->plan);
  }
  if (job->error)
    return NULL;

  gcv_plan_clear(job->plan);
  GstBuffer *output = g_steal_pointer(&job->input);
  if (gcv_buffer_get_pair_meta(output)) {
    output = gcv_metas_make_writable(output);
    gst_buffer_remove_meta(output, &gcv_buffer_get_pair_meta(output)->meta);
  }
  return output;
}

static GstBuffer *compute(GcvFilter *self, Job *job) {
  GstBuffer *output = gcv_runner_acquire(self->runner, self->pool, &self->out, &job->error);
  if (output && !run(self, job, output))
    gst_clear_buffer(&output);
  if (output)
    gcv_metas_copy(output, job->input);
  return output;
}

static gboolean can_work_in_place(GcvFilter *self, const Job *job) {
  return self->element->works_in_place && job->is_writable && self->in.type == self->out.type &&
         !self->natural.type && !gcv_settings_have_roi(self->settings) &&
         !gcv_buffer_get_pair_meta(job->input) && can_forward(self, job) &&
         self->runner->backend->can_overwrite(self->runner, job->input);
}

static GstBuffer *compute_in_place(GcvFilter *self, Job *job) {
  GstBuffer *buffer = job->input;
  self->runner->hurries = gcv_live_must_hurry(self);
  /* A buffer can be written while it has one reference, and the plan has one. */
  gst_buffer_unref(buffer);
  const GcvOutcome outcome =
      gcv_runner_try(self->runner, job->plan, buffer, NULL, NULL, &job->error);
  gst_buffer_ref(buffer);
  if (outcome == GCV_NOT_READY)
    return compute(self, job);
  return outcome == GCV_DONE ? g_steal_pointer(&job->input) : NULL;
}

/* Cuts the output to its items. GstBaseTransform offers a queued buffer again. */
static void finish_batch(GcvFilter *self, const Job *job, GstBuffer *output) {
  const GcvBatch *batch = g_bytes_get_data(frame_data_of(job), NULL);
  gst_buffer_set_size(output, (gssize)(batch->count * gcv_format_item_size(&self->out)));
  self->first_item = batch->first + batch->count;
  if (self->first_item < batch->total)
    self->parent.queued_buf = gst_buffer_ref(job->input);
}

static void move_metas(GcvFilter *self, GstBuffer *output, GcvRect crop) {
  const GcvFrameContext context = gcv_hooks_frame_context(self, output, NULL);
  /* The boxes of a batch stay those of the frame. */
  gcv_metas_move_boxes(output,
                       &(GcvMove){crop, self->out.max_batch ? NULL : self->element->geometry,
                                  &context, self->operation && self->operation->mask.type,
                                  self->operation && self->operation->operand.type});
}

static GstBuffer *make_output(GcvFilter *self, Job *job) {
  const gboolean is_cropped = gst_buffer_get_video_crop_meta(job->input) != NULL;
  const GcvRect crop = gcv_frame_crop(job->input, &self->in);

  gcv_filter_renew_pool(self);
  if (job->operation == self->operation)
    gcv_live_compile_ahead(self, &job->plan->frames[0]);
  GstBuffer *output = NULL;
  if (!job->results && !job->operation->has_state && self->settings->fuse && !self->out.max_batch &&
      gcv_plan_has_room(job->plan) && next_takes_plans(self))
    output = defer(self, job);
  else if (changes_nothing(self, job) && can_forward(self, job))
    output = forward(self, job);
  else if (can_work_in_place(self, job))
    output = compute_in_place(self, job);
  else
    output = compute(self, job);

  if (output && self->out.max_batch)
    finish_batch(self, job, output);
  const gboolean moves = self->element->geometry && !self->out.max_batch;
  if (output && (is_cropped || (moves && !job->operation->is_neutral)))
    move_metas(self, output, crop);
  self->has_streamed = TRUE;
  self->n_frames++;
  return output;
}

/* Field by field, as most of it is large and stays unused. */
static void begin_job(Job *job, GstBuffer *input) {
  job->input = input;
  job->is_writable = gst_buffer_is_writable(input) && gst_buffer_is_all_memory_writable(input);
  job->plan = &job->own_plan;
  job->own_plan.n_frames = job->own_plan.n_operations = 0;
  job->has_side[GCV_SIDE_OPERAND] = job->has_side[GCV_SIDE_MASK] = FALSE;
  job->mask_threshold = 0;
  job->results = NULL;
  job->report = NULL;
  job->error = NULL;
}

static GstFlowReturn end_job(GcvFilter *self, Job *job, const GstBuffer *result) {
  gcv_plan_clear(&job->own_plan);
  gst_clear_buffer(&job->input);
  if (!job->error)
    return result ? GST_FLOW_OK : GST_FLOW_FLUSHING;
  gcv_filter_post(self, GST_MESSAGE_ERROR, job->error);
  return GST_FLOW_ERROR;
}

static GstFlowReturn drop_frame(GcvFilter *self, Job *job) {
  g_autoptr(GError) error = g_steal_pointer(&job->error);
  end_job(self, job, NULL);
  gcv_late_reports_flush(self);
  g_prefix_error(&error, "Dropping a frame. ");
  gcv_outbox_post(&self->outbox, self->parent.sinkpad,
                  gst_message_new_warning(GST_OBJECT_CAST(self), error, NULL));
  return GST_BASE_TRANSFORM_FLOW_DROPPED;
}

/* The caps may describe a larger frame than the copy. */
static void state_size(GstBuffer *copy, const GcvFormat *format) {
  GcvFrame frame;
  if (!gst_buffer_get_video_meta(copy) && gcv_frame_init(&frame, copy, format, format, NULL))
    gcv_buffer_add_video_meta(copy, format, &frame.layout);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(copy);
  crop->x = crop->y = 0;
  crop->width = format->width;
  crop->height = format->height;
}

GstFlowReturn gcv_process_copy(GcvFilter *self, GcvHistory *history, GstBuffer *input,
                               GstBuffer **copy) {
  Job job;
  begin_job(&job, input);
  if (!read_frames(self, &job))
    return drop_frame(self, &job);
  *copy = copy_privately(self, history, job.plan, &self->in, &job.error);
  if (!*copy)
    return end_job(self, &job, NULL);
  gcv_metas_copy(*copy, input);
  GstMeta *pair = (GstMeta *)gcv_buffer_get_pair_meta(input);
  if (pair)
    pair->info->transform_func(*copy, pair, input, _gst_meta_transform_copy, NULL);
  if (gst_buffer_get_video_crop_meta(input)) {
    move_metas(self, *copy, gcv_frame_crop(input, &self->in));
    state_size(*copy, &self->in);
  }
  return end_job(self, &job, *copy);
}

/* Frames that wait */

/* A still mask is copied once. */
static GstBuffer *copy_mask(GcvFilter *self, Job *job) {
  GcvHistory *history = &self->mask_history;
  const GcvFrame *mask = &job->sides[GCV_SIDE_MASK];
  if (!history->previous || history->serial != mask->serial) {
    GcvPlan plan;
    gcv_plan_init(&plan, mask);
    g_autoptr(GstBuffer) copy = copy_privately(self, history, &plan, mask->format, &job->error);
    gcv_plan_clear(&plan);
    gst_buffer_replace(&history->previous, copy);
    history->serial = mask->serial;
  }
  return history->previous ? gst_buffer_ref(history->previous) : NULL;
}

static GstFlowReturn make_wait(GcvFilter *self, Job *job) {
  GcvWaitingFrame frame = {.seen.crop = gcv_frame_crop(job->input, &self->in)};
  if (ensure_operation(self, job) && job->has_side[GCV_SIDE_MASK])
    frame.mask = copy_mask(self, job);
  if (!job->error)
    frame.copy = copy_privately(self, &self->history, job->plan, &self->in, &job->error);
  if (!frame.copy) {
    gst_clear_buffer(&frame.mask);
    return end_job(self, job, NULL);
  }
  frame.seen.data = gcv_hooks_inspect(self, job->input);
  frame.seen.time = self->timeline.now;
  frame.operation = gcv_operation_ref(self->operation);
  gcv_metas_copy(frame.copy, job->input);
  if (gst_buffer_get_video_crop_meta(job->input))
    move_metas(self, frame.copy, frame.seen.crop);
  end_job(self, job, frame.copy);
  return gcv_lookahead_add(self, &frame);
}

/* Downstream may have chosen other caps meanwhile. */
static gboolean follow_output(const GcvFilter *self, GcvWaitingFrame *frame, GError **error) {
  if (gcv_format_equal(&frame->operation->out, &self->out))
    return TRUE;
  GcvOperation description = *frame->operation;
  description.name = g_strdup(description.name);
  description.settings = g_atomic_rc_box_acquire(description.settings);
  gcv_filter_describe_output(self, &description);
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
  Job job;
  begin_job(&job, g_steal_pointer(&frame->copy));
  GcvFrame input, mask;
  if (follow_output(self, frame, &job.error) &&
      gcv_frame_init(&input, job.input, &self->in, &self->in, &job.error) &&
      (!frame->mask || gcv_frame_init(&mask, frame->mask, &frame->operation->mask,
                                      &frame->operation->mask, &job.error))) {
    job.operation = frame->operation;
    gcv_plan_init(job.plan, &input);
    gcv_plan_append(job.plan, frame->operation, NULL, &mask, g_steal_pointer(&frame->seen.data));
    *output = make_output(self, &job);
  }
  return end_job(self, &job, *output);
}

GstFlowReturn gcv_process(GcvFilter *self, GstBuffer *input, GstBuffer **output) {
  GcvResults results;
  Job job;
  begin_job(&job, input);
  if (!read_frames(self, &job))
    return drop_frame(self, &job);
  if (self->waiting.length > 0 || gcv_lookahead_of(self, self->settings) > 0)
    return make_wait(self, &job);

  g_autoptr(GBytes) data = NULL;
  if (extend_plan(self, &job)) {
    data = frame_data_of(&job) ? g_bytes_ref(frame_data_of(&job)) : NULL;
    job.results = gcv_hooks_is_due(self, GST_BUFFER_PTS(job.input)) ? &results : NULL;
    *output = make_output(self, &job);
  }
  const GstFlowReturn flow = end_job(self, &job, *output);
  if (*output && self->element->annotate)
    *output = gcv_hooks_annotate(self, *output, job.results, data);
  if (*output && job.results)
    *output = gcv_hooks_report(self, *output, &results, g_steal_pointer(&job.report));
  gst_clear_message(&job.report);
  return flow;
}
