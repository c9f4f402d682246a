kernel_files += files(
  'clahe.cuh',
  'count.cuh',
  'equalize.cuh',
  'histogram.cuh',
  'min-max.cuh',
  'otsu.cuh',
  'scan.cuh',
  'survey.cuh',
  'survey.h',
  'tone-map.cuh',
  'tone.h',
)
