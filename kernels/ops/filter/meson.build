kernel_files += files(
  'bilateral-typed.h',
  'bilateral.cuh',
  'bilateral.h',
  'deinterlace-typed.h',
  'deinterlace.cuh',
  'deinterlace.h',
  'median-bits.cuh',
  'median-keys.cuh',
  'median-network.cuh',
  'median.h',
)
