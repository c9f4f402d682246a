kernel_files += files(
  'bilateral-typed.h',
  'bilateral.cuh',
  'bilateral.h',
  'median-bits.cuh',
  'median-keys.cuh',
  'median-network.cuh',
  'median.h',
)
