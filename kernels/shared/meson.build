kernel_files += files(
  'accumulator-typed.h',
  'accumulator.h',
  'interpolation.h',
  'plane.h',
  'portable.h',
  'routine.h',
  'saturate.h',
  'v210.h',
  'warp-map.h',
  'window.h',
)
