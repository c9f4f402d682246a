cuda_sources += files(
  'expression.c',
  'functions.c',
  'kernel.c',
  'layout.c',
  'tabulation.c',
  'taps.c',
  'walk.c',
  'window-walks.c',
)
