/* Nodes whose samples depend on a neighbourhood of their input. */
#pragma once

#include "common/graph/graph.h"
#include "kernels/shared/window.h"

#define GCV_MAX_WINDOW 255
/* Windows up to this size get kernels of their own; larger ones share kernels. */
#define GCV_SMALL_WINDOW 7

typedef enum { GCV_FOLD_SUM, GCV_FOLD_MIN, GCV_FOLD_MAX } GcvFold;

typedef enum {
  GCV_WINDOW_AREA,      /* taps: width * height, by rows */
  GCV_WINDOW_SEPARABLE, /* taps: width for the row, then height for the column */
  GCV_WINDOW_TRANSPOSE, /* no taps */
} GcvWindowForm;

/* The type of the running total. Minima and maxima keep the input's. */
typedef enum { GCV_TOTAL_S32, GCV_TOTAL_U64, GCV_TOTAL_F32, GCV_TOTAL_F64 } GcvTotal;

typedef enum {
  GCV_ROUND_NONE,
  GCV_ROUND_TO_U8,  /* gcv_round_to_u8() of an s32 total */
  GCV_ROUND_TO_U16, /* gcv_round_to_u16_from_*() of a u64 or an s32 total */
} GcvRounding;

/* A promise that the taps are whole numbers in a range, whatever values the user picks. A row of
 * U8 taps also adds up to at most 256. */
typedef enum { GCV_TAPS_ANY, GCV_TAPS_U8, GCV_TAPS_S8, GCV_TAPS_S16 } GcvTapRange;

typedef struct {
  int width, height;
  int anchor_x, anchor_y;
  GcvBorder border;
} GcvExtent;

/* Windows of equal shape can share a kernel. */
typedef struct {
  GcvExtent extent;
  GcvWindowForm form;
  GcvFold fold;
  GcvTotal total;
  GcvRounding rounding;
  GcvTapRange tap_range;
  gboolean is_flat; /* every tap is 1 */
} GcvWindowShape;

struct GcvWindow {
  GcvWindowShape shape;
  /* NULL if flat. For minima and maxima, the samples under taps other than 0 count. */
  const double *taps;
  double border_value;
  gcv_u32 multiplier, offset; /* for GCV_ROUND_TO_U8 */
};

int gcv_window_tap_count(const GcvWindowShape *shape);
/* Whether it slides through a GPU's registers. */
gboolean gcv_window_is_small(const GcvWindowShape *shape);
/* Whether several channels at once would overflow a GPU's registers or shared memory. */
gboolean gcv_window_is_huge(const GcvWindowShape *shape, GcvDepth input);
/* For windows of one shape. */
gboolean gcv_window_has_same_taps(const GcvWindow *a, const GcvWindow *b);
/* The type in which samples meet taps: s32, f32 or f64. */
GcvDepth gcv_window_work_depth(const GcvWindowShape *shape, GcvDepth input);

static inline double gcv_window_tap(const GcvWindow *window, int index) {
  return window->taps ? window->taps[index] : 1;
}

/* The result has the rounding's depth, or else the total's. Copies the window and its taps. */
const GcvNode *gcv_node_window(const GcvNode *node, const GcvWindow *window);
const GcvNode *gcv_node_transpose(const GcvNode *node);
