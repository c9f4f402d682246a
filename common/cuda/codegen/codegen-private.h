/* What the parts of the generator share. */
#pragma once

#include "common/cuda/codegen/kernel.h"
#include "common/plan/schedule.h"

/* Finds the steps that a kernel had better look up. However many steps lead from one 8-bit sample
 * to another, a block can work out all 256 results once. */

/* Of bytes. A wider one counts as several. */
#define GCV_MAX_TABLES 12

typedef struct GcvTabulation GcvTabulation;

/* Free with g_free(). */
GcvTabulation *gcv_tabulation_new(const GcvSchedule *schedule, const GcvStage *stage);
/* The node by which to look a step up, or NULL if computing it is cheaper or the only way. */
const GcvNode *gcv_tabulation_index(const GcvTabulation *tabulation, const GcvNode *node);

/* Writes the source for a node's samples: the loads and steps that lead to them. */

/* Which pixels an expression is about: `count` of them, from x, y. */
typedef struct GcvPosition GcvPosition;
struct GcvPosition {
  int id;
  const char *x, *y;
  int count;
  gboolean is_aligned; /* x is a multiple of count */
  const GcvPosition *parent;
  GcvAxisMap map_x, map_y;
  int height; /* to which y is clamped, or 0 */
};

/* As of a long formula, for which compiling quickly matters most. */
static inline gboolean gcv_graph_is_long(const GcvGraph *graph) {
  return graph->nodes->len > 200;
}

/* What the functions of one kernel share. Names count up, so that equal work gives equal text. */
typedef struct {
  GcvKernel *kernel;
  GStringChunk *strings;
  GHashTable *arguments; /* from what an argument is for, to its name */
  GcvTabulation *tabulation;
  int inlined; /* how much of the long steps so far */
} GcvWriter;

/* A fetch and finish pair, or a table's entry. */
typedef struct {
  GcvWriter *writer;
  GString *members, *fetch, *prefetch, *body;
  GHashTable *names; /* from a node or a load at a position, to its variable */
  GPtrArray *positions;
  const GcvNode *table_index; /* the node that `value` stands for, in a table's entry */
  const GcvPosition *chroma;  /* of a carried stage, in rows where it starts at the root's pixel */
  gboolean starts_inside;     /* its first pixel lies in the frame */
  gboolean loads_late;        /* in the body, since few runs get this far */
} GcvFunction;

/* Lives as long as the writer. */
const char *gcv_text(GcvWriter *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Where the stage loads a node from, or NULL if it computes it. */
const GcvPlace *gcv_place_of(const GcvWriter *writer, const GcvNode *node);
gboolean gcv_slot_is_unaligned(const GcvWriter *writer, int slot);
/* These add an argument to the kernel, once, and return its name. */
const char *gcv_plane_argument(GcvWriter *writer, int slot);
const char *gcv_values_argument(GcvWriter *writer, const GcvNode *node);

/* The root is the run of pixels that the function is called for. */
GcvFunction gcv_function_start(GcvWriter *writer, int run, const GcvPosition **root);
void gcv_function_clear(GcvFunction *function);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GcvFunction, gcv_function_clear)

/* Where the input of a node of this size is read. */
const GcvPosition *gcv_position_remap(GcvFunction *function, const GcvPosition *from, GcvAxisMap x,
                                      GcvAxisMap y, const GcvNode *node);
/* The words that hold a place's pixels. */
const char *gcv_write_load(GcvFunction *function, const GcvPlace *place, const GcvPosition *at);
/* An expression for one sample of a run, after the statements that it needs. */
const char *gcv_write_sample(GcvFunction *function, const GcvNode *node, const GcvPosition *at,
                             const char *index);
/* Puts a run's samples among the pieces, every `stride` from `first`. */
void gcv_write_pieces(GcvFunction *function, const GcvNode *node, GcvDepth depth,
                      const GcvPosition *at, const char *pieces, int first, int stride);

/* Writes the functions that join a stage's loads, steps and stores, which prelude.cuh lists. */

/* Adds the arguments and definitions that the functions need to the kernel. */
char *gcv_kernel_write_functions(GcvKernel *kernel);

/* How a kernel shares a frame out among its threads, and takes a window's input. */

int gcv_kernel_widest_output(const GcvKernel *kernel, const GcvStage *stage);
int gcv_kernel_widest_input(const GcvKernel *kernel);
/* 16 bytes, the widest access. Four pixels is the least that keeps subsampled runs whole. */
int gcv_run_for(int pixel_bytes);
void gcv_kernel_set_blocks(GcvKernel *kernel, const char *file, int run, int block_x, int block_y);
void gcv_kernel_set_grid(GcvKernel *kernel, int columns, int rows);
/* A run of 0 takes the one that suits the input. */
void gcv_kernel_define_tiles(GcvKernel *kernel, GcvDepth depth, int run);
/* An 8-bit result lies in some byte of its word. */
void gcv_kernel_define_results(GcvKernel *kernel, const char *byte);
int gcv_stage_reach_across(const GcvStage *stage);
/* For strip.cuh, once the tiles are defined. */
void gcv_kernel_lay_out_strips(GcvKernel *kernel, const char *file, int run, gboolean is_rolled);

/* A window's taps, laid out as each walk reads them. */

void gcv_kernel_add_borders(GcvKernel *kernel);
void gcv_kernel_add_roundings(GcvKernel *kernel);
/* For the slide walk: in the arguments. */
void gcv_kernel_add_small_taps(GcvKernel *kernel);
/* For the area, doubling and matrix walks: in the launch's table. */
void gcv_kernel_add_area_taps(GcvKernel *kernel);
void gcv_kernel_add_commands(GcvKernel *kernel);
/* The largest side that the same kernel of the matrix walk takes. */
int gcv_matrix_size_class(int size);
void gcv_kernel_add_bands(GcvKernel *kernel);
void gcv_kernel_add_digit_bands(GcvKernel *kernel);

/* Picks the walk in kernels/cuda that suits a stage, with its constants and its launch. */

void gcv_kernel_choose_walk(GcvKernel *kernel, int n_multiprocessors);
/* The same for one of a routine's kernels. */
void gcv_kernel_describe_routine(GcvKernel *kernel, int number);

/* Picks the walk for a stage with windows. */

void gcv_kernel_choose_window_walk(GcvKernel *kernel);
