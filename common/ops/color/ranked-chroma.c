#include "common/ops/color/color.h"

#include "common/graph/mix.h"

/* Three fields of ten bits fit one rank. Deeper video takes a rank for U and another for V, each
 * below luma. */
#define FIELD_BITS 10
#define DEEP_LUMA_ZERO 32768

static gboolean is_deep(const GcvType *type) {
  return type->bits > FIELD_BITS;
}

int gcv_count_rankings(const GcvType *type) {
  return is_deep(type) ? 2 : 1;
}

static int spare_bits(GcvDepth depth) {
  return depth == GCV_U8 ? 0 : 16 - FIELD_BITS;
}

static const GcvNode *shift_right(const GcvNode *node, int bits) {
  const GcvValues values = {.s32 = {1, 0, 0, 0, bits}};
  return bits ? gcv_color_step(GCV_STEP_DOT, GCV_S32, GCV_S32, &values, (GcvColor){{node}}) : node;
}

static const GcvNode *on_grid(const GcvImage *in, int channel, int grid) {
  const GcvNode *node = in->channels[channel];
  if (channel == 0)
    return gcv_node_subsample(node, in->format, grid);
  return grid == 0 ? gcv_node_upsample(node, in->format, channel) : node;
}

const GcvNode *gcv_node_ranks(const GcvImage *in, int grid, int ranking) {
  if (is_deep(in->format->type)) {
    const GcvNode *luma =
        gcv_step_with_number(GCV_STEP_SUBTRACT, GCV_S32, on_grid(in, 0, grid), DEEP_LUMA_ZERO);
    return gcv_mix_fixed((GcvColor){{luma, on_grid(in, 1 + ranking, grid)}}, (GcvMix){{1 << 16, 1}},
                         0, GCV_S32);
  }
  GcvColor fields;
  for (int c = 0; c < 3; c++)
    fields.channels[c] = shift_right(on_grid(in, c, grid), spare_bits(in->format->type->depth));
  return gcv_mix_fixed(fields, (GcvMix){{1 << 2 * FIELD_BITS, 1 << FIELD_BITS, 1}}, 0, GCV_S32);
}

double gcv_rank_of_color(const double color[3], const GcvType *type, int ranking) {
  int samples[3], rank = 0;
  for (int c = 0; c < 3; c++) {
    samples[c] = (int)lrint(CLAMP(color[c], 0, gcv_depths[type->depth].max));
    rank = rank << FIELD_BITS | samples[c] >> spare_bits(type->depth);
  }
  return is_deep(type) ? ldexp(samples[0] - DEEP_LUMA_ZERO, 16) + samples[1 + ranking] : rank;
}

void gcv_chroma_from_ranks(const GcvNode *const *ranks, int grid, GcvImage *out) {
  const GcvType *type = out->format->type;
  for (int c = 1; c < 3; c++) {
    const GcvValues values = is_deep(type)
                                 ? (GcvValues){.s32 = {0, G_MAXUINT16, 1}}
                                 : (GcvValues){.s32 = {(2 - c) * FIELD_BITS, (1 << FIELD_BITS) - 1,
                                                       1 << spare_bits(type->depth)}};
    const GcvNode *field = gcv_node_step(GCV_STEP_UNPACK_FIELD, GCV_S32, type->depth, &values,
                                         ranks[is_deep(type) ? c - 1 : 0], NULL, NULL);
    out->channels[c] = grid == 0 ? gcv_node_subsample(field, out->format, c) : field;
  }
}
