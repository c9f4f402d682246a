/* The properties that fill GcvSettings. */
#pragma once

#include "gst/base/element.h"

typedef struct {
  GcvPropertyGroups group; /* 0 for those of every element */
  const GcvProperty *table;
} GcvSharedProperties;

/* Ends with zeros. */
extern const GcvSharedProperties gcv_shared_properties[];
extern const GEnumValue gcv_backend_choices[], gcv_border_choices[];
