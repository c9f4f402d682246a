/* A model that is ready to run on batches of one size. On a GPU, ONNX Runtime plans its
 * convolutions again whenever a shape changes, which takes far longer than a run. */
#pragma once

#include "common/onnx/model.h"
#include "common/onnx/queue.h"

#define GCV_ON_CPU (-1)

typedef struct {
  int device;
  gboolean uses_tensorrt;
  int width, height;
} GcvTarget;

typedef struct GcvSession GcvSession;

/* Pictures that follow each other in memory. */
typedef struct {
  const guint8 *data;
  int count;
  void *ready; /* from gcv_queue_locate(), or NULL on the host */
} GcvPictures;

/* On the CPU, one for a model with an open batch takes any size. The model must outlast its runs.
 */
GcvSession *gcv_session_new(const GcvModel *model, const GcvTarget *target, int size,
                            GError **error);
GcvSession *gcv_session_ref(GcvSession *session);
void gcv_session_unref(GcvSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcvSession, gcv_session_unref)

/* Runs the parts, padded to a batch of `size`, and waits. Returns a GcvTensor for each output,
 * which is on the session's device. */
GArray *gcv_session_run(GcvSession *session, const GcvPictures *parts, int n_parts, int size,
                        GError **error);
