#include "common/coordinates/movement.h"

#define SEARCH_STEPS 40
/* In pixels: what ends a search. */
#define NEGLIGIBLE 1e-8

GcvProjection gcv_projection_product(GcvProjection second, GcvProjection first) {
  GcvProjection product = {0};
#pragma GCC unroll 27
  for (int i = 0; i < 27; i++)
    product.m[i / 9][i / 3 % 3] += second.m[i / 9][i % 3] * first.m[i % 3][i / 3 % 3];
  return product;
}

gboolean gcv_projection_invert(GcvProjection *projection) {
  const GcvProjection given = *projection;
  double determinant = 0, size = 0;
  for (int row = 0; row < 3; row++) {
    const double *next = given.m[(row + 1) % 3], *last = given.m[(row + 2) % 3];
    for (int c = 0; c < 3; c++)
      projection->m[c][row] =
          next[(c + 1) % 3] * last[(c + 2) % 3] - next[(c + 2) % 3] * last[(c + 1) % 3];
    determinant += given.m[row][0] * projection->m[0][row];
    size += fabs(given.m[row][0]) * (fabs(next[1] * last[2]) + fabs(next[2] * last[1]));
  }
  gboolean is_regular = fabs(determinant) > size * 1e-14;
  for (int i = 0; is_regular && i < 9; i++) {
    projection->m[i / 3][i % 3] /= determinant;
    is_regular = isfinite(projection->m[i / 3][i % 3]);
  }
  return is_regular;
}

static GcvProjection samples_to_pixels(const GcvSiting siting[2]) {
  return (GcvProjection){
      {{siting[0].spacing, 0, siting[0].site}, {0, siting[1].spacing, siting[1].site}, {0, 0, 1}}};
}

GcvMap gcv_map_for_channel(GcvMap map, const GcvSiting in[2], const GcvSiting out[2]) {
  GcvProjection to_samples = samples_to_pixels(in);
  gcv_projection_invert(&to_samples);
  GcvProjection *first = map.kind >= GCV_MAP_PINHOLE ? &map.before : &map.after;
  *first = gcv_projection_product(*first, samples_to_pixels(out));
  map.after = gcv_projection_product(to_samples, map.after);
  return map;
}

static GcvPoint miss(const GcvMap *map, GcvPoint point, GcvPoint wanted) {
  const GcvPoint got = gcv_map_point(map, map->kind, point, 0);
  return (GcvPoint){got.x - wanted.x, got.y - wanted.y};
}

/* Newton's method, from the optical axis. Where the lens never gets there, this ends as near as it
 * does get. */
GcvPoint gcv_map_find_through_lens(const GcvMap *map, GcvPoint wanted) {
  GcvProjection camera = map->before;
  gcv_projection_invert(&camera);
  GcvPoint point = {camera.m[0][2] / camera.m[2][2], camera.m[1][2] / camera.m[2][2]};
  double share = 1;
  for (int step = 0; step < SEARCH_STEPS; step++) {
    const GcvPoint error = miss(map, point, wanted);
    if (hypot(error.x, error.y) < NEGLIGIBLE)
      break;
    const GcvPoint right = miss(map, (GcvPoint){point.x + 1, point.y}, wanted);
    const GcvPoint below = miss(map, (GcvPoint){point.x, point.y + 1}, wanted);
    GcvProjection slope = {{{right.x - error.x, below.x - error.x},
                            {right.y - error.y, below.y - error.y},
                            {0, 0, 1}}};
    if (!gcv_projection_invert(&slope))
      break;
    const GcvPoint next = {point.x - share * gcv_project_row(slope.m[0], error, 0),
                           point.y - share * gcv_project_row(slope.m[1], error, 0)};
    const GcvPoint next_error = miss(map, next, wanted);
    const gboolean is_nearer = hypot(next_error.x, next_error.y) < hypot(error.x, error.y);
    point = is_nearer ? next : point;
    share = is_nearer ? 1 : share / 2;
  }
  return point;
}
