#include "gst/base/negotiation.h"

#include <gst/base/gstbasesink.h>

#include "gst/base/caps.h"

static gboolean lists_cuda(const GstCaps *caps) {
  for (guint i = 0; i < gst_caps_get_size(caps); i++)
    if (gcv_caps_is_cuda(caps, i))
      return TRUE;
  return FALSE;
}

static gboolean stop_unless_cuda(GstPad *source_pad, gpointer result) {
  *(gboolean *)result = gcv_pad_leads_to_cuda(source_pad);
  return !*(gboolean *)result;
}

/* These take any memory, and their caps say exactly when they would pass it on untouched. Others
 * with such caps, as videocrop and deinterlace have, accept it and then fail. */
static gboolean passes_any_memory(GstElement *element) {
  static const char *const names[] = {"imagefreeze", "videoconvert", "videoconvertscale",
                                      "videorate",   "videoscale",   NULL};
  GstElementFactory *factory = element ? gst_element_get_factory(element) : NULL;
  return factory && g_strv_contains(names, GST_OBJECT_NAME(factory));
}

gboolean gcv_pad_leads_to_cuda(GstPad *source_pad) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(source_pad);
  if (!peer)
    return FALSE;
  g_autoptr(GstCaps) template = gst_pad_get_pad_template_caps(peer);
  g_autoptr(GstElement) element = gst_pad_get_parent_element(peer);
  /* An appsink names its caps only when asked. */
  if (lists_cuda(template) || (element && GST_IS_BASE_SINK(element))) {
    g_autoptr(GstCaps) caps = gst_pad_query_caps(peer, NULL);
    return lists_cuda(caps);
  }
  gboolean result = FALSE;
  if (gst_caps_is_any(template) || passes_any_memory(element))
    gst_pad_forward(peer, stop_unless_cuda, &result);
  return result;
}

static gboolean stop_at_fan(GstPad *source_pad, gpointer unused) {
  g_autoptr(GstPadTemplate) template = gst_pad_get_pad_template(source_pad);
  return (template && GST_PAD_TEMPLATE_PRESENCE(template) == GST_PAD_REQUEST) ||
         gcv_pad_fans_out(source_pad);
}

gboolean gcv_pad_fans_out(GstPad *source_pad) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(source_pad);
  return peer && gst_pad_forward(peer, stop_at_fan, NULL);
}
