#include "npp-peer.h"

#include <math.h>
#include <nppcore.h>
#include <string.h>

#include "gpu.h"
#include "npp-calls.h"
#include "picture.h"

#define MAX_WINDOW 31
#define PITCH_ALIGNMENT 512
/* Reductions need some scratch memory however small the frame. */
#define MIN_SCRATCH ((gsize)32 << 20)

/* The start of the device memory that a call needs beside its frames. Scratch memory follows. */
typedef struct {
  _Alignas(PITCH_ALIGNMENT) Npp64f results[512];
  Npp32f taps[MAX_WINDOW * MAX_WINDOW], line_taps[MAX_WINDOW];
  Npp32s integer_taps[MAX_WINDOW * MAX_WINDOW];
  Npp8u bytes[MAX_WINDOW * MAX_WINDOW];
} Tables;

typedef struct {
  const NppWay *way;
  NppCall call;
  GpuRing in, out;
  NppStatus failure; /* 0 or less */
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
  if (caller->way->peer == PEER_ADD || caller->way->peer == PEER_MATCH)
    caller->call.operand = (const Npp8u *)gpu_ring_next(&caller->in);
  caller->call.out = (Npp8u *)gpu_ring_next(&caller->out);
  const NppStatus status = caller->way->call(&caller->call);
  caller->failure = MIN(caller->failure, status);
}

static gboolean finish(gpointer data) {
  const Caller *caller = data;
  return gpu.device.finish(NULL) && !caller->failure;
}

static NppiInterpolationMode read_interpolation(const Row *row) {
  return strstr(row->pipeline, "interpolation=nearest") ? NPPI_INTER_NN
         : strstr(row->pipeline, "interpolation=area")  ? NPPI_INTER_SUPER
         : strstr(row->pipeline, "interpolation=cubic") ? NPPI_INTER_CUBIC
                                                        : NPPI_INTER_LINEAR;
}

static NppCall describe_call(const Row *row) {
  NppSettings settings = {.interpolation = read_interpolation(row)};
  row_read_numbers(row, "(camera-)?matrix", (double *)settings.matrix, 9);
  row_read_numbers(row, "distortion", settings.distortion, 4);
  row_read_numbers(row, "threshold1", &settings.thresholds[0], 1);
  row_read_numbers(row, "threshold2", &settings.thresholds[1], 1);
  row_read_numbers(row, "sigma", &settings.sigma, 1);
  row_read_numbers(row, "sigma-color", &settings.sigma_color, 1);
  const GcvRect out = row_output(row);
  return (NppCall){.stream = describe_stream(),
                   .row = row,
                   .settings = settings,
                   .size = {row->view.width, row->view.height},
                   .out_size = {out.width, out.height},
                   .window = row->window};
}

static gboolean make_frames(Caller *caller, const Row *row, int out_channels) {
  NppCall *call = &caller->call;
  GcvFormat format;
  if (!row_format(row, &format, NULL))
    return FALSE;
  const GcvLayout layout = gcv_format_pitched_layout(&format, PITCH_ALIGNMENT);
  call->channels = format.channels[0].step;
  call->in_step = layout.stride[0];
  call->out_step = GST_ROUND_UP_N(
      call->out_size.width * (out_channels ? out_channels : call->channels), PITCH_ALIGNMENT);
  gboolean ok = gpu_make_rings(&caller->in, layout.size, &caller->out,
                               (gsize)call->out_step * call->out_size.height);
  for (int i = 0; ok && picture_name() && i < caller->in.length; i++)
    ok = gpu.cuMemcpyHtoD(gpu_ring_next(&caller->in), picture_frame(row, &format, &layout, i),
                          layout.size) == CUDA_SUCCESS;
  return ok;
}

static void prepare_scratch(const NppCall *call, const NppWay *way, gsize size) {
  gpu.cuMemsetD8((CUdeviceptr)call->scratch, 0, size);
  g_autoptr(GBytes) start = way->make_scratch ? way->make_scratch(call) : NULL;
  if (start)
    gpu.cuMemcpyHtoD((CUdeviceptr)call->scratch, g_bytes_get_data(start, NULL),
                     g_bytes_get_size(start));
}

static double measure_way(Caller *caller, const NppWay *way, Effort effort) {
  const Work work = {call_npp, finish, caller};
  caller->way = way;
  caller->failure = NPP_SUCCESS;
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
  g_autofree char *failure = g_strdup_printf("error %d", caller->failure);
  *winner = fastest ? fastest->name : g_intern_string(failure);
  return fastest ? measure_way(caller, fastest, effort) : NAN;
}

static const NppWay *find_first_way(const NppWay *ways, Peer peer) {
  for (; ways->peer != PEER_NONE; ways++)
    if (ways->peer == peer)
      return ways;
  return NULL;
}

double npp_measure(const Row *row, Effort effort, const char **winner) {
  const NppWay *first = find_first_way(npp_ways, row->peer);
  first = first ? first : find_first_way(npp_camera_ways, row->peer);
  if (!first || row->window > MAX_WINDOW)
    return NAN;

  Caller caller = {.call = describe_call(row)};
  const gsize scratch_size =
      MIN_SCRATCH + (gsize)NPP_SCRATCH_A_PIXEL * row->view.width * row->view.height;
  CUdeviceptr memory;
  if (!make_frames(&caller, row, first->out_channels) ||
      gpu.cuMemAlloc(&memory, sizeof(Tables) + scratch_size) != CUDA_SUCCESS)
    return NAN;
  upload_tables(memory, MAX(row->window, 1));
  Tables *tables = (Tables *)memory;
  caller.call.taps = tables->taps;
  caller.call.line_taps = tables->line_taps;
  caller.call.integer_taps = tables->integer_taps;
  caller.call.bytes = tables->bytes;
  caller.call.results = tables->results;
  caller.call.scratch = (Npp8u *)(tables + 1);
  prepare_scratch(&caller.call, first, scratch_size);

  const double time =
      gpu.device.finish(NULL) ? measure_fastest(&caller, first, effort, winner) : NAN;
  gpu.cuMemFree(memory);
  return time;
}
