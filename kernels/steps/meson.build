kernel_files += files(
  'arithmetic-typed.h',
  'arithmetic.h',
  'color-cie.h',
  'color-curves.h',
  'color-hue.h',
  'color.h',
  'formula.h',
  'packing.h',
  'step.h',
  'steps.h',
)
