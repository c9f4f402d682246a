# Built so that it is linted and cannot rot. `./run fuzz` links it with Clang's libFuzzer.
static_library('fuzz-number-list', 'number-list.c',
  include_directories: project_root,
  dependencies: gst_deps)
