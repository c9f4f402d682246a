#include "common/ops/detect/detect.h"

void gcv_list_mask_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  gcv_type_list_add(outputs, gcv_type_of_video(GST_VIDEO_FORMAT_GRAY8));
  if (in->depth == GCV_U8 && in->video != GST_VIDEO_FORMAT_UNKNOWN)
    gcv_type_list_add(outputs, in);
}

void gcv_build_output_mask(GcvBuild *build, const GcvNode *mask) {
  const int channels =
      build->out.format->type->channels > 1 ? gcv_build_scope(build, GCV_SCOPE_TO_GRAY) : 1;
  for (int c = 0; c < channels; c++)
    build->out.channels[c] = mask;
}
