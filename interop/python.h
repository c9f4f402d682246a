/* What the parts of the Python module share. */
#pragma once

#include <pygobject.h>

#include <gst/gst.h>

typedef struct {
  PyObject base;
  GstSample *sample;
  int plane;
} GcvPyFrame;

/* A converter for PyArg_ParseTuple(). The sample is borrowed. */
int gcv_py_read_sample(PyObject *object, GstSample **sample);
/* Takes the sample. */
PyObject *gcv_py_wrap_sample(GstSample *sample);

extern PyGetSetDef gcv_py_frame_attributes[];
PyObject *gcv_py_with_boxes(PyObject *module, PyObject *arguments, PyObject *keywords);
