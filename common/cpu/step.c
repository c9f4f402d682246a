#include "common/cpu/row-makers.h"

#include <string.h>

#include "common/rows/rows.h"
#include "common/rows/samples.h"
#include "common/rows/vectorized.h"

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

/* Samples converted at a time, which keeps them in the nearest cache. */
#define CHUNK 512

struct GcvCpuStep {
  void (*run)(const GcvCpuStep *self, const void *const *rows, void *out, int n);
  GcvDeepLoop deep_loop;
  const GcvNode *node;
  GcvStepInput inputs[GCV_MAX_STEP_INPUTS];
  GcvDepth work;
  Loop loop;
  Rows rows;
};

static void run_in_work(const GcvCpuStep *self, const void *const *rows, void *out, int n) {
  const GcvNode *node = self->node;
  _Alignas(GCV_CACHE_LINE) double converted[GCV_MAX_STEP_INPUTS][CHUNK], results[CHUNK];
  for (gssize x = 0; x < n; x += CHUNK) {
    const int length = MIN(n - (int)x, CHUNK);
    const void *in[GCV_MAX_STEP_INPUTS] = {NULL};
    for (int i = 0; i < node->n_inputs; i++) {
      const GcvDepth depth = self->inputs[i].depth;
      const void *samples = (const guint8 *)rows[i] + x * gcv_depths[depth].size;
      in[i] = depth == self->work ? samples : converted[i];
      if (depth != self->work)
        gcv_samples_convert(converted[i], self->work, samples, depth, length);
    }
    void *to = (guint8 *)out + x * gcv_depths[node->depth].size;
    const gboolean narrows = node->depth != self->work;
    self->loop(ROWS_OF_WORK, &node->values, in[0], in[node->n_inputs > 1],
               in[node->n_inputs > 2 ? 2 : 0], narrows ? results : to, length);
    if (narrows)
      gcv_samples_convert(to, node->depth, results, self->work, length);
  }
}

static void run_on_bytes(const GcvCpuStep *self, const void *const *rows, void *out, int n) {
  const int last = self->node->n_inputs - 1;
  self->loop(self->rows, &self->node->values, rows[0], rows[MIN(last, 1)], rows[last == 2 ? 2 : 0],
             out, n);
}

static void run_cast(const GcvCpuStep *self, const void *const *rows, void *out, int n) {
  gcv_samples_convert(out, self->node->depth, rows[0], self->inputs[0].depth, n);
}

/* Differences of bytes wrap as the step's range does, and the compiler keeps them bytes. */
GCV_VECTORIZED static void run_in_range(const GcvCpuStep *self, const void *const *rows,
                                        void *restrict out, int n) {
  const guint8 lower = self->node->values.s32[0], span = self->node->values.s32[1] - lower;
  const guint8 *samples = rows[0], *kept = rows[1];
  for (int x = 0; x < n; x++)
    ((guint8 *)out)[x] = kept[x] & ((guint8)(samples[x] - lower) <= span ? 255 : 0);
}

/* Whether the step only takes integers to another depth. */
static gboolean is_cast(const GcvCpuStep *self) {
  const GcvNode *node = self->node;
  const GcvValues neutral = gcv_real_values(node->step.work, 1, 0, 0);
  /* The working type may round an s32, but only beyond the range of the narrow depths. */
  return MIN(self->inputs[0].depth, node->depth) < GCV_S32 &&
         !gcv_depth_is_real(self->inputs[0].depth) &&
         (node->step.id == GCV_STEP_COPY ||
          (node->step.id == GCV_STEP_SCALE &&
           memcmp(node->values.s32, neutral.s32, sizeof neutral.s32) == 0));
}

static Rows choose_rows(const GcvCpuStep *self) {
  const GcvNode *node = self->node;
  Rows rows = node->depth == GCV_U8 ? ROWS_OF_BYTES : ROWS_OF_WORK;
  for (int i = 0; i < node->n_inputs && rows != ROWS_OF_WORK; i++) {
    const GcvStepInput *input = &self->inputs[i];
    if (input->depth != GCV_U8)
      rows = i == 1 && input->constant && input->depth == node->step.work ? BYTES_AND_CONSTANT
                                                                          : ROWS_OF_WORK;
  }
  return rows;
}

GcvCpuStep *gcv_cpu_step_new(const GcvNode *node, const GcvStepInput *inputs) {
  GcvCpuStep *self = g_new0(GcvCpuStep, 1);
  self->node = node;
  self->deep_loop = gcv_find_deep_loop(node, inputs);
  memcpy(self->inputs, inputs, node->n_inputs * sizeof *inputs);
  self->rows = choose_rows(self);

  const GcvStep id = node->step.id;
  const gboolean compares = id == GCV_STEP_EQUAL || id == GCV_STEP_UNEQUAL || id == GCV_STEP_LESS ||
                            id == GCV_STEP_AT_MOST;
  const GcvDepth work = self->work =
      compares && self->rows == ROWS_OF_BYTES ? GCV_S32 : node->step.work;
  self->loop = work == GCV_S32 ? loops[id].s32 : work == GCV_F32 ? loops[id].f32 : loops[id].f64;

  if (is_cast(self))
    self->run = run_cast;
  else if (id == GCV_STEP_IN_RANGE && work == GCV_S32 && self->rows == ROWS_OF_BYTES &&
           (gcv_u32)(node->values.s32[0] | node->values.s32[1]) <= G_MAXUINT8)
    self->run = run_in_range;
  else
    self->run = self->rows == ROWS_OF_WORK ? run_in_work : run_on_bytes;
  return self;
}

void gcv_cpu_step_free(GcvCpuStep *step) {
  g_free(step);
}

void gcv_cpu_step_run(const GcvCpuStep *step, const void *const *rows, void *out, int n) {
  const int last = step->node->n_inputs - 1;
  if (step->deep_loop)
    step->deep_loop(&step->node->values, rows[0], rows[MIN(last, 1)], rows[last], out, n);
  else
    step->run(step, rows, out, n);
}
