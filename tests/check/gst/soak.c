/* Long runs and many restarts leave the heap, descriptors and the GPU's memory as they were. */
#include <malloc.h>
#include <unistd.h>

#include "support/numbered.h"
#include "support/pipeline.h"
#include "support/support.h"
#ifdef GCV_HAVE_CUDA
#include "support/spy.h"
#include "support/stand-in.h"
#endif

#define DEFAULT_FRAMES 100000
#define N_ROUNDS 20
#define SIZES_PER_ROUND 10
#define N_CAMERA_ROUNDS 5
#define CAMERA_FRAMES 100
#define N_RESTARTS 200
/* For a thread more or less, and the driver's own caches. */
#define HEAP_SLACK (64 << 10)

typedef struct {
  gssize heap;
  int descriptors, on_gpu;
} Usage;

/* A sanitizer has an allocator of its own, of which the C library knows nothing. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static gssize measure_heap(void) {
  if (__sanitizer_get_current_allocated_bytes)
    return (gssize)__sanitizer_get_current_allocated_bytes();
  const struct mallinfo2 heap = mallinfo2();
  return (gssize)(heap.uordblks + heap.hblkhd);
}

static void a_leak_would_show(int variant) {
  const gssize before = measure_heap();
  test_keep(g_malloc(2 * HEAP_SLACK), g_free);
  ck_assert_int_gt(measure_heap() - before, HEAP_SLACK);
}

static Usage measure_usage(void) {
  Usage usage = {measure_heap()};
  g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
  while (g_dir_read_name(descriptors))
    usage.descriptors++;
#ifdef GCV_HAVE_CUDA
  usage.on_gpu = spy_counts().held;
#endif
  return usage;
}

static gboolean has_grown(Usage before, Usage after) {
  return after.heap - before.heap > HEAP_SLACK || after.descriptors > before.descriptors ||
         after.on_gpu > before.on_gpu;
}

/* The first fifth fills the caches. */
static void expect_flat(void (*run)(int round, gboolean has_pixels), int n_rounds, int variant) {
  if (variant) {
#ifdef GCV_HAVE_CUDA
    stand_in_for(WORKING_MACHINE);
#else
    test_skip("This build has no CUDA back end.");
#endif
  }
  Usage before = {0};
  for (int round = 0; round < n_rounds; round++) {
    if (round == n_rounds / 5)
      before = measure_usage();
    TEST_SCOPE;
    run(round, !variant);
  }
  /* A thread of GStreamer's may be the last to let go of the last pipeline. */
  Usage after = measure_usage();
  for (int tries = 0; tries < 200 && has_grown(before, after); tries++) {
    g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    after = measure_usage();
  }
  g_print("growth: %zd bytes of heap, %d descriptors, %d things on the GPU\n",
          after.heap - before.heap, after.descriptors - before.descriptors,
          after.on_gpu - before.on_gpu);
  test_expect(!has_grown(before, after), "something leaks");
}

static void stream_frames(Rig *rig, const Frame *frame, gint64 count, gboolean has_pixels) {
  const Frame *result = rig_process(rig, frame);
  if (has_pixels)
    expect_frame_equal(result, frame_brightened(frame_brightened(frame)));
  for (gint64 n = 1; n < count; n++)
    gst_buffer_unref(gst_harness_push_and_pull(rig->harness, gst_buffer_copy(rig->input)));
}

/* What is freed only on stopping would also fill the machine. */
static void expect_no_pile_up(Usage before, int round) {
  const Usage after = measure_usage();
  test_expect(round == 0 ||
                  (after.heap - before.heap <= HEAP_SLACK && after.on_gpu <= before.on_gpu),
              "%zd bytes of heap and %d things on the GPU pile up while playing",
              after.heap - before.heap, after.on_gpu - before.on_gpu);
}

static void stream_round(int round, gboolean has_pixels) {
  const char *setting = g_getenv("CUDAVISION_SOAK_FRAMES");
  const gint64 total = setting ? g_ascii_strtoll(setting, NULL, 10) : DEFAULT_FRAMES;
  /* The frames of one size share a timestamp, so that only the first is measured. */
  Rig *rig = rig_new("cudaarith ! " BRIGHTEN " fuse=false ! " BRIGHTEN " ! cudastats "
                     "interval=100000000",
                     NULL);
  Usage before = {0};
  for (int i = 0; i < SIZES_PER_ROUND; i++) {
    TEST_SCOPE;
    stream_frames(rig, frame_numbered(i % 2 ? "GRAY8" : "NV12", 32, 2 + 2 * i, round),
                  total / N_ROUNDS / SIZES_PER_ROUND, has_pixels);
    while (rig_pop_element_message(rig))
      continue;
    rig_flush(rig);
    if (i == 1)
      before = measure_usage();
  }
  expect_no_pile_up(before, round);
}

static void many_frames(int variant) {
  expect_flat(stream_round, N_ROUNDS, variant);
}

static void camera_round(int round, gboolean has_pixels) {
  Rig *rig = rig_new(CAMERA_CHAIN, NULL);
  const Frame *frame = frame_numbered("NV12", 32, 8, round);
  Usage before = {0};
  for (int i = 0; i < SIZES_PER_ROUND; i++) {
    TEST_SCOPE;
    stream_frames(rig, frame, CAMERA_FRAMES, FALSE);
    while (rig_pop_element_message(rig))
      continue;
    /* An element makes an event for its first long wait, which a busy GPU could bring at any time.
     */
    if (i == 0)
      rig_flush(rig);
    if (i == 1)
      before = measure_usage();
  }
  expect_no_pile_up(before, round);
}

static void many_camera_frames(int variant) {
  expect_flat(camera_round, N_CAMERA_ROUNDS, variant);
}

static void restart_round(int round, gboolean has_pixels) {
  const struct {
    const char *chain;
    gboolean fails;
  } cycles[] =
      {{BRIGHTEN " ! queue ! cudastats"},
       {"tee name=t ! p.sink t. ! p.operand cudapair name=p ! cudaarith op=max ! " BRIGHTEN},
       {"cudaarith op=max operand=previous ! cudaarith op=min scalar=0 ! cudablur ksize=4", TRUE},
       {WATCH " ! " BRIGHTEN},
       {WATCH " ! cudablur regions=meta ! cudawarp matrix=1", TRUE},
       /* Caches the kernel that the next needs only if a frame gets in before it stops. */
       {BRIGHTEN " depth=f32 fuse=false ! cudaarith depth=u8 ! video/x-raw(ANY)"},
       {BRIGHTEN " depth=f32 ! cudalut gamma=2", TRUE},
       {BRIGHTEN " ! cudablur cuda-device-id=9999", TRUE}},
    *cycle = &cycles[round % G_N_ELEMENTS(cycles)];
  Pipeline *pipeline = pipeline_new(test_format("%s ! %s ! fakesink name=sink",
                                                numbered_source("GRAY8", 32, 8, 3), cycle->chain));
  GAsyncQueue *recording = pipeline_record(pipeline, "sink");
  if (cycle->fails) {
    test_expect(pipeline_run(pipeline), "no error");
    return;
  }
  pipeline_expect_end(pipeline);
  if (has_pixels)
    expect_brightened(recording, "GRAY8", 32, 8, 0, 3);
}

static void many_restarts(int variant) {
  expect_flat(restart_round, N_RESTARTS, variant);
}

/* The second variant runs the CUDA back end on the stand-in driver. */
static const TestCase cases[] = {{"a_leak_would_show", a_leak_would_show},
                                 {"many_frames", many_frames, 2},
                                 {"many_camera_frames", many_camera_frames, 2},
                                 {"many_restarts", many_restarts, 2}};

int main(int argc, char **argv) {
  /* The C library counts the blocks in its slowly filling caches as in use. Only a new process can
   * do without them. */
  if (!g_getenv("GLIBC_TUNABLES")) {
    g_setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0", TRUE);
    execv("/proc/self/exe", argv);
  }
  return test_main(argc, argv, cases, G_N_ELEMENTS(cases));
}
