/* Template matching. Every sum is a whole number, so a score is rounded only at the end. */
#pragma once

#include "routine.h"

#define GCV_MAX_TEMPLATE_SIDE 512
/* Places that a thread correlates at once. */
#define GCV_MATCH_RUN 16
/* Rows of scores that a thread slides down. */
#define GCV_MATCH_STRIP 16

/* As cv::TemplateMatchModes: these, times two, and one more if normalised. */
typedef enum { GCV_MATCH_SQDIFF, GCV_MATCH_CCORR, GCV_MATCH_CCOEFF } GcvMatchFamily;

typedef enum { GCV_MATCH_VIDEO, GCV_MATCH_MAP, GCV_MATCH_PART } GcvMatchOutput;

/* Of a window, or of the template. */
typedef struct {
  gcv_s64 squares;
  gcv_s32 sums[4];
} GcvMatchSums;

/* The routine's result. */
typedef struct {
  gcv_s32 x, y;
  gcv_f32 score;
  gcv_f32 beside[2][2]; /* before and after, along each axis; the score itself at an edge */
  gcv_s32 width, height;
} GcvMatchResult;

typedef struct {
  gcv_u64 best_key;
  gcv_u32 n_finished;
  GcvMatchSums of_template;
  GcvMatchResult result;
} GcvMatchTotals;

typedef struct {
  int method, output, n_channels;
  int left, top, width, height; /* of the part that is searched */
  int template_width, template_height;
  int columns, rows; /* of places */
  /* A GPU's. Its planes start `skew` before `left`, on a whole run. */
  int skew, byte_pitch, pitch, template_words, chunk_rows, n_chunks;
  gcv_u64 bytes_at, template_at, row_sums_at, products_at, scores_at, totals_at;
} GcvMatch;

GCV_INLINE gcv_f32 gcv_match_score(const GcvMatch *match, int n_channels, gcv_s64 products,
                                   const GcvMatchSums *window, const GcvMatchSums *pattern) {
  const int family = match->method / 2, area = match->template_width * match->template_height;
  gcv_s64 number = products, spreads[2] = {window->squares, pattern->squares};
  if (family == GCV_MATCH_SQDIFF)
    number = spreads[0] + spreads[1] - 2 * products;
  if (family == GCV_MATCH_CCOEFF) {
    number *= area, spreads[0] *= area, spreads[1] *= area;
    for (int c = 0; c < n_channels; c++) {
      number -= (gcv_s64)window->sums[c] * pattern->sums[c];
      spreads[0] -= (gcv_s64)window->sums[c] * window->sums[c];
      spreads[1] -= (gcv_s64)pattern->sums[c] * pattern->sums[c];
    }
  }
  if (match->method % 2 == 0)
    return family == GCV_MATCH_CCOEFF ? (gcv_f32)number / (gcv_f32)area : (gcv_f32)number;
  /* Where either is flat or black, OpenCV gives these. */
  if (family == GCV_MATCH_CCOEFF && spreads[1] == 0)
    return 1;
  if (spreads[0] == 0 || spreads[1] == 0)
    return family == GCV_MATCH_SQDIFF;
  const gcv_f32 score = (gcv_f32)number / sqrtf((gcv_f32)spreads[0] * (gcv_f32)spreads[1]);
  return GCV_MIN(GCV_MAX(score, -1.F), 1.F);
}

/* Better scores have larger keys, and of equal ones the first in row order does. None is 0. */
GCV_INLINE gcv_u64 gcv_match_key(const GcvMatch *match, gcv_f32 score, int x, int y) {
  const union {
    gcv_f32 number;
    gcv_u32 bits;
  } merit = {match->method / 2 == GCV_MATCH_SQDIFF ? 0 - score : score};
  const gcv_u32 ordered = merit.bits >> 31 ? ~merit.bits : merit.bits | 1U << 31;
  return (gcv_u64)ordered << 32 | (gcv_u32) ~(y << 16 | x);
}

GCV_INLINE GcvMatchResult gcv_match_result(const GcvMatch *match, gcv_u64 key,
                                           const volatile gcv_f32 *scores, int pitch) {
  const int x = (int)(~key & 0xffff), y = (int)(~key >> 16 & 0xffff);
  const volatile gcv_f32 *best = scores + (gcv_s64)y * pitch + x;
  const int across = x > 0 && x<match->columns - 1, down = y> 0 && y < match->rows - 1 ? pitch : 0;
  const GcvMatchResult result = {match->left + x,
                                 match->top + y,
                                 *best,
                                 {{best[-across], best[across]}, {best[-down], best[down]}},
                                 match->template_width,
                                 match->template_height};
  return result;
}

/* In a kernel. */
#define GCV_MATCH_AT(type, offset) ((type *)((gcv_u8 *)a->routine.workspace + a->parameters.offset))
#define GCV_MATCH_BYTES(channel, y)                                                                \
  (GCV_MATCH_AT(gcv_u8, bytes_at) +                                                                \
   ((gcv_u64)(channel)*a->parameters.height + (y)) * a->parameters.byte_pitch)
