/* One pass that keeps only two rows of stretches. A blob is done once a row does not continue it.
 */
#include <string.h>

#include "common/ops/detect/detect.h"
#include "kernels/ops/detect/union-find.h"

typedef struct {
  int start, end;
} Stretch;

/* This row's stretches count from 0, and those of the row above from `above`. So a set that goes on
 * has its root in this row. */
typedef struct {
  const GcvBlobs *settings;
  int above, n_own, n_above;
  GcvBlob *parts;
  Stretch *stretches;
  gcv_u32 *parents;

  GcvBlob *finalists; /* room for twice max_blobs */
  gcv_u32 n_finalists, n_found;
  gcv_u64 least_key;
  GcvBlobBounds rest;
} Labeller;

static int most_stretches(int width) {
  return (width + 1) / 2;
}

gsize gcv_blobs_cpu_workspace_size(int width, int max_blobs) {
  return 2 * (max_blobs * sizeof(GcvBlob) +
              most_stretches(width) * (sizeof(GcvBlob) + sizeof(Stretch) + sizeof(gcv_u32)));
}

static gcv_u64 key_of(const GcvBlob *blob) {
  return gcv_blob_key(blob->area, blob->first);
}

static int compare_blobs(const void *a, const void *b) {
  return (key_of(a) < key_of(b)) - (key_of(a) > key_of(b));
}

static void keep_largest(Labeller *self) {
  qsort(self->finalists, self->n_finalists, sizeof(GcvBlob), compare_blobs);
  while (self->n_finalists > self->settings->max_blobs)
    gcv_blob_bounds_add(&self->rest, self->finalists[--self->n_finalists]);
}

static void finish_blob(Labeller *self, const GcvBlob *blob) {
  if (blob->area < self->settings->min_area)
    return;
  self->n_found++;
  if (key_of(blob) > self->least_key)
    self->finalists[self->n_finalists++] = *blob;
  else
    gcv_blob_bounds_add(&self->rest, *blob);
  if (self->n_finalists == 2 * self->settings->max_blobs) {
    keep_largest(self);
    self->least_key = key_of(&self->finalists[self->n_finalists - 1]);
  }
}

static int skip_background(const guint8 *row, int x, int width) {
  const guint64 zeros = 0;
  while (x + (int)sizeof zeros <= width && memcmp(row + x, &zeros, sizeof zeros) == 0)
    x += sizeof zeros;
  while (x < width && !row[x])
    x++;
  return x;
}

static void find_stretches(Labeller *self, const guint8 *row, int width, int y) {
  for (int x = 0; (x = skip_background(row, x, width)) < width; self->n_own++) {
    const guint8 *gap = memchr(row + x, 0, width - x);
    const int end = gap ? (int)(gap - row) : width;
    self->stretches[self->n_own] = (Stretch){x, end};
    self->parts[self->n_own] = gcv_blob_of_stretch(x, y, end - x);
    self->parents[self->n_own] = self->n_own;
    x = end;
  }
}

static void join_rows(Labeller *self) {
  const int reach = self->settings->labels.joins_diagonals;
  for (int own = 0, above = self->above;
       own < self->n_own && above < self->above + self->n_above;) {
    const Stretch a = self->stretches[own], b = self->stretches[above];
    if (a.start < b.end + reach && b.start < a.end + reach)
      gcv_join_sets(self->parents, 0, own, above);
    if (a.end < b.end)
      own++;
    else
      above++;
  }
}

/* Adds a part to its root, and leaves it empty. Returns FALSE for a root. */
static gboolean give_to_root(Labeller *self, gcv_u32 index) {
  GcvBlob *part = &self->parts[index], *root = &self->parts[gcv_find_root(self->parents, 0, index)];
  if (part != root && part->area > 0) {
    *root = (GcvBlob){root->area + part->area,         MIN(root->first, part->first),
                      MIN(root->left, part->left),     MAX(root->right, part->right),
                      MAX(root->bottom, part->bottom), root->sum_x + part->sum_x,
                      root->sum_y + part->sum_y};
    part->area = 0;
  }
  return part != root;
}

static void end_row(Labeller *self) {
  for (int i = self->above; i < self->above + self->n_above; i++)
    if (!give_to_root(self, i))
      finish_blob(self, &self->parts[i]);
  for (int i = 0; i < self->n_own; i++)
    give_to_root(self, i);
  for (int i = 0; i < self->n_own; i++) {
    self->parts[self->above + i] = self->parts[i];
    self->stretches[self->above + i] = self->stretches[i];
    self->parents[self->above + i] = self->above + self->parents[i];
  }
  self->n_above = self->n_own;
  self->n_own = 0;
}

void gcv_blobs_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  Labeller self = {routine->parameters, most_stretches(routine->width),
                   .finalists = run->memory.workspace};
  self.parts = self.finalists + 2 * self.settings->max_blobs;
  self.stretches = (Stretch *)(self.parts + 2 * self.above);
  self.parents = (gcv_u32 *)(self.stretches + 2 * self.above);
  for (int y = 0; y < routine->height; y++) {
    find_stretches(&self, gcv_plane_row(&run->in[0], y), routine->width, y);
    join_rows(&self);
    end_row(&self);
  }
  end_row(&self);

  keep_largest(&self);
  GcvBlobCounts *counts = run->memory.result;
  *counts = (GcvBlobCounts){self.n_found, self.n_finalists, self.rest};
  memcpy(counts + 1, self.finalists, self.n_finalists * sizeof(GcvBlob));
}
