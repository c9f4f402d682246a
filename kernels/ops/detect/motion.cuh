/* Updates each pixel's background, and counts those that moved. Blocks stride over the frame. */
#include "cursor.cuh"
#include "emit.cuh"
#include "input.cuh"
#include "together.cuh"

#define GCV_IS_MIXTURE (GCV_MODEL == GCV_MODEL_MIXTURE)
#define GCV_MODES (GCV_IS_MIXTURE ? GCV_MAX_MODES : 1)
#define GCV_MODE_LENGTH (GCV_CHANNELS + (GCV_IS_MIXTURE ? GCV_MEAN : 0))
#define GCV_MODEL_LENGTH (GCV_MODES * GCV_MODE_LENGTH)
/* How many runs a thread loads before it uses any. */
#define GCV_BATCH (GCV_IS_MIXTURE ? 1 : GCV_CHANNELS > 1 ? 2 : 4)

/* The words of GcvMotionCounts. */
enum { GCV_MOVED, GCV_WATCHED, GCV_N_COUNTS };

typedef struct {
  GcvFetchedTile fetched;
  gcv_u32 mode_counts; /* a byte a pixel */
  gcv_f32 models[GCV_MOTION_RUN][GCV_MODEL_LENGTH];
} GcvRun;

/* The models of a warp's runs are followed by their counts of modes, if they have any. */
GCV_INLINE float4 *gcv_models_of_warp(const GcvArguments *a, gcv_u32 run) {
  return (float4 *)a->routine.state +
         (gcv_u64)(run / 32) * (32 * GCV_MODEL_LENGTH + (GCV_IS_MIXTURE ? 8 : 0));
}

GCV_INLINE gcv_u32 *gcv_mode_counts(const GcvArguments *a, gcv_u32 run) {
  return (gcv_u32 *)(gcv_models_of_warp(a, run) + 32 * GCV_MODEL_LENGTH) + run % 32;
}

/* Most pixels have few modes, and those that a run does not use stay in memory. */
GCV_INLINE bool gcv_uses_mode(const GcvRun *run, int mode) {
  return mode == 0 || ((run->mode_counts + (0x7f - mode) * 0x1010101) & 0x80808080);
}

GCV_INLINE void gcv_load_models(const GcvArguments *a, gcv_u32 number, GcvRun *run) {
  const float4 *fields = gcv_models_of_warp(a, number) + number % 32;
  GCV_EACH (f, GCV_MODEL_LENGTH) {
    const float4 field =
        gcv_uses_mode(run, f / GCV_MODE_LENGTH) ? fields[32 * f] : make_float4(0, 0, 0, 0);
    run->models[0][f] = field.x, run->models[1][f] = field.y;
    run->models[2][f] = field.z, run->models[3][f] = field.w;
  }
}

GCV_INLINE void gcv_store_models(const GcvArguments *a, gcv_u32 number, const GcvRun *run) {
  float4 *fields = gcv_models_of_warp(a, number) + number % 32;
  if (GCV_IS_MIXTURE)
    *gcv_mode_counts(a, number) = run->mode_counts;
  GCV_EACH (f, GCV_MODEL_LENGTH)
    if (gcv_uses_mode(run, f / GCV_MODE_LENGTH))
      fields[32 * f] =
          make_float4(run->models[0][f], run->models[1][f], run->models[2][f], run->models[3][f]);
}

GCV_INLINE bool gcv_pixel_moves(const GcvArguments *a, GcvRun *run, int i, const gcv_f32 *samples) {
  const bool is_first = a->routine.age == 0;
  gcv_f32 *model = run->models[i];
  bool moves = false;
  if (GCV_IS_MIXTURE) {
    int n_modes = gcv_get_u8(&run->mode_counts, i);
    moves = gcv_mixture_moves(&a->parameters, model, &n_modes, samples, GCV_CHANNELS) && !is_first;
    run->mode_counts = __byte_perm(run->mode_counts, n_modes, 0x3210 + ((4 - i) << 4 * i));
  } else {
    GCV_EACH (c, GCV_CHANNELS) {
      model[c] = is_first ? samples[c] : model[c];
      moves |= gcv_average_moves(&a->parameters, &model[c], samples[c]);
    }
  }
  return moves;
}

GCV_INLINE void gcv_watch_run(const GcvArguments *a, int x, int y, GcvRun *run,
                              gcv_u32 counts[GCV_N_COUNTS]) {
  gcv_u32 words[GCV_TILES][GCV_TILE_RUN_BYTES / 4];
  gcv_finish_tile(a, x, y, &run->fetched, words);
  GcvExchange exchange;
  GCV_EACH (i, GCV_MOTION_RUN) {
    gcv_f32 samples[GCV_TILES];
    GCV_EACH (c, GCV_TILES)
      samples[c] = GCV_TILE_GET(words[c], i * GCV_SAMPLE_SIZE);
    const bool is_watched =
        x + i < a->launch.width && (GCV_TILES == GCV_CHANNELS || samples[GCV_TILES - 1] != 0);
    const bool moves = gcv_pixel_moves(a, run, i, samples) & is_watched;
    counts[GCV_MOVED] += moves;
    counts[GCV_WATCHED] += is_watched;
#if GCV_RUN
    exchange.results[0][i] = moves ? 255 : 0;
#endif
  }
#if GCV_RUN
  gcv_emit(a, x, y, &exchange);
#endif
}

/* A total's upper half counts the blocks that have added to it, so the last one needs no fence. */
GCV_INLINE void gcv_publish_counts(const GcvArguments *a, const gcv_u32 counts[GCV_N_COUNTS]) {
  __shared__ gcv_u32 of_warps[GCV_N_COUNTS][GCV_THREADS / 32];
  GCV_EACH (k, GCV_N_COUNTS) {
    const gcv_u32 sum = gcv_warp_sum(counts[k]);
    if (GCV_THREAD % 32 == 0)
      of_warps[k][GCV_THREAD / 32] = sum;
  }
  __syncthreads();
  if (GCV_THREAD >= GCV_N_COUNTS)
    return;

  gcv_u64 sum = 1ULL << 32, *total = (gcv_u64 *)a->routine.workspace + GCV_THREAD;
  GCV_EACH (warp, GCV_THREADS / 32)
    sum += of_warps[GCV_THREAD][warp];
  sum += atomicAdd(total, sum);
  if (sum >> 32 == gridDim.x) {
    *total = 0;
    ((gcv_u64 *)a->routine.result)[GCV_THREAD] = (gcv_u32)sum;
  }
}

/* Past the end of the frame, a run of its last row stands in. */
GCV_INLINE gcv_u32 gcv_run_number(const GcvArguments *a, const GcvRunCursor *cursor) {
  return min(cursor->row, a->launch.height - 1) * cursor->columns + cursor->column;
}

GCV_INLINE gcv_u32 gcv_load_mode_counts(const GcvArguments *a, const GcvRunCursor *cursor) {
  return GCV_IS_MIXTURE && a->routine.age > 0 ? *gcv_mode_counts(a, gcv_run_number(a, cursor)) : 0;
}

GCV_KERNEL {
  GCV_BEGIN(a);
  const int height = a->launch.height;
  gcv_u32 counts[GCV_N_COUNTS] = {0};
  GcvRunCursor cursor =
      gcv_cursor_start(blockIdx.x * GCV_THREADS + GCV_THREAD, gridDim.x * GCV_THREADS,
                       (a->launch.width + GCV_MOTION_RUN - 1) / GCV_MOTION_RUN);
  /* A run ahead, as they say which modes to load. */
  gcv_u32 mode_counts = gcv_load_mode_counts(a, &cursor);
  while (cursor.row < height) {
    GcvRun runs[GCV_BATCH];
    GcvRunCursor ahead = cursor;
    GCV_EACH (k, GCV_BATCH) {
      runs[k].mode_counts = mode_counts;
      gcv_fetch_tile(a, ahead.column * GCV_MOTION_RUN, min(ahead.row, height - 1),
                     &runs[k].fetched);
      gcv_load_models(a, gcv_run_number(a, &ahead), &runs[k]);
      gcv_cursor_advance(&ahead);
      mode_counts = gcv_load_mode_counts(a, &ahead);
    }
    GCV_EACH (k, GCV_BATCH) {
      if (k == 0 || cursor.row < height) {
        gcv_watch_run(a, cursor.column * GCV_MOTION_RUN, cursor.row, &runs[k], counts);
        gcv_store_models(a, gcv_run_number(a, &cursor), &runs[k]);
      }
      gcv_cursor_advance(&cursor);
    }
  }
  gcv_publish_counts(a, counts);
}
