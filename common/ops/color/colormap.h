/* The colour maps of cv::applyColorMap. */
#pragma once

#include <glib.h>

/* X(ID, number in cv::ColormapTypes, name, description) */
#define GCV_COLORMAPS(X)                                                                           \
  X(AUTUMN, 0, "autumn", "Red to yellow")                                                          \
  X(BONE, 1, "bone", "Grey with a tinge of blue")                                                  \
  X(COOL, 8, "cool", "Cyan to magenta")                                                            \
  X(HOT, 11, "hot", "Black, red, yellow, white")                                                   \
  X(INFERNO, 14, "inferno", "Black, purple, orange, yellow, evenly brighter")                      \
  X(JET, 2, "jet", "Blue, cyan, yellow, red")                                                      \
  X(MAGMA, 13, "magma", "Black, purple, pink, cream, evenly brighter")                             \
  X(OCEAN, 5, "ocean", "Black, blue, white")                                                       \
  X(PLASMA, 15, "plasma", "Blue, pink, yellow, evenly brighter")                                   \
  X(RAINBOW, 4, "rainbow", "Red, yellow, green, blue, violet")                                     \
  X(SPRING, 7, "spring", "Magenta to yellow")                                                      \
  X(SUMMER, 6, "summer", "Green to yellow")                                                        \
  X(TURBO, 20, "turbo", "A smoother jet")                                                          \
  X(VIRIDIS, 16, "viridis", "Purple, teal, yellow, evenly brighter")                               \
  X(WINTER, 3, "winter", "Blue to green")

typedef enum {
  GCV_COLORMAP_NONE = -1,
#define GCV_ENUMERATE(ID, number, name, description) GCV_COLORMAP_##ID = (number),
  GCV_COLORMAPS(GCV_ENUMERATE)
#undef GCV_ENUMERATE
} GcvColormap;

/* 256 values of red (0), green or blue. They are never freed. */
const guint8 *gcv_colormap_table(GcvColormap map, int primary);
