/* The CPU back end's threads change no byte and no sum, and all pipelines share them. */
#include "common/rows/threads.h"
#include "support/chain.h"
#include "support/compare.h"

/* Enough for several threads on the lightest stage, and no whole number of bands. */
#define WIDTH 523
#define HEIGHT 277

#define ALL_STATS "cudastats stats=sum+abs-sum+sqr-sum+stddev+count-nonzero+min-max+locations"
#define TURN "cudawarp matrix=0.9,0.3,-20;-0.3,0.9,60"

static const struct {
  const char *type, *description;
} jobs[] = {
    {"NV12", "cudacvtcolor to=bgr ! cudalut gamma=2.2 ! cudaflip video-direction=180"},
    {"RGBA", "cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel dy=1"},
    {"GRAY8", "cudablur type=box ksize=41 anchor-y=3 ! cudamorphology ksize=9 border=constant"},
    {"BGR", "cudaflip video-direction=90r ! cudaflip video-direction=90l"},
    {"BGR", ALL_STATS},
    {"f32c1", "cudablur ksize=3 ! " ALL_STATS},
    {"GRAY16_LE", ALL_STATS " roi=30,40,400,200"},
    {"BGR", "cudablur type=median ksize=5"},
    {"f32c1", "cudablur type=median ksize=3"},
    {"GRAY8", "cudablur type=median ksize=15"},
    {"GRAY8", "cudablur type=bilateral ksize=5"},
    {"NV12", "cudablur type=pixelate"},
    {"NV12", "cudaresize width=700 height=400 interpolation=cubic"},
    {"BGR", "cudaresize width=200 height=101 interpolation=area"},
    {"NV12", "cudatensor width=320 height=320 fit=letterbox"},
    {"BGR", "cudaarith op=not ! " TURN},
    {"GRAY16_LE", TURN " interpolation=cubic"},
    {"BGR", "cudahistogram ! cudaequalize"},
    {"GRAY8", "cudaequalize method=clahe ! cudathreshold method=otsu"},
    {"f32c1", "cudaequalize method=min-max"},
    {"GRAY8", "cudablur ksize=7 ! cudacanny threshold1=20 threshold2=120"},
    {"GRAY8", "cudathreshold threshold=150 ! cudablobs max-blobs=20"},
    {"GRAY8", "cudamotion method=mog2"},
};

static void same_results(int variant) {
  const char *description = jobs[variant].description;
  Rig *alone = rig_new(with_settings(description, "backend=cpu n-threads=1"), NULL);
  Rig *shared = rig_new(with_settings(description, "backend=cpu"), NULL);
  /* Nothing may be left over from the frame before. */
  for (int i = 0; i < 2; i++) {
    const Frame *input = frame_random(jobs[variant].type, WIDTH, HEIGHT);
    const Frame *expected = rig_process(alone, input);
    expect_frame_equal(rig_process(shared, input), expected);
    expect_same_messages(shared, alone);
  }
}

#define N_CALLERS 4
#define N_ROWS 1000
#define BAND_HEIGHT 7

typedef struct {
  GThread *caller;
  int n_threads;
  int visits[N_ROWS], busy[64], n_faults;
} Job;

static int n_helping;

static void visit(gpointer data, int thread, int top, int bottom) {
  Job *job = data;
  const int helps = g_thread_self() != job->caller;
  const int n_helpers = g_atomic_int_add(&n_helping, helps) + helps;
  if (n_helpers >= gcv_count_threads(0) || thread >= job->n_threads || top % BAND_HEIGHT ||
      g_atomic_int_add(&job->busy[thread], 1) > 0)
    g_atomic_int_inc(&job->n_faults);
  for (int y = top; y < bottom; y++)
    g_atomic_int_inc(&job->visits[y]);
  if (top % 200 == 0)
    g_usleep(100);
  g_atomic_int_add(&job->busy[thread], -1);
  g_atomic_int_add(&n_helping, -helps);
}

static gpointer call(gpointer unused) {
  int n_faults = 0;
  for (int round = 0; round < 100; round++) {
    Job job = {g_thread_self(), 1 + round % 9};
    gcv_share_bands(job.n_threads, N_ROWS, BAND_HEIGHT, visit, &job);
    n_faults += job.n_faults;
    for (int y = 0; y < N_ROWS; y++)
      n_faults += job.visits[y] != 1;
  }
  return GINT_TO_POINTER(n_faults);
}

static void callers_share_one_pool(int variant) {
  GThread *callers[N_CALLERS];
  FOR_EACH (caller, callers)
    *caller = g_thread_new(NULL, call, NULL);
  FOR_EACH (caller, callers)
    test_expect(!g_thread_join(*caller), "a row or a thread's number was not given out just once");
}

static int count_own_threads(void) {
  g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
  int count = 0;
  while (g_dir_read_name(tasks))
    count++;
  return count;
}

static void lowest_limit_holds(int variant) {
  test_take_process();
  if (gcv_count_threads(0) == 1)
    test_skip("one core");
  const Frame *input = frame_random("GRAY8", WIDTH, HEIGHT);
  Rig *limited = rig_new("cudaarith op=not backend=cpu n-threads=1 ! cudablur backend=cpu", NULL);
  Rig *unlimited = rig_new("cudablur backend=cpu", NULL);
  const int before = count_own_threads();
  rig_process(limited, input);
  test_expect(count_own_threads() == before, "n-threads=1 started a thread");
  rig_process(unlimited, input);
  test_expect(count_own_threads() > before, "the default started no thread");
}

static const TestCase cases[] = {
    {"same-results", same_results, G_N_ELEMENTS(jobs)},
    {"callers-share-one-pool", callers_share_one_pool},
    {"lowest-limit-holds", lowest_limit_holds},
};

TEST_MAIN(cases)
