#include "common/onnx/decode.h"

#include <math.h>
#include <string.h>

#include "common/onnx/classes.h"
#include "common/rows/vectorized.h"

/* YOLOv5, which we do not know, also has rows, but many thousands. */
#define MOST_QUERIES 1000

#define OUTPUT(outputs, index) (&g_array_index(outputs, GcvTensor, index))

/* Recognising */

static gboolean has_shape(const GcvTensor *tensor, int rank) {
  const GcvShape *shape = &tensor->shape;
  return shape->rank == rank && shape->dims[0] == 1 &&
         (shape->type == GCV_ONNX(FLOAT) || shape->type == GCV_ONNX(FLOAT16));
}

/* Returns its index among `count` from `first`. A NaN wins. */
static int find_best(const GcvTensor *tensor, gsize first, gsize step, int count, float *best) {
  int index = 0;
  *best = gcv_tensor_get(tensor, first);
  for (int i = 1; i < count; i++) {
    const float score = gcv_tensor_get(tensor, first + i * step);
    if (score > *best || isnan(score)) {
      *best = score;
      index = i;
    }
  }
  return index;
}

/* On a blank picture, nearly all of the original DETR's queries choose its last class, "none". */
static gboolean has_class_for_none(const GcvTensor *logits) {
  const int n_queries = (int)logits->shape.dims[1], count = (int)logits->shape.dims[2];
  int n_none = 0;
  for (int query = 0; query < n_queries; query++) {
    float best = 0;
    n_none += find_best(logits, (gsize)query * count, 1, count, &best) == count - 1 && best > 0;
  }
  return count > 1 && 2 * n_none > n_queries;
}

static int find_output(const GcvModel *model, const char *pattern) {
  for (guint i = 0; i < model->outputs->len; i++)
    if (g_regex_match_simple(pattern, g_array_index(model->outputs, GcvPort, i).name,
                             G_REGEX_CASELESS | G_REGEX_RAW, 0))
      return (int)i;
  return -1;
}

static GcvHead recognize_detr(const GcvModel *model, const GArray *trial) {
  const int named = find_output(model, "box|^dets$");
  const gboolean are_first = named < 0 ? OUTPUT(trial, 1)->shape.dims[2] != 4 : named == 0;
  GcvHead head = {.boxes = named < 0 ? !are_first : named, .scores = are_first};
  const GcvTensor *boxes = OUTPUT(trial, head.boxes);
  if (!has_shape(boxes, 3) || boxes->shape.dims[2] != 4)
    return (GcvHead){0};
  const int64_t n_queries = boxes->shape.dims[1];
  const int scores = find_output(model, "^scores$"), classes = find_output(model, "^labels$");
  if (scores >= 0 && classes >= 0 && gcv_model_has_input(model, GCV_INPUT_SIZE))
    return (GcvHead){GCV_HEAD_DETR_DECODED, 0, head.boxes, scores, classes};
  /* Other families have such shapes too, with many more rows. */
  const GcvTensor *logits = OUTPUT(trial, head.scores);
  if (!has_shape(logits, 3) || logits->shape.dims[1] != n_queries || logits->shape.dims[2] < 1 ||
      n_queries > MOST_QUERIES || scores >= 0)
    return (GcvHead){0};
  head.kind = has_class_for_none(logits) ? GCV_HEAD_DETR : GCV_HEAD_DETR_SIGMOID;
  head.n_classes = (int)logits->shape.dims[2] - (head.kind == GCV_HEAD_DETR);
  return head;
}

/* Three kinds have rows of six numbers, and metadata does not tell them apart. Only RT-DETR's boxes
 * are all shares, and its last column holds either a class or the second of two scores. */
static GcvHead recognize_six_columns(const GcvTensor *rows) {
  gboolean has_shares = rows->shape.dims[1] > 0, has_classes = TRUE;
  for (gsize first = 0; first < 6 * (gsize)rows->shape.dims[1]; first += 6) {
    for (int i = 0; i < 4; i++)
      has_shares &= gcv_tensor_get(rows, first + i) >= 0 && gcv_tensor_get(rows, first + i) <= 1;
    has_classes &= fmodf(gcv_tensor_get(rows, first + 5), 1) == 0;
  }
  /* A YOLO that suppresses overlaps itself gives rows of zeros. */
  if (!has_shares || gcv_tensor_get(rows, 2) == 0)
    return (GcvHead){GCV_HEAD_END_TO_END};
  return has_classes ? (GcvHead){GCV_HEAD_RT_DETR_BEST} : (GcvHead){GCV_HEAD_RT_DETR, 2};
}

/* The rows of masks and key points follow those of the classes. */
static GcvHead recognize_yolo(const GcvModel *model, const GArray *trial) {
  const gboolean has_masks = trial->len == 2 && has_shape(OUTPUT(trial, 1), 4);
  if (!has_shape(OUTPUT(trial, 0), 3) || trial->len > 1U + has_masks ||
      gcv_model_says(model, "task", "obb"))
    return (GcvHead){0};
  const int rows = (int)OUTPUT(trial, 0)->shape.dims[1];
  const int columns = (int)OUTPUT(trial, 0)->shape.dims[2];
  const int n_others = has_masks ? (int)OUTPUT(trial, 1)->shape.dims[1] : 0;
  g_autoptr(GArray) names = gcv_classes_of_model(model);
  const gboolean has_points = gcv_model_says(model, "task", "pose");
  const gboolean is_detr = gcv_model_says(model, "description", "detr");
  if (rows <= MOST_QUERIES && columns == 6 && !has_masks)
    return recognize_six_columns(OUTPUT(trial, 0));
  if (rows <= MOST_QUERIES && !is_detr &&
      (columns == 6 + n_others || (columns > 6 && has_points && rows > columns)))
    return (GcvHead){GCV_HEAD_END_TO_END};
  if (rows <= MOST_QUERIES && columns > 4 && (is_detr || (rows > columns && !has_masks)))
    return (GcvHead){GCV_HEAD_RT_DETR, columns - 4};
  const int n_classes = has_points ? MIN((int)names->len, rows - 4) : rows - 4 - n_others;
  return rows < columns && n_classes > 0 ? (GcvHead){GCV_HEAD_YOLO, n_classes} : (GcvHead){0};
}

GcvHead gcv_head_recognize(const GcvModel *model, const GArray *trial) {
  const GcvShape *first = &OUTPUT(trial, 0)->shape;
  const GcvHead detr = trial->len > 1 ? recognize_detr(model, trial) : (GcvHead){0};
  if (detr.kind)
    return detr;
  /* Some keep the axes that they have pooled. */
  const GcvShape row = {first->type, 1, {first->dims[1]}};
  if (has_shape(OUTPUT(trial, 0), first->rank) && first->dims[1] > 1 &&
      (first->rank == 2 || first->rank == 4) && gcv_shape_size(&row) == gcv_shape_size(first))
    return (GcvHead){GCV_HEAD_CLASSIFIER, (int)first->dims[1]};
  return recognize_yolo(model, trial);
}

/* Boxes */

typedef struct {
  const GcvHead *head;
  const GcvTensor *boxes, *scores, *classes;
  float size[2], min_score;
  GArray *found;
  gboolean has_failed;
} Decoder;

typedef enum { CORNERS, CENTER, CENTER_IN_SHARES } BoxForm;

static void consider(Decoder *self, GcvCandidate candidate, gsize first, gsize step, BoxForm form) {
  self->has_failed |= !isfinite(candidate.score);
  if (!(candidate.score >= self->min_score && candidate.score > 0))
    return;
  for (int axis = 0; axis < 2; axis++) {
    const float scale = form == CENTER_IN_SHARES ? self->size[axis] : 1;
    const float a = scale * gcv_tensor_get(self->boxes, first + axis * step);
    const float b = scale * gcv_tensor_get(self->boxes, first + (2 + axis) * step);
    candidate.edges[axis] = form == CORNERS ? a : a - b / 2;
    candidate.edges[2 + axis] = form == CORNERS ? b : a + b / 2;
    self->has_failed |= !isfinite(a) || !isfinite(b);
  }
  g_array_append_val(self->found, candidate);
}

/* Numbers that are not negative have the order of their bits. Any other comes out large. */
#define DEFINE_FIND_LARGEST(type)                                                                  \
  GCV_VECTORIZED static void find_largest_##type(const type *restrict rows, int n_rows, int count, \
                                                 type *restrict largest) { /* NOLINT */            \
    for (int row = 0; row < n_rows; row++, rows += count)                                          \
      for (int i = 0; i < count; i++)                                                              \
        largest[i] = MAX(largest[i], rows[i]);                                                     \
  }

DEFINE_FIND_LARGEST(guint16)
DEFINE_FIND_LARGEST(guint32)

/* Nearly all columns are empty, so a quick pass finds those that are not. */
static void read_columns(Decoder *self) {
  const int count = (int)self->boxes->shape.dims[2], n_classes = self->head->n_classes;
  const GcvShape row = {self->boxes->shape.type, 1, {count}};
  const gsize row_size = gcv_shape_size(&row);
  const void *scores = (const guint8 *)g_bytes_get_data(self->boxes->data, NULL) + 4 * row_size;
  void *largest = g_malloc0(row_size);
  if (row.type == GCV_ONNX(FLOAT))
    find_largest_guint32(scores, n_classes, count, largest);
  else
    find_largest_guint16(scores, n_classes, count, largest);
  g_autoptr(GBytes) bytes = g_bytes_new_take(largest, row_size);
  for (int i = 0; i < count; i++) {
    GcvCandidate candidate = {.score = gcv_tensor_get(&(GcvTensor){row, bytes}, i)};
    if (!signbit(candidate.score) && candidate.score < self->min_score)
      continue;
    candidate.class =
        find_best(self->boxes, 4 * (gsize)count + i, count, n_classes, &candidate.score);
    consider(self, candidate, i, count, CENTER);
  }
}

static float softmax_of(const GcvTensor *logits, gsize first, int count, float logit) {
  float sum = 0;
  for (int i = 0; i < count; i++)
    sum += expf(gcv_tensor_get(logits, first + i) - logit);
  return 1 / sum;
}

static int read_class(const GcvTensor *tensor, gsize index) {
  const float number = gcv_tensor_get(tensor, index);
  return number >= 0 && number < 1e6 ? (int)lroundf(number) : 0;
}

static void read_row(Decoder *self, gsize row) {
  const GcvHeadKind kind = self->head->kind;
  const int n_classes = self->head->n_classes;
  const gsize first = row * self->boxes->shape.dims[2];
  GcvCandidate candidate = {0};
  if (kind == GCV_HEAD_END_TO_END || kind == GCV_HEAD_RT_DETR_BEST) {
    candidate.score = gcv_tensor_get(self->boxes, first + 4);
    candidate.class = read_class(self->boxes, first + 5);
  } else if (kind == GCV_HEAD_DETR_DECODED) {
    candidate.score = gcv_tensor_get(self->scores, row);
    candidate.class = read_class(self->classes, row);
  } else if (kind == GCV_HEAD_RT_DETR) {
    candidate.class = find_best(self->boxes, first + 4, 1, n_classes, &candidate.score);
  } else {
    const int count = n_classes + (kind == GCV_HEAD_DETR);
    float logit = 0;
    candidate.class = find_best(self->scores, row * count, 1, n_classes, &logit);
    candidate.score = kind == GCV_HEAD_DETR ? softmax_of(self->scores, row * count, count, logit)
                                            : 1 / (1 + expf(-logit));
  }
  consider(self, candidate, first, 1,
           kind == GCV_HEAD_END_TO_END || kind == GCV_HEAD_DETR_DECODED ? CORNERS
                                                                        : CENTER_IN_SHARES);
}

static int compare_scores(gconstpointer a, gconstpointer b) {
  const float first = ((const GcvCandidate *)a)->score, second = ((const GcvCandidate *)b)->score;
  return (first < second) - (first > second);
}

static float area_of(const float *edges) {
  return fmaxf(edges[2] - edges[0], 0) * fmaxf(edges[3] - edges[1], 0);
}

static gboolean overlaps(const float *a, const float *b, float iou) {
  const float shared =
      area_of((float[]){MAX(a[0], b[0]), MAX(a[1], b[1]), MIN(a[2], b[2]), MIN(a[3], b[3])});
  return shared > iou * (area_of(a) + area_of(b) - shared);
}

/* Within each class. */
static void suppress_overlaps(GArray *found, float iou) {
  GcvCandidate *all = (GcvCandidate *)found->data;
  guint n_kept = 0;
  for (guint i = 0; i < found->len; i++) {
    guint k = 0;
    while (k < n_kept &&
           !(all[k].class == all[i].class && overlaps(all[k].edges, all[i].edges, iou)))
      k++;
    if (k == n_kept)
      all[n_kept++] = all[i];
  }
  g_array_set_size(found, n_kept);
}

static gboolean refuse_numbers(GError **error) {
  g_set_error(error, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED,
              "Its results are not finite. If it is in half precision, try it in single.");
  return FALSE;
}

static gboolean refuse_shape(GError **error) {
  return GCV_MODEL_REFUSE(error, "Its outputs have changed their shape.");
}

static gsize count_samples(const GcvTensor *tensor) {
  return g_bytes_get_size(tensor->data) / gcv_shape_size(&(GcvShape){tensor->shape.type});
}

/* The number of rows may depend on the picture, so every shape may. */
static gboolean is_complete(const Decoder *self) {
  const GcvShape *shape = &self->boxes->shape;
  const gsize rows = shape->dims[1], columns = shape->dims[2], n_classes = self->head->n_classes;
  const GcvHeadKind kind = self->head->kind;
  const gsize needs[] = {[GCV_HEAD_DETR] = n_classes + 1,
                         [GCV_HEAD_DETR_SIGMOID] = n_classes,
                         [GCV_HEAD_DETR_DECODED] = 1};
  if (shape->rank != 3 || shape->dims[0] != 1)
    return FALSE;
  if (kind == GCV_HEAD_YOLO || kind == GCV_HEAD_RT_DETR)
    return (kind == GCV_HEAD_YOLO ? rows : columns) >= 4 + n_classes;
  if (kind == GCV_HEAD_END_TO_END || kind == GCV_HEAD_RT_DETR_BEST)
    return columns >= 6;
  return columns == 4 && count_samples(self->scores) == rows * needs[kind] &&
         (kind != GCV_HEAD_DETR_DECODED || count_samples(self->classes) == rows);
}

GArray *gcv_decode_boxes(const GcvHead *head, const GArray *outputs, int width, int height,
                         float min_score, float iou, GError **error) {
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(GcvCandidate));
  Decoder self = {head,
                  OUTPUT(outputs, head->boxes),
                  OUTPUT(outputs, head->scores),
                  OUTPUT(outputs, head->classes),
                  {(float)width, (float)height},
                  min_score,
                  found};
  if (!is_complete(&self) && !refuse_shape(error))
    return NULL;
  if (head->kind == GCV_HEAD_YOLO)
    read_columns(&self);
  for (int row = 0; head->kind != GCV_HEAD_YOLO && row < self.boxes->shape.dims[1]; row++)
    read_row(&self, row);
  if (self.has_failed && !refuse_numbers(error))
    return NULL;
  g_array_sort(found, compare_scores);
  if (head->kind == GCV_HEAD_YOLO)
    suppress_overlaps(found, iou);
  return g_steal_pointer(&found);
}

gboolean gcv_decode_class(const GcvHead *head, const GArray *outputs, int picture,
                          GcvCandidate *best, GError **error) {
  const GcvTensor *scores = OUTPUT(outputs, 0);
  const gsize first = (gsize)picture * head->n_classes;
  if (count_samples(scores) < first + head->n_classes)
    return refuse_shape(error);
  best->class = find_best(scores, first, 1, head->n_classes, &best->score);
  float sum = 0;
  for (int i = 0; i < head->n_classes && sum >= 0; i++) {
    const float score = gcv_tensor_get(scores, first + i);
    sum = score < 0 ? -1 : sum + score;
  }
  /* Unless the model ends with one. */
  if (fabsf(sum - 1) > 0.01F)
    best->score = softmax_of(scores, first, head->n_classes, best->score);
  return isfinite(best->score) || refuse_numbers(error);
}
