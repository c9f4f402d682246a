/* How long each row's kernels take to compile. A new process precompiles them into an empty cache,
 * so any card can be timed, and none is needed. */
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "feeder.h"
#include "modes.h"

#define LIMIT_SECONDS 1.0
/* A row's kernels compile side by side. */
#define CORES_OF_A_ROW 4

#define WIDE "GRAY8,RGBA,NV12,RGBA64_LE,f32x3"

static const char *const heavy_kernels[] = {
    "cudacanny|GRAY8,RGB,NV12",
    "cudacanny ksize=5|GRAY8,RGBA",
    "cudacanny ksize=7 l2-gradient=true|GRAY8,RGBA,YUY2",
    "cudablur ksize=5|" WIDE,
    "cudablur ksize=7|" WIDE ",YUY2,f64x4",
    "cudablur ksize=31|" WIDE,
    "cudablur ksize=255|RGBA,NV12",
    "cudablur type=box ksize=31|" WIDE,
    "cudablur type=median ksize=3|RGBA,NV12",
    "cudablur type=median ksize=5|" WIDE ",f64x1",
    "cudablur type=median ksize=7|" WIDE,
    "cudablur type=median ksize=31|RGBA,NV12",
    "cudablur type=bilateral ksize=5|RGB,f32x3",
    "cudablur type=bilateral ksize=9|GRAY8,RGBA,NV12",
    "cudablur type=bilateral ksize=31|RGBA,f64x4",
    "cudablur zones=1,1,9,9|" WIDE,
    "cudablur zones=1,1,9,9 sigma=9|RGBA,P010_10LE",
    "cudamorphology ksize=7|" WIDE,
    "cudamorphology op=gradient shape=ellipse ksize=7|RGBA,f32x4",
    "cudamorphology op=tophat ksize=5|GRAY8,RGBA,NV12",
    "cudamorphology op=gradient ksize=15|GRAY8,RGBA,f32x3",
    "cudasobel|GRAY8,RGBA",
    "cudasobel ksize=7|" WIDE ",f64x4",
    "cudasobel ksize=15|RGBA",
    "cudalaplacian ksize=7|RGBA,RGBA64_LE",
    "cudafilter2d kernel=<7>|" WIDE ",f64x4",
    "cudafilter2d kernel=<15>|RGBA,f32x4",
    "cudaarith op=pow scalar=1.5|RGBA,RGBA64_LE,f64x4",
    "cudaarith op=divide scalar=3|RGBA64_LE,s32x4",
    "cudaarith op=to-cartesian scalar=1|GRAY8,f64x1",
    "cudacvtcolor to=lab|RGB,NV12",
    "cudacvtcolor to=hls|NV12",
    "cudacvtcolor to=rgb|rggb",
    "cudacvtcolor to=gray ! cudablur ksize=5 ! cudasobel dy=1 ! cudathreshold threshold=40|NV12",
    "cudastats stats=norms+locations+stddev+count-nonzero|" WIDE,
    "cudahistogram bins=100 range=1,9|RGBA,f32x3",
    "cudaequalize method=clahe|NV12,RGBA,GRAY16_LE",
    "cudathreshold method=adaptive-gaussian ksize=7|GRAY8,RGBA",
    "cudablobs|GRAY8",
    "cudamotion method=mog2|NV12,RGBA",
    "cudatensor width=64 height=64 fit=letterbox|NV12",
    "cudaresize width=99 interpolation=cubic|NV12,RGBA",
    "cudawarp matrix=1,0.1,0;0,1,0;0.01,0,1 interpolation=cubic|NV12,RGBA,f32x3",
};

gboolean rows_add_heavy_kernels(GArray *rows, const char *sizes, GError **error) {
  for (gsize i = 0; i < G_N_ELEMENTS(heavy_kernels); i++)
    if (!rows_add_text(rows, heavy_kernels[i], sizes, error))
      return FALSE;
  return TRUE;
}

static gboolean measure_row(Row row) {
  g_autofree char *description = row_describe(&row), *cache = make_empty_cache();
  if (!cache)
    return FALSE;
  g_setenv("GST_CUDAVISION_SYSTEM_CACHE", cache, TRUE);
  row.feed |= FEED_PAGEABLE;
  g_autoptr(Feeder) feeder = feeder_new(&row, NULL);
  const Work work = feeder_work(feeder);
  const double start = stopwatch_read(CLOCK_PROCESS_CPUTIME_ID);
  const double seconds = stopwatch_run(&work, 1) / G_USEC_PER_SEC;
  const double processor = (stopwatch_read(CLOCK_PROCESS_CPUTIME_ID) - start) / G_USEC_PER_SEC;
  if (isnan(seconds))
    g_print("FAILED %s: %s\n", description, feeder_error(feeder));
  else
    g_print("%6.2f%c %6.2f %.130s\n", seconds, seconds > LIMIT_SECONDS ? '!' : ' ', processor,
            description);
  remove_cache(cache);
  return !isnan(seconds);
}

static gboolean wait_for_row(void) {
  int status = 0;
  return wait(&status) > 0 && g_spawn_check_wait_status(status, NULL);
}

gboolean measure_first_frames(const Options *options) {
  g_setenv("GST_CUDAVISION_PRECOMPILE", "7.5", FALSE);
  g_setenv("CUDA_CACHE_DISABLE", "1", TRUE);
  g_print("Seconds to the first frame with an empty cache, for compute capability %s; ! marks more "
          "than %g.\n  wall     CPU " ROW_HEADING "\n",
          g_getenv("GST_CUDAVISION_PRECOMPILE"), LIMIT_SECONDS);
  gboolean ok = TRUE;
  int running = 0;
  for (guint i = 0; i < options->rows->len; i++, running++) {
    for (; running >= MAX(options->jobs / CORES_OF_A_ROW, 1); running--)
      ok &= wait_for_row();
    if (fork() == 0)
      _exit(!measure_row(g_array_index(options->rows, Row, i)));
  }
  for (; running > 0; running--)
    ok &= wait_for_row();
  return ok;
}
