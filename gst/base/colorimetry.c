#include "gst/base/colorimetry.h"

#include <gst/video/gstvideosink.h>
#include <string.h>

#include "common/image/light.h"
#include "gst/base/filter.h"

static gboolean is_deep(const GcvType *type) {
  return type->bits > 8 && !type->is_packed_rgb;
}

/* Masks, measurements, false colours and tensors are not the input's picture any more. */
static gboolean keeps_light(const GcvElement *element, const GcvType *in, const GcvType *natural) {
  if (element->gives & (GCV_ANY_COLORIMETRY | GCV_ONLY_TENSORS))
    return !(element->gives & GCV_ONLY_TENSORS);
  return in->is_yuv == natural->is_yuv && (in->channels == 1) == (natural->channels == 1) &&
         (is_deep(natural) || !is_deep(in));
}

/* The search for encoders and displays that frames reach with only 8 bits. */
typedef struct {
  gboolean is_narrowed; /* on the way so far */
  int n_sdr, n_jpeg, n_others;
} Consumers;

static gboolean takes_deep_color(GstPad *pad) {
  g_autoptr(GstCaps) caps = gst_pad_query_caps(pad, NULL);
  for (guint i = 0; i < gst_caps_get_size(caps); i++) {
    const GcvTypeSet types = gcv_type_set_from_structure(gst_caps_get_structure(caps, i));
    for (int t = 0; t < gcv_type_count(); t++)
      if (types.has[t] && is_deep(gcv_type_nth(t)) && gcv_type_nth(t)->space != GCV_SPACE_GRAY)
        return TRUE;
  }
  return gst_caps_is_any(caps);
}

static gboolean is_consumer(GstElement *element) {
  const char *classes = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
  return GST_IS_VIDEO_SINK(element) ||
         (!GST_IS_BIN(element) && classes && strstr(classes, "Encoder"));
}

static gboolean writes_jpeg(GstElement *element) {
  GstPadTemplate *template = gst_element_get_pad_template(element, "src");
  const GstCaps *caps = template ? GST_PAD_TEMPLATE_CAPS(template) : GST_CAPS_NONE;
  return gst_caps_get_size(caps) > 0 &&
         gst_structure_has_name(gst_caps_get_structure(caps, 0), "image/jpeg");
}

static gboolean find_consumers(GstPad *source_pad, gpointer data) {
  Consumers *found = data;
  const Consumers before = *found;
  g_autoptr(GstPad) peer = gst_pad_get_peer(source_pad);
  g_autoptr(GstElement) element = peer ? gst_pad_get_parent_element(peer) : NULL;
  /* Another of our elements decides for itself. */
  if (peer && !(element && GCV_IS_FILTER(element))) {
    found->is_narrowed = found->is_narrowed || !takes_deep_color(peer);
    if (!element || !is_consumer(element)) {
      gst_pad_forward(peer, find_consumers, found);
    } else if (found->is_narrowed) {
      found->n_sdr++;
      found->n_jpeg += writes_jpeg(element);
    }
  }
  found->is_narrowed = before.is_narrowed;
  found->n_others += found->n_sdr == before.n_sdr;
  return FALSE;
}

gboolean gcv_colorimetry_needs_sdr(GstPad *source_pad, const GstCaps *caps) {
  GcvFormat format;
  Consumers found = {0};
  if (!gcv_format_from_caps(&format, caps, NULL) || gcv_format_has_ordinary_light(&format))
    return FALSE;
  find_consumers(source_pad, &found);
  return found.n_others == 0;
}

static GstVideoColorimetry kept_colorimetry(const GcvFormat *in, GcvFormat out) {
  gcv_format_take_light(&out, in);
  if (out.type->is_yuv && !in->type->is_yuv &&
      gcv_primaries_of(in) == GST_VIDEO_COLOR_PRIMARIES_BT2020)
    out.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  return out.colorimetry;
}

/* jpegenc writes any YUV as it comes, and every reader takes it for full-range BT.601. */
static GstVideoColorimetry ordinary_colorimetry(const GcvFormat *out, gboolean is_for_jpeg) {
  GstVideoColorimetry result = {out->colorimetry.range, out->colorimetry.matrix,
                                GST_VIDEO_TRANSFER_SRGB, GST_VIDEO_COLOR_PRIMARIES_BT709};
  if (out->type->is_yuv && is_for_jpeg) {
    result.range = GST_VIDEO_COLOR_RANGE_0_255;
    result.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  } else if (out->type->is_yuv) {
    result.matrix = GST_VIDEO_COLOR_MATRIX_BT709;
    result.transfer = GST_VIDEO_TRANSFER_BT709;
  }
  return result;
}

static GstVideoColorimetry prefer_colorimetry(const GcvNegotiation *self, GstPad *source_pad,
                                              const GcvFormat *in, const GcvFormat *out) {
  GcvTypeList outputs;
  gcv_negotiation_list_outputs(self, in->type, &outputs);
  const gboolean converts = (self->element->gives & GCV_ANY_COLORIMETRY) != 0;
  Consumers found = {0};
  if (converts)
    find_consumers(source_pad, &found);
  const gboolean loses_hdr =
      gcv_transfer_of(in) != GCV_TRANSFER_SDR && is_deep(in->type) && !is_deep(out->type);
  if (self->settings->gives_sdr || !keeps_light(self->element, in->type, outputs.types[0]) ||
      (converts && (loses_hdr || found.n_others == 0)))
    return ordinary_colorimetry(out, found.n_jpeg > 0 && found.n_jpeg == found.n_sdr);
  return kept_colorimetry(in, *out);
}

GstCaps *gcv_colorimetry_choose(const GcvNegotiation *self, GstPad *source_pad, const GcvFormat *in,
                                GstCaps *caps, const GstCaps *allowed) {
  GcvFormat out;
  if (!caps || gcv_format_has_ordinary_light(in) || !gcv_format_from_caps(&out, caps, NULL))
    return caps;

  GcvFormat preferred = out;
  preferred.colorimetry = prefer_colorimetry(self, source_pad, in, &out);
  g_autofree char *name = gst_video_colorimetry_to_string(&preferred.colorimetry);
  g_autoptr(GstCaps) labelled = gst_caps_copy(caps);
  gst_caps_set_simple(labelled, "colorimetry", G_TYPE_STRING, name, NULL);
  const gboolean needs_label = !out.is_matrix || !gcv_format_has_ordinary_light(&preferred);
  if (needs_label && (!allowed || gst_caps_can_intersect(labelled, allowed))) {
    gst_caps_take(&caps, g_steal_pointer(&labelled));
    out = preferred;
  }

  /* Other levels than the input's are those that downstream has asked for. */
  if (gcv_transfer_of(&out) != gcv_transfer_of(in) && out.peak_luminance == in->peak_luminance) {
    caps = gst_caps_make_writable(caps);
    gst_structure_remove_fields(gst_caps_get_structure(caps, 0), "mastering-display-info",
                                "content-light-level", NULL);
  }
  return caps;
}
