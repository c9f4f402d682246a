docs_library = static_library('docs', 'pages.c', 'tables.c',
  c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  dependencies: gst_deps)

run_target('docs-tables',
  command: executable('write-tables', 'write-tables.c', link_with: docs_library,
    dependencies: gst_deps),
  env: check_environment,
  depends: plugin)

docs_check = executable('test-docs', 'docs.c', 'clips.c', 'find-examples.c', 'run-example.c',
  link_with: docs_library, dependencies: support_dep)
test('docs', python, args: [check_runner, docs_check], env: check_environment, depends: plugin,
  is_parallel: false, timeout: 0)
