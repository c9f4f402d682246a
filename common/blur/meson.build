common_sources += files(
  'bilateral.c',
  'box-list.c',
  'boxes-gpu.c',
  'boxes.c',
  'build-blur.c',
  'median.c',
  'network.c',
)

cpu_sources += files(
  'bilateral-cpu.c',
  'boxes-cpu.c',
  'median-cpu.c',
  'padding.c',
)
