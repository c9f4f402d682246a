#include "common/ops/color/color.h"

#include "common/graph/window.h"

/* Three taps that sum to 1. Over repeated samples they interpolate, and before samples are dropped
 * they average around the site. */
static void fill_taps(double taps[3], GcvAxisMap map, gboolean is_cosited, double one) {
  static const double unchanged[] = {0, 1, 0}, pair[] = {0, 0.5, 0.5}, tent[] = {0.25, 0.5, 0.25};
  const double *shape = is_cosited == (map == GCV_AXIS_DOUBLE) ? pair : tent;
  for (int i = 0; i < 3; i++)
    taps[i] = one * (map == GCV_AXIS_SAME ? unchanged : shape)[i];
}

static const GcvNode *smooth(const GcvNode *node, GcvAxisMap x, GcvAxisMap y,
                             GstVideoChromaSite site) {
  const gboolean is_byte = node->depth == GCV_U8;
  const double one = is_byte ? 4 : 65536;
  double taps[6];
  fill_taps(taps, x, (site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0, one);
  fill_taps(taps + 3, y, (site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0, one);
  const GcvWindow window = {
      .shape = {.extent = {3, 3, 1, 1, GCV_BORDER_REPLICATE},
                .form = GCV_WINDOW_SEPARABLE,
                .fold = GCV_FOLD_SUM,
                .total = is_byte ? GCV_TOTAL_S32 : GCV_TOTAL_U64,
                .rounding = is_byte ? GCV_ROUND_TO_U8 : GCV_ROUND_TO_U16,
                .tap_range = is_byte ? GCV_TAPS_U8 : GCV_TAPS_ANY},
      .taps = taps,
      .multiplier = (1 << 24) / 16,
      .offset = 1 << 23,
  };
  return gcv_node_window(node, &window);
}

const GcvNode *gcv_chroma_resample(const GcvNode *node, const GcvFormat *from, const GcvFormat *to,
                                   GcvChromaFilter filter) {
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
    if (filter == GCV_CHROMA_LINEAR && to && map == GCV_AXIS_HALVE)
      node = smooth(node, x, y, to->chroma_site);
    node = gcv_node_remap(node, x, y, GST_VIDEO_SUB_SCALE(now.x_shift, frame->width),
                          GST_VIDEO_SUB_SCALE(now.y_shift, frame->height));
    if (filter == GCV_CHROMA_LINEAR && from && map == GCV_AXIS_DOUBLE)
      node = smooth(node, x, y, from->chroma_site);
  }
  return node;
}
