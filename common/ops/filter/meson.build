common_sources += files(
  'bilateral.c',
  'blur.c',
  'deinterlace.c',
  'derivative.c',
  'fixed-point.c',
  'median.c',
  'network.c',
  'smoothing.c',
)
cpu_sources += files(
  'bilateral-cpu.c',
  'deinterlace-cpu.c',
  'median-cpu.c',
)
