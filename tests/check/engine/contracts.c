/* What the engine promises to a new operation, routine or caller, tried with no element. */
#include "common/log/debug.h"
#include "common/memory/pool.h"
#include "common/ops/arithmetic/arithmetic.h"
#include "common/plan/gpu.h"
/* GstCheck has a category of its own. */
#undef GST_CAT_DEFAULT
#include "support/case.h"

#define WIDTH 50
#define HEIGHT 30
#define TILE_WIDTH 7
#define TILE_HEIGHT 3

static GcvFormat format_of(GcvDepth depth, int width, int height) {
  GcvFormat format;
  gcv_format_init(&format, gcv_type_of_matrix(depth, 1, GCV_SPACE_GRAY), TRUE, width, height);
  return format;
}

static GcvRunner *new_runner(void) {
  gcv_debug_init();
  g_autoptr(GstElement) asker = gst_object_ref_sink(gst_bin_new(NULL));
  g_autoptr(GstObject) device =
      test_has_gpu() && gcv_gpu_check(NULL) ? gcv_gpu_open(asker, -1, NULL) : NULL;
  return test_keep_as(device ? gcv_gpu_runner_new(device) : gcv_cpu_backend.new_runner(NULL, NULL),
                      gcv_runner_free);
}

static GcvOperation *new_operation(GcvOperation description) {
  description.name = g_strdup("it");
  description.settings = g_new0(GcvSettings, 1);
  description.release_settings = g_free;
  GError *error = NULL;
  GcvOperation *operation = gcv_operation_new(&description, &error);
  if (error)
    test_abort("%s", error->message);
  return test_keep_as(operation, gcv_operation_unref);
}

/* Each sample is its own position. */
static GcvFrame counting_frame(const GcvFormat *format) {
  guint8 *samples = g_malloc(format->layout.size);
  for (gsize i = 0; i < format->layout.size; i++)
    samples[i] = (guint8)i;
  GcvFrame frame;
  ck_assert(gcv_frame_init(
      &frame, test_keep_as(gst_buffer_new_wrapped(samples, format->layout.size), gst_buffer_unref),
      format, format, NULL));
  return frame;
}

static const void *run(GcvRunner *runner, GcvOperation *operation, GBytes *frame_data) {
  const GcvFrame input = counting_frame(&operation->in);
  const GcvFrame operand = operation->operand.type ? counting_frame(&operation->operand) : input;
  GcvPlan plan;
  gcv_plan_init(&plan, &input);
  gcv_plan_append(&plan, operation, &operand, NULL, frame_data);
  GstBufferPool *pool = runner->backend->decide_pool(runner, &operation->out, FALSE, NULL, NULL);
  g_autoptr(GError) error = NULL;
  gboolean is_ready = FALSE;
  while (gcv_runner_prepare(runner, &plan, GCV_GOAL_STORE, &is_ready, &error) && !is_ready)
    g_usleep(1000);
  g_autoptr(GstBuffer) output =
      error ? NULL : gcv_runner_run_into_pool(runner, &plan, pool, NULL, &error);
  gcv_plan_clear(&plan);
  gcv_pool_stop(pool);
  if (!output)
    test_abort("%s", error->message);
  gpointer samples = NULL;
  gst_buffer_extract_dup(output, 0, operation->out.layout.size, &samples, &(gsize){0});
  return test_keep(samples, g_free);
}

/* A row that is not in the table at all cannot depend on its place there. */
static gboolean build_unlisted(GcvBuild *build) {
  static const GcvOp root = {{1000, "The square root of a", "root"}, GCV_STEP_SQRT};
  build->out.channels[0] = gcv_node_arithmetic(&root, &(GcvArithmetic){1}, build->in.channels[0],
                                               (GcvOperand){0}, GCV_F32, FALSE);
  return TRUE;
}

static void operation_is_one_row(int variant) {
  const float *roots = run(new_runner(),
                           new_operation((GcvOperation){.build = build_unlisted,
                                                        .in = format_of(GCV_U8, 16, 16),
                                                        .out = format_of(GCV_F32, 16, 16)}),
                           NULL);
  for (int i = 0; i < 256; i++)
    test_expect(roots[i] == sqrtf((float)i), "the root of %d is %g", i, roots[i]);
}

/* A routine that adds its frame data and a repeated tile to a running total. */

static void total_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvLookup *tile = &run->lookups[0];
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      gint32 *total = (gint32 *)run->memory.state + y * WIDTH + x;
      *total = (run->memory.age ? *total : 0) +
               ((const gint32 *)run->memory.frame_data)[y * WIDTH + x] +
               *(const guint8 *)gcv_lookup_sample(tile, x % tile->width, y % tile->height);
      ((gint32 *)gcv_plane_row(&run->out[0], y))[x] = *total;
    }
  }
}

static void describe_total(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  kernel->file = "contracts.cuh";
  kernel->block[0] = 32;
  kernel->block[1] = 1;
  kernel->tile_run = 0;
}

static void launch_total(const GcvRoutine *routine, GcvLauncher *launcher) {
  launcher->launch(launcher, 0, HEIGHT, 1, NULL);
}

static gboolean add_total(GcvBuild *build, const GcvNode *tile) {
  static const GcvRoutineKind kind = {NULL, NULL, total_on_cpu, describe_total, launch_total};
  build->used_operand = TRUE;
  build->out.channels[0] =
      gcv_routine_add(&(GcvRoutine){.kind = &kind,
                                    .n_kernels = 1,
                                    .n_inputs = 1,
                                    .inputs = {build->in.channels[0]},
                                    .n_lookups = 1,
                                    .lookups = {tile},
                                    .takes_frame_data = TRUE,
                                    .n_outputs = 1,
                                    .depth = GCV_S32,
                                    .state_size = sizeof(gint32[HEIGHT][WIDTH])})
          ->outputs[0];
  return TRUE;
}

static gboolean build_from_operand(GcvBuild *build) {
  return add_total(build, build->operand.channels[0]);
}

static gboolean build_from_doubled_operand(GcvBuild *build) {
  return add_total(build, gcv_node_scale(build->operand.channels[0], GCV_F32, GCV_U8, 2, 0));
}

static void routine_has_state_data_and_lookups(int doubles) {
  GcvRunner *runner = new_runner();
  GcvOperation *operation = new_operation(
      (GcvOperation){.build = doubles ? build_from_doubled_operand : build_from_operand,
                     .in = format_of(GCV_U8, WIDTH, HEIGHT),
                     .out = format_of(GCV_S32, WIDTH, HEIGHT),
                     .operand = format_of(GCV_U8, TILE_WIDTH, TILE_HEIGHT),
                     .takes_any_operand_size = TRUE});
  ck_assert(operation->has_state);
  gint32 data[HEIGHT * WIDTH], expected[HEIGHT * WIDTH] = {0};
  G_STATIC_ASSERT(sizeof data > GCV_MAX_PARAMETER_BYTES);
  for (int n = 0; n < 3; n++) {
    for (int i = 0; i < HEIGHT * WIDTH; i++) {
      data[i] = g_rand_int_range(test_random(), -1000, 1000);
      expected[i] +=
          data[i] + ((i / WIDTH % TILE_HEIGHT * TILE_WIDTH + i % WIDTH % TILE_WIDTH) << doubles);
    }
    test_expect(memcmp(run(runner, operation, g_bytes_new(data, sizeof data)), expected,
                       sizeof expected) == 0,
                "frame %d is wrong", n);
  }
}

static const TestCase cases[] = {
    {"operation_is_one_row", operation_is_one_row},
    {"routine_has_state_data_and_lookups", routine_has_state_data_and_lookups, 2},
};
TEST_MAIN(cases)
