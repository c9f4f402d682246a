kernel_files += files(
  'clahe.cuh',
  'count.cuh',
  'equalize.cuh',
  'histogram.cuh',
  'min-max.cuh',
  'otsu.cuh',
  'table.cuh',
  'team.cuh',
  'tile-stats.cuh',
  'tile-stats.h',
  'tone-map.cuh',
  'tone.h',
)
