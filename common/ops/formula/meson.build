common_sources += files(
  'formula-nodes.c',
  'formula.c',
)
