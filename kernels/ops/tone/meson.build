kernel_files += files(
  'clahe.cuh',
  'count.cuh',
  'equalize.cuh',
  'histogram.cuh',
  'min-max.cuh',
  'otsu.cuh',
  'survey.cuh',
  'survey.h',
  'table.cuh',
  'team.cuh',
  'tone-map.cuh',
  'tone.h',
)
