cpu_sources += files(
  'backend.c',
  'bundle.c',
  'byte-accumulator.c',
  'cursor.c',
  'deep-steps.c',
  'measure.c',
  'routine.c',
  'stage.c',
  'step.c',
  'terms.c',
  'transpose.c',
  'window.c',
)
