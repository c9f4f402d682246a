#include "common/onnx/model.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/image/format.h"
#include "common/log/debug.h"

#define MAX_CONFIGURATION (8 << 20)
#define MAX_FIXED_BATCH 1024

static GMutex registry_lock;
static GList *registry;

char *gcv_path_clean(const char *path) {
  g_autofree char *text = g_strstrip(g_strdup(path ? path : ""));
  const gsize length = strlen(text);
  if (length > 1 && strchr("\"'", *text) && text[length - 1] == *text) {
    memmove(text, text + 1, length - 2);
    text[length - 2] = '\0';
  }
  if (g_str_has_prefix(text, "~/"))
    return g_build_filename(g_get_home_dir(), text + 1, NULL);
  char *local = g_str_has_prefix(text, "file:") ? g_filename_from_uri(text, NULL, NULL) : NULL;
  return local ? local : g_steal_pointer(&text);
}

static char *make_key(const char *path, GError **error) {
  GStatBuf status;
  const int failure = g_stat(path, &status) ? errno : S_ISREG(status.st_mode) ? 0 : EISDIR;
  if (failure)
    g_set_error(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND, "%s.",
                g_strerror(failure));
  return failure ? NULL
                 : g_strdup_printf("%ju-%ju-%jd-%jd.%ld", (uintmax_t)status.st_dev,
                                   (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                                   (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

gboolean gcv_model_file_is_unchanged(const GcvModel *model) {
  g_autofree char *key = make_key(model->path, NULL);
  return g_strcmp0(key, model->key) == 0;
}

/* Ports */

static void clear_port(gpointer data) {
  GcvPort *port = data;
  g_free(port->name);
  for (int axis = 0; axis < GCV_MAX_RANK; axis++)
    g_free(port->symbols[axis]);
}

static gboolean read_port(GcvPort *port, const OrtTypeInfo *info, GError **error) {
  const OrtTensorTypeAndShapeInfo *tensor = NULL;
  const char *symbols[GCV_MAX_RANK] = {NULL};
  if (!GCV_ORT(CastTypeInfoToTensorInfo(info, &tensor)))
    return FALSE;
  if (tensor && (!gcv_shape_read(&port->shape, tensor, error) ||
                 !GCV_ORT(GetSymbolicDimensions(tensor, symbols, port->shape.rank))))
    return FALSE;
  for (int axis = 0; axis < port->shape.rank; axis++)
    port->symbols[axis] = g_strdup(symbols[axis]);
  return TRUE;
}

/* Outputs that are not numbers are left out. */
static gboolean read_ports(const OrtSession *session, gboolean are_inputs, GArray **ports,
                           GError **error) {
  *ports = g_array_new(FALSE, TRUE, sizeof(GcvPort));
  g_array_set_clear_func(*ports, clear_port);
  size_t count = 0;
  if (!(are_inputs ? GCV_ORT(SessionGetInputCount(session, &count))
                   : GCV_ORT(SessionGetOutputCount(session, &count))))
    return FALSE;
  for (size_t i = 0; i < count; i++) {
    g_array_set_size(*ports, (*ports)->len + 1);
    GcvPort *port = &g_array_index(*ports, GcvPort, (*ports)->len - 1);
    g_autoptr(OrtTypeInfo) info = NULL;
    char *name = NULL;
    if (!(are_inputs ? GCV_ORT(SessionGetInputTypeInfo(session, i, &info)) &&
                           GCV_ORT(SessionGetInputName(session, i, gcv_ort_allocator(), &name))
                     : GCV_ORT(SessionGetOutputTypeInfo(session, i, &info)) &&
                           GCV_ORT(SessionGetOutputName(session, i, gcv_ort_allocator(), &name))))
      return FALSE;
    port->name = gcv_ort_take_string(name);
    if (!read_port(port, info, error))
      return FALSE;
    if (!are_inputs && !gcv_shape_depth(&port->shape))
      g_array_set_size(*ports, (*ports)->len - 1);
  }
  return TRUE;
}

char *gcv_ports_describe(const GArray *ports, const GArray *tensors) {
  g_autoptr(GString) text = g_string_new(ports->len ? "" : "none");
  for (guint i = 0; i < ports->len; i++) {
    const GcvPort *port = &g_array_index(ports, GcvPort, i);
    g_string_append_printf(text, "%s%s (", i ? ", " : "", port->name);
    gcv_shape_print(tensors ? &g_array_index(tensors, GcvTensor, i).shape : &port->shape, text);
    g_string_append_c(text, ')');
  }
  return g_utf8_make_valid(text->str, -1);
}

static gboolean is_channel_count(int64_t length) {
  return length == 1 || length == 3;
}

static gboolean take_as_picture(GcvModel *self, const GcvPort *port) {
  const GcvShape *shape = &port->shape;
  if ((shape->rank != 3 && shape->rank != 4) ||
      (shape->type != GCV_ONNX(FLOAT) && shape->type != GCV_ONNX(FLOAT16) &&
       shape->type != GCV_ONNX(UINT8)))
    return FALSE;
  const int64_t *dims = shape->dims + shape->rank - 3;
  const int64_t batch = shape->rank == 4 ? shape->dims[0] : 1;
  const gboolean is_planar = is_channel_count(dims[0]) || !is_channel_count(dims[2]);
  const int64_t channels = dims[is_planar ? 0 : 2], *size = dims + is_planar;
  if ((channels >= 0 && !is_channel_count(channels)) || MAX(size[0], size[1]) > GCV_MAX_SIDE ||
      batch > MAX_FIXED_BATCH)
    return FALSE;
  self->picture = port;
  self->is_planar = is_planar;
  self->channels = channels < 0 ? 3 : (int)channels;
  self->height = (int)MAX(size[0], 0);
  self->width = (int)MAX(size[1], 0);
  self->batch = (int)MAX(batch, 0);
  return TRUE;
}

/* The DETR family also asks which pixels count, or for the size that its boxes should have. */
static gboolean find_role(GcvModel *self, GcvPort *port) {
  const GcvShape *shape = &port->shape;
  const gboolean can_fill = shape->type == GCV_ONNX(INT64) || shape->type == GCV_ONNX(FLOAT);
  if (can_fill && shape->rank == 3 && strcmp(port->name, "pixel_mask") == 0)
    port->role = GCV_INPUT_MASK;
  else if (can_fill && shape->rank == 2 && shape->dims[1] == 2 &&
           strcmp(port->name, "orig_target_sizes") == 0)
    port->role = GCV_INPUT_SIZE;
  else
    return !self->picture && take_as_picture(self, port);
  return TRUE;
}

static gboolean check_ports(GcvModel *self, GError **error) {
  gboolean are_known = TRUE;
  for (guint i = 0; i < self->inputs->len; i++)
    are_known &= find_role(self, &g_array_index(self->inputs, GcvPort, i));
  g_autofree char *inputs = gcv_ports_describe(self->inputs, NULL);
  if (!are_known || !self->picture)
    return GCV_MODEL_REFUSE(error,
                            "It must take one picture, of 1 or 3 channels in f32, f16 or u8, but "
                            "its inputs are %s.",
                            inputs);
  return self->outputs->len > 0 || GCV_MODEL_REFUSE(error, "It has no output of numbers.");
}

gboolean gcv_model_has_input(const GcvModel *model, GcvInputRole role) {
  for (guint i = 0; i < model->inputs->len; i++)
    if (g_array_index(model->inputs, GcvPort, i).role == role)
      return TRUE;
  return FALSE;
}

GcvShape gcv_model_picture_shape(const GcvModel *model, int count, int width, int height) {
  GcvShape shape = model->picture->shape;
  int64_t *dims = shape.dims + shape.rank - 3;
  shape.dims[0] = count;
  dims[model->is_planar ? 0 : 2] = model->channels;
  dims[model->is_planar] = height;
  dims[model->is_planar + 1] = width;
  return shape;
}

/* Texts */

static gboolean read_metadata(GcvModel *self, const OrtSession *session, GError **error) {
  OrtAllocator *allocator = gcv_ort_allocator();
  g_autoptr(OrtModelMetadata) metadata = NULL;
  char **keys = NULL;
  int64_t count = 0;
  gboolean ok = GCV_ORT(SessionGetModelMetadata(session, &metadata)) &&
                GCV_ORT(ModelMetadataGetCustomMetadataMapKeys(metadata, allocator, &keys, &count));
  for (int64_t i = 0; i < count; i++) {
    char *value = NULL;
    ok = ok && GCV_ORT(ModelMetadataLookupCustomMetadataMap(metadata, allocator, keys[i], &value));
    g_autofree char *text = gcv_ort_take_string(value);
    g_hash_table_insert(self->metadata, gcv_ort_take_string(keys[i]),
                        g_utf8_make_valid(text ? text : "", -1));
  }
  allocator->Free(allocator, keys);
  return ok;
}

/* A hub's repository keeps its models in a folder of their own. */
static char *read_configuration(const char *path) {
  static const char *const names[] = {"preprocessor_config.json", "config.json"};
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GString) all = g_string_new(NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *beside = g_build_filename(folder, names[i], NULL);
    g_autofree char *above = g_build_filename(folder, "..", names[i], NULL), *text = NULL;
    const char *file = g_file_test(beside, G_FILE_TEST_EXISTS) || !g_str_has_suffix(folder, "/onnx")
                           ? beside
                           : above;
    GStatBuf status;
    /* An application's own config.json has neither. */
    if (g_stat(file, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size < MAX_CONFIGURATION && g_file_get_contents(file, &text, NULL, NULL) &&
        (i == 0 || strstr(text, "\"id2label\"") || strstr(text, "\"pretrained_cfg\"")))
      g_string_append(all, text);
  }
  return g_utf8_make_valid(all->str, -1);
}

char *gcv_model_find(const GcvModel *model, const char *key, const char *pattern) {
  const char *text = key ? g_hash_table_lookup(model->metadata, key) : model->configuration;
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

gboolean gcv_model_says(const GcvModel *model, const char *key, const char *pattern) {
  g_autofree char *group = g_strconcat("(", pattern, ")", NULL);
  g_autofree char *found = gcv_model_find(model, key, group);
  return found != NULL;
}

/* Sharing */

static gboolean read_model(GcvModel *self, GError **error) {
  GST_INFO("reading %s", self->path);
  g_clear_pointer(&self->inputs, g_array_unref);
  g_clear_pointer(&self->outputs, g_array_unref);
  self->picture = NULL;
  g_autoptr(OrtSessionOptions) options = NULL;
  g_autoptr(OrtSession) session = NULL;
  if (!GCV_ORT(CreateSessionOptions(&options)) ||
      !GCV_ORT(SetSessionGraphOptimizationLevel(options, ORT_DISABLE_ALL)) ||
      !GCV_ORT(SetIntraOpNumThreads(options, 1)) ||
      !GCV_ORT(AddSessionConfigEntry(options, "session.disable_prepacking", "1")))
    return FALSE;
  if (!GCV_ORT(CreateSession(gcv_ort_environment, self->path, options, &session))) {
    g_prefix_error(error, "It is damaged, or not in ONNX. ");
    return FALSE;
  }
  if (!read_ports(session, TRUE, &self->inputs, error) ||
      !read_ports(session, FALSE, &self->outputs, error) || !check_ports(self, error) ||
      !read_metadata(self, session, error))
    return FALSE;
  self->configuration = read_configuration(self->path);
  return TRUE;
}

static GcvModel *find_or_add(const char *path, const char *key) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry_lock);
  GList *link = registry;
  while (link && strcmp(((GcvModel *)link->data)->key, key) != 0)
    link = link->next;
  GcvModel *self = link ? link->data : g_new0(GcvModel, 1);
  if (!link) {
    self->path = g_canonicalize_filename(path, NULL);
    self->key = g_strdup(key);
    self->metadata = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_mutex_init(&self->lock);
    registry = g_list_prepend(registry, self);
  }
  self->n_users++;
  return self;
}

GcvModel *gcv_model_open(const char *path, GError **error) {
  g_autofree char *key = make_key(path, error);
  if (!key || !gcv_ort_load(error))
    return NULL;
  g_autoptr(GcvModel) self = find_or_add(path, key);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  return self->configuration || read_model(self, error) ? g_steal_pointer(&self) : NULL;
}

GcvModel *gcv_model_ref(GcvModel *model) {
  return find_or_add(model->path, model->key);
}

void gcv_model_unref(GcvModel *model) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&registry_lock);
  if (--model->n_users > 0)
    return;
  registry = g_list_remove(registry, model);
  g_clear_pointer(&model->inputs, g_array_unref);
  g_clear_pointer(&model->outputs, g_array_unref);
  g_hash_table_unref(model->metadata);
  g_mutex_clear(&model->lock);
  g_free(model->configuration);
  g_free(model->key);
  g_free(model->path);
  g_free(model);
}
