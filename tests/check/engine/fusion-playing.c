/* Fused chains that are probed, relinked and changed while they play. */
#include "support/chain.h"
#include "support/support.h"

#define N_ELEMENTS 4
#define MAX_CHANGES 6

typedef struct {
  int element;
  const char *property, *values;
} Change;

static const struct {
  const char *type, *description;
  Change changes[MAX_CHANGES];
} scripts[] = {
    {"NV12",
     "cudacvtcolor name=e0 to=gray ! cudablur name=e1 ksize=3 ! cudaarith name=e2 ! "
     "cudathreshold name=e3 type=to-zero",
     {{1, "sigma", "0|0.8|2"},
      {1, "border", "reflect|constant"},
      {2, "scale", "1|1.5"},
      {2, "delta", "0|-9"},
      {3, "threshold", "<20:120>"},
      {1, "fuse", "true|false"}}},
    {"BGRx",
     "cudalut name=e0 ! cudaflip name=e1 video-direction=horiz ! "
     "cudaarith name=e2 op=absdiff operand=previous ! cudastats name=e3 attach-meta=true",
     {{0, "gamma", "1|2.2"},
      {0, "roi", "3,2,<1:60>,<1:20>"},
      {1, "video-direction", "horiz|identity"},
      {2, "op", "absdiff|max"},
      {3, "interval", "0|100000000"},
      {0, "fuse", "true|false"}}},
};

/* One chain, and what was done to the link after each element. */
typedef struct {
  Rig *rig;
  struct {
    gulong probe;
    const Frame *seen; /* by the probe */
    GstElement *inserted;
  } links[N_ELEMENTS - 1];
} Player;

static GstElement *element_at(Player *player, int index) {
  return rig_element(player->rig, test_format("e%d", index));
}

static GstPad *pad_of(GstElement *element, const char *name) {
  return test_keep(gst_element_get_static_pad(element, name), gst_object_unref);
}

static Frame *read_frame(GstBuffer *buffer, GstPad *pad) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  return buffer_to_frame(buffer, caps, TRUE);
}

static GstPadProbeReturn read_pixels(GstPad *pad, GstPadProbeInfo *info, gpointer seen) {
  *(const Frame **)seen = read_frame(GST_PAD_PROBE_INFO_BUFFER(info), pad);
  return GST_PAD_PROBE_OK;
}

/* On a source pad after even elements, and on a sink pad after odd ones. */
static void toggle_probe(Player *player, int at) {
  GstPad *pad = pad_of(element_at(player, at + at % 2), at % 2 ? "sink" : "src");
  gulong *probe = &player->links[at].probe;
  if (*probe)
    gst_pad_remove_probe(pad, *probe);
  *probe = *probe ? 0
                  : gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, read_pixels,
                                      &player->links[at].seen, NULL);
}

static void toggle_insertion(Player *player, int at, const char *factory) {
  GstElement *before = element_at(player, at), *after = element_at(player, at + 1);
  GstElement **inserted = &player->links[at].inserted;
  if (*inserted) {
    gst_element_set_state(*inserted, GST_STATE_NULL);
    gst_bin_remove(GST_BIN(player->rig->bin), g_steal_pointer(inserted));
    test_expect(gst_element_link(before, after), "cannot link again");
    return;
  }
  *inserted = gst_element_factory_make(factory, NULL);
  gst_bin_add(GST_BIN(player->rig->bin), *inserted);
  gst_element_sync_state_with_parent(*inserted);
  gst_element_unlink(before, after);
  test_expect(gst_element_link_many(before, *inserted, after, NULL), "cannot insert %s", factory);
}

static void disturb(Player *fused, Player *unfused, const Change *changes) {
  const int at = random_between(0, N_ELEMENTS - 2);
  if (one_in(4)) {
    toggle_probe(fused, at);
    toggle_probe(unfused, at);
  } else if (one_in(3)) {
    toggle_insertion(fused, at, random_choice("identity|capsfilter|cudaarith"));
  } else {
    const Change *change = &changes[random_between(0, MAX_CHANGES - 1)];
    const char *value = random_choice(change->values);
    gst_util_set_object_arg(G_OBJECT(element_at(fused, change->element)), change->property, value);
    if (!g_str_equal(change->property, "fuse"))
      gst_util_set_object_arg(G_OBJECT(element_at(unfused, change->element)), change->property,
                              value);
  }
}

static void disturbances_change_nothing(int variant) {
  const char *description = scripts[variant].description;
  Player fused = {rig_new(description, NULL)};
  Player unfused = {rig_new(with_settings(description, "fuse=false"), NULL)};
  for (int n = test_count_trials(400, 16); n > 0; n--) {
    TEST_SCOPE;
    const Frame *frame = frame_random(scripts[variant].type, 67, 21);
    const Frame *expected = rig_process(unfused.rig, frame);
    expect_frame_equal(rig_process(fused.rig, frame), expected);
    for (int at = 0; at < N_ELEMENTS - 1; at++)
      if (fused.links[at].probe)
        expect_frame_equal(fused.links[at].seen, unfused.links[at].seen);
    const GstStructure *message = rig_pop_element_message(fused.rig);
    const GstStructure *expected_message = rig_pop_element_message(unfused.rig);
    test_expect(message && expected_message ? gst_structure_is_equal(message, expected_message)
                                            : message == expected_message,
                "the messages differ");
    disturb(&fused, &unfused, scripts[variant].changes);
  }
}

/* A reader that no element can know of, as a tracer is. */
typedef enum { MAPS, COPIES, KEEPS, N_HABITS } Habit;

typedef struct {
  Habit habit;
  GstPadChainFunction chain;
  GstBuffer *taken;
} Stranger;

static GstFlowReturn intercept(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  Stranger *stranger = pad->chaindata;
  test_expect(gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), "GcvDeferred"),
              "the buffer is not deferred");
  if (stranger->habit == MAPS)
    stranger->taken = buffer_from_frame(read_frame(buffer, pad), LAYOUT_DEFAULT);
  else
    stranger->taken =
        stranger->habit == COPIES ? gst_buffer_copy_deep(buffer) : gst_buffer_ref(buffer);
  return stranger->chain(pad, parent, buffer);
}

static void deferred_buffer_computes_itself(int variant) {
  const char *before = "cudacvtcolor to=rgb ! cudablur ksize=3",
             *after = "cudaarith op=not name=it";
  const Frame *frame = frame_random("I420", 67, 21), *middle = run_frame(before, frame, NULL);
  for (Habit habit = 0; habit < N_HABITS; habit++) {
    Stranger stranger = {habit};
    {
      TEST_SCOPE;
      const Frame *expected = run_frame(after, middle, NULL);
      Rig *rig = rig_new(test_format("%s ! %s", before, after), &(Setup){LAYOUT_CROPPED});
      GstPad *pad = pad_of(rig_element(rig, "it"), "sink");
      stranger.chain = GST_PAD_CHAINFUNC(pad);
      gst_pad_set_chain_function_full(pad, intercept, &stranger, NULL);
      expect_frame_equal(rig_process(rig, frame), expected);
    }
    /* The elements are gone by now. */
    expect_frame_equal(buffer_to_frame(stranger.taken, middle->caps, TRUE), middle);
    gst_buffer_unref(stranger.taken);
  }
}

static const TestCase cases[] = {
    {"disturbances_change_nothing", disturbances_change_nothing, G_N_ELEMENTS(scripts)},
    {"deferred_buffer_computes_itself", deferred_buffer_computes_itself},
};
TEST_MAIN(cases)
