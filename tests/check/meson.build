subdir('support')

# Each is built from NAME.c, into test-NAME. The value lists any further dependencies.
checks = {
  'support': [],
  'arith': [],
  'bad-input': [],
  'bayer': [],
  'bilateral': [],
  'blend': [],
  'blobs': [analytics_dep],
  'blur': [],
  'boxes': [analytics_dep],
  'canny': [],
  'channels': [],
  'colormap': [],
  'cvtcolor': [],
  'cvtcolor-yuv': [],
  'derivative': [],
  'equalize': [],
  'errors': [],
  'filter2d': [],
  'flip': [],
  'formats': [],
  'fusion': [],
  'fusion-kernels': [],
  'fusion-playing': [],
  'histogram': [],
  'inrange': [],
  'kernels': [common_dep],
  'large-frames': [],
  'lifecycle': [],
  'lut': [],
  'median': [],
  'morphology': [],
  'motion': [],
  'pair': [dependency('gstreamer-controller-1.0')],
  'playing': [dependency('gstreamer-controller-1.0')],
  'privacy': [analytics_dep],
  'random': [],
  'resize': [analytics_dep],
  'soak': [spy_dep],
  'stats': [],
  'tensor': [],
  'threshold': [],
  'warp': [],
}

# These need CUDA's headers, and most of their cases a GPU.
cuda_checks = ['compiler', 'disk-cache', 'faults', 'gpu-memory', 'neighbours', 'older-cards', 'races', 'stock']
foreach name : cuda_checks
  checks += {name: [spy_dep]}
endforeach

foreach source : run_command('sh', '-c', 'ls *.c', check: true).stdout().split()
  if fs.stem(source) not in checks and source != 'no-cuda.c'
    checks += {fs.stem(source): [analytics_dep, dependency('gstreamer-controller-1.0')]}
  endif
endforeach

check_environment = environment()
check_environment.prepend('GST_PLUGIN_PATH', fs.parent(plugin.full_path()))
check_environment.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')

foreach name, dependencies : checks
  source = have_cuda or name not in cuda_checks ? name + '.c' : 'no-cuda.c'
  program = executable('test-' + name, source, dependencies: [support_dep, dependencies])
  test(name, python, args: [check_runner, program], env: check_environment, depends: plugin,
    is_parallel: false, timeout: 0)
endforeach

subdir('docs')
