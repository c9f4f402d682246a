/* A stage as CUDA source, arguments and a launch. Making one needs no GPU. */
#pragma once

#include "common/plan/schedule.h"
#include "kernels/cuda/launch.h"

/* An argument that is known only with the frame, or once the tables have their addresses. */
typedef struct {
  gsize offset;
  int slot;              /* for a GcvPlane */
  GBytes *table;         /* for a pointer to a copy of this, if it is not NULL */
  const GcvNode *moment; /* for its value, if it is not NULL */
} GcvPatch;

/* For a walk that takes stretches of any number of rows, which gcv_kernel_fit() picks. */
typedef struct {
  int min, max, multiple;
  int at_once; /* stretches in a block */
} GcvFreeRows;

typedef struct {
  const GcvSchedule *schedule;
  const GcvStage *stage;       /* being written; in the end, the last */
  const GcvStage *other_stage; /* of a kernel with two parts */
  int part;
  guint unaligned_frames; /* a bit for each frame whose rows do not all start on 16 bytes */

  GString *source;
  GString *definitions;       /* of the part being written */
  GString *fields;            /* of GcvArguments */
  GString *tables, *tabulate; /* declarations, and the body of gcv_tabulate() */
  int n_tables, n_names;
  GByteArray *arguments;
  GArray *patches;

  GcvLaunch launch;
  unsigned grid[2], block[2], shared_bytes;
  int min_blocks;
  int run, tile_run; /* pixels in a thread's run, at the output and in the tile */
  gboolean stores_by_warp;
  GcvDepth tile_depth;
  const char *file; /* of the walk */
  GcvFreeRows free_rows;
  int resident_blocks;
  GcvRoutineKernel description; /* if it is a routine's */
  gsize lookups_offset;         /* in the arguments, likewise */
} GcvKernel;

/* Appends those of every stage to an array. */
void gcv_kernels_add(GPtrArray *kernels, const GcvSchedule *schedule, guint unaligned_frames,
                     int n_multiprocessors);
/* Shares the frame out so that the blocks come in full waves of this many. */
void gcv_kernel_fit(GcvKernel *kernel, int resident_blocks);
void gcv_kernel_free(GcvKernel *kernel);

/* For the parts of the generator. */

#define gcv_kernel_define(kernel, ...) gcv_define((kernel)->definitions, __VA_ARGS__)
/* Adds a field to the arguments, and returns its offset. Sizes are multiples of 8. */
gsize gcv_kernel_add_field(GcvKernel *kernel, gconstpointer value, gsize size,
                           const char *declaration, ...) G_GNUC_PRINTF(4, 5);
/* Takes the table. */
void gcv_kernel_add_table(GcvKernel *kernel, gsize offset, GBytes *table);
