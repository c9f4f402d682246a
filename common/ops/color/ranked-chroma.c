#include "common/ops/color/color.h"

#include "common/graph/mix.h"

/* Three fields of ten bits fit, which is all that P010 has. */
#define FIELD_BITS 10

static int spare_bits(GcvDepth depth) {
  return depth == GCV_U8 ? 0 : 16 - FIELD_BITS;
}

static const GcvNode *shift_right(const GcvNode *node, int bits) {
  const GcvValues values = {.s32 = {1, 0, 0, 0, bits}};
  return bits ? gcv_color_step(GCV_STEP_DOT, GCV_S32, GCV_S32, &values, (GcvColor){{node}}) : node;
}

const GcvNode *gcv_node_ranks(const GcvImage *in, int grid) {
  GcvColor fields;
  for (int c = 0; c < 3; c++) {
    const GcvNode *node = in->channels[c];
    if (c == 0)
      node = gcv_node_subsample(node, in->format, grid);
    else if (grid == 0)
      node = gcv_node_upsample(node, in->format, c);
    fields.channels[c] = shift_right(node, spare_bits(node->depth));
  }
  return gcv_mix_fixed(fields, (GcvMix){{1 << 2 * FIELD_BITS, 1 << FIELD_BITS, 1}}, 0, GCV_S32);
}

double gcv_rank_of_color(const double color[3], GcvDepth depth) {
  int rank = 0;
  for (int c = 0; c < 3; c++)
    rank = rank << FIELD_BITS |
           (int)lrint(CLAMP(color[c], 0, gcv_depths[depth].max)) >> spare_bits(depth);
  return rank;
}

void gcv_chroma_from_ranks(const GcvNode *ranks, int grid, GcvImage *out) {
  const GcvDepth depth = out->format->type->depth;
  const int spare = spare_bits(depth);
  for (int c = 1; c < 3; c++) {
    const GcvNode *field = gcv_step_with_number(
        GCV_STEP_AND, depth, shift_right(ranks, (2 - c) * FIELD_BITS), (1 << FIELD_BITS) - 1);
    if (spare)
      field = gcv_mix_fixed((GcvColor){{field}}, (GcvMix){{1 << spare}}, 0, depth);
    out->channels[c] = grid == 0 ? gcv_node_subsample(field, out->format, c) : field;
  }
}
