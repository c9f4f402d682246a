common_sources += files(
  'map-settings.c',
  'map.c',
  'movement.c',
  'pixels.c',
  'placement.c',
  'resize-kernels.c',
  'resize-taps.c',
  'resize.c',
  'surround.c',
  'warp.c',
)
cpu_sources += files('resize-cpu.c', 'warp-cpu.c')
