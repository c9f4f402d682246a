kernel_files += files(
  'box.cuh',
  'pixels.cuh',
  'resize-passes.cuh',
  'resize-shared.cuh',
  'resize-table.h',
  'resize.cuh',
  'warp-taps.h',
  'warp.cuh',
)
