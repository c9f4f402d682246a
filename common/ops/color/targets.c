#include "common/ops/color/color.h"

static int significant_bits(const GcvType *type) {
  if (type->video != GST_VIDEO_FORMAT_UNKNOWN)
    return (int)gst_video_format_get_info(type->video)->depth[0];
  return type->is_bayer ? type->bits : 8 * gcv_depths[type->depth].size;
}

static int chroma_halvings(const GcvType *type) {
  const GstVideoFormatInfo *info = gst_video_format_get_info(type->video);
  return type->is_yuv ? (int)(info->w_sub[1] + info->h_sub[1]) : 0;
}

/* What a conversion loses, and below that what it wastes. Each line outweighs all later ones. */
static int cost(const GcvType *from, const GcvType *to) {
  const GcvSpace from_model = gcv_color_model(from), to_model = gcv_color_model(to);
  const int more_bits = significant_bits(to) - significant_bits(from);
  const int more_halvings = chroma_halvings(to) - chroma_halvings(from);
  const gboolean has_color = from_model != GCV_SPACE_GRAY;
  const gboolean changes_model = to_model != from_model;
  const struct {
    int amount, limit;
  } costs[] = {
      {has_color && to_model == GCV_SPACE_GRAY, 2},
      {changes_model && to_model > GCV_SPACE_RGB, 2},
      {to->is_packed_rgb && !from->is_packed_rgb, 2},
      {from->has_alpha && (!to->has_alpha || to->packing > from->packing), 2},
      {MAX(-more_bits, 0), 64},
      {has_color ? MAX(more_halvings, 0) : to->is_yuv, 5},
      {changes_model, 2},
      {MAX(more_bits, 0), 64},
      {ABS(more_halvings), 5},
      {to->channels != from->channels, 2},
  };
  int total = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(costs); i++)
    total = total * costs[i].limit + costs[i].amount;
  return total;
}

/* Signed integers and f64 are only kept, never offered. */
static gboolean is_offered(const GcvType *from, const GcvType *to) {
  return !gcv_type_is_mosaic(to) && !gcv_type_is_tensor_only(to) &&
         gcv_color_is_convertible(from) && gcv_color_is_convertible(to) &&
         (to->depth == from->depth || to->depth == GCV_U8 || to->depth == GCV_U16 ||
          to->depth == GCV_F32);
}

typedef struct {
  GcvTypeList list;
  int costs[GCV_MAX_TYPES];
} Ranking;

/* Among equals, the earlier stays ahead. */
static void insert_by_cost(const GcvType *from, const GcvType *to, Ranking *ranking) {
  if (!to || !is_offered(from, to))
    return;
  const int own_cost = cost(from, to);
  int at = ranking->list.length++;
  for (; at > 0 && ranking->costs[at - 1] > own_cost; at--) {
    ranking->list.types[at] = ranking->list.types[at - 1];
    ranking->costs[at] = ranking->costs[at - 1];
  }
  ranking->list.types[at] = to;
  ranking->costs[at] = own_cost;
}

static void append(GcvTypeList *outputs, const Ranking *more) {
  for (int i = 0; i < more->list.length; i++)
    gcv_type_list_add(outputs, more->list.types[i]);
}

/* Each caps query asks for the list of every type, so they are kept. */
void gcv_color_list_all(const GcvType *in, GcvTypeList *outputs) {
  static GcvTypeList lists[GCV_MAX_TYPES];
  static gsize is_known[GCV_MAX_TYPES];
  if (g_once_init_enter(&is_known[in->index])) {
    Ranking sorted = {0};
    for (int i = 0; i < gcv_type_count(); i++)
      insert_by_cost(in, gcv_type_nth(i), &sorted);
    gcv_type_list_add(&lists[in->index], in);
    append(&lists[in->index], &sorted);
    g_once_init_leave(&is_known[in->index], TRUE);
  }
  *outputs = lists[in->index];
}

void gcv_color_list_space(const GcvType *in, GcvSpace space, GcvTypeList *outputs) {
  const int channels = gcv_space_channels(space);
  const GcvType *own_depth =
      gcv_type_of_matrix(in->is_packed_rgb ? GCV_U8 : in->depth, channels, space);
  if (own_depth == in || (own_depth && is_offered(in, own_depth)))
    gcv_type_list_add(outputs, own_depth);

  Ranking sorted = {0};
  for (int depth = 0; depth < GCV_N_DEPTHS; depth++)
    insert_by_cost(in, gcv_type_of_matrix(depth, channels, space), &sorted);
  if (space == GCV_SPACE_GRAY)
    insert_by_cost(in, gcv_type_of_video(GST_VIDEO_FORMAT_GRAY16_BE), &sorted);
  append(outputs, &sorted);
  if (sorted.list.length > 0 && channels == 4)
    gcv_type_list_add(outputs, gcv_type_of_video(space == GCV_SPACE_RGBA ? GST_VIDEO_FORMAT_RGBx
                                                                         : GST_VIDEO_FORMAT_BGRx));
}
