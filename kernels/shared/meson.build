kernel_files += files(
  'accumulator-typed.h',
  'accumulator.h',
  'doubles.h',
  'interpolation.h',
  'plane.h',
  'portable.h',
  'routine.h',
  'saturate.h',
  'soft-doubles.h',
  'v210.h',
  'warp-map.h',
  'window.h',
)
