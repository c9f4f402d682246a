kernel_files += files(
  'box.cuh',
  'pixels.cuh',
  'resize-shared.cuh',
  'resize-table.h',
  'resize-tiles.cuh',
  'resize-whole.cuh',
  'resize.cuh',
  'warp-cache.cuh',
  'warp-sources.cuh',
  'warp-taps.h',
  'warp.cuh',
)
