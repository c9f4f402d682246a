kernel_files += files(
  'interpolation.h',
  'pixels.cuh',
  'resize-output.cuh',
  'resize-passes.cuh',
  'resize-table.h',
  'resize.cuh',
  'warp-map.h',
  'warp-taps.h',
  'warp.cuh',
)
