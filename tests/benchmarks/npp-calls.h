/* The ways in which NPP can do each kind of work, on 8-bit frames. */
#pragma once

#include <nppi.h>

#include "row.h"

/* Pointers are to device memory. */
typedef struct {
  NppStreamContext stream;
  NppiSize size;
  int channels; /* of the input */
  int window;
  const Npp8u *in, *operand;
  Npp8u *out;
  int in_step, out_step;
  const Npp32f *taps, *line_taps; /* window by window, and window by 1 */
  const Npp32s *integer_taps;
  const Npp8u *bytes; /* 256 or more, none of them 0 */
  Npp8u *scratch;     /* holds two output frames, or a reduction's partial results */
  Npp64f *results;    /* 4 or more */
} NppCall;

typedef struct {
  Peer peer;
  const char *name;
  NppStatus (*call)(const NppCall *c);
  int out_channels; /* 0: as the input */
} NppWay;

/* Ends with zeros. A way that cannot take a window size returns an error. */
extern const NppWay npp_ways[];
