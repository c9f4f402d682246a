kernel_files += files(
  'box.cuh',
  'interpolation.h',
  'pixels.cuh',
  'resize-shared.cuh',
  'resize-passes.cuh',
  'resize-table.h',
  'resize.cuh',
  'warp-map.h',
  'warp-taps.h',
  'warp.cuh',
)
