common_sources += files(
  'build-window.c',
  'build.c',
  'fields.c',
  'graph.c',
  'levels.c',
  'mix.c',
  'routine.c',
  'surround.c',
  'window.c',
)
