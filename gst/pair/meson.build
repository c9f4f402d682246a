plugin_sources += files(
  'boxes.c',
  'input.c',
  'mask.c',
  'matcher.c',
  'neighbours.c',
  'pair.c',
)
