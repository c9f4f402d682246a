kernel_files = files(
  'arithmetic-typed.h',
  'arithmetic.h',
  'color-cie.h',
  'color-hue.h',
  'color.h',
  'cuda/cursor.cuh',
  'cuda/emit.cuh',
  'cuda/exchange.cuh',
  'cuda/fold.cuh',
  'cuda/input.cuh',
  'cuda/instructions.cuh',
  'cuda/large.cuh',
  'cuda/launch.h',
  'cuda/parts.cuh',
  'cuda/prelude.cuh',
  'cuda/strip.cuh',
  'cuda/tile.cuh',
  'cuda/together.cuh',
  'cuda/walk-area.cuh',
  'cuda/walk-doubling.cuh',
  'cuda/walk-map.cuh',
  'cuda/walk-matrix.cuh',
  'cuda/walk-measure.cuh',
  'cuda/walk-slide.cuh',
  'cuda/walk-transpose.cuh',
  'cuda/walk-weights.cuh',
  'cuda/words.cuh',
  'plane.h',
  'portable.h',
  'routine.h',
  'saturate.h',
  'step.h',
  'steps.h',
  'tally-typed.h',
  'tally.h',
  'window.h',
)

subdir('blur')
subdir('camera')
subdir('detect')
subdir('geometry')
subdir('tone')

embedded_kernels = custom_target('embedded-kernels',
  input: kernel_files,
  output: 'embedded-kernels.c',
  command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'])
