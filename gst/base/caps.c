#include "gst/base/caps.h"

gboolean gcv_type_set_add(GcvTypeSet *set, const GcvTypeSet *more) {
  gboolean has_grown = FALSE;
  for (int i = 0; i < GCV_MAX_TYPES; i++) {
    has_grown |= more->has[i] && !set->has[i];
    set->has[i] |= more->has[i];
  }
  return has_grown;
}

gboolean gcv_type_sets_overlap(const GcvTypeSet *a, const GcvTypeSet *b) {
  for (int i = 0; i < GCV_MAX_TYPES; i++)
    if (a->has[i] && b->has[i])
      return TRUE;
  return FALSE;
}

static gboolean allows_value(const GstStructure *structure, const char *field, GValue *value) {
  const GValue *allowed = gst_structure_get_value(structure, field);
  return !allowed || gst_value_intersect(NULL, allowed, value);
}

static gboolean allows_string(const GstStructure *structure, const char *field, const char *text) {
  if (!text)
    return !gst_structure_has_field(structure, field);
  GValue value = G_VALUE_INIT;
  g_value_set_static_string(g_value_init(&value, G_TYPE_STRING), text);
  return allows_value(structure, field, &value);
}

static gboolean allows_int(const GstStructure *structure, const char *field, int number) {
  GValue value = G_VALUE_INIT;
  g_value_set_int(g_value_init(&value, G_TYPE_INT), number);
  return allows_value(structure, field, &value);
}

GcvTypeSet gcv_type_set_from_structure(const GstStructure *structure) {
  const gboolean is_video = gst_structure_has_name(structure, "video/x-raw");
  const gboolean is_matrix = gst_structure_has_name(structure, GCV_MATRIX_MEDIA_TYPE);
  const gboolean is_bayer = gst_structure_has_name(structure, GCV_BAYER_MEDIA_TYPE);
  GcvTypeSet set = {0};
  for (int i = 0; i < gcv_type_count(); i++) {
    const GcvType *type = gcv_type_nth(i);
    if ((is_video && type->video) || (is_bayer && type->is_bayer))
      set.has[i] = allows_string(structure, "format", gcv_type_name(type));
    else if (is_matrix && type->has_matrix)
      set.has[i] =
          allows_int(structure, "channels", type->channels) &&
          allows_string(structure, "depth", gcv_type_depth_name(type)) &&
          (type->channels == 1 ||
           allows_string(structure, "layout", type->is_planar ? "planar" : "interleaved")) &&
          allows_string(structure, "space", gcv_space_name(type->space));
  }
  return set;
}

void gcv_structure_remove_type(GstStructure *structure) {
  gst_structure_remove_fields(structure, "format", "depth", "channels", "space", "layout", NULL);
}

void gcv_structure_remove_colors(GstStructure *structure) {
  gst_structure_remove_fields(structure, "colorimetry", "chroma-site", NULL);
}

/* NULL if only a matrix can carry the type. */
static const char *video_media_type(const GcvType *type) {
  return type->is_bayer ? GCV_BAYER_MEDIA_TYPE : type->video ? "video/x-raw" : NULL;
}

static GstStructure *copy_base(const GstStructure *base, const char *media_type) {
  GstStructure *structure = gst_structure_copy(base);
  gst_structure_set_name(structure, media_type);
  gcv_structure_remove_type(structure);
  if (gst_structure_has_name(structure, GCV_MATRIX_MEDIA_TYPE))
    gst_structure_remove_fields(structure, "colorimetry", "chroma-site", "multiview-mode",
                                "multiview-flags", NULL);
  if (gst_structure_has_name(structure, GCV_MATRIX_MEDIA_TYPE) &&
      !gcv_structure_is_interlaced(structure))
    gst_structure_remove_fields(structure, "interlace-mode", "field-order", NULL);
  return structure;
}

static void append(GstCaps *caps, GstStructure *structure, gboolean in_cuda_memory) {
  gst_caps_append_structure_full(
      caps, structure, in_cuda_memory ? gst_caps_features_new(GCV_CUDA_FEATURE, NULL) : NULL);
}

static void set_choices(GstStructure *structure, const char *field, const char **names, int count) {
  GValue list = G_VALUE_INIT, name = G_VALUE_INIT;
  gst_value_list_init(&list, count);
  g_value_init(&name, G_TYPE_STRING);
  for (int i = 0; i < count; i++) {
    g_value_set_static_string(&name, names[i]);
    gst_value_list_append_value(&list, &name);
  }
  if (count > 0)
    gst_structure_set_value(structure, field, count == 1 ? &name : &list);
  g_value_unset(&list);
}

enum { USUAL_BYTES, USUAL_DEEP, UNUSUAL, N_TIERS };

static int tier_of(const GcvType *type) {
  return type->video && !type->is_usual ? UNUSUAL
         : type->depth == GCV_U8        ? USUAL_BYTES
                                        : USUAL_DEEP;
}

static void append_video(GstCaps *caps, const GcvTypeSet *types, const char *media_type, int tier,
                         const GstStructure *base, gboolean in_cuda_memory) {
  const char *names[GCV_MAX_TYPES];
  int count = 0;
  for (int i = 0; i < gcv_type_count(); i++)
    if (types->has[i] && tier_of(gcv_type_nth(i)) == tier &&
        g_strcmp0(video_media_type(gcv_type_nth(i)), media_type) == 0)
      names[count++] = gcv_type_name(gcv_type_nth(i));
  if (count == 0)
    return;
  GstStructure *structure = copy_base(base, media_type);
  set_choices(structure, "format", names, count);
  append(caps, structure, in_cuda_memory);
}

static guint depths_of(const GcvTypeSet *types, int channels, GcvSpace space) {
  guint depths = 0;
  for (GcvDepth depth = 0; depth < GCV_N_DEPTHS; depth++) {
    const GcvType *type = gcv_type_of_matrix(depth, channels, space);
    depths |= (guint)(type && types->has[type->index]) << depth;
  }
  return depths;
}

static GstStructure *new_matrices(const GstStructure *base, guint depths) {
  const char *names[GCV_N_DEPTHS];
  int count = 0;
  for (GcvDepth depth = 0; depth < GCV_N_DEPTHS; depth++)
    if (depths >> depth & 1)
      names[count++] = gcv_depths[depth].name;
  GstStructure *structure = copy_base(base, GCV_MATRIX_MEDIA_TYPE);
  set_choices(structure, "depth", names, count);
  return structure;
}

/* Caps cannot ask for a field's absence, so plain data stands for every space. */
static void append_matrices(GstCaps *caps, const GcvTypeSet *types, int channels,
                            const GstStructure *base, gboolean in_cuda_memory) {
  const guint plain = depths_of(types, channels, GCV_SPACE_NONE);
  guint depths[GCV_N_SPACES] = {plain};
  for (GcvSpace space = GCV_SPACE_GRAY; space < GCV_N_SPACES; space++)
    depths[space] = depths_of(types, channels, space) & ~plain;

  for (GcvSpace first = 0; first < GCV_N_SPACES; first++) {
    const guint shared = depths[first];
    if (!shared)
      continue;
    const char *names[GCV_N_SPACES];
    int count = 0;
    for (GcvSpace space = first; first != GCV_SPACE_NONE && space < GCV_N_SPACES; space++) {
      if (depths[space] == shared) {
        names[count++] = gcv_space_name(space);
        depths[space] = 0;
      }
    }
    GstStructure *structure = new_matrices(base, shared);
    gst_structure_set(structure, "channels", G_TYPE_INT, channels, NULL);
    set_choices(structure, "space", names, count);
    append(caps, structure, in_cuda_memory);
  }
}

void gcv_caps_append_types(GstCaps *caps, const GcvTypeSet *types, const GstStructure *base,
                           gboolean in_cuda_memory) {
  /* Within one structure a source follows its own order, and videotestsrc's starts at 16 bits. */
  for (int tier = 0; tier < N_TIERS; tier++)
    append_video(caps, types, "video/x-raw", tier, base, in_cuda_memory);
  for (int tier = 0; tier < UNUSUAL; tier++)
    append_video(caps, types, GCV_BAYER_MEDIA_TYPE, tier, base, in_cuda_memory);

  const guint all_depths = (1U << GCV_N_DEPTHS) - 1;
  gboolean has_all = TRUE;
  for (int channels = 1; channels <= GCV_MAX_CHANNELS; channels++)
    has_all &= depths_of(types, channels, GCV_SPACE_NONE) == all_depths;
  if (has_all) {
    GstStructure *structure = new_matrices(base, all_depths);
    gst_structure_set(structure, "channels", GST_TYPE_INT_RANGE, 1, GCV_MAX_CHANNELS, NULL);
    append(caps, structure, in_cuda_memory);
  }
  for (int channels = 1; !has_all && channels <= GCV_MAX_CHANNELS; channels++)
    append_matrices(caps, types, channels, base, in_cuda_memory);
  for (int i = 0; i < gcv_type_count(); i++)
    if (types->has[i] && gcv_type_is_tensor_only(gcv_type_nth(i)))
      gst_caps_append(caps, gcv_caps_new_for_type(gcv_type_nth(i), TRUE, base, in_cuda_memory));
}

static GcvTypeSet all_pictures(void) {
  GcvTypeSet set = {0};
  for (int i = 0; i < gcv_type_count(); i++)
    set.has[i] = !gcv_type_is_tensor_only(gcv_type_nth(i));
  return set;
}

GstCaps *gcv_caps_new_for_pad(const GcvTypeSet *given) {
  const GcvTypeSet types = given ? *given : all_pictures();
  g_autoptr(GstStructure) base = gst_structure_new(
      "base", "width", GST_TYPE_INT_RANGE, 1, GCV_MAX_SIDE, "height", GST_TYPE_INT_RANGE, 1,
      GCV_MAX_SIDE, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
  GstCaps *caps = gst_caps_new_empty();
#ifdef GCV_HAVE_CUDA
  gcv_caps_append_types(caps, &types, base, TRUE);
#endif
  gcv_caps_append_types(caps, &types, base, FALSE);
  return caps;
}

GstCaps *gcv_caps_new_any_frames(gboolean also_in_cuda_memory) {
  static const char *const media_types[] = {"video/x-raw", GCV_BAYER_MEDIA_TYPE,
                                            GCV_MATRIX_MEDIA_TYPE};
  GstCaps *caps = gst_caps_new_empty();
  for (int in_cuda = also_in_cuda_memory; in_cuda >= 0; in_cuda--)
    for (gsize i = 0; i < G_N_ELEMENTS(media_types); i++)
      append(caps,
             gst_structure_new(media_types[i], "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT,
                               1, NULL),
             in_cuda);
  return caps;
}

GstCaps *gcv_caps_new_for_type(const GcvType *type, gboolean as_matrix, const GstStructure *base,
                               gboolean in_cuda_memory) {
  GstStructure *structure =
      copy_base(base, as_matrix ? GCV_MATRIX_MEDIA_TYPE : video_media_type(type));
  if (as_matrix)
    gst_structure_set(structure, "depth", G_TYPE_STRING, gcv_type_depth_name(type), "channels",
                      G_TYPE_INT, type->channels, NULL);
  else
    gst_structure_set(structure, "format", G_TYPE_STRING, gcv_type_name(type), NULL);
  if (as_matrix && type->space > GCV_SPACE_GRAY)
    gst_structure_set(structure, "space", G_TYPE_STRING, gcv_space_name(type->space), NULL);
  if (type->is_planar)
    gst_structure_set(structure, "layout", G_TYPE_STRING, "planar", NULL);
  GstCaps *caps = gst_caps_new_empty();
  append(caps, structure, in_cuda_memory);
  return caps;
}

gboolean gcv_caps_is_cuda(const GstCaps *caps, guint index) {
  const GstCapsFeatures *features = gst_caps_get_features(caps, index);
  return !gst_caps_features_is_any(features) &&
         gst_caps_features_contains(features, GCV_CUDA_FEATURE);
}

gboolean gcv_structure_is_interlaced(const GstStructure *structure) {
  const char *mode = gst_structure_get_string(structure, "interlace-mode");
  return mode && gst_video_interlace_mode_from_string(mode);
}

gboolean gcv_caps_is_alternate(const GstCaps *caps, guint index) {
  const GstCapsFeatures *features = gst_caps_get_features(caps, index);
  const char *mode =
      gst_structure_get_string(gst_caps_get_structure(caps, index), "interlace-mode");
  return g_strcmp0(mode, "alternate") == 0 && !gst_caps_features_is_any(features) &&
         gst_caps_features_contains(features, GST_CAPS_FEATURE_FORMAT_INTERLACED);
}

void gcv_caps_append_alternate(GstCaps *caps) {
  const guint size = gst_caps_get_size(caps);
  for (guint i = 0; i < size; i++) {
    const GstStructure *frames = gst_caps_get_structure(caps, i);
    if (!gst_structure_has_name(frames, "video/x-raw") || gcv_caps_is_cuda(caps, i) ||
        !allows_string(frames, "interlace-mode", "interleaved"))
      continue;
    GstStructure *fields = gst_structure_copy(frames);
    gst_structure_set(fields, "interlace-mode", G_TYPE_STRING, "alternate", NULL);
    gst_caps_append_structure_full(caps, fields,
                                   gst_caps_features_new(GST_CAPS_FEATURE_FORMAT_INTERLACED, NULL));
  }
}
