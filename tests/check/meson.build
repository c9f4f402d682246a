subdir('support')

# Each is built from NAME.c, into test-NAME. The value lists any further dependencies.
checks = {
  'support': [],
  'arith': [],
  'bad-input': [],
  'blur': [],
  'boxes': [analytics_dep],
  'channels': [],
  'colormap': [],
  'cvtcolor': [],
  'cvtcolor-yuv': [],
  'derivative': [],
  'errors': [],
  'filter2d': [],
  'flip': [],
  'formats': [],
  'fusion': [],
  'fusion-kernels': [],
  'fusion-playing': [],
  'kernels': [common_dep],
  'large-frames': [],
  'lifecycle': [],
  'lut': [],
  'morphology': [],
  'pair': [dependency('gstreamer-controller-1.0')],
  'playing': [dependency('gstreamer-controller-1.0')],
  'random': [],
  'soak': [spy_dep],
  'stats': [],
  'threshold': [],
}

# These need CUDA's headers, and most of their cases a GPU.
cuda_checks = ['disk-cache', 'faults', 'gpu-memory', 'races', 'stock']
foreach name : cuda_checks
  checks += {name: [spy_dep]}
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
