#include "gst/base/negotiation.h"

#include "gst/base/settings.h"

#define MAX_NAMED_TYPES 16
#define TENSOR_ADVICE                                                                              \
  "Put cudatensor last, or give it depth=f32 layout=interleaved for other elements to read"
#define DEPTH_ADVICE                                                                               \
  "Add cudaarith depth=u8 with a scale and delta that bring the values to 0..255, or "             \
  "cudaequalize "                                                                                  \
  "method=min-max depth=u8 to stretch them, or cudacvtcolor if white is the depth's full scale"
#define SPACE_ADVICE " If the matrix holds colours, say so in its caps, as with space=rgb."

static char *name_types(const GcvTypeSet *types) {
  GString *text = g_string_new(NULL);
  int count = 0;
  for (int i = 0; i < gcv_type_count(); i++)
    if (types->has[i] && count++ < MAX_NAMED_TYPES)
      g_string_append_printf(text, "%s%s", text->len ? ", " : "", gcv_type_name(gcv_type_nth(i)));
  if (count > MAX_NAMED_TYPES)
    g_string_append_printf(text, " and %d more", count - MAX_NAMED_TYPES);
  return g_string_free(count ? text : g_string_append(text, "no raw frames"), FALSE);
}

/* cudacvtcolor cannot help with those. */
static gboolean lacks_colors(const GcvType *type) {
  return !type->video && type->space == GCV_SPACE_NONE && type->channels >= 3;
}

static GError *explain_input(const GcvNegotiation *self, const GcvType *in) {
  if (gcv_type_is_tensor_only(in))
    return g_error_new(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                       "%s cannot take %s. " TENSOR_ADVICE ".", self->element->name,
                       gcv_type_name(in));
  if (!gcv_types_of_pad(self->element, GST_PAD_SINK).has[in->index])
    return g_error_new(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                       "%s cannot take %s. Put cudacvtcolor before it%s.", self->element->name,
                       gcv_type_name(in), gcv_type_is_mosaic(in) ? ", to demosaic" : "");
  GcvTypeSet taken = {0};
  GcvTypeList outputs;
  for (int i = 0; i < gcv_type_count(); i++) {
    gcv_negotiation_list_outputs(self, gcv_type_nth(i), &outputs);
    taken.has[i] = outputs.length > 0;
  }
  g_autofree char *names = name_types(&taken);
  return g_error_new(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                     "With these settings, %s cannot take %s. It takes %s. Put cudacvtcolor "
                     "before it, or cudaarith depth=u8 with a scale to match.%s",
                     self->element->name, gcv_type_name(in), names,
                     lacks_colors(in) ? SPACE_ADVICE : "");
}

static gboolean takes_only_progressive(const GstCaps *caps) {
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    if (g_strcmp0(gst_structure_get_string(gst_caps_get_structure(caps, i), "interlace-mode"),
                  "progressive") != 0)
      return FALSE;
  return TRUE;
}

GError *gcv_explain_caps(const GcvNegotiation *self, GstPad *source_pad, const GstCaps *in) {
  GError *error = NULL;
  GcvFormat format;
  if (!gcv_settings_check_ranges(self->settings, &error) ||
      !gcv_format_from_caps(&format, in, &error))
    return error;
  if (format.max_batch)
    return g_error_new(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                       "%s cannot take a batch of crops. Put it before cudatensor.",
                       self->element->name);
  GcvTypeList outputs;
  gcv_negotiation_list_outputs(self, format.type, &outputs);
  if (outputs.length == 0)
    return explain_input(self, format.type);
  int width = 0, height = 0;
  if (gcv_element_scales(self->element))
    self->element->geometry->choose_size(self->settings, &width, &height);
  if (!gcv_format_check_size(outputs.types[0], width ? width : format.width,
                             height ? height : format.height, &error))
    return error;
  const double batch = gcv_element_max_batch(self->element, self->settings) *
                       (double)(width ? width : format.width) * (height ? height : format.height);
  if (batch * outputs.types[0]->channels * gcv_depths[outputs.types[0]->depth].size > G_MAXINT)
    return g_error_new(GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_SETTINGS,
                       "A batch must be under 2 GiB. Lower max-batch, width or height.");

  g_autoptr(GstCaps) downstream = gst_pad_peer_query_caps(source_pad, NULL);
  GcvTypeSet wanted = {0};
  gboolean is_reachable = FALSE;
  for (guint i = 0; i < gst_caps_get_size(downstream); i++) {
    const GcvTypeSet set = gcv_type_set_from_structure(gst_caps_get_structure(downstream, i));
    for (int t = 0; t < gcv_type_count(); t++)
      wanted.has[t] |= set.has[t];
    is_reachable |= self->offers_cuda || !gcv_caps_is_cuda(downstream, i);
  }
  gboolean has_type = gst_caps_is_any(downstream);
  for (int i = 0; i < outputs.length; i++)
    has_type |= wanted.has[outputs.types[i]->index] ||
                (gcv_element_converts(self->element) &&
                 gcv_type_sets_overlap(gcv_conversion_targets(outputs.types[i]), &wanted));

  g_autofree char *names = name_types(&wanted);
  const GcvDepth depth = outputs.types[0]->depth;
  g_autofree char *advice = NULL;
  if (gst_caps_is_empty(downstream))
    advice = g_strdup("agrees on no caps. If it is a tee whose branches need different formats, "
                      "start each with cudacvtcolor");
  else if (!has_type && (self->element->gives & GCV_ONLY_TENSORS))
    advice = g_strdup_printf("takes only %s. " TENSOR_ADVICE, names);
  else if (!has_type && depth != GCV_U8 && depth != GCV_U16)
    advice = g_strdup_printf("takes only %s. " DEPTH_ADVICE, names);
  else if (!has_type)
    advice = g_strdup_printf("takes only %s. %s", names,
                             outputs.types[0]->space == GCV_SPACE_NONE && !outputs.types[0]->video
                                 ? "Pick one channel with cudachannels"
                                 : "Add videoconvert, or set depth");
  else if (!is_reachable)
    advice = g_strdup("takes only CUDA memory, which the CPU back end cannot give. Add cudaupload");
  else if (format.interlace_mode && takes_only_progressive(downstream))
    advice = g_strdup("takes only progressive video. Add cudadeinterlace");
  else if (self->element->deinterlaces)
    advice = g_strdup("asks for another size or rate. rate=field doubles the rate of interlaced "
                      "video, and rate=frame keeps it");
  else if (width || height)
    advice = g_strdup("asks for another size or rate. Leave width and height at 0 to take the "
                      "size from caps, or add videorate");
  else
    advice = g_strdup("asks for another size or rate. Add cudaresize, videoscale or videorate");
  g_autoptr(GstPad) peer = gst_pad_get_peer(source_pad);
  g_autoptr(GstElement) next = peer ? gst_pad_get_parent_element(peer) : NULL;
  return g_error_new(GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
                     "%s makes %s from %dx%d of %s for %s, but what follows %s.%s",
                     self->element->name, gcv_type_name(outputs.types[0]), format.width,
                     format.height, gcv_type_name(format.type),
                     next ? GST_OBJECT_NAME(next) : "its peer", advice,
                     !has_type && lacks_colors(format.type) ? SPACE_ADVICE : "");
}
