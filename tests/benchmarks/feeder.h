/* Drives a row's elements through bare pads, so that nothing else is timed. */
#pragma once

#include "row.h"
#include "stopwatch.h"

#define FEEDER_FRAME_RATE 30

/* What the feeder needs of a GPU. */
typedef struct {
  GstContext *context;
  /* With pixels as large as the buffer, or for NULL with noise of that depth. */
  gboolean (*fill)(GstBuffer *buffer, GcvDepth depth, const guint8 *pixels);
  gboolean (*finish)(GError **error);
  /* A stock pool, as an application makes one. */
  GstBufferPool *(*new_pool)(gboolean has_stream);
} Device;

typedef struct Feeder Feeder;

/* Starts the elements and negotiates. With no device, the row must be on the host. */
Feeder *feeder_new(const Row *row, const Device *device);
void feeder_free(Feeder *feeder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feeder, feeder_free)

/* The first failure, after which every call does nothing; or NULL. */
const char *feeder_error(Feeder *feeder);
GstBin *feeder_bin(Feeder *feeder);

/* Puts the picture, or else random pixels, into the input pool, which hands them out in turn. */
void feeder_fill(Feeder *feeder, int frames);
/* Makes inputs and outputs rotate through rings of that many bytes, and goes round once. */
void feeder_make_rings(Feeder *feeder, gsize ring_size);

void feeder_push(Feeder *feeder);
/* Waits until every frame has come out and the GPU has finished. */
gboolean feeder_finish(Feeder *feeder);
/* The two as work to time. */
Work feeder_work(Feeder *feeder);

/* The bytes that a frame must read and write. The second is known once a frame has finished. */
gsize feeder_bytes_in(const Feeder *feeder);
gsize feeder_bytes_out(const Feeder *feeder);

/* How many frames make a ring. */
static inline int ring_length(gsize ring_size, gsize frame_size) {
  return (int)CLAMP(ring_size / frame_size + 1, 2, 256);
}
