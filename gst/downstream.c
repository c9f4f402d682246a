#include "gst/downstream.h"

#include <gst/base/gstbasesink.h>

#include "gst/caps.h"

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

/* Whether everything downstream asks for CUDA memory by name. Caps alone cannot tell: behind a tee,
 * one branch that asks hides another that takes anything and could not read it. */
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
  if (gst_caps_is_any(template))
    gst_pad_forward(peer, stop_unless_cuda, &result);
  return result;
}
