/* Messages that nobody reads. A rig keeps them until they are popped, as a bus does. */
#include "support/support.h"

#define LIMIT (64 << 20)
/* Each message holds 65536 values. */
#define HISTOGRAM "cudahistogram bins=65536"
#define MOST_HISTOGRAMS (LIMIT / (65536 * (int)sizeof(GValue)) + 1)

static int read_all(Rig *rig) {
  TEST_SCOPE;
  int count = 0;
  while (rig_pop_element_message(rig))
    count++;
  return count;
}

static void live_messages_are_bounded(int is_live) {
  enum { N_FRAMES = MOST_HISTOGRAMS + 10 };
  const Frame *frame = frame_random("GRAY16_LE", 8, 8);
  Rig *rig = rig_new(HISTOGRAM, NULL);
  gst_harness_set_live(rig->harness, is_live);
  for (int round = 0; round < 2; round++) {
    TEST_SCOPE;
    for (int i = 0; i < N_FRAMES; i++)
      rig_process(rig, frame);
    const int n_posted = read_all(rig);
    test_expect(n_posted == (is_live ? MOST_HISTOGRAMS : N_FRAMES), "%d were posted", n_posted);
    test_expect(!rig_pop_warning(rig) == (!is_live || round > 0), "it warns not just once");
    rig_process(rig, frame);
    guint64 skipped = 0;
    gst_structure_get_uint64(rig_pop_element_message(rig), "skipped", &skipped);
    test_expect((int)skipped == N_FRAMES - n_posted, "it says that it skipped %d", (int)skipped);
  }
}

static void push_grey(Rig *rig, double value) {
  TEST_SCOPE;
  rig_process(rig, frame_solid("GRAY8", 1, 1, &value));
}

static void skipped_alarm_is_told(int variant) {
  Rig *rig = rig_new("cudamotion backend=cpu learning-rate=0 hold=0", NULL);
  gst_harness_set_live(rig->harness, TRUE);
  for (int i = 0; !rig_pop_warning(rig); i++) {
    if (i > LIMIT / 256)
      test_abort("it never stops posting");
    push_grey(rig, 0);
  }
  push_grey(rig, 255);
  push_grey(rig, 0);
  push_grey(rig, 255);
  read_all(rig);
  push_grey(rig, 255);
  const char *event = gst_structure_get_string(rig_pop_element_message(rig), "event");
  test_expect(g_strcmp0(event, "begin") == 0, "the alarm began unseen");
}

static const TestCase cases[] = {
    {"live_messages_are_bounded", live_messages_are_bounded, 2},
    {"skipped_alarm_is_told", skipped_alarm_is_told},
};
TEST_MAIN(cases)
