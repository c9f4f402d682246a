/* The colour maps of cv::applyColorMap. */
#pragma once

#include <glib.h>

/* X(ID, name, description) */
#define GCV_COLORMAPS(X)                                                                           \
  X(AUTUMN, "autumn", "Red to yellow")                                                             \
  X(BONE, "bone", "Grey with a tinge of blue")                                                     \
  X(COOL, "cool", "Cyan to magenta")                                                               \
  X(HOT, "hot", "Black, red, yellow, white")                                                       \
  X(INFERNO, "inferno", "Black, purple, orange, yellow, evenly brighter")                          \
  X(JET, "jet", "Blue, cyan, yellow, red")                                                         \
  X(MAGMA, "magma", "Black, purple, pink, cream, evenly brighter")                                 \
  X(OCEAN, "ocean", "Black, blue, white")                                                          \
  X(PLASMA, "plasma", "Blue, pink, yellow, evenly brighter")                                       \
  X(RAINBOW, "rainbow", "Red, yellow, green, blue, violet")                                        \
  X(SPRING, "spring", "Magenta to yellow")                                                         \
  X(SUMMER, "summer", "Green to yellow")                                                           \
  X(TURBO, "turbo", "A smoother jet")                                                              \
  X(VIRIDIS, "viridis", "Purple, teal, yellow, evenly brighter")                                   \
  X(WINTER, "winter", "Blue to green")

typedef enum {
  GCV_COLORMAP_NONE,
#define GCV_ENUMERATE(ID, name, description) GCV_COLORMAP_##ID,
  GCV_COLORMAPS(GCV_ENUMERATE)
#undef GCV_ENUMERATE
      GCV_N_COLORMAPS
} GcvColormap;

/* 256 values of red (0), green or blue. They are never freed. */
const guint8 *gcv_colormap_table(GcvColormap map, int primary);
