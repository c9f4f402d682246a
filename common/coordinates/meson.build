common_sources += files(
  'map.c',
  'movement.c',
  'placement.c',
)
