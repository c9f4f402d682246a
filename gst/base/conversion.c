/* An element whose output downstream cannot take goes on as if cudacvtcolor followed it. */
#include "gst/base/colorimetry.h"
#include "gst/base/filter.h"
#include "gst/base/settings.h"

static gpointer make_default_settings(gpointer unused) {
  const GcvFilterClass *klass = g_type_class_ref(g_type_from_name(gcv_converter->type_name));
  return gcv_settings_new(gcv_converter, klass->properties);
}

GcvNegotiation gcv_conversion_negotiation(void) {
  static GOnce settings = G_ONCE_INIT;
  return (GcvNegotiation){gcv_converter, g_once(&settings, make_default_settings, NULL)};
}

/* Signed and real results are in any units, so only the user knows how they should look. */
static gboolean may_convert(const GcvType *from, const GcvType *to) {
  return from->depth == GCV_U8 || from->depth == GCV_U16 || to->depth == from->depth;
}

const GcvTypeSet *gcv_conversion_targets(const GcvType *from) {
  static GcvTypeSet targets[GCV_MAX_TYPES];
  static gsize is_known[GCV_MAX_TYPES];
  if (g_once_init_enter(&is_known[from->index])) {
    const GcvNegotiation converter = gcv_conversion_negotiation();
    GcvTypeList list;
    gcv_negotiation_list_outputs(&converter, from, &list);
    for (int i = 0; i < list.length; i++)
      targets[from->index].has[list.types[i]->index] = may_convert(from, list.types[i]);
    g_once_init_leave(&is_known[from->index], TRUE);
  }
  return &targets[from->index];
}

/* The element's output of one type, at a size and rate that downstream allows. */
static GstCaps *choose_natural(const GcvNegotiation *self, GstPad *source_pad, const GstCaps *in,
                               const GcvType *type, const GstCaps *allowed) {
  g_autoptr(GstCaps) loosened = gst_caps_new_empty();
  for (guint i = 0; i < gst_caps_get_size(allowed); i++) {
    g_autoptr(GstStructure) base = gst_structure_copy(gst_caps_get_structure(allowed, i));
    gcv_structure_remove_colors(base);
    loosened = gst_caps_merge(
        loosened, gcv_caps_new_for_type(type, !type->video && !type->is_bayer, base, FALSE));
  }
  GcvNegotiation on_host = *self;
  on_host.offers_cuda = FALSE;
  return gcv_negotiation_choose(&on_host, source_pad, in, loosened);
}

static GstCaps *convert(const GcvNegotiation *self, GstPad *source_pad, const GstCaps *in,
                        const GcvType *type, const GstCaps *allowed, GcvFormat *natural) {
  g_autoptr(GstCaps) unconverted = choose_natural(self, source_pad, in, type, allowed);
  if (!unconverted || !gcv_format_from_caps(natural, unconverted, NULL))
    return NULL;
  GcvNegotiation converter = gcv_conversion_negotiation();
  converter.offers_cuda = self->offers_cuda;
  g_autoptr(GstCaps) caps = gcv_negotiation_choose(&converter, source_pad, unconverted, allowed);
  GcvFormat out;
  return caps && gcv_format_from_caps(&out, caps, NULL) && may_convert(type, out.type)
             ? g_steal_pointer(&caps)
             : NULL;
}

static void keep_even(GstStructure *structure, const char *side, int shift) {
  g_auto(GValue) even = G_VALUE_INIT;
  GValue both = G_VALUE_INIT;
  gst_value_set_int_range_step(g_value_init(&even, GST_TYPE_INT_RANGE), 2, GCV_MAX_SIDE, 2);
  const GValue *allowed = gst_structure_get_value(structure, side);
  if (shift && gst_value_intersect(&both, allowed ? allowed : &even, &even))
    gst_structure_take_value(structure, side, &both);
}

/* A scaler that derived its size knew nothing of the subsampling that came after. */
static GstCaps *with_whole_chroma(const GstCaps *allowed, const GstCaps *chosen) {
  GcvFormat out;
  gcv_format_from_caps(&out, chosen, NULL);
  const GcvChannel *chroma = &out.channels[1];
  if (!(chroma->x_shift && out.width % 2) && !(chroma->y_shift && out.height % 2))
    return NULL;
  GstCaps *caps = gst_caps_copy(allowed);
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    keep_even(gst_caps_get_structure(caps, i), "width", chroma->x_shift);
    keep_even(gst_caps_get_structure(caps, i), "height", chroma->y_shift);
  }
  return caps;
}

static GstCaps *choose_converted(const GcvNegotiation *self, GstPad *source_pad, const GstCaps *in,
                                 GstCaps *allowed, GcvFormat *natural) {
  GcvFormat format;
  GcvTypeList types = {0};
  if (gcv_format_from_caps(&format, in, NULL) && gcv_element_converts(self->element))
    gcv_negotiation_list_outputs(self, format.type, &types);
  g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(source_pad);
  g_autoptr(GstCaps) usable = gst_caps_intersect_full(allowed, template, GST_CAPS_INTERSECT_FIRST);
  for (int i = 0; i < types.length; i++) {
    g_autoptr(GstCaps) caps = convert(self, source_pad, in, types.types[i], usable, &format);
    if (!caps)
      continue;
    *natural = format;
    g_autoptr(GstCaps) even =
        gcv_element_scales(self->element) ? with_whole_chroma(usable, caps) : NULL;
    GstCaps *better = even ? convert(self, source_pad, in, types.types[i], even, &format) : NULL;
    if (better)
      *natural = format;
    return better ? better : g_steal_pointer(&caps);
  }
  return NULL;
}

GstCaps *gcv_conversion_choose(const GcvNegotiation *self, GstPad *source_pad, const GstCaps *in,
                               GstCaps *preferred, GcvFormat *natural) {
  natural->type = NULL;
  GstCaps *caps = gcv_negotiation_choose(self, source_pad, in, preferred);
  if (caps && self->element != gcv_converter && gcv_colorimetry_needs_sdr(source_pad, caps)) {
    GstCaps *tone_mapped = choose_converted(self, source_pad, in, preferred, natural);
    if (tone_mapped)
      gst_caps_take(&caps, tone_mapped);
  }
  if (caps || !preferred)
    return caps;
  /* The next element may take more than it prefers, and convert after its own work. */
  g_autoptr(GstCaps) possible = gst_pad_peer_query_caps(source_pad, NULL);
  caps = gcv_negotiation_choose(self, source_pad, in, possible);
  if (!caps)
    caps = choose_converted(self, source_pad, in, preferred, natural);
  if (!caps)
    caps = choose_converted(self, source_pad, in, possible, natural);
  if (caps)
    return caps;
  /* If it is one of ours, it takes what it cannot use, and says why. */
  g_autoptr(GstCaps) wished = gcv_negotiation_choose(self, source_pad, in, NULL);
  g_autoptr(GstCaps) tolerated = wished ? gst_pad_peer_query_caps(source_pad, wished) : NULL;
  return tolerated ? gcv_negotiation_choose(self, source_pad, in, tolerated) : NULL;
}
