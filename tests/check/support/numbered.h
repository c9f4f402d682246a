/* Streams in which every frame differs, so that a stale, torn or missing one shows. */
#pragma once

#include "frame.h"

/* What tests of plumbing run. Its one kernel is quick to compile. */
#define BRIGHTEN "cudaarith op=add scalar=3"
#define BRIGHTENING 3
/* Routines with state, workspaces and results, which leave the pixels as they are. */
#define WATCH "cudamotion ! cudablobs ! cudahistogram"
/* Every camera element. */
#define CAMERA_CHAIN                                                                               \
  WATCH " ! cudablur regions=meta ! cudaequalize ! cudablend operand=previous ! "                  \
        "cudawarp matrix=1,0.1,0;0,1,0 ! cudaresize width=48 ! cudablur type=median ksize=3 ! "    \
        "cudacanny ! cudainrange lower=9 ! cudatensor"

/* Ramps that differ by channel and by number, and that leave room to brighten. */
Frame *frame_numbered(const char *type, int width, int height, int number);
/* What BRIGHTEN makes of YUV or grey. */
Frame *frame_brightened(const Frame *frame);

/* The start of a description: a seekable source of numbered frames, at 30 a second. */
const char *numbered_source(const char *format, int width, int height, int n_frames);
/* Takes all the frames of a recording, which must be those of such a source, brightened. */
void expect_brightened(GAsyncQueue *recording, const char *format, int width, int height, int first,
                       int end);

/* A file of this content, which lasts as long as the scope. */
const char *temporary_file(const GByteArray *content);
