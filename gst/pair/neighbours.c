#include "gst/pair/input.h"

#include <gst/video/gstvideofilter.h>

static const char *plugin_of(GstElement *element) {
  GstElementFactory *factory = gst_element_get_factory(element);
  return factory ? gst_plugin_feature_get_plugin_name(GST_PLUGIN_FEATURE(factory)) : NULL;
}

static gboolean leads_to_our_element(GstPad *src, gpointer self) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(src);
  g_autoptr(GstObject) owner = peer ? gst_pad_get_parent(peer) : NULL;
  if (!owner ||
      (GST_IS_ELEMENT(owner) && !g_strcmp0(plugin_of(GST_ELEMENT(owner)), plugin_of(self))))
    return TRUE;
  return !GST_IS_VIDEO_FILTER(owner) && gst_pad_forward(peer, leads_to_our_element, self);
}

gboolean gcv_pad_leads_to_our_element(GstPad *src) {
  return leads_to_our_element(src, GST_PAD_PARENT(src));
}

static gboolean is_unlabelled_grey(const GstCaps *caps) {
  const GstStructure *structure = gst_caps_get_structure(caps, 0);
  return !g_strcmp0(gst_structure_get_string(structure, "format"), "GRAY8") &&
         !gst_structure_has_field(structure, "colorimetry");
}

static gboolean keeps_levels(GstElementFactory *factory) {
  static const char *const names[] = {"capsfilter", "identity", "imagefreeze",  "queue",
                                      "tee",        "valve",    "videoconvert", "videorate",
                                      "videoscale", NULL};
  return g_strv_contains(names, GST_OBJECT_NAME(factory));
}

gboolean gcv_pad_gets_grey_test_pattern(GstPad *sink) {
  g_autoptr(GstPad) pad = gst_pad_get_peer(sink);
  while (pad && GST_IS_PROXY_PAD(pad)) {
    g_autoptr(GstPad) inner = GST_PAD(gst_proxy_pad_get_internal(GST_PROXY_PAD(pad)));
    gst_object_unref(pad);
    pad = gst_pad_get_peer(inner);
  }
  g_autoptr(GstElement) element = pad ? gst_pad_get_parent_element(pad) : NULL;
  GstElementFactory *factory = element ? gst_element_get_factory(element) : NULL;
  g_autoptr(GstCaps) caps = factory ? gst_pad_get_current_caps(pad) : NULL;
  if (!caps || !is_unlabelled_grey(caps))
    return FALSE;
  if (!keeps_levels(factory))
    return g_str_equal(GST_OBJECT_NAME(factory), "videotestsrc");
  g_autoptr(GstPad) previous = gst_element_get_static_pad(element, "sink");
  return gcv_pad_gets_grey_test_pattern(previous);
}

/* A GCompareFunc, so 0 is a match. */
static int lacks_pad_added_handler(gconstpointer value, gconstpointer unused) {
  guint signal = g_signal_lookup("pad-added", GST_TYPE_ELEMENT);
  return !g_signal_has_handler_pending(g_value_get_object(value), signal, 0, FALSE);
}

gboolean gcv_pipeline_links_late(GstElement *element) {
  g_autoptr(GstObject) top = gst_object_ref(element);
  for (GstObject *parent; (parent = gst_object_get_parent(top)); top = parent)
    gst_object_unref(top);
  if (!GST_IS_BIN(top))
    return FALSE;
  g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(GST_BIN(top));
  g_auto(GValue) found = G_VALUE_INIT;
  return gst_iterator_find_custom(elements, lacks_pad_added_handler, &found, NULL);
}
