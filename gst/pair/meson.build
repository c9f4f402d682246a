plugin_sources += files(
  'input.c',
  'mask.c',
  'matcher.c',
  'neighbours.c',
  'pair.c',
)
