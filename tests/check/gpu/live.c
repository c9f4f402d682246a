/* A live stream goes on while the compiler is held up, and messages may follow their frames. */
#include "support/device.h"
#include "support/stand-in.h"
#include "support/support.h"

#define WIDTH 96
#define HEIGHT 64
#define PATIENCE (30 * G_USEC_PER_SEC)
#define NOT "cudaarith op=not"

/* %s is the setting, which belongs to the element "it". */
static const struct {
  const char *description, *property, *before, *after;
  gboolean may_lag;
} changes[] = {
    {"cudablur name=it %s", "sigma", "0.5", "4", TRUE},
    {"cudablur name=it %s", "ksize", "1", "9", TRUE},
    {NOT " ! cudablur type=median name=it %s ! " NOT, "ksize", "3", "9", TRUE},
    {"cudablur roi=8,8,60,40 name=it %s", "ksize", "3", "31"},
    {"cudablur ksize=9 name=it %s ! " NOT, "zones", "", "4,4,50,50"},
    {"cudablur ksize=8 name=it %s", "type", "box", "pixelate"},
    {"cudaresize height=32 name=it %s ! cudablur ! cudastats name=last", "width", "48", "300"},
    {NOT " ! cudaflip name=it %s ! cudablur", "video-direction", "horiz", "90r"},
    {"cudablur ! cudastats wait=false name=it %s", "stats", "mean", "locations"},
    {"cudaflip name=it %s ! cudaarith op=max operand=previous", "video-direction", "horiz", "90r"},
};

static const char *describe(int index, const char *value) {
  g_auto(GStrv) halves = g_strsplit(changes[index].description, "%s", 2);
  return test_format("%s%s=\"%s\"%s", halves[0], changes[index].property, value, halves[1]);
}

static const Frame *run_on_cpu(const char *description, const Frame *frame) {
  g_autoptr(GRegex) element = g_regex_new("cuda\\w+", 0, 0, NULL);
  g_autofree char *on_cpu =
      g_regex_replace(element, description, -1, 0, "\\0 backend=cpu", 0, NULL);
  return run_frame(test_format("%s", on_cpu), frame, NULL);
}

static gboolean is_same(const Frame *a, const Frame *b) {
  gboolean same = a->width == b->width && a->height == b->height;
  for (int c = 0; same && c < a->n_channels; c++)
    same = memcmp(a->channels[c]->data, b->channels[c]->data, mat_length(a->channels[c])) == 0;
  return same;
}

static Rig *start_live(const char *description, const Frame *frame, const char *downstream) {
  Rig *rig =
      rig_new(description, &(Setup){downstream ? LAYOUT_PADDED : LAYOUT_DEFAULT, downstream});
  gst_harness_set_live(rig->harness, TRUE);
  rig_process(rig, frame);
  return rig;
}

/* The stand-in's kernels do nothing, so with it only the CPU's frames can be checked. */
static void compiler_delays_no_frame(int variant) {
  const int index = variant % G_N_ELEMENTS(changes);
  const gboolean is_real = variant / G_N_ELEMENTS(changes);
  if (is_real) {
    stand_in_keep_kernels_apart();
    test_skip_without_gpu();
  } else {
    stand_in_for(WORKING_MACHINE);
  }
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  const Frame *old = run_on_cpu(describe(index, changes[index].before), frame);
  const Frame *asked = run_on_cpu(describe(index, changes[index].after), frame);
  Rig *rig = start_live(describe(index, changes[index].before), frame,
                        is_real && index % 2 ? CUDA_CAPS : NULL);
  /* The second frame compiles a chain's parts. */
  if (is_real)
    rig_process(rig, frame);
  spy_await_compiler();

  spy_hold_compiler(TRUE);
  gst_util_set_object_arg(G_OBJECT(rig_element(rig, "it")), changes[index].property,
                          changes[index].after);
  for (int i = 0; i < 3; i++) {
    const int n_kernels = spy_counts().kernels;
    const Frame *got = rig_process(rig, frame);
    if (!changes[index].may_lag && (is_real || spy_counts().kernels == n_kernels))
      expect_frame_equal(got, asked);
    else if (is_real)
      expect_frame_equal(got, old);
    test_expect(!changes[index].may_lag || spy_counts().kernels > n_kernels, "no kernel ran");
  }
  test_expect(spy_hold_compiler(FALSE), "a frame has waited for the compiler");

  spy_await_compiler();
  const gint64 deadline = g_get_monotonic_time() + PATIENCE;
  for (gboolean is_done = FALSE; !is_done; g_usleep(1000)) {
    TEST_SCOPE;
    const int n_kernels = spy_counts().kernels;
    const Frame *got = rig_process(rig, frame);
    is_done = spy_counts().kernels > n_kernels && (!is_real || is_same(got, asked));
    if (g_get_monotonic_time() > deadline)
      test_abort("the new kernel never runs");
  }
}

/* Neither the old settings nor the CPU can stand in for these. */
static void variants_compile_ahead(int variant) {
  stand_in_for(WORKING_MACHINE);
  const Frame *frame = frame_random("NV12", WIDTH, HEIGHT);
  Rig *rig = start_live(variant ? "cudamotion name=it" : NOT " ! cudablur name=it roi=8,8,60,40",
                        frame, NULL);
  for (int i = 0; i < 12; i++)
    rig_process(rig, frame);
  spy_await_compiler();
  spy_hold_compiler(TRUE);
  const char *const values[][5] = {{"3", "15", "63", "127", "255"}, {"mask", "video", "mask"}};
  for (int i = 0; i < 5 && values[variant][i]; i++) {
    gst_util_set_object_arg(G_OBJECT(rig_element(rig, "it")), variant ? "output" : "ksize",
                            values[variant][i]);
    const int n_kernels = spy_counts().kernels;
    rig_process(rig, frame);
    test_expect(spy_counts().kernels > n_kernels, "%s runs on the CPU", values[variant][i]);
  }
  test_expect(spy_hold_compiler(FALSE), "a frame has waited for the compiler");
}

static void file_waits_for_compiler(int variant) {
  stand_in_for(WORKING_MACHINE);
  const Frame *frame = frame_random("GRAY8", WIDTH, HEIGHT);
  Rig *rig = rig_new("cudablur name=it roi=0,0,9,9", NULL);
  rig_process(rig, frame);
  const int n_compilations = stand_in_count_compilations(), n_kernels = spy_counts().kernels;
  g_object_set(rig_element(rig, "it"), "ksize", 31, NULL);
  rig_process(rig, frame);
  test_expect(stand_in_count_compilations() > n_compilations && spy_counts().kernels > n_kernels,
              "the frame did not wait for its kernel");
}

static void expect_same_messages(Rig *rig, Rig *reference) {
  for (const GstStructure *expected; (expected = rig_pop_element_message(reference));) {
    const GstStructure *got = rig_pop_element_message(rig);
    if (!got || !gst_structure_is_equal(got, expected))
      test_abort("%s is not %s", got ? gst_structure_to_string(got) : "nothing",
                 gst_structure_to_string(expected));
  }
  test_expect(!rig_pop_element_message(rig), "a message too many");
}

/* The background is the GPU's alone, and must not skip the frames whose blur the CPU makes. */
static void motion_keeps_its_state(int variant) {
  stand_in_keep_kernels_apart();
  test_skip_without_gpu();
  Rig *rig = rig_new("cudablur name=it roi=8,8,60,40 ! cudamotion output=mask", NULL);
  Rig *reference = rig_new(
      "cudablur name=it roi=8,8,60,40 backend=cpu ! cudamotion output=mask backend=cpu", NULL);
  gst_harness_set_live(rig->harness, TRUE);
  for (int i = 0; i < 9; i++) {
    if (i == 3 || i == 6)
      test_expect(spy_hold_compiler(FALSE), "a frame has waited for the compiler");
    spy_await_compiler();
    if (i == 3) {
      spy_hold_compiler(TRUE);
      g_object_set(rig_element(rig, "it"), "ksize", 31, NULL);
      g_object_set(rig_element(reference, "it"), "ksize", 31, NULL);
    }
    const Frame *frame = frame_random("GRAY8", WIDTH, HEIGHT);
    expect_frame_equal(rig_process(rig, frame), rig_process(reference, frame));
  }
  expect_same_messages(rig, reference);
}

static const struct {
  const char *description, *property, *value;
} reductions[] = {
    {"cudastats", "stats", "sum+locations"},
    {"cudastats interval=100000000", "roi", "3,3,20,20"},
    {"cudahistogram bins=8", "bins", "16"},
    {"cudamotion hold=0 min-fraction=0.65", "threshold", "20"},
    {"cudamotion output=mask interval=60000000", "hold", "0"},
    {"cudablobs max-blobs=2", "min-area", "2"},
};

/* More frames than there are tickets, with new settings and a new size on the way. */
static void late_messages_are_the_same(int variant) {
  const int index = variant % G_N_ELEMENTS(reductions);
  if (variant / G_N_ELEMENTS(reductions))
    test_skip_without_gpu();
  else
    stand_in_for(WORKING_MACHINE);
  Rig *rigs[2];
  for (int waits = 0; waits < 2; waits++) {
    rigs[waits] =
        rig_new(test_format(NOT " ! %s name=it wait=%d", reductions[index].description, waits),
                &(Setup){.downstream = CUDA_CAPS});
    gst_harness_set_drop_buffers(rigs[waits]->harness, TRUE);
  }
  const Frame *frames[14];
  FOR_EACH (frame, frames)
    *frame = frame_random("GRAY8", frame - frames < 7 ? 40 : 56, 24);
  FOR_EACH (rig, rigs) {
    for (int i = 0; i < 300; i++) {
      if (i == 270)
        gst_util_set_object_arg(G_OBJECT(rig_element(*rig, "it")), reductions[index].property,
                                reductions[index].value);
      rig_push(*rig, frames[i % 7 + (i < 285 ? 0 : 7)]);
    }
    gst_harness_push_event((*rig)->harness, gst_event_new_eos());
  }
  test_expect(g_async_queue_length(rigs[1]->element_messages) >= 100, "too few messages");
  expect_same_messages(rigs[0], rigs[1]);
}

/* No further frame, event or change of state comes to fetch the last messages. */
static void message_follows_unprompted(int is_real) {
  if (is_real)
    test_skip_without_gpu();
  else
    stand_in_for(WORKING_MACHINE);
  const Frame *frame = frame_random("GRAY8", WIDTH, HEIGHT);
  Rig *rig = rig_new("cudastats wait=false", NULL);
  spy_delay(is_real ? CALL_KERNEL : 0);
  int n_overtaken = 0;
  for (int i = 0; i < 8; i++) {
    rig_push(rig, frame);
    n_overtaken += spy_count_pending_delays() > 0;
    g_autoptr(GstMessage) message = g_async_queue_timeout_pop(rig->element_messages, PATIENCE);
    guint64 timestamp = 0;
    if (!message ||
        !gst_structure_get_uint64(gst_message_get_structure(message), "timestamp", &timestamp) ||
        timestamp != GST_BUFFER_PTS(rig->input))
      test_abort("the message of frame %d does not come", i);
  }
  spy_delay(0);
  test_expect(!is_real || n_overtaken > 0, "every frame has waited for its result");
}

static void attached_results_still_wait(int variant) {
  stand_in_for(WORKING_MACHINE);
  Rig *rig = rig_new("cudastats wait=false attach-meta=true", NULL);
  rig_process(rig, frame_random("GRAY8", WIDTH, HEIGHT));
  test_expect(gst_buffer_get_custom_meta(rig->output, "GcvResultMeta") &&
                  rig_pop_element_message(rig),
              "the frame has left without its results");
}

static const TestCase cases[] = {
    {"compiler_delays_no_frame", compiler_delays_no_frame, 2 * G_N_ELEMENTS(changes)},
    {"variants_compile_ahead", variants_compile_ahead, 2},
    {"file_waits_for_compiler", file_waits_for_compiler},
    {"motion_keeps_its_state", motion_keeps_its_state},
    {"late_messages_are_the_same", late_messages_are_the_same, 2 * G_N_ELEMENTS(reductions)},
    {"message_follows_unprompted", message_follows_unprompted, 2},
    {"attached_results_still_wait", attached_results_still_wait},
};
TEST_MAIN(cases)
