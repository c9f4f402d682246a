kernel_files += files(
  'flow-expand.cuh',
  'flow-pixels.cuh',
  'flow-solve.cuh',
  'flow.h',
)
