# Built so that they are linted and cannot rot. `./run fuzz` links each with Clang's libFuzzer and
# the parser of the same name in common/.
static_library('fuzzers',
  'cube-file.c',
  'formula.c',
  'number-list.c',
  include_directories: project_root,
  dependencies: gst_deps)
