subdir('support')

# Each is built from NAME.c, into test-NAME. The value lists any further dependencies.
checks = {
  'support': [],
  'arith': [],
  'blur': [],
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
  'lut': [],
  'morphology': [],
  'pair': [dependency('gstreamer-controller-1.0')],
  'playing': [dependency('gstreamer-controller-1.0')],
  'stats': [],
  'threshold': [],
}

check_environment = environment()
check_environment.prepend('GST_PLUGIN_PATH', fs.parent(plugin.full_path()))
check_environment.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')

foreach name, dependencies : checks
  program = executable('test-' + name, name + '.c', dependencies: [support_dep, dependencies])
  test(name, python, args: [check_runner, program], env: check_environment, depends: plugin,
    is_parallel: false, timeout: 0)
endforeach
