#include "common/image/light.h"

GcvTransfer gcv_transfer_of(const GcvFormat *format) {
  const GstVideoTransferFunction transfer = format->colorimetry.transfer;
  return transfer == GST_VIDEO_TRANSFER_SMPTE2084      ? GCV_TRANSFER_PQ
         : transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67 ? GCV_TRANSFER_HLG
                                                       : GCV_TRANSFER_SDR;
}

GstVideoColorPrimaries gcv_primaries_of(const GcvFormat *format) {
  switch (format->colorimetry.primaries) {
  case GST_VIDEO_COLOR_PRIMARIES_BT2020:
  case GST_VIDEO_COLOR_PRIMARIES_ADOBERGB:
  case GST_VIDEO_COLOR_PRIMARIES_SMPTERP431:
  case GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432:
    return format->colorimetry.primaries;
  case GST_VIDEO_COLOR_PRIMARIES_UNKNOWN:
    return gcv_transfer_of(format) != GCV_TRANSFER_SDR ||
                   format->colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT2020
               ? GST_VIDEO_COLOR_PRIMARIES_BT2020
               : GST_VIDEO_COLOR_PRIMARIES_BT709;
  default:
    return GST_VIDEO_COLOR_PRIMARIES_BT709;
  }
}

gboolean gcv_format_has_ordinary_light(const GcvFormat *format) {
  return gcv_transfer_of(format) == GCV_TRANSFER_SDR &&
         gcv_primaries_of(format) == GST_VIDEO_COLOR_PRIMARIES_BT709;
}

gboolean gcv_format_has_same_light(const GcvFormat *a, const GcvFormat *b) {
  return gcv_transfer_of(a) == gcv_transfer_of(b) && gcv_primaries_of(a) == gcv_primaries_of(b);
}

void gcv_format_take_light(GcvFormat *format, const GcvFormat *from) {
  format->peak_luminance = from->peak_luminance;
  if (gcv_format_has_same_light(format, from))
    return;
  format->colorimetry.transfer = from->colorimetry.transfer;
  format->colorimetry.primaries = gcv_primaries_of(from);
}
