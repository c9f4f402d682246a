#include "common/cpu/step.h"

#include "common/cpu/samples.h"
#include "common/cpu/vectorized.h"

/* 8-bit frames skip the rows in the working type. */
typedef enum { ROWS_OF_WORK, ROWS_OF_BYTES, BYTES_AND_CONSTANT } Rows;

typedef void (*Loop)(Rows rows, const GcvValues *values, const void *a, const void *b,
                     const void *c, void *out, int n);

#define BYTES(row) ((const gcv_u8 *)(row))
#define DEFINE_LOOP(name, work)                                                                    \
  GCV_VECTORIZED static void loop_##name##_##work(                                                 \
      Rows rows, const GcvValues *values, const void *restrict a, const void *restrict b,          \
      const void *restrict c, void *restrict out, int n) {                                         \
    const GcvValues v = *values;                                                                   \
    if (rows == ROWS_OF_WORK) {                                                                    \
      for (int x = 0; x < n; x++)                                                                  \
        ((gcv_##work *)out)[x] =                                                                   \
            gcv_##name##_##work(&v, ((const gcv_##work *)a)[x], ((const gcv_##work *)b)[x],        \
                                ((const gcv_##work *)c)[x]);                                       \
    } else if (rows == ROWS_OF_BYTES) {                                                            \
      for (int x = 0; x < n; x++)                                                                  \
        ((gcv_u8 *)out)[x] =                                                                       \
            gcv_u8_from_##work(gcv_##name##_##work(&v, BYTES(a)[x], BYTES(b)[x], BYTES(c)[x]));    \
    } else {                                                                                       \
      const gcv_##work constant = *(const gcv_##work *)b;                                          \
      for (int x = 0; x < n; x++)                                                                  \
        ((gcv_u8 *)out)[x] =                                                                       \
            gcv_u8_from_##work(gcv_##name##_##work(&v, BYTES(a)[x], constant, BYTES(c)[x]));       \
    }                                                                                              \
  }

#define FOR_INTEGER(X, name) X(name, s32)
#define FOR_SINGLE(X, name) X(name, f32)
#define FOR_REAL(X, name) X(name, f32) X(name, f64)
#define FOR_ANY(X, name) X(name, s32) FOR_REAL(X, name)

#define DEFINE_LOOPS(ID, name, types) FOR_##types(DEFINE_LOOP, name)
GCV_STEPS(DEFINE_LOOPS)

typedef struct {
  Loop s32, f32, f64;
} Loops;

#define LIST_LOOP(name, work) .work = loop_##name##_##work,
#define LIST_LOOPS(ID, name, types) {FOR_##types(LIST_LOOP, name)},
static const Loops loops[GCV_N_STEPS] = {GCV_STEPS(LIST_LOOPS)};

static Rows choose_rows(const GcvNode *node) {
  Rows rows = node->depth == GCV_U8 ? ROWS_OF_BYTES : ROWS_OF_WORK;
  for (int i = 0; i < node->n_inputs && rows != ROWS_OF_WORK; i++) {
    const GcvNode *input = node->inputs[i];
    if (i == 1 && input->kind == GCV_NODE_CONSTANT && input->depth == node->step.work)
      rows = BYTES_AND_CONSTANT;
    else if (input->depth != GCV_U8)
      rows = ROWS_OF_WORK;
  }
  return rows;
}

void gcv_cpu_step(const GcvNode *node, const void *const *inputs, void *out, guint8 *spare) {
  const GcvDepth work = node->step.work;
  const Loops *choices = &loops[node->step.id];
  const Loop loop = work == GCV_S32 ? choices->s32 : work == GCV_F32 ? choices->f32 : choices->f64;
  const Rows rows = choose_rows(node);
  const gsize spare_row = node->width * sizeof(double);

  const void *in[GCV_MAX_NODE_INPUTS] = {inputs[0]};
  for (int i = 0; i < GCV_MAX_NODE_INPUTS; i++) {
    in[i] = i < node->n_inputs ? inputs[i] : in[0];
    if (i < node->n_inputs && rows == ROWS_OF_WORK && node->inputs[i]->depth != work) {
      gcv_samples_convert(spare, work, inputs[i], node->inputs[i]->depth, node->width);
      in[i] = spare;
      spare += spare_row;
    }
  }

  const gboolean narrows = rows == ROWS_OF_WORK && node->depth != work;
  loop(rows, &node->values, in[0], in[1], in[2], narrows ? spare : out, node->width);
  if (narrows)
    gcv_samples_convert(out, node->depth, spare, work, node->width);
}
