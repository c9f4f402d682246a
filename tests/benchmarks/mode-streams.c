/* Many live cameras in one process, each watched for motion. */
#include "gpu.h"
#include "modes.h"

#define PERIOD ((double)G_USEC_PER_SEC / FEEDER_FRAME_RATE)
#define SOURCE_FRAMES 3
#define TIME_TO_START_THREADS 200e3
#define MEGABYTE 1e6

static const Row camera = {
    "cudacvtcolor to=gray ! cudablur ! cudaarith op=absdiff operand=previous ! "
    "cudathreshold threshold=25 ! cudamorphology op=open ! cudastats ! "
    "fakesink async=false enable-last-sample=false",
    "NV12", .view = {.width = 1920, .height = 1080}};

typedef struct {
  Feeder *feeder;
  GThread *thread;
  double start;
  int frames, late_frames;
  double worst_delay, cpu_time;
} Stream;

/* A push ends with the statistics, so it returns when the frame is done. */
static gpointer run_stream(gpointer data) {
  Stream *stream = data;
  const double cpu_start = stopwatch_read(CLOCK_THREAD_CPUTIME_ID);
  for (int frame = 0; frame < stream->frames; frame++) {
    const double due = stream->start + frame * PERIOD, wait = due - stopwatch_now();
    if (wait > 0)
      g_usleep((gulong)wait);
    feeder_push(stream->feeder);
    const double delay = stopwatch_now() - due;
    stream->late_frames += delay > PERIOD;
    stream->worst_delay = MAX(stream->worst_delay, delay);
  }
  stream->cpu_time = stopwatch_read(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
  return NULL;
}

/* Returns the GPU memory that the sources' own frames take. */
static gsize prepare_streams(Stream *streams, int count, const Row *row) {
  for (int i = 0; i < count; i++)
    streams[i].feeder = feeder_new(row, &gpu.device);
  const gsize before = gpu_memory_used();
  for (int i = 0; i < count; i++)
    feeder_fill(streams[i].feeder, SOURCE_FRAMES);
  const gsize sources = gpu_memory_used() - before;
  for (int i = 0; i < count; i++)
    for (int frame = 0; frame < SOURCE_FRAMES; frame++)
      feeder_push(streams[i].feeder);
  return sources;
}

static gboolean measure_count(int count, const Row *row, int frames, gboolean *keeps_up) {
  g_autofree Stream *streams = g_new0(Stream, count);
  const gsize idle_memory = gpu_memory_used();
  const gsize source_memory = prepare_streams(streams, count, row);

  const double start = stopwatch_now() + TIME_TO_START_THREADS;
  const double cpu_start = stopwatch_read(CLOCK_PROCESS_CPUTIME_ID);
  for (int i = 0; i < count; i++) {
    streams[i].start = start + PERIOD * i / count;
    streams[i].frames = frames;
    streams[i].thread = g_thread_new("camera", run_stream, &streams[i]);
  }
  Stream all = {0};
  for (int i = 0; i < count; i++) {
    g_thread_join(streams[i].thread);
    all.late_frames += streams[i].late_frames;
    all.cpu_time += streams[i].cpu_time;
    all.worst_delay = MAX(all.worst_delay, streams[i].worst_delay);
  }
  const double length = stopwatch_now() - start;
  const double process_cpu_time = stopwatch_read(CLOCK_PROCESS_CPUTIME_ID) - cpu_start;
  const double memory = (double)gpu_memory_used() - (double)(idle_memory + source_memory);

  g_autofree char *error = NULL;
  for (int i = 0; i < count; i++) {
    if (!error && !feeder_finish(streams[i].feeder))
      error = g_strdup(feeder_error(streams[i].feeder));
    feeder_free(streams[i].feeder);
  }
  g_print("%7d %-7s ", count, row_is_on_host(row) ? "pinned" : "device");
  if (error)
    g_print("FAILED: %s\n", error);
  else
    g_print("%7d %6d %9.2f %15.2f %14.2f %13.1f\n", count * frames, all.late_frames,
            all.worst_delay / 1e3, all.cpu_time / length, process_cpu_time / length,
            memory / count / MEGABYTE);
  *keeps_up = !error && all.late_frames == 0;
  return !error;
}

gboolean measure_streams(const Options *options) {
  const int frames = FEEDER_FRAME_RATE * (options->quick ? 1 : 3);
  Row sources[] = {camera, camera};
  sources[1].feed = FEED_HOST;
  /* What the process pays for once, such as kernels, is not a cost of each stream. */
  Stream first = {0};
  prepare_streams(&first, 1, &camera);
  feeder_free(first.feeder);

  g_print("%s, 1080p NV12 at %d fps: %s\n", gpu.name, FEEDER_FRAME_RATE, camera.pipeline);
  g_print(
      "streams source   frames   late  worst ms  cores: threads  whole process   MB a stream\n");
  g_auto(GStrv) counts = g_strsplit(options->stream_counts, ",", -1);
  gboolean ok = TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS(sources); i++) {
    gboolean keeps_up = TRUE;
    for (char **text = counts; *text && keeps_up; text++) {
      gint64 count;
      if (!g_ascii_string_to_signed(*text, 10, 1, 10000, &count, NULL)) {
        g_printerr("\"%s\" is not a number of streams from 1 to 10000\n", *text);
        return FALSE;
      }
      ok &= measure_count((int)count, &sources[i], frames, &keeps_up);
    }
  }
  return ok;
}
