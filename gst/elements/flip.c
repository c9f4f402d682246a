#include "common/ops/color/color.h"
#include "gst/base/geometry.h"

typedef struct {
  GcvSettings shared;
  int direction;
} Settings;

static const GcvProperty properties[] = {
    {"video-direction", "How to turn or mirror; auto follows the image-orientation tag",
     GCV_PROPERTY_ENUM, G_STRUCT_OFFSET(Settings, direction), GST_VIDEO_ORIENTATION_IDENTITY,
     .get_type = gst_video_orientation_method_get_type, .changes_caps = TRUE},
    {0}};

static gboolean follows_tag(const GcvSettings *settings) {
  return ((const Settings *)settings)->direction == GST_VIDEO_ORIENTATION_AUTO;
}

static GcvOrientation orient(const GcvSettings *settings) {
  static const GcvOrientation orientations[GST_VIDEO_ORIENTATION_CUSTOM + 1] = {
      [GST_VIDEO_ORIENTATION_90R] = {.mirror_y = TRUE, .transpose = TRUE},
      [GST_VIDEO_ORIENTATION_180] = {.mirror_x = TRUE, .mirror_y = TRUE},
      [GST_VIDEO_ORIENTATION_90L] = {.mirror_x = TRUE, .transpose = TRUE},
      [GST_VIDEO_ORIENTATION_HORIZ] = {.mirror_x = TRUE},
      [GST_VIDEO_ORIENTATION_VERT] = {.mirror_y = TRUE},
      [GST_VIDEO_ORIENTATION_UL_LR] = {.transpose = TRUE},
      [GST_VIDEO_ORIENTATION_UR_LL] = {.mirror_x = TRUE, .mirror_y = TRUE, .transpose = TRUE},
  };
  return orientations[follows_tag(settings) ? settings->tagged_direction
                                            : ((const Settings *)settings)->direction];
}

static GcvMovement find_movement(const GcvFrameContext *context) {
  const GcvOrientation turn = orient(context->settings);
  GcvProjection forward = {.m[2][2] = 1};
  double *across = forward.m[turn.transpose], *down = forward.m[!turn.transpose];
  across[0] = turn.mirror_x ? -1 : 1;
  across[2] = turn.mirror_x ? context->in->width : 0;
  down[1] = turn.mirror_y ? -1 : 1;
  down[2] = turn.mirror_y ? context->in->height : 0;
  return gcv_movement_of_matrix(forward, gcv_whole_frame(context->in),
                                gcv_whole_frame(context->out));
}

static const GcvNode *mirror(const GcvNode *node, GcvOrientation turn) {
  return gcv_node_remap(node, turn.mirror_x ? GCV_AXIS_MIRROR : GCV_AXIS_SAME,
                        turn.mirror_y ? GCV_AXIS_MIRROR : GCV_AXIS_SAME, node->width, node->height);
}

/* In samples, from where those of an axis end up to where the output's caps say that they lie. */
static double miss_site(GcvSiting in, GcvSiting out, gboolean mirrors, int pixels) {
  const double site = mirrors ? (pixels - 1) % in.spacing - in.site : in.site;
  return (out.site - site) / in.spacing;
}

static const GcvNode *flip_channel(const GcvBuild *build, GcvOrientation turn, int c) {
  const GcvFormat *in = build->in.format, *out = build->out.format;
  const GcvNode *node = build->in.channels[c];
  /* The chroma of 4:2:2 is halved across, before and after. */
  if (turn.transpose && in->channels[c].x_shift != in->channels[c].y_shift) {
    node = mirror(gcv_chroma_resample(node, in, NULL, GCV_CHROMA_LINEAR), turn);
    return gcv_chroma_resample(gcv_node_transpose(node), NULL, out, GCV_CHROMA_LINEAR);
  }
  GcvSiting from[2], to[2];
  gcv_find_siting(in, c, from);
  gcv_find_siting(out, c, to);
  node = gcv_chroma_shift(mirror(node, turn),
                          miss_site(from[0], to[turn.transpose], turn.mirror_x, in->width),
                          miss_site(from[1], to[!turn.transpose], turn.mirror_y, in->height));
  return turn.transpose ? gcv_node_transpose(node) : node;
}

static gboolean build_flip(GcvBuild *build) {
  if (((const Settings *)build->settings)->direction == GST_VIDEO_ORIENTATION_CUSTOM)
    return gcv_build_refuse(build, "video-direction takes every value but custom.");

  const GcvOrientation turn = orient(build->settings);
  for (int c = 0; c < build->in.format->type->channels; c++)
    build->out.channels[c] = flip_channel(build, turn, c);
  build->is_neutral = !turn.mirror_x && !turn.mirror_y && !turn.transpose;
  return TRUE;
}

static const GcvGeometry geometry = {
    .orient = orient,
    .follows_tag = follows_tag,
    .moves_whole_frame = TRUE,
    .find_movement = find_movement,
};

const GcvElement gcv_flip_element = {
    .name = "cudaflip",
    .type_name = "GcvFlip",
    .title = "Flip",
    .description = "Mirrors, rotates and transposes frames",
    .settings_size = sizeof(Settings),
    .properties = properties,
    .build = build_flip,
    GCV_WITH_GEOMETRY(&geometry),
};
