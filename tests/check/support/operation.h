/* An element's expected output, from a reference for one channel and the rules that all share. */
#pragma once

#include "case.h"
#include "rig.h"

typedef enum {
  SCOPE_ALL,     /* chroma and alpha too */
  SCOPE_COLOR,   /* chroma too; alpha is copied */
  SCOPE_LUMA,    /* chroma and alpha are copied */
  SCOPE_MEASURE, /* YUV gives grey; alpha is copied */
} Scope;

typedef struct {
  int x, y, width, height;
} Rect;

typedef struct {
  const Frame *frame;
  int index;
  const Mat *samples;
  const Mat *operand; /* NULL without one */
  Depth depth;        /* of the result */
} Channel;

/* For steps: reals must be equal too, since the operation only picks among samples. */
#define BIT_EXACT (-1)

typedef struct {
  const char *description;
  Scope scope;
  Mat *(*reference)(const void *parameters, const Channel *channel);
  const void *parameters;
  int steps;              /* by how much integers may differ */
  double real_tolerance;  /* in place of the usual one */
  const char *depth;      /* of the result, if the description changes it */
  gboolean process_alpha; /* these two are added to the description */
  const Rect *roi;
} Operation;

/* With setup->downstream or a roi, a YUV measurement is expected in the input's format. */
Frame *operation_expected(const Operation *operation, const Frame *frame, const Setup *setup);
void expect_operation(const Operation *operation, const Frame *frame, const Setup *setup);

/* Sizes are odd. A large frame spans several of the GPU's tiles in both directions. */
#define LARGE_WIDTH 611
#define LARGE_HEIGHT 153
typedef struct {
  int width, height;
  Layout layout;
} Shape;
/* A small whole frame, then a sub-frame that is large one time in four. */
#define N_SHAPES 2
Shape random_shape(int index);
/* On random frames of each shape. */
void expect_on_type(const Operation *operation, const char *type);

/* The rules for formats, alpha, regions and masks, split over this many variants of a case. */
#define N_RULE_VARIANTS 4
void expect_rules(const Operation *operation, int variant);
void expect_regions(const Operation *operation, const char *type);

/* In blocks of 2x2, so that each chroma sample is wholly in or out. */
Frame *random_mask(int width, int height);
/* u8 that is not 0 where a channel is inside both. Either may be NULL. */
Mat *region_of_channel(const Frame *frame, int channel, const Rect *roi, const Frame *mask);
const char *roi_settings(const Rect *roi);

/* As the value of a list property, in quotes. */
const char *list_text(const double *numbers, int length);
const char *rows_text(const Mat *mat);
/* Empty for 0; otherwise it starts with a space. */
const char *number_settings(const char *property, double value);
/* Empty for NULL. */
const char *depth_settings(const char *depth);
const char *caps_text(const Frame *frame);
double neutral_chroma(Depth depth);
