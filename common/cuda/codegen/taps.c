#include "common/cuda/codegen/codegen-private.h"

#include <string.h>

#include "common/rows/samples.h"

/* The words that a small window's row of byte taps takes, shifted by up to three bytes. */
#define PACKED_WORDS 3

static const GcvWindow *lead_window(const GcvKernel *kernel) {
  return kernel->stage->windows[0]->window;
}

static GcvDepth input_depth(const GcvKernel *kernel) {
  return kernel->stage->tiles[0]->depth;
}

static GcvDepth tap_depth(const GcvKernel *kernel) {
  return gcv_window_work_depth(&lead_window(kernel)->shape, input_depth(kernel));
}

static void append_sample(GByteArray *bytes, GcvDepth depth, double number) {
  double sample = 0;
  gcv_depth_store(depth, number, &sample);
  g_byte_array_append(bytes, (const guint8 *)&sample, gcv_depths[depth].size);
}

static void add_launch_table(GcvKernel *kernel, GByteArray *bytes) {
  gcv_kernel_add_table(kernel, G_STRUCT_OFFSET(GcvLaunch, table),
                       g_byte_array_free_to_bytes(bytes));
}

void gcv_kernel_add_borders(GcvKernel *kernel) {
  const GcvStage *stage = kernel->stage;
  gcv_u64 borders[GCV_MAX_ROUTINE_INPUTS] = {0};
  for (int t = 0; t < stage->n_tiles; t++) {
    double sample = 0;
    gcv_depth_store(input_depth(kernel), stage->border_values[t], &sample);
    double converted = 0;
    gcv_samples_convert(&converted, kernel->tile_depth, &sample, input_depth(kernel), 1);
    const int size = gcv_depths[kernel->tile_depth].size;
    gcv_samples_fill(&borders[t], &converted, size, (int)sizeof borders[t] / size);
  }
  gcv_kernel_add_field(kernel, borders, stage->n_tiles * sizeof borders[0],
                       "gcv_u32 border_samples_%d[%d][2]", kernel->part, stage->n_tiles);
  gcv_kernel_add_field(kernel, (int[2]){gcv_stage_extent(stage)->border}, 8,
                       "int border_rule_%d[2]", kernel->part);
}

void gcv_kernel_add_roundings(GcvKernel *kernel) {
  const GcvStage *stage = kernel->stage;
  gcv_u32 rounding[GCV_MAX_STAGE_WINDOWS][2];
  for (int w = 0; w < stage->n_windows; w++) {
    rounding[w][0] = stage->windows[w]->window->multiplier;
    rounding[w][1] = stage->windows[w]->window->offset;
  }
  if (lead_window(kernel)->shape.rounding == GCV_ROUND_TO_U8)
    gcv_kernel_add_field(kernel, rounding, stage->n_windows * sizeof rounding[0],
                         "struct { gcv_u32 multiplier, offset; } roundings_%d[%d]", kernel->part,
                         stage->n_windows);
}

/* A stage's windows, without repeating taps. */
typedef struct {
  int count;
  const GcvWindow *windows[GCV_MAX_STAGE_WINDOWS];
} TapSets;

static TapSets define_tap_sets(GcvKernel *kernel) {
  TapSets sets = {0};
  g_autoptr(GString) indices = g_string_new(NULL);
  for (int w = 0; w < kernel->stage->n_windows; w++) {
    const GcvWindow *window = kernel->stage->windows[w]->window;
    int set = 0;
    while (set < sets.count && !gcv_window_has_same_taps(sets.windows[set], window))
      set++;
    if (set == sets.count)
      sets.windows[sets.count++] = window;
    g_string_append_printf(indices, "%d,", set);
  }
  gcv_kernel_define(kernel, "WINDOW_TAPS {%s}", indices->str);
  return sets;
}

static void add_packed_rows(GcvKernel *kernel, const TapSets *sets) {
  const GcvWindowShape *shape = &lead_window(kernel)->shape;
  const int width = shape->extent.width;
  const int rows = shape->form == GCV_WINDOW_AREA ? shape->extent.height : 1;
  guint8 packed[GCV_MAX_STAGE_WINDOWS * GCV_SMALL_WINDOW][4][4 * PACKED_WORDS] = {0};
  for (int row = 0; row < sets->count * rows; row++)
    for (int shift = 0; shift < 4; shift++)
      for (int x = 0; x < width; x++)
        packed[row][shift][shift + x] =
            (guint8)(int)gcv_window_tap(sets->windows[row / rows], row % rows * width + x);
  gcv_kernel_add_field(kernel, packed, sizeof packed[0] * sets->count * rows,
                       "gcv_u32 packed_taps_%d[%d][%d][4][%d]", kernel->part, sets->count, rows,
                       PACKED_WORDS);
  if (input_depth(kernel) == GCV_U16)
    gcv_kernel_define(kernel, "DOTS_HALVES");
  else
    gcv_kernel_define(kernel, "DOT %s",
                      shape->tap_range == GCV_TAPS_U8 ? "gcv_dot_bytes" : "gcv_dot_signed_taps");
}

void gcv_kernel_add_small_taps(GcvKernel *kernel) {
  const GcvWindowShape *shape = &lead_window(kernel)->shape;
  const TapSets sets = define_tap_sets(kernel);
  const int count = gcv_window_tap_count(shape);
  const gboolean is_sum = shape->fold == GCV_FOLD_SUM;
  const gboolean has_bytes = input_depth(kernel) == GCV_U8,
                 has_u8_taps = shape->tap_range == GCV_TAPS_U8;
  const gboolean packs = is_sum && shape->total == GCV_TOTAL_S32 &&
                         (has_bytes ? shape->tap_range != GCV_TAPS_ANY
                                    : input_depth(kernel) == GCV_U16 && has_u8_taps);
  const gboolean sums_as_floats = packs && has_bytes && has_u8_taps;
  const GcvDepth depth = sums_as_floats ? GCV_F32 : tap_depth(kernel);
  gcv_kernel_define(kernel, "SEPARABLE %d", shape->form == GCV_WINDOW_SEPARABLE);
  gcv_kernel_define(kernel, "SUMS_AS_FLOATS %d", sums_as_floats);
  if (packs)
    add_packed_rows(kernel, &sets);

  g_autoptr(GString) masks = g_string_new(NULL);
  g_autoptr(GByteArray) taps = g_byte_array_new();
  for (int set = 0; set < sets.count; set++) {
    guint64 mask = 0;
    for (int i = 0; i < GST_ROUND_UP_2(count); i++) {
      const double tap = i < count ? gcv_window_tap(sets.windows[set], i) : 0;
      mask |= (guint64)(is_sum || tap != 0) << i;
      append_sample(taps, depth, tap);
    }
    g_string_append_printf(masks, "0x%" G_GINT64_MODIFIER "xULL,", mask);
  }
  gcv_kernel_define(kernel, "MASKS {%s}", masks->str);

  const gboolean has_taps = is_sum && !shape->is_flat;
  gcv_kernel_define(kernel, "TAP(set, index) %s", has_taps ? "a->window_taps[set][index]" : "1");
  if (has_taps)
    gcv_kernel_add_field(kernel, taps->data, taps->len, "gcv_%s window_taps_%d[%d][%d]",
                         gcv_depths[depth].name, kernel->part, sets.count, GST_ROUND_UP_2(count));
}

void gcv_kernel_add_area_taps(GcvKernel *kernel) {
  const GcvWindow *window = lead_window(kernel);
  const GcvExtent *extent = &window->shape.extent;
  const int lead = GST_ROUND_UP_4(extent->anchor_x) - extent->anchor_x;
  const int padded = extent->width == 1 ? 1 : GST_ROUND_UP_4(lead + extent->width);
  GByteArray *taps = g_byte_array_new();
  for (int y = 0; y < extent->height; y++)
    for (int x = -lead; x < padded - lead; x++)
      append_sample(taps, tap_depth(kernel),
                    x >= 0 && x < extent->width ? gcv_window_tap(window, y * extent->width + x)
                                                : 0);
  add_launch_table(kernel, taps);
  kernel->launch.tap_chunks = (padded + 3) / 4;
  gcv_kernel_define(kernel, "TAP_TYPE gcv_%s", gcv_depths[tap_depth(kernel)].name);
  gcv_kernel_define(kernel, "TAP_GET gcv_get_%s", gcv_depths[tap_depth(kernel)].name);
}

/* Taps in a line that all count. */
typedef struct {
  int offset, length; /* the offset is that of the first, in the tile */
} Stretch;

static GArray *find_stretches(const GcvKernel *kernel, int first_row, int rows) {
  const GcvWindow *window = lead_window(kernel);
  const GcvExtent *extent = &window->shape.extent;
  GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
  gboolean is_open = FALSE;
  for (int i = 0; i < rows * extent->width; i++) {
    const int x = i % extent->width, y = i / extent->width;
    const gboolean counts = gcv_window_tap(window, first_row * extent->width + i) != 0;
    const Stretch start = {y * kernel->launch.pitch + kernel->launch.margin - extent->anchor_x + x};
    if (counts && (!is_open || (x == 0 && extent->width > 1)))
      g_array_append_val(stretches, start);
    if (counts)
      g_array_index(stretches, Stretch, stretches->len - 1).length++;
    is_open = counts;
  }
  return stretches;
}

/* A sum takes each sample once, so it picks up a stretch by the bits of its length. Extremes may
 * take a sample twice, so two overlapping halves do. Returns whether longer pieces will follow. */
static gboolean pick_up(GByteArray *commands, const Stretch *stretch, int size, int stride,
                        gboolean is_sum) {
  const int length = stretch->length;
  if (is_sum && (length & size))
    append_sample(commands, GCV_S32, stretch->offset + length % size * stride);
  if (!is_sum && length >= size && length < 2 * size) {
    append_sample(commands, GCV_S32, stretch->offset);
    if (length > size)
      append_sample(commands, GCV_S32, stretch->offset + (length - size) * stride);
  }
  return length >= 2 * size;
}

void gcv_kernel_add_commands(GcvKernel *kernel) {
  const GcvWindowShape *shape = &lead_window(kernel)->shape;
  const int band_height = kernel->launch.band_rows - (kernel->launch.rows - 1);
  const int stride = shape->extent.width == 1 ? kernel->launch.pitch : 1;
  g_assert(band_height > 0);
  GByteArray *commands = g_byte_array_new();
  for (int band = 0; band < shape->extent.height; band += band_height) {
    g_autoptr(GArray) stretches =
        find_stretches(kernel, band, MIN(band_height, shape->extent.height - band));
    gboolean continues = TRUE;
    for (int size = 1; continues; size *= 2) {
      continues = FALSE;
      for (guint i = 0; i < stretches->len; i++)
        continues |= pick_up(commands, &g_array_index(stretches, Stretch, i), size, stride,
                             shape->fold == GCV_FOLD_SUM);
      append_sample(commands, GCV_S32, continues ? GCV_COMMAND_DOUBLE : GCV_COMMAND_END);
    }
  }
  add_launch_table(kernel, commands);
}

/* Sizes share kernels, so that animating sigma meets few of them. */
int gcv_matrix_size_class(int size) {
  int largest = 17;
  while (largest < size && largest < GCV_MAX_WINDOW)
    largest = 2 * largest - 1;
  return MAX(largest, size);
}

static int tap_or_zero(const GcvWindow *window, int first, int count, int index) {
  return index >= 0 && index < count ? (int)gcv_window_tap(window, first + index) : 0;
}

/* See gcv_multiply_16() for which lane holds what. The order of a product's terms is free, and so
 * is that of its rows: they are chosen so that a lane reads, and ends up with, adjacent pixels. */
void gcv_kernel_add_bands(GcvKernel *kernel) {
  const GcvWindow *window = lead_window(kernel);
  const GcvExtent *extent = &window->shape.extent;
  const int run = kernel->run, lead = GST_ROUND_UP_8(extent->anchor_x) - extent->anchor_x;
  const int across = gcv_divide_up(4 * run + gcv_matrix_size_class(lead + extent->width) - 1, 32);
  const int down = 1 + gcv_matrix_size_class(extent->height) / 16;
  const int idle_steps = down - 1 - gcv_divide_up(extent->height - 1, 16);
  gcv_kernel_define(kernel, "STEPS_ACROSS %d", across);
  gcv_kernel_define(kernel, "STEPS_DOWN %d", down);

  /* Pairs of words, each for all 32 lanes: the rows g and g + 8 of a matrix. */
  const int pairs_across = run / 4 * across * 2;
  GByteArray *bands = g_byte_array_new();
  for (int i = 0; i < (pairs_across + down) * 32 * 8; i++) {
    const int byte = i % 4, lower = i / 4 % 2, t = i / 8 % 4, g = i / 32 % 8, pair = i / 256;
    guint8 tap = 0;
    if (pair < pairs_across) {
      const int quad = pair / (2 * across), step = pair / 2 % across;
      const int x_in = 32 * step + 8 * t + 4 * (pair % 2) + byte;
      const int x_out = run * (g / 2) + 4 * quad + 2 * lower + g % 2;
      tap = tap_or_zero(window, 0, extent->width, x_in - lead - x_out);
    } else {
      const int y_in = 16 * (pair - pairs_across - idle_steps) + 8 * (byte / 2) + 2 * t + byte % 2;
      tap = tap_or_zero(window, extent->width, extent->height, y_in - (8 * lower + g));
    }
    g_byte_array_append(bands, &tap, 1);
  }
  add_launch_table(kernel, bands);
}

/* The same for the weights walk: four words a lane, for each step, row of taps and digit. */
void gcv_kernel_add_digit_bands(GcvKernel *kernel) {
  const GcvWindow *window = lead_window(kernel);
  const GcvExtent *extent = &window->shape.extent;
  const int lead = GST_ROUND_UP_4(extent->anchor_x) - extent->anchor_x;
  const int steps = kernel->launch.tap_chunks = gcv_divide_up(lead + 15 + extent->width, 32);
  int digits = 1;
  for (int i = 0; i < gcv_window_tap_count(&window->shape); i++)
    digits = fabs(window->taps[i]) > G_MAXINT8 ? 2 : digits;
  gcv_kernel_define(kernel, "DIGITS %d", digits);

  GByteArray *bands = g_byte_array_new();
  g_byte_array_set_size(bands, steps * extent->height * digits * 512);
  for (int i = 0; i < (int)bands->len; i++) {
    const int byte = i % 4, half = i / 4 % 2, pair = i / 8 % 2, t = i / 16 % 4, g = i / 64 % 8;
    const int digit = i / 512 % digits, band = i / 512 / digits;
    const int x_in = band / extent->height * 32 + 16 * half + 4 * t + byte;
    const int x_out = 4 * (g / 2) + 2 * pair + g % 2;
    const int tap = tap_or_zero(window, band % extent->height * extent->width, extent->width,
                                x_in - lead - x_out);
    bands->data[i] = digit ? (tap + 128) >> 8 : tap;
  }
  add_launch_table(kernel, bands);
}
