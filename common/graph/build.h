/* What an element sees when it adds its operation to a graph, and the rules that all share. */
#pragma once

#include "common/graph/routine.h"
#include "common/graph/settings.h"
#include "common/image/number-list.h"
#include "kernels/shared/accumulator.h"

typedef struct {
  const GcvFormat *format;
  const GcvNode *channels[GCV_MAX_CHANNELS]; /* R, G, B, A or Y, U, V, A */
} GcvImage;

typedef struct {
  int wants; /* GcvAccumulatorWants; 0 if the operation measures nothing */
  const GcvNode *samples[GCV_MAX_CHANNELS];     /* NULL for a channel that is not measured */
  const GcvNode *subtracted[GCV_MAX_CHANNELS];  /* NULL, or what to take from each sample first */
  const GcvRoutine *routines[GCV_MAX_CHANNELS]; /* that leave results */
} GcvReduction;

/* What a reduction found in one frame. The results last until its runner runs again. */
typedef struct {
  GcvAccumulator accumulators[GCV_MAX_CHANNELS];
  const void *of_routines[GCV_MAX_CHANNELS];
} GcvResults;

typedef struct {
  GcvGraph *graph;
  const GcvSettings *settings;
  GcvImage in;
  GcvImage operand; /* its format is NULL if there is none */
  gboolean has_roi;
  GcvRect roi;                             /* clipped to the frame */
  const GcvNode *mask;                     /* NULL, or as it was paired */
  const GcvNode *inside[GCV_MAX_CHANNELS]; /* NULL, or u8 that is 0 outside the roi or the mask */
  const GcvNode *in_roi[GCV_MAX_CHANNELS]; /* likewise, for the roi alone */

  /* The element fills the channels, each at the depth and size that the format gives it. */
  GcvImage out;
  GcvReduction reduction;
  gboolean used_operand;
  gboolean is_confined; /* the element has dealt with the roi and the mask itself */
  gboolean is_neutral;  /* with these values, the output equals the input */
  gboolean owes_alpha;  /* process-alpha applies, but the scope changed only luma */
  gboolean hides;       /* so that no frame may have older settings */
  GError *error;
} GcvBuild;

typedef gboolean (*GcvBuildFunc)(GcvBuild *build);

/* Builds an operation, and keeps the fields of interlaced video apart. */
gboolean gcv_build_by_fields(GcvBuild *build, GcvBuildFunc build_operation);

/* Gives the alpha of YUV what the operation, just built, would give a grey picture. */
gboolean gcv_build_owed_alpha(GcvBuild *build, GcvBuildFunc build_operation);

/* Sets a settings error and returns FALSE. Name the property and what it allows. */
gboolean gcv_build_refuse(GcvBuild *build, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Which channels an operation changes. The others are copied; opaque stays opaque at any depth. */
typedef enum {
  GCV_SCOPE_ALL,     /* chroma and alpha too */
  GCV_SCOPE_COLOR,   /* chroma too; alpha with process-alpha */
  GCV_SCOPE_LUMA,    /* of YUV only luma; alpha with process-alpha */
  GCV_SCOPE_TO_GRAY, /* as LUMA, and chroma becomes neutral */
} GcvScope;

/* Fills the output channels that the scope leaves alone, and returns how many it changes. Those
 * are the first ones. */
int gcv_build_scope(GcvBuild *build, GcvScope scope);
/* The types that an operation of this scope offers for an input, at a depth or GCV_DEPTH_SAME. */
void gcv_scope_list_outputs(GcvScope scope, const GcvType *in, int depth, GcvTypeList *outputs);
/* How many channels, from the first, have a say: luma alone, or all but alpha and padding. */
int gcv_count_telling_channels(const GcvBuild *build, const GcvType *type);
/* For a reduction that passes the frame on. */
void gcv_build_output_unchanged(GcvBuild *build);

gboolean gcv_build_is_chroma(const GcvBuild *build, int channel);
double gcv_neutral_chroma(GcvDepth depth);

/* Parses a list property, which lives as long as the graph. NULL after refusing. */
const GcvNumberList *gcv_build_list(GcvBuild *build, const char *property, const char *text);
/* The same for a list that may have a row on each line. */
const GcvNumberList *gcv_build_rows(GcvBuild *build, const char *property, const char *text);
/* Which of a list's entries belongs to each of the first n_channels channels. */
gboolean gcv_build_match_channels(GcvBuild *build, const char *property, int n_entries,
                                  int n_channels, int entries[GCV_MAX_CHANNELS]);
/* Refuses an operand or a mask of another size than the frame. */
gboolean gcv_build_check_side(GcvBuild *build, const char *name, const GcvFormat *side);
/* The first n_channels of the operand, which must mean the same as the frame's. */
gboolean gcv_build_take_operand(GcvBuild *build, int n_channels);

/* An element's list_outputs, if its scope is GCV_SCOPE_TO_GRAY. */
void gcv_list_gray_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs);
