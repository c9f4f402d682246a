kernel_files += files(
  'demosaic.cuh',
  'mosaic.h',
)
