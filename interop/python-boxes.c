/* Boxes to and from Python. */
#define NO_IMPORT_PYGOBJECT
#include "interop/python.h"

#include <math.h>

#include "common/metas/copy.h"
#include "common/metas/detections.h"
#include "common/metas/results.h"

/* GStreamer keeps a table of every pair of records. */
#define MAX_BOXES 4096
#define FARTHEST 1e9

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PyObject, Py_DecRef)

static gboolean read_picture(GstSample *sample, GcvPicture *picture) {
  const GstCaps *caps = gst_sample_get_caps(sample);
  picture->buffer = gst_sample_get_buffer(sample);
  if (picture->buffer && caps && gst_caps_is_fixed(caps) &&
      gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &picture->width,
                        "height", G_TYPE_INT, &picture->height, NULL))
    return TRUE;
  PyErr_SetString(PyExc_ValueError, "The sample needs a buffer, and caps with a width and height.");
  return FALSE;
}

/* The rows of a batch, or NULL for any other frame. */
static const GValue *crops_of(const GcvPicture *picture) {
  const GstStructure *result = gcv_result_meta_get(picture->buffer);
  const GValue *crops = result ? gst_structure_get_value(result, "crops") : NULL;
  return crops && G_VALUE_HOLDS(crops, G_TYPE_BYTES) ? crops : NULL;
}

static const GcvCropRecord *read_crops(const GValue *crops, gsize *count) {
  const GcvCropRecord *records = g_bytes_get_data(g_value_get_boxed(crops), count);
  *count /= sizeof *records;
  return records;
}

/* Attaching */

/* Of a sequence, or of any library's array. A tuple, which no callback can change. */
static PyObject *to_tuple(PyObject *object, const char *name, Py_ssize_t length) {
  g_autoptr(PyObject) plain = PyObject_HasAttrString(object, "tolist")
                                  ? PyObject_CallMethod(object, "tolist", NULL)
                                  : Py_NewRef(object);
  if (plain && (PyUnicode_Check(plain) || PyBytes_Check(plain) || !PySequence_Check(plain)))
    return PyErr_Format(PyExc_TypeError, "%s must be a list or an array, not %s", name,
                        Py_TYPE(plain)->tp_name);
  const Py_ssize_t size = plain ? PySequence_Size(plain) : -1;
  if (size > MAX_BOXES)
    return PyErr_Format(PyExc_ValueError, "%s has %zd entries, but a frame takes at most %d boxes",
                        name, size, MAX_BOXES);
  g_autoptr(PyObject) tuple = size < 0 ? NULL : PySequence_Tuple(plain);
  if (tuple && length >= 0 && PyTuple_GET_SIZE(tuple) != length)
    return PyErr_Format(PyExc_ValueError, "%s has %zd entries, but needs %zd", name,
                        PyTuple_GET_SIZE(tuple), length);
  return g_steal_pointer(&tuple);
}

static gboolean read_box(PyObject *object, const GcvProjection *to_frame, GcvRect *box) {
  g_autoptr(PyObject) row = to_tuple(object, "each box, as x, y, width and height,", 4);
  double numbers[4];
  for (int i = 0; i < 4; i++) {
    numbers[i] = row ? PyFloat_AsDouble(PyTuple_GET_ITEM(row, i)) : 0;
    if (PyErr_Occurred())
      return FALSE;
  }
  int low[] = {G_MAXINT, G_MAXINT}, high[] = {G_MININT, G_MININT};
  for (int i = 0; i < 8; i++) {
    const GcvPoint corner = {numbers[0] + (i & 2 ? numbers[2] : 0),
                             numbers[1] + (i & 4 ? numbers[3] : 0)};
    const double edge =
        gcv_project_row(to_frame->m[i % 2], corner, 0) / gcv_project_row(to_frame->m[2], corner, 0);
    if (!(fabs(edge) < FARTHEST) || numbers[2 + i % 2] < 0) {
      PyErr_Format(PyExc_ValueError, "%R is not the x, y, width and height of a box", row);
      return FALSE;
    }
    const int whole = (int)lround(edge);
    low[i % 2] = MIN(low[i % 2], whole);
    high[i % 2] = MAX(high[i % 2], whole);
  }
  /* A box smaller than a pixel is still one. */
  const int least = numbers[2] > 0 && numbers[3] > 0;
  *box = (GcvRect){low[0], low[1], MAX(high[0] - low[0], least), MAX(high[1] - low[1], least)};
  return TRUE;
}

static void read_label(PyObject *object, GcvDetection *detection) {
  g_autoptr(PyObject) text = PyObject_Str(object);
  const char *label = text ? PyUnicode_AsUTF8(text) : NULL;
  detection->label = g_quark_from_string(label);
}

static void read_score(PyObject *object, GcvDetection *detection) {
  const double score = PyFloat_AsDouble(object);
  detection->score = isnan(score) ? -1 : (float)CLAMP(score, -1, FARTHEST);
}

static void read_id(PyObject *object, GcvDetection *detection) {
  /* Trackers often give a column of a real array. */
  g_autoptr(PyObject) whole = PyNumber_Long(object);
  const long long id = whole ? PyLong_AsLongLong(whole) : -1;
  detection->is_tracked = id >= 0;
  detection->track = MAX(id, 0);
}

static gboolean read_column(PyObject *object, const char *name,
                            void (*read)(PyObject *, GcvDetection *), GcvDetection *detections,
                            Py_ssize_t count) {
  g_autoptr(PyObject) column = object == Py_None ? NULL : to_tuple(object, name, count);
  for (Py_ssize_t i = 0; column && i < count && !PyErr_Occurred(); i++)
    if (PyTuple_GET_ITEM(column, i) != Py_None)
      read(PyTuple_GET_ITEM(column, i), &detections[i]);
  return !PyErr_Occurred();
}

static gboolean read_space(PyObject *object, const GcvPicture *frame, GcvProjection *to_frame) {
  *to_frame = gcv_projection_shift(0, 0);
  if (object == Py_None)
    return TRUE;
  GstSample *sample = NULL;
  GcvPicture space;
  if (!gcv_py_read_sample(object, &sample) || !read_picture(sample, &space))
    return FALSE;
  if (crops_of(&space)) {
    PyErr_SetString(PyExc_ValueError, "space is a batch of crops, each with its own coordinates. "
                                      "Map the boxes back with Frame(space).transform.");
    return FALSE;
  }
  if (gcv_trail_connect(&space, frame, TRUE, to_frame))
    return TRUE;
  PyErr_SetString(PyExc_ValueError, "Only one of sample and space has been moved by a lens, a map, "
                                    "or a warp within a region, so boxes cannot be mapped back.");
  return FALSE;
}

PyObject *gcv_py_with_boxes(PyObject *module, PyObject *arguments, PyObject *keywords) {
  static char *names[] = {"sample", "boxes", "labels", "scores", "ids", "space", NULL};
  GstSample *sample = NULL;
  PyObject *given = NULL, *labels = Py_None, *scores = Py_None, *ids = Py_None, *space = Py_None;
  GcvPicture frame;
  GcvProjection to_frame;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&O|OOO$O:with_boxes", names,
                                   gcv_py_read_sample, &sample, &given, &labels, &scores, &ids,
                                   &space) ||
      !read_picture(sample, &frame) || !read_space(space, &frame, &to_frame))
    return NULL;
  g_autoptr(GstBuffer) buffer = gcv_buffer_share(frame.buffer);
  g_autoptr(PyObject) boxes = to_tuple(given, "boxes", -1);
  if (!boxes)
    return NULL;
  const Py_ssize_t count = PyTuple_GET_SIZE(boxes);
  g_autofree GcvDetection *detections = g_new(GcvDetection, count);
  for (Py_ssize_t i = 0; i < count; i++) {
    detections[i] = (GcvDetection){.score = -1};
    if (!read_box(PyTuple_GET_ITEM(boxes, i), &to_frame, &detections[i].box))
      return NULL;
  }
  if (!read_column(labels, "labels", read_label, detections, count) ||
      !read_column(scores, "scores", read_score, detections, count) ||
      !read_column(ids, "ids", read_id, detections, count))
    return NULL;

  gcv_detections_remove(buffer);
  gcv_detections_add(buffer, detections, count);
  const GstStructure *info = gst_sample_get_info(sample);
  return gcv_py_wrap_sample(gst_sample_new(buffer, gst_sample_get_caps(sample),
                                           gst_sample_get_segment(sample),
                                           info ? gst_structure_copy(info) : NULL));
}

/* Reading */

/* Of a batch, those of its crops. */
static GArray *read_detections(PyObject *self) {
  GcvPicture picture;
  if (!read_picture(((GcvPyFrame *)self)->sample, &picture))
    return NULL;
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
  gcv_detections_read(picture.buffer, all);
  if (!crops_of(&picture))
    return g_steal_pointer(&all);
  gsize count = 0;
  const GcvCropRecord *records = read_crops(crops_of(&picture), &count);
  GArray *cropped = g_array_new(FALSE, FALSE, sizeof(GcvDetection));
  for (const GcvCropRecord *record = records; count-- > 0; record++)
    g_array_append_vals(cropped,
                        record->index >= 0 && record->index < all->len
                            ? &g_array_index(all, GcvDetection, (guint)record->index)
                            : &(GcvDetection){.score = -1},
                        1);
  return cropped;
}

/* A NumPy array with a copy of the bytes. With no columns it has one axis. */
static PyObject *new_array(const GByteArray *bytes, const char *type, int columns) {
  g_autoptr(PyObject) numpy = PyImport_ImportModule("numpy");
  g_autoptr(PyObject) copy =
      numpy ? PyByteArray_FromStringAndSize((const char *)bytes->data, bytes->len) : NULL;
  g_autoptr(PyObject) flat =
      copy ? PyObject_CallMethod(numpy, "frombuffer", "Os", copy, type) : NULL;
  return flat && columns ? PyObject_CallMethod(flat, "reshape", "ii", -1, columns)
                         : g_steal_pointer(&flat);
}

typedef enum { BOXES, SCORES, IDS } Column;

static PyObject *get_column(PyObject *self, void *which) {
  static const char *const types[] = {"int32", "float32", "int64"};
  const Column column = GPOINTER_TO_INT(which);
  g_autoptr(GArray) detections = read_detections(self);
  if (!detections)
    return NULL;
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  for (guint i = 0; i < detections->len; i++) {
    const GcvDetection *detection = &g_array_index(detections, GcvDetection, i);
    const float score = detection->score < 0 ? NAN : detection->score;
    const gint64 id = detection->is_tracked ? (gint64)detection->track : -1;
    const void *const values[] = {&detection->box, &score, &id};
    const guint sizes[] = {sizeof detection->box, sizeof score, sizeof id};
    g_byte_array_append(bytes, values[column], sizes[column]);
  }
  return new_array(bytes, types[column], column == BOXES ? 4 : 0);
}

static PyObject *get_labels(PyObject *self, void *are_classes) {
  g_autoptr(GArray) detections = read_detections(self);
  g_autoptr(PyObject) labels = detections ? PyList_New(detections->len) : NULL;
  for (guint i = 0; labels && i < detections->len; i++) {
    const GcvDetection *detection = &g_array_index(detections, GcvDetection, i);
    const char *text = g_quark_to_string(are_classes ? detection->class.name : detection->label);
    PyObject *label =
        text ? PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace") : Py_NewRef(Py_None);
    if (!label)
      return NULL;
    PyList_SET_ITEM(labels, i, label);
  }
  return g_steal_pointer(&labels);
}

static PyObject *get_transform(PyObject *self, void *unused) {
  GcvPicture picture;
  if (!read_picture(((GcvPyFrame *)self)->sample, &picture))
    return NULL;
  const GcvCropRecord whole = {0, gcv_trail_get_scaling(&picture)};
  gsize count = 1;
  const GcvCropRecord *records =
      crops_of(&picture) ? read_crops(crops_of(&picture), &count) : &whole;
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  for (gsize i = 0; i < count; i++)
    g_byte_array_append(bytes, (const guint8 *)&records[i].transform, sizeof whole.transform);
  return new_array(bytes, "float64", crops_of(&picture) ? 4 : 0);
}

PyGetSetDef gcv_py_frame_attributes[] = {
    {"boxes", get_column, NULL, "N x 4 of x, y, width and height.", GINT_TO_POINTER(BOXES)},
    {"labels", get_labels, NULL, "Each box's label, or None."},
    {"classes", get_labels, NULL, "What a classifier has said of each box, or None.",
     GINT_TO_POINTER(TRUE)},
    {"scores", get_column, NULL, "Each box's score, or NaN.", GINT_TO_POINTER(SCORES)},
    {"ids", get_column, NULL, "Each box's track, or -1.", GINT_TO_POINTER(IDS)},
    {"transform", get_transform, NULL,
     "The scales and offsets, in x and y, that lead from the source to this frame, or to each "
     "crop."},
    {0}};
