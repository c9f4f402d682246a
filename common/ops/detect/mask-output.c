#include "common/ops/detect/detect.h"

#include "common/graph/levels.h"

void gcv_list_mask_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  gcv_type_list_add(outputs, gcv_type_of_video(GST_VIDEO_FORMAT_GRAY8));
  if (in->video != GST_VIDEO_FORMAT_UNKNOWN)
    gcv_type_list_add(outputs, in);
}

void gcv_build_output_mask(GcvBuild *build, const GcvNode *mask) {
  const GcvType *type = build->out.format->type;
  const int channels = type->channels > 1 ? gcv_build_scope(build, GCV_SCOPE_TO_GRAY) : 1;
  mask = gcv_rescale(mask, gcv_levels_full(GCV_U8), gcv_levels_full(type->depth));
  for (int c = 0; c < channels; c++)
    build->out.channels[c] = mask;
  if (build->owes_alpha)
    build->out.channels[3] = mask;
  build->owes_alpha = FALSE;
}
