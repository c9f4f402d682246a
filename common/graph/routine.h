/* Work that is neither a step nor a linear window, and so brings its own loops: a function for the
 * CPU, and one or more kernels. The steps before and after it still run inside those kernels. */
#pragma once

#include "common/graph/window.h"
#include "kernels/shared/plane.h"
#include "kernels/shared/routine.h"

/* They share a kernel's arguments with the steps. */
#define GCV_MAX_PARAMETER_BYTES 1280

/* One frame on the CPU. Each plane holds one whole channel, unless GcvCpuRows says otherwise. */
typedef struct GcvCpuRun GcvCpuRun;
struct GcvCpuRun {
  GcvRoutineMemory memory;
  GBytes *frame_data; /* from the element's inspect(), or NULL */
  int item;           /* of a batch */
  GcvPlane in[GCV_MAX_ROUTINE_INPUTS], out[GCV_MAX_CHANNELS];
  GcvLookup lookups[GCV_MAX_LOOKUPS];
  /* For common/rows/threads.h. Workspaces start zeroed, and stay as they were left. */
  int n_threads, thread;
  void *thread_workspace;
  guint8 *thread_workspaces;
  gsize thread_workspace_pitch;
  /* For gcv_input_row() and gcv_output_row(). */
  const void *(*pull_row)(const GcvCpuRun *run, int input, int y);
  gpointer puller;
  int top;
  gboolean continues; /* this thread's last band was the one above, in the same frame */
};

/* A routine that makes its outputs a band at a time, on any thread, so that they stay in the cache.
 * Its inputs may then be the frames themselves: it touches nothing past the end of a row. */
typedef struct {
  /* Runs after run_on_cpu(), which has no outputs then. Bands start on even rows. */
  void (*make)(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom);
  /* It treats all channels alike, and has them in one plane on each side. */
  gboolean interleaves;
  /* It reads only through gcv_input_row(), so inputs that must be computed get no planes. */
  gboolean pulls;
} GcvCpuRows;

/* A kernel's source and blocks. kernels/cuda/prelude.cuh lists what the file can use. */
typedef struct {
  const char *file;
  int block[2];
  /* Pixels that a thread stores and loads at once. They come set to what suits the formats. Others
   * must be 4, 8 or 16, or 0 if the kernel does not give the outputs or read the inputs. */
  int run, tile_run;
  /* It uses strip.cuh, with one length of run. That sets its block, and its grid: launch 0 by 0. */
  gboolean slides;
  gboolean is_rolled;      /* its strip has one copy of the code for a row, since that is long */
  const char *result_byte; /* of its word, where an 8-bit result i lies; NULL is "0" */
  /* It reads whole pixels, in runs or one at a time, in place of tiles: see pixels.cuh. */
  gboolean reads_pixels;
  int shared_bytes, min_blocks;
  GString *definitions; /* for gcv_define() */
} GcvRoutineKernel;

/* One frame on the GPU. */
typedef struct GcvLauncher GcvLauncher;
struct GcvLauncher {
  /* Starts a kernel after those before it. NULL parameters are the routine's own. */
  void (*launch)(GcvLauncher *launcher, int kernel, int grid_x, int grid_y, const void *parameters);
  const GcvRoutineKernel *kernels; /* as described, but for the definitions */
  const int *resident_blocks;      /* of each kernel, that fit the GPU at once */
  int n_multiprocessors;
  gint64 age;
  GBytes *frame_data;
  gboolean must_fill_cache;
  gboolean is_in_place; /* what it does not store stays as the inputs are */
};

typedef struct {
  /* The header in kernels/ that declares the parameters, and their type. Both may be NULL. */
  const char *header, *parameters_type;
  void (*run_on_cpu)(const GcvRoutine *routine, const GcvCpuRun *run);
  /* `number` is below n_kernels, and is also GCV_NUMBER in the kernel. */
  void (*describe)(const GcvRoutine *routine, int number, GcvRoutineKernel *kernel);
  void (*launch)(const GcvRoutine *routine, GcvLauncher *launcher);
  GcvCpuRows cpu_rows; /* optional; with it, so is run_on_cpu */
  /* It maps each sample by what it finds in the whole frame, and so leaves fields apart. */
  gboolean is_pointwise;
} GcvRoutineKind;

#define GCV_MAX_ROUTINE_KERNELS 8

struct GcvRoutine {
  const GcvRoutineKind *kind;
  int n_kernels;

  /* All of one size and depth. */
  int n_inputs;
  const GcvNode *inputs[GCV_MAX_ROUTINE_INPUTS];
  /* For kernels that use tile.cuh or input.cuh. */
  GcvExtent extent;
  double border_values[GCV_MAX_ROUTINE_INPUTS];

  /* Of any size and depth, but not constants. They are in memory, as a->lookups in a kernel. */
  int n_lookups;
  const GcvNode *lookups[GCV_MAX_LOOKUPS];
  /* The frame data is copied to a GPU, where that is too much for its parameters. */
  gboolean takes_frame_data;
  gboolean takes_atlas; /* its frame data starts with a GcvAtlasView */
  /* Its frame data starts with a GcvBatch, and its outputs are one item of the output's batch. A
   * GPU makes all in one launch. */
  gboolean makes_batch;

  int n_outputs; /* 0 if it only measures */
  GcvDepth depth;
  int width, height; /* 0: as the inputs */

  const void *parameters; /* a->parameters in a kernel */
  gsize parameters_size;
  const void *table; /* must live as long as the graph */
  gsize table_size;
  gsize cpu_workspace_size, cpu_thread_workspace_size, gpu_workspace_size;
  /* In place of a workspace, and only where double precision is slow: what kernel 0 works out once
   * for the others, when the launcher says so. */
  gsize gpu_cache_size;
  gsize state_size;
  gsize result_size; /* only for a reduction's routine */
  /* The host waits until a GPU has written every 64-bit word of this much of the result. Any more
   * must be written before, and then fenced. */
  gsize awaited_size;

  const GcvNode *outputs[GCV_MAX_CHANNELS]; /* made by gcv_routine_add() */
};

/* Adds a copy, with its parameters, to the graph of its inputs. */
const GcvRoutine *gcv_routine_add(const GcvRoutine *description);
/* Which of its routine's outputs a node is. */
int gcv_routine_output_index(const GcvNode *node);

/* Appends "#define GCV_" and the text. */
void gcv_define(GString *definitions, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline int gcv_divide_up(int number, int divisor) {
  return (number + divisor - 1) / divisor;
}

/* The bytes that a kernel keeps a pixel in. */
static inline int gcv_pixel_size(GcvDepth depth, int n_channels) {
  const int size = gcv_depths[depth].size * n_channels;
  return size <= 2 ? size : GST_ROUND_UP_4(size);
}
