# Only the header: the library is loaded at run time. Conda has it beside GStreamer's.
onnx_dep = dependency('libonnxruntime', required: false, include_type: 'system')
if onnx_dep.found()
  onnx_directory = onnx_dep.get_variable('libdir')
  onnx_dep = onnx_dep.partial_dependency(compile_args: true, includes: true)
else
  onnx_directory = gst_deps[0].get_variable('libdir')
  onnx_dep = declare_dependency(compile_args:
    ['-isystem', gst_deps[0].get_variable('includedir') / 'onnxruntime/core/session'])
endif

have_inference = (cc.has_header('onnxruntime_c_api.h', dependencies: onnx_dep, required: get_option('inference'))
  and dependency('gstreamer-analytics-1.0', version: '>= 1.28', required: get_option('inference')).found())

onnx_sources = files(
  'batcher.c',
  'classes.c',
  'decode.c',
  'model.c',
  'runtime.c',
  'session.c',
  'tensor.c',
  have_cuda ? 'queue-cuda.c' : 'queue-no-cuda.c',
)
