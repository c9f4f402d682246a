common_sources += files(
  'marks.c',
  'pointwise.c',
)
cpu_sources += files(
  'overlay.c',
  'paint.c',
)
