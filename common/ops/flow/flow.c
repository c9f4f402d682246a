#include "common/ops/flow/flow.h"

#include <math.h>

/* OpenCV makes no level with a shorter side. */
#define SMALLEST_SIDE 32
#define RUN 4

enum { SHRINK_ACROSS, SHRINK_DOWN, EXPAND, EQUATE, SOLVE, FINISH, N_KERNELS };

static void describe(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel) {
  const GcvFlow *flow = routine->parameters;
  GString *definitions = kernel->definitions;
  if (number == EXPAND) {
    *kernel = (GcvRoutineKernel){"flow-expand.cuh", {GCV_FLOW_TILE_WIDTH, 4}};
    gcv_define(definitions, "POLY %d", flow->poly);
  } else if (number >= SOLVE) {
    *kernel = (GcvRoutineKernel){"flow-solve.cuh",
                                 {GCV_FLOW_TILE_WIDTH / RUN, GCV_FLOW_TILE_HEIGHT},
                                 number == FINISH ? RUN : 0,
                                 .min_blocks = 4};
    gcv_define(definitions, "REACH %d", flow->reach);
  } else {
    *kernel = (GcvRoutineKernel){"flow-pixels.cuh", {GCV_FLOW_TILE_WIDTH, 4}};
    gcv_define(definitions, "SHRINKS_ACROSS %d", number == SHRINK_ACROSS);
    gcv_define(definitions, "SHRINKS_DOWN %d", number == SHRINK_DOWN);
  }
}

static void launch(const GcvRoutine *routine, GcvLauncher *launcher) {
  GcvFlowPlan plan = *(const GcvFlowPlan *)routine->parameters;
  for (int k = 0; k < plan.n_levels; k++) {
    const GcvFlowLevel level = plan.flow.level = plan.levels[k];
    const int across = level.pitch / GCV_FLOW_TILE_WIDTH;
    const int down = gcv_divide_up(level.height, GCV_FLOW_TILE_HEIGHT);
    const int rows = launcher->kernels[EQUATE].block[1];
    launcher->launch(launcher, SHRINK_ACROSS, across, gcv_divide_up(routine->height, rows), &plan);
    launcher->launch(launcher, SHRINK_DOWN, across, gcv_divide_up(level.height, rows), &plan);
    launcher->launch(launcher, EXPAND, across, down, &plan);
    launcher->launch(launcher, EQUATE, across, gcv_divide_up(level.height, rows), &plan);
    for (int i = 0; i < plan.iterations; i++) {
      plan.flow.source = i % 2;
      plan.flow.is_last = i == plan.iterations - 1;
      launcher->launch(launcher, plan.flow.is_last && k == plan.n_levels - 1 ? FINISH : SOLVE,
                       across, down, &plan);
    }
  }
}

static const GcvRoutineKind kind = {"flow.h", "GcvFlow", gcv_flow_run_on_cpu,
                                    describe, launch,    {.pulls = TRUE}};

/* The least squares fit is a matrix whose inverse has only these four different entries. */
static void prepare_fit(GcvFlow *flow, double sigma) {
  double sum = 0, second = 0, fourth = 0;
  for (int x = -flow->poly; x <= flow->poly; x++)
    sum += exp(-x * x / (2 * sigma * sigma));
  for (int x = 0; x <= flow->poly; x++) {
    const double weight = exp(-x * x / (2 * sigma * sigma)) / sum;
    for (int power = 0; power < 3; power++)
      flow->powers[power][x] = (gcv_f32)(weight * pow(x, power));
    second += 2 * weight * pow(x, 2);
    fourth += 2 * weight * pow(x, 4);
  }
  const double spread = fourth - second * second;
  flow->of_linear = (gcv_f32)(1 / second);
  flow->of_mean = (gcv_f32)(-second / spread);
  flow->of_square = (gcv_f32)(1 / spread);
  flow->of_product = (gcv_f32)(1 / (second * second));
}

static void prepare_window(GcvFlow *flow, const GcvFarneback *settings) {
  const double sigma = 0.3 * flow->reach;
  double sum = 0;
  for (int x = 0; x <= flow->reach; x++) {
    flow->weights[x] = settings->is_gaussian ? (gcv_f32)exp(-x * x / (2 * sigma * sigma)) : 1;
    sum += (x ? 2. : 1.) * flow->weights[x];
  }
  flow->area_share = (gcv_f32)pow(settings->is_gaussian ? sum : settings->window, -2);
}

static void add_gaussian(GArray *table, GcvFlowLevel *level, double scale) {
  const double sigma = (1 / scale - 1) / 2;
  level->n_taps = MAX((int)lrint(5 * sigma) | 1, 3);
  level->first_tap = (int)table->len;
  g_array_set_size(table, table->len + level->n_taps + 2);
  gcv_f32 *taps = &g_array_index(table, gcv_f32, level->first_tap + 1);
  double sum = 0;
  for (int k = 0, x = -(level->n_taps / 2); k < level->n_taps; k++, x++)
    sum += taps[k] = (gcv_f32)(sigma > 0 ? exp(-x * x / (2 * sigma * sigma)) : x ? 1 : 2);
  for (int k = 0; k < level->n_taps; k++)
    taps[k] = (gcv_f32)(taps[k] / sum);
}

static gsize count_pixels(const GcvFlowLevel *level) {
  return (gsize)level->pitch * level->height;
}

static GArray *lay_out_levels(GcvFlowPlan *plan, const GcvNode *picture,
                              const GcvFarneback *settings) {
  int coarsest = 0;
  while (coarsest < settings->levels &&
         MIN(picture->width, picture->height) * pow(settings->scale, coarsest + 1) >= SMALLEST_SIDE)
    coarsest++;
  GArray *table = g_array_new(FALSE, TRUE, sizeof(gcv_f32));
  GcvFlowLevel coarse = {0};
  plan->flow.half_state = GCV_FLOW_HEADER;
  for (; plan->n_levels <= coarsest; plan->n_levels++) {
    const double scale = pow(settings->scale, coarsest - plan->n_levels);
    const int width = (int)lrint(picture->width * scale);
    const int height = (int)lrint(picture->height * scale);
    GcvFlowLevel level = {
        width,
        height,
        GST_ROUND_UP_N(width, GCV_FLOW_TILE_WIDTH),
        .coarse_width = coarse.width,
        coarse.height,
        coarse.pitch,
        {(gcv_f32)picture->width / (gcv_f32)width, (gcv_f32)picture->height / (gcv_f32)height},
        {(gcv_f32)coarse.width / (gcv_f32)width, (gcv_f32)coarse.height / (gcv_f32)height},
        plan->flow.half_state};
    add_gaussian(table, &level, scale);
    plan->flow.half_state += count_pixels(&level) * GCV_FLOW_TERMS * sizeof(gcv_f32);
    coarse = plan->levels[plan->n_levels] = level;
  }
  return table;
}

const GcvRoutine *gcv_routine_flow(const GcvNode *picture, const GcvFarneback *settings) {
  GcvFlowPlan plan = {{.is_backward = settings->is_backward,
                       settings->window / 2,
                       settings->poly,
                       .growth = (gcv_f32)(1 / settings->scale)},
                      .iterations = settings->iterations};
  GcvFlow *flow = &plan.flow;
  prepare_fit(flow, settings->poly_sigma);
  prepare_window(flow, settings);
  GArray *table = lay_out_levels(&plan, picture, settings);
  const double causes[] = {settings->scale, settings->poly_sigma, settings->poly, plan.n_levels};
  g_autoptr(GBytes) signed_bytes = g_bytes_new_static(causes, sizeof causes);
  flow->signature = g_bytes_hash(signed_bytes);

  const GcvFlowLevel *finest = &plan.levels[plan.n_levels - 1];
  flow->equations_at[1] = count_pixels(finest) * GCV_FLOW_TERMS * sizeof(gcv_f32);
  flow->coarse_at = 2 * flow->equations_at[1];
  const gsize workspace_size =
      flow->coarse_at + (gsize)finest->coarse_pitch * finest->coarse_height * 2 * sizeof(gcv_f32);
  const gsize table_size = table->len * sizeof(gcv_f32);
  void *taps = g_array_free(table, FALSE);
  g_ptr_array_add(picture->graph->allocations, taps);
  return gcv_routine_add(
      &(GcvRoutine){.kind = &kind,
                    .n_kernels = N_KERNELS,
                    .n_inputs = 1,
                    .inputs = {picture},
                    .n_lookups = 1,
                    .lookups = {picture},
                    .n_outputs = 2,
                    .depth = GCV_F32,
                    .parameters = &plan,
                    .parameters_size = sizeof plan,
                    .table = taps,
                    .table_size = table_size,
                    .cpu_workspace_size = workspace_size,
                    .cpu_thread_workspace_size = sizeof(gcv_f32) * 3 * GCV_FLOW_TERMS *
                                                 (finest->pitch + 2 * GCV_FLOW_MAX_REACH),
                    .gpu_workspace_size = workspace_size,
                    .state_size = 2 * flow->half_state});
}
