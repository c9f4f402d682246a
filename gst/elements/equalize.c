#include "common/graph/levels.h"
#include "common/ops/tone/tone.h"
#include "gst/base/element.h"

enum { HISTOGRAM, CLAHE, MIN_MAX = 32 /* cv::NORM_MINMAX */ };

#define DEFAULT_CLIP_LIMIT 40
#define DEFAULT_TILES 8

typedef struct {
  GcvSettings shared;
  int method;
  double clip_limit;
  char *tiles;
} Settings;

static const GEnumValue methods[] = {
    {HISTOGRAM, "Flattens the frame's histogram", "histogram"},
    {CLAHE, "Flattens each tile's histogram, with a limit on contrast", "clahe"},
    {MIN_MAX, "Stretches the frame's range from black to white", "min-max"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"method", "How to spread the values", GCV_PROPERTY_ENUM, AT(method), HISTOGRAM,
     .type_name = "GcvEqualizeMethod", .choices = methods, .changes_caps = TRUE},
    {"clip-limit", "For clahe: the most that a bin holds, in mean bins; 0 is no limit",
     GCV_PROPERTY_DOUBLE, AT(clip_limit), DEFAULT_CLIP_LIMIT, 0, GCV_MAX_BINS},
    {"tiles", "For clahe: how many across and down, or one number for both; unset is 8",
     GCV_PROPERTY_STRING, AT(tiles)},
    {0}};

/* Colour spaces that have a lightness keep their other channels, as YUV does. Otherwise -1. */
static int find_lightness(GcvSpace space) {
  if (space == GCV_SPACE_HSV || space == GCV_SPACE_HSV_FULL)
    return 2;
  if (space == GCV_SPACE_HLS || space == GCV_SPACE_HLS_FULL)
    return 1;
  return space >= GCV_SPACE_YCRCB && space <= GCV_SPACE_LUV ? 0 : -1;
}

static const GcvRoutine *add_clahe(GcvBuild *build, GcvChannels channels,
                                   const GcvNumberList *list) {
  /* With 16 bits, a tile takes 384 KiB a channel. */
  const int most = build->in.format->type->depth == GCV_U8 ? 128 : 32;
  const int length = gcv_number_list_length(list);
  const double across = length ? list->numbers[0] : DEFAULT_TILES;
  const double down = length ? list->numbers[length - 1] : DEFAULT_TILES;
  /* Ten-bit video fills only one bin in 64. */
  const int sparseness = 1 << gcv_type_spare_bits(build->in.format->type);
  if (length <= 2 && MIN(across, down) >= 1 && MAX(across, down) <= most &&
      across == floor(across) && down == floor(down))
    return gcv_add_clahe(channels, ((const Settings *)build->settings)->clip_limit * sparseness,
                         (int)across, (int)down);
  gcv_build_refuse(build, "tiles takes one or two whole numbers, on %s from 1 to %d.",
                   gcv_type_name(build->in.format->type), most);
  return NULL;
}

static gboolean build_equalize(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvNumberList *tiles = gcv_build_list(build, "tiles", settings->tiles);
  if (!tiles)
    return FALSE;
  if (settings->method != CLAHE && (tiles->rows || settings->clip_limit != DEFAULT_CLIP_LIMIT))
    return gcv_build_refuse(build, "clip-limit and tiles are only for method=clahe.");

  const GcvDepth depth = build->out.format->type->depth;
  const int lightness = find_lightness(build->in.format->type->space), first = MAX(lightness, 0);
  const int in_scope = gcv_build_scope(build, GCV_SCOPE_LUMA);
  /* What histograms leave alone must come back as it was, so they see full range. */
  const GcvNode *tones[GCV_MAX_CHANNELS];
  for (int c = 0; c < in_scope; c++) {
    const GcvLevels levels = gcv_levels_of_tones(build->in.format, c);
    tones[c] = settings->method == MIN_MAX
                   ? build->in.channels[c]
                   : gcv_rescale(build->in.channels[c], levels, gcv_levels_full(levels.depth));
  }
  const GcvChannels channels = {tones + first, lightness < 0 ? in_scope : 1, build->inside[0]};
  const GcvRoutine *routine = settings->method == MIN_MAX ? gcv_add_min_max(channels, depth)
                              : settings->method == CLAHE ? add_clahe(build, channels, tiles)
                                                          : gcv_add_equalize(channels);
  if (!routine)
    return FALSE;
  for (int c = 0; c < in_scope; c++)
    build->out.channels[c] =
        c < first || c >= first + channels.count
            ? build->in.channels[c]
            : gcv_rescale(routine->outputs[c - first], gcv_levels_full(routine->depth),
                          gcv_levels_of_tones(build->out.format, c));
  return TRUE;
}

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  const gboolean has_lightness = find_lightness(in->space) >= 0;
  const gboolean takes_any = ((const Settings *)settings)->method == MIN_MAX && !has_lightness;
  const gboolean keeps_depth =
      settings->depth == GCV_DEPTH_SAME || settings->depth == (int)in->depth;
  if ((takes_any || in->depth == GCV_U8 || in->depth == GCV_U16) && (keeps_depth || !has_lightness))
    gcv_scope_list_outputs(GCV_SCOPE_LUMA, in, settings->depth, outputs);
}

const GcvElement gcv_equalize_element = {
    .name = "cudaequalize",
    .type_name = "GcvEqualize",
    .title = "Equalise",
    .description = "Spreads the values of each frame over the whole range",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_DEPTH | GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_equalize,
    .list_outputs = list_outputs,
};
