/* Random samples, made once and copied into every frame. */
#pragma once

#include "common/image/depth.h"

#define NOISE_SIZE ((gsize)4 << 20)

/* NOISE_SIZE bytes: any bits for integers, and 0 to 1 for reals. */
const guint8 *noise_for_depth(GcvDepth depth);

/* Copies size bytes from an offset in the noise to an offset in the frame. */
typedef void (*NoiseCopyFunc)(gsize to, gsize from, gsize size, gpointer data);
/* Covers a frame with copies of the noise, each time from another start. */
void noise_tile(gsize frame_size, NoiseCopyFunc copy, gpointer data);
void noise_fill(guint8 *frame, gsize size, GcvDepth depth);
