#include "npp-peer.h"

#include <math.h>
#include <nppcore.h>
#include <string.h>

#include "gpu.h"
#include "npp-calls.h"

#define MAX_WINDOW 31
#define PITCH_ALIGNMENT 512
/* Reductions need some scratch memory however small the frame. */
#define MIN_SCRATCH ((gsize)4 << 20)

/* The start of the device memory that a call needs beside its frames. Scratch memory follows. */
typedef struct {
  _Alignas(PITCH_ALIGNMENT) Npp64f results[4];
  Npp32f taps[MAX_WINDOW * MAX_WINDOW], line_taps[MAX_WINDOW];
  Npp32s integer_taps[MAX_WINDOW * MAX_WINDOW];
  Npp8u bytes[MAX_WINDOW * MAX_WINDOW];
} Tables;

typedef struct {
  const NppWay *way;
  NppCall call;
  GpuRing in, out;
  gboolean failed;
} Caller;

char *npp_version(void) {
  const NppLibraryVersion *version = nppGetLibVersion();
  return g_strdup_printf("%d.%d.%d", version->major, version->minor, version->build);
}

static NppStreamContext describe_stream(void) {
  return (NppStreamContext){
      .hStream = gpu.stream,
      .nCudaDeviceId = gpu.id,
      .nMultiProcessorCount = gpu_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .nMaxThreadsPerMultiProcessor =
          gpu_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .nMaxThreadsPerBlock = gpu_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .nSharedMemPerBlock = gpu_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .nCudaDevAttrComputeCapabilityMajor =
          gpu_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
      .nCudaDevAttrComputeCapabilityMinor =
          gpu_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
      .nStreamFlags = CU_STREAM_NON_BLOCKING,
  };
}

static void upload_tables(CUdeviceptr address, int window) {
  Tables tables = {0};
  g_autofree float *taps = row_make_taps(window);
  for (int i = 0; i < window * window; i++) {
    tables.taps[i] = taps[i];
    tables.line_taps[i % window] += taps[i];
    tables.integer_taps[i] = i % 3 - 1;
  }
  memset(tables.bytes, 1, sizeof tables.bytes);
  gpu.cuMemcpyHtoD(address, &tables, sizeof tables);
}

static void call_npp(gpointer data) {
  Caller *caller = data;
  caller->call.in = (const Npp8u *)gpu_ring_next(&caller->in);
  if (caller->way->peer == PEER_ADD)
    caller->call.operand = (const Npp8u *)gpu_ring_next(&caller->in);
  caller->call.out = (Npp8u *)gpu_ring_next(&caller->out);
  caller->failed |= caller->way->call(&caller->call) < 0;
}

static gboolean finish(gpointer data) {
  const Caller *caller = data;
  return gpu.device.finish(NULL) && !caller->failed;
}

static gboolean make_frames(Caller *caller, const Row *row, int out_channels) {
  const GstVideoFormatInfo *format =
      gst_video_format_get_info(gst_video_format_from_string(row->format));
  NppCall *call = &caller->call;
  const NppiSize in = call->size;
  const NppiSize out = row->peer == PEER_TRANSPOSE ? (NppiSize){in.height, in.width} : in;
  call->channels = GST_VIDEO_FORMAT_INFO_PSTRIDE(format, 0);
  call->in_step = GST_ROUND_UP_N(in.width * call->channels, PITCH_ALIGNMENT);
  call->out_step =
      GST_ROUND_UP_N(out.width * (out_channels ? out_channels : call->channels), PITCH_ALIGNMENT);
  const int in_rows = in.height + (format->n_planes > 1 ? (in.height + 1) / 2 : 0);
  return gpu_make_rings(&caller->in, (gsize)call->in_step * in_rows, &caller->out,
                        (gsize)call->out_step * out.height);
}

static double measure_way(Caller *caller, const NppWay *way, Effort effort) {
  const Work work = {call_npp, finish, caller};
  caller->way = way;
  caller->failed = FALSE;
  /* The first call loads the kernel. */
  return isnan(stopwatch_run(&work, 1)) ? NAN : stopwatch_measure(&work, effort);
}

static double measure_fastest(Caller *caller, const NppWay *first, Effort effort,
                              const char **winner) {
  const Effort heat = {.runs = 1, .run_length = effort.run_length / 6};
  const NppWay *fastest = NULL;
  double best = INFINITY;
  for (const NppWay *way = first; way->peer == first->peer; way++) {
    const double time = measure_way(caller, way, heat);
    if (time < best) {
      best = time;
      fastest = way;
    }
  }
  *winner = fastest ? fastest->name : "every call failed";
  return fastest ? measure_way(caller, fastest, effort) : NAN;
}

double npp_measure(const Row *row, Effort effort, const char **winner) {
  const NppWay *first = npp_ways;
  while (first->peer != PEER_NONE && first->peer != row->peer)
    first++;
  if (first->peer == PEER_NONE || row->window > MAX_WINDOW)
    return NAN;

  Caller caller = {.call = {.stream = describe_stream(),
                            .size = {row->view.width, row->view.height},
                            .window = row->window}};
  CUdeviceptr memory;
  if (!make_frames(&caller, row, first->out_channels) ||
      gpu.cuMemAlloc(&memory, sizeof(Tables) + MIN_SCRATCH + 2 * caller.out.step) != CUDA_SUCCESS)
    return NAN;
  upload_tables(memory, MAX(row->window, 1));
  Tables *tables = (Tables *)memory;
  caller.call.taps = tables->taps;
  caller.call.line_taps = tables->line_taps;
  caller.call.integer_taps = tables->integer_taps;
  caller.call.bytes = tables->bytes;
  caller.call.results = tables->results;
  caller.call.scratch = (Npp8u *)(tables + 1);

  const double time =
      gpu.device.finish(NULL) ? measure_fastest(&caller, first, effort, winner) : NAN;
  gpu.cuMemFree(memory);
  return time;
}
