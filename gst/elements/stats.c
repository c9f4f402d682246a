#include "gst/base/element.h"

enum {
  SUM = 1 << 0,
  ABS_SUM = 1 << 1,
  SQR_SUM = 1 << 2,
  MEAN = 1 << 3,
  STDDEV = 1 << 4,
  COUNT_NONZERO = 1 << 5,
  MIN_MAX = 1 << 6,
  LOCATIONS = 1 << 7,
  NORMS = 1 << 8,
  ALWAYS = 1 << 9,
};

typedef struct {
  GcvSettings shared;
  int stats;
} Settings;

static const GEnumValue choices[] = {{SUM, "sum", "sum"},
                                     {ABS_SUM, "abs-sum", "abs-sum"},
                                     {SQR_SUM, "sqr-sum", "sqr-sum"},
                                     {MEAN, "mean", "mean"},
                                     {STDDEV, "stddev", "stddev"},
                                     {COUNT_NONZERO, "count-nonzero", "count-nonzero"},
                                     {MIN_MAX, "min, max", "min-max"},
                                     {LOCATIONS, "min-x, min-y, max-x, max-y", "locations"},
                                     {NORMS, "norm-inf, norm-l1, norm-l2", "norms"},
                                     {0}};

static const GcvProperty properties[] = {
    {"stats", "The fields to report besides count, joined with +", GCV_PROPERTY_FLAGS,
     G_STRUCT_OFFSET(Settings, stats), MEAN | STDDEV | MIN_MAX, .type_name = "GcvStatsFlags",
     .choices = choices},
    {0}};

typedef struct {
  double count, sum, abs_sum, sqr_sum, mean, stddev, nonzero, min, max;
  double min_x, min_y, max_x, max_y, norm_inf, norm_l2;
} Statistics;

#define FIELD(name, flag, member, wants)                                                           \
  { name, flag, G_STRUCT_OFFSET(Statistics, member), wants }
#define WHERE (GCV_ACCUMULATOR_EXTREMES | GCV_ACCUMULATOR_LOCATIONS)

static const struct {
  const char *name;
  int flag;
  glong offset;
  int wants;
} fields[] = {
    FIELD("count", ALWAYS, count, GCV_ACCUMULATOR_COUNT),
    FIELD("sum", SUM, sum, GCV_ACCUMULATOR_SUM),
    FIELD("abs-sum", ABS_SUM, abs_sum, GCV_ACCUMULATOR_ABS_SUM),
    FIELD("sqr-sum", SQR_SUM, sqr_sum, GCV_ACCUMULATOR_SQR_SUM),
    FIELD("mean", MEAN, mean, GCV_ACCUMULATOR_SUM),
    FIELD("stddev", STDDEV, stddev, GCV_ACCUMULATOR_SUM | GCV_ACCUMULATOR_SQR_SUM),
    FIELD("count-nonzero", COUNT_NONZERO, nonzero, GCV_ACCUMULATOR_NONZERO),
    FIELD("min", MIN_MAX, min, GCV_ACCUMULATOR_EXTREMES),
    FIELD("max", MIN_MAX, max, GCV_ACCUMULATOR_EXTREMES),
    FIELD("min-x", LOCATIONS, min_x, WHERE),
    FIELD("min-y", LOCATIONS, min_y, WHERE),
    FIELD("max-x", LOCATIONS, max_x, WHERE),
    FIELD("max-y", LOCATIONS, max_y, WHERE),
    FIELD("norm-inf", NORMS, norm_inf, GCV_ACCUMULATOR_EXTREMES),
    FIELD("norm-l1", NORMS, abs_sum, GCV_ACCUMULATOR_ABS_SUM),
    FIELD("norm-l2", NORMS, norm_l2, GCV_ACCUMULATOR_SQR_SUM),
};

static gboolean is_reported(const GcvSettings *settings, gsize field) {
  return (((const Settings *)settings)->stats | ALWAYS) & fields[field].flag;
}

static gboolean build_stats(GcvBuild *build) {
  const GcvType *type = build->in.format->type;
  const int measured = type->channels - type->has_padding;
  if (build->operand.format && !gcv_build_take_operand(build, measured))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
    build->reduction.wants |= is_reported(build->settings, i) ? fields[i].wants : 0;
  for (int c = 0; c < type->channels; c++) {
    build->reduction.samples[c] = c < measured ? build->in.channels[c] : NULL;
    build->reduction.subtracted[c] = build->operand.channels[c];
  }
  gcv_build_output_unchanged(build);
  return TRUE;
}

static void derive_sums(Statistics *statistics, const GcvAccumulator *accumulator,
                        gboolean is_real) {
  const double count = statistics->count;
  double variance = 0;
  if (is_real) {
    statistics->sum = accumulator->sum.real;
    statistics->abs_sum = accumulator->abs_sum.real;
    statistics->sqr_sum = accumulator->sqr_sum.real;
    variance = statistics->sqr_sum / count - (statistics->sum / count) * (statistics->sum / count);
  } else {
    const __int128 sum = accumulator->sum.whole;
    const __int128 squares =
        ((__int128)accumulator->sqr_sum_high << 32) + accumulator->sqr_sum.whole;
    statistics->sum = (double)sum;
    statistics->abs_sum = (double)accumulator->abs_sum.whole;
    statistics->sqr_sum = (double)squares;
    variance = (double)(squares * accumulator->count - sum * sum) / (count * count);
  }
  statistics->mean = statistics->sum / count;
  statistics->stddev = variance < 0 ? 0 : sqrt(variance);
  statistics->norm_l2 = sqrt(statistics->sqr_sum);
}

static Statistics derive_results(const GcvAccumulator *accumulator, GcvDepth depth, int width) {
  if (accumulator->count == 0)
    return (Statistics){.min_x = -1, .min_y = -1, .max_x = -1, .max_y = -1};
  const div_t min_at = div((int)accumulator->min_at, width),
              max_at = div((int)accumulator->max_at, width);
  const gboolean is_real = gcv_depth_is_real(depth);
  const double min = gcv_accumulated_extreme(accumulator->min, is_real),
               max = gcv_accumulated_extreme(accumulator->max, is_real);
  Statistics statistics = {.count = (double)accumulator->count,
                           .nonzero = (double)accumulator->nonzero,
                           .min = min,
                           .max = max,
                           .min_x = min_at.rem,
                           .min_y = min_at.quot,
                           .max_x = max_at.rem,
                           .max_y = max_at.quot,
                           .norm_inf = MAX(fabs(min), fabs(max))};
  derive_sums(&statistics, accumulator, is_real);
  return statistics;
}

static void report(const GcvFrameContext *context, GstStructure *message) {
  const GcvFormat *format = context->in;
  const GcvType *type = format->type;
  Statistics statistics[GCV_MAX_CHANNELS];
  int count = 0;
  for (int position = 0; position < type->channels; position++) {
    const int c = type->listed[position];
    if (c < type->channels - type->has_padding)
      statistics[count++] = derive_results(&context->results->accumulators[c], type->depth,
                                           format->channels[c].width);
  }

  for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
    if (!is_reported(context->settings, i))
      continue;
    GValue array = G_VALUE_INIT;
    gst_value_array_init(&array, count);
    for (int n = 0; n < count; n++) {
      const double number = G_STRUCT_MEMBER(double, &statistics[n], fields[i].offset);
      gst_value_array_append_and_take_value(&array,
                                            &(GValue){G_TYPE_DOUBLE, {{.v_double = number}}});
    }
    gst_structure_take_value(message, fields[i].name, &array);
  }
}

const GcvElement gcv_stats_element = {
    .name = "cudastats",
    .type_name = "GcvStats",
    .title = "Statistics",
    .description = "Posts sums, means, extremes and norms of each channel",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_REDUCTION | GCV_HAS_OPERAND,
    .properties = properties,
    .build = build_stats,
    .takes = GCV_MOSAICS,
    .gives = GCV_MOSAICS,
    .analysis = &(const GcvAnalysis){report},
};
