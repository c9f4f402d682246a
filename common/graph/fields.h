/* The two fields of an interlaced frame are pictures of different moments, in alternate rows. */
#pragma once

#include "common/graph/build.h"

/* Whether a frame of this format, in this graph, holds two fields. */
gboolean gcv_has_fields(const GcvGraph *graph, const GcvFormat *format);

/* A field's rows. They come from as far back as can be: a weave's input, or a frame's own rows. */
const GcvNode *gcv_node_field(const GcvNode *node, GcvField field);

/* Makes one field's result, of this height. */
typedef const GcvNode *(*GcvNodeFunc)(const GcvNode *node, int height, gconstpointer data);
/* For a function that maps rows as `y` does: runs it on each field, and weaves the results. */
const GcvNode *gcv_node_by_fields(const GcvNode *node, GcvAxisMap y, int height, GcvNodeFunc func,
                                  gconstpointer data);
/* Moves between the subsamplings of a format, and leaves each field its own samples. */
const GcvNode *gcv_node_resample(const GcvNode *node, const GcvFormat *format, GcvAxisMap x,
                                 GcvAxisMap y, int width, int height);

typedef void (*GcvImageFunc)(const GcvImage *in, GcvImage *out, gconstpointer data);
/* For geometry: runs a function on the frame, or on each field, whose sitings then say where in the
 * frame its rows lie. */
void gcv_image_by_fields(const GcvImage *in, GcvImage *out, GcvImageFunc func, gconstpointer data);

/* For a frame whose first row of chroma belongs to its second row of luma. */
void gcv_image_swap_chroma_fields(GcvImage *image);
/* If an image is woven, gives its fields, which can be stored straight into alternate rows. */
gboolean gcv_image_unweave(const GcvImage *image, GcvImage fields[2]);
