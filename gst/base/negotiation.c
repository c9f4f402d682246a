#include "gst/base/negotiation.h"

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
             ? type == gcv_type_of_tensor(type->space, type->is_half, type->is_planar)
             : is_among(element->gives, type);
}

GcvTypeSet gcv_types_of_pad(const GcvElement *element, GstPadDirection pad) {
  GcvTypeSet set = {0};
  for (int i = 0; i < gcv_type_count(); i++)
    set.has[i] = (pad == GST_PAD_SINK ? takes : gives)(element, gcv_type_nth(i));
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

/* The fields of one pad's structure as they stand on the other pad. */
static GstStructure *carry_over(const GcvNegotiation *self, const GstStructure *structure) {
  GstStructure *base = gst_structure_copy(structure);
  if (self->crop_width || gcv_element_scales(self->element))
    gst_structure_remove_fields(base, "width", "height", NULL);
  if (gcv_element_scales(self->element))
    gst_structure_remove_field(base, "pixel-aspect-ratio");
  if (transposes(self))
    swap_axes(base);
  return base;
}

static void remove_color_fields(GstStructure *structure) {
  gst_structure_remove_fields(structure, "colorimetry", "chroma-site", NULL);
}

/* Collects CUDA caps and system caps apart, so that the former lead. */
typedef struct {
  GstCaps *cuda, *system;
} Offer;

static void offer_types(const GcvNegotiation *self, Offer *offer, const GcvTypeSet *types,
                        const GstStructure *base) {
  for (int in_cuda = 0; in_cuda <= self->offers_cuda; in_cuda++) {
    GstCaps *caps = gst_caps_new_empty();
    gcv_caps_append_types(caps, types, base, in_cuda);
    GstCaps **all = in_cuda ? &offer->cuda : &offer->system;
    *all = gst_caps_merge(*all, caps);
  }
}

static GstCaps *finish_offer(const Offer *offer) {
  gst_caps_append(offer->cuda, offer->system);
  return offer->cuda;
}

/* Structures often differ only in their memory or their types, and would give the same offer. */
static gboolean repeats_earlier(const GstCaps *caps, guint index) {
  for (guint i = 0; i < index; i++)
    if (gst_structure_is_equal(gst_caps_get_structure(caps, i),
                               gst_caps_get_structure(caps, index)))
      return TRUE;
  return FALSE;
}

GstCaps *gcv_negotiation_any_type(const GcvNegotiation *self, GstPadDirection pad,
                                  const GstCaps *other) {
  const GcvTypeSet types = gcv_types_of_pad(self->element, pad);
  g_autoptr(GstCaps) bases = gst_caps_new_empty();
  Offer offer = {gst_caps_new_empty(), gst_caps_new_empty()};
  for (guint i = 0; i < gst_caps_get_size(other); i++) {
    GstStructure *base = carry_over(self, gst_caps_get_structure(other, i));
    remove_color_fields(base);
    gcv_structure_remove_type(base);
    gst_caps_append_structure(bases, base);
    if (!repeats_earlier(bases, i))
      offer_types(self, &offer, &types, base);
  }
  return finish_offer(&offer);
}

static GstCaps *find_inputs(const GcvNegotiation *self, const GstCaps *outputs) {
  g_autofree GcvTypeList *made = g_new0(GcvTypeList, gcv_type_count());
  for (int in = 0; in < gcv_type_count(); in++)
    gcv_negotiation_list_outputs(self, gcv_type_nth(in), &made[in]);

  Offer offer = {gst_caps_new_empty(), gst_caps_new_empty()};
  for (guint i = 0; i < gst_caps_get_size(outputs); i++) {
    if (repeats_earlier(outputs, i))
      continue;
    const GstStructure *structure = gst_caps_get_structure(outputs, i);
    const GcvTypeSet wanted = gcv_type_set_from_structure(structure);
    /* Where a type passes through, so do downstream's demands on its colorimetry. */
    GcvTypeSet kept = {0}, converted = {0};
    for (int in = 0; in < gcv_type_count(); in++) {
      for (int n = 0; n < made[in].length; n++) {
        const int out = made[in].types[n]->index;
        (out == in ? &kept : &converted)->has[in] |= wanted.has[out];
        converted.has[in] |= wanted.has[out] && (self->element->gives & GCV_ANY_COLORIMETRY);
      }
    }
    g_autoptr(GstStructure) base = carry_over(self, structure);
    offer_types(self, &offer, &kept, base);
    remove_color_fields(base);
    offer_types(self, &offer, &converted, base);
  }
  return finish_offer(&offer);
}

void gcv_caps_cache_clear(GcvCapsCache *cache) {
  if (cache->inputs)
    gcv_settings_unref((GcvSettings *)cache->negotiation.settings);
  gst_clear_caps(&cache->outputs);
  gst_clear_caps(&cache->inputs);
}

GstCaps *gcv_negotiation_inputs_for(const GcvNegotiation *self, GstCaps *outputs,
                                    GcvCapsCache *cache) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
  const GcvNegotiation *last = &cache->negotiation;
  if (!cache->inputs || last->settings != self->settings ||
      last->offers_cuda != self->offers_cuda || last->crop_width != self->crop_width ||
      !gst_caps_is_strictly_equal(cache->outputs, outputs)) {
    gcv_caps_cache_clear(cache);
    cache->negotiation = *self;
    g_atomic_rc_box_acquire((GcvSettings *)self->settings);
    cache->outputs = gst_caps_ref(outputs);
    cache->inputs = find_inputs(self, outputs);
  }
  return gst_caps_ref(cache->inputs);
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
    if (gcv_format_from_caps(&format, caps, NULL) && format.type == type) {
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
  for (int form = 0; !caps && form < 4; form++) {
    const gboolean in_cuda = prefers_cuda ^ (form & 1), as_matrix = in->is_matrix ^ (form >> 1);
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
  if (!gcv_format_from_caps(&format, in, NULL))
    return NULL;

  g_autoptr(GstStructure) inherited = gst_structure_copy(gst_caps_get_structure(in, 0));
  if (self->crop_width) {
    gcv_format_resize(&format, self->crop_width, self->crop_height);
    gst_structure_set(inherited, "width", G_TYPE_INT, format.width, "height", G_TYPE_INT,
                      format.height, NULL);
  }
  if (transposes(self))
    swap_axes(inherited);
  if (gcv_element_scales(self->element))
    gcv_sizing_open(self, inherited);
  /* The default colorimetry and chroma site depend on the size. */
  if (self->crop_width || gcv_element_scales(self->element))
    set_chroma_site(inherited, &format);
  if (transposes(self) || self->crop_width || gcv_element_scales(self->element))
    set_colorimetry(inherited, &format);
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
  return caps;
}
