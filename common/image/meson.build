common_sources += files(
  'depth.c',
  'format.c',
  'frame.c',
  'number-list.c',
  'pixel-type.c',
)
