/* The steps that most deep video takes, straight from and to its rows. */
#include "common/cpu/row-makers.h"

#include "common/rows/vectorized.h"

/* X(step, its name, working type, the inputs' type, the result's) */
#define DEEP_STEPS(X)                                                                              \
  X(UNPACK_FIELD, unpack_field, s32, s32, u16)                                                     \
  X(ROUND_TO_FIELD, round_to_field, s32, u16, u16)                                                 \
  X(SWAP_16, swap_16, s32, u16, u16)                                                               \
  X(PACK_FIELDS, pack_fields, s32, u16, s32)                                                       \
  X(SCALE, scale, f32, u16, u8)                                                                    \
  X(SCALE, scale, f32, u16, u16)                                                                   \
  X(SCALE, scale, f32, u8, u16)                                                                    \
  X(CLAMPED_DOT, clamped_dot, f32, u16, u8)                                                        \
  X(CLAMPED_DOT, clamped_dot, f32, u8, u16)

/* The fields' steps give nothing that needs saturating. */
#define NARROW_s32(to, value) ((gcv_##to)(value))
#define NARROW_f32(to, value) gcv_##to##_from_f32(value)

#define DEFINE_LOOP(ID, name, work, from, to)                                                      \
  GCV_VECTORIZED static void name##_##from##_##to(const GcvValues *values, const void *a,          \
                                                  const void *b, const void *c,                    \
                                                  void *restrict out, int n) {                     \
    const GcvValues v = *values;                                                                   \
    for (int x = 0; x < n; x++)                                                                    \
      ((gcv_##to *)out)[x] = NARROW_##work(to, gcv_##name##_##work(&v, ((const gcv_##from *)a)[x], \
                                                                   ((const gcv_##from *)b)[x],     \
                                                                   ((const gcv_##from *)c)[x]));   \
  }
DEEP_STEPS(DEFINE_LOOP)

/* With no shift, the compiler keeps to lanes of 16 bits. */
GCV_VECTORIZED static void unpack_low_bits(const GcvValues *values, const void *a, const void *b,
                                           const void *c, void *restrict out, int n) {
  const GcvValues v = {.s32 = {0, values->s32[1], values->s32[2]}};
  for (int x = 0; x < n; x++)
    ((gcv_u16 *)out)[x] = (gcv_u16)gcv_unpack_field_s32(&v, ((const gcv_u16 *)a)[x], 0, 0);
}

#define LIST_LOOP(ID, name, work, from, to)                                                        \
  {GCV_STEP_##ID, #work, #from, #to, name##_##from##_##to},
static const struct {
  GcvStep step;
  const char *work, *from, *to;
  GcvDeepLoop loop;
} loops[] = {DEEP_STEPS(LIST_LOOP)};

static gboolean is_named(GcvDepth depth, const char *name) {
  return g_str_equal(gcv_depths[depth].name, name);
}

GcvDeepLoop gcv_find_deep_loop(const GcvNode *node, const GcvStepInput *inputs) {
  if (node->step.id == GCV_STEP_UNPACK_FIELD && node->values.s32[0] == 0 &&
      inputs[0].depth == GCV_U16 && node->depth == GCV_U16)
    return unpack_low_bits;
  for (int i = 1; i < node->n_inputs; i++)
    if (inputs[i].depth != inputs[0].depth)
      return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(loops); i++)
    if (loops[i].step == node->step.id && is_named(node->step.work, loops[i].work) &&
        is_named(inputs[0].depth, loops[i].from) && is_named(node->depth, loops[i].to))
      return loops[i].loop;
  return NULL;
}
