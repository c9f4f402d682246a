#include "gst/privacy/regions.h"

#include <math.h>

/* On each side of a box, in its own sizes a second. */
#define GROWTH 2.
/* An object counts as seen again if a third of the new box lies in the old one, grown by at most a
 * quarter. So a neighbour that only touches it never does. */
#define LEAST_OVERLAP (1. / 3)
#define MOST_GROWTH_TO_MATCH 0.25
#define MOST_CHANGE_IN_SIZE 2.
/* Bounds the memory, and the time that matching takes. */
#define MAX_HELD 4096

static double seconds_since(const GcvSighting *sighting, GstClockTime time) {
  return (double)GST_CLOCK_DIFF(sighting->time, time) / GST_SECOND;
}

static void cover(const GcvSighting *sighting, GstClockTime time, double most_growth,
                  double rect[4]) {
  const GcvRect *box = &sighting->detection.box;
  const double seen[] = {box->x, box->y, box->width, box->height};
  const double seconds = seconds_since(sighting, time);
  const double growth = MIN(GROWTH * fabs(seconds), most_growth);
  for (int axis = 0; axis < 2; axis++) {
    const double border = ceil(growth * seen[2 + axis]);
    const double travel = rint(sighting->velocity[axis] * seconds);
    rect[axis] = seen[axis] - border + MIN(travel, 0);
    rect[2 + axis] = seen[2 + axis] + 2 * border + fabs(travel);
  }
}

void gcv_sighting_cover(const GcvSighting *sighting, GstClockTime time, double rect[4]) {
  cover(sighting, time, GCV_MAX_SIDE, rect);
}

/* A sighting that a detection may replace. */
typedef struct {
  GcvSighting sighting;
  double reach[4];
  gboolean is_replaced;
} Candidate;

static double overlap(double start, double length, double other_start, double other_length) {
  return MAX(MIN(start + length, other_start + other_length) - MAX(start, other_start), 0);
}

static gboolean are_alike(int size, int other) {
  return MAX(size, other) <= MOST_CHANGE_IN_SIZE * MIN(size, other);
}

static gboolean may_be_the_same(const Candidate *candidate, const GcvDetection *found) {
  const GcvDetection *known = &candidate->sighting.detection;
  const GcvRect *box = &found->box;
  const double *reach = candidate->reach;
  if (candidate->is_replaced || known->label != found->label)
    return FALSE;
  if (known->is_tracked && found->is_tracked)
    return known->track == found->track;
  return are_alike(known->box.width, box->width) && are_alike(known->box.height, box->height) &&
         overlap(box->x, box->width, reach[0], reach[2]) *
                 overlap(box->y, box->height, reach[1], reach[3]) >=
             LEAST_OVERLAP * box->width * box->height;
}

/* Replaces the nearest candidate that may be the same object. */
static GcvSighting follow(Candidate *candidates, guint count, const GcvDetection *found,
                          GstClockTime now) {
  GcvSighting sighting = {*found, now, GST_CLOCK_TIME_NONE};
  Candidate *nearest = NULL;
  double least = INFINITY;
  for (guint i = 0; i < count && least > 0; i++) {
    if (!may_be_the_same(&candidates[i], found))
      continue;
    const GcvSighting *known = &candidates[i].sighting;
    const GcvRect *from = &known->detection.box, *to = &found->box;
    const double across = (to->x + to->width / 2.) - (from->x + from->width / 2.);
    const double down = (to->y + to->height / 2.) - (from->y + from->height / 2.);
    if (across * across + down * down >= least)
      continue;
    least = across * across + down * down;
    nearest = &candidates[i];
    const double seconds = seconds_since(known, now);
    sighting = (GcvSighting){*found, now, now - known->time, {across / seconds, down / seconds}};
  }
  if (nearest)
    nearest->is_replaced = TRUE;
  return sighting;
}

/* Gives the first sightings one box around them all, which lasts as long as the last of them. */
static void merge_oldest(GArray *sightings, guint count) {
  GcvSighting *all = (GcvSighting *)sightings->data, *last = &all[count - 1];
  double left = GCV_MAX_SIDE, top = GCV_MAX_SIDE, right = 0, bottom = 0;
  for (guint i = 0; i < count; i++) {
    double rect[4];
    gcv_sighting_cover(&all[i], last->time, rect);
    left = CLAMP(rect[0], 0, left);
    top = CLAMP(rect[1], 0, top);
    right = CLAMP(rect[0] + rect[2], right, GCV_MAX_SIDE);
    bottom = CLAMP(rect[1] + rect[3], bottom, GCV_MAX_SIDE);
  }
  const GcvRect around = {(int)left, (int)top, (int)(right - left), (int)(bottom - top)};
  *last = (GcvSighting){{around}, last->time};
  g_array_remove_range(sightings, 0, count - 1);
}

void gcv_sightings_update(GArray *sightings, const GArray *detections, GstClockTime now,
                          GstClockTime hold) {
  guint n_expired = 0;
  while (n_expired < sightings->len &&
         now - g_array_index(sightings, GcvSighting, n_expired).time > hold)
    n_expired++;
  g_array_remove_range(sightings, 0, n_expired);
  if (detections->len == 0)
    return;
  if (sightings->len > MAX_HELD)
    merge_oldest(sightings, sightings->len - MAX_HELD + 1);

  const guint count = sightings->len;
  g_autofree Candidate *candidates = g_new0(Candidate, count);
  for (guint i = 0; i < count; i++) {
    candidates[i].sighting = g_array_index(sightings, GcvSighting, i);
    cover(&candidates[i].sighting, now, MOST_GROWTH_TO_MATCH, candidates[i].reach);
  }
  for (guint i = 0; i < detections->len; i++) {
    const GcvSighting sighting =
        follow(candidates, count, &g_array_index(detections, GcvDetection, i), now);
    g_array_append_val(sightings, sighting);
  }
  guint n_kept = 0;
  for (guint i = 0; i < count; i++)
    if (!candidates[i].is_replaced)
      g_array_index(sightings, GcvSighting, n_kept++) = candidates[i].sighting;
  g_array_remove_range(sightings, n_kept, count - n_kept);
}

static int to_coordinate(double number) {
  return (int)CLAMP(number, G_MININT, G_MAXINT);
}

void gcv_sightings_scale(GArray *sightings, double across, double down) {
  for (guint i = 0; i < sightings->len; i++) {
    GcvSighting *sighting = &g_array_index(sightings, GcvSighting, i);
    GcvRect *box = &sighting->detection.box;
    *box = (GcvRect){to_coordinate(floor(box->x * across)), to_coordinate(floor(box->y * down)),
                     to_coordinate(ceil(box->width * across)),
                     to_coordinate(ceil(box->height * down))};
    sighting->velocity[0] *= across;
    sighting->velocity[1] *= down;
  }
}
