#include "noise.h"

#include <string.h>

static guint8 *make_noise(GcvDepth depth) {
  g_autoptr(GRand) random = g_rand_new_with_seed(depth);
  const int sample_size = gcv_depths[depth].size;
  guint8 *noise = g_malloc(NOISE_SIZE);
  for (gsize at = 0; at < NOISE_SIZE; at += sample_size) {
    const guint32 bits = g_rand_int(random);
    if (gcv_depth_is_real(depth))
      gcv_depth_store(depth, (double)bits / G_MAXUINT32, noise + at);
    else
      memcpy(noise + at, &bits, sizeof bits);
  }
  return noise;
}

const guint8 *noise_for_depth(GcvDepth depth) {
  static guint8 *noises[GCV_N_DEPTHS];
  const GcvDepth kind = gcv_depth_widened(depth);
  if (g_once_init_enter(&noises[kind]))
    g_once_init_leave(&noises[kind], make_noise(kind));
  return noises[kind];
}

void noise_tile(gsize frame_size, NoiseCopyFunc copy, gpointer data) {
  gsize from = g_random_int_range(0, NOISE_SIZE / sizeof(double)) * sizeof(double);
  for (gsize to = 0; to < frame_size; from = 0) {
    const gsize size = MIN(frame_size - to, NOISE_SIZE - from);
    copy(to, from, size, data);
    to += size;
  }
}

typedef struct {
  guint8 *frame;
  const guint8 *noise;
} HostCopy;

static void copy_on_host(gsize to, gsize from, gsize size, gpointer data) {
  const HostCopy *copy = data;
  memcpy(copy->frame + to, copy->noise + from, size);
}

void noise_fill(guint8 *frame, gsize size, GcvDepth depth) {
  noise_tile(size, copy_on_host, &(HostCopy){frame, noise_for_depth(depth)});
}
