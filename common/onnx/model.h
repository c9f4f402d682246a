/* What an .onnx file says of itself. All who name one file share this. */
#pragma once

#include "common/onnx/tensor.h"

typedef enum { GCV_INPUT_PICTURE, GCV_INPUT_MASK, GCV_INPUT_SIZE } GcvInputRole;

typedef struct {
  char *name;
  GcvShape shape;
  char *symbols[GCV_MAX_RANK]; /* the names of open dimensions */
  GcvInputRole role;
} GcvPort;

typedef struct {
  char *path;
  char *key;                /* changes when the file does */
  GArray *inputs, *outputs; /* GcvPort */
  GHashTable *metadata;
  char *configuration; /* the JSON files that Hugging Face's exporter leaves beside it */

  const GcvPort *picture;
  gboolean is_planar;
  int channels;
  int width, height, batch; /* 0 if open */

  GMutex lock;
  GList *batchers;
  int n_users;
} GcvModel;

/* The path may be as pasted: in quotes, or a URI. */
char *gcv_path_clean(const char *path);

GcvModel *gcv_model_open(const char *path, GError **error);
GcvModel *gcv_model_ref(GcvModel *model);
void gcv_model_unref(GcvModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcvModel, gcv_model_unref)

gboolean gcv_model_file_is_unchanged(const GcvModel *model);
gboolean gcv_model_has_input(const GcvModel *model, GcvInputRole role);
/* The picture's shape, for this many of this size. */
GcvShape gcv_model_picture_shape(const GcvModel *model, int count, int width, int height);
/* Names each port and its shape. `tensors` may be NULL, or hold their real shapes. */
char *gcv_ports_describe(const GArray *ports, const GArray *tensors);

/* The first group of a pattern, in a value of the metadata or, for a NULL key, in the
 * configuration. NULL if it does not match. */
char *gcv_model_find(const GcvModel *model, const char *key, const char *pattern);
gboolean gcv_model_says(const GcvModel *model, const char *key, const char *pattern);
