/* Filters rows across with shuffles. Each takes 16 bytes of the source to a group of results, and
 * is worked out once. Samples are unsigned and of 8 or 16 bits, unless they are only copied. */
#include <string.h>

#include "common/ops/geometry/resize-private.h"
#include "common/rows/avx2.h"
#include "common/rows/rows.h"
#include "common/rows/vectorized.h"

#define WORDS (GCV_VECTOR_SIZE / 4)

/* One tap of two groups, or in fixed point two taps. */
typedef struct {
  guint8 picks[2][GCV_VECTOR_SIZE];
  union {
    gcv_f32 reals[2][WORDS];
    gcv_s16 pairs[2][WORDS][2];
  };
} Shuffle;

struct GcvResizeShuffles {
  int method;
  int n_steps, n_pairs; /* for each pair of groups, and of those */
  int group_bytes;      /* of results */
  Shuffle *shuffles;
  gcv_u32 (*starts)[2]; /* of each shuffle's sources */
};

/* Copying treats each byte of a pixel as a channel. */
typedef struct {
  const GcvResizeTable *table;
  const GcvResizeEntry *entries;
  int lanes, size, taps_in_step;
  int n_results, row_bytes;
} Layout;

static Layout layout_of(const GcvRoutine *routine) {
  const GcvResizeTable *table = routine->parameters;
  const int pixel_size = gcv_cpu_pixel_size(routine);
  const int lanes = table->method == GCV_RESIZE_COPY ? pixel_size : routine->n_inputs;
  return (Layout){table,
                  routine->table,
                  lanes,
                  pixel_size / lanes,
                  table->method == GCV_RESIZE_BYTES ? 2 : 1,
                  (table->x.last_target + 1) * lanes,
                  routine->inputs[0]->width * pixel_size};
}

static gboolean can_shuffle(const GcvRoutine *routine) {
  const Layout layout = layout_of(routine);
  return gcv_has_avx2() && layout.row_bytes >= GCV_VECTOR_SIZE &&
         (layout.table->method == GCV_RESIZE_COPY || routine->depth == GCV_U8 ||
          (routine->depth == GCV_U16 && gcv_weighing_depth(GCV_U16) == GCV_F32));
}

static gsize most_shuffles(const Layout *layout) {
  return (gsize)gcv_divide_up(layout->n_results, 2) * layout->table->x.taps / layout->taps_in_step;
}

gsize gcv_resize_shuffles_size(const GcvRoutine *routine) {
  const Layout layout = layout_of(routine);
  return can_shuffle(routine)
             ? GCV_CACHE_LINE + most_shuffles(&layout) * (sizeof(Shuffle) + sizeof(gcv_u32[2]))
             : 0;
}

/* Results past the row's end repeat the last. Returns FALSE if the sources lie too far apart. */
static gboolean plan_group(const Layout *layout, int first_result, int count, int step,
                           Shuffle *shuffle, int half, gcv_u32 *start) {
  const GcvResizeAxis *axis = &layout->table->x;
  const int method = layout->table->method, pitch = method == GCV_RESIZE_COPY ? 1 : 4;
  int sources[GCV_VECTOR_SIZE], lowest = layout->row_bytes - GCV_VECTOR_SIZE;
  memset(sources, -1, sizeof sources);
  for (int i = 0; i < count; i++) {
    const int result = MIN(first_result + i, layout->n_results - 1), x = result / layout->lanes;
    for (int k = 0; k < layout->taps_in_step; k++) {
      const int tap = step * layout->taps_in_step + k;
      const int pixel = gcv_resize_clamp(axis, layout->entries[x].s32 + tap);
      const int source = (pixel * layout->lanes + result % layout->lanes) * layout->size;
      for (int byte = 0; byte < layout->size; byte++)
        sources[i * pitch + 2 * k + byte] = source + byte;
      lowest = MIN(lowest, source);
      const GcvResizeEntry weight = layout->entries[gcv_resize_weights(axis, tap) + x];
      if (method == GCV_RESIZE_BYTES)
        shuffle->pairs[half][i][k] = (gcv_s16)weight.s32;
      else if (method != GCV_RESIZE_COPY)
        shuffle->reals[half][i] = weight.f32;
    }
  }
  *start = lowest;
  for (int i = 0; i < GCV_VECTOR_SIZE; i++) {
    if (sources[i] - lowest >= GCV_VECTOR_SIZE)
      return FALSE;
    shuffle->picks[half][i] = sources[i] < 0 ? GCV_PICK_ZERO : sources[i] - lowest;
  }
  return TRUE;
}

static gboolean plan_groups(const Layout *layout, int count, GcvResizeShuffles *self) {
  self->n_pairs = gcv_divide_up(layout->n_results, 2 * count);
  self->group_bytes = count * (self->method == GCV_RESIZE_COPY ? 1 : 4);
  for (int i = 0; i < self->n_pairs * self->n_steps; i++)
    for (int half = 0; half < 2; half++)
      if (!plan_group(layout, (i / self->n_steps * 2 + half) * count, count, i % self->n_steps,
                      &self->shuffles[i], half, &self->starts[i][half]))
        return FALSE;
  return TRUE;
}

const GcvResizeShuffles *gcv_resize_shuffles_init(const GcvRoutine *routine, void *room) {
  G_STATIC_ASSERT(sizeof(GcvResizeShuffles) <= GCV_CACHE_LINE);
  if (!can_shuffle(routine))
    return NULL;
  const Layout layout = layout_of(routine);
  GcvResizeShuffles *self = room;
  self->method = layout.table->method;
  self->n_steps = layout.table->x.taps / layout.taps_in_step;
  self->shuffles = (Shuffle *)((guint8 *)room + GCV_CACHE_LINE);
  self->starts = (gcv_u32(*)[2])(self->shuffles + most_shuffles(&layout));
  /* One result always fits. */
  int count = self->method == GCV_RESIZE_COPY ? GCV_VECTOR_SIZE : WORDS;
  while (!plan_groups(&layout, count, self))
    count--;
  return self;
}

#ifdef __x86_64__
GCV_AVX2 GCV_INLINE void run_steps(GcvResizeShuffles self, int method, int n_steps,
                                   const guint8 *source, guint8 *out) {
  for (int pair = 0; pair < self.n_pairs; pair++, out += (gssize)2 * self.group_bytes) {
    __m256i totals = {0};
    gcv_prefetch(source + (*self.starts)[0], GCV_PREFETCH_DISTANCE / 2);
    for (int step = 0; step < n_steps; step++, self.shuffles++, self.starts++) {
      const __m256i weights = gcv_load_32(self.shuffles->pairs);
      const __m256i samples = _mm256_shuffle_epi8(
          gcv_load_halves(source + (*self.starts)[0], source + (*self.starts)[1]),
          gcv_load_32(self.shuffles->picks));
      if (method == GCV_RESIZE_COPY)
        totals = samples;
      else if (method == GCV_RESIZE_BYTES)
        totals = _mm256_add_epi32(totals, _mm256_madd_epi16(samples, weights));
      else
        totals = (__m256i)((__m256)totals + _mm256_cvtepi32_ps(samples) * (__m256)weights);
    }
    gcv_store_halves(out, out + self.group_bytes, totals);
  }
}

GCV_AVX2 void gcv_resize_shuffles_run(const GcvResizeShuffles *self, const guint8 *source,
                                      void *out) {
  if (self->method == GCV_RESIZE_COPY)
    run_steps(*self, GCV_RESIZE_COPY, 1, source, out);
  else if (self->method != GCV_RESIZE_BYTES)
    run_steps(*self, GCV_RESIZE_REALS, self->n_steps, source, out);
  else if (self->n_steps == 1)
    run_steps(*self, GCV_RESIZE_BYTES, 1, source, out);
  else if (self->n_steps == 2)
    run_steps(*self, GCV_RESIZE_BYTES, 2, source, out);
  else
    run_steps(*self, GCV_RESIZE_BYTES, self->n_steps, source, out);
}
#else
void gcv_resize_shuffles_run(const GcvResizeShuffles *self, const guint8 *source, void *out) {
  g_assert_not_reached();
}
#endif
