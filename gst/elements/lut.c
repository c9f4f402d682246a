#include "common/graph/levels.h"
#include "common/ops/color/color.h"
#include "common/ops/color/colormap.h"
#include "common/ops/color/cube.h"
#include "gst/base/element.h"

#define ENTRIES 256

typedef struct {
  GcvSettings shared;
  GcvFileSetting file;
  char *table;
  double gamma;
  int colormap; /* GcvColormap */
} Settings;

#define COLORMAP_CHOICE(ID, number, name, description) {GCV_COLORMAP_##ID, description, name},
static const GEnumValue colormaps[] = {{GCV_COLORMAP_NONE, "No colour map", "none"},
                                       GCV_COLORMAPS(COLORMAP_CHOICE){0}};

#define AT(field) G_STRUCT_OFFSET(Settings, field)
static const GcvProperty properties[] = {
    {"file", "A 1D or 3D .cube file, which is read once each time that this is set",
     GCV_PROPERTY_STRING, AT(file), .changes_caps = TRUE, .names_file = TRUE},
    {"to-sdr",
     "The file converts HDR or wide colours to SDR in BT.709, so label the output as that",
     GCV_PROPERTY_BOOLEAN, AT(shared.gives_sdr), .changes_caps = TRUE},
    {"table", "256 whole numbers from 0 to 255, or one such row or column for each channel",
     GCV_PROPERTY_STRING, AT(table)},
    {"gamma", "In place of a table: 255 (value / 255) ^ (1 / gamma), so above 1 brightens",
     GCV_PROPERTY_DOUBLE, AT(gamma), 1, .min = 0.01, .max = 100},
    {"colormap", "Paints the grey or luma, after the table or gamma, in false colours",
     GCV_PROPERTY_ENUM, AT(colormap), GCV_COLORMAP_NONE, .type_name = "GcvColormap",
     .choices = colormaps, .changes_caps = TRUE},
    {0}};

static gboolean has_file(const Settings *settings) {
  return settings->file.path && *settings->file.path;
}

static void list_outputs(const GcvSettings *shared, const GcvType *in, GcvTypeList *outputs) {
  const Settings *settings = (const Settings *)shared;
  if (has_file(settings)) {
    gcv_type_list_add(outputs, gcv_color_is_convertible(in) ? in : NULL);
    return;
  }
  if (in->depth != GCV_U8 && in->depth != GCV_U16)
    return;
  if (settings->colormap == GCV_COLORMAP_NONE) {
    gcv_scope_list_outputs(GCV_SCOPE_LUMA, in, GCV_DEPTH_SAME, outputs);
    return;
  }
  if (!gcv_color_is_convertible(in))
    return;
  gcv_type_list_add(outputs, gcv_color_model(in) == GCV_SPACE_RGB && in->depth == GCV_U8
                                 ? in
                                 : gcv_type_of_video(in->has_alpha ? GST_VIDEO_FORMAT_RGBA
                                                                   : GST_VIDEO_FORMAT_RGB));
  for (int i = 0; i < gcv_type_count(); i++) {
    const GcvType *type = gcv_type_nth(i);
    if (type->depth == GCV_U8 && gcv_color_model(type) == GCV_SPACE_RGB)
      gcv_type_list_add(outputs, type);
  }
}

/* Tables and colour maps run from black at 0 to white at 255, whatever the video's range. */
typedef struct {
  const double *row; /* NULL for gamma */
  double gamma;
} Curve;

static double round_to_depth(double value, GcvDepth depth) {
  return rint(CLAMP(value, 0, gcv_depths[depth].max));
}

/* Bytes take the nearest entry of a row, and deeper samples interpolate. */
static double follow_curve(Curve curve, double sample, GcvLevels in, GcvLevels out) {
  if (!curve.row) {
    const double tone = (sample - in.zero) / in.span;
    return out.zero +
           out.span * (curve.gamma == 1 ? tone : pow(CLAMP(tone, 0, 1), 1 / curve.gamma));
  }
  const GcvLevels bytes = gcv_levels_full(GCV_U8);
  const double exact = gcv_levels_convert(sample, in, bytes);
  const double place =
      in.depth == GCV_U8 ? round_to_depth(exact, GCV_U8) : CLAMP(exact, 0, bytes.span);
  const int entry = MIN((int)place, ENTRIES - 2);
  const double *row = &curve.row[entry];
  return gcv_levels_convert(row[0] + (place - entry) * (row[1] - row[0]), bytes, out);
}

static gboolean read_rows(GcvBuild *build, const GcvNumberList *list, int n_channels,
                          Curve *curves) {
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
    curves[channel].row = &list->numbers[(gsize)rows[channel] * ENTRIES];
  return TRUE;
}

static gboolean read_curves(GcvBuild *build, int n_channels, Curve *curves) {
  const Settings *settings = (const Settings *)build->settings;
  const GcvNumberList *list = gcv_build_list(build, "table", settings->table);
  /* One table may wrap over lines; of several, each has a line. */
  if (list && gcv_number_list_length(list) > ENTRIES)
    list = gcv_build_rows(build, "table", settings->table);
  if (!list)
    return FALSE;
  if (list->rows == ENTRIES && list->columns <= GCV_MAX_CHANNELS)
    gcv_number_list_transpose((GcvNumberList *)list);
  if (list->rows > 0 && settings->gamma != 1)
    return gcv_build_refuse(build, "gamma must be 1 while table is set: use one or the other");
  if (gcv_number_list_length(list) > ENTRIES && settings->colormap != GCV_COLORMAP_NONE)
    return gcv_build_refuse(build, "table must have 256 values in all while colormap is set");
  if (list->rows > 0)
    return read_rows(build, list, n_channels, curves);

  for (int channel = 0; channel < n_channels; channel++)
    curves[channel].gamma = settings->gamma;
  build->is_neutral = settings->gamma == 1 && settings->colormap == GCV_COLORMAP_NONE;
  return TRUE;
}

/* A table has an entry for each sample that the input's bits can hold. */
static int count_entries(const GcvType *type) {
  return ((int)gcv_depths[type->depth].max + 1) >> gcv_type_spare_bits(type);
}

static const GcvNode *look_up(const GcvNode *node, const GcvType *type, const void *table,
                              GcvDepth depth) {
  const GcvValues shift = {.s32 = {1, [4] = gcv_type_spare_bits(type)}};
  if (gcv_type_spare_bits(type))
    node = gcv_color_step(GCV_STEP_DOT, GCV_S32, GCV_S32, &shift, (GcvColor){{node}});
  const gboolean is_byte = depth == GCV_U8;
  return gcv_node_table_step(is_byte ? GCV_STEP_LOOKUP_U8 : GCV_STEP_LOOKUP_S32, GCV_S32, depth,
                             table, count_entries(type) * (is_byte ? 1 : sizeof(gint32)), node,
                             NULL, NULL);
}

/* Of bytes, or of s32 for deeper output. */
static void *tabulate(const GcvBuild *build, Curve curve, GcvLevels in, GcvLevels out) {
  const GcvType *type = build->in.format->type;
  const GcvDepth depth = out.depth == GCV_U8 ? GCV_U8 : GCV_S32;
  const gsize size = gcv_depths[depth].size;
  guint8 *table = gcv_graph_alloc(build->graph, count_entries(type) * size);
  for (int i = 0; i < count_entries(type); i++) {
    const double value = follow_curve(curve, i << gcv_type_spare_bits(type), in, out);
    gcv_depth_store(depth, round_to_depth(value, out.depth), table + i * size);
  }
  return table;
}

static gboolean build_curves(GcvBuild *build) {
  const GcvType *type = build->in.format->type;
  const int n_channels = gcv_build_scope(build, GCV_SCOPE_LUMA);
  Curve curves[GCV_MAX_CHANNELS] = {0};
  if (!read_curves(build, n_channels, curves))
    return FALSE;
  const void *table = NULL;
  for (int c = 0; c < n_channels; c++) {
    const GcvLevels levels = gcv_levels_of_tones(build->in.format, c);
    /* Alpha may have another range. */
    if (c == 0 || c == 3 || curves[c].row != curves[c - 1].row)
      table = tabulate(build, curves[c], levels, levels);
    build->out.channels[c] = look_up(build->in.channels[c], type, table, type->depth);
  }
  return TRUE;
}

static gboolean build_colormap(GcvBuild *build, GcvColormap map) {
  const GcvType *type = build->in.format->type;
  Curve curve[GCV_MAX_CHANNELS] = {0};
  if (!read_curves(build, 1, curve))
    return FALSE;
  const GcvLevels bytes = gcv_levels_full(GCV_U8);
  const GcvLevels levels = type->is_yuv || type->channels == 1
                               ? gcv_levels_of_tones(build->in.format, 0)
                               : gcv_levels_full(type->depth);
  const guint8 *tones = tabulate(build, curve[0], levels, bytes);
  const GcvNode *gray = gcv_color_to_gray(&build->in);
  for (int primary = 0; primary < 3; primary++) {
    const guint8 *colors = gcv_colormap_table(map, primary);
    const GcvLevels out = gcv_levels_of_tones(build->out.format, primary);
    guint8 *composed = gcv_graph_alloc(build->graph, count_entries(type));
    for (int i = 0; i < count_entries(type); i++)
      composed[i] =
          (guint8)round_to_depth(gcv_levels_convert(colors[tones[i]], bytes, out), GCV_U8);
    build->out.channels[primary] = look_up(gray, type, composed, GCV_U8);
  }
  gcv_color_fill_alpha(&build->in, &build->out);
  return TRUE;
}

static gboolean build_grade(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  if ((settings->table && *settings->table) || settings->gamma != 1 ||
      settings->colormap != GCV_COLORMAP_NONE)
    return gcv_build_refuse(build, "file leaves no use for table, gamma or colormap. Give them a "
                                   "cudalut of their own, which fuses with this one.");
  GBytes **cube = settings->file.contents;
  if (!*cube)
    *cube = gcv_cube_load(settings->file.path, &build->error);
  if (!*cube)
    return FALSE;
  const GcvColor graded =
      gcv_cube_apply(g_bytes_get_data(*cube, NULL), gcv_color_to_real_rgb(&build->in));
  gcv_color_from_real_rgb(graded, &build->in, &build->out, GCV_CHROMA_NEAREST);
  return TRUE;
}

static gboolean build_lookup(GcvBuild *build) {
  const Settings *settings = (const Settings *)build->settings;
  if (has_file(settings))
    return build_grade(build);
  if (settings->shared.gives_sdr)
    return gcv_build_refuse(build, "to-sdr describes a file. To tone-map without one, ask "
                                   "cudacvtcolor for colorimetry=bt709.");
  return settings->colormap == GCV_COLORMAP_NONE ? build_curves(build)
                                                 : build_colormap(build, settings->colormap);
}

const GcvElement gcv_lut_element = {
    .name = "cudalut",
    .type_name = "GcvLut",
    .title = "Look-up table",
    .description = "Maps colours through a .cube file, a table, a gamma curve or a colour map",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_ALPHA,
    .properties = properties,
    .build = build_lookup,
    .list_outputs = list_outputs,
};
