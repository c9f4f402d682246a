/* The work to do on a frame, as a graph in which every node is one channel of a picture.
 * Building a graph computes nothing, and nodes that no result depends on cost nothing. */
#pragma once

#include "common/image/format.h"
#include "kernels/steps/steps.h"

typedef struct GcvGraph GcvGraph;
typedef struct GcvRoutine GcvRoutine;
typedef struct GcvWindow GcvWindow;

typedef enum {
#define GCV_ENUMERATE(ID, name, types) GCV_STEP_##ID,
  GCV_STEPS(GCV_ENUMERATE)
#undef GCV_ENUMERATE
      GCV_N_STEPS
} GcvStep;

/* Where along one axis a node reads its input. */
typedef enum {
  GCV_AXIS_SAME,
  GCV_AXIS_DOUBLE, /* repeats each sample */
  GCV_AXIS_HALVE,  /* keeps the even samples */
  GCV_AXIS_MIRROR,
  /* Only down, for fields. */
  GCV_AXIS_ODD,    /* keeps the odd samples */
  GCV_AXIS_CLAMP,  /* repeats the last sample for as long as it takes */
  GCV_AXIS_PARITY, /* repeats the first two in turn */
} GcvAxisMap;

typedef enum {
  GCV_NODE_INPUT,
  GCV_NODE_CONSTANT,
  GCV_NODE_REGION,
  GCV_NODE_POSITION,
  GCV_NODE_MOMENT,
  GCV_NODE_STEP,
  GCV_NODE_REMAP,
  GCV_NODE_ROUTINE,
  GCV_NODE_WINDOW,
} GcvNodeKind;

/* What says which frame of the stream it is: seconds of stream time, and the frame's number. */
typedef enum { GCV_MOMENT_TIME, GCV_MOMENT_FRAME, GCV_N_MOMENTS } GcvMoment;

#define GCV_MAX_STEP_INPUTS 3
/* Every channel of two frames. */
#define GCV_MAX_ROUTINE_INPUTS (2 * GCV_MAX_CHANNELS)
#define GCV_MAX_LOOKUPS GCV_MAX_CHANNELS
#define GCV_MAX_NODE_INPUTS (GCV_MAX_ROUTINE_INPUTS + GCV_MAX_LOOKUPS)

typedef struct GcvNode GcvNode;
struct GcvNode {
  GcvGraph *graph;
  int id;    /* greater than those of its inputs */
  int owner; /* which operation of the plan added it */
  GcvNodeKind kind;
  GcvDepth depth;
  int width, height;
  int n_inputs;
  const GcvNode *inputs[GCV_MAX_NODE_INPUTS];
  GcvValues values;         /* a step's arguments, a constant's sample, or a region's edges */
  gboolean is_literal;      /* a constant that is compiled in */
  GcvField field;           /* that it was made for; an input then reads only those rows */
  gboolean is_weave;        /* of two fields */
  const GcvNode *fields[2]; /* its own, where they have been made */
  union {
    struct {
      int frame, channel;
      const GcvFormat *format;
    } input;
    struct {
      GcvStep id;
      GcvDepth work;
      gboolean has_values;
      gsize table_size; /* of values.table, or 0 */
    } step;
    struct {
      GcvAxisMap x, y;
    } remap;
    GcvMoment moment;
    const GcvRoutine *routine;
    const GcvWindow *window;
  };
};

struct GcvGraph {
  GPtrArray *nodes;
  GPtrArray *allocations;
  /* For the nodes added next. */
  int owner;
  GcvField field;
  gboolean is_interlaced; /* what the buffer says, where the caps say mixed */
};

GcvGraph *gcv_graph_new(void);
void gcv_graph_free(GcvGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcvGraph, gcv_graph_free)
/* Zeroed memory that lives as long as the graph. */
void *gcv_graph_alloc(GcvGraph *graph, gsize size);
/* A node for the caller to complete. */
GcvNode *gcv_graph_add(GcvGraph *graph, GcvNodeKind kind, GcvDepth depth, int width, int height);

const GcvNode *gcv_node_input(GcvGraph *graph, int frame, const GcvFormat *format, int channel);
/* One number everywhere, at the size of another node. */
const GcvNode *gcv_node_constant(const GcvNode *like, GcvDepth depth, double number);
/* The same in f32, for a number that never changes, and so needs no argument. */
const GcvNode *gcv_node_literal(const GcvNode *like, float number);
/* s32: each sample's column, or its row. Values: the weights of x and y, and an offset. */
const GcvNode *gcv_node_position(const GcvNode *like, gboolean is_row);
/* f32: one number everywhere, which each frame's plan brings, so that nothing is built anew. */
const GcvNode *gcv_node_moment(const GcvNode *like, GcvMoment moment);
/* u8: 255 inside the rectangle and 0 outside. */
const GcvNode *gcv_node_region(const GcvNode *like, GcvRect rect);

/* Converts a, b and c to the working type, runs the step, and saturates into depth.
 * values, b and c are NULL where the step does not read them. */
const GcvNode *gcv_node_step(GcvStep step, GcvDepth work, GcvDepth depth, const GcvValues *values,
                             const GcvNode *a, const GcvNode *b, const GcvNode *c);
/* A step that reads v->table, which must live as long as the graph. */
const GcvNode *gcv_node_table_step(GcvStep step, GcvDepth work, GcvDepth depth, const void *table,
                                   gsize table_size, const GcvNode *a, const GcvNode *b,
                                   const GcvNode *c);
/* Values for a step that works in f32 or f64. */
GcvValues gcv_real_values(GcvDepth work, double first, double second, double third);

/* Saturates into another depth. */
const GcvNode *gcv_node_cast(const GcvNode *node, GcvDepth depth);
/* node * scale + delta, saturated into depth. */
const GcvNode *gcv_node_scale(const GcvNode *node, GcvDepth work, GcvDepth depth, double scale,
                              double delta);

const GcvNode *gcv_node_remap(const GcvNode *node, GcvAxisMap x, GcvAxisMap y, int width,
                              int height);
/* A subsampled channel at the frame's size, by repeating samples. */
const GcvNode *gcv_node_upsample(const GcvNode *node, const GcvFormat *format, int channel);
/* A full-size node at the size of a channel, by dropping samples. */
const GcvNode *gcv_node_subsample(const GcvNode *node, const GcvFormat *format, int channel);
