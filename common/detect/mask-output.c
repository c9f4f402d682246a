#include "common/detect/mask-output.h"

int gcv_count_telling_channels(const GcvBuild *build, const GcvType *type) {
  if (type->is_yuv)
    return 1;
  return type->channels -
         (type->has_padding || (type->has_alpha && !build->settings->process_alpha));
}

void gcv_list_mask_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  gcv_type_list_add(outputs, gcv_type_of_video(GST_VIDEO_FORMAT_GRAY8));
  if (in->depth == GCV_U8 && in->video != GST_VIDEO_FORMAT_UNKNOWN)
    gcv_type_list_add(outputs, in);
}

void gcv_build_output_mask(GcvBuild *build, const GcvNode *mask) {
  const int channels =
      build->out.format->type->channels > 1 ? gcv_build_scope(build, GCV_SCOPE_MEASURE) : 1;
  for (int c = 0; c < channels; c++)
    build->out.channels[c] = mask;
}

void gcv_build_output_unchanged(GcvBuild *build) {
  for (int c = 0; c < build->in.format->type->channels; c++)
    build->out.channels[c] = build->in.channels[c];
  build->is_neutral = TRUE;
}
