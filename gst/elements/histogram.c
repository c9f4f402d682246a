#include "common/ops/tone/tone.h"
#include "gst/base/element.h"

#define BYTE_VALUES 256

typedef struct {
  GcvSettings shared;
  int bins;
  char *range;
  gboolean packed;
} Settings;

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"bins", "How many equal bins divide the range", GCV_PROPERTY_INT, AT(bins), 256, 1,
     GCV_MAX_BINS},
    {"range",
     "low,high: counts from low to below high; unset is every integer of the depth, or 0 to 1",
     GCV_PROPERTY_STRING, AT(range)},
    {"packed",
     "Give each channel's bins as a GBytes of guint32, which is much quicker than an array",
     GCV_PROPERTY_BOOLEAN, AT(packed)},
    {0}};

/* The values of a bin step: the ends, and the bins in a unit. */
static GcvValues read_range(const GcvNumberList *range, int bins, GcvDepth depth) {
  /* White, which is 1, belongs in the last bin. */
  if (gcv_depth_is_real(depth) && range->rows == 0)
    return gcv_real_values(GCV_F64, 0, nextafter(1, 2), bins);
  double ends[] = {gcv_depths[depth].min, gcv_depths[depth].max + 1};
  /* OpenCV takes them as f32. */
  for (int i = 0; i < 2 && gcv_number_list_length(range) == 2; i++)
    ends[i] = gcv_depth_real_between(depth, depth) == GCV_F32 ? (float)range->numbers[i]
                                                              : range->numbers[i];
  return gcv_real_values(GCV_F64, ends[0], ends[1], bins / (ends[1] - ends[0]));
}

static const GcvNode *find_bin(const GcvNode *node, const GcvValues *range, int bins) {
  const double low = range->f64[0];
  int exponent = 0;
  /* Bins that are a power of two wide take only a shift. */
  if (node->depth < GCV_S32 && frexp(range->f64[2], &exponent) == 0.5 && exponent <= 1 &&
      exponent > -16 && low == floor(low) && fabs(low) <= GCV_MAX_BINS)
    return gcv_node_step(GCV_STEP_DOT, GCV_S32, GCV_S32,
                         &(GcvValues){.s32 = {1, 0, 0, (int)-low, 1 - exponent}}, node, NULL, NULL);
  return gcv_node_step(GCV_STEP_BIN, GCV_F64, GCV_S32, range, node,
                       gcv_node_constant(node, GCV_F64, bins - 1), NULL);
}

/* One routine counts all channels, unless chroma is subsampled: then luma, chroma and alpha each
 * have their own. */
static int routine_of(const GcvFormat *format, int channel) {
  return format->channels[1].x_shift ? (channel + 1) / 2 : 0;
}

static int first_of_routine(const GcvFormat *format, int channel) {
  while (channel > 0 && routine_of(format, channel - 1) == routine_of(format, channel))
    channel--;
  return channel;
}

static gboolean build_histogram(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvType *type = build->in.format->type;
  const GcvNumberList *list = gcv_build_list(build, "range", settings->range);
  if (!list)
    return FALSE;
  const GcvValues range = read_range(list, settings->bins, type->depth);
  if ((list->rows && gcv_number_list_length(list) != 2) || !isnormal(range.f64[2]) ||
      range.f64[2] < 0)
    return gcv_build_refuse(build, "range takes low,high: two finite numbers, in rising order.");

  /* Bytes are counted by value, and go into their bins when they are reported. */
  const gboolean by_value = type->depth == GCV_U8;
  const int bins = by_value ? BYTE_VALUES : GST_ROUND_UP_2(settings->bins);
  const GcvNode *nodes[GCV_MAX_CHANNELS];
  for (int c = 0; c < type->channels; c++)
    nodes[c] =
        by_value ? build->in.channels[c] : find_bin(build->in.channels[c], &range, settings->bins);
  const GcvFormat *in = build->in.format;
  for (int end = type->channels - type->has_padding, first = 0; end > 0; end = first) {
    first = first_of_routine(in, end - 1);
    build->reduction.routines[routine_of(in, first)] =
        gcv_add_histogram((GcvChannels){nodes + first, end - first, build->inside[first]}, bins);
  }
  gcv_build_output_unchanged(build);
  return TRUE;
}

static void append_number(GValue *array, double number) {
  GValue value = {G_TYPE_DOUBLE, {{.v_double = number}}};
  gst_value_array_append_and_take_value(array, &value);
}

static GBytes *read_bins(const GcvFrameContext *context, int channel, const GcvValues *range) {
  const int bins = ((const Settings *)context->settings)->bins;
  const guint32 *counters = context->results->of_routines[routine_of(context->in, channel)];
  const gsize index = channel - first_of_routine(context->in, channel),
              size = bins * sizeof(guint32);
  if (context->in->type->depth != GCV_U8 ||
      (range->f64[0] == 0 && range->f64[2] == 1 && bins == BYTE_VALUES))
    return g_bytes_new(counters + index * GST_ROUND_UP_2(bins), size);
  guint32 *gathered = g_malloc0(size);
  for (int value = 0; value < BYTE_VALUES; value++) {
    const int bin = (int)gcv_bin_f64(range, value, bins - 1, 0);
    if (bin >= 0)
      gathered[bin] += counters[index * BYTE_VALUES + value];
  }
  return g_bytes_new_take(gathered, size);
}

static void report_channel(const Settings *settings, GBytes *bins, GValue *histograms,
                           GValue *totals) {
  const guint32 *counts = g_bytes_get_data(bins, NULL);
  guint32 total = 0;
  for (int bin = 0; bin < settings->bins; bin++)
    total += counts[bin];
  append_number(totals, total);

  GValue histogram = G_VALUE_INIT;
  if (settings->packed) {
    g_value_set_boxed(g_value_init(&histogram, G_TYPE_BYTES), bins);
  } else {
    gst_value_array_init(&histogram, settings->bins);
    for (int bin = 0; bin < settings->bins; bin++)
      append_number(&histogram, counts[bin]);
  }
  gst_value_array_append_and_take_value(histograms, &histogram);
}

static gpointer prepare(const GcvFrameContext *context) {
  const Settings *settings = (const Settings *)context->settings;
  g_autofree GcvNumberList *list = gcv_number_list_parse(settings->range, NULL);
  const GcvValues range = read_range(list, settings->bins, context->in->type->depth);
  return g_memdup2(&range, sizeof range);
}

static void report(const GcvFrameContext *context, GstStructure *message) {
  const Settings *settings = (const Settings *)context->settings;
  const GcvType *type = context->in->type;
  GValue histograms = G_VALUE_INIT, totals = G_VALUE_INIT;
  gst_value_array_init(&histograms, type->channels);
  gst_value_array_init(&totals, type->channels);
  for (int position = 0; position < type->channels; position++) {
    if (type->listed[position] >= type->channels - type->has_padding)
      continue;
    g_autoptr(GBytes) bins = read_bins(context, type->listed[position], context->prepared);
    report_channel(settings, bins, &histograms, &totals);
  }
  gst_structure_take_value(message, "count", &totals);
  gst_structure_take_value(message, "histogram", &histograms);
}

const GcvElement gcv_histogram_element = {
    .name = "cudahistogram",
    .type_name = "GcvHistogram",
    .title = "Histogram",
    .description = "Posts a histogram of each channel",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_REDUCTION,
    .properties = properties,
    .build = build_histogram,
    .takes = GCV_MOSAICS,
    .gives = GCV_MOSAICS,
    .prepare = prepare,
    .analysis = &(const GcvAnalysis){report},
};
