/* The ways in which NPP can do each kind of work, on 8-bit frames unless a name says otherwise. */
#pragma once

#include <nppi.h>

#include "row.h"

#define NPP_SCRATCH_A_PIXEL 40

/* What the row's pipeline sets. */
typedef struct {
  NppiInterpolationMode interpolation;
  double matrix[3][3]; /* of the warp or of the camera */
  double distortion[4], thresholds[2], sigma, sigma_color;
} NppSettings;

/* Pointers to samples are to device memory. */
typedef struct {
  NppStreamContext stream;
  const Row *row;
  NppSettings settings;
  NppiSize size, out_size;
  int channels; /* bytes in a pixel of the input */
  int window;
  const Npp8u *in, *operand;
  Npp8u *out;
  int in_step, out_step;
  const Npp32f *taps, *line_taps; /* window by window, and window by 1 */
  const Npp32s *integer_taps;
  const Npp8u *bytes; /* 256 or more, none of them 0 */
  Npp8u *scratch;     /* NPP_SCRATCH_A_PIXEL bytes for each pixel, and some megabytes */
  Npp64f *results;    /* 512 or more */
} NppCall;

typedef struct {
  Peer peer;
  const char *name;
  NppStatus (*call)(const NppCall *c);
  int out_channels;                          /* bytes in a pixel; 0: as the input */
  GBytes *(*make_scratch)(const NppCall *c); /* NULL to start with zeros */
} NppWay;

/* Each ends with zeros. A way that cannot take a window size returns an error. */
extern const NppWay npp_ways[], npp_camera_ways[];

#define C1_OR_C4(name, suffix) (c->channels == 1 ? name##_8u_C1##suffix : name##_8u_C4##suffix)
#define FRAMES c->in, c->in_step, c->out, c->out_step, c->size
#define SQUARE                                                                                     \
  (NppiSize){c->window, c->window}, (NppiPoint) {                                                  \
    c->window / 2, c->window / 2                                                                   \
  }

#define WAY(name, expression)                                                                      \
  static NppStatus name(const NppCall *c) {                                                        \
    return expression;                                                                             \
  }

#define NAMED(way) #way, way
