# A plugin of its own, so that the other elements need nothing of it.
inference_plugins = []
if have_inference
  inference_plugins += shared_module('gstcudavisioninfer', onnx_sources,
    files('analyzer.c', 'classify.c', 'detect.c', 'infer.c', 'network.c', 'plugin.c',
      'properties.c', 'tensor-meta.c', '../base/outbox.c'),
    c_args: [plugin_args, '-ftree-vectorize', '-DGCV_ONNX_DIRECTORY="@0@"'.format(onnx_directory)],
    dependencies: [common_dep, onnx_dep, dependency('dl')],
    # ONNX Runtime keeps a pointer to our logger.
    link_args: ['-Wl,--no-undefined', '-Wl,-z,nodelete'],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: get_option('libdir') / 'gstreamer-1.0')
endif
