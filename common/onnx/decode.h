/* From a network's outputs to boxes and classes. GStreamer's decoders know neither DETR nor half
 * precision, and take their class names only from a file. */
#pragma once

#include "common/onnx/model.h"

typedef enum {
  GCV_HEAD_UNKNOWN,
  GCV_HEAD_YOLO,         /* (4 + classes) x N: centre and size in pixels, then scores */
  GCV_HEAD_END_TO_END,   /* N x 6: corners in pixels, score and class */
  GCV_HEAD_RT_DETR,      /* N x (4 + classes): centre and size as shares, then scores */
  GCV_HEAD_RT_DETR_BEST, /* N x 6: centre and size as shares, score and class */
  GCV_HEAD_DETR,         /* N x 4 as shares, and N x (classes + 1) before a softmax */
  GCV_HEAD_DETR_SIGMOID, /* the same, with N x classes before a sigmoid */
  GCV_HEAD_DETR_DECODED, /* N classes, N x 4 corners in pixels, and N scores */
  GCV_HEAD_CLASSIFIER,   /* a score for each class, before or after a softmax */
} GcvHeadKind;

typedef struct {
  GcvHeadKind kind;
  int n_classes;              /* 0 if the outputs do not tell */
  int boxes, scores, classes; /* which outputs hold them */
} GcvHead;

/* `trial` has the outputs for a blank picture. */
GcvHead gcv_head_recognize(const GcvModel *model, const GArray *trial);

typedef struct {
  float edges[4]; /* left, top, right and bottom, in the input's pixels */
  float score;
  int class;
} GcvCandidate;

/* Returns one picture's GcvCandidate, best first. Fails on numbers that are not finite. */
GArray *gcv_decode_boxes(const GcvHead *head, const GArray *outputs, int width, int height,
                         float min_score, float iou, GError **error);
gboolean gcv_decode_class(const GcvHead *head, const GArray *outputs, int picture,
                          GcvCandidate *best, GError **error);
