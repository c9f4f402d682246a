/* The frame data of a batch of crops: a GcvBatch, its crops, and then their tables' entries. */
#pragma once

#include "resize-table.h"
#include "routine.h"

#define GCV_CROP_TILE 32

typedef struct {
  double steps[2]; /* of the source, for each position across and down */
  GcvResizeTable table;
  int entries_offset; /* in bytes; 0 for a linear one, whose taps are quicker to work out */
  int index;          /* the caller's */
} GcvCrop;

typedef struct {
  int item_rows; /* from one crop to the next in a plane */
  bool may_pad;
} GcvCrops;

GCV_INLINE const GcvCrop *gcv_crop_at(const void *frame_data, int item) {
  return (const GcvCrop *)((const GcvBatch *)frame_data + 1) + item;
}

GCV_INLINE const GcvResizeEntry *gcv_crop_entries(const void *frame_data, const GcvCrop *crop) {
  return (const GcvResizeEntry *)((const gcv_u8 *)frame_data + crop->entries_offset);
}
