#include "common/cuda/codegen/codegen-private.h"

#define LIST_NAME(ID, name, types) #name,
static const char *const step_names[] = {GCV_STEPS(LIST_NAME)};

const char *gcv_text(GcvWriter *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *made = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return g_string_chunk_insert(writer->strings, made);
}

/* Returns TRUE if the key is new, and then makes up its name. */
static gboolean name_once(GcvWriter *writer, GHashTable *names, const char *key, const char *prefix,
                          const char **name) {
  *name = g_hash_table_lookup(names, key);
  if (*name)
    return FALSE;
  *name = gcv_text(writer, "%s%d", prefix, writer->kernel->n_names++);
  g_hash_table_insert(names, (gpointer)key, (gpointer)*name);
  return TRUE;
}

static const char *type_of(GcvDepth depth) {
  return gcv_depths[gcv_depth_widened(depth)].name;
}

const GcvPlace *gcv_place_of(const GcvWriter *writer, const GcvNode *node) {
  return gcv_schedule_find(writer->kernel->schedule, writer->kernel->stage->index, node);
}

const char *gcv_plane_argument(GcvWriter *writer, int slot) {
  const char *name = NULL;
  if (name_once(writer, writer->arguments, gcv_text(writer, "slot %d", slot), "plane", &name)) {
    const GcvPatch patch = {
        gcv_kernel_add_field(writer->kernel, &(GcvPlane){0}, sizeof(GcvPlane), "GcvPlane %s", name),
        slot};
    g_array_append_val(writer->kernel->patches, patch);
  }
  return name;
}

const char *gcv_values_argument(GcvWriter *writer, const GcvNode *node) {
  const char *name = NULL;
  /* Steps that share a table can then share their loads from it. */
  const char *key = node->kind == GCV_NODE_STEP && node->step.table_size
                        ? gcv_text(writer, "table at %p", node->values.table)
                        : gcv_text(writer, "node %d", node->id);
  if (!name_once(writer, writer->arguments, key, "values", &name))
    return name;
  if (node->kind == GCV_NODE_CONSTANT || node->kind == GCV_NODE_MOMENT) {
    const gsize offset =
        gcv_kernel_add_field(writer->kernel, &node->values, 8, "gcv_u32 %s[2]", name);
    if (node->kind == GCV_NODE_MOMENT)
      g_array_append_vals(writer->kernel->patches, &(GcvPatch){offset, .moment = node}, 1);
    return name;
  }
  const gsize offset = gcv_kernel_add_field(writer->kernel, &node->values, sizeof node->values,
                                            "GcvValues %s", name);
  if (node->kind == GCV_NODE_STEP && node->step.table_size)
    gcv_kernel_add_table(writer->kernel, offset,
                         g_bytes_new_static(node->values.table, node->step.table_size));
  return name;
}

static GcvPosition *add_position(GcvFunction *function, const GcvPosition *position) {
  GcvPosition *added = g_memdup2(position, sizeof *position);
  added->id = (int)function->positions->len;
  g_ptr_array_add(function->positions, added);
  return added;
}

static const char *map_axis(GcvWriter *writer, GcvAxisMap map, const char *at, int count,
                            const char *length) {
  if (map == GCV_AXIS_MIRROR)
    return gcv_text(writer, "(a->%s - %d - %s)", length, count, at);
  if (map == GCV_AXIS_SAME)
    return at;
  if (map == GCV_AXIS_CLAMP)
    return gcv_text(writer, "min(%s, a->%s - 1)", at, length);
  if (map == GCV_AXIS_ODD || map == GCV_AXIS_PARITY)
    return gcv_text(writer, map == GCV_AXIS_ODD ? "(%s * 2 + 1)" : "(%s & 1)", at);
  return gcv_text(writer, map == GCV_AXIS_DOUBLE ? "(%s >> 1)" : "(%s * 2)", at);
}

const GcvPosition *gcv_position_remap(GcvFunction *function, const GcvPosition *from, GcvAxisMap x,
                                      GcvAxisMap y, const GcvNode *node) {
  const int height = y == GCV_AXIS_CLAMP ? node->inputs[0]->height : 0;
  if (from == function->chroma && x == GCV_AXIS_HALVE &&
      y == (from->map_y == GCV_AXIS_DOUBLE ? GCV_AXIS_HALVE : GCV_AXIS_SAME))
    return from->parent;
  for (guint i = 0; i < function->positions->len; i++) {
    const GcvPosition *known = function->positions->pdata[i];
    if (known->parent == from && known->map_x == x && known->map_y == y && known->height == height)
      return known;
  }
  GcvWriter *writer = function->writer;
  const char *size = gcv_text(writer, "size%d", writer->kernel->n_names++);
  if (x == GCV_AXIS_MIRROR || y == GCV_AXIS_MIRROR || height)
    gcv_kernel_add_field(writer->kernel, (int[]){node->width, node->inputs[0]->height}, 8,
                         "int %s[2]", size);
  const GcvPosition position = {
      .x = map_axis(writer, x, from->x, from->count, gcv_text(writer, "%s[0]", size)),
      .y = map_axis(writer, y, from->y, 1, gcv_text(writer, "%s[1]", size)),
      .count = x == GCV_AXIS_DOUBLE ? (from->count + 1) / 2
                                    : from->count * (x == GCV_AXIS_HALVE ? 2 : 1),
      .is_aligned = from->is_aligned && (x != GCV_AXIS_MIRROR || node->width % from->count == 0),
      .parent = from,
      .map_x = x,
      .map_y = y,
      .height = height};
  return add_position(function, &position);
}

/* Follows remaps, which move no data: they change where and which sample is read. */
static const GcvNode *follow_remaps(GcvFunction *function, const GcvNode *node,
                                    const GcvPosition **at, const char **index) {
  GcvWriter *writer = function->writer;
  while (node->kind == GCV_NODE_REMAP && !gcv_place_of(writer, node) &&
         node != function->table_index) {
    const GcvAxisMap x = node->remap.x;
    *index = x == GCV_AXIS_MIRROR ? gcv_text(writer, "(%d - %s)", (*at)->count - 1, *index)
                                  : map_axis(writer, x, *index, 0, NULL);
    *at = gcv_position_remap(function, *at, x, node->remap.y, node);
    node = node->inputs[0];
  }
  return node;
}

gboolean gcv_slot_is_unaligned(const GcvWriter *writer, int slot) {
  const int frame = g_array_index(writer->kernel->schedule->slots, GcvSlot, slot).frame;
  return frame >= 0 && writer->kernel->unaligned_frames >> frame & 1;
}

const char *gcv_write_load(GcvFunction *function, const GcvPlace *place, const GcvPosition *at) {
  GcvWriter *writer = function->writer;
  const char *name = NULL;
  if (!name_once(writer, function->names, gcv_text(writer, "load %d %d", place->slot, at->id),
                 "words", &name))
    return name;

  const int bytes = at->count * place->step, words = (bytes + 3) / 4;
  const gboolean is_aligned = at->is_aligned && (bytes <= 2 || bytes % 4 == 0) &&
                              !gcv_slot_is_unaligned(writer, place->slot);
  const gboolean is_inside = function->starts_inside &&
                             (at->count == 1 || (is_aligned && bytes == MIN(bytes & -bytes, 16)));
  const char *where = gcv_text(writer, "&a->%s, %s * %d, %s",
                               gcv_plane_argument(writer, place->slot), at->x, place->step, at->y);
  const gboolean is_late = function->loads_late;
  const char *loaded = gcv_text(writer, is_late ? "late_%s" : "f->%s", name);
  if (place->is_v210) {
    g_string_append_printf(is_late ? function->body : function->members,
                           "  gcv_u32 %s[GCV_V210_WORDS(%d) + 1];\n", is_late ? loaded : name,
                           bytes);
    g_string_append_printf(is_late ? function->body : function->fetch,
                           "  gcv_load_v210(%s, %d, %s);\n", where, bytes, loaded);
    g_string_append_printf(
        function->body,
        "  gcv_u32 %s[%d];\n  GCV_EACH (i, %d) %s[i] = gcv_unskew_v210(%s, %d, i);\n", name, words,
        words, name, loaded, bytes);
    return name;
  }
  g_string_append_printf(is_late ? function->body : function->members, "  gcv_u32 %s[%d];\n",
                         is_late ? loaded : name, words + 2 * !is_aligned);
  g_string_append_printf(is_late ? function->body : function->fetch,
                         "  gcv_load_%s%s(%s, %d, %s);\n", is_inside ? "inside_" : "",
                         is_aligned ? "aligned" : "unaligned", where, bytes, loaded);
  g_string_append_printf(function->prefetch, "  gcv_prefetch(%s);\n", where);
  g_string_append_printf(function->body, "  gcv_u32 %s[%d];\n  GCV_EACH (i, %d) %s[i] = %s;\n",
                         name, words, words, name,
                         is_aligned ? gcv_text(writer, "%s[i]", loaded)
                                    : gcv_text(writer, "gcv_unskew(%s, %d, i)", loaded, bytes));
  return name;
}

/* Those words, and the byte in them of one sample. */
static const char *locate_sample(GcvFunction *function, const GcvPlace *place,
                                 const GcvPosition *at, const char *index) {
  return gcv_text(function->writer, "%s, %s * %d + %d", gcv_write_load(function, place, at), index,
                  place->step, place->offset);
}

static const char *window_result(GcvWriter *writer, const GcvNode *node, const char *index) {
  const GcvStage *stage = writer->kernel->stage;
  int window = 0;
  while (stage->windows[window] != node)
    window++;
  return gcv_text(writer, "e->results[%d][%s]", window, index);
}

static const char *convert(GcvWriter *writer, const char *sample, GcvDepth from, GcvDepth to) {
  if (from == to || (to == GCV_S32 && from < GCV_S32))
    return sample;
  return gcv_text(writer, "gcv_%s_from_%s(%s)", gcv_depths[to].name, type_of(from), sample);
}

static const char *apply_step(GcvWriter *writer, const GcvNode *node, const char *values,
                              const char *const *samples, GcvDepth depth) {
  const GcvDepth work = node->step.work;
  const char *inputs[GCV_MAX_STEP_INPUTS] = {"0", "0", "0"};
  for (int i = 0; i < node->n_inputs; i++)
    inputs[i] = convert(writer, samples[i], node->inputs[i]->depth, work);
  return convert(writer,
                 gcv_text(writer, "gcv_%s_%s(%s, %s, %s, %s)", step_names[node->step.id],
                          gcv_depths[work].name, values, inputs[0], inputs[1], inputs[2]),
                 work, depth);
}

/* Compiling takes far longer than the code grows, so a kernel inlines only so much. In units of
 * about ten instructions. */
#define MOST_INLINED 64

static gboolean must_call(GcvWriter *writer, GcvStep step) {
  const gboolean is_long = step == GCV_STEP_SIN || step == GCV_STEP_COS || step == GCV_STEP_POW ||
                           step == GCV_STEP_ATAN2 || step == GCV_STEP_REMAINDER;
  const gboolean is_middling = step == GCV_STEP_QUOTIENT || step == GCV_STEP_SQRT ||
                               step == GCV_STEP_MAGNITUDE || step == GCV_STEP_EXP ||
                               step == GCV_STEP_LOG;
  writer->inlined += is_long ? 16 : 2 * is_middling;
  return (is_long || is_middling) && writer->inlined > MOST_INLINED;
}

/* A step and its conversions as a function. Those in f64 are long where doubles are soft. */
static const char *declare_step(GcvWriter *writer, const GcvNode *node) {
  static const char *const samples[GCV_MAX_STEP_INPUTS] = {"a", "b", "c"};
  const char *parameters = "GcvValues v", *name = NULL;
  g_assert(node->n_inputs <= GCV_MAX_STEP_INPUTS);
  for (int i = 0; i < node->n_inputs; i++)
    parameters =
        gcv_text(writer, "%s, gcv_%s %s", parameters, type_of(node->inputs[i]->depth), samples[i]);
  const char *rest = gcv_text(writer, "(%s) {\n  return %s;\n}\n", parameters,
                              apply_step(writer, node, "&v", samples, node->depth));
  if (name_once(writer, writer->arguments, rest, "step", &name))
    g_string_append_printf(writer->kernel->tables, "%s gcv_%s %s%s",
                           node->step.work == GCV_F64 ? "GCV_IN_DOUBLES"
                                                      : "static __device__ __noinline__",
                           type_of(node->depth), name, rest);
  return name;
}

/* Gives the node's depth, or s32 for a result that is still to be saturated. */
static const char *call_step(GcvFunction *function, const GcvNode *node, const GcvPosition *at,
                             GcvDepth depth) {
  GcvWriter *writer = function->writer;
  const char *samples[GCV_MAX_STEP_INPUTS] = {NULL};
  for (int i = 0; i < node->n_inputs; i++)
    samples[i] = gcv_write_sample(function, node->inputs[i], at, "i");
  const char *values = node->step.has_values ? gcv_values_argument(writer, node) : NULL;
  if (node->step.work != GCV_F64 && !must_call(writer, node->step.id))
    return apply_step(writer, node, values ? gcv_text(writer, "&a->%s", values) : "0", samples,
                      depth);
  const char *arguments = values ? gcv_text(writer, "a->%s", values) : "GcvValues()";
  for (int i = 0; i < node->n_inputs; i++)
    arguments = gcv_text(writer, "%s, %s", arguments, samples[i]);
  return gcv_text(writer, "%s(%s)", declare_step(writer, node), arguments);
}

GcvFunction gcv_function_start(GcvWriter *writer, int run, const GcvPosition **root) {
  GcvFunction function = {writer,
                          g_string_new(NULL),
                          g_string_new(NULL),
                          g_string_new(NULL),
                          g_string_new(NULL),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          g_ptr_array_new_with_free_func(g_free)};
  *root =
      add_position(&function, &(GcvPosition){.x = "x", .y = "y", .count = run, .is_aligned = TRUE});
  return function;
}

void gcv_function_clear(GcvFunction *function) {
  g_string_free(function->members, TRUE);
  g_string_free(function->fetch, TRUE);
  g_string_free(function->prefetch, TRUE);
  g_string_free(function->body, TRUE);
  g_hash_table_unref(function->names);
  g_ptr_array_unref(function->positions);
}

static const char *write_table(GcvWriter *writer, const GcvNode *node, const GcvNode *index) {
  const char *name = NULL;
  if (name_once(writer, writer->arguments, gcv_text(writer, "table %d", node->id), "table",
                &name)) {
    const GcvPosition *at = NULL;
    g_auto(GcvFunction) entry = gcv_function_start(writer, 1, &at);
    entry.table_index = index;
    const char *sample = gcv_write_sample(&entry, node, at, "0");
    g_string_append_printf(writer->kernel->tables, "__shared__ gcv_%s %s[256];\n",
                           gcv_depths[node->depth].name, name);
    g_string_append_printf(writer->kernel->tabulate, "%s  %s[value] = %s;\n", entry.body->str, name,
                           sample);
    writer->kernel->n_tables += gcv_depths[node->depth].size;
  }
  return name;
}

static const GcvNode *index_of_table(const GcvFunction *function, const GcvNode *node) {
  const GcvWriter *writer = function->writer;
  return function->table_index ||
                 writer->kernel->n_tables + gcv_depths[node->depth].size > GCV_MAX_TABLES
             ? NULL
             : gcv_tabulation_index(writer->tabulation, node);
}

static gboolean picks_an_input(const GcvNode *node) {
  return (node->step.id == GCV_STEP_MIN || node->step.id == GCV_STEP_MAX) &&
         node->inputs[0]->depth == node->depth && node->inputs[1]->depth == node->depth;
}

static const char *write_step(GcvFunction *function, const GcvNode *node, const GcvPosition *at) {
  GcvWriter *writer = function->writer;
  const char *name = NULL;
  if (!name_once(writer, function->names, gcv_text(writer, "node %d %d", node->id, at->id), "run",
                 &name))
    return name;

  const GcvNode *index = index_of_table(function, node);
  const char *sample = NULL;
  if (index) {
    const char *table = write_table(writer, node, index);
    sample = gcv_text(writer, "%s[%s]", table, gcv_write_sample(function, index, at, "i"));
  } else {
    sample = call_step(function, node, at,
                       picks_an_input(node) ? gcv_depth_widened(node->depth) : node->depth);
  }
  g_string_append_printf(function->body, "  gcv_%s %s[%d];\n", type_of(node->depth), name,
                         at->count);
  /* Unrolling takes time by the square of the number of loops. */
  if (gcv_graph_is_long(node->graph))
    for (int i = 0; i < at->count; i++)
      g_string_append_printf(function->body, "  { const int i = %d; %s[i] = %s; }\n", i, name,
                             sample);
  else
    g_string_append_printf(function->body, "  GCV_EACH (i, %d) %s[i] = %s;\n", at->count, name,
                           sample);
  return name;
}

const char *gcv_write_sample(GcvFunction *function, const GcvNode *node, const GcvPosition *at,
                             const char *index) {
  GcvWriter *writer = function->writer;
  node = follow_remaps(function, node, &at, &index);
  const GcvPlace *place = gcv_place_of(writer, node);
  const char *depth = gcv_depths[node->depth].name;
  if (node == function->table_index)
    return "value";
  if (place)
    return gcv_text(writer, "gcv_get_%s(%s)", depth, locate_sample(function, place, at, index));

  switch (node->kind) {
  case GCV_NODE_POSITION: {
    const char *weights = gcv_values_argument(writer, node);
    return gcv_text(writer, "(a->%s.s32[0] * (%s + %s) + a->%s.s32[1] * %s + a->%s.s32[2])",
                    weights, at->x, index, weights, at->y, weights);
  }
  case GCV_NODE_MOMENT:
  case GCV_NODE_CONSTANT:
    if (node->is_literal)
      return gcv_text(writer, "__uint_as_float(%uU)", (guint)node->values.s32[0]);
    return gcv_text(writer, "gcv_get_%s(a->%s, 0)", depth, gcv_values_argument(writer, node));
  case GCV_NODE_REGION:
    return gcv_text(writer, "(gcv_region_holds(&a->%s, %s + %s, %s, 1) * 255)",
                    gcv_values_argument(writer, node), at->x, index, at->y);
  case GCV_NODE_ROUTINE:
  case GCV_NODE_WINDOW:
    if (node->depth == GCV_U8)
      return gcv_text(writer, "(gcv_s32)(gcv_u8)((gcv_u32)%s >> 8 * GCV_RESULT_BYTE(%s))",
                      window_result(writer, node, index), index);
    return window_result(writer, node, index);
  default:
    return gcv_text(writer, "%s[%s]", write_step(function, node, at), index);
  }
}

void gcv_write_pieces(GcvFunction *function, const GcvNode *node, GcvDepth depth,
                      const GcvPosition *at, const char *pieces, int first, int stride) {
  GcvWriter *writer = function->writer;
  const GcvPosition *given = at;
  const int count = at->count;
  const char *index = "i", *target = gcv_text(writer, "%s, %d + i * %d", pieces, first, stride);
  node = follow_remaps(function, node, &at, &index);
  const GcvPlace *place = gcv_place_of(writer, node);
  const char *call = NULL;
  if (place && node->depth == depth)
    call = gcv_text(writer, "gcv_put_loaded(%s, %s, %d)", target,
                    locate_sample(function, place, at, index), gcv_depths[depth].size);
  else if (!place && node->kind >= GCV_NODE_ROUTINE && node->depth == GCV_U8 && depth == GCV_U8)
    call = gcv_text(writer, "gcv_put_piece(%s, %s, GCV_RESULT_BYTE(%s))", target,
                    window_result(writer, node, index), index);
  else if (!place && at == given && node->kind == GCV_NODE_STEP && node->depth == GCV_U8 &&
           depth == GCV_U8 && !index_of_table(function, node))
    call = gcv_text(writer, "gcv_put_unsaturated(%s, %s)", target,
                    call_step(function, node, at, GCV_S32));
  else
    call =
        gcv_text(writer, "gcv_put_%s(%s, %s)", type_of(depth), target,
                 convert(writer, gcv_write_sample(function, node, at, index), node->depth, depth));
  g_string_append_printf(function->body, "  GCV_EACH (i, %d) %s;\n", count, call);
}
