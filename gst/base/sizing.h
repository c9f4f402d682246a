/* The size and pixel aspect ratio of a scaler's output. */
#pragma once

#include "common/coordinates/placement.h"
#include "common/metas/results.h"
#include "gst/base/negotiation.h"

/* The settings of an element that scales start with this structure. */
typedef struct {
  GcvSettings shared;
  int width, height;
  int fit; /* GcvFit */
} GcvSizeSettings;

#define GCV_SIDE_PROPERTY(side, otherwise)                                                         \
  {                                                                                                \
#side, "The output's " #side "; 0 takes it from caps, or " otherwise, GCV_PROPERTY_INT,        \
        G_STRUCT_OFFSET(GcvSizeSettings, side), .max = GCV_MAX_SIDE, .changes_caps = TRUE          \
  }
#define GCV_SIZE_PROPERTIES(otherwise)                                                             \
  GCV_SIDE_PROPERTY(width, otherwise), GCV_SIDE_PROPERTY(height, otherwise)

/* The properties and the geometry of an element that fits its roi into the output. */
#define GCV_FITTING_PROPERTIES                                                                     \
  GCV_SIZE_PROPERTIES("keeps the proportions"),                                                    \
      {"fit",                                                                                      \
       "What to do where the proportions differ",                                                  \
       GCV_PROPERTY_ENUM,                                                                          \
       G_STRUCT_OFFSET(GcvSizeSettings, fit),                                                      \
       .type_name = "GcvFit",                                                                      \
       .choices = gcv_fit_choices,                                                                 \
       .changes_caps = TRUE},                                                                      \
  {                                                                                                \
    "roi", "Scale only x,y,width,height of the input", GCV_PROPERTY_STRING,                        \
        G_STRUCT_OFFSET(GcvSettings, roi), .changes_caps = TRUE                                    \
  }
extern const GcvGeometry gcv_fitting_geometry;
/* Its annotate(), which records how the picture has been scaled. */
void gcv_fitting_annotate(const GcvFrameContext *context, GstBuffer *output);

/* A geometry's choose_size. */
void gcv_sizing_choose(const GcvSettings *settings, int *width, int *height);
/* Leaves to downstream what the settings do not fix. */
void gcv_sizing_open(const GcvNegotiation *negotiation, GstStructure *structure);
/* Keeps the picture's shape on a screen: by the size if that is free, else by the pixels' shape. */
void gcv_sizing_fixate(const GcvNegotiation *negotiation, const GcvFormat *in,
                       GstStructure *structure);
