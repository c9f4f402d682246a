#include "common/ops/color/colormap.h"

#include <math.h>

#include "common/ops/color/colormap-data.h"

#define MAX_CORNERS 4

/* Straight lines between corners of rising x, and level outside them. */
typedef struct {
  double x, y;
} Curve[MAX_CORNERS];

typedef struct {
  const char *colors;
  /* Without colors: OpenCV samples the curves at this many knots, and interpolates between them. */
  int knots;
  Curve curves[3];
} Definition;

/* clang-format off */
#define LINE(from, to) {{0, from}, {1, to}}

static const Definition definitions[] = {
    [GCV_COLORMAP_AUTUMN] = {NULL, 64, {LINE(1, 1), LINE(0, 1), LINE(0, 0)}},
    [GCV_COLORMAP_BONE] = {NULL, 64, {{{0, 0}, {0.75, 21. / 32}, {1, 1}},
                                      {{0, 0}, {0.375, 21. / 64}, {0.75, 25. / 32}, {1, 1}},
                                      {{0, 0}, {0.375, 29. / 64}, {1, 1}}}},
    [GCV_COLORMAP_COOL] = {NULL, 64, {LINE(0, 1), LINE(1, 0), LINE(1, 1)}},
    [GCV_COLORMAP_HOT] = {NULL, 64, {{{0, 0}, {0.4, 1}}, {{0.4, 0}, {0.8, 1}}, {{0.8, 0}, {1, 1}}}},
    [GCV_COLORMAP_INFERNO] = {inferno},
    [GCV_COLORMAP_JET] = {NULL, 256, {{{0.375, 0}, {0.625, 1}, {0.875, 1}, {1, 0.5}},
                                      {{0.125, 0}, {0.375, 1}, {0.625, 1}, {0.875, 0}},
                                      {{0, 0.5}, {0.125, 1}, {0.375, 1}, {0.625, 0}}}},
    [GCV_COLORMAP_MAGMA] = {magma},
    [GCV_COLORMAP_OCEAN] = {NULL, 64, {{{2. / 3, 0}, {1, 1}}, {{1. / 3, 0}, {1, 1}}, LINE(0, 1)}},
    [GCV_COLORMAP_PLASMA] = {plasma},
    [GCV_COLORMAP_RAINBOW] = {NULL, 64, {{{0.4, 1}, {0.6, 0}, {0.8, 0}, {1, 2. / 3}},
                                         {{0, 0}, {0.4, 1}, {0.6, 1}, {0.8, 0}},
                                         {{0.6, 0}, {0.8, 1}}}},
    [GCV_COLORMAP_SPRING] = {NULL, 64, {LINE(1, 1), LINE(0, 1), LINE(1, 0)}},
    [GCV_COLORMAP_SUMMER] = {NULL, 64, {LINE(0, 1), LINE(0.5, 1), LINE(0.4, 0.4)}},
    [GCV_COLORMAP_TURBO] = {turbo},
    [GCV_COLORMAP_VIRIDIS] = {viridis},
    [GCV_COLORMAP_WINTER] = {NULL, 11, {LINE(0, 0), LINE(0, 1), LINE(1, 0.5)}},
};
/* clang-format on */

static float curve_at(const Curve curve, double x) {
  if (x <= curve[0].x)
    return (float)curve[0].y;
  int i = 1;
  for (; i < MAX_CORNERS && curve[i].x > 0; i++)
    if (x <= curve[i].x)
      return (float)(curve[i - 1].y + (curve[i].y - curve[i - 1].y) * (x - curve[i - 1].x) /
                                          (curve[i].x - curve[i - 1].x));
  return (float)curve[i - 1].y;
}

/* Many values fall on a tie, which single precision decides as it does in OpenCV. */
static guint8 interpolate(const Curve curve, int knots, int index) {
  const int spans = knots - 1;
  const float x = (float)index * (1.F / 255), spacing = 1 / (float)spans;
  int right = 1;
  while (right < spans && x > (float)right * spacing)
    right++;
  const float x0 = (float)(right - 1) * spacing, x1 = (float)right * spacing;
  const float y0 = curve_at(curve, (right - 1.) / spans);
  const float y1 = curve_at(curve, (double)right / spans);
  return (guint8)lrintf((y0 + (x - x0) * (y1 - y0) / (x1 - x0)) * 255);
}

static guint8 entry(const Definition *definition, int primary, int index) {
  if (!definition->colors)
    return interpolate(definition->curves[primary], definition->knots, index);
  const char *digits = &definition->colors[6 * index + 2 * primary];
  return 16 * g_ascii_xdigit_value(digits[0]) + g_ascii_xdigit_value(digits[1]);
}

static guint8 tables[G_N_ELEMENTS(definitions)][3][256];

static gpointer fill_tables(gpointer unused) {
  for (gsize map = 0; map < G_N_ELEMENTS(definitions); map++)
    for (int primary = 0; primary < 3; primary++)
      for (int i = 0; i < 256 && (definitions[map].colors || definitions[map].knots); i++)
        tables[map][primary][i] = entry(&definitions[map], primary, i);
  return NULL;
}

const guint8 *gcv_colormap_table(GcvColormap map, int primary) {
  static GOnce once = G_ONCE_INIT;
  g_once(&once, fill_tables, NULL);
  return tables[map][primary];
}
