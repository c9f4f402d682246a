#include "common/ops/boxes/boxes.h"

#include <string.h>

#include "common/rows/fold.h"
#include "common/rows/rows.h"
#include "common/rows/samples.h"
#include "common/rows/threads.h"
#include "common/rows/vectorized.h"

/* A thread's workspace has rows of reals: these, and then a ring for a window's rows. */
enum { SAMPLES, REALS, TOTALS, RING };

/* One box, with its channels interleaved. */
typedef struct {
  const GcvRoutine *routine;
  const GcvCpuRun *run;
  const GcvBoxes *boxes;
  GcvDepth work;
  GcvPlane rows;
  const GcvBlurBox *box;
  int lanes, width;
} Job;

static gsize row_pitch(const GcvRoutine *routine) {
  return gcv_rows_pitch((routine->width + routine->extent.width) * sizeof(double) *
                        routine->n_inputs);
}

gsize gcv_boxes_cpu_workspace_size(const GcvRoutine *routine) {
  return (RING + routine->extent.height) * row_pitch(routine);
}

static void *output_at(const Job *job, int y) {
  return (guint8 *)gcv_output_row(job->run, 0, y) +
         (gsize)job->box->edges.left * gcv_cpu_pixel_size(job->routine);
}

static void *read_reals(const Job *job, GcvDepth depth, int x, int y, int count) {
  void *samples = gcv_plane_row(&job->rows, SAMPLES), *reals = gcv_plane_row(&job->rows, REALS);
  gcv_read_padded(job->routine, job->run, 0, x, y, count, samples);
  gcv_samples_convert(reals, depth, samples, job->routine->depth, count * job->lanes);
  return reals;
}

static void write_totals(const Job *job, int y) {
  gcv_samples_convert(output_at(job, y), job->routine->depth, gcv_plane_row(&job->rows, TOTALS),
                      job->work, job->width * job->lanes);
}

static void read_taps(const Job *job, int first, int count, GcvTerm *terms) {
  const void *table = job->routine->table;
  for (int i = 0; i < count; i++)
    terms[i].weight = job->work == GCV_F32 ? ((const float *)table)[first + i]
                                           : ((const double *)table)[first + i];
}

GCV_VECTORIZED static void scale_totals(const GcvBoxes *boxes, GcvDepth work, void *restrict totals,
                                        int n) {
  for (int x = 0; work == GCV_F32 && x < n; x++)
    ((float *)totals)[x] = gcv_scale_total_f32(boxes, ((float *)totals)[x]);
  for (int x = 0; work == GCV_F64 && x < n; x++)
    ((double *)totals)[x] = gcv_scale_total_f64(boxes, ((double *)totals)[x]);
}

static void fill_from_window(const Job *job) {
  const GcvExtent *extent = &job->routine->extent;
  const GcvEdges *edges = &job->box->edges;
  const GcvFoldFunc fold = gcv_fold_choose(GCV_FOLD_SUM, job->work, job->work);
  const int length = job->width * job->lanes;
  GcvTerm across[GCV_MAX_WINDOW], down[GCV_MAX_WINDOW];
  read_taps(job, GCV_TAP_PADDING, extent->width, across);
  read_taps(job, extent->width + 2 * GCV_TAP_PADDING, extent->height, down);
  for (int row = 0; row < edges->bottom - edges->top + extent->height - 1; row++) {
    const guint8 *reals =
        read_reals(job, job->work, edges->left - extent->anchor_x,
                   edges->top - extent->anchor_y + row, job->width + extent->width - 1);
    for (int k = 0; k < extent->width; k++)
      across[k].samples = reals + (gsize)k * job->lanes * gcv_depths[job->work].size;
    fold(gcv_plane_row(&job->rows, RING + row % extent->height), FALSE, across, extent->width,
         length);

    const int first = row + 1 - extent->height;
    if (first < 0)
      continue;
    for (int k = 0; k < extent->height; k++)
      down[k].samples = gcv_plane_row(&job->rows, RING + (first + k) % extent->height);
    fold(gcv_plane_row(&job->rows, TOTALS), FALSE, down, extent->height, length);
    scale_totals(job->boxes, job->work, gcv_plane_row(&job->rows, TOTALS), length);
    write_totals(job, edges->top + first);
  }
}

static void find_row_of_means(const Job *job, int row) {
  const GcvBoxes *boxes = job->boxes;
  const GcvBlurBox *box = job->box;
  const GcvCellRange across = gcv_cells_of_box(boxes, box, 0);
  const int left = gcv_cell_start(boxes, box, 0, across.first);
  const int width = gcv_cell_start(boxes, box, 0, across.first + across.count) - left;
  const int top = gcv_cell_start(boxes, box, 1, row),
            bottom = gcv_cell_start(boxes, box, 1, row + 1);
  double *columns = gcv_plane_row(&job->rows, TOTALS);
  for (int y = top; y < bottom; y++)
    gcv_fold_choose(GCV_FOLD_SUM, GCV_F64, GCV_F64)(
        columns, y > top, &(GcvTerm){read_reals(job, GCV_F64, left, y, width), 1}, 1,
        width * job->lanes);

  const gsize first = box->first_cell + row * box->n_cells[0];
  for (int column = across.first, x = left; column < across.first + across.count; column++) {
    const int end = gcv_cell_start(boxes, box, 0, column + 1), area = (end - x) * (bottom - top);
    for (int lane = 0; lane < job->lanes; lane++) {
      double sum = 0;
      for (int i = x; i < end; i++)
        sum += columns[(i - left) * job->lanes + lane];
      gcv_depth_store(job->work, sum / MAX(area, 1),
                      (guint8 *)job->run->memory.workspace +
                          ((first + column) * job->lanes + lane) * gcv_depths[job->work].size);
    }
    x = end;
  }
}

GCV_VECTORIZED static void fill_from_cells(const Job *job) {
  const GcvBlurBox *box = job->box;
  const gboolean is_smooth = job->boxes->fill == GCV_FILL_SPLINE;
  const void *means = job->run->memory.workspace;
  void *totals = gcv_plane_row(&job->rows, TOTALS);
  for (int y = box->edges.top, made = -1; y < box->edges.bottom; y++) {
    const int row = is_smooth ? y : gcv_cell_of(job->boxes, box, 1, y);
    if (row != made && job->work == GCV_F32)
      GCV_WITH_COUNT(job->lanes, gcv_fill_from_cells_f32(job->boxes, box, is_smooth, means, COUNT,
                                                         box->edges.left, y, job->width, totals));
    else if (row != made)
      gcv_fill_from_cells_f64(job->boxes, box, is_smooth, means, job->lanes, box->edges.left, y,
                              job->width, totals);
    made = row;
    write_totals(job, y);
  }
}

static void fill_with_white(const Job *job) {
  for (int y = job->box->edges.top; y < job->box->edges.bottom; y++)
    memset(output_at(job, y), G_MAXUINT8, job->width);
}

static Job job_of(const GcvRoutine *routine, const GcvCpuRun *run) {
  return (Job){routine,
               run,
               routine->parameters,
               gcv_boxes_work_depth(routine),
               {run->thread_workspace, (int)row_pitch(routine)},
               .lanes = routine->n_inputs};
}

/* Boxes may share cells, so each belongs to the band in which it starts. */
static void find_means(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom,
                       gpointer data) {
  const GArray *list = data;
  Job job = job_of(routine, run);
  for (guint i = 0; i < list->len; i++) {
    job.box = &g_array_index(list, GcvBlurBox, i);
    const GcvCellRange down = gcv_cells_of_box(job.boxes, job.box, 1);
    for (int row = down.first; row < down.first + down.count; row++) {
      const int start = MIN(gcv_cell_start(job.boxes, job.box, 1, row), routine->height - 1);
      if (start >= top && start < bottom)
        find_row_of_means(&job, row);
    }
  }
}

void gcv_boxes_prepare_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run) {
  g_autoptr(GArray) list = gcv_box_list_new(routine->parameters, run->frame_data);
  if (list->len > 0 && routine->cpu_workspace_size > 0)
    gcv_split_rows(routine, run, routine->height, gcv_band_height(routine->width), find_means,
                   list);
}

void gcv_boxes_on_cpu(const GcvRoutine *routine, const GcvCpuRun *run, int top, int bottom) {
  static void (*const fills[])(const Job *) = {[GCV_FILL_WINDOW] = fill_from_window,
                                               [GCV_FILL_CELLS] = fill_from_cells,
                                               [GCV_FILL_SPLINE] = fill_from_cells,
                                               [GCV_FILL_WHITE] = fill_with_white};
  Job job = job_of(routine, run);
  g_autoptr(GArray) all = gcv_box_list_new(job.boxes, run->frame_data);
  g_autoptr(GArray) list = gcv_box_list_clip(all, (GcvEdges){0, top, routine->width, bottom});
  for (int y = top; y < bottom; y++)
    memcpy(gcv_output_row(run, 0, y), gcv_input_row(run, 0, y), run->in[0].row_bytes);
  for (guint i = list->len; i > 0; i--) {
    job.box = &g_array_index(list, GcvBlurBox, i - 1);
    job.width = job.box->edges.right - job.box->edges.left;
    fills[job.boxes->fill](&job);
  }
}
