#include "gst/base/element.h"

typedef struct {
  GcvSettings shared;
  char *select;
} Settings;

static const GcvProperty properties[] = {
    {"select",
     "One to four channel numbers, from 0 in memory order; the operand's follow the frame's",
     GCV_PROPERTY_STRING, G_STRUCT_OFFSET(Settings, select), .changes_caps = TRUE},
    {0}};

static const GcvNode *listed_channel(const GcvImage *image, int position) {
  const int channel = image->format->type->listed[position];
  return gcv_node_upsample(image->channels[channel], image->format, channel);
}

static gboolean build_channels(GcvBuild *build) {
  const GcvNumberList *list =
      gcv_build_list(build, "select", ((const Settings *)build->settings)->select);
  if (!list)
    return FALSE;
  const int length = gcv_number_list_length(list);
  if (length < 1 || length > GCV_MAX_CHANNELS)
    return gcv_build_refuse(build,
                            "Set select to one to four channel numbers, such as select=2,1,0.");

  const GcvType *in = build->in.format->type, *out = build->out.format->type;
  const GcvType *operand = build->operand.format ? build->operand.format->type : NULL;
  if (operand && (operand->depth != in->depth || operand->is_packed_rgb))
    return gcv_build_refuse(build,
                            "The operand is %s, but needs the depth of the frame, which is %s.",
                            gcv_type_name(operand), gcv_type_name(in));

  const int available = in->channels + (operand ? operand->channels : 0);
  for (int position = 0; position < length; position++) {
    const double number = list->numbers[position];
    if (number < 0 || number >= available || number != floor(number))
      return gcv_build_refuse(build, "select takes whole numbers from 0 to %d here.",
                              available - 1);
    const gboolean is_own = !operand || number < in->channels;
    build->used_operand |= !is_own;
    build->out.channels[out->listed[position]] =
        is_own ? listed_channel(&build->in, (int)number)
               : listed_channel(&build->operand, (int)number - in->channels);
  }
  /* Converters copy padding into alpha. */
  if (out->has_padding && build->out.channels[3] != build->in.channels[3])
    build->out.channels[3] = gcv_node_constant(build->in.channels[3], GCV_U8, G_MAXUINT8);
  return TRUE;
}

static void list_outputs(const GcvSettings *settings, const GcvType *in, GcvTypeList *outputs) {
  g_autofree GcvNumberList *list =
      gcv_number_list_parse(((const Settings *)settings)->select, NULL);
  const int length = list ? gcv_number_list_length(list) : 0;
  /* A bad list negotiates, so that its error can name the property. */
  if (length < 1 || length > GCV_MAX_CHANNELS || (length == in->channels && !in->is_yuv))
    gcv_type_list_add(outputs, in);
  gcv_type_list_add(outputs, gcv_type_of_matrix(in->depth, length, GCV_SPACE_NONE));
  /* Downstream may say what the channels mean. */
  for (GcvSpace space = 0; space < GCV_N_SPACES; space++)
    gcv_type_list_add(outputs, gcv_type_of_matrix(in->depth, length, space));
}

const GcvElement gcv_channels_element = {
    .name = "cudachannels",
    .type_name = "GcvChannels",
    .title = "Channels",
    .description = "Splits, merges and reorders channels",
    .settings_size = sizeof(Settings),
    .groups = GCV_HAS_OPERAND,
    .properties = properties,
    .build = build_channels,
    .list_outputs = list_outputs,
};
