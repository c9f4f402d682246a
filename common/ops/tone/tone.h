/* Routines that read all of a frame's samples, and may then change each by what they found. */
#pragma once

#include "common/graph/routine.h"

#define GCV_MAX_BINS 65536

/* Channels of one size and depth. */
typedef struct {
  const GcvNode *const *nodes;
  int count;
  const GcvNode *inside; /* NULL, or 0 where samples are not read and outputs mean nothing */
} GcvChannels;

/* The channels hold the numbers of bins: as s32, or as u8 if each value has one. `bins` is even.
 * The result is a guint32 for each bin of each channel. */
const GcvRoutine *gcv_add_histogram(GcvChannels channels, int bins);

/* These three take u8 or u16, and treat each channel by itself. */

/* Each output is its channel's threshold, at every pixel. */
const GcvRoutine *gcv_add_otsu(GcvChannels channels);
const GcvRoutine *gcv_add_equalize(GcvChannels channels);
/* It reads the whole frame, whatever is inside. */
const GcvRoutine *gcv_add_clahe(GcvChannels channels, double clip_limit, int tiles_x, int tiles_y);

/* Stretches the range of all channels together from 0 to a depth's full scale. */
const GcvRoutine *gcv_add_min_max(GcvChannels channels, GcvDepth depth);
