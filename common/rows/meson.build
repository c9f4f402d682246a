cpu_sources += files(
  'fold-bytes.c',
  'fold.c',
  'lookup.c',
  'padding.c',
  'pixels.c',
  'samples.c',
  'threads.c',
  'v210.c',
)
