/* What is compiled for a card that NVRTC does or does not know, and what happens if it cannot. */
#include "support/numbered.h"
#include "support/stand-in.h"
#include "support/support.h"

#define AUTOMATIC BRIGHTEN " backend=auto"

static const struct {
  Machine machine;
  const char *target;
  gboolean overlaps;
} cards[] = {
    {{12040, 12, 90, .nvrtc_minor = 9}, "sm_90", TRUE},
    {{12000, 12, 86}, "sm_86", FALSE},
    {{12080, 12, 120, .nvrtc_minor = 6}, "compute_90", TRUE},
    {{13000, 12, 110, .nvrtc_minor = 9, .newest_known = 120}, "compute_100", TRUE},
    {{13000, 13, 90, .newest_known = 86}, "compute_86", FALSE},
};

static void suits_the_card(int index) {
  stand_in_for(cards[index].machine);
  Rig *rig = rig_new(AUTOMATIC, NULL);
  rig_process(rig, frame_numbered("GRAY8", 16, 8, 0));
  ck_assert(!rig_pop_warning(rig));
  ck_assert_str_eq(stand_in_last_target(), cards[index].target);
  ck_assert_int_eq(stand_in_last_launch_overlaps(), cards[index].overlaps);
}

static const struct {
  Machine machine;
  const char *cause;
} failures[] = {
    {{13000, 13, 90, .refuses_to_compile = TRUE}, "cannot compile"},
    {{12040, 12, 120, .nvrtc_minor = 6}, "cannot run its PTX"},
};

static void failure_leaves_the_cpu(int index) {
  stand_in_for(failures[index].machine);
  const Frame *frame = frame_numbered("GRAY8", 16, 8, 0);
  Rig *rig = rig_new(AUTOMATIC, NULL);
  expect_frame_equal(rig_process(rig, frame), frame_brightened(frame));
  GstMessage *warning = rig_pop_warning(rig);
  test_expect(warning && strstr(message_error(warning)->message, failures[index].cause),
              "no warning says '%s'", failures[index].cause);
}

/* NVRTC 12.0 crashes if one of them ends while the process exits. */
static void threads_end_with_their_work(int variant) {
  stand_in_for(WORKING_MACHINE);
  rig_process(rig_new(AUTOMATIC, NULL), frame_numbered("GRAY8", 16, 8, 0));
  ck_assert_int_gt(stand_in_count_compilations(), 0);
  ck_assert_int_eq(stand_in_count_compiling_threads(), 0);
}

static const TestCase cases[] = {
    {"suits_the_card", suits_the_card, G_N_ELEMENTS(cards)},
    {"failure_leaves_the_cpu", failure_leaves_the_cpu, G_N_ELEMENTS(failures)},
    {"threads_end_with_their_work", threads_end_with_their_work},
};
TEST_MAIN(cases)
