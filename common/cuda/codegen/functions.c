#include "common/cuda/codegen/codegen-private.h"

static const char *declare_pieces(GcvFunction *function, int bytes, int sample_size) {
  const char *pieces = gcv_text(function->writer, "pieces%d", function->writer->kernel->n_names++);
  g_string_append_printf(function->body, "  GcvPiece %s[%d] = {};\n", pieces,
                         bytes / MIN(sample_size, 4));
  return pieces;
}

static const char *write_store_pieces(GcvFunction *function, const GcvStore *store,
                                      const GcvPosition *root) {
  const GcvDepth depth = store->nodes[0]->depth;
  const int size = gcv_depths[depth].size, step = store->places[0].step, bytes = root->count * step;
  const char *pieces = declare_pieces(function, bytes, size);
  gboolean is_packed_yuv = FALSE;
  for (int c = 0; c < store->n_channels; c++) {
    const GcvPlace *place = &store->places[c];
    is_packed_yuv = place->step != step;
    const GcvPosition *at =
        is_packed_yuv ? gcv_position_remap(function, root, GCV_AXIS_DOUBLE, GCV_AXIS_SAME, NULL)
                      : root;
    gcv_write_pieces(function, store->nodes[c], depth, at, pieces, place->offset / size,
                     place->step / size);
  }
  /* The last pair of an odd width has a luma to spare. */
  if (is_packed_yuv && store->nodes[0]->width % 2)
    g_string_append_printf(
        function->body,
        "  GCV_EACH (i, %d) if (x + i >= a->launch.width) %s[%d + i * 2].word = 0;\n", root->count,
        pieces, store->places[0].offset / size);
  return pieces;
}

/* The region, if a node is one thing inside it and another outside. */
static const GcvNode *region_of(const GcvWriter *writer, const GcvNode *node) {
  const gboolean chooses = node->kind == GCV_NODE_STEP && node->step.id == GCV_STEP_CHOOSE &&
                           !gcv_place_of(writer, node);
  return chooses && node->inputs[2]->kind == GCV_NODE_REGION &&
                 node->inputs[0]->depth == node->depth && node->inputs[1]->depth == node->depth
             ? node->inputs[2]
             : NULL;
}

/* Side 0 is the inside. */
static const char *write_side(GcvFunction *function, const GcvStore *store, const GcvNode *region,
                              int side, const GcvPosition *root) {
  GcvStore one = *store;
  for (int c = 0; c < store->n_channels; c++)
    if (region_of(function->writer, store->nodes[c]) == region)
      one.nodes[c] = store->nodes[c]->inputs[side];
  return write_store_pieces(function, &one, root);
}

static void append_store(GcvFunction *function, const GcvPlace *place, const GcvPosition *at,
                         const char *pieces, int piece_size) {
  g_string_append_printf(function->body, "  gcv_store%s(&a->%s, %s * %d, %s, %d, %s, %d);\n",
                         gcv_slot_is_unaligned(function->writer, place->slot) ? "_unaligned"
                         : function->writer->kernel->stores_by_warp           ? "_by_warp"
                                                                              : "",
                         gcv_plane_argument(function->writer, place->slot), at->x, place->step,
                         at->y, at->count * place->step, pieces, piece_size);
}

/* A region chooses whole words by a mask, which is cheaper than choosing each sample. */
static void write_store(GcvFunction *function, const GcvStore *store, const GcvPosition *root) {
  GcvWriter *writer = function->writer;
  const GcvStage *stage = writer->kernel->stage;
  const GcvPlace *place = &store->places[0];
  const int bytes = root->count * place->step, size = gcv_depths[store->nodes[0]->depth].size;
  if (place->is_v210) {
    const char *pieces = write_store_pieces(function, store, root);
    g_string_append_printf(function->body, "  gcv_store_v210(&a->%s, x, y, a->launch.width, %s);\n",
                           gcv_plane_argument(writer, place->slot), pieces);
    return;
  }
  const GcvNode *region = region_of(writer, store->nodes[0]);
  if (!region || gcv_slot_is_unaligned(writer, place->slot)) {
    append_store(function, place, root, write_store_pieces(function, store, root), size);
    return;
  }

  const char *edges = gcv_values_argument(writer, region);
  const char *inside = write_side(function, store, region, 0, root);
  /* A window has no registers to spare for a long run of unchanged pixels. */
  if (stage->n_windows > 0 && stage->n_stores == 1 && bytes >= 16) {
    g_string_append_printf(function->body, "  if (gcv_region_holds(&a->%s, x, y, %d)) {\n", edges,
                           root->count);
    append_store(function, place, root, inside, size);
    g_string_append(function->body, "  return;\n  }\n");
    function->loads_late = TRUE;
  }
  const char *outside = write_side(function, store, region, 1, root);
  const char *words = declare_pieces(function, bytes, 4);
  g_string_append_printf(function->body, "  gcv_blend(a->%s.s32, x, y, %d, %d, %s, %s, %d, %s);\n",
                         edges, place->step, bytes, inside, outside, size, words);
  append_store(function, place, root, words, 4);
}

/* Each row that starts a row of chroma stores that too, from the samples that made its luma. */
static void write_carried_stores(GcvFunction *function, const GcvPosition *root) {
  const GcvKernel *kernel = function->writer->kernel;
  const GcvStage *chroma = kernel->schedule->stages->pdata[kernel->stage->index + 1];
  const gboolean skips_rows = chroma->height != kernel->stage->height;
  function->chroma = gcv_position_remap(function, root, GCV_AXIS_DOUBLE,
                                        skips_rows ? GCV_AXIS_DOUBLE : GCV_AXIS_SAME, NULL);
  if (skips_rows)
    g_string_append(function->body, "  if (y & 1) return;\n");
  for (int s = 0; s < chroma->n_stores; s++) {
    const GcvStore *store = &chroma->stores[s];
    append_store(function, &store->places[0], function->chroma,
                 write_store_pieces(function, store, function->chroma),
                 gcv_depths[store->nodes[0]->depth].size);
  }
}

/* In place of a store, for the kernel's next part. */
static void write_keep(GcvFunction *function, int tile, const GcvPosition *root) {
  const GcvStage *next = function->writer->kernel->other_stage;
  const GcvNode *node = next->tiles[tile];
  const int size = gcv_depths[node->depth].size, bytes = root->count * size;
  const char *pieces = declare_pieces(function, bytes, size);
  gcv_write_pieces(function, node, node->depth, root, pieces, 0, 1);
  g_string_append_printf(function->body, "  gcv_keep(GCV_KEPT(%d, %d, y, %d), %d, %s, %d);\n", tile,
                         next->n_tiles, bytes, bytes, pieces, size);
}

static const char *write_measured(GcvFunction *function, const GcvMeasure *measure,
                                  const GcvPosition *at) {
  GcvWriter *writer = function->writer;
  const GcvDepth depth = measure->samples->depth;
  const char *widen = gcv_depth_is_real(depth)
                          ? gcv_text(writer, "gcv_f64_from_%s", gcv_depths[depth].name)
                          : "(GCV_MEASURED)";
  const char *sample =
      gcv_text(writer, "%s(%s)", widen, gcv_write_sample(function, measure->samples, at, "i"));
  if (!measure->subtracted)
    return sample;
  return gcv_text(writer,
                  gcv_depth_is_real(depth) ? "gcv_real_difference(%s, %s(%s))" : "%s - %s(%s)",
                  sample, widen, gcv_write_sample(function, measure->subtracted, at, "i"));
}

static void write_measure(GcvFunction *function, int m, const GcvPosition *at) {
  const GcvMeasure *measure = &function->writer->kernel->stage->measures[m];
  const char *sample = write_measured(function, measure, at);
  const char *where = measure->where ? gcv_write_sample(function, measure->where, at, "i") : "1";
  g_string_append_printf(function->body,
                         "  GCV_EACH (i, GCV_RUN) e->samples[%d][i] = %s;\n"
                         "  GCV_EACH (i, GCV_RUN) e->counted[%d][i] = %s;\n",
                         m, sample, m, where);
}

static void append_pair(GString *out, const GcvFunction *function, const char *suffix,
                        const char *type, const char *result) {
  g_string_append_printf(
      out,
      "typedef struct {\n%s} %s;\n"
      "GCV_INLINE void gcv_fetch%s(const GcvArguments *a, int x, int y, %s *f) {\n%s}\n"
      "GCV_INLINE void gcv_finish%s(const GcvArguments *a, int x, int y, const %s *f, %s) {\n%s}\n",
      function->members->str, type, suffix, type, function->fetch->str, suffix, type, result,
      function->body->str);
}

static void append_prefetch(GString *out, const GcvFunction *function, const char *suffix) {
  g_string_append_printf(
      out, "GCV_INLINE void gcv_prefetch_%s(const GcvArguments *a, int x, int y) {\n%s}\n", suffix,
      function->prefetch->str);
}

static void write_output_pair(GcvWriter *writer, GString *out) {
  const GcvStage *stage = writer->kernel->stage;
  const GcvPosition *root = NULL;
  g_auto(GcvFunction) function = gcv_function_start(writer, writer->kernel->run, &root);
  /* Loads with no test before them can be shared among rows. */
  function.starts_inside = stage->carries_next;
  for (int t = 0; stage->joins_next && t < writer->kernel->other_stage->n_tiles; t++)
    write_keep(&function, t, root);
  for (int s = 0; !stage->joins_next && s < stage->n_stores; s++)
    write_store(&function, &stage->stores[s], root);
  if (stage->carries_next)
    write_carried_stores(&function, root);
  for (int m = 0; m < stage->n_measures; m++)
    write_measure(&function, m, root);
  append_pair(out, &function, "", "GcvFetched", "GcvExchange *e");
  append_prefetch(out, &function, "run");
}

static void write_tile(GcvFunction *function, int tile, const GcvPosition *root) {
  const GcvKernel *kernel = function->writer->kernel;
  const GcvNode *input = kernel->stage->tiles[tile];
  const GcvPlace *place = gcv_place_of(function->writer, input);
  const int size = gcv_depths[kernel->tile_depth].size, bytes = root->count * size;
  if (kernel->part > 0) {
    g_string_append_printf(function->body,
                           "  gcv_read_run(GCV_KEPT(%d, GCV_TILES, y, %d), %d, words[%d]);\n", tile,
                           bytes, bytes, tile);
  } else if (place && place->step == size && input->depth == kernel->tile_depth) {
    const char *loaded = gcv_write_load(function, place, root);
    g_string_append_printf(function->body, "  GCV_EACH (i, %d) words[%d][i] = %s[i];\n", bytes / 4,
                           tile, loaded);
  } else {
    const char *pieces = declare_pieces(function, bytes, size);
    gcv_write_pieces(function, input, kernel->tile_depth, root, pieces, 0, 1);
    g_string_append_printf(function->body, "  gcv_pack(%s, %d, %d, words[%d]);\n", pieces, size,
                           bytes, tile);
  }
}

static void write_tile_pair(GcvWriter *writer, GString *out) {
  const GcvKernel *kernel = writer->kernel;
  const GcvPosition *root = NULL;
  g_auto(GcvFunction) function = gcv_function_start(writer, kernel->tile_run, &root);
  for (int t = 0; t < kernel->stage->n_tiles; t++)
    write_tile(&function, t, root);
  const int words = kernel->tile_run * gcv_depths[kernel->tile_depth].size / 4;
  append_pair(out, &function, "_tile", "GcvFetchedTile",
              gcv_text(writer, "gcv_u32 words[][%d]", words));
  append_prefetch(out, &function, "tile");
}

/* The words of a load, if they hold the stage's tiles side by side and in order. */
static const char *load_whole_pixels(GcvFunction *function, const GcvPosition *root, int pixel_size,
                                     int *step) {
  const GcvStage *stage = function->writer->kernel->stage;
  const int size = gcv_depths[stage->tiles[0]->depth].size;
  const GcvPlace *first = gcv_place_of(function->writer, stage->tiles[0]);
  for (int t = 0; t < stage->n_tiles; t++) {
    const GcvPlace *place = gcv_place_of(function->writer, stage->tiles[t]);
    if (!first || !place || place->slot != first->slot || place->offset != t * size ||
        (place->step != pixel_size && pixel_size < 4))
      return NULL;
  }
  *step = pixel_size < 4 ? 4 : first->step;
  if (root->count == 1 && !gcv_slot_is_unaligned(function->writer, first->slot)) {
    GcvWriter *writer = function->writer;
    gcv_kernel_define(writer->kernel, "PLAIN_INPUT %s", gcv_plane_argument(writer, first->slot));
    gcv_kernel_define(writer->kernel, "PLAIN_STEP %d", first->step);
  }
  return gcv_write_load(function, first, root);
}

static void write_pixel_pair(GcvWriter *writer, GString *out, int run, const char *suffix,
                             const char *type) {
  const GcvStage *stage = writer->kernel->stage;
  const GcvDepth depth = stage->tiles[0]->depth;
  const int size = gcv_depths[depth].size, pixel_size = gcv_pixel_size(depth, stage->n_tiles);
  const int words = gcv_divide_up(run * pixel_size, 4), pixel_words = gcv_divide_up(pixel_size, 4);
  const GcvPosition *root = NULL;
  g_auto(GcvFunction) function = gcv_function_start(writer, run, &root);
  function.starts_inside = TRUE;
  int step = 0;
  const char *loaded = load_whole_pixels(&function, root, pixel_size, &step);
  if (loaded) {
    g_string_append_printf(
        function.body,
        "  GCV_EACH (i, %d) words[i] = gcv_word_at(%s, sizeof %s, i / %d * %d + i %% %d * 4);\n",
        words, loaded, loaded, pixel_words, step, pixel_words);
  } else {
    const char *pieces = declare_pieces(&function, 4 * words, size);
    for (int t = 0; t < stage->n_tiles; t++)
      gcv_write_pieces(&function, stage->tiles[t], depth, root, pieces, t, pixel_size / size);
    g_string_append_printf(function.body, "  gcv_pack(%s, %d, %d, words);\n", pieces, size,
                           4 * words);
  }
  append_pair(out, &function, suffix, type, "gcv_u32 *words");
}

char *gcv_kernel_write_functions(GcvKernel *kernel) {
  g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
  g_autoptr(GHashTable) arguments = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree GcvTabulation *tabulation = gcv_tabulation_new(kernel->schedule, kernel->stage);
  GcvWriter writer = {kernel, strings, arguments, tabulation};
  GString *pairs = g_string_new(NULL);
  if (kernel->description.reads_pixels) {
    write_pixel_pair(&writer, pairs, kernel->tile_run, "_pixels", "GcvFetchedPixels");
    write_pixel_pair(&writer, pairs, 1, "_pixel", "GcvFetchedPixel");
  } else if (kernel->tile_run) {
    write_tile_pair(&writer, pairs);
  }
  if (kernel->run)
    write_output_pair(&writer, pairs);
  return g_string_free(pairs, FALSE);
}
