subdir('support')

check_environment = environment()
check_environment.prepend('GST_PLUGIN_PATH', fs.parent(plugin.full_path()))
check_environment.set('GST_REGISTRY', meson.current_build_dir() / 'registry.bin')
controller_dep = dependency('gstreamer-controller-1.0')

# From each program's name to its source and any further dependencies.
checks = {'support': [files('support/self-test.c'), []]}
subdir('engine')
subdir('gpu')
subdir('gst')
subdir('ops')

foreach name, check : checks
  program = executable('test-' + name, check[0], dependencies: [support_dep, check[1]])
  test(name, python, args: [check_runner, program], env: check_environment, depends: plugin,
    is_parallel: false, timeout: 0)
endforeach

subdir('docs')
