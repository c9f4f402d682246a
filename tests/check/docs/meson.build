docs_library = static_library('docs', 'pages.c', 'tables.c',
  c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  dependencies: gst_deps)

run_target('docs-tables',
  command: executable('write-tables', 'write-tables.c', link_with: docs_library,
    dependencies: gst_deps),
  env: check_environment,
  depends: plugin)

docs_checks = {'docs': 'run-example.c', 'recipes': 'recipe.c'}
foreach name, runner : docs_checks
  program = executable('test-' + name, name + '.c', runner, 'clips.c', 'find-examples.c',
    link_with: docs_library, dependencies: support_dep)
  test(name, python, args: [check_runner, program], env: check_environment, depends: plugin,
    is_parallel: false, timeout: 0)
endforeach
