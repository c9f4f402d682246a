benchmark_sources = files(
  'feeder.c',
  'main.c',
  'mode-cpu.c',
  'noise.c',
  'opencv-peer.cpp',
  'picture.c',
  'row.c',
  'stopwatch.c',
  'table.c',
)
benchmark_deps = [gst_deps, common_dep, opencv_deps]
benchmark_args = []

if have_cuda
  # An npp.pc of one's own can choose a version, or static libraries.
  npp_deps = [dependency('npp', method: 'pkg-config', required: false, include_type: 'system')]
  have_npp = npp_deps[0].found()
  if not have_npp
    npp_deps = []
    have_npp = cc.has_header('nppi.h', dependencies: cuda_deps)
    foreach part : ['c', 'ial', 'icc', 'idei', 'if', 'ig', 'im', 'ist', 'itc']
      npp_deps += cc.find_library('npp' + part, required: false)
      have_npp = have_npp and npp_deps[-1].found()
    endforeach
  endif
  summary('NPP in the benchmark', have_npp, bool_yn: true)

  copy_kernel = configuration_data()
  copy_kernel.set_quoted('COPY_KERNEL_SOURCE',
    fs.read('copy.cu').replace('\\\n', '').replace('\n', '\\n'))
  configure_file(output: 'copy-kernel.h', configuration: copy_kernel)

  benchmark_sources += files('floor.c', 'gpu.c', 'mode-compile.c', 'mode-cv-cuda.c',
    'mode-host.c', 'mode-ramp.c', 'mode-streams.c', 'mode-table.c')
  benchmark_sources += files('mode-doubles.c', 'mode-first-frame.c')
  benchmark_sources += have_npp ? files('npp-calls.c', 'npp-camera.c', 'npp-peer.c') : files('npp-absent.c')
  benchmark_deps += [cuda_deps, dependency('gmodule-no-export-2.0'), dependency('dl'),
    have_npp ? npp_deps : []]
  benchmark_args += ['-DBENCHMARK_CUDA', '-DGST_USE_UNSTABLE_API']
endif

benchmark('elements',
  executable('cudavision-benchmark', benchmark_sources, c_args: benchmark_args,
    include_directories: project_root, dependencies: benchmark_deps, build_by_default: false,
    # The plugin must find mode-doubles.c's functions.
    link_args: ['-L' + opencv_libdir, '-Wl,--export-dynamic-symbol=g_module_symbol',
      '-Wl,--export-dynamic-symbol=g_get_user_cache_dir']),
  env: check_environment, depends: plugin, timeout: 0, verbose: true)
