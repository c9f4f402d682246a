#include "common/cpu/row-makers.h"

#include <string.h>

#include "common/rows/avx2.h"
#include "common/rows/vectorized.h"

/* The pixels that the loops take at once, and how many more they may touch. */
#define BLOCK 32
#define OVERRUN 2

struct GcvCpuMixer {
  void (*run)(const GcvCpuMixer *self, const guint8 *first, const guint8 *second, guint8 *out,
              gssize n);
  int in_size, out_size; /* of a pixel */
  const GcvValues *values[3];
  guint8 filler, least_luma;
  GcvVector picks[4];
};

#ifdef __x86_64__
typedef gcv_s32 Words __attribute__((vector_size(32)));
typedef struct {
  Words s32[5];
} Weights;

/* With the weights moved round, so that the step's input `first` comes first. */
GCV_AVX2 GCV_INLINE Weights spread(const GcvValues *values, int first) {
  Weights weights;
  for (int i = 0; i < 5; i++)
    weights.s32[i] = (Words)_mm256_set1_epi32(values->s32[i < 3 ? (first + i) % 3 : i]);
  return weights;
}

GCV_AVX2 GCV_INLINE __m256i pick(const GcvCpuMixer *self, int index, __m256i bytes) {
  return _mm256_shuffle_epi8(bytes, gcv_load_twice(&self->picks[index]));
}

GCV_AVX2 GCV_INLINE __m256i mix(const Weights *weights, __m256i a, __m256i b, __m256i c) {
  return (__m256i)GCV_FIXED_DOT(weights, (Words)a, (Words)b, (Words)c);
}

GCV_AVX2 static void mix_pixels(const GcvCpuMixer *shared, const guint8 *pixels,
                                const guint8 *unused, guint8 *out, gssize n) {
  const GcvCpuMixer self = *shared;
  const Weights weights = spread(self.values[0], 0);
  const gssize four = (gssize)4 * self.in_size;
  for (gssize x = 0; x < n; x += BLOCK, pixels += 8 * four) {
    gcv_prefetch(pixels, GCV_PREFETCH_DISTANCE);
    gcv_prefetch(pixels + 4 * four, GCV_PREFETCH_DISTANCE);
    __m256i mixed[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
      const __m256i bytes = gcv_load_halves(pixels + i * four, pixels + (i + 4) * four);
      mixed[i] = mix(&weights, pick(&self, 0, bytes), pick(&self, 1, bytes), pick(&self, 2, bytes));
    }
    _mm256_storeu_si256((__m256i_u *)(out + x),
                        _mm256_packus_epi16(_mm256_packs_epi32(mixed[0], mixed[1]),
                                            _mm256_packs_epi32(mixed[2], mixed[3])));
  }
}

/* Even and odd pixels share their chroma's products, and the three colours share luma's. */
GCV_AVX2 static void mix_subsampled(const GcvCpuMixer *shared, const guint8 *luma,
                                    const guint8 *chroma, guint8 *out, gssize n) {
  const GcvCpuMixer self = *shared;
  Weights weights[3];
#pragma GCC unroll 3
  for (int c = 0; c < 3; c++) {
    weights[c] = spread(self.values[c], 1);
    weights[c].s32[2] = weights[0].s32[2];
    weights[c].s32[4] = weights[0].s32[4];
  }
  const __m256i filler = _mm256_set1_epi16(self.filler);
  const __m256i least_luma = _mm256_set1_epi8((char)self.least_luma);
  const __m256i evens = _mm256_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14) | _mm256_set1_epi32(-256);
  const __m256i odds = evens | _mm256_set1_epi32(1);
  const gssize four = (gssize)4 * self.out_size;
  for (gssize x = 0; x < n; x += 16, out += 4 * four) {
    gcv_prefetch(luma + x, GCV_PREFETCH_DISTANCE);
    gcv_prefetch(chroma + x, GCV_PREFETCH_DISTANCE);
    gcv_prefetch(out, GCV_PREFETCH_DISTANCE);
    const __m256i lumas = _mm256_max_epu8(gcv_load_twice(luma + x), least_luma);
    const __m256i chromas = gcv_load_twice(chroma + x);
    const __m256i even = _mm256_shuffle_epi8(lumas, evens), odd = _mm256_shuffle_epi8(lumas, odds);
    const __m256i u = _mm256_shuffle_epi8(chromas, evens), v = _mm256_shuffle_epi8(chromas, odds);
    __m256i colors[3];
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
      colors[c] = _mm256_packs_epi32(mix(&weights[c], u, v, even), mix(&weights[c], u, v, odd));
    const __m256i front = _mm256_packus_epi16(colors[0], colors[1]);
    const __m256i back = _mm256_packus_epi16(colors[2], filler);
    const __m256i left = pick(&self, 0, front) | pick(&self, 1, back);
    const __m256i right = pick(&self, 2, front) | pick(&self, 3, back);
    _mm_storeu_si128((__m128i_u *)out, _mm256_castsi256_si128(left));
    _mm_storeu_si128((__m128i_u *)(out + four), _mm256_castsi256_si128(right));
    _mm_storeu_si128((__m128i_u *)(out + 2 * four), _mm256_extracti128_si256(left, 1));
    _mm_storeu_si128((__m128i_u *)(out + 3 * four), _mm256_extracti128_si256(right, 1));
  }
}
#else
#define mix_pixels NULL
#define mix_subsampled NULL
#endif

void gcv_cpu_mixer_run(const GcvCpuMixer *self, const guint8 *first, const guint8 *second,
                       guint8 *out, int width) {
  const gssize done = (gssize)(MAX(width - OVERRUN, 0) / BLOCK) * BLOCK, rest = width - done;
  self->run(self, first, second, out, done);
  guint8 ends[3][(2 * BLOCK + OVERRUN) * GCV_MAX_CHANNELS] = {{0}};
  memcpy(ends[0], first + done * self->in_size, rest * self->in_size);
  if (second)
    memcpy(ends[1], second + done, GST_ROUND_UP_2(rest));
  self->run(self, ends[0], ends[1], ends[2], rest);
  memcpy(out + done * self->out_size, ends[2], rest * self->out_size);
}

static gboolean mixes_bytes(const GcvNode *node, const GcvSchedule *schedule, int stage) {
  return node->kind == GCV_NODE_STEP && node->step.id == GCV_STEP_DOT &&
         node->step.work == GCV_S32 && node->depth == GCV_U8 && node->n_inputs == 3 &&
         node->inputs[0]->depth == GCV_U8 && node->inputs[1]->depth == GCV_U8 &&
         node->inputs[2]->depth == GCV_U8 && !gcv_schedule_find(schedule, stage, node);
}

static gboolean plan_pixels(GcvCpuMixer *self, const GcvNode *node, const GcvSchedule *schedule,
                            int stage, GcvMixerInputs *inputs) {
  int odd_lane = 0;
  inputs->first = gcv_bundle_as_they_lie(node->inputs, 3, schedule, stage);
  if (inputs->first.lanes < 3 ||
      gcv_bundle_choose_making(&inputs->first, schedule, stage, &odd_lane) == GCV_BY_JOINING)
    return FALSE;
  *self = (GcvCpuMixer){mix_pixels, inputs->first.lanes, 1, {&node->values}};
  memset(self->picks, GCV_PICK_ZERO, sizeof self->picks);
  for (int i = 0; i < 3; i++)
    for (int x = 0; x < 4; x++)
      self->picks[i][4 * x] =
          x * self->in_size + gcv_bundle_find_lane(&inputs->first, node->inputs[i]);
  return TRUE;
}

static gboolean doubles(const GcvNode *node) {
  return node->kind == GCV_NODE_REMAP && node->remap.x == GCV_AXIS_DOUBLE;
}

static gboolean shares_luma(const GcvNode *a, const GcvNode *b) {
  return a->inputs[0] == b->inputs[0] && a->inputs[1] == b->inputs[1] &&
         a->inputs[2] == b->inputs[2] && a->values.s32[0] == b->values.s32[0] &&
         a->values.s32[4] == b->values.s32[4];
}

/* `source` counts the three colours, and then the filler. */
static void pick_lane(GcvCpuMixer *self, int lane, int source) {
  for (int x = 0; x < 8; x++)
    self->picks[x / 4 * 2 + source / 2][x % 4 * self->out_size + lane] =
        source % 2 * 8 + x % 2 * 4 + x / 2;
}

/* OpenCV raises luma to black first, which is not worth a pass of its own. */
static const GcvNode *take_floor(GcvCpuMixer *self, const GcvNode *luma,
                                 const GcvSchedule *schedule, int stage) {
  if (luma->kind != GCV_NODE_STEP || luma->step.id != GCV_STEP_MAX ||
      gcv_schedule_find(schedule, stage, luma) || luma->inputs[0]->depth != GCV_U8 ||
      luma->inputs[1]->depth != GCV_U8 || luma->inputs[1]->kind != GCV_NODE_CONSTANT)
    return luma;
  self->least_luma = *(const guint8 *)&luma->inputs[1]->values;
  return luma->inputs[0];
}

static gboolean plan_subsampled(GcvCpuMixer *self, const GcvBundle *bundle,
                                const GcvSchedule *schedule, int stage, GcvMixerInputs *inputs) {
  *self = (GcvCpuMixer){mix_subsampled, 1, bundle->lanes};
  memset(self->picks, GCV_PICK_ZERO, sizeof self->picks);
  const GcvNode *lead = NULL;
  int n_colors = 0;
  for (int lane = 0; lane < bundle->lanes; lane++) {
    const GcvNode *node = bundle->nodes[lane];
    if (!node || node->kind == GCV_NODE_CONSTANT) {
      self->filler = node ? *(const guint8 *)&node->values : 0;
      pick_lane(self, lane, 3);
      continue;
    }
    lead = lead ? lead : node;
    if (n_colors == 3 || !mixes_bytes(node, schedule, stage) || !shares_luma(lead, node))
      return FALSE;
    self->values[n_colors] = &node->values;
    pick_lane(self, lane, n_colors++);
  }
  if (n_colors < 3)
    return FALSE;
  const GcvNode *u = lead->inputs[1], *v = lead->inputs[2];
  if (!doubles(u) || !doubles(v) || u->remap.y != v->remap.y ||
      gcv_schedule_find(schedule, stage, u) || gcv_schedule_find(schedule, stage, v))
    return FALSE;
  *inputs = (GcvMixerInputs){gcv_bundle_of(take_floor(self, lead->inputs[0], schedule, stage)),
                             {2, {u->inputs[0], v->inputs[0]}},
                             u->remap.y};
  return TRUE;
}

GcvCpuMixer *gcv_cpu_mixer_new(const GcvBundle *bundle, const GcvSchedule *schedule, int stage,
                               GcvMixerInputs *inputs) {
  GcvCpuMixer mixer;
  const GcvNode *lead = gcv_bundle_lead(bundle);
  *inputs = (GcvMixerInputs){0};
  const gboolean fits =
      gcv_has_avx2() &&
      (bundle->lanes > 1 ? plan_subsampled(&mixer, bundle, schedule, stage, inputs)
                         : mixes_bytes(lead, schedule, stage) &&
                               plan_pixels(&mixer, lead, schedule, stage, inputs));
  return fits ? g_memdup2(&mixer, sizeof mixer) : NULL;
}
