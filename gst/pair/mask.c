#include "gst/pair/input.h"

#include "gst/base/caps.h"

/* Grey comes first, for a source that can choose. */
static GstCaps *new_direct_caps(void) {
  GcvTypeSet grey = {0}, yuv = {0};
  for (int i = 0; i < gcv_type_count(); i++) {
    const GcvType *type = gcv_type_nth(i);
    grey.has[i] = type->video == GST_VIDEO_FORMAT_GRAY8;
    yuv.has[i] = type->is_yuv && type->depth == GCV_U8;
  }
  return gst_caps_merge(gcv_caps_new_for_pad(&grey), gcv_caps_new_for_pad(&yuv));
}

GstCaps *gcv_mask_caps_new(void) {
  GstCaps *caps = new_direct_caps();
  gst_caps_append(caps, gst_caps_from_string(GST_VIDEO_CAPS_MAKE(GST_VIDEO_FORMATS_ALL)));
  return caps;
}

static gboolean is_direct(const GstCaps *caps) {
  g_autoptr(GstCaps) direct = new_direct_caps();
  return gst_caps_can_intersect(caps, direct);
}

void gcv_mask_caps_prefer_direct(GstCaps **caps, const GstCaps *offered) {
  g_autoptr(GstCaps) direct = new_direct_caps();
  if (gst_caps_can_intersect(offered, direct))
    gst_caps_take(caps, gst_caps_intersect_full(direct, *caps, GST_CAPS_INTERSECT_FIRST));
}

static GstCaps *start_converting(GcvMaskReader *self) {
  const GstVideoInfo *in = &self->in;
  gst_video_info_set_interlaced_format(&self->grey, GST_VIDEO_FORMAT_GRAY8, in->interlace_mode,
                                       in->width, in->height);
  self->grey.fps_n = in->fps_n;
  self->grey.fps_d = in->fps_d;
  if (!GST_VIDEO_INFO_IS_RGB(in))
    self->grey.colorimetry = in->colorimetry;
  /* Dithering would speckle black. */
  self->converter = gst_video_converter_new(
      in, &self->grey,
      gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_DITHER_METHOD,
                        GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_NONE, NULL));
  return self->converter ? gst_video_info_to_caps(&self->grey) : NULL;
}

GstEvent *gcv_mask_reader_caps(GcvMaskReader *self, GstPad *pad, GstEvent *event) {
  GstCaps *caps = NULL;
  gst_event_parse_caps(event, &caps);
  gcv_mask_reader_clear(self);
  g_autoptr(GstCaps) read_as = NULL;
  if (gcv_pad_gets_grey_test_pattern(pad)) {
    read_as = gst_caps_copy(caps);
    gst_caps_set_simple(read_as, "colorimetry", G_TYPE_STRING, GST_VIDEO_COLORIMETRY_BT601, NULL);
  } else if (!is_direct(caps) && gst_video_info_from_caps(&self->in, caps)) {
    read_as = start_converting(self);
  }
  if (!read_as)
    return event;
  gst_event_unref(event);
  return gst_event_new_caps(read_as);
}

GstBuffer *gcv_mask_reader_frame(GcvMaskReader *self, GstBuffer *buffer) {
  if (!self->converter)
    return buffer;
  g_autoptr(GstBuffer) input = buffer;
  GstVideoFrame from, to;
  if (!gst_video_frame_map(&from, &self->in, input, GST_MAP_READ))
    return NULL;
  GstBuffer *output = gst_buffer_new_allocate(NULL, self->grey.size, NULL);
  gst_buffer_copy_into(output, input, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  if (gst_video_frame_map(&to, &self->grey, output, GST_MAP_WRITE)) {
    gst_video_converter_frame(self->converter, &from, &to);
    gst_video_frame_unmap(&to);
  } else {
    gst_clear_buffer(&output);
  }
  gst_video_frame_unmap(&from);
  return output;
}

void gcv_mask_reader_clear(GcvMaskReader *self) {
  g_clear_pointer(&self->converter, gst_video_converter_free);
}
