programs = {
  'scaling': executable('test-scaling',
    'scaling.c', '../docs/clips.c', '../docs/find-examples.c',
    link_with: docs_library, dependencies: support_dep),
}
if have_dlpack
  programs += {
    'dlpack': executable('test-dlpack', 'dlpack.c', dependencies: [support_dep, dlpack_dep]),
    'dlpack-gpu': executable('test-dlpack-gpu', have_cuda ? 'dlpack-gpu.c' : '../gpu/no-cuda.c',
      dependencies: [support_dep, spy_dep, dlpack_dep]),
  }
  # For the compiler's warnings and the linters. examples.py builds it as a user would.
  executable('example-embed', '../../examples/embed.c', dependencies: [dlpack_dep,
    dependency('gstreamer-app-1.0'), dependency('gstreamer-controller-1.0')])
endif

# Python cannot load a sanitized library.
if have_python_module and get_option('b_sanitize') == 'none'
  foreach name : ['detections', 'examples', 'tensors'] + (have_inference ? ['networks'] : [])
    programs += {name: configure_file(input: 'launcher.sh', output: 'test-' + name, configuration: {
      'BENCHMARKS': meson.project_source_root() / 'tests/benchmarks',
      'BUILD': fs.parent(fs.parent(plugin.full_path())),
      'PYTHON': interpreter.full_path(),
      'SCRIPT': meson.current_source_dir() / name + '.py',
    })}
  endforeach
endif

foreach name, program : programs
  test(name, python, args: [check_runner, program], env: check_environment,
    depends: interop_targets, is_parallel: false, timeout: 0)
endforeach
