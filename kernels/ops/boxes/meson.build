kernel_files += files(
  'boxes-fill.cuh',
  'boxes-means.cuh',
  'boxes-typed.h',
  'boxes-window.cuh',
  'boxes.cuh',
  'boxes.h',
)
