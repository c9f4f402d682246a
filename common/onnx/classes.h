/* The names of a model's classes, as an array of GQuark in which 0 is a gap. */
#pragma once

#include "common/onnx/model.h"

/* From its metadata or its configuration. Empty if it names none. */
GArray *gcv_classes_of_model(const GcvModel *model);
/* A name on each line, or a list or a dictionary as Python, JSON and YAML write them. */
GArray *gcv_classes_read(const char *path, GError **error);
/* Has exactly `count` afterwards, with numbers for the gaps. */
void gcv_classes_complete(GArray *classes, int count);
