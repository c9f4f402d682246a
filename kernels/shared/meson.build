kernel_files += files(
  'interpolation.h',
  'plane.h',
  'portable.h',
  'routine.h',
  'saturate.h',
  'tally-typed.h',
  'tally.h',
  'warp-map.h',
  'window.h',
)
