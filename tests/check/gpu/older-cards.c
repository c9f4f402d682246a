/* The code that only cards before Hopper run gives the same bytes as the CPU, and so does PTX. */
#include "support/chain.h"
#include "support/older-card.h"
#include "support/support.h"

typedef struct {
  const char *description, *type;
} Job;

static const int architectures[] = {75, 86};

static void expect_same_numbers(const GstStructure *got, const GstStructure *expected) {
  for (int f = 0; f < gst_structure_n_fields(expected); f++) {
    const char *name = gst_structure_nth_field_name(expected, f);
    const GValue *values = gst_structure_get_value(got, name);
    const GValue *wanted = gst_structure_get_value(expected, name);
    for (guint i = 0; GST_VALUE_HOLDS_ARRAY(wanted) && i < gst_value_array_get_size(wanted); i++) {
      const GValue *a = gst_value_array_get_value(values, i),
                   *b = gst_value_array_get_value(wanted, i);
      /* The back ends add reals in different orders. */
      test_expect(G_VALUE_HOLDS_DOUBLE(b)
                      ? numbers_near(g_value_get_double(a), g_value_get_double(b),
                                     1e-10 * fabs(g_value_get_double(b)))
                      : gst_value_compare(a, b) == GST_VALUE_EQUAL,
                  "%s differs in channel %u", name, i);
    }
  }
}

static void expect_as_on_cpu(const Job *job) {
  TEST_SCOPE;
  Rig *gpu = rig_new(job->description, NULL);
  Rig *cpu = rig_new(with_settings(job->description, "backend=cpu"), NULL);
  for (int i = 0; i < CHAIN_FRAMES; i++) {
    const Frame *frame = frame_random(job->type, LARGE_WIDTH, LARGE_HEIGHT);
    expect_frame_equal(rig_process(gpu, frame), rig_process(cpu, frame));
    for (const GstStructure *expected; (expected = rig_pop_element_message(cpu));)
      expect_same_numbers(rig_pop_element_message(gpu), expected);
  }
}

static void results_match(int variant) {
  static const Job jobs[] = {
      {"cudablur ksize=31", "RGBA"},
      {"cudablur type=box ksize=99", "GRAY8"},
      {"cudafilter2d normalize=true kernel=1,2,3,4,5;-1,2,3,4,5;1,2,3,-4,5;1,2,3,4,7", "RGB"},
      {"cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel dy=1", "NV12"},
      {"cudamorphology op=open ksize=7 ! cudablur type=median", "GRAY8"},
      {"cudaequalize ! cudathreshold method=otsu", "GRAY16_LE"},
      {"cudacvtcolor to=rgb ! cudaequalize", "NV12"},
      {"cudamorphology op=gradient ksize=21", "GRAY8"},
      {"cudablur type=median ksize=5", "P010_10LE"},
      {"cudacanny", "GRAY8"},
      {"cudathreshold threshold=200 ! cudablobs max-blobs=9 ! cudablur regions=meta", "GRAY8"},
  };
  older_card_pose(architectures[variant]);
  test_skip_without_gpu();
  FOR_EACH (job, jobs)
    expect_as_on_cpu(job);
  ck_assert_int_ge(older_card_count_compilations(), G_N_ELEMENTS(jobs));
}

/* With slow double precision, they work in integers or from a map that the first frame made. */
static void warps_match(int variant) {
#define LENS "camera-matrix=500,0,300,0,500,80,0,0,1 "
  static const struct {
    const char *settings, *type;
  } warps[] = {
      {"angle=31.7 scale=0.9", "NV12"},
      /* Its products are ties. */
      {"inverse-map=true matrix=0.500000000116415321826934814453125,-0.3,7.1;-1e-9,1.1,0.3",
       "f64c1"},
      {"matrix=1,.05,10,.02,1,5,0.0002,0.0001,1", "RGBA"},
      {"inverse-map=true matrix=1,0,0;0,1,0;0.01,0,-2 border=reflect-101 interpolation=nearest",
       "GRAY8"},
      {LENS "distortion=-0.3,0.1,0.001,0.001 border=replicate", "P010_10LE"},
      {LENS "model=fisheye distortion=0.1,0,0,0 scale=0.3 interpolation=cubic", "f32c1"},
  };
  older_card_pose(75);
  test_skip_without_gpu();
  const char *description = test_format("cudawarp name=it %s", warps[variant].settings);
  Rig *gpu = rig_new(description, NULL);
  Rig *cpu = rig_new(with_settings(description, "backend=cpu"), NULL);
  for (int i = 0; i < 4; i++) {
    if (i == 2) {
      g_object_set(rig_element(gpu, "it"), "angle", 5., NULL);
      g_object_set(rig_element(cpu, "it"), "angle", 5., NULL);
    }
    const Frame *frame = frame_random(warps[variant].type, LARGE_WIDTH, LARGE_HEIGHT);
    expect_frame_equal(rig_process(gpu, frame), rig_process(cpu, frame));
  }
}

#define N_SOFT_VARIANTS 4

static void soft_doubles_match(int variant) {
  static const Job jobs[] = {
      {"cudaarith op=multiply scalar=0.1 scale=5", "RGBA64_LE"},
      {"cudaarith op=divide scalar=0.4", "GRAY16_LE"},
      {"cudaarith op=divide scalar=255,0,-3 depth=f32", "RGB"},
      {"cudaarith op=multiply scalar=0.255 depth=u8", "f32c3"},
      {"cudaarith scale=0.3 delta=1.5 ! cudaarith op=sqrt ! cudathreshold threshold=99", "s32c1"},
      {"cudastats stats=sum+norms+stddev+locations+min-max+count-nonzero", "f32c3"},
      {"cudastats stats=norms operand=previous", "f32c1"},
      {"cudahistogram bins=100 range=-333,777", "f32c1"},
      {"cudaequalize method=min-max depth=u16", "s32c1"},
      {"cudasobel ksize=9 depth=f32", "GRAY8"},
      {"cudasobel dx=1 ksize=5 scale=0.5", "s32c1"},
      {"cudablur type=box ksize=199", "GRAY16_LE"},
      {"cudablur zones=9,9,99,99 ksize=15", "P010_10LE"},
      {"cudablur zones=9,9,99,99 type=box ksize=9", "s16c1"},
      {"cudablur zones=9,9,99,99 type=pixelate", "f32c1"},
      {"cudablur zones=9,9,99,99 type=pixelate", "NV12"},
  };
  older_card_pose(architectures[0]);
  test_skip_without_gpu();
  for (gsize i = variant; i < G_N_ELEMENTS(jobs); i += N_SOFT_VARIANTS)
    expect_as_on_cpu(&jobs[i]);
  ck_assert_int_gt(older_card_count_compilations(), 0);
}

static const TestCase cases[] = {{"results_match", results_match, G_N_ELEMENTS(architectures)},
                                 {"soft_doubles_match", soft_doubles_match, N_SOFT_VARIANTS},
                                 {"warps_match", warps_match, 6}};
TEST_MAIN(cases)
