#include "common/graph/levels.h"
#include "common/ops/color/color.h"
#include "common/ops/color/colormap.h"
#include "gst/base/element.h"

#define ENTRIES 256

typedef struct {
  GcvSettings shared;
  char *table;
  double gamma;
  int colormap; /* GcvColormap */
} Settings;

#define COLORMAP_CHOICE(ID, number, name, description) {GCV_COLORMAP_##ID, description, name},
static const GEnumValue colormaps[] = {{GCV_COLORMAP_NONE, "No colour map", "none"},
                                       GCV_COLORMAPS(COLORMAP_CHOICE){0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"table", "256 whole numbers from 0 to 255, or one such row for each channel",
     GCV_PROPERTY_STRING, AT(table)},
    {"gamma", "In place of a table: 255 (value / 255) ^ (1 / gamma), so above 1 brightens",
     GCV_PROPERTY_DOUBLE, AT(gamma), 1, .min = 0.01, .max = 100},
    {"colormap", "Paints the grey or luma, after the table or gamma, in false colours",
     GCV_PROPERTY_ENUM, AT(colormap), GCV_COLORMAP_NONE, .type_name = "GcvColormap",
     .choices = colormaps, .changes_caps = TRUE},
    {0}};

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  if (in->depth != GCV_U8)
    return;
  if (((const Settings *)settings)->colormap == GCV_COLORMAP_NONE) {
    gcv_scope_list_outputs(GCV_SCOPE_LUMA, in, GCV_DEPTH_SAME, outputs);
    return;
  }
  if (!gcv_color_is_convertible(in))
    return;
  gcv_type_list_add(
      outputs, gcv_color_model(in) == GCV_SPACE_RGB ? in : gcv_type_of_video(GST_VIDEO_FORMAT_RGB));
  for (int i = 0; i < gcv_type_count(); i++) {
    const GcvType *type = gcv_type_nth(i);
    if (type->depth == GCV_U8 && gcv_color_model(type) == GCV_SPACE_RGB)
      gcv_type_list_add(outputs, type);
  }
}

/* Tables and colour maps run from black at 0 to white at 255, whatever the video's range. */
static guint8 convert_byte(int value, GcvLevels from, GcvLevels to) {
  return (guint8)lrint(CLAMP(gcv_levels_convert(value, from, to), 0, G_MAXUINT8));
}

/* The levels of what goes into a channel's table, and of what comes out. */
typedef struct {
  GcvLevels in, out;
} Ends;

static Ends find_ends(const GcvBuild *build, int channel) {
  const GcvLevels full = gcv_levels_full(GCV_U8),
                  own = gcv_levels_of_tones(build->in.format, channel);
  if (((const Settings *)build->settings)->colormap == GCV_COLORMAP_NONE)
    return (Ends){own, own};
  const GcvType *type = build->in.format->type;
  return (Ends){type->is_yuv || type->channels == 1 ? own : full, full};
}

static void fill_from_gamma(double gamma, Ends ends, guint8 *table) {
  for (int i = 0; i < ENTRIES; i++) {
    const double tone = (i - ends.in.zero) / ends.in.span;
    const double curved = gamma == 1 ? tone : pow(CLAMP(tone, 0, 1), 1 / gamma);
    table[i] = (guint8)lrint(CLAMP(ends.out.zero + ends.out.span * curved, 0, G_MAXUINT8));
  }
}

static void fill_from_row(const double *row, Ends ends, guint8 *table) {
  const GcvLevels full = gcv_levels_full(GCV_U8);
  for (int i = 0; i < ENTRIES; i++)
    table[i] = convert_byte((int)row[convert_byte(i, ends.in, full)], full, ends.out);
}

static gboolean fill_from_list(GcvBuild *build, const GcvNumberList *list, int n_channels,
                               guint8 (*tables)[ENTRIES]) {
  const int length = gcv_number_list_length(list);
  if (length != ENTRIES && list->columns != ENTRIES)
    return gcv_build_refuse(build, "table must have 256 values a row, not %d", list->columns);
  for (int i = 0; i < length; i++)
    if (!(list->numbers[i] >= 0 && list->numbers[i] <= 255) || fmod(list->numbers[i], 1) != 0)
      return gcv_build_refuse(build, "table must hold whole numbers from 0 to 255, not %g",
                              list->numbers[i]);
  int rows[GCV_MAX_CHANNELS];
  if (!gcv_build_match_channels(build, "table", length / ENTRIES, n_channels, rows))
    return FALSE;
  for (int channel = 0; channel < n_channels; channel++)
    fill_from_row(&list->numbers[(gsize)rows[channel] * ENTRIES], find_ends(build, channel),
                  tables[channel]);
  return TRUE;
}

static gboolean fill_tables(GcvBuild *build, int n_channels, guint8 (*tables)[ENTRIES]) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvNumberList *list = gcv_build_list(build, "table", settings->table);
  /* One table may wrap over lines; of several, each has a line. */
  if (list && gcv_number_list_length(list) > ENTRIES)
    list = gcv_build_rows(build, "table", settings->table);
  if (!list)
    return FALSE;
  if (list->rows > 0 && settings->gamma != 1)
    return gcv_build_refuse(build, "gamma must be 1 while table is set: use one or the other");
  if (gcv_number_list_length(list) > ENTRIES && settings->colormap != GCV_COLORMAP_NONE)
    return gcv_build_refuse(build, "table must have 256 values in all while colormap is set");
  if (list->rows > 0)
    return fill_from_list(build, list, n_channels, tables);

  for (int channel = 0; channel < n_channels; channel++)
    fill_from_gamma(settings->gamma, find_ends(build, channel), tables[channel]);
  build->is_neutral = settings->gamma == 1 && settings->colormap == GCV_COLORMAP_NONE;
  return TRUE;
}

static const GcvNode *look_up(const GcvNode *node, const guint8 *table) {
  return gcv_node_table_step(GCV_STEP_LOOKUP_U8, GCV_S32, GCV_U8, table, ENTRIES, node, NULL, NULL);
}

static gboolean build_lookup(GcvBuild *build) {
  const GcvColormap map = ((const Settings *)build->settings)->colormap;
  const int n_channels = map == GCV_COLORMAP_NONE ? gcv_build_scope(build, GCV_SCOPE_LUMA) : 1;
  guint8(*tables)[ENTRIES] = gcv_graph_alloc(build->graph, n_channels * sizeof *tables);
  if (!fill_tables(build, n_channels, tables))
    return FALSE;
  if (map == GCV_COLORMAP_NONE) {
    for (int i = 0; i < n_channels; i++)
      build->out.channels[i] = look_up(build->in.channels[i], tables[i]);
    return TRUE;
  }

  const GcvNode *gray = gcv_color_to_gray(&build->in);
  for (int primary = 0; primary < 3; primary++) {
    const guint8 *colors = gcv_colormap_table(map, primary);
    guint8 *composed = gcv_graph_alloc(build->graph, ENTRIES);
    for (int i = 0; i < ENTRIES; i++)
      composed[i] = convert_byte(colors[tables[0][i]], gcv_levels_full(GCV_U8),
                                 gcv_levels_of_tones(build->out.format, primary));
    build->out.channels[primary] = look_up(gray, composed);
  }
  gcv_color_fill_alpha(&build->in, &build->out);
  return TRUE;
}

const GcvElement gcv_lut_element = {
    .name = "cudalut",
    .type_name = "GcvLut",
    .title = "Look-up table",
    .description = "Maps 8-bit samples through a table, a gamma curve or a colour map",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_lookup,
    .list_outputs = list_outputs,
};
