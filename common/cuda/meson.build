gstcuda_dep = dependency('gstreamer-cuda-1.0', version: '>= 1.24', required: get_option('cuda'))

# Only the headers: the driver and NVRTC are loaded at run time. The toolkit's packages carry their
# version in their name, and some distributions have none.
cuda_headers_dep = declare_dependency()
nvrtc_directory = get_option('prefix') / get_option('libdir')
toolkit_names = ['nvrtc']
foreach version : ['13.2', '13.1', '13.0', '12.9', '12.8', '12.6', '12.5', '12.4', '12.3', '12.2', '12.1', '12.0']
  toolkit_names += 'nvrtc-' + version
endforeach
if gstcuda_dep.found()
  toolkit_dep = dependency(toolkit_names, method: 'pkg-config', required: false)
  cuda_root = get_option('toolkit')
  if toolkit_dep.found()
    cuda_headers_dep = declare_dependency(compile_args: ['-isystem', toolkit_dep.get_variable('includedir')])
    nvrtc_directory = toolkit_dep.get_variable('libdir')
  elif import('fs').is_dir(cuda_root / 'include')
    cuda_headers_dep = declare_dependency(compile_args: ['-isystem', cuda_root / 'include'])
    nvrtc_directory = cuda_root / 'lib64'
  endif
endif

have_cuda = gstcuda_dep.found()
foreach header : ['cuda.h', 'nvrtc.h', 'nvtx3/nvToolsExt.h']
  have_cuda = have_cuda and cc.has_header(header, dependencies: cuda_headers_dep, required: get_option('cuda'))
endforeach

cuda_deps = []
if have_cuda
  cuda_deps = declare_dependency(
    compile_args: [
      '-DGCV_HAVE_CUDA',
      '-DGST_USE_UNSTABLE_API',
      '-DGCV_NVRTC_DIRECTORY="@0@"'.format(nvrtc_directory),
    ],
    dependencies: [gstcuda_dep, cuda_headers_dep, dependency('gmodule-no-export-2.0'), dependency('dl')])

  cuda_sources = [embedded_kernels]
  cuda_sources += files('backend.c', 'gpu.c', 'launcher.c', 'program.c', 'stream.c')
  cuda_sources += files('precompile.c')
  subdir('device')
  subdir('nvrtc')
  subdir('codegen')
endif
