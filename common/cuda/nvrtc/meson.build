cuda_sources += files(
  'compiler.c',
  'disk-cache.c',
  'kernel-cache.c',
)
