/* One element's settings and formats, checked and frozen, ready to join a graph. */
#pragma once

#include "common/graph/build.h"

typedef struct {
  char *name;
  GcvBuildFunc build;
  GcvSettings *settings; /* a reference */
  GDestroyNotify release_settings;
  GcvFormat in, out;
  /* If natural has a type, build makes that, and convert then makes out. */
  GcvFormat natural;
  GcvBuildFunc convert;
  const GcvSettings *convert_settings;
  GcvFormat operand, mask; /* their type is NULL if they are absent */
  int mask_threshold;
  gboolean takes_any_operand_size;
  /* While a live stream compiles, its element's last operation may run in its place. This is
   * cleared for one that may be hiding something. */
  gboolean may_lag;

  /* Found by gcv_operation_new(). */
  gboolean can_measure;
  gboolean is_costly; /* it has a window, a routine or a reduction */
  gboolean is_neutral;
  gboolean has_state;       /* which its own element's runner keeps */
  gboolean always_measures; /* its output comes from a routine with a result */
  int weight;               /* how much it may add to one kernel's arguments */
  GError *error_on_fields; /* NULL, or why it cannot take the interlaced frames of a mixed stream */

  gboolean is_retired; /* atomic */
} GcvOperation;

/* Takes over the name and the settings, even when it fails. */
GcvOperation *gcv_operation_new(const GcvOperation *description, GError **error);
void gcv_operation_unref(GcvOperation *operation);
/* Drops its element's reference, and tells runners that its schedules need not be kept. */
void gcv_operation_retire(GcvOperation *operation);

static inline GcvOperation *gcv_operation_ref(GcvOperation *operation) {
  return g_atomic_rc_box_acquire(operation);
}

/* Adds the operation after an image. Its operand and mask are the frames from *next_frame on. */
GcvBuild gcv_operation_build(const GcvOperation *operation, const GcvImage *in, int *next_frame);
