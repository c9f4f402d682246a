#include "gst/base/negotiation.h"

#include "gst/base/colorimetry.h"
#include "gst/base/settings.h"
#include "gst/base/sizing.h"

static gboolean transposes(const GcvNegotiation *self) {
  return gcv_element_turns(self->element) &&
         self->element->geometry->orient(self->settings).transpose;
}

static gboolean is_among(int classes, const GcvType *type) {
  const int needed = type->is_packed_rgb        ? GCV_PACKED_RGB
                     : gcv_type_is_mosaic(type) ? GCV_MOSAICS
                                                : 0;
  return !gcv_type_is_tensor_only(type) && (classes & needed) == needed;
}

static gboolean takes(const GcvElement *element, const GcvType *type) {
  return is_among(element->takes, type);
}

static gboolean gives(const GcvElement *element, const GcvType *type) {
  return element->gives & GCV_ONLY_TENSORS
             ? type == gcv_type_of_tensor(type->space, type->depth, type->is_planar)
             : is_among(element->gives, type);
}

GcvTypeSet gcv_types_of_pad(const GcvElement *element, GstPadDirection pad) {
  GcvTypeSet set = {0};
  for (int i = 0; i < gcv_type_count(); i++)
    set.has[i] = pad == GST_PAD_SINK
                     ? takes(element, gcv_type_nth(i))
                     : gives(element, gcv_type_nth(i)) ||
                           (gcv_element_converts(element) && gives(gcv_converter, gcv_type_nth(i)));
  return set;
}

static void move_to_front(GcvTypeList *list, const GcvType *type) {
  for (int i = list->length - 1; i > 0; i--) {
    if (list->types[i] == type) {
      list->types[i] = list->types[i - 1];
      list->types[i - 1] = type;
    }
  }
}

void gcv_negotiation_list_outputs(const GcvNegotiation *self, const GcvType *in,
                                  GcvTypeList *outputs) {
  outputs->length = 0;
  if (!takes(self->element, in))
    return;
  if (self->element->list_outputs)
    self->element->list_outputs(self->settings, in, outputs);
  else
    gcv_type_list_add(outputs, in);
  const int n_listed = outputs->length;
  outputs->length = 0;
  for (int i = 0; i < n_listed; i++)
    if (gives(self->element, outputs->types[i]))
      outputs->types[outputs->length++] = outputs->types[i];
  /* Around a roi the picture stays, and only its own type keeps its colours. */
  if (gcv_settings_have_roi(self->settings) && !(self->element->groups & GCV_HAS_REDUCTION))
    move_to_front(outputs, in);
}

static void swap_axes(GstStructure *structure) {
  g_autoptr(GstStructure) before = gst_structure_copy(structure);
  gst_structure_remove_fields(structure, "width", "height", "pixel-aspect-ratio", NULL);
  if (gst_structure_has_field(before, "width"))
    gst_structure_set_value(structure, "height", gst_structure_get_value(before, "width"));
  if (gst_structure_has_field(before, "height"))
    gst_structure_set_value(structure, "width", gst_structure_get_value(before, "height"));
  int wide = 0, tall = 0;
  if (gst_structure_get_fraction(before, "pixel-aspect-ratio", &wide, &tall) && wide > 0)
    gst_structure_set(structure, "pixel-aspect-ratio", GST_TYPE_FRACTION, tall, wide, NULL);
}

static gboolean takes_size_from_operand(const GcvNegotiation *self) {
  return self->element->size_by_operand &&
         self->element->size_by_operand(self->settings, NULL, NULL);
}

/* Until an operand has come, it may be any. */
static void set_size_by_operand(const GcvNegotiation *self, const GcvFormat *in,
                                GstStructure *structure) {
  int size[] = {self->map_width, self->map_height};
  self->element->size_by_operand(self->settings, in, size);
  gst_structure_remove_fields(structure, "interlace-mode", "field-order", NULL);
  for (int axis = 0; axis < 2; axis++)
    if (self->map_width)
      gst_structure_set(structure, axis ? "height" : "width", G_TYPE_INT, size[axis], NULL);
    else
      gst_structure_set(structure, axis ? "height" : "width", GST_TYPE_INT_RANGE, 1, GCV_MAX_SIDE,
                        NULL);
}

/* The fields of one pad's structure as they stand on the other pad. */
static GstStructure *carry_over(const GcvNegotiation *self, const GstStructure *structure) {
  GstStructure *base = gst_structure_copy(structure);
  gst_structure_remove_field(base, GCV_BATCH_FIELD);
  if (self->crop_width || gcv_element_scales(self->element) || takes_size_from_operand(self))
    gst_structure_remove_fields(base, "width", "height", NULL);
  if (gcv_element_scales(self->element))
    gst_structure_remove_field(base, "pixel-aspect-ratio");
  if (transposes(self))
    swap_axes(base);
  return base;
}

/* Types that share their other fields. */
typedef struct {
  GstStructure *base;
  GcvTypeSet types;
} Group;

static void clear_group(gpointer group) {
  gst_structure_free(((Group *)group)->base);
}

static GArray *new_groups(void) {
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));
  g_array_set_clear_func(groups, clear_group);
  return groups;
}

/* Returns whether any of the types is new to the group. */
static gboolean add_to_group(GArray *groups, const GstStructure *base, const GcvTypeSet *types) {
  guint index = 0;
  while (index < groups->len &&
         !gst_structure_is_equal(g_array_index(groups, Group, index).base, base))
    index++;
  if (index == groups->len)
    g_array_append_vals(groups, &(Group){gst_structure_copy(base)}, 1);
  return gcv_type_set_add(&g_array_index(groups, Group, index).types, types);
}

/* Collects CUDA caps and system caps apart, so that the former lead. */
typedef struct {
  GstCaps *cuda, *system;
  GArray *offered; /* Group */
} Offer;

static void offer_types(const GcvNegotiation *self, Offer *offer, const GcvTypeSet *types,
                        const GstStructure *base) {
  if (!add_to_group(offer->offered, base, types))
    return;
  if (self->offers_cuda)
    gcv_caps_append_types(offer->cuda, types, base, TRUE);
  gcv_caps_append_types(offer->system, types, base, FALSE);
}

/* One group for each structure, in their order, unless it adds nothing to those before it. */
static GArray *read_groups(const GstCaps *caps) {
  g_autoptr(GArray) seen = new_groups();
  GArray *groups = new_groups();
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GstStructure *structure = gst_caps_get_structure(caps, i);
    Group group = {gst_structure_copy(structure), gcv_type_set_from_structure(structure)};
    gcv_structure_remove_type(group.base);
    gst_structure_set_name(group.base, "base");
    if (add_to_group(seen, group.base, &group.types))
      g_array_append_val(groups, group);
    else
      clear_group(&group);
  }
  return groups;
}

/* How an input comes to an output that downstream wants, best first. */
typedef enum { TYPE_KEPT, TYPE_CHANGED, CONVERTED } Route;

static gboolean is_on_route(const GcvNegotiation *self, Route route, const GcvType *in,
                            const GcvType *out, const GcvTypeSet *wanted) {
  if (route == CONVERTED)
    return gcv_type_sets_overlap(gcv_conversion_targets(out), wanted);
  if (route == TYPE_CHANGED)
    return wanted->has[out->index] && (out != in || (self->element->gives & GCV_ANY_COLORIMETRY));
  return wanted->has[out->index] && out == in;
}

/* `made` lists the outputs of each type. */
static void offer_route(const GcvNegotiation *self, Offer *offer, Route route,
                        const GcvTypeList *made, const Group *wanted) {
  GcvTypeSet inputs = {0};
  for (int in = 0; in < gcv_type_count(); in++)
    /* NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): the count of types is fixed */
    for (int n = 0; n < made[in].length && !inputs.has[in]; n++)
      inputs.has[in] =
          is_on_route(self, route, gcv_type_nth(in), made[in].types[n], &wanted->types);
  g_autoptr(GstStructure) base = carry_over(self, wanted->base);
  /* Where a type passes through, so do downstream's demands on its colorimetry. */
  if (route > TYPE_KEPT)
    gcv_structure_remove_colors(base);
  offer_types(self, offer, &inputs, base);
}

static void offer_inputs(const GcvNegotiation *self, Offer *offer, const GArray *outputs,
                         gboolean converts) {
  g_autofree GcvTypeList *made = g_new(GcvTypeList, gcv_type_count());
  for (int in = 0; in < gcv_type_count(); in++)
    gcv_negotiation_list_outputs(self, gcv_type_nth(in), &made[in]);

  for (Route route = TYPE_KEPT; route <= TYPE_CHANGED; route++)
    for (guint i = 0; i < outputs->len; i++)
      offer_route(self, offer, route, made, &g_array_index(outputs, Group, i));

  g_autoptr(GArray) merged = new_groups();
  for (guint i = 0; converts && i < outputs->len; i++)
    add_to_group(merged, g_array_index(outputs, Group, i).base,
                 &g_array_index(outputs, Group, i).types);
  for (guint i = 0; i < merged->len; i++)
    offer_route(self, offer, CONVERTED, made, &g_array_index(merged, Group, i));
}

static void offer_any(const GcvNegotiation *self, Offer *offer, const GArray *others,
                      GstPadDirection pad) {
  const GcvTypeSet types = gcv_types_of_pad(self->element, pad);
  for (guint i = 0; i < others->len; i++) {
    g_autoptr(GstStructure) base = carry_over(self, g_array_index(others, Group, i).base);
    gcv_structure_remove_colors(base);
    offer_types(self, offer, &types, base);
  }
}

GstCaps *gcv_negotiation_offer(const GcvNegotiation *self, GcvOfferKind kind,
                               const GstCaps *other) {
  g_autoptr(GArray) groups = read_groups(other);
  g_autoptr(GArray) offered = new_groups();
  Offer offer = {gst_caps_new_empty(), gst_caps_new_empty(), offered};
  if (kind == GCV_OFFER_ANY_OUTPUT || kind == GCV_OFFER_ANY_INPUT)
    offer_any(self, &offer, groups, kind == GCV_OFFER_ANY_INPUT ? GST_PAD_SINK : GST_PAD_SRC);
  else
    offer_inputs(self, &offer, groups,
                 kind == GCV_OFFER_POSSIBLE_INPUTS && gcv_element_converts(self->element));
  gst_caps_append(offer.cuda, offer.system);
  return offer.cuda;
}

static void set_colorimetry(GstStructure *structure, const GcvFormat *format) {
  g_autofree char *name = gst_video_colorimetry_to_string(&format->colorimetry);
  if (format->type->is_yuv && name && !gst_structure_has_field(structure, "colorimetry"))
    gst_structure_set(structure, "colorimetry", G_TYPE_STRING, name, NULL);
}

/* Caps that say what was guessed, so that downstream does not guess otherwise. NULL if the
 * structure leaves no range or matrix open. */
static GstStructure *complete_colorimetry(const GstStructure *structure, const GcvFormat *format) {
  const char *name = gst_structure_get_string(structure, "colorimetry");
  GstVideoColorimetry given;
  if (!format->type->is_yuv || !name ||
      (gst_video_colorimetry_from_string(&given, name) &&
       gst_video_colorimetry_is_equal(&given, &format->colorimetry)))
    return NULL;
  GstStructure *completed = gst_structure_copy(structure);
  gst_structure_remove_field(completed, "colorimetry");
  set_colorimetry(completed, format);
  return completed;
}

static void set_chroma_site(GstStructure *structure, const GcvFormat *format) {
  g_autofree char *name = gst_video_chroma_site_to_string(format->chroma_site);
  if (format->type->is_yuv && name)
    gst_structure_set(structure, "chroma-site", G_TYPE_STRING, name, NULL);
}

static GstCaps *try_output(const GcvNegotiation *self, const GcvFormat *in, const GcvType *type,
                           gboolean as_matrix, const GstStructure *base, gboolean in_cuda,
                           const GstCaps *allowed) {
  if (as_matrix ? !type->has_matrix : !type->video && !type->is_bayer)
    return NULL;
  g_autoptr(GstCaps) own = gcv_caps_new_for_type(type, as_matrix, base, in_cuda);
  g_autoptr(GstCaps) shared =
      gst_caps_intersect_full((GstCaps *)(allowed ? allowed : own), own, GST_CAPS_INTERSECT_FIRST);
  for (guint i = 0; i < gst_caps_get_size(shared); i++) {
    GstCaps *caps = gst_caps_copy_nth(shared, i);
    GstStructure *structure = gst_caps_get_structure(caps, 0);
    if (gcv_element_scales(self->element))
      gcv_sizing_fixate(self, in, structure);
    else if (gst_structure_has_field(structure, "pixel-aspect-ratio"))
      gst_structure_fixate_field_nearest_fraction(structure, "pixel-aspect-ratio", 1, 1);
    caps = gst_caps_fixate(caps);
    /* Downstream may have put a space on plain data. */
    GcvFormat format;
    if (gcv_format_from_caps(&format, caps, NULL) && format.type == type &&
        format.max_batch == gcv_element_max_batch(self->element, self->settings)) {
      if (!gst_structure_has_field(base, "format"))
        set_colorimetry(gst_caps_get_structure(caps, 0), &format);
      return caps;
    }
    gst_caps_unref(caps);
  }
  return NULL;
}

static GstCaps *try_forms(const GcvNegotiation *self, const GcvFormat *in, const GcvType *type,
                          const GstStructure *base, gboolean prefers_cuda, const GstCaps *allowed) {
  GstCaps *caps = NULL;
  const gboolean prefers_matrix = in->is_matrix || (self->element->gives & GCV_ONLY_TENSORS);
  for (int form = 0; !caps && form < 4; form++) {
    const gboolean in_cuda = prefers_cuda ^ (form & 1), as_matrix = prefers_matrix ^ (form >> 1);
    if (self->offers_cuda || !in_cuda)
      caps = try_output(self, in, type, as_matrix, base, in_cuda, allowed);
  }
  return caps;
}

static gboolean have_same_colors(const GcvType *a, const GcvType *b) {
  return a->is_yuv == b->is_yuv && gcv_type_is_mosaic(a) == gcv_type_is_mosaic(b) &&
         (a->space == GCV_SPACE_GRAY) == (b->space == GCV_SPACE_GRAY);
}

GstCaps *gcv_negotiation_choose(const GcvNegotiation *self, GstPad *source_pad, const GstCaps *in,
                                const GstCaps *allowed) {
  GcvFormat format;
  if (!gcv_format_from_caps(&format, in, NULL) || format.max_batch)
    return NULL;

  g_autoptr(GstStructure) inherited = gst_structure_copy(gst_caps_get_structure(in, 0));
  if (self->crop_width) {
    gcv_format_resize(&format, self->crop_width, self->crop_height);
    gst_structure_set(inherited, "width", G_TYPE_INT, format.width, "height", G_TYPE_INT,
                      format.height, NULL);
  }
  const int max_batch = gcv_element_max_batch(self->element, self->settings);
  if (max_batch)
    gst_structure_set(inherited, GCV_BATCH_FIELD, G_TYPE_INT, max_batch, NULL);
  if (transposes(self))
    swap_axes(inherited);
  if (gcv_element_scales(self->element))
    gcv_sizing_open(self, inherited);
  if (takes_size_from_operand(self))
    set_size_by_operand(self, &format, inherited);
  /* The default colorimetry and chroma site depend on the size. */
  if (transposes(self) || self->crop_width || gcv_element_scales(self->element)) {
    set_chroma_site(inherited, &format);
    set_colorimetry(inherited, &format);
  }
  g_autoptr(GstStructure) completed = complete_colorimetry(inherited, &format);
  g_autoptr(GstStructure) fresh = gst_structure_copy(inherited);
  gst_structure_remove_fields(fresh, "format", "colorimetry", "chroma-site", NULL);

  GcvTypeList outputs;
  gcv_negotiation_list_outputs(self, format.type, &outputs);
  const gboolean prefers_cuda = self->offers_cuda && gcv_pad_leads_to_cuda(source_pad);
  GstCaps *caps = NULL;
  for (int i = 0; !caps && i < outputs.length; i++) {
    const GcvType *type = outputs.types[i];
    /* A conversion that can only end in grey expands its range. */
    const gboolean expands = (self->element->gives & GCV_ANY_COLORIMETRY) &&
                             outputs.types[0]->space == GCV_SPACE_GRAY &&
                             outputs.types[outputs.length - 1]->space == GCV_SPACE_GRAY;
    const gboolean inherits = have_same_colors(format.type, type) && !expands;
    if (inherits && completed)
      caps = try_forms(self, &format, type, completed, prefers_cuda, allowed);
    if (!caps && inherits)
      caps = try_forms(self, &format, type, inherited, prefers_cuda, allowed);
    if (!caps && (!inherits || (self->element->gives & GCV_ANY_COLORIMETRY)))
      caps = try_forms(self, &format, type, fresh, prefers_cuda, allowed);
  }
  return gcv_colorimetry_choose(self, source_pad, &format, caps, allowed);
}
