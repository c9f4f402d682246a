/* Between caps and sets of pixel types. */
#pragma once

#include "common/image/format.h"

typedef struct {
  gboolean has[GCV_MAX_TYPES];
} GcvTypeSet;

/* Returns whether the set has grown. */
gboolean gcv_type_set_add(GcvTypeSet *set, const GcvTypeSet *more);
gboolean gcv_type_sets_overlap(const GcvTypeSet *a, const GcvTypeSet *b);

#define GCV_CUDA_FEATURE "memory:CUDAMemory"

/* The types at every size: in CUDA memory if that is built in, then in system memory. NULL stands
 * for every type that some element takes. */
GstCaps *gcv_caps_new_for_pad(const GcvTypeSet *types);
/* Raw frames of any format and size, supported or not. */
GstCaps *gcv_caps_new_any_frames(gboolean also_in_cuda_memory);
/* The types that a structure allows. */
GcvTypeSet gcv_type_set_from_structure(const GstStructure *structure);
void gcv_structure_remove_type(GstStructure *structure);
void gcv_structure_remove_colors(GstStructure *structure);
/* Appends the types in one kind of memory, each with the other fields of base. */
void gcv_caps_append_types(GstCaps *caps, const GcvTypeSet *types, const GstStructure *base,
                           gboolean in_cuda_memory);
/* One type, as video or as a matrix, with the other fields of base. */
GstCaps *gcv_caps_new_for_type(const GcvType *type, gboolean as_matrix, const GstStructure *base,
                               gboolean in_cuda_memory);
gboolean gcv_caps_is_cuda(const GstCaps *caps, guint index);

gboolean gcv_structure_is_interlaced(const GstStructure *structure);
/* Whether each buffer holds one field. */
gboolean gcv_caps_is_alternate(const GstCaps *caps, guint index);
/* Such a twin for each structure of interleaved video in system memory. */
void gcv_caps_append_alternate(GstCaps *caps);
