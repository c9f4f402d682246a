common_sources += files(
  'crops.c',
  'map-settings.c',
  'resize-table.c',
  'pixels.c',
  'resize-kernels.c',
  'resize-taps.c',
  'resize.c',
  'warp.c',
)
cpu_sources += files(
  'resize-cpu.c',
  'resize-shuffles.c',
  'warp-cpu.c',
)
