#include "common/cuda/expression.h"

#include "common/cuda/tabulation.h"

/* Which pixels an expression is about: `count` of them, from x, y. */
typedef struct Position Position;
struct Position {
  int id;
  const char *x, *y;
  int count;
  gboolean is_aligned; /* x is a multiple of count */
  const Position *parent;
  GcvAxisMap map_x, map_y;
};

/* What the functions of one kernel share. Names count up, so that equal work gives equal text. */
typedef struct {
  GcvKernel *kernel;
  GStringChunk *strings;
  GHashTable *arguments; /* from what an argument is for, to its name */
  GcvTabulation *tabulation;
} Writer;

/* A fetch and finish pair, or a table's entry. */
typedef struct {
  Writer *writer;
  GString *members, *fetch, *prefetch, *body;
  GHashTable *names; /* from a node or a load at a position, to its variable */
  GPtrArray *positions;
  const GcvNode *table_index; /* the node that `value` stands for, in a table's entry */
} Function;

#define LIST_NAME(ID, name, types) #name,
static const char *const step_names[] = {GCV_STEPS(LIST_NAME)};

G_GNUC_PRINTF(2, 3) static const char *text(Writer *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *made = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert(writer->strings, made);
}

/* Returns TRUE if the key is new, and then makes up its name. */
static gboolean name_once(Writer *writer, GHashTable *names, const char *key, const char *prefix,
                          const char **name) {
  *name = g_hash_table_lookup(names, key);
  if (*name)
    return FALSE;
  *name = text(writer, "%s%d", prefix, writer->kernel->n_names++);
  g_hash_table_insert(names, (gpointer)key, (gpointer)*name);
  return TRUE;
}

static const char *type_of(GcvDepth depth) {
  return gcv_depths[gcv_depth_widened(depth)].name;
}

static const GcvPlace *place_of(const Writer *writer, const GcvNode *node) {
  return gcv_schedule_find(writer->kernel->schedule, writer->kernel->stage->index, node);
}

static const char *plane_argument(Writer *writer, int slot) {
  const char *name = NULL;
  if (name_once(writer, writer->arguments, text(writer, "slot %d", slot), "plane", &name)) {
    const GcvPatch patch = {
        gcv_kernel_add_field(writer->kernel, &(GcvPlane){0}, sizeof(GcvPlane), "GcvPlane %s", name),
        slot};
    g_array_append_val(writer->kernel->patches, patch);
  }
  return name;
}

static const char *values_argument(Writer *writer, const GcvNode *node) {
  const char *name = NULL;
  if (!name_once(writer, writer->arguments, text(writer, "node %d", node->id), "values", &name))
    return name;
  if (node->kind == GCV_NODE_CONSTANT) {
    gcv_kernel_add_field(writer->kernel, &node->values, 8, "gcv_u32 %s[2]", name);
    return name;
  }
  const gsize offset = gcv_kernel_add_field(writer->kernel, &node->values, sizeof node->values,
                                            "GcvValues %s", name);
  if (node->kind == GCV_NODE_STEP && node->step.table_size)
    gcv_kernel_add_table(writer->kernel, offset,
                         g_bytes_new_static(node->values.table, node->step.table_size));
  return name;
}

static Position *add_position(Function *function, const Position *position) {
  Position *added = g_memdup2(position, sizeof *position);
  added->id = (int)function->positions->len;
  g_ptr_array_add(function->positions, added);
  return added;
}

static const char *map_axis(Writer *writer, GcvAxisMap map, const char *at, int count,
                            const char *length) {
  if (map == GCV_AXIS_MIRROR)
    return text(writer, "(a->%s - %d - %s)", length, count, at);
  if (map == GCV_AXIS_SAME)
    return at;
  return text(writer, map == GCV_AXIS_DOUBLE ? "(%s >> 1)" : "(%s * 2)", at);
}

/* Where the input of a node of this size is read. */
static const Position *remap(Function *function, const Position *from, GcvAxisMap x, GcvAxisMap y,
                             const GcvNode *node) {
  for (guint i = 0; i < function->positions->len; i++) {
    const Position *known = function->positions->pdata[i];
    if (known->parent == from && known->map_x == x && known->map_y == y)
      return known;
  }
  Writer *writer = function->writer;
  const char *size = text(writer, "size%d", writer->kernel->n_names++);
  if (x == GCV_AXIS_MIRROR || y == GCV_AXIS_MIRROR)
    gcv_kernel_add_field(writer->kernel, (int[]){node->width, node->height}, 8, "int %s[2]", size);
  const Position position = {
      .x = map_axis(writer, x, from->x, from->count, text(writer, "%s[0]", size)),
      .y = map_axis(writer, y, from->y, 1, text(writer, "%s[1]", size)),
      .count = x == GCV_AXIS_DOUBLE ? from->count / 2 : from->count * (x == GCV_AXIS_HALVE ? 2 : 1),
      .is_aligned = from->is_aligned && (x != GCV_AXIS_MIRROR || node->width % from->count == 0),
      .parent = from,
      .map_x = x,
      .map_y = y};
  return add_position(function, &position);
}

/* Follows remaps, which move no data: they change where and which sample is read. */
static const GcvNode *follow_remaps(Function *function, const GcvNode *node, const Position **at,
                                    const char **index) {
  Writer *writer = function->writer;
  while (node->kind == GCV_NODE_REMAP && !place_of(writer, node) && node != function->table_index) {
    const GcvAxisMap x = node->remap.x;
    *index = x == GCV_AXIS_MIRROR ? text(writer, "(%d - %s)", (*at)->count - 1, *index)
                                  : map_axis(writer, x, *index, 0, NULL);
    *at = remap(function, *at, x, node->remap.y, node);
    node = node->inputs[0];
  }
  return node;
}

/* The words that hold a place's pixels. */
static const char *write_load(Function *function, const GcvPlace *place, const Position *at) {
  Writer *writer = function->writer;
  const char *name = NULL;
  if (name_once(writer, function->names, text(writer, "load %d %d", place->slot, at->id), "words",
                &name)) {
    const int frame = g_array_index(writer->kernel->schedule->slots, GcvSlot, place->slot).frame;
    const gboolean is_aligned =
        at->is_aligned && !(frame >= 0 && writer->kernel->unaligned_frames >> frame & 1);
    const int bytes = at->count * place->step;
    const int words = (bytes + 3) / 4;
    g_string_append_printf(function->members, "  gcv_u32 %s[%d];\n", name, words + 2 * !is_aligned);
    g_string_append_printf(function->fetch, "  gcv_load_%s(&a->%s, %s * %d, %s, %d, f->%s);\n",
                           is_aligned ? "aligned" : "unaligned",
                           plane_argument(writer, place->slot), at->x, place->step, at->y, bytes,
                           name);
    g_string_append_printf(function->prefetch, "  gcv_prefetch(&a->%s, %s * %d, %s);\n",
                           plane_argument(writer, place->slot), at->x, place->step, at->y);
    g_string_append_printf(function->body, "  gcv_u32 %s[%d];\n  GCV_EACH (i, %d) %s[i] = %s;\n",
                           name, words, words, name,
                           is_aligned ? text(writer, "f->%s[i]", name)
                                      : text(writer, "gcv_unskew(f->%s, %d, i)", name, bytes));
  }
  return name;
}

/* Those words, and the byte in them of one sample. */
static const char *locate_sample(Function *function, const GcvPlace *place, const Position *at,
                                 const char *index) {
  return text(function->writer, "%s, %s * %d + %d", write_load(function, place, at), index,
              place->step, place->offset);
}

static const char *window_result(Writer *writer, const GcvNode *node, const char *index) {
  const GcvStage *stage = writer->kernel->stage;
  int window = 0;
  while (stage->windows[window] != node)
    window++;
  return text(writer, "e->results[%d][%s]", window, index);
}

static const char *write_sample(Function *function, const GcvNode *node, const Position *at,
                                const char *index);

static const char *convert(Writer *writer, const char *sample, GcvDepth from, GcvDepth to) {
  if (from == to || (to == GCV_S32 && from < GCV_S32))
    return sample;
  return text(writer, "gcv_%s_from_%s(%s)", gcv_depths[to].name, type_of(from), sample);
}

static const char *call_step(Function *function, const GcvNode *node, const Position *at) {
  Writer *writer = function->writer;
  const GcvDepth work = node->step.work;
  const char *inputs[GCV_MAX_STEP_INPUTS] = {"0", "0", "0"};
  for (int i = 0; i < node->n_inputs; i++)
    inputs[i] = convert(writer, write_sample(function, node->inputs[i], at, "i"),
                        node->inputs[i]->depth, work);
  const char *values =
      node->step.has_values ? text(writer, "&a->%s", values_argument(writer, node)) : "0";
  return convert(writer,
                 text(writer, "gcv_%s_%s(%s, %s, %s, %s)", step_names[node->step.id],
                      gcv_depths[work].name, values, inputs[0], inputs[1], inputs[2]),
                 work, node->depth);
}

static Function start_function(Writer *writer, int run, const Position **root) {
  Function function = {writer,
                       g_string_new(NULL),
                       g_string_new(NULL),
                       g_string_new(NULL),
                       g_string_new(NULL),
                       g_hash_table_new(g_str_hash, g_str_equal),
                       g_ptr_array_new_with_free_func(g_free)};
  *root =
      add_position(&function, &(Position){.x = "x", .y = "y", .count = run, .is_aligned = TRUE});
  return function;
}

static void clear_function(Function *function) {
  g_string_free(function->members, TRUE);
  g_string_free(function->fetch, TRUE);
  g_string_free(function->prefetch, TRUE);
  g_string_free(function->body, TRUE);
  g_hash_table_unref(function->names);
  g_ptr_array_unref(function->positions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Function, clear_function)

static const char *write_table(Writer *writer, const GcvNode *node, const GcvNode *index) {
  const char *name = NULL;
  if (name_once(writer, writer->arguments, text(writer, "table %d", node->id), "table", &name)) {
    const Position *at = NULL;
    g_auto(Function) entry = start_function(writer, 1, &at);
    entry.table_index = index;
    const char *sample = write_sample(&entry, node, at, "0");
    g_string_append_printf(writer->kernel->tables, "__shared__ gcv_u8 %s[256];\n", name);
    g_string_append_printf(writer->kernel->tabulate, "%s  %s[value] = %s;\n", entry.body->str, name,
                           sample);
    writer->kernel->n_tables++;
  }
  return name;
}

static const char *write_step(Function *function, const GcvNode *node, const Position *at) {
  Writer *writer = function->writer;
  const char *name = NULL;
  if (!name_once(writer, function->names, text(writer, "node %d %d", node->id, at->id), "run",
                 &name))
    return name;

  const GcvNode *index = function->table_index || writer->kernel->n_tables == GCV_MAX_TABLES
                             ? NULL
                             : gcv_tabulation_index(writer->tabulation, node);
  const char *sample = NULL;
  if (index) {
    const char *table = write_table(writer, node, index);
    sample = text(writer, "%s[%s]", table, write_sample(function, index, at, "i"));
  } else {
    sample = call_step(function, node, at);
  }
  g_string_append_printf(function->body, "  gcv_%s %s[%d];\n  GCV_EACH (i, %d) %s[i] = %s;\n",
                         type_of(node->depth), name, at->count, at->count, name, sample);
  return name;
}

/* An expression for one sample of a run, after the statements that it needs. */
static const char *write_sample(Function *function, const GcvNode *node, const Position *at,
                                const char *index) {
  Writer *writer = function->writer;
  node = follow_remaps(function, node, &at, &index);
  const GcvPlace *place = place_of(writer, node);
  const char *depth = gcv_depths[node->depth].name;
  if (node == function->table_index)
    return "value";
  if (place)
    return text(writer, "gcv_get_%s(%s)", depth, locate_sample(function, place, at, index));

  switch (node->kind) {
  case GCV_NODE_CONSTANT:
    return text(writer, "gcv_get_%s(a->%s, 0)", depth, values_argument(writer, node));
  case GCV_NODE_REGION:
    return text(writer, "(gcv_region_holds(&a->%s, %s + %s, %s, 1) * 255)",
                values_argument(writer, node), at->x, index, at->y);
  case GCV_NODE_ROUTINE:
  case GCV_NODE_WINDOW:
    if (node->depth == GCV_U8)
      return text(writer, "(gcv_s32)(gcv_u8)((gcv_u32)%s >> 8 * GCV_RESULT_BYTE(%s))",
                  window_result(writer, node, index), index);
    return window_result(writer, node, index);
  default:
    return text(writer, "%s[%s]", write_step(function, node, at), index);
  }
}

/* Puts a run's samples among the pieces, every `stride` from `first`. */
static void write_pieces(Function *function, const GcvNode *node, GcvDepth depth,
                         const Position *at, const char *pieces, int first, int stride) {
  Writer *writer = function->writer;
  const int count = at->count;
  const char *index = "i", *target = text(writer, "%s, %d + i * %d", pieces, first, stride);
  node = follow_remaps(function, node, &at, &index);
  const GcvPlace *place = place_of(writer, node);
  const char *call = NULL;
  if (place && node->depth == depth)
    call = text(writer, "gcv_put_loaded(%s, %s, %d)", target,
                locate_sample(function, place, at, index), gcv_depths[depth].size);
  else if (!place && node->kind >= GCV_NODE_ROUTINE && node->depth == GCV_U8 && depth == GCV_U8)
    call = text(writer, "gcv_put_piece(%s, %s, GCV_RESULT_BYTE(%s))", target,
                window_result(writer, node, index), index);
  else
    call = text(writer, "gcv_put_%s(%s, %s)", type_of(depth), target,
                convert(writer, write_sample(function, node, at, index), node->depth, depth));
  g_string_append_printf(function->body, "  GCV_EACH (i, %d) %s;\n", count, call);
}

static const char *declare_pieces(Function *function, int bytes, int sample_size) {
  const char *pieces = text(function->writer, "pieces%d", function->writer->kernel->n_names++);
  g_string_append_printf(function->body, "  GcvPiece %s[%d];\n", pieces,
                         bytes / MIN(sample_size, 4));
  return pieces;
}

/* Returns the statement that stores them. */
static const char *write_store_pieces(Function *function, const GcvStore *store,
                                      const Position *root) {
  Writer *writer = function->writer;
  const GcvDepth depth = store->nodes[0]->depth;
  const int size = gcv_depths[depth].size, step = store->places[0].step, bytes = root->count * step;
  const char *pieces = declare_pieces(function, bytes, size);
  gboolean is_packed_yuv = FALSE;
  for (int c = 0; c < store->n_channels; c++) {
    const GcvPlace *place = &store->places[c];
    is_packed_yuv = place->step != step;
    const Position *at =
        is_packed_yuv ? remap(function, root, GCV_AXIS_DOUBLE, GCV_AXIS_SAME, NULL) : root;
    write_pieces(function, store->nodes[c], depth, at, pieces, place->offset / size,
                 place->step / size);
  }
  /* The last pair of an odd width has a luma to spare. */
  if (is_packed_yuv && store->nodes[0]->width % 2)
    g_string_append_printf(
        function->body,
        "  GCV_EACH (i, %d) if (x + i >= a->launch.width) %s[%d + i * 2].word = 0;\n", root->count,
        pieces, store->places[0].offset);
  return text(writer, "  gcv_store(&a->%s, x * %d, y, %d, %s, %d);\n",
              plane_argument(writer, store->places[0].slot), step, bytes, pieces, size);
}

/* The region, if a node is something else inside one and unchanged outside. */
static const GcvNode *region_of(const Writer *writer, const GcvNode *node) {
  const gboolean chooses =
      node->kind == GCV_NODE_STEP && node->step.id == GCV_STEP_CHOOSE && !place_of(writer, node);
  return chooses && node->inputs[2]->kind == GCV_NODE_REGION &&
                 node->inputs[0]->depth == node->depth
             ? node->inputs[2]
             : NULL;
}

/* Runs wholly inside a region skip the choice for each sample. */
static void write_store(Function *function, const GcvStore *store, const Position *root) {
  const GcvNode *region = region_of(function->writer, store->nodes[0]);
  GcvStore inside = *store;
  for (int c = 0; region && c < store->n_channels; c++)
    if (region_of(function->writer, store->nodes[c]) == region)
      inside.nodes[c] = store->nodes[c]->inputs[0];
  const GcvStage *stage = function->writer->kernel->stage;
  if (region && stage->n_stores == 1 && stage->n_measures == 0) {
    const char *statement = write_store_pieces(function, &inside, root);
    g_string_append_printf(function->body,
                           "  if (gcv_region_holds(&a->%s, x, y, %d)) {\n  %s    return;\n  }\n",
                           values_argument(function->writer, region), root->count, statement);
  }
  const char *statement = write_store_pieces(function, store, root);
  g_string_append(function->body, statement);
}

/* In place of a store, for the kernel's next part. */
static void write_keep(Function *function, int tile, const Position *root) {
  const GcvStage *next = function->writer->kernel->other_stage;
  const GcvNode *node = next->tiles[tile];
  const int size = gcv_depths[node->depth].size, bytes = root->count * size;
  const char *pieces = declare_pieces(function, bytes, size);
  write_pieces(function, node, node->depth, root, pieces, 0, 1);
  g_string_append_printf(function->body, "  gcv_keep(GCV_KEPT(%d, %d, y, %d), %d, %s, %d);\n", tile,
                         next->n_tiles, bytes, bytes, pieces, size);
}

static void write_measure(Function *function, int m, const Position *at) {
  const GcvMeasure *measure = &function->writer->kernel->stage->measures[m];
  const char *sample = write_sample(function, measure->samples, at, "i");
  const char *subtracted =
      measure->subtracted ? write_sample(function, measure->subtracted, at, "i") : "0";
  const char *where = measure->where ? write_sample(function, measure->where, at, "i") : "1";
  g_string_append_printf(function->body,
                         "  GCV_EACH (i, GCV_RUN) e->samples[%d][i] = (GCV_MEASURED)%s - %s;\n"
                         "  GCV_EACH (i, GCV_RUN) e->counted[%d][i] = %s;\n",
                         m, sample, subtracted, m, where);
}

static void append_pair(GString *out, const Function *function, const char *suffix,
                        const char *type, const char *result) {
  g_string_append_printf(
      out,
      "typedef struct {\n%s} %s;\n"
      "GCV_INLINE void gcv_fetch%s(const GcvArguments *a, int x, int y, %s *f) {\n%s}\n"
      "GCV_INLINE void gcv_finish%s(const GcvArguments *a, int x, int y, const %s *f, %s) {\n%s}\n",
      function->members->str, type, suffix, type, function->fetch->str, suffix, type, result,
      function->body->str);
}

static void write_output_pair(Writer *writer, GString *out) {
  const GcvStage *stage = writer->kernel->stage;
  const Position *root = NULL;
  g_auto(Function) function = start_function(writer, writer->kernel->run, &root);
  for (int t = 0; stage->joins_next && t < writer->kernel->other_stage->n_tiles; t++)
    write_keep(&function, t, root);
  for (int s = 0; !stage->joins_next && s < stage->n_stores; s++)
    write_store(&function, &stage->stores[s], root);
  for (int m = 0; m < stage->n_measures; m++)
    write_measure(&function, m, root);
  append_pair(out, &function, "", "GcvFetched", "GcvExchange *e");
}

static void write_tile(Function *function, int tile, const Position *root) {
  const GcvKernel *kernel = function->writer->kernel;
  const GcvNode *input = kernel->stage->tiles[tile];
  const GcvPlace *place = place_of(function->writer, input);
  const int size = gcv_depths[kernel->tile_depth].size, bytes = root->count * size;
  if (kernel->part > 0) {
    g_string_append_printf(function->body,
                           "  gcv_read_run(GCV_KEPT(%d, GCV_TILES, y, %d), %d, words[%d]);\n", tile,
                           bytes, bytes, tile);
  } else if (place && place->step == size && input->depth == kernel->tile_depth) {
    const char *loaded = write_load(function, place, root);
    g_string_append_printf(function->body, "  GCV_EACH (i, %d) words[%d][i] = %s[i];\n", bytes / 4,
                           tile, loaded);
  } else {
    const char *pieces = declare_pieces(function, bytes, size);
    write_pieces(function, input, kernel->tile_depth, root, pieces, 0, 1);
    g_string_append_printf(function->body, "  gcv_pack(%s, %d, %d, words[%d]);\n", pieces, size,
                           bytes, tile);
  }
}

static void write_tile_pair(Writer *writer, GString *out) {
  const GcvKernel *kernel = writer->kernel;
  const Position *root = NULL;
  g_auto(Function) function = start_function(writer, kernel->tile_run, &root);
  for (int t = 0; t < kernel->stage->n_tiles; t++)
    write_tile(&function, t, root);
  const int words = kernel->tile_run * gcv_depths[kernel->tile_depth].size / 4;
  append_pair(out, &function, "_tile", "GcvFetchedTile",
              text(writer, "gcv_u32 words[][%d]", words));
  g_string_append_printf(
      out, "GCV_INLINE void gcv_prefetch_tile(const GcvArguments *a, int x, int y) {\n%s}\n",
      function.prefetch->str);
}

char *gcv_kernel_write_functions(GcvKernel *kernel) {
  g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
  g_autoptr(GHashTable) arguments = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree GcvTabulation *tabulation = gcv_tabulation_new(kernel->schedule, kernel->stage);
  Writer writer = {kernel, strings, arguments, tabulation};
  GString *pairs = g_string_new(NULL);
  if (kernel->tile_run)
    write_tile_pair(&writer, pairs);
  if (kernel->run)
    write_output_pair(&writer, pairs);
  return g_string_free(pairs, FALSE);
}
