/* Joins stretches within bands, and then across their seams. A blob that touches no seam is done
 * with its band. */
#include <string.h>

#include "common/ops/detect/detect.h"
#include "common/rows/rows.h"
#include "common/rows/threads.h"
#include "kernels/ops/detect/union-find.h"

typedef struct {
  int start, end;
} Stretch;

/* Stretches in sets: those of a band, or those along all seams. */
typedef struct {
  GcvBlob *parts;
  Stretch *stretches;
  gcv_u32 *parents;
} Sets;

#define SET_SIZE (sizeof(GcvBlob) + sizeof(Stretch) + sizeof(gcv_u32))

/* The stretches of one row, by their numbers. */
typedef struct {
  int first, end;
} Span;

/* The blobs that a thread has finished. It starts the thread's workspace, and its sets follow. */
typedef struct {
  gcv_u32 n_finalists, n_found;
  gcv_u64 least_key;
  GcvBlobBounds rest;
  GcvBlob finalists[]; /* room for twice max_blobs */
} Ranking;

static int band_height(const GcvRoutine *routine) {
  return MAX(32, routine->inputs[0]->height / 128);
}

/* Each band's first row, and its last. The workspace has a span for each, and then their sets. */
static int count_seams(const GcvRoutine *routine) {
  return 2 * gcv_divide_up(routine->inputs[0]->height, band_height(routine));
}

static int most_stretches(const GcvRoutine *routine) {
  return (routine->inputs[0]->width + 1) / 2;
}

void gcv_blobs_size_cpu_workspaces(GcvRoutine *routine, int max_blobs) {
  const gsize row_size = most_stretches(routine) * SET_SIZE;
  routine->cpu_workspace_size = count_seams(routine) * (sizeof(Span) + row_size);
  routine->cpu_thread_workspace_size =
      sizeof(Ranking) + sizeof(GcvBlob) * 2 * max_blobs + band_height(routine) * row_size;
}

static Sets sets_at(const GcvRoutine *routine, void *room, gsize n_rows) {
  const gsize count = n_rows * most_stretches(routine);
  Sets sets = {room};
  sets.stretches = (Stretch *)(sets.parts + count);
  sets.parents = (gcv_u32 *)(sets.stretches + count);
  return sets;
}

static Sets sets_of_seams(const GcvRoutine *routine, const GcvCpuRun *run) {
  return sets_at(routine, (Span *)run->memory.workspace + count_seams(routine),
                 count_seams(routine));
}

static gcv_u64 key_of(const GcvBlob *blob) {
  return gcv_blob_key(blob->area, blob->first);
}

static int compare_blobs(const void *a, const void *b) {
  return (key_of(a) < key_of(b)) - (key_of(a) > key_of(b));
}

static void keep_largest(Ranking *self, const GcvBlobs *settings) {
  qsort(self->finalists, self->n_finalists, sizeof(GcvBlob), compare_blobs);
  while (self->n_finalists > settings->max_blobs)
    gcv_blob_bounds_add(&self->rest, self->finalists[--self->n_finalists]);
}

static void rank_blob(Ranking *self, const GcvBlobs *settings, const GcvBlob *blob) {
  if (key_of(blob) > self->least_key)
    self->finalists[self->n_finalists++] = *blob;
  else
    gcv_blob_bounds_add(&self->rest, *blob);
  if (self->n_finalists == 2 * settings->max_blobs) {
    keep_largest(self, settings);
    self->least_key = key_of(&self->finalists[self->n_finalists - 1]);
  }
}

static void finish_blobs(Ranking *self, const GcvBlobs *settings, const Sets *sets, Span span) {
  for (int i = span.first; i < span.end; i++) {
    if (sets->parts[i].area < MAX(settings->min_area, 1))
      continue;
    self->n_found++;
    rank_blob(self, settings, &sets->parts[i]);
  }
}

static void merge_rankings(Ranking *self, const GcvBlobs *settings, const Ranking *other) {
  self->n_found += other->n_found;
  for (int side = 0; side < 4; side++)
    self->rest.reach[side] = MAX(self->rest.reach[side], other->rest.reach[side]);
  for (gcv_u32 i = 0; i < other->n_finalists; i++)
    rank_blob(self, settings, &other->finalists[i]);
}

static int skip_background(const guint8 *row, int x, int width) {
  const guint64 zeros = 0;
  while (x + (int)sizeof zeros <= width && memcmp(row + x, &zeros, sizeof zeros) == 0)
    x += sizeof zeros;
  while (x < width && !row[x])
    x++;
  return x;
}

static Span find_stretches(const Sets *sets, int first, const guint8 *row, int width, int y) {
  Span span = {first, first};
  for (int x = 0; (x = skip_background(row, x, width)) < width; span.end++) {
    const guint8 *gap = memchr(row + x, 0, width - x);
    const int end = gap ? (int)(gap - row) : width;
    sets->stretches[span.end] = (Stretch){x, end};
    sets->parts[span.end] = gcv_blob_of_stretch(x, y, end - x);
    sets->parents[span.end] = span.end;
    x = end;
  }
  return span;
}

static void join_rows(const Sets *sets, const GcvBlobs *settings, Span above, Span below) {
  const int reach = settings->labels.joins_diagonals;
  while (above.first < above.end && below.first < below.end) {
    const Stretch a = sets->stretches[above.first], b = sets->stretches[below.first];
    if (a.start < b.end + reach && b.start < a.end + reach)
      gcv_join_sets(sets->parents, 0, above.first, below.first);
    if (a.end < b.end)
      above.first++;
    else
      below.first++;
  }
}

/* Adds each part to its root, and leaves it empty. */
static void give_to_roots(const Sets *sets, Span span) {
  for (int i = span.first; i < span.end; i++) {
    GcvBlob *part = &sets->parts[i], *root = &sets->parts[gcv_find_root(sets->parents, 0, i)];
    if (part == root || part->area == 0)
      continue;
    *root = (GcvBlob){root->area + part->area,
                      MIN(root->first, part->first),
                      MIN(root->left, part->left),
                      MAX(root->right, part->right),
                      MAX(root->bottom, part->bottom),
                      root->sum_x + part->sum_x,
                      root->sum_y + part->sum_y,
                      {root->measures.xx + part->measures.xx, root->measures.xy + part->measures.xy,
                       root->measures.yy + part->measures.yy,
                       root->measures.intensity + part->measures.intensity}};
    part->area = 0;
  }
}

/* A set's blob moves to the first of its stretches to reach a seam, whose number takes its place.
 */
static Span move_to_seam(const Sets *band, Span row, const Sets *seams, int first) {
  Span seam = {first, first};
  for (int i = row.first; i < row.end; i++, seam.end++) {
    GcvBlob *blob = &band->parts[gcv_find_root(band->parents, 0, i)];
    seams->stretches[seam.end] = band->stretches[i];
    seams->parts[seam.end] = *blob;
    if (blob->area > 0)
      *blob = (GcvBlob){.first = seam.end};
    seams->parents[seam.end] = blob->first;
  }
  return seam;
}

static void label_band(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                       gpointer unused) {
  const GcvBlobs *settings = routine->parameters;
  Ranking *ranking = run->thread_workspace;
  const Sets sets =
      sets_at(routine, ranking->finalists + (gsize)2 * settings->max_blobs, band_height(routine));
  Span ends[2] = {0}; /* the first row, and the last so far */
  for (int y = top; y < bottom; y++) {
    const Span row =
        find_stretches(&sets, ends[1].end, gcv_input_row(run, 0, y), routine->width, y);
    for (int i = row.first; routine->n_lookups && i < row.end; i++)
      sets.parts[i].measures = gcv_blob_measure(&sets.parts[i], &run->lookups[0]);
    join_rows(&sets, settings, ends[1], row);
    ends[0] = y == top ? row : ends[0];
    ends[1] = row;
  }
  const Span all = {0, ends[1].end};
  give_to_roots(&sets, all);

  const Sets seams = sets_of_seams(routine, run);
  Span *spans = run->memory.workspace;
  for (int i = 0, seam = top / band_height(routine) * 2; i < 2; i++, seam++)
    spans[seam] = move_to_seam(&sets, ends[i], &seams, seam * most_stretches(routine));
  finish_blobs(ranking, settings, &sets, all);
}

void gcv_blobs_run_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  const GcvBlobs *settings = routine->parameters;
  for (int thread = 0; thread < run->n_threads; thread++)
    memset(gcv_thread_workspace(run, thread), 0, sizeof(Ranking));
  gcv_split_rows(routine, run, routine->height, band_height(routine), label_band, NULL);

  Ranking *ranking = gcv_thread_workspace(run, 0);
  const Sets seams = sets_of_seams(routine, run);
  const Span *spans = run->memory.workspace;
  for (int seam = 2; seam < count_seams(routine); seam += 2)
    join_rows(&seams, settings, spans[seam - 1], spans[seam]);
  for (int seam = 0; seam < count_seams(routine); seam++)
    give_to_roots(&seams, spans[seam]);
  for (int seam = 0; seam < count_seams(routine); seam++)
    finish_blobs(ranking, settings, &seams, spans[seam]);
  for (int thread = 1; thread < run->n_threads; thread++)
    merge_rankings(ranking, settings, gcv_thread_workspace(run, thread));

  keep_largest(ranking, settings);
  GcvBlobCounts *counts = run->memory.result;
  *counts = (GcvBlobCounts){ranking->n_found, ranking->n_finalists, ranking->rest};
  memcpy(counts + 1, ranking->finalists, ranking->n_finalists * sizeof(GcvBlob));
}
