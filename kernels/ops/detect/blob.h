/* What is known of a blob, and the order of blobs. */
#pragma once

#include "labels.h"
#include "routine.h"

#define GCV_COORDINATE_BITS 14
#define GCV_BLOBS_TILE_HEIGHT 64

/* Sums over a blob's pixels, which are taken only on request. */
typedef struct {
  gcv_u64 xx, xy, yy;
  gcv_f64 intensity;
} GcvBlobMeasures;

typedef struct {
  gcv_u32 area;
  gcv_u32 first;               /* gcv_blob_position() of its first pixel in row order */
  gcv_u32 left, right, bottom; /* its outermost pixels */
  gcv_u64 sum_x, sum_y;
  GcvBlobMeasures measures;
} GcvBlob;

/* The box around some blobs: the greatest ~left, ~top, right and bottom. So zeros are no box. */
typedef struct {
  gcv_u32 reach[4];
} GcvBlobBounds;

/* The routine's result. The largest blobs follow it, in order. */
typedef struct {
  gcv_u32 n_found, n_listed;
  GcvBlobBounds rest; /* of those found but not listed */
} GcvBlobCounts;

/* A GPU keeps a record, by label, of each piece that is open or among the largest of its tile. */
typedef struct {
  gcv_u32 n_records;
  gcv_u32 n_unrecorded; /* blobs that count, but that max_blobs others in their tile outdo */
  gcv_u32 n_finished;   /* blocks */
  GcvBlobBounds rest;
} GcvBlobTotals;

typedef struct {
  gcv_u64 key;
  gcv_u32 label;
} GcvFinalist;

/* Sorting a few finalists too many is quicker than picking exactly enough. */
#define GCV_SPARE_FINALISTS 64

typedef struct {
  gcv_u32 min_area, max_blobs;
  GcvLabels labels;
  gcv_u64 totals_at, records_at, finalists_at;
} GcvBlobs;

GCV_INLINE gcv_u32 gcv_blob_position(gcv_u32 x, gcv_u32 y) {
  return y << GCV_COORDINATE_BITS | x;
}

/* The blob of one stretch of a row. */
GCV_INLINE GcvBlob gcv_blob_of_stretch(gcv_u32 x, gcv_u32 y, gcv_u32 length) {
  const gcv_u32 right = x + length - 1;
  const GcvBlob blob = {length, gcv_blob_position(x, y),  x,         right,
                        y,      (x + right) * length / 2, y * length};
  return blob;
}

/* Of such a blob. Single precision adds up a tile's row of 16-bit samples exactly. */
GCV_INLINE GcvBlobMeasures gcv_blob_measure(const GcvBlob *stretch, const GcvLookup *picture) {
  const gcv_u64 x = stretch->left, y = stretch->bottom, n = stretch->area;
  GcvBlobMeasures measures = {n * x * stretch->right + (n - 1) * n * (2 * n - 1) / 6,
                              stretch->sum_x * y, n * y * y, 0};
  for (gcv_u32 at = stretch->left; at <= stretch->right;) {
    gcv_f32 sum = 0;
    do
      sum += *(const gcv_f32 *)gcv_lookup_sample(picture, (int)at, (int)y);
    while (++at <= stretch->right && at % GCV_ROW_BITS);
    measures.intensity += sum;
  }
  return measures;
}

GCV_INLINE void gcv_blob_bounds_add(GcvBlobBounds *bounds, GcvBlob blob) {
  const gcv_u32 reach[4] = {~blob.left, ~(blob.first >> GCV_COORDINATE_BITS), blob.right,
                            blob.bottom};
  for (int side = 0; side < 4; side++)
    bounds->reach[side] = GCV_MAX(bounds->reach[side], reach[side]);
}

/* Larger blobs have larger keys, and of equal ones the first does. No two are equal, and none is 0.
 * The area is there as a double, so that the leading bits alone tell most blobs apart. */
GCV_INLINE gcv_u64 gcv_blob_key(gcv_u32 area, gcv_u32 first) {
  const union {
    gcv_f64 real;
    gcv_u64 bits;
  } twice = {2. * area};
  return twice.bits << 7 | ((1U << 2 * GCV_COORDINATE_BITS) - first);
}
