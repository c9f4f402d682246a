kernel_files += files(
  'overlay.cuh',
  'overlay.h',
  'paint.cuh',
  'paint.h',
)
