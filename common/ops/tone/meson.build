common_sources += files(
  'tile-stats.c',
)
cpu_sources += files(
  'clahe.c',
  'equalize.c',
  'histogram.c',
  'min-max.c',
  'otsu.c',
  'tone-cpu.c',
)
