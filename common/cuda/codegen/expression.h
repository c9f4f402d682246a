/* Writes the source for a node's samples: the loads and steps that lead to them. */
#pragma once

#include "common/cuda/codegen/kernel.h"
#include "common/cuda/codegen/tabulation.h"

/* Which pixels an expression is about: `count` of them, from x, y. */
typedef struct GcvPosition GcvPosition;
struct GcvPosition {
  int id;
  const char *x, *y;
  int count;
  gboolean is_aligned; /* x is a multiple of count */
  const GcvPosition *parent;
  GcvAxisMap map_x, map_y;
};

/* What the functions of one kernel share. Names count up, so that equal work gives equal text. */
typedef struct {
  GcvKernel *kernel;
  GStringChunk *strings;
  GHashTable *arguments; /* from what an argument is for, to its name */
  GcvTabulation *tabulation;
} GcvWriter;

/* A fetch and finish pair, or a table's entry. */
typedef struct {
  GcvWriter *writer;
  GString *members, *fetch, *prefetch, *body;
  GHashTable *names; /* from a node or a load at a position, to its variable */
  GPtrArray *positions;
  const GcvNode *table_index; /* the node that `value` stands for, in a table's entry */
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
