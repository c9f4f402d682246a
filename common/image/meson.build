common_sources += files(
  'depth.c',
  'format.c',
  'frame.c',
  'light.c',
  'number-list.c',
  'pixel-type.c',
)
