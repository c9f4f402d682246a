#include "common/ops/filter/deinterlace.h"
#include "gst/base/deinterlacing.h"

static const GEnumValue rates[] = {
    {GCV_RATE_FRAME, "A frame for each frame, from its first field", "frame"},
    {GCV_RATE_FIELD, "A frame for each field, which doubles the rate", "field"},
    {0}};

static const GEnumValue modes[] = {
    {GCV_DEINTERLACE_LABELLED, "Those that the caps or their flags call interlaced", "auto"},
    {GCV_DEINTERLACE_ALL, "All, for a stream that is wrongly labelled progressive", "interlaced"},
    {0}};

static const GEnumValue orders[] = {
    {GST_VIDEO_FIELD_ORDER_UNKNOWN, "As the stream says", "auto"},
    {GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST, "The even rows are the earlier", "top-field-first"},
    {GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST, "The odd rows are the earlier",
     "bottom-field-first"},
    {0}};

#define AT(field) G_STRUCT_OFFSET(GcvDeinterlaceSettings, field)
static const GcvProperty properties[] = {
    {"rate", "How many frames come out", GCV_PROPERTY_ENUM, AT(rate),
     .type_name = "GcvDeinterlaceRate", .choices = rates, .changes_caps = TRUE},
    {"mode", "Which frames to deinterlace", GCV_PROPERTY_ENUM, AT(mode),
     .type_name = "GcvDeinterlaceMode", .choices = modes, .changes_caps = TRUE},
    {"field-order", "Which field comes first", GCV_PROPERTY_ENUM, AT(field_order),
     .type_name = "GcvFieldOrder", .choices = orders},
    {0}};

static gboolean build_deinterlace(GcvBuild *build) {
  build->used_operand = TRUE;
  if (build->operand.format)
    gcv_deinterlace(&build->in, &build->operand, &build->out);
  else
    gcv_build_output_unchanged(build);
  return TRUE;
}

static GBytes *inspect(const GcvFrameContext *context, GstBuffer *input) {
  const GcvDeinterlacing *state = context->stream_state;
  const GcvDeinterlace how = {state->has_neighbour ? GCV_DEINTERLACE_ADAPTIVE
                                                   : GCV_DEINTERLACE_ALONE,
                              .first_missing = state->field == GCV_TOP_FIELD};
  return g_bytes_new(&how, state->field ? sizeof how : 0);
}

const GcvElement gcv_deinterlace_element = {
    .name = "cudadeinterlace",
    .type_name = "GcvDeinterlace",
    .title = "Deinterlace",
    .description = "Turns interlaced video into progressive, adapting to motion",
    .settings_size = sizeof(GcvDeinterlaceSettings),
    .properties = properties,
    .build = build_deinterlace,
    .inspection = &(const GcvInspection){inspect},
    .deinterlaces = TRUE,
    .stream_state = {sizeof(GcvDeinterlacing), gcv_deinterlacing_clear},
};
