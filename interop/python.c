/* The Python module: DLPack's capsule protocol around the library. */
#include "interop/python.h"

#include "interop/cudavision-dlpack.h"

#define LEGACY_STREAM 1
#define CAPSULE "dltensor"
#define VERSIONED_CAPSULE "dltensor_versioned"

static PyObject *raise_error(PyObject *type, GError *error) {
  PyErr_SetString(type, error->message);
  g_error_free(error);
  return NULL;
}

int gcv_py_read_sample(PyObject *object, GstSample **sample) {
  *sample = pyg_boxed_check(object, GST_TYPE_SAMPLE) ? pyg_boxed_get(object, GstSample) : NULL;
  if (!*sample)
    PyErr_Format(PyExc_TypeError, "sample must be a Gst.Sample, not %R", object);
  return *sample != NULL;
}

PyObject *gcv_py_wrap_sample(GstSample *sample) {
  g_auto(GValue) value = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&value, GST_TYPE_SAMPLE), sample);
  return pyg_value_as_pyobject(&value, TRUE);
}

/* From frames to tensors */

static PyObject *new_frame(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
  static char *names[] = {"sample", "plane", NULL};
  GstSample *sample = NULL;
  int plane = GCV_DLPACK_ALL_PLANES;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&|i:Frame", names, gcv_py_read_sample,
                                   &sample, &plane))
    return NULL;
  GcvPyFrame *self = PyObject_New(GcvPyFrame, type);
  if (self) {
    self->sample = gst_sample_ref(sample);
    self->plane = plane;
  }
  return (PyObject *)self;
}

static void free_frame(PyObject *self) {
  gst_sample_unref(((GcvPyFrame *)self)->sample);
  PyObject_Free(self);
}

static PyObject *get_device(PyObject *self, PyObject *unused) {
  const DLDevice device = gcv_dlpack_device(((GcvPyFrame *)self)->sample);
  return Py_BuildValue("(ii)", device.device_type, device.device_id);
}

/* A consumer renames the capsule that it takes. */
static void free_capsule(PyObject *capsule) {
  if (PyCapsule_IsValid(capsule, CAPSULE)) {
    DLManagedTensor *tensor = PyCapsule_GetPointer(capsule, CAPSULE);
    tensor->deleter(tensor);
  }
}

static gboolean check_device(PyObject *self, PyObject *wanted) {
  PyObject *own = get_device(self, NULL);
  const int is_same = own ? PyObject_RichCompareBool(own, wanted, Py_EQ) : -1;
  if (is_same == 0)
    PyErr_Format(PyExc_BufferError,
                 "The frame is on DLPack device %R, not %R. The appsink's caps choose the memory.",
                 own, wanted);
  Py_XDECREF(own);
  return is_same > 0;
}

static PyObject *get_capsule(PyObject *self, PyObject *arguments, PyObject *keywords) {
  static char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
  PyObject *stream = Py_None, *version = Py_None, *device = Py_None;
  int copies = FALSE;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|$OOOp:__dlpack__", names, &stream,
                                   &version, &device, &copies) ||
      (device != Py_None && !check_device(self, device)))
    return NULL;
  if (copies)
    return PyErr_Format(PyExc_BufferError, "A frame is only ever a view. Copy the array instead.");
  /* -1 asks for no ordering, and ordering the default stream does no harm. */
  const Py_ssize_t handle = stream == Py_None ? -1 : PyLong_AsSsize_t(stream);
  if (PyErr_Occurred())
    return NULL;

  const GcvPyFrame *frame = (GcvPyFrame *)self;
  GError *error = NULL;
  PyThreadState *state = PyEval_SaveThread();
  DLManagedTensor *tensor =
      gcv_dlpack_export(frame->sample, frame->plane, (void *)MAX(handle, 0), &error);
  PyEval_RestoreThread(state);
  if (!tensor)
    return raise_error(PyExc_BufferError, error);
  PyObject *capsule = PyCapsule_New(tensor, CAPSULE, free_capsule);
  if (!capsule)
    tensor->deleter(tensor);
  return capsule;
}

#define WITH_KEYWORDS(function)                                                                    \
  (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

static PyTypeObject frame_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "cudavision.Frame",
    .tp_doc = "Frame(sample, plane=-1)\n--\n\nA read-only frame, for any library's from_dlpack().",
    .tp_basicsize = sizeof(GcvPyFrame),
    .tp_new = new_frame,
    .tp_dealloc = free_frame,
    .tp_getset = gcv_py_frame_attributes,
    .tp_methods = (PyMethodDef[]){{"__dlpack__", WITH_KEYWORDS(get_capsule)},
                                  {"__dlpack_device__", get_device, METH_NOARGS},
                                  {0}},
};

/* From tensors to frames */

/* The capsule is left unconsumed, so dropping it deletes its tensor. That may happen on any thread,
 * and even after Python has ended. */
static void release_capsule(gpointer capsule) {
  if (!Py_IsInitialized())
    return;
  const PyGILState_STATE state = PyGILState_Ensure();
  Py_DECREF(capsule);
  PyGILState_Release(state);
}

static PyObject *call_dlpack(PyObject *tensor, PyObject *stream) {
  PyObject *method = PyObject_GetAttrString(tensor, "__dlpack__");
  PyObject *names = Py_BuildValue("(ss)", "stream", "max_version");
  PyObject *older_names = Py_BuildValue("(s)", "stream");
  PyObject *values[] = {stream, Py_BuildValue("(ii)", 1, 0)};
  PyObject *capsule = NULL;
  if (method && names && older_names && values[1]) {
#ifdef DLPACK_MAJOR_VERSION
    /* Only from version 1 on can a read-only array be given. Older producers refuse the keyword. */
    capsule = PyObject_Vectorcall(method, values, 0, names);
    if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError))
      PyErr_Clear();
#endif
    if (!capsule && !PyErr_Occurred())
      capsule = PyObject_Vectorcall(method, values, 0, older_names);
  }
  Py_XDECREF(method);
  Py_XDECREF(names);
  Py_XDECREF(older_names);
  Py_XDECREF(values[1]);
  return capsule;
}

/* The producer makes the default stream wait for the tensor. */
static PyObject *request_capsule(PyObject *tensor) {
  if (!PyObject_HasAttrString(tensor, "__dlpack_device__"))
    return PyErr_Format(PyExc_TypeError, "tensor must support DLPack, and %s does not",
                        Py_TYPE(tensor)->tp_name);
  PyObject *device = PyObject_CallMethod(tensor, "__dlpack_device__", NULL);
  int type = 0, id = 0;
  const gboolean is_known = device && PyArg_ParseTuple(device, "ii", &type, &id);
  Py_XDECREF(device);
  if (!is_known)
    return NULL;
  PyObject *stream = type == kDLCUDA ? PyLong_FromLong(LEGACY_STREAM) : Py_NewRef(Py_None);
  PyObject *capsule = call_dlpack(tensor, stream);
  Py_DECREF(stream);
  return capsule;
}

static const DLTensor *tensor_in(PyObject *capsule) {
#ifdef DLPACK_MAJOR_VERSION
  if (PyCapsule_IsValid(capsule, VERSIONED_CAPSULE))
    return &((DLManagedTensorVersioned *)PyCapsule_GetPointer(capsule, VERSIONED_CAPSULE))
                ->dl_tensor;
#endif
  const DLManagedTensor *managed = PyCapsule_GetPointer(capsule, CAPSULE);
  return managed ? &managed->dl_tensor : NULL;
}

static int read_caps(PyObject *object, GstCaps **caps) {
  if (!gst_is_initialized()) {
    PyErr_SetString(PyExc_RuntimeError, "Call Gst.init() first.");
    return FALSE;
  }
  if (pyg_boxed_check(object, GST_TYPE_CAPS))
    *caps = gst_caps_ref(pyg_boxed_get(object, GstCaps));
  else if (PyUnicode_Check(object) && PyUnicode_AsUTF8(object))
    *caps = gst_caps_from_string(PyUnicode_AsUTF8(object));
  if (!*caps)
    PyErr_Format(PyExc_ValueError, "caps must be Gst.Caps or a string of them, not %R", object);
  return *caps != NULL;
}

static int read_time(PyObject *object, GstClockTime *time) {
  *time = object == Py_None ? GST_CLOCK_TIME_NONE : PyLong_AsUnsignedLongLong(object);
  return !PyErr_Occurred();
}

static PyObject *to_sample(PyObject *module, PyObject *arguments, PyObject *keywords) {
  static char *names[] = {"tensor", "caps", "pts", "duration", NULL};
  PyObject *source = NULL;
  g_autoptr(GstCaps) caps = NULL;
  GstClockTime pts = GST_CLOCK_TIME_NONE, duration = GST_CLOCK_TIME_NONE;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OO&|$O&O&:to_sample", names, &source,
                                   read_caps, &caps, read_time, &pts, read_time, &duration))
    return NULL;
  PyObject *capsule = request_capsule(source);
  const DLTensor *tensor = capsule ? tensor_in(capsule) : NULL;
  if (!tensor) {
    Py_XDECREF(capsule);
    return NULL;
  }
  GError *error = NULL;
  GstSample *sample = gcv_dlpack_import(tensor, caps, NULL, capsule, release_capsule, &error);
  if (!sample)
    return raise_error(PyExc_BufferError, error);
  GST_BUFFER_PTS(gst_sample_get_buffer(sample)) = pts;
  GST_BUFFER_DURATION(gst_sample_get_buffer(sample)) = duration;
  return gcv_py_wrap_sample(sample);
}

static PyObject *use_primary_context(PyObject *module, PyObject *arguments, PyObject *keywords) {
  static char *names[] = {"pipeline", "device", NULL};
  PyObject *pipeline = NULL;
  int device = 0;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O|i:use_primary_context", names, &pipeline,
                                   &device))
    return NULL;
  if (!pygobject_check(pipeline, &PyGObject_Type) || !GST_IS_ELEMENT(pygobject_get(pipeline)))
    return PyErr_Format(PyExc_TypeError, "pipeline must be a Gst.Element, not %R", pipeline);
  GError *error = NULL;
  if (!gcv_dlpack_use_primary_context(GST_ELEMENT(pygobject_get(pipeline)), device, &error))
    return raise_error(PyExc_RuntimeError, error);
  Py_RETURN_NONE;
}

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "cudavision",
    .m_doc = "GStreamer frames as tensors, and tensors as frames, through DLPack with no copy.",
    .m_size = -1,
    .m_methods =
        (PyMethodDef[]){
            {"to_sample", WITH_KEYWORDS(to_sample),
             "to_sample(tensor, caps, *, pts=None, duration=None)\n--\n\n"
             "Wrap a tensor in a Gst.Sample, for appsrc's push-sample."},
            {"with_boxes", WITH_KEYWORDS(gcv_py_with_boxes),
             "with_boxes(sample, boxes, labels=None, scores=None, ids=None, *, space=None)\n--\n\n"
             "The same frame with these boxes: N x 4 of x, y, width and height."},
            {"use_primary_context", WITH_KEYWORDS(use_primary_context),
             "use_primary_context(pipeline, device=0)\n--\n\n"
             "Make a pipeline that has not started use the CUDA context of PyTorch and CuPy."},
            {0}},
};

/* Loading the namespace gives samples their Python class. */
static gboolean load_gstreamer(void) {
  PyObject *gi = pygobject_init(3, 0, 0) ? PyImport_ImportModule("gi") : NULL;
  PyObject *required = gi ? PyObject_CallMethod(gi, "require_version", "ss", "Gst", "1.0") : NULL;
  PyObject *gst = required ? PyImport_ImportModule("gi.repository.Gst") : NULL;
  PyObject *sample = gst ? PyObject_GetAttrString(gst, "Sample") : NULL;
  Py_XDECREF(gi);
  Py_XDECREF(required);
  Py_XDECREF(gst);
  Py_XDECREF(sample);
  return sample != NULL;
}

PyMODINIT_FUNC PyInit_cudavision(void) {
  PyObject *module = load_gstreamer() ? PyModule_Create(&definition) : NULL;
  if (module && PyModule_AddType(module, &frame_type) < 0)
    Py_CLEAR(module);
  return module;
}
