common_sources += files(
  'binding.c',
  'cuts.c',
  'deferred.c',
  'operation.c',
  'packing.c',
  'plan.c',
  'runner.c',
  'schedule.c',
  'scratch.c',
  'stopgap.c',
)
