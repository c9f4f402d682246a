#include "common/plan/packing.h"

#include "common/graph/window.h"

#define WORD_ALPHA_BITS 2

/* Where a channel's bits lie in memory, and what one of them is worth in a graph. */
typedef struct {
  int lowest, bits, gain;
} Field;

static Field field_of(const GcvType *type, int channel) {
  const int spare = gcv_type_spare_bits(type);
  if (type->packing != GCV_PACKING_WORDS)
    return (Field){type->shift, type->bits, 1 << spare};
  const int lowest = gcv_type_position(type, channel) * type->bits;
  /* Opaque equals the colours' white. */
  const int white = ((1 << type->bits) - 1) << spare;
  return channel < 3 ? (Field){lowest, type->bits, 1 << spare}
                     : (Field){lowest, WORD_ALPHA_BITS, white / ((1 << WORD_ALPHA_BITS) - 1)};
}

static int largest(Field field) {
  return (1 << field.bits) - 1;
}

/* Whether memory holds a sample anywhere but where a graph has it. */
static gboolean is_displaced(const GcvType *type) {
  return gcv_type_spare_bits(type) != type->shift;
}

static gboolean is_step(const GcvNode *node, GcvStep step) {
  return node->kind == GCV_NODE_STEP && node->step.id == step;
}

static const GcvNode *in_byte_order(const GcvNode *node, const GcvType *type) {
  if (!type->is_big_endian)
    return node;
  return gcv_node_step(node->depth == GCV_U16 ? GCV_STEP_SWAP_16 : GCV_STEP_SWAP_32, GCV_S32,
                       node->depth, NULL, node, NULL, NULL);
}

GcvImage gcv_image_of_frame(GcvGraph *graph, int frame, const GcvFormat *format) {
  const GcvType *type = format->type;
  GcvImage image = {.format = format};
  const GcvNode *loaded = NULL;
  for (int c = 0; c < type->channels; c++) {
    if (c == 0 || type->packing != GCV_PACKING_WORDS)
      loaded = in_byte_order(gcv_node_input(graph, frame, format, c), type);
    image.channels[c] = loaded;
    if (!is_displaced(type))
      continue;
    const Field field = field_of(type, c);
    const GcvValues values = {.s32 = {field.lowest, largest(field), field.gain}};
    image.channels[c] =
        gcv_node_step(GCV_STEP_UNPACK_FIELD, GCV_S32, GCV_U16, &values, loaded, NULL, NULL);
  }
  return image;
}

static gboolean only_moves(const GcvNode *node) {
  return node->kind == GCV_NODE_REMAP
             ? node->n_inputs == 1
             : node->kind == GCV_NODE_WINDOW && node->window->shape.form == GCV_WINDOW_TRANSPOSE;
}

static const GcvNode *before_moves(const GcvNode *node) {
  while (only_moves(node))
    node = node->inputs[0];
  return node;
}

static const GcvNode *round_to_field(const GcvNode *node, Field field, int gain) {
  const int levels = field.bits == WORD_ALPHA_BITS ? largest(field) : 1 << field.bits;
  const GcvValues values = {.s32 = {levels, largest(field), gain}};
  if (node->kind == GCV_NODE_CONSTANT) {
    guint16 sample = 0;
    memcpy(&sample, &node->values, sizeof sample);
    return gcv_node_constant(node, GCV_U16, gcv_round_to_field_s32(&values, sample, 0, 0));
  }
  /* Rounding twice is rounding once. */
  if (is_step(node, GCV_STEP_ROUND_TO_FIELD) && node->values.s32[1] == largest(field))
    node = node->inputs[0];
  return gcv_node_step(GCV_STEP_ROUND_TO_FIELD, GCV_S32, GCV_U16, &values, node, NULL, NULL);
}

void gcv_image_round(GcvImage *image, const GcvImage *before) {
  const GcvType *type = image->format->type;
  for (int c = 0; gcv_type_spare_bits(type) && c < type->channels; c++) {
    const Field field = field_of(type, c);
    if (type != before->format->type ||
        before_moves(image->channels[c]) != before_moves(before->channels[c]))
      image->channels[c] = round_to_field(image->channels[c], field, field.gain);
  }
}

/* The load, if a channel has only moved since it was unpacked from the same place in memory. */
static const GcvNode *find_load(const GcvNode *node, const GcvType *type, int channel) {
  node = before_moves(node);
  if (is_displaced(type)) {
    if (!is_step(node, GCV_STEP_UNPACK_FIELD) ||
        node->values.s32[0] != field_of(type, channel).lowest)
      return NULL;
    node = node->inputs[0];
  }
  if (type->is_big_endian) {
    if (!is_step(node, GCV_STEP_SWAP_16) && !is_step(node, GCV_STEP_SWAP_32))
      return NULL;
    node = node->inputs[0];
  }
  if (node->kind != GCV_NODE_INPUT)
    return NULL;
  const GcvType *from = node->input.format->type;
  return from->packing == type->packing && from->bits == type->bits && from->shift == type->shift
             ? node
             : NULL;
}

static const GcvNode *move_like(const GcvNode *load, const GcvNode *model) {
  if (!only_moves(model))
    return load;
  const GcvNode *node = move_like(load, model->inputs[0]);
  return model->kind == GCV_NODE_REMAP
             ? gcv_node_remap(node, model->remap.x, model->remap.y, model->width, model->height)
             : gcv_node_transpose(node);
}

static gboolean move_alike(const GcvNode *a, const GcvNode *b) {
  for (; only_moves(a) && only_moves(b); a = a->inputs[0], b = b->inputs[0])
    if (a->kind != b->kind ||
        (a->kind == GCV_NODE_REMAP && (a->remap.x != b->remap.x || a->remap.y != b->remap.y)))
      return FALSE;
  return !only_moves(a) && !only_moves(b);
}

static const GcvNode *pack_sample(const GcvNode *node, const GcvType *type, int channel) {
  const GcvNode *load = find_load(node, type, channel);
  if (load)
    return move_like(load, node);
  return in_byte_order(is_displaced(type) ? round_to_field(node, field_of(type, channel), 1) : node,
                       type);
}

static const GcvNode *pack_word(const GcvImage *image) {
  const GcvType *type = image->format->type;
  const GcvNode *const *in = image->channels;
  const GcvNode *load = find_load(in[0], type, 0);
  gboolean is_whole = load && load->input.format->type == type;
  for (int c = 1; is_whole && c < type->channels; c++)
    is_whole = find_load(in[c], type, c) == load && move_alike(in[0], in[c]);
  if (is_whole)
    return move_like(load, in[0]);

  GcvValues fields = {0};
  for (int c = 0; c < 3; c++) {
    fields.s32[2 * c] = gcv_type_spare_bits(type);
    fields.s32[2 * c + 1] = field_of(type, c).lowest;
  }
  const GcvNode *word =
      gcv_node_step(GCV_STEP_PACK_FIELDS, GCV_S32, GCV_S32, &fields, in[0], in[1], in[2]);
  /* Converters copy padding into alpha. */
  if (gcv_type_position(type, 3) >= 0) {
    const GcvNode *alpha = type->has_alpha ? in[3] : gcv_node_constant(word, GCV_U16, G_MAXUINT16);
    const GcvValues top = {.s32 = {0, 0, 16 - WORD_ALPHA_BITS, 32 - WORD_ALPHA_BITS}};
    word = gcv_node_step(GCV_STEP_PACK_FIELDS, GCV_S32, GCV_S32, &top, word, alpha, word);
  }
  return in_byte_order(word, type);
}

void gcv_image_prepare_to_store(GcvImage *image) {
  const GcvType *type = image->format->type;
  if (type->packing == GCV_PACKING_WORDS)
    *image = (GcvImage){image->format, {pack_word(image)}};
  else if (is_displaced(type) || type->is_big_endian)
    for (int c = 0; c < type->channels; c++)
      image->channels[c] = pack_sample(image->channels[c], type, c);
}
