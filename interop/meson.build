# DLPack is one header, with no pkg-config file. A conda prefix has it beside GStreamer's.
have_dlpack = cc.has_header('dlpack/dlpack.h', dependencies: gst_deps, required: get_option('dlpack'))
have_python_module = false
interop_targets = [plugin, inference_plugins]
# So that loading these first does not bring in the system's GLib under another GStreamer.
gst_libdir = gst_deps[0].get_variable('libdir')

if have_dlpack
  dlpack_lib = shared_library('cudavision-dlpack',
    files('export.c', 'import.c', have_cuda ? 'cuda.c' : 'no-cuda.c'),
    dependencies: common_dep,
    gnu_symbol_visibility: 'hidden',
    # Its thread outlives any caller.
    link_args: '-Wl,-z,nodelete',
    soversion: 0,
    install_rpath: gst_libdir,
    install: true)
  install_headers('cudavision-dlpack.h')
  import('pkgconfig').generate(
    name: 'cudavision-dlpack',
    description: 'GStreamer frames as DLPack tensors, with no copy',
    libraries: ['-L${libdir}', '-lcudavision-dlpack'],
    requires: 'gstreamer-1.0')
  dlpack_dep = declare_dependency(link_with: dlpack_lib,
    include_directories: [project_root, '.'], dependencies: gst_deps)
  meson.override_dependency('cudavision-dlpack', dlpack_dep)
  interop_targets += dlpack_lib

  interpreter = import('python').find_installation('python3', required: get_option('python'))
  pygobject_dep = dependency('pygobject-3.0', required: get_option('python'), include_type: 'system')
  have_python_module = (interpreter.found() and pygobject_dep.found()
    and interpreter.dependency(required: get_option('python')).found())
endif

if have_python_module
  interop_targets += interpreter.extension_module('cudavision', 'python.c', 'python-boxes.c',
    dependencies: [common_dep, dlpack_dep, pygobject_dep, interpreter.dependency(include_type: 'system')],
    install_rpath: get_option('prefix') / get_option('libdir') + ':' + gst_libdir,
    install: true)
  interpreter.install_sources('cudavision.pyi', pure: false)
  meson.add_devenv({'PYTHONPATH': meson.current_build_dir()}, method: 'prepend')
endif

alias_target('embedding', interop_targets)
