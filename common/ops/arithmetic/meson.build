common_sources += files(
  'arithmetic.c',
)
