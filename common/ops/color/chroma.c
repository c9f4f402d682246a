#include "common/ops/color/color.h"

#include "common/graph/fields.h"

typedef struct {
  GcvAxisMap x, y;
  int width;
  GstVideoChromaSite site;
} Resampling;

/* Three taps that sum to 1. Over repeated samples they interpolate, and before samples are dropped
 * they average around the site, which is how far a chroma sample lies past its first pixel. */
static void fill_taps(double taps[3], GcvAxisMap map, double site) {
  const double unchanged[] = {0, 1, 0}, repeated[] = {site / 2, 0.5, (1 - site) / 2};
  const double tent[] = {0.25, 0.5, 0.25}, pair[] = {0, 1 - site, site};
  const double *shape = map == GCV_AXIS_SAME     ? unchanged
                        : map == GCV_AXIS_DOUBLE ? repeated
                        : site == 0              ? tent
                                                 : pair;
  for (int i = 0; i < 3; i++)
    taps[i] = shape[i];
}

/* Three taps across, and three down. */
static const GcvNode *weigh(const GcvNode *node, double taps[6]) {
  const gboolean is_byte = node->depth == GCV_U8;
  for (int i = 0; i < 6; i++)
    taps[i] *= is_byte ? 8 : 65536;
  const GcvWindow window = {
      .shape = {.extent = {3, 3, 1, 1, GCV_BORDER_REPLICATE},
                .form = GCV_WINDOW_SEPARABLE,
                .fold = GCV_FOLD_SUM,
                .total = is_byte ? GCV_TOTAL_S32 : GCV_TOTAL_U64,
                .rounding = is_byte ? GCV_ROUND_TO_U8 : GCV_ROUND_TO_U16,
                .tap_range = is_byte ? GCV_TAPS_U8 : GCV_TAPS_ANY},
      .taps = taps,
      .multiplier = (1 << 24) / 64,
      .offset = 1 << 23,
  };
  return gcv_node_window(node, &window);
}

static const GcvNode *smooth(const GcvNode *node, const Resampling *how) {
  const GcvField field = node->graph->field;
  double down = how->site & GST_VIDEO_CHROMA_SITE_V_COSITED ? 0 : 0.5;
  /* The rows of chroma stay where a frame has them, which is off centre in each field. */
  if (field)
    down = (down + (field == GCV_BOTTOM_FIELD)) / 2;
  double taps[6];
  fill_taps(taps, how->x, how->site & GST_VIDEO_CHROMA_SITE_H_COSITED ? 0 : 0.5);
  fill_taps(taps + 3, how->y, down);
  return weigh(node, taps);
}

const GcvNode *gcv_chroma_shift(const GcvNode *node, double x, double y) {
  if (x == 0 && y == 0)
    return node;
  return weigh(node,
               (double[]){MAX(-x, 0), 1 - fabs(x), MAX(x, 0), MAX(-y, 0), 1 - fabs(y), MAX(y, 0)});
}

static const GcvNode *interpolate(const GcvNode *node, int height, gconstpointer data) {
  const Resampling *how = data;
  if (how->x == GCV_AXIS_HALVE || how->y == GCV_AXIS_HALVE)
    return gcv_node_remap(smooth(node, how), how->x, how->y, how->width, height);
  return smooth(gcv_node_remap(node, how->x, how->y, how->width, height), how);
}

const GcvNode *gcv_chroma_resample(const GcvNode *node, const GcvFormat *from, const GcvFormat *to,
                                   GcvChromaFilter filter) {
  g_assert(from || to);
  const GcvFormat *frame = from ? from : to;
  const GcvChannel target = to ? to->channels[1] : from->channels[0];
  GcvChannel now = from ? from->channels[1] : to->channels[0];
  /* By a factor of two at a time, and down before up. */
  while (now.x_shift != target.x_shift || now.y_shift != target.y_shift) {
    const int way = now.x_shift < target.x_shift || now.y_shift < target.y_shift ? 1 : -1;
    const GcvAxisMap map = way > 0 ? GCV_AXIS_HALVE : GCV_AXIS_DOUBLE;
    const GcvAxisMap x = (target.x_shift - now.x_shift) * way > 0 ? map : GCV_AXIS_SAME;
    const GcvAxisMap y = (target.y_shift - now.y_shift) * way > 0 ? map : GCV_AXIS_SAME;
    now.x_shift += x == map ? way : 0;
    now.y_shift += y == map ? way : 0;
    const GcvFormat *coarser = (way > 0 && to) || !from ? to : from;
    const Resampling how = {x, y, GST_VIDEO_SUB_SCALE(now.x_shift, frame->width),
                            coarser->chroma_site};
    const int height = GST_VIDEO_SUB_SCALE(now.y_shift, frame->height);
    if (filter == GCV_CHROMA_NEAREST)
      node = gcv_node_resample(node, coarser, x, y, how.width, height);
    else if (gcv_has_fields(node->graph, coarser))
      node = gcv_node_by_fields(node, y, height, interpolate, &how);
    else
      node = interpolate(node, height, &how);
  }
  return node;
}
